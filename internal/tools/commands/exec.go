package commands

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"otomo/internal/desktop/omarchy"
	"otomo/internal/gate"
	"otomo/internal/sys/proc"
	"otomo/internal/tools"
)

// launchGrace is how long a detached command is watched for a failure.
const launchGrace = 400 * time.Millisecond

// lastWords is how many bytes are kept of what a failed launcher said.
const lastWords = 500

// An execution is the reply of a tool that ran a command.
type execution struct {
	Command string `json:"command"`
	// ExitCode is null for a command that was left running.
	ExitCode  *int   `json:"exit_code"`
	Stdout    string `json:"stdout"`
	Stderr    string `json:"stderr"`
	TimedOut  bool   `json:"timed_out"`
	Detached  bool   `json:"detached"`
	PID       int    `json:"pid"`
	Truncated bool   `json:"truncated"`
	Target    string `json:"target,omitempty"`
	// State holds settings as they are now.
	State map[string]string `json:"state,omitempty"`
	// Window is the one that a launch has opened or brought forward.
	Window any `json:"window,omitempty"`
	// Light names the light themes, beside a list of all.
	Light []string `json:"light,omitempty"`
	// Error says why a command that ended well has failed all the same.
	Error string `json:"error,omitempty"`
	Hint  string `json:"hint,omitempty"`
}

func (e *execution) failed() bool {
	return e.Error != "" || e.TimedOut || e.ExitCode != nil && *e.ExitCode != 0
}

func (cs *Commands) run(ctx context.Context, k *call) (*tools.Result, error) {
	if k.recipient != nil {
		if err := k.recipient.Focus(ctx); err != nil {
			return nil, fmt.Errorf("nothing was typed into %s: %w", k.recipient.Name, err)
		}
	}
	var e execution
	var err error
	result := &tools.Result{Data: &e}
	switch {
	case k.verdict.Changes != nil:
		result.Undo, err = cs.change(ctx, k, &e)
	case k.verdict.Reminds:
		result.Undo, err = cs.remind(ctx, k, &e)
	case k.verdict.Launches != "" && k.detaches():
		opened := cs.desk.Watch(ctx, k.verdict.Launches, func() int {
			if err = cs.detach(ctx, k, &e); e.failed() {
				return 0
			}
			return e.PID
		})
		e.Window, result.Undo = opened.Window, opened.Undo
	case k.detaches():
		err = cs.detach(ctx, k, &e)
	default:
		err = cs.execute(ctx, k, &e)
	}
	if err == nil && k.command.Binary == "omarchy-theme-list" {
		err = cs.describeThemes(&e)
	}
	silent := e.Stdout+e.Stderr == "" || k.verdict.Route == "media.status" && strings.HasPrefix(e.Stdout, `{"hasPlayer":false`)
	result.Outside = k.verdict.Outside && !silent
	result.Ending = gate.Ending{Failed: e.failed(), TimedOut: e.TimedOut, Detached: e.Detached, Exit: e.ExitCode}
	return result, err
}

// detaches reports whether a command is left running: by default, one that
// opens a window or waits for the user.
func (k *call) detaches() bool {
	// Cards are held back only while a call runs, so its keys must not come later.
	if k.verdict.Types && k.command.Group != "launch" {
		return false
	}
	if k.detach != nil {
		return *k.detach
	}
	waits := func(word string) bool { return strings.Contains(k.command.Route, word) }
	return k.verdict.Effect != gate.Read && (slices.Contains([]string{"launch", "menu", "tui"}, k.command.Group) ||
		slices.ContainsFunc([]string{"switcher", "select", "region", "screenrecording", "screensaver"}, waits))
}

func (k *call) argv() []string { return append([]string{k.command.File}, k.args...) }

func (cs *Commands) execute(ctx context.Context, k *call, e *execution) error {
	res, err := cs.box.Runner.Run(ctx, proc.Cmd{
		Argv: k.argv(), Dir: k.dir, Timeout: cs.timeout(k), MaxOutput: cs.box.Config.Current().Server.MaxOutputB,
	})
	if err != nil {
		return err
	}
	*e = execution{
		Command: k.verdict.Detail, Target: k.target, ExitCode: &res.ExitCode, PID: res.PID,
		Stdout: string(res.Stdout), Stderr: string(res.Stderr), TimedOut: res.TimedOut, Truncated: res.Truncated,
	}
	switch {
	case k.command.Binary == omarchy.ShellBinary:
		if err := omarchy.CallError(res); err != nil {
			e.Error = err.Error()
		}
	case res.TimedOut:
		e.Hint = "give it a longer timeout_ms, or detach it"
	case res.ExitCode != 0 && k.command.Args != "":
		e.Hint = "usage: " + k.command.Route + " " + k.command.Args
	case res.ExitCode != 0:
		e.Hint = k.command.Summary
	}
	return nil
}

// detach leaves a command running, unless it fails at once.
func (cs *Commands) detach(ctx context.Context, k *call, e *execution) error {
	// A pipe would break when Otomo exits, so a launcher complains into a file.
	complaints := os.DevNull
	if k.command.Group == "launch" {
		f, err := os.CreateTemp("", "otomo-launch-")
		if err != nil {
			return err
		}
		f.Close()
		complaints = f.Name()
		defer os.Remove(complaints)
	}
	// Launchers end in `exec setsid`, which in a group's leader forks and reports
	// success whatever follows. Under a parent that waits, their status is true.
	argv := append([]string{"sh", "-c", `"$@" 2>"$0"; exit`, complaints}, k.argv()...)
	p, err := cs.box.Runner.Detach(proc.Cmd{Argv: argv, Dir: k.dir})
	if err != nil {
		return err
	}
	*e = execution{Command: k.verdict.Detail, Target: k.target, PID: p.PID, Detached: true}
	select {
	case code := <-p.Exit:
		said, _ := os.ReadFile(complaints) // the status alone will do
		// The browser's launcher exits with 0 even after systemd-run has failed.
		if code != 0 || bytes.Contains(said, []byte("Failed to start")) || bytes.Contains(said, []byte("Failed to connect to user")) {
			e.ExitCode, e.Detached, e.Stderr = &code, false, string(said[max(0, len(said)-lastWords):])
			e.Error = k.command.Route + " failed at once"
		}
	case <-time.After(cs.grace):
	case <-ctx.Done():
	}
	return nil
}

func (cs *Commands) describeThemes(e *execution) error {
	themes, err := cs.omarchy.Themes()
	for _, t := range themes {
		if t.Light {
			e.Light = append(e.Light, t.Title)
		}
		if t.Current {
			e.State = map[string]string{"theme": t.Name}
		}
	}
	return err
}
