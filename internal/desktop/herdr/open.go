package herdr

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"otomo/internal/sys/await"
	"otomo/internal/sys/proc"
)

const (
	workspaceLabel = "Otomo"
	startTime      = 20 * time.Second
	pollInterval   = 200 * time.Millisecond
)

// A Task is an agent to start. All of it goes on command lines, so none may be private.
type Task struct {
	// Name is Herdr's name for the agent: up to 32 of a-z, 0-9 and "-". If one
	// has it already, that one is shown, and nothing starts.
	Name string
	// Kind is Herdr's name for its program, and Args are that program's.
	Kind string
	Args []string
	// Label and Dir are its tab's.
	Label, Dir string
	// Prompt, if any, is typed in once the agent is ready.
	Prompt string
}

type created struct {
	Tab struct {
		ID string `json:"tab_id"`
	}
	Pane struct {
		ID string `json:"pane_id"`
	} `json:"root_pane"`
}

// Open raises or starts Herdr, and shows a task's agent in a new tab of Otomo's workspace.
func (c *Client) Open(ctx context.Context, task Task) error {
	workspaces, err := c.raise(ctx)
	if err != nil {
		return err
	}
	agents, err := c.Agents(ctx)
	if err != nil {
		return err
	} else if slices.ContainsFunc(agents, func(a Agent) bool { return a.Name == task.Name }) {
		return c.do(ctx, "agent", "focus", task.Name)
	}
	tab, err := c.newTab(ctx, workspaces, task)
	if err == nil {
		// A new pane is busy for as long as its shell runs the user's start-up commands.
		err = whileRefused(ctx, errPaneBusy, func() error {
			return c.do(ctx, append([]string{"agent", "start", task.Name, "--kind", task.Kind, "--pane", tab.Pane.ID, "--timeout", "30000", "--"}, task.Args...)...)
		})
	}
	refusal, _ := errors.AsType[*Error](err)
	switch {
	case refusal != nil && refusal.Code == "agent_not_ready": // it asks the user something first, such as whether to trust the folder
		if task.Prompt == "" {
			return nil
		}
		if err := c.do(ctx, "agent", "wait", task.Name, "--until", "idle", "--timeout", "40000"); err != nil {
			return fmt.Errorf("%s is waiting for you in Herdr; answer it, and then tell it: %s", task.Kind, task.Prompt)
		}
	case err != nil:
		if tab.Tab.ID != "" {
			_ = c.do(context.WithoutCancel(ctx), "tab", "close", tab.Tab.ID) // the first error is the one to tell
		}
		return err
	case task.Prompt == "":
		return nil
	}
	return c.do(ctx, "agent", "prompt", task.Name, task.Prompt)
}

// raise brings Herdr's window forward, opening one if need be, and waits for its server.
func (c *Client) raise(ctx context.Context) (workspaces []Workspace, err error) {
	list := func() (err error) {
		workspaces, err = c.Workspaces(ctx)
		return err
	}
	if launchErr := c.runner.Launch(proc.Cmd{Argv: []string{"omarchy-launch-or-focus-tui", program}}, pollInterval); launchErr != nil {
		if err = list(); errors.Is(err, ErrNotRunning) {
			err = fmt.Errorf("%w, and %w; run `herdr` in a terminal first", ErrNotRunning, launchErr)
		}
	} else if err = whileRefused(ctx, ErrNotRunning, list); errors.Is(err, ErrNotRunning) {
		err = errors.New("herdr did not start; run `herdr` in a terminal to see why")
	}
	return workspaces, err
}

// whileRefused tries again for as long as the error is a passing one, up to [startTime].
func whileRefused(ctx context.Context, passing error, try func() error) error {
	for deadline := time.Now().Add(startTime); ; {
		if err := try(); !errors.Is(err, passing) || time.Now().After(deadline) {
			return err
		}
		if err := await.Sleep(ctx, pollInterval); err != nil {
			return err
		}
	}
}

func (c *Client) newTab(ctx context.Context, workspaces []Workspace, task Task) (created, error) {
	if i := slices.IndexFunc(workspaces, func(w Workspace) bool { return w.Label == workspaceLabel }); i >= 0 {
		return ask[created](ctx, c, "tab", "create", "--workspace", workspaces[i].ID, "--cwd", task.Dir, "--label", task.Label, "--focus")
	}
	tab, err := ask[created](ctx, c, "workspace", "create", "--cwd", task.Dir, "--label", workspaceLabel, "--focus")
	if err == nil {
		err = c.do(ctx, "tab", "rename", tab.Tab.ID, task.Label)
	}
	return tab, err
}

func (c *Client) do(ctx context.Context, args ...string) error {
	_, err := ask[struct{}](ctx, c, args...)
	return err
}
