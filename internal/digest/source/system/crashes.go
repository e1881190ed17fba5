package system

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/unix"

	"otomo/internal/api"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/source"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

// maxCrashes bounds one sync, for a program that crashes in a loop.
const maxCrashes = 50

func (m Machine) crashes() source.Source {
	return source.Source{
		Name: "crashes", Title: "Crashes", Description: "Programs that dumped core.",
		Permissions: []string{"Runs `coredumpctl list`, for each crash's program, signal and time.", "Watches " + m.Cores + " for new files, and opens none."},
		Categories: []api.SourceCategory{
			source.Category("user", "Your programs", ""),
			source.Category("system", "System programs", "Those whose journal you may read."),
		},
		Every: 30 * time.Minute, Settle: 3 * time.Second, Watch: m.watchCores, Read: m.readCrashes,
	}
}

func (m Machine) watchCores(ctx context.Context, changed func()) error {
	// The journal hears of a crash after its core is stored, once a backtrace is made.
	const backtrace = time.Minute
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer watcher.Close()
	if err := watcher.Add(m.Cores); err != nil {
		return fmt.Errorf("cannot watch %s: %w", m.Cores, err)
	}
	changed()
	var again <-chan time.Time
	for {
		select {
		case event := <-watcher.Events:
			if event.Has(fsnotify.Create) {
				again = time.After(backtrace)
				changed()
			}
		case <-again:
			changed()
		case err := <-watcher.Errors:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (m Machine) readCrashes(ctx context.Context, q source.Query) (r source.Reading, _ error) {
	since := q.Now.Add(-24 * time.Hour).Unix()
	out, err := m.Runner.Output(ctx, proc.Cmd{Argv: []string{"coredumpctl", "list", "--json=short", "--no-pager", fmt.Sprint("--since=@", since)}, MaxOutput: 16 << 20})
	if err != nil && !strings.Contains(err.Error(), "No coredumps found") {
		return r, err
	}
	var dumps []struct {
		Time          int64
		PID, UID, Sig int
		Exe           string
	}
	if out = bytes.TrimSpace(out); len(out) > 0 {
		if err := json.Unmarshal(out, &dumps); err != nil {
			return r, fmt.Errorf("cannot read what coredumpctl printed: %w", err)
		}
	}
	for _, d := range dumps[max(0, len(dumps)-maxCrashes):] {
		category, program, how := "system", "A program", "crashed"
		if d.UID == os.Getuid() {
			category = "user"
		}
		if d.Exe != "" {
			program = filepath.Base(d.Exe)
		}
		if name := unix.SignalName(syscall.Signal(d.Sig)); name != "" {
			how = "ended with " + name
		}
		body := strings.TrimSpace(fmt.Sprintf("Process %d %s. %s", d.PID, how, d.Exe))
		r.Items = append(r.Items, item(category, fmt.Sprint(d.Time, ":", d.PID), time.UnixMicro(d.Time), intake.Failure, program+" crashed", body))
	}
	r.Status = text.Count(len(dumps), "core dump") + " in the last day"
	return r, nil
}
