// Package activity keeps the log of tool calls: one JSON line each, never any
// output. The daemon and coding agents' hooks all write it, and it can be read
// while no daemon runs.
package activity

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"otomo/internal/config"
	"otomo/internal/sys/atomicfile"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
)

const (
	maxArgs      = 16
	maxArgLength = 120
	// previous is added to the name of the one older file that is kept.
	previous = ".1"
)

// An Outcome is how a call ended.
type Outcome string

// The outcomes. Failed is a command that ran and did not succeed.
const (
	OK           Outcome = "ok"
	Failed       Outcome = "failed"
	TimedOut     Outcome = "timed_out"
	Refused      Outcome = "refused"
	Cancelled    Outcome = "cancelled"
	NotInstalled Outcome = "not_installed"
	Error        Outcome = "error"
	// Asked is a coding agent's command that was left to the agent's own prompt.
	Asked Outcome = "asked"
)

// An Entry is one call.
type Entry struct {
	Time     time.Time `json:"ts"`
	Caller   string    `json:"caller"`
	Turn     string    `json:"turn,omitempty"`
	Tool     string    `json:"tool"`
	Route    string    `json:"route,omitempty"`
	Args     []string  `json:"args,omitempty"`
	Target   string    `json:"target,omitempty"`
	Effect   string    `json:"effect,omitempty"`
	Consent  string    `json:"consent,omitempty"`
	Outcome  Outcome   `json:"outcome"`
	Exit     *int      `json:"exit,omitempty"`
	Detached bool      `json:"detached,omitempty"`
	Millis   int64     `json:"ms"`
}

// A Log is the activity log in one folder.
type Log struct {
	// Called, if set before the first call, learns who made each one, logged or not.
	Called func(caller string)
	// Keys, if set before the first call, returns Otomo's own keys, which have no telltale shape.
	Keys func() []string

	dir      string
	settings func() config.Log
}

// New returns the log in dir, under the settings in force at each use.
func New(dir string, settings func() config.Log) *Log {
	return &Log{dir: dir, settings: settings}
}

// Append adds an entry, with its arguments redacted and cut short.
func (l *Log) Append(e Entry) {
	if l.Called != nil {
		defer l.Called(e.Caller)
	}
	settings := l.settings()
	if !settings.Activity {
		return
	}
	var keys []string
	if l.Keys != nil {
		keys = l.Keys()
	}
	e.Time = e.Time.Truncate(time.Millisecond)
	e.Tool, e.Route, e.Target = brief(e.Tool, keys), brief(e.Route, keys), brief(e.Target, keys)
	args := make([]string, min(len(e.Args), maxArgs))
	for i := range args {
		args[i] = brief(e.Args[i], keys)
		// A flag and its value are two arguments, and only together a secret.
		if pair := args[max(i-1, 0)] + " x"; i > 0 && redact.Secrets(pair) != pair {
			args[i] = redact.Mark
		}
	}
	e.Args = args
	line, err := json.Marshal(e)
	if err == nil {
		err = l.write(settings, append(line, '\n'))
	}
	if err != nil {
		slog.Error("a call is missing from the activity log", "tool", e.Tool, "error", err)
	}
}

// brief redacts more than it keeps, so that a secret that straddles the cut is still known.
func brief(s string, keys []string) string {
	for _, key := range keys {
		s = strings.ReplaceAll(s, key, redact.Mark)
	}
	return text.Cut(text.VisibleLine(redact.Secrets(text.Cut(s, 8*maxArgLength))), maxArgLength)
}

// lock keeps out other goroutines and processes. It locks the folder, because
// rotating and purging replace the files.
func (l *Log) lock() (unlock func(), err error) {
	// Every call comes here, and an os.File would cost it five more system calls.
	dir, err := syscall.Open(l.dir, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: l.dir, Err: err}
	}
	if err := syscall.Flock(dir, syscall.LOCK_EX); err != nil {
		_ = syscall.Close(dir)
		return nil, err
	}
	// Closing alone would leave it locked while a child that is being started shares it.
	return func() { _, _ = syscall.Flock(dir, syscall.LOCK_UN), syscall.Close(dir) }, nil
}

func (l *Log) write(settings config.Log, line []byte) error {
	unlock, err := l.lock()
	if err != nil {
		return err
	}
	defer unlock()
	path := filepath.Join(l.dir, settings.ActivityFile)
	if info, err := os.Stat(path); err == nil && info.Size()+int64(len(line)) > int64(settings.ActivityMaxBytes) {
		if err := os.Rename(path, path+previous); err != nil {
			return err
		}
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(line)
	return errors.Join(err, f.Close())
}

// Tail returns the last n entries, or with 0 all, oldest first. A line that a
// crash cut short is passed over.
func (l *Log) Tail(n int) ([]Entry, error) {
	entries := []Entry{}
	unlock, err := l.lock()
	if errors.Is(err, fs.ErrNotExist) {
		return entries, nil
	} else if err != nil {
		return nil, err
	}
	defer unlock()
	for _, path := range l.files() {
		if n > 0 && len(entries) >= n {
			break
		}
		content, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, line := range slices.Backward(bytes.Split(content, []byte("\n"))) {
			if e, ok := decode(line); ok {
				if entries = append(entries, e); len(entries) == n {
					break
				}
			}
		}
	}
	slices.Reverse(entries)
	return entries, nil
}

// Purge erases the arguments and target of every entry that matches. That the
// call was made stays on record.
func (l *Log) Purge(matches func(Entry) bool) error {
	unlock, err := l.lock()
	if err != nil {
		return err
	}
	defer unlock()
	for _, path := range l.files() {
		content, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		var kept bytes.Buffer
		for line := range bytes.Lines(content) {
			e, ok := decode(line)
			if !ok {
				continue
			}
			if matches(e) {
				e.Args, e.Target = nil, ""
			}
			if err := json.NewEncoder(&kept).Encode(e); err != nil {
				return err
			}
		}
		if err := atomicfile.Write(path, kept.Bytes(), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Clear deletes every entry.
func (l *Log) Clear() error {
	unlock, err := l.lock()
	if err != nil {
		return err
	}
	defer unlock()
	for _, path := range l.files() {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// decode reads the last entry on a line; a crash can leave half of another before it.
func decode(line []byte) (e Entry, ok bool) {
	start := bytes.LastIndex(line, []byte(`{"ts":`))
	return e, start >= 0 && json.Unmarshal(line[start:], &e) == nil
}

// files lists the log's files, newest first.
func (l *Log) files() []string {
	path := filepath.Join(l.dir, l.settings().ActivityFile)
	return []string{path, path + previous}
}
