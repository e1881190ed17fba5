package windows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/hypr"
	"otomo/internal/gate"
	"otomo/internal/gate/shell"
	"otomo/internal/gate/undo"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

const (
	// launchWait is how long an app has to show a window.
	launchWait = 20 * time.Second
	// handOver is how long is left once a program has exited, and no new window is due.
	handOver = 1500 * time.Millisecond
)

type findParams struct {
	Query string `json:"query,omitempty"`
}

func (d *desk) planFind(_ context.Context, _ *gate.Caller, p findParams) (*tools.Step, error) {
	run := func(context.Context) (*tools.Result, error) {
		type row struct {
			App   string `json:"app"`
			Name  string `json:"name,omitempty"`
			About string `json:"about,omitempty"`
		}
		limit := 10
		if p.Query == "" {
			limit = 100
		}
		found, programs := []row{}, []string{}
		for _, m := range d.apps.Now().Search(p.Query, limit) {
			if m.App != nil {
				found = append(found, row{text.Line(m.App.ID, 255), m.App.Name, m.App.About})
			} else {
				programs = append(programs, text.Line(m.Program, 255))
			}
		}
		return &tools.Result{Data: map[string]any{"apps": found, "programs": programs}}, nil
	}
	return &tools.Step{Action: gate.Action{Effect: gate.Read, Summary: "Search the apps", Args: []string{p.Query}}, Run: run}, nil
}

type launchParams struct {
	App      string   `json:"app" desc:"Name, or browser, terminal, editor, files"`
	Args     []string `json:"args,omitempty"`
	Terminal bool     `json:"terminal,omitempty" desc:"Run it in one"`
}

// A launch is a resolved command.
type launch struct {
	name string
	// app is nil for a bare program.
	app *apps.App
	// program is the name of what runs inside any wrappers.
	program string
	// terminal is the one that it runs in, if it needs one and that is known.
	terminal *apps.App
	cmd      proc.Cmd
}

func (d *desk) planLaunch(ctx context.Context, c *gate.Caller, p launchParams) (*tools.Step, error) {
	l, argv, err := d.resolveLaunch(p)
	if err != nil {
		return nil, err
	}
	if _, err := d.hypr.Monitors(ctx); err != nil && d.box.Runner.Getenv("WAYLAND_DISPLAY") == "" {
		return nil, err
	}
	home := d.box.Runner.Getenv("HOME")
	// An entry starts where it would from the launcher; arguments are the caller's.
	vouched := l.app != nil && len(p.Args) == 0
	if l.cmd.Dir = cmp.Or(c.Dir, home); vouched {
		l.cmd.Dir = cmp.Or(l.app.Dir, home)
	}
	line := proc.Quote(argv...)
	step := &tools.Step{Action: gate.Action{Effect: gate.Reversible, Summary: "Open " + l.name, Target: l.name, Args: p.Args, Detail: line}}
	verdict := shell.Analyse(line, shell.Place{Dir: l.cmd.Dir, Home: home})
	step.Spellings = []string{line, strings.Join(append([]string{l.name}, p.Args...), " ")}
	for _, command := range append(verdict.Commands, shell.Command{Argv: argv}) {
		if len(command.Argv) == 0 {
			continue
		}
		program := filepath.Base(command.Argv[0])
		step.Spellings = append(step.Spellings, program+" "+strings.Join(command.Argv[1:], " "))
		// Only omarchy_run knows which of them need root.
		if !vouched && strings.HasPrefix(program, "omarchy") && (l.app == nil || program != l.program) {
			return nil, errors.New("that is one of Omarchy's commands; use omarchy_run")
		}
	}
	inTerminal := l.app != nil && l.app.Terminal || l.app == nil && p.Terminal
	if inTerminal {
		l.terminal = d.apps.Now().Default(apps.Terminal)
	}
	if l.cmd.Argv, err = d.wrap(argv, inTerminal); err != nil {
		return nil, err
	}
	if !vouched {
		step.Effect, step.Reason = gate.RunsAnything, "a program can do anything with the arguments it is given"
		step.Summary, step.Scope, step.Touches = "Start "+line, gate.Exactly(l.cmd.Dir, l.cmd.Argv...), verdict.Paths
	}
	if verdict.Root {
		step.Effect = gate.Root
	}
	step.Run = func(ctx context.Context) (*tools.Result, error) { return d.launch(ctx, l) }
	return step, nil
}

func (d *desk) resolveLaunch(p launchParams) (l launch, argv []string, err error) {
	index, name := d.apps.Now(), strings.TrimSpace(p.App)
	if app := index.Lookup(name); app != nil {
		argv = app.Command(p.Args...)
		return launch{name: app.Name, app: app, program: filepath.Base(argv[0])}, argv, nil
	}
	if file, err := d.box.Runner.Find(name); err == nil {
		program := filepath.Base(file)
		return launch{name: program, program: program}, append([]string{file}, p.Args...), nil
	}
	refusal := tools.NotFound("app", name, nil)
	var near []string
	for _, m := range index.Search(name, 3) {
		if m.App != nil {
			m.Program = m.App.Name
		}
		near = append(near, text.Line(m.Program, 80))
	}
	if near != nil {
		refusal.Fields["did_you_mean"] = near
	}
	return l, nil, refusal
}

// wrap puts a command in a terminal if it needs one, and in a systemd unit of
// its own where the session has them, so that it outlives Otomo's.
func (d *desk) wrap(argv []string, terminal bool) ([]string, error) {
	has := func(program string) bool {
		_, err := d.box.Runner.Find(program)
		return err == nil
	}
	if terminal {
		if !has("xdg-terminal-exec") {
			return nil, &proc.MissingError{Program: "xdg-terminal-exec"}
		}
		argv = append([]string{"xdg-terminal-exec", "--app-id=" + apps.TerminalClass(argv[0]), "-e"}, argv...)
	}
	switch {
	case has("uwsm-app"):
		return append([]string{"uwsm-app", "--"}, argv...), nil
	case !has(argv[0]):
		// An entry may name a file outside PATH, which the spawner does not start.
		return append([]string{"env", "--"}, argv...), nil
	}
	return argv, nil
}

func (l launch) owns(w hypr.Window) bool {
	if l.app != nil {
		return l.app.Owns(w.Class) || l.app.Owns(w.InitialClass)
	}
	return strings.EqualFold(w.Class, l.program) || w.Class == apps.TerminalClass(l.program)
}

func (d *desk) launch(ctx context.Context, l launch) (*tools.Result, error) {
	before, err := d.look(ctx)
	if err != nil && !errors.Is(err, hypr.ErrAbsent) {
		return nil, err
	}
	process, err := d.box.Runner.Detach(l.cmd)
	if err != nil {
		return nil, err
	}
	// A launcher may exit long before its app shows a first window.
	due := l.app != nil && before != nil && !slices.ContainsFunc(before.windows, l.owns)
	waiting, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go watchExit(waiting, stop, l.name, process, due)

	reply := map[string]any{"launched": l.name}
	result := &tools.Result{Data: reply}
	if before == nil {
		select {
		case <-waiting.Done():
		case <-time.After(handOver):
		}
		reply["note"] = "without Hyprland, its window cannot be seen"
		return result, launchFailure(waiting)
	}
	_, err = d.hypr.Until(waiting, launchWait, func() (bool, error) {
		now, err := d.look(waiting)
		if err != nil {
			return false, err
		}
		if w := newWindow(l, process.PID, before, now); w != nil {
			reply["window"] = briefOf(*w)
			result.Undo = &undo.Step{Kind: undoLaunch, Summary: "Close " + l.name, Data: refOf(*w)}
		} else if w := now.active; w != nil && l.owns(*w) && slices.ContainsFunc(before.windows, refOf(*w).is) {
			reply["window"], reply["already_open"] = briefOf(*w), true
			if v, changed := viewBefore(before, now); changed {
				result.Undo = v.undo()
			}
			// It had the focus all along, and a new window may yet come.
			return result.Undo != nil, nil
		}
		return result.Undo != nil, nil
	})
	switch {
	case result.Undo != nil:
		if result.Undo.Kind == undoLaunch {
			delete(reply, "already_open")
		}
		return result, nil
	case waiting.Err() != nil:
		err = launchFailure(waiting)
	}
	if reply["window"] == nil {
		reply["note"] = "it started, but has shown no new window"
	}
	return result, err
}

var errHandedOver = errors.New("the program has exited")

// watchExit ends the wait for a window when the program fails, or soon after it
// has exited with none due.
func watchExit(ctx context.Context, stop context.CancelCauseFunc, name string, process *proc.Process, due bool) {
	select {
	case <-ctx.Done():
	case code := <-process.Exit:
		if code != 0 {
			stop(fmt.Errorf("%s failed to start, with status %d", name, code))
		} else if !due {
			time.AfterFunc(handOver, func() { stop(errHandedOver) })
		}
	}
}

func launchFailure(waiting context.Context) error {
	if err := context.Cause(waiting); !errors.Is(err, errHandedOver) {
		return err
	}
	return nil
}

// newWindow returns the window that a launch has opened, or nil. It must not
// take one that opened by chance, because undo would close it.
func newWindow(l launch, pid int, before, now *snapshot) *hypr.Window {
	for _, w := range now.windows {
		if slices.ContainsFunc(before.windows, refOf(w).is) {
			continue
		}
		session, err := unix.Getsid(w.PID)
		// Not every terminal takes the class that it is given.
		if l.owns(w) || err == nil && session == pid || runs(w.PID, l.program) || l.terminal != nil && l.terminal.Owns(w.Class) {
			return &w
		}
	}
	return nil
}

// runs reports whether a process is of a program, whatever class its windows have.
func runs(pid int, program string) bool {
	file, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	return err == nil && filepath.Base(file) == program
}

func (d *desk) revertLaunch(ctx context.Context, _ undo.Request, r ref) error {
	return obsoleteIfGone(d.close(ctx, r))
}
