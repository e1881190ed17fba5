package omarchy

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// quietTime is the quiet after which a burst of changed files counts as over.
	quietTime = 500 * time.Millisecond
	// loadTime is how long the shell may take to act on a change. It does not say when it has.
	loadTime = 8 * time.Second
)

// Watch calls commands after Omarchy's scripts have changed, and targets after the
// shell's IPC targets have, until ctx ends. It returns once it is listening.
func (o *Omarchy) Watch(ctx context.Context, commands, targets func()) error {
	router, err := o.router()
	if err != nil {
		return err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("cannot watch Omarchy: %w", err)
	}
	// The scripts on the path may be links into Omarchy's own folder.
	script, _ := filepath.EvalSymlinks(router) // it was just found
	w := &watch{Watcher: watcher, omarchy: o, scripts: [2]string{filepath.Dir(router), filepath.Dir(script)}}
	w.follow()
	go w.run(ctx, commands, targets)
	return nil
}

type watch struct {
	*fsnotify.Watcher
	omarchy *Omarchy
	scripts [2]string
}

func (w *watch) config() string {
	return filepath.Join(w.omarchy.runner.Getenv("HOME"), ".config/omarchy")
}

// follow watches those folders that exist by now: the scripts', the plugins', and
// the one in which each shell that starts makes an entry.
func (w *watch) follow() {
	plugins, shells := filepath.Join(w.config(), "plugins"), filepath.Join(w.omarchy.runner.Getenv("XDG_RUNTIME_DIR"), "quickshell/by-pid")
	dirs := append(w.scripts[:], w.config(), plugins, shells)
	entries, _ := os.ReadDir(plugins) // absent until the shell has run
	for _, entry := range entries {
		dirs = append(dirs, filepath.Join(plugins, entry.Name()))
	}
	for _, dir := range dirs {
		_ = w.Add(dir) // what is absent cannot change
	}
}

func (w *watch) run(ctx context.Context, commands, targets func()) {
	defer w.Close()
	var scripts, shell <-chan time.Time
	var wait time.Duration
	var told []Target
	for {
		select {
		case event := <-w.Events:
			switch dir, name := filepath.Dir(event.Name), filepath.Base(event.Name); {
			case dir == w.scripts[0] || dir == w.scripts[1]:
				if strings.HasPrefix(name, "omarchy") {
					scripts = time.After(quietTime)
				}
			case dir != w.config() || name == "shell.json" || name == "plugins":
				wait, shell = quietTime, time.After(quietTime)
			}
		case <-w.Errors: // events were lost
			wait, scripts, shell = quietTime, time.After(quietTime), time.After(quietTime)
		case <-scripts:
			commands()
		case <-shell:
			w.follow()
			if now, err := w.omarchy.Targets(ctx, true); err == nil && !reflect.DeepEqual(now, told) {
				told = now
				targets()
			}
			if wait *= 4; wait <= loadTime {
				shell = time.After(wait)
			}
		case <-ctx.Done():
			return
		}
	}
}
