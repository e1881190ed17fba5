// Package snapshot saves what a destructive command reaches, and brings it back.
//
// A snapshot belongs to one repository and lies outside it, in a folder of three
// files: a manifest, the saved files end to end, and a pack of git objects.
// Taking one writes nothing in the repository.
package snapshot

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"otomo/internal/gate/undo"
	"otomo/internal/sys/atomicfile"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

const (
	// maxFiles bounds what one command's snapshots hold.
	maxFiles = 100_000
	// lifetime is that of the undo steps that name the snapshots.
	lifetime = 7 * 24 * time.Hour
	// shelves is how many snapshots of the largest size are kept.
	shelves = 8

	manifestFile, contentFile, packFile = "manifest.json", "content", "objects.pack"
)

// A Store keeps snapshots in a folder.
type Store struct {
	Dir    string
	Runner *proc.Runner
	// Limit is the most bytes that one command's snapshots hold.
	Limit int64
}

// A Snapshot is part of one repository at one moment.
type Snapshot struct {
	ID string `json:"-"`
	// Top is the top of the work tree.
	Top   Path     `json:"top"`
	Files []file   `json:"files,omitempty"`
	Index []staged `json:"index,omitempty"`
	Refs  []ref    `json:"refs,omitempty"`
	// Stash lists entries, newest first, each with its message as its name.
	Stash []ref `json:"stash,omitempty"`
	// Head is a branch's full name or a commit, if the command may move HEAD.
	Head string `json:"head,omitempty"`
	// Pending holds git's record of a merge, pick or revert that is under way.
	Pending map[string][]byte `json:"pending,omitempty"`

	store Store
}

// A Path is stored quoted, since JSON would mangle one that is not UTF-8.
type Path string

// MarshalText implements [encoding.TextMarshaler].
func (p Path) MarshalText() ([]byte, error) { return strconv.AppendQuote(nil, string(p)), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Path) UnmarshalText(quoted []byte) error {
	path, err := strconv.Unquote(string(quoted))
	*p = Path(path)
	return err
}

// staged is a path's entries in the index, each "mode object stage". It may have none.
type staged struct {
	Path    Path     `json:"path"`
	Entries []string `json:"entries,omitempty"`
}

// A ref with no object did not exist.
type ref struct {
	Name   string `json:"name"`
	Object string `json:"object,omitempty"`
}

// Empty reports that there is nothing to bring back.
func (s *Snapshot) Empty() bool {
	return len(s.Files)+len(s.Index)+len(s.Refs)+len(s.Stash)+len(s.Pending) == 0 && s.Head == ""
}

// Holds says what was saved: "2 files and branch main".
func (s *Snapshot) Holds() string {
	var parts []string
	files := slices.DeleteFunc(slices.Clone(s.Files), func(f file) bool { return f.Mode.IsDir() })
	if len(files) == 1 {
		parts = append(parts, text.VisibleLine(string(files[0].Path)))
	} else if len(files) > 1 {
		parts = append(parts, text.Count(len(files), "file"))
	}
	if len(s.Refs) == 1 {
		parts = append(parts, strings.NewReplacer("refs/heads/", "branch ", "refs/tags/", "tag ").Replace(s.Refs[0].Name))
	} else if len(s.Refs) > 1 {
		parts = append(parts, text.Count(len(s.Refs), "reference"))
	}
	if len(s.Stash) > 0 {
		parts = append(parts, "the stash")
	}
	if len(parts) == 0 {
		return "the checkout"
	}
	return strings.Join(parts, " and ")
}

func (s *Snapshot) file(name string) string { return filepath.Join(s.store.Dir, s.ID, name) }

// Save writes the manifest.
func (s *Snapshot) Save() error {
	manifest, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return atomicfile.Write(s.file(manifestFile), manifest, 0o600)
}

// Remove deletes the snapshot. Should that fail, it expires later.
func (s *Snapshot) Remove() { _ = os.RemoveAll(s.file("")) }

// Open reads a snapshot. If it is gone, the error wraps [undo.ErrObsolete].
func (st Store) Open(id string) (*Snapshot, error) {
	s := &Snapshot{ID: filepath.Base(id), store: st}
	manifest, err := os.ReadFile(s.file(manifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the snapshot has expired: %w", undo.ErrObsolete)
	} else if err != nil {
		return nil, err
	}
	return s, json.Unmarshal(manifest, s)
}

// Expire removes the snapshots that are too old, and the oldest of those that take too much room.
func (st Store) Expire(now time.Time) {
	type kept struct {
		dir   string
		taken time.Time
		size  int64
	}
	var all []kept
	entries, _ := os.ReadDir(st.Dir) // there may be none yet
	for _, entry := range entries {
		k := kept{dir: filepath.Join(st.Dir, entry.Name())}
		// A snapshot that is still being written has only its folder's time.
		for _, name := range []string{"", packFile, contentFile} {
			if info, err := os.Stat(filepath.Join(k.dir, name)); err == nil {
				k.taken, k.size = info.ModTime(), k.size+info.Size()
			}
		}
		all = append(all, k)
	}
	slices.SortFunc(all, func(a, b kept) int { return b.taken.Compare(a.taken) })
	room := shelves * st.Limit
	for _, k := range all {
		if room -= k.size; room < 0 || now.Sub(k.taken) > lifetime {
			_ = os.RemoveAll(k.dir) // the next run tries again
		}
	}
}
