// Package kit is what a coding agent's hook does: it guards destructive commands,
// stops at a GPG or SSH failure, shortens output, and keeps the project's memory.
//
// Each event is a process of its own, and needs no daemon. A hook never approves
// or rewrites a command, so the agent's own rules see what they would have seen.
package kit

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"otomo/internal/config"
	"otomo/internal/gate/activity"
	"otomo/internal/gate/shell"
	"otomo/internal/kit/clients"
	"otomo/internal/memory"
	"otomo/internal/store"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/xdg"
)

// modeVariable can be "off", or "read-only".
const modeVariable = "OTOMO_KIT"

// A Hook answers one client's events.
type Hook struct {
	Client  clients.Client
	Dirs    xdg.Dirs
	Config  *config.Config
	Environ []string
}

// A call is the handling of one event.
type call struct {
	Hook
	event
	reply   reply
	started time.Time
	runner  *proc.Runner
	db      *store.DB
	faults  []error
}

// Run reads one event and writes the reply, if there is anything to say. A part
// that fails is left out of the reply, and named in the error.
func (h Hook) Run(ctx context.Context, in io.Reader, out io.Writer) (err error) {
	c := &call{Hook: h, started: time.Now(), runner: proc.NewRunner(func() []string { return h.Environ })}
	if c.mode() == "off" {
		_, err := io.Copy(io.Discard, in) // a client may take a closed pipe for a failure
		return err
	}
	if c.event, err = readEvent(in); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, h.Client.Patience)
	defer cancel()
	c.check(markFired(h.Dirs, h.Client, c.Name == beforeTool))
	switch c.Name {
	case sessionStart:
		c.resume(c.Source == "compact")
	case userPrompt:
		c.prompt(ctx)
	case beforeTool:
		c.before(ctx)
	case answered:
		c.logAnswer()
	case afterTool, afterFailure:
		c.after(ctx)
	case compacting:
		c.compact()
	case turnEnd, sessionEnd:
		c.finish(ctx)
	}
	c.check(c.write(out))
	if c.db != nil {
		c.check(c.db.Close())
	}
	return errors.Join(c.faults...)
}

func (c *call) mode() string {
	return strings.ToLower(strings.TrimSpace(c.runner.Getenv(modeVariable)))
}

// check notes a fault, and reports whether there was none.
func (c *call) check(err error) bool {
	if err != nil {
		c.faults = append(c.faults, err)
	}
	return err == nil
}

func (c *call) analyse() shell.Verdict {
	return shell.Analyse(c.script(), shell.Place{Dir: c.workDir(c.Dirs.Home), Home: c.Dirs.Home})
}

// database opens the shared store, which most calls never need.
func (c *call) database(ctx context.Context) (_ *store.DB, err error) {
	if c.db == nil {
		if err = c.Dirs.Create(); err == nil {
			c.db, err = store.Open(ctx, c.Dirs.Database())
		}
	}
	return c.db, err
}

// Caller is the client's name on cards, in the log, in undo and in memory.
func Caller(client clients.Client) string { return memory.HookCaller + client.Name }

// log records a decision about the event's command.
func (c *call) log(e activity.Entry) {
	e.Time, e.Caller, e.Millis = c.started, Caller(c.Client), time.Since(c.started).Milliseconds()
	if e.Target = c.Input.Command; !c.isShell() {
		e.Target = strings.Join(c.editedFiles(c.Dirs.Home), " ")
	}
	activity.New(c.Dirs.State, func() config.Log { return c.Config.Log }).Append(e)
}

func firedFiles(dirs xdg.Dirs, client clients.Client) (event, call string) {
	event = filepath.Join(dirs.State, "fired", client.Name)
	return event, event + ".call"
}

// markFired sets the time of a file, which costs far less than writing one.
func markFired(dirs xdg.Dirs, client clients.Client, isCall bool) error {
	path, call := firedFiles(dirs, client)
	if isCall {
		path = call
	}
	if os.Chtimes(path, time.Time{}, time.Now()) == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, nil, 0o600)
}

// LastFired returns when the client last sent any event, and last one before a tool call.
func LastFired(dirs xdg.Dirs, client clients.Client) (event, call time.Time) {
	eventFile, callFile := firedFiles(dirs, client)
	if info, err := os.Stat(callFile); err == nil {
		event, call = info.ModTime(), info.ModTime()
	}
	if info, err := os.Stat(eventFile); err == nil && info.ModTime().After(event) {
		event = info.ModTime()
	}
	return event, call
}
