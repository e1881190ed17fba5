package intake

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// DND reports whether Omarchy's Do Not Disturb is on.
func DND(home string) bool {
	on, _ := readDND(home)
	return on
}

// readDND believes the file written last, since an upgrade leaves the older one behind.
func readDND(home string) (on, known bool) {
	var newest time.Time
	for _, path := range dndFiles(home) {
		var state struct{ DND *bool }
		if changed := readState(path, &state); state.DND != nil && changed.After(newest) {
			on, known, newest = *state.DND, true, changed
		}
	}
	return on, known
}

func dndFiles(home string) []string {
	return []string{filepath.Join(serverDir(home), "quiet.json"), serverDir(home) + ".json"}
}

// WatchDND calls changed with the state of Do Not Disturb, at once and then at
// every change, until ctx ends. It waits on the files, which need not exist yet.
func WatchDND(ctx context.Context, home string, changed func(on bool)) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("cannot watch Do Not Disturb: %w", err)
	}
	defer watcher.Close()
	follow(watcher, home)
	was := DND(home)
	changed(was)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-watcher.Errors: // events were lost, so look
		case event := <-watcher.Events:
			if files := dndFiles(home); event.Name != files[1] && !strings.HasPrefix(files[0], event.Name) {
				continue
			}
		}
		follow(watcher, home)
		// A file that is being written says nothing yet.
		if on, known := readDND(home); known && on != was {
			was = on
			changed(on)
		}
	}
}

// follow watches Omarchy's two folders, or the nearest one above that exists.
func follow(watcher *fsnotify.Watcher, home string) {
	above := ""
	for _, dir := range []string{home, filepath.Join(home, ".local"), filepath.Dir(stateDir(home)), stateDir(home), serverDir(home)} {
		if watcher.Add(dir) != nil {
			return
		}
		if above != "" && above != stateDir(home) {
			_ = watcher.Remove(above) // it may be gone already
		}
		above = dir
	}
}
