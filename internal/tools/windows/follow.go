package windows

import (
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
	"otomo/internal/gate/undo"
	"otomo/internal/sys/proc"
	"otomo/internal/tools"
)

const (
	// launchWait is how long an app has to show a window.
	launchWait = 20 * time.Second
	// handOver is how long is left once a program has exited, and no new window is due.
	handOver = 1500 * time.Millisecond
)

func (l launch) owns(w hypr.Window) bool {
	if l.app != nil {
		return l.app.Owns(w.Class) || l.app.Owns(w.InitialClass)
	}
	return strings.EqualFold(w.Class, l.program) || w.Class == apps.TerminalClass(l.program)
}

func (d *Desk) launch(ctx context.Context, l launch) (*tools.Result, error) {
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
	opened, err := d.follow(waiting, launchWait, before, l.owns, func(w hypr.Window) bool { return l.opened(w, process.PID) })
	if result.Undo = opened.Undo; opened.Undo == nil && waiting.Err() != nil {
		err = launchFailure(waiting)
	}
	switch {
	case opened.Window == nil:
		reply["note"] = "it started, but has shown no new window"
	case opened.already:
		reply["window"], reply["already_open"] = opened.Window, true
	default:
		reply["window"] = opened.Window
	}
	return result, err
}

// An Opening is what a launch has done to the desktop.
type Opening struct {
	// Window describes the app's window, if one was seen.
	Window any
	// Undo closes a new window, or goes back from one that was open already.
	Undo *undo.Step

	already bool
}

// Watch calls start, which launches the user's app for a role and returns the
// launcher's pid, or 0 if it failed. Without Hyprland, no window is seen.
func (d *Desk) Watch(ctx context.Context, role apps.Role, start func() (pid int)) Opening {
	before, err := d.look(ctx)
	pid := start()
	if err != nil || pid == 0 {
		return Opening{}
	}
	index := d.apps.Now()
	app := index.Default(role)
	owns := func(w hypr.Window) bool { return fills(index, w, role) || app != nil && app.Owns(w.Class) }
	// An app that is open may take the request into a window that it has.
	patience := handOver
	if app != nil && (role == apps.Terminal || !slices.ContainsFunc(before.windows, owns)) {
		patience = launchWait / 2
	}
	// The launch has happened, whether or not its window can be seen.
	opened, _ := d.follow(ctx, patience, before, owns, func(w hypr.Window) bool {
		isWebApp := role == apps.Browser && strings.Contains(w.Class, "__")
		inTerminal := (role == apps.Editor || role == apps.Terminal) && strings.HasPrefix(w.Class, "org.omarchy.")
		return owns(w) || isWebApp || inTerminal || inSession(w, pid)
	})
	return opened
}

// follow waits for a new window that a launch has opened, or for one that the
// app owns to take the focus. opened must not take a window that opened by
// chance, because undo would close it.
func (d *Desk) follow(ctx context.Context, patience time.Duration, before *snapshot, owns, opened func(hypr.Window) bool) (o Opening, err error) {
	isOld := func(w hypr.Window) bool { return slices.ContainsFunc(before.windows, refOf(w).is) }
	_, err = d.hypr.Until(ctx, patience, func() (bool, error) {
		now, err := d.look(ctx)
		if err != nil {
			return false, err
		}
		if i := slices.IndexFunc(now.windows, func(w hypr.Window) bool { return !isOld(w) && opened(w) }); i >= 0 {
			w := now.windows[i]
			o = Opening{Window: briefOf(w), Undo: &undo.Step{Kind: undoLaunch, Summary: "Close " + d.label(w), Data: refOf(w)}}
		} else if w := now.active; w != nil && owns(*w) && isOld(*w) {
			// If it had the focus all along, a new window may yet come.
			o = Opening{Window: briefOf(*w), already: true}
			if v, changed := viewBefore(before, now); changed {
				o.Undo = v.undo()
			}
		}
		return o.Undo != nil, nil
	})
	return o, err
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

// opened reports whether a new window comes from the launch whose process is pid.
func (l launch) opened(w hypr.Window, pid int) bool {
	// Not every terminal takes the class that it is given.
	return l.owns(w) || inSession(w, pid) || runs(w.PID, l.program) || l.terminal != nil && l.terminal.Owns(w.Class)
}

func inSession(w hypr.Window, leader int) bool {
	session, err := unix.Getsid(w.PID)
	return err == nil && session == leader
}

// runs reports whether a process is of a program, whatever class its windows have.
func runs(pid int, program string) bool {
	file, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	return err == nil && filepath.Base(file) == program
}

func (d *Desk) revertLaunch(ctx context.Context, _ undo.Request, r ref) error {
	return obsoleteIfGone(d.close(ctx, r))
}
