package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"otomo/internal/gate"
	"otomo/internal/gate/paths"
	"otomo/internal/gate/undo"
	"otomo/internal/sys/atomicfile"
	"otomo/internal/sys/fspath"
	"otomo/internal/tools"
)

const (
	undoKind = tools.UndoAsks + "file"
	// maxFile is the largest file that is changed, since undo keeps a copy.
	maxFile = 16 << 20
)

var errTooLarge = fmt.Errorf("it is larger than %d MiB", maxFile>>20)

// A snapshot is a file, or its absence, at one moment. It is stored for undo.
type snapshot struct {
	Path    string
	Exists  bool
	Mode    fs.FileMode
	Content []byte
	// Missing is the first part of an absent file's path that does not exist.
	Missing string
}

func take(path string) (snapshot, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return snapshot{Path: path, Missing: firstMissing(path)}, nil
	} else if err != nil {
		return snapshot{}, err
	} else if err := regular(path, info); err != nil {
		return snapshot{}, err
	}
	file, info, err := open(path)
	if err != nil {
		return snapshot{}, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if len(content) > maxFile {
		return snapshot{}, errTooLarge
	}
	return snapshot{Path: path, Exists: true, Mode: info.Mode().Perm(), Content: content}, err
}

// firstMissing returns the outermost of path's folders that does not exist, or else path.
func firstMissing(path string) string {
	for {
		if _, err := os.Lstat(filepath.Dir(path)); !errors.Is(err, fs.ErrNotExist) {
			return path
		}
		path = filepath.Dir(path)
	}
}

func (s snapshot) equal(other snapshot) bool {
	return s.Exists == other.Exists && s.Mode == other.Mode && bytes.Equal(s.Content, other.Content)
}

// write makes the disk as the snapshot says.
func (s snapshot) write() error {
	if s.Exists {
		if err := os.MkdirAll(filepath.Dir(s.Path), 0o755); err != nil {
			return err
		}
		return atomicfile.Write(s.Path, s.Content, s.Mode)
	}
	if err := os.Remove(s.Path); err != nil {
		return err
	}
	// The folders that were made for it go too, unless something else has moved in.
	for dir := filepath.Dir(s.Path); fspath.Within(s.Missing, dir) && os.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return nil
}

func (s snapshot) verify() error {
	now, err := take(s.Path)
	if err == nil && (now.Exists != s.Exists || !bytes.Equal(now.Content, s.Content)) {
		return fmt.Errorf("%s was written, but now holds something else", s.Path)
	}
	return err
}

func (s snapshot) undoStep(short string) *undo.Step {
	if s.Exists {
		return &undo.Step{Kind: undoKind, Summary: "Restore " + short, Data: s}
	}
	return &undo.Step{Kind: undoKind, Summary: "Remove " + short, Data: s}
}

func (f family) restore(_ context.Context, r undo.Request, s snapshot) error {
	short := f.Guard.Short(s.Path)
	dir, err := f.Guard.Absolute(r.Dir, ".")
	if err != nil {
		return err
	}
	if !fspath.Within(paths.Project(dir), s.Path) {
		from := paths.Project(filepath.Dir(firstMissing(s.Path)))
		return fmt.Errorf("%s is outside this project: run `otomo undo` with this turn's id from %s", short, f.Guard.Short(from))
	}
	if err := unmoved(s.Path); err != nil {
		return err
	} else if f.Guard.Now().Classify(s.Path) == paths.Own {
		return gate.Closed(s.Path)
	}
	now, err := take(s.Path)
	if err != nil {
		return fmt.Errorf("cannot save %s before replacing it: %w", short, err)
	} else if now.equal(s) {
		return nil
	}
	if err := r.Save(*now.undoStep(short)); err != nil {
		return err
	}
	if err := s.write(); err != nil {
		return err
	}
	return s.verify()
}
