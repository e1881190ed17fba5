// Package runshell is the run_shell tool. A command line that the analyser
// proves read-only runs unasked, in a sandbox; any other asks.
package runshell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"otomo/internal/gate"
	"otomo/internal/gate/paths"
	"otomo/internal/gate/shell"
	"otomo/internal/sys/fspath"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

const (
	name = "run_shell"
	// maxCommand is just under what Linux allows in one argument.
	maxCommand = 120 << 10
	maxTimeout = 10 * time.Minute
)

// A Judge tells what an argv does if it is one of Omarchy's commands.
type Judge func(ctx context.Context, argv []string) (gate.Action, bool)

type params struct {
	Command  string `json:"command"`
	TimeoutS int    `json:"timeout_s,omitempty"`
}

type output struct {
	ExitCode  int    `json:"exit_code"`
	Stdout    string `json:"stdout"`
	Stderr    string `json:"stderr,omitempty"`
	TimedOut  bool   `json:"timed_out,omitempty"`
	Truncated bool   `json:"truncated,omitempty"`
	Note      string `json:"note,omitempty"`
}

type tool struct {
	*tools.Box
	judge Judge
	// sandboxWorks is remembered once true, so that installing bubblewrap needs no restart.
	sandboxWorks atomic.Bool
}

// Register adds run_shell.
func Register(box *tools.Box, judge Judge) {
	t := &tool{Box: box, judge: judge}
	tools.Add(box, tools.Tool{
		Name:        name,
		Description: "Run a bash command line. Read-only ones (df, ps, git log) need no approval.",
		Family:      tools.Core,
		Hints:       tools.Destructive | tools.OpenWorld,
		Private:     true,
	}, t.plan)
}

func (t *tool) plan(ctx context.Context, c *gate.Caller, p params) (*tools.Step, error) {
	switch {
	case strings.TrimSpace(p.Command) == "":
		return nil, errors.New("the command is empty")
	case len(p.Command) > maxCommand:
		return nil, fmt.Errorf("the command is longer than %d KiB; write it to a file first", maxCommand>>10)
	}
	action, verdict := t.describe(c.Dir, p.Command)

	view := t.Guard.Now()
	cmd := proc.Bash(p.Command)
	cmd.Dir, cmd.Env = c.Dir, append(cmd.Env, "PAGER=cat", "GIT_TERMINAL_PROMPT=0")
	hidden, obstacle := t.confine(ctx, c, p.Command, verdict, view, &action)
	if obstacle == "" {
		listsProcesses := starts(verdict, "ps", "pgrep", "pidof", "pstree", "top", "w", "lsof")
		action.Effect, cmd.Sandbox = gate.Read, &proc.Sandbox{ReadOnly: true, Hide: hidden, ListsProcesses: listsProcesses}
	} else {
		action.Reason, action.Touches = obstacle, slices.Concat(verdict.Paths, []string{c.Dir})
		if t.canSandbox(ctx) {
			// Approved or not, it must not reach Otomo's own files. /proc guards itself.
			cmd.Sandbox = &proc.Sandbox{Hide: slices.DeleteFunc(view.Own, inProc)}
		}
	}
	if err := t.judgeEach(ctx, verdict, &action); err != nil {
		return nil, err
	}
	if action.Types {
		action.Scope = nil // the same keys do something else in another window
	}

	settings := t.Config.Current().Server
	cmd.Timeout, cmd.MaxOutput = settings.Timeout(), settings.MaxOutputB
	if p.TimeoutS > 0 {
		cmd.Timeout = time.Duration(min(p.TimeoutS, int(maxTimeout.Seconds()))) * time.Second
	}
	return &tools.Step{Action: action, Run: func(ctx context.Context) (*tools.Result, error) {
		res, err := t.Runner.Run(ctx, cmd)
		if err != nil {
			return nil, err
		}
		return &tools.Result{
			Data:    output{res.ExitCode, string(res.Stdout), string(res.Stderr), res.TimedOut, res.Truncated, note(hidden, verdict, cmd.Sandbox != nil && bytes.Contains(res.Stdout, []byte("nobody")))},
			Outside: len(res.Stdout)+len(res.Stderr) > 0,
			Ending:  gate.Ending{Exit: &res.ExitCode, Failed: res.ExitCode != 0, TimedOut: res.TimedOut},
		}, nil
	}}, nil
}

// describe returns the action for a line that no sandbox confines.
func (t *tool) describe(dir, line string) (gate.Action, shell.Verdict) {
	verdict := shell.Analyse(line, shell.Place{Dir: dir, Home: t.Runner.Getenv("HOME")})
	action := gate.Action{
		Effect:  gate.RunsAnything,
		Summary: "Run " + text.Line(line, 100),
		Detail:  line,
		Args:    []string{line},
		Target:  "in " + t.Guard.Short(dir),
		Scope:   gate.Exactly(dir, "bash", "-c", line),
		Reads:   slices.Concat(verdict.Reads, verdict.Searches),
		Types:   starts(verdict, "wtype", "ydotool", "xdotool", "dotool"),
	}
	action.Scope.Words = "run exactly `" + text.Line(line, 300) + "` in " + t.Guard.Short(dir)
	return action, verdict
}

// confine returns what a read-only sandbox must hide from the command, or else
// what keeps it from running in one.
func (t *tool) confine(ctx context.Context, c *gate.Caller, line string, v shell.Verdict, view paths.View, a *gate.Action) (hidden []string, obstacle string) {
	switch {
	case v.Effect != shell.Read:
		return nil, v.Reason
	case v.NeedsSession:
		return nil, "it only reads, but needs the network or a socket, which the sandbox lacks"
	case v.BlindReads:
		return nil, "which files it reads cannot be told beforehand, so they may be secrets"
	case !t.canSandbox(ctx):
		return nil, "it only reads, but there is no working bubblewrap to hold it to that"
	}
	// A secret folder that is asked for by name would look empty, which is a wrong answer.
	for _, path := range append(v.Paths, c.Dir) {
		if (path == c.Dir || strings.Contains(line, filepath.Base(path))) && slices.ContainsFunc(slices.Concat(view.Secrets, view.Own), func(store string) bool {
			return fspath.Within(store, path)
		}) {
			a.Reads = append(a.Reads, path)
		}
	}
	hidden = slices.Concat(view.Secrets, []string{t.Runner.Getenv("XDG_RUNTIME_DIR")})
	for _, root := range v.Searches {
		found, err := view.SecretsUnder(ctx, paths.Follow(root))
		if err != nil {
			return nil, "it searches where secrets may lie: " + err.Error()
		}
		hidden = append(hidden, found...)
		if len(found) > 0 && starts(v, "git") {
			a.Reads = append(a.Reads, t.tracked(ctx, paths.Follow(root), found)...)
		}
	}
	// The gate asks about each secret in Reads, so those show if the command runs at all.
	for _, path := range a.Reads {
		if path = paths.Follow(path); view.Classify(path) == paths.Secret {
			hidden = slices.DeleteFunc(hidden, func(place string) bool {
				place = paths.Follow(place)
				return fspath.Within(place, path) || fspath.Within(path, place)
			})
		}
	}
	return slices.DeleteFunc(append(hidden, view.Own...), inProc), ""
}

// tracked returns those of some files that git tracks in a folder. Hiding them
// would break git, and still leave their content in its history.
func (t *tool) tracked(ctx context.Context, dir string, files []string) (found []string) {
	listed, _ := t.Runner.Output(ctx, proc.Cmd{ // it fails outside a repository
		Argv: append([]string{"git", "--literal-pathspecs", "ls-files", "-z", "--"}, files...), Dir: dir, Sandbox: &proc.Sandbox{ReadOnly: true},
	})
	for name := range strings.FieldsFuncSeq(string(listed), func(r rune) bool { return r == 0 }) {
		found = append(found, filepath.Join(dir, name))
	}
	return found
}

func starts(v shell.Verdict, programs ...string) bool {
	return slices.ContainsFunc(v.Commands, func(c shell.Command) bool { return slices.Contains(programs, filepath.Base(c.Argv[0])) })
}

// judgeEach lets no command escape, inside a shell, the rules that bind it outside.
func (t *tool) judgeEach(ctx context.Context, v shell.Verdict, a *gate.Action) error {
	if v.Root {
		a.Effect = gate.Root
	}
	for _, command := range v.Commands {
		program := filepath.Base(command.Argv[0])
		a.Spellings = append(a.Spellings, program+" "+strings.Join(command.Argv[1:], " "))
		if program == "otomo" || program == "secret-tool" && slices.ContainsFunc(command.Argv, namesOtomo) {
			a.Forbidden = "Otomo's own controls and keys are closed to every tool"
		}
		route, ok := t.judge(ctx, command.Argv)
		if !ok {
			continue
		}
		a.Spellings = append(append(a.Spellings, route.Spellings...), route.Route+" "+strings.Join(route.Args, " "))
		a.Types = a.Types || route.Types
		switch {
		case route.Forbidden != "":
			a.Forbidden = route.Forbidden
		case route.Effect == gate.Root || route.Effect == gate.Sends && a.Effect != gate.Root:
			a.Effect = route.Effect
		case route.Effect.Safe() && len(v.Commands) == 1 && strings.HasPrefix(route.Route, "omarchy "):
			return fmt.Errorf("call omarchy_run with route %q instead: it needs no approval there", route.Route)
		}
	}
	return nil
}

func (t *tool) canSandbox(ctx context.Context) bool {
	if !t.sandboxWorks.Load() && t.Runner.CheckSandbox(ctx) == nil {
		t.sandboxWorks.Store(true)
	}
	return t.sandboxWorks.Load()
}

// note warns when the sandbox may have changed the answer.
func note(hidden []string, v shell.Verdict, showsNobody bool) string {
	var notes []string
	if showsNobody {
		notes = append(notes, "in the sandbox, root and every other user show as nobody")
	}
	for _, root := range slices.Concat(v.Paths, v.Searches) {
		if slices.ContainsFunc(hidden, func(place string) bool { return fspath.Within(root, place) }) {
			notes = append(notes, "any secret files and folders here were hidden from this command")
			break
		}
	}
	return strings.Join(notes, "; ")
}

func inProc(path string) bool { return fspath.Within("/proc", path) }

func namesOtomo(arg string) bool { return strings.Contains(strings.ToLower(arg), "otomo") }
