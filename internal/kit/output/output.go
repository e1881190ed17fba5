// Package output keeps the whole of each output that was folded, and counts the
// savings. It needs no daemon, and any number of processes may use it at once.
package output

import (
	"bufio"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
)

const (
	lifetime = 7 * 24 * time.Hour
	// maxBytes bounds one output. Past maxTotal or maxFiles, the oldest go.
	maxBytes = 16 << 20
	maxTotal = 128 << 20
	maxFiles = 500

	idBytes    = 4
	maxCommand = 500
)

// A Store is a folder with a file for each output: a line of JSON, then the text.
type Store struct {
	dir string
}

// New returns the store inside Otomo's state folder. It touches nothing yet.
func New(stateDir string) *Store { return &Store{filepath.Join(stateDir, "output")} }

// An Entry describes one output.
type Entry struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Command string    `json:"command"`
	// Bytes is the size of the whole, and Shown that of what the agent got.
	Bytes int `json:"bytes"`
	Shown int `json:"shown"`
	// Text is the whole, with credentials redacted. Only [Store.Get] fills it.
	Text string `json:"text,omitempty"`
}

// Save keeps whole, in place of which the agent gets short, and returns its id.
// After an error, give the agent the whole.
func (s *Store) Save(command, whole, short string) (id string, err error) {
	if len(whole) > maxBytes {
		return "", fmt.Errorf("an output of more than %d MiB is not kept", maxBytes>>20)
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return "", err
	}
	var random [idBytes]byte
	rand.Read(random[:])
	e := Entry{
		ID: hex.EncodeToString(random[:]), Time: time.Now(),
		Command: text.Cut(redact.Secrets(command), maxCommand), Bytes: len(whole), Shown: len(short),
	}
	header, err := json.Marshal(e)
	if err != nil {
		return "", err
	}
	// Nobody has the id before the file is whole, so it needs no rename.
	path := filepath.Join(s.dir, e.ID)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintf(file, "%s\n%s", header, redact.Credentials(whole))
	if err = errors.Join(err, file.Close()); err == nil {
		err = s.count(e)
	}
	if err != nil {
		os.Remove(path)
		return "", err
	}
	s.prune()
	return e.ID, nil
}

// Get returns the output with that id.
func (s *Store) Get(id string) (Entry, error) {
	id = strings.ToLower(strings.TrimSpace(id))
	if !isID(id) {
		return Entry{}, fmt.Errorf("%q is not an output's id, which has %d hex digits; `otomo output` lists them", text.Cut(id, 40), 2*idBytes)
	}
	s.prune()
	e, err := s.read(id, true)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no output %s: each is kept for seven days at most; run the command again", id)
	}
	return e, err
}

// Recent returns up to n entries, the newest first.
func (s *Store) Recent(n int) []Entry {
	entries := []Entry{}
	for _, file := range s.prune() {
		if len(entries) == n {
			break
		}
		if e, err := s.read(file.Name(), false); err == nil { // Else it is being written or removed.
			entries = append(entries, e)
		}
	}
	return entries
}

// Clear erases every output, and the savings.
func (s *Store) Clear() error { return os.RemoveAll(s.dir) }

func isID(s string) bool { return len(s) == 2*idBytes && strings.Trim(s, "0123456789abcdef") == "" }

func (s *Store) read(id string, withText bool) (e Entry, err error) {
	file, err := os.Open(filepath.Join(s.dir, id))
	if err != nil {
		return e, err
	}
	defer file.Close()
	r := bufio.NewReader(file)
	if header, err := r.ReadBytes('\n'); err != nil || json.Unmarshal(header, &e) != nil {
		return e, fmt.Errorf("the output %s is damaged; run the command again", id)
	}
	if withText {
		var b strings.Builder
		_, err = io.Copy(&b, r)
		e.Text = b.String()
	}
	return e, err
}

// prune removes what is past a limit, and returns the rest, the newest first.
func (s *Store) prune() []fs.FileInfo {
	entries, _ := os.ReadDir(s.dir) // With no folder there is nothing to remove.
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && isID(entry.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for i, file := range files {
		if total += file.Size(); i == maxFiles || total > maxTotal || time.Since(file.ModTime()) > lifetime {
			for _, old := range files[i:] {
				os.Remove(filepath.Join(s.dir, old.Name()))
			}
			return files[:i]
		}
	}
	return files
}
