package daemon

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// idleExit is how long an on-demand daemon stays without a client.
	idleExit = 10 * time.Minute
	// settleTime is the quiet after which memory goes back to the system.
	settleTime = 2 * time.Second
	// retention is how long tool results, undo steps and passing grants are kept.
	retention = 7 * 24 * time.Hour
	// expiryInterval is how far past retention they may stay while a daemon runs.
	expiryInterval = 6 * time.Hour
)

// rest does the housekeeping that waits for quiet, and the exit that waits for longer.
func (d *daemon) rest(ctx context.Context, mayExit bool) {
	settled, expire, idle := time.After(settleTime), time.After(0), time.After(idleExit)
	for {
		select {
		case <-d.clients.changed:
			settled, idle = time.After(settleTime), time.After(idleExit)
		case <-settled:
			runtime.GC() // what is in a sync.Pool goes only with the second collection
			debug.FreeOSMemory()
		case <-expire:
			before := time.Now().Add(-retention)
			err := errors.Join(d.box.Journal.Expire(ctx, before), d.box.Gate.ExpireGrants(ctx, before), d.history.ExpireResults(ctx, before))
			if err != nil && ctx.Err() == nil {
				slog.Error("expiring old data", "error", err)
			}
			expire = time.After(expiryInterval)
		case <-idle:
			if mayExit && d.unused() {
				d.stop(errors.New("idle"))
			}
			idle = time.After(idleExit)
		case <-ctx.Done():
			return
		}
	}
}

// unused reports that no client is there or has just left, and that no feature has work.
func (d *daemon) unused() bool {
	return d.clients.count() == 0 && len(d.clients.changed) == 0 &&
		!slices.ContainsFunc(d.features, func(f feature) bool { return f.needed != nil && f.needed() })
}

// followLogin stops the daemon when the login ends: then its runtime folder goes,
// and our socket with it. Where that folder lingers, the compositor's socket tells.
func (d *daemon) followLogin(ctx context.Context) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		slog.Warn("cannot watch for the end of the login", "error", err)
		return
	}
	defer watcher.Close()
	sockets := []string{d.dirs.Socket()}
	if display := d.box.Runner.Getenv("WAYLAND_DISPLAY"); display != "" {
		sockets = append(sockets, filepath.Join(d.box.Runner.Getenv("XDG_RUNTIME_DIR"), display))
	}
	for _, socket := range sockets {
		if _, err := os.Stat(socket); err == nil {
			_ = watcher.Add(filepath.Dir(socket)) // without it, only the idle exit is left
		}
	}
	for {
		select {
		case event := <-watcher.Events:
			if event.Has(fsnotify.Remove) && (event.Name == sockets[0] || event.Name == sockets[len(sockets)-1]) {
				d.stop(errors.New("the login has ended"))
			}
		case <-watcher.Errors:
		case <-ctx.Done():
			return
		}
	}
}
