// Package daemon owns Otomo's state, wires its parts together, and serves the API.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"otomo"
	"otomo/internal/clip"
	"otomo/internal/digest"
	"otomo/internal/sys/await"
	"otomo/internal/sys/xdg"
)

// maxLogSize is the size past which a starting daemon empties its log.
const maxLogSize = 1 << 20

// Options configure [Run].
type Options struct {
	Dirs    xdg.Dirs
	Environ []string
	// OnDemand is for a daemon that a client started. It logs to a file, and
	// exits when it has had no client for a while.
	OnDemand bool
}

// A daemon is one run of the service.
type daemon struct {
	*parts
	started  time.Time
	stop     context.CancelCauseFunc
	cards    cards
	clients  clients
	logLevel *slog.LevelVar
	features []feature
	// untold is a notice for the next client that has a terminal.
	untold atomic.Pointer[string]
	// digest is set by its feature, for those that feed it.
	digest *digest.Service
	// tray is set by the clip feature, for the panel's chat.
	tray *clip.Tray
	// panel is set by its feature, for spoken turns.
	panel *panelHost
}

// errStopped is the cause of every orderly end.
var errStopped = errors.New("stopped")

// Run serves until ctx ends, a client stops it, or the login ends.
func Run(ctx context.Context, opts Options) (err error) {
	if err := opts.Dirs.Create(); err != nil {
		return err
	}
	d := &daemon{started: time.Now(), logLevel: new(slog.LevelVar)}
	log := io.Writer(os.Stderr)
	if opts.OnDemand {
		defer func() {
			if err != nil {
				_ = os.WriteFile(opts.Dirs.LastWords(), []byte(err.Error()), 0o600) // there is nowhere else to say so
			}
		}()
		f, err := openLog(opts.Dirs.DaemonLog())
		if err != nil {
			return err
		}
		defer f.Close()
		log = f
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: d.logLevel})))

	unlock, err := lock(ctx, opts.Dirs)
	if err != nil {
		return err
	}
	defer unlock()
	if d.parts, err = assemble(ctx, opts); err != nil {
		return err
	}
	defer d.close()
	listener, err := listen(opts.Dirs.Socket())
	if err != nil {
		return err
	}
	ctx, d.stop = context.WithCancelCause(ctx)
	context.AfterFunc(ctx, func() { listener.Close() })

	var running sync.WaitGroup
	defer running.Wait()
	defer d.stop(errStopped)
	d.clients.changed = await.NewSignal()
	d.features = []feature{
		{methods: d.coreMethods, probes: d.coreProbes},
		d.damageFeature(),
		{methods: d.assistantMethods, run: func(context.Context) { d.assistant.Warm() }},
		d.signInFeature(), d.harnessFeature(), d.skillsFeature(), d.packsFeature(),
		d.webFeature(), d.handsFeature(), d.clipFeature(), d.voiceFeature(), d.companionFeature(),
		d.digestFeature(), d.sourcesFeature(), d.researchFeature(),
		d.installFeature(), d.kitFeature(), d.releaseFeature(), d.panelFeature(),
		d.mcpFeature(), // last, so that it offers the others' tools
	}
	methods := methodTable{}
	for _, f := range d.features {
		if f.methods != nil {
			f.methods(methods)
		}
		if f.run != nil {
			running.Go(func() { f.run(ctx) })
		}
	}
	running.Go(func() { d.followConfig(ctx) })
	running.Go(func() { d.followLogin(ctx) })
	running.Go(func() { d.rest(ctx, opts.OnDemand) })
	slog.Info("serving", "version", otomo.Version(), "socket", opts.Dirs.Socket())

	for {
		conn, err := listener.Accept()
		if ctx.Err() != nil {
			slog.Info("exiting", "reason", context.Cause(ctx))
			return nil
		} else if err != nil {
			return err
		}
		running.Go(func() { d.serve(ctx, conn, methods) })
	}
}

func openLog(path string) (*os.File, error) {
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if info, err := os.Stat(path); err == nil && info.Size() > maxLogSize {
		flags |= os.O_TRUNC
	}
	f, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	return f, debug.SetCrashOutput(f, debug.CrashOptions{})
}

func listen(socket string) (net.Listener, error) {
	const maxAddress = 107
	if len(socket) > maxAddress {
		return nil, fmt.Errorf("%s is too long for a socket; set XDG_RUNTIME_DIR to a shorter folder", socket)
	}
	os.Remove(socket) // we hold the lock, so it is a dead daemon's
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(socket, 0o600); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// followConfig applies what a save changes beyond the next call.
func (d *daemon) followConfig(ctx context.Context) {
	saved := func() {
		_ = d.logLevel.UnmarshalText([]byte(d.config.Current().Log.Level)) // the config has checked it
		if problem := d.config.Problem(); problem != nil {
			slog.Warn("the config is broken", "error", problem)
		}
		for _, f := range d.features {
			if f.saved != nil {
				f.saved()
			}
		}
	}
	saved()
	if err := d.config.Watch(ctx, saved); err != nil {
		slog.Warn("cannot watch the config; a save still applies to the next call", "error", err)
	}
}
