// Package stamp tells whether the files behind a cache have changed, with no
// timer and no watcher.
package stamp

import (
	"os"
	"time"
)

// tick is longer than a step of the clock that file times come from. A file
// that is younger may change again and keep its time.
const tick = 20 * time.Millisecond

// A Set is the state of some files and folders, which need not exist.
type Set struct {
	seen   map[string]os.FileInfo
	unsure bool
}

// New returns an empty Set.
func New() *Set { return &Set{seen: map[string]os.FileInfo{}} }

// Add notes the state of a path. Call it before reading the path.
func (s *Set) Add(path string) {
	info, err := os.Stat(path)
	s.seen[path] = info
	s.unsure = s.unsure || err == nil && time.Since(info.ModTime()).Abs() < tick
}

// Changed reports whether any path may differ from when it was added. A nil Set has changed.
func (s *Set) Changed() bool {
	if s == nil || s.unsure {
		return true
	}
	for path, old := range s.seen {
		now, err := os.Stat(path)
		if (err != nil) != (old == nil) {
			return true
		}
		if old != nil && (!os.SameFile(old, now) || !old.ModTime().Equal(now.ModTime()) || old.Size() != now.Size()) {
			return true
		}
	}
	return false
}
