package windows

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"otomo/internal/desktop/apps"
	"otomo/internal/gate"
	"otomo/internal/gate/shell"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

type findParams struct {
	Query string `json:"query,omitempty"`
}

func (d *Desk) planFind(_ context.Context, _ *gate.Caller, p findParams) (*tools.Step, error) {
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

func (d *Desk) planLaunch(ctx context.Context, c *gate.Caller, p launchParams) (*tools.Step, error) {
	doc := d.document(c, p)
	if doc != nil {
		p.Args = []string{doc.Target}
	}
	l, argv, err := d.resolveLaunch(p)
	if err != nil {
		return nil, err
	}
	if _, err := d.hypr.Monitors(ctx); err != nil && d.box.Runner.Getenv("WAYLAND_DISPLAY") == "" {
		return nil, err
	}
	home := d.box.Runner.Getenv("HOME")
	// An entry starts where it would from the launcher; arguments are the caller's.
	vouched := l.app != nil && (len(p.Args) == 0 || doc != nil)
	if l.cmd.Dir = cmp.Or(c.Dir, home); vouched {
		l.cmd.Dir = cmp.Or(l.app.Dir, home)
	}
	line := proc.Quote(argv...)
	step := &tools.Step{Action: gate.Action{Effect: gate.Reversible, Summary: "Open " + l.name, Target: l.name, Args: p.Args, Detail: line}}
	if doc != nil {
		step.Summary, step.Reads, step.Opens = "Open "+d.box.Guard.Short(doc.Target)+" in "+l.name, doc.Reads, doc.Opens
	}
	verdict := shell.Analyse(line, shell.Place{Dir: l.cmd.Dir, Home: home})
	step.Spellings = []string{line, strings.Join(append([]string{l.name}, p.Args...), " ")}
	for _, command := range append(verdict.Commands, shell.Command{Argv: argv}) {
		if len(command.Argv) == 0 {
			continue
		}
		program := filepath.Base(command.Argv[0])
		step.Spellings = append(step.Spellings, program+" "+strings.Join(command.Argv[1:], " "))
		if !vouched && program == "otomo" {
			step.Forbidden = "Otomo's own controls are closed to every tool"
		}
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

// document returns the one argument of a launch, resolved, if it is just what
// the app is for: a browser's site, a file manager's folder or an editor's file.
func (d *Desk) document(c *gate.Caller, p launchParams) *gate.Action {
	app := d.apps.Now().Lookup(strings.TrimSpace(p.App))
	if app == nil || len(p.Args) != 1 {
		return nil
	}
	path, info, err := d.box.Existing(c, "path", p.Args[0])
	if u, notSite := tools.Site(p.Args[0]); err != nil && notSite == nil && app.Fills(apps.Browser) {
		return &gate.Action{Target: u.String(), Opens: u}
	}
	// The session's launcher puts the values of variables into arguments.
	if err == nil && !strings.Contains(path, "$") && (info.IsDir() && app.Fills(apps.Files) || info.Mode().IsRegular() && app.Fills(apps.Editor)) {
		return &gate.Action{Target: path, Reads: []string{path, d.box.Guard.Spelled(c.Dir, p.Args[0])}}
	}
	return nil
}

func (d *Desk) resolveLaunch(p launchParams) (l launch, argv []string, err error) {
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
func (d *Desk) wrap(argv []string, terminal bool) ([]string, error) {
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
