// Package herdr drives Herdr, the terminal workspace for coding agents, through
// its command line, and hears of changes on its socket.
package herdr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

const (
	program = "herdr"
	// patience outlasts the 30 seconds that Herdr gives an agent to start.
	patience  = 45 * time.Second
	maxAnswer = 4 << 20
)

// ErrNotRunning says that Herdr is installed, but its server is not up.
var ErrNotRunning = errors.New("herdr is not running")

var errPaneBusy = errors.New("the pane is not at a shell's prompt")

// An Error is a refusal in Herdr's words.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return "herdr: " + text.Line(e.Message, 300) }

// Is makes Herdr's report of a missing server match [ErrNotRunning].
func (e *Error) Is(target error) bool {
	return target == ErrNotRunning && e.Code == "server_not_running" || target == errPaneBusy && e.Code == "agent_pane_busy"
}

// A Client speaks to the user's default Herdr session.
type Client struct {
	runner *proc.Runner
}

// New returns a Client. It does no I/O.
func New(runner *proc.Runner) *Client { return &Client{runner: runner} }

// Installed reports whether the program is on the path.
func (c *Client) Installed() bool {
	_, err := c.runner.Find(program)
	return err == nil
}

// A Status is what an agent is doing.
type Status string

// The states that Herdr tells apart. A Blocked agent waits for the user, and a
// Done one has finished unseen. Any other is "unknown".
const (
	Idle    Status = "idle"
	Working Status = "working"
	Blocked Status = "blocked"
	Done    Status = "done"
)

// An Agent is a coding agent in a pane. Its names and title are outside text.
type Agent struct {
	// Name is empty unless someone named it. Kind is its program, such as "codex".
	Name   string `json:"name"`
	Kind   string `json:"agent"`
	Title  string `json:"terminal_title_stripped"`
	Status Status `json:"agent_status"`
	// Changes grows whenever Status changes.
	Changes   uint64 `json:"state_change_seq"`
	Dir       string `json:"cwd"`
	Workspace string `json:"workspace_id"`
	Tab       string `json:"tab_id"`
	Pane      string `json:"pane_id"`
}

// Agents lists every agent. Without Herdr the error is a [*proc.MissingError],
// and without its server [ErrNotRunning].
func (c *Client) Agents(ctx context.Context) ([]Agent, error) {
	result, err := ask[struct{ Agents []Agent }](ctx, c, "agent", "list")
	return result.Agents, err
}

// A Workspace is a group of tabs.
type Workspace struct {
	ID    string `json:"workspace_id"`
	Label string `json:"label"`
}

// Workspaces lists every workspace. Its errors are those of [Client.Agents].
func (c *Client) Workspaces(ctx context.Context) ([]Workspace, error) {
	result, err := ask[struct{ Workspaces []Workspace }](ctx, c, "workspace", "list")
	return result.Workspaces, err
}

// ask runs one command. Herdr prints a result on stdout, or an error on stderr.
func ask[T any](ctx context.Context, c *Client, args ...string) (T, error) {
	var answer struct {
		Result T
		Error  *Error
	}
	res, err := c.runner.Run(ctx, proc.Cmd{Argv: append([]string{program}, args...), Timeout: patience, MaxOutput: maxAnswer})
	switch {
	case err != nil:
	case res.TimedOut:
		err = fmt.Errorf("`herdr %s %s` did not finish in time", args[0], args[1])
	case res.ExitCode == 0:
		if err = json.Unmarshal(res.Stdout, &answer); err != nil {
			err = fmt.Errorf("reading the answer to `herdr %s %s`: %w", args[0], args[1], err)
		}
	case json.Unmarshal(res.Stderr, &answer) == nil && answer.Error != nil:
		err = answer.Error
	default:
		err = fmt.Errorf("`herdr %s %s` failed with status %d: %s", args[0], args[1], res.ExitCode, text.Line(string(res.Stderr), 300))
	}
	return answer.Result, err
}
