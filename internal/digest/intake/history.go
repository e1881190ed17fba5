package intake

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	maxStateFile = 4 << 20
	maxRowFiles  = 200
)

// The places where Omarchy's notification server keeps its state.
func stateDir(home string) string  { return filepath.Join(home, ".local/state/omarchy") }
func serverDir(home string) string { return filepath.Join(stateDir(home), "notifications") }

// A row is a notification as any generation of Omarchy stores it.
type row struct {
	App, AppIcon, Summary, Body string
	Source                      string // the site or else App, since 4.5
	Urgency                     any
	Timestamp                   float64 // milliseconds
	TS                          float64 // seconds, since 4.5
}

// History returns what Omarchy's own server recorded after since and up to
// until, oldest first. Files that are missing or half written are passed over.
func History(home string, since, until time.Time) []Notification {
	var found []Notification
	seen := map[string]bool{}
	for _, r := range historyRows(home) {
		if r.App == "" && r.Body == "[redacted]" { // all that is kept of one that held a code
			continue
		}
		if n := r.notification(); n.Time.After(since) && !n.Time.After(until) && !seen[n.ID] {
			seen[n.ID] = true
			found = append(found, n)
		}
	}
	slices.SortStableFunc(found, func(a, b Notification) int { return a.Time.Compare(b.Time) })
	return found
}

func historyRows(home string) []row {
	var first struct{ Pending, Past []row }
	readState(serverDir(home)+".json", &first)
	rows := slices.Concat(first.Pending, first.Past)

	for _, dir := range []string{serverDir(home), filepath.Join(serverDir(home), "history")} {
		files, _ := os.ReadDir(dir)
		for _, file := range files[max(0, len(files)-maxRowFiles):] {
			path := filepath.Join(dir, file.Name())
			switch name := file.Name(); {
			case name == "history.json" || name == "live.json":
				var list []row
				readState(path, &list)
				rows = append(rows, list...)
			case strings.HasSuffix(name, ".json"):
				var one row
				readState(path, &one)
				rows = append(rows, one)
			}
		}
	}
	return rows
}

// readState decodes as much of a file as fits v, and returns when it was
// changed, or the zero time if it cannot be read.
func readState(path string, v any) time.Time {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return time.Time{}
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() || json.NewDecoder(io.LimitReader(f, maxStateFile)).Decode(v) != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (r row) notification() Notification {
	n := Notification{
		Time: time.UnixMilli(int64(cmp.Or(r.Timestamp, r.TS*1000))),
		App:  r.App, Icon: r.AppIcon, Summary: r.Summary, Body: r.Body,
		Hints: map[string]string{"urgency": fmt.Sprint(r.Urgency), originHint: r.Source},
	}
	// A row keeps its ID as it moves between files. The ID tells nothing of the text.
	sum := fnv.New32a()
	fmt.Fprint(sum, r.App, len(r.Summary), len(r.Body))
	n.ID = fmt.Sprintf("h%d.%x", n.Time.UnixMilli(), sum.Sum32())
	return n
}
