package kit

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"otomo/internal/sys/text"
)

// sessionLifetime is how long the file of a session that never ended is kept.
const sessionLifetime = 7 * 24 * time.Hour

// A session is what one event leaves for the later ones of its conversation.
type session struct {
	Stop *hardStop `json:"stop,omitempty"`
	// Snapshots holds those whose command has not ended yet, by call.
	Snapshots map[string]guarded `json:"snapshots,omitempty"`

	Prompted bool `json:"prompted,omitempty"`
	// Work is this turn's, and Earlier holds the notes of the turns before.
	Work    work     `json:"work,omitzero"`
	Earlier []string `json:"earlier,omitempty"`
	// Recalled lists the facts that the agent has been given, or made itself.
	Recalled []int64 `json:"recalled,omitempty"`
	// Searched is set once memory has been recalled, and Compacted until the agent has been reminded.
	Searched  bool `json:"searched,omitempty"`
	Compacted bool `json:"compacted,omitempty"`
}

func (c *call) sessionFile() string {
	return filepath.Join(c.Dirs.Runtime, "sessions", c.Client.Name+"-"+text.Hash(c.Session))
}

// session returns the session as it is now. One that cannot be read is empty.
func (c *call) session() (s session) {
	if f, err := os.Open(c.sessionFile()); err == nil {
		defer f.Close()
		c.check(lockAndRead(f, syscall.LOCK_SH, &s))
	}
	return s
}

// update changes the session and returns it. Tools run side by side, so change must be quick.
func (c *call) update(change func(*session)) (s session) {
	if !c.check(os.MkdirAll(filepath.Dir(c.sessionFile()), 0o700)) {
		return s
	}
	f, err := os.OpenFile(c.sessionFile(), os.O_RDWR|os.O_CREATE, 0o600)
	if !c.check(err) {
		return s
	}
	defer f.Close()
	c.check(lockAndRead(f, syscall.LOCK_EX, &s))
	change(&s)
	content, err := json.Marshal(s)
	if c.check(err) {
		_, err = f.WriteAt(content, 0)
		_ = c.check(err) && c.check(f.Truncate(int64(len(content))))
	}
	return s
}

func lockAndRead(f *os.File, how int, s *session) error {
	if err := syscall.Flock(int(f.Fd()), how); err != nil {
		return err
	}
	content, err := io.ReadAll(f)
	if err != nil || len(content) == 0 {
		return err
	}
	return json.Unmarshal(content, s)
}

// tidy removes old sessions and snapshots, on machines where no daemon ever runs too.
func (c *call) tidy() {
	c.snapshots().Expire(c.started)
	dir := filepath.Dir(c.sessionFile())
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && c.started.Sub(info.ModTime()) > sessionLifetime {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
