package snapshot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// A file is a regular file, a folder, a symbolic link, or the absence of any.
type file struct {
	// Path is relative to the top of the work tree.
	Path   Path        `json:"path"`
	Absent bool        `json:"absent,omitempty"`
	Mode   fs.FileMode `json:"mode,omitempty"`
	Link   Path        `json:"link,omitempty"`
	// Offset and Size place a regular file's bytes in the content file.
	Offset int64 `json:"offset,omitempty"`
	Size   int64 `json:"size,omitempty"`
}

// look describes what is at path now, without following a link.
func look(top, path string) (f file, err error) {
	f.Path = Path(path)
	info, err := os.Lstat(filepath.Join(top, path))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		f.Absent = true
		return f, nil
	} else if err != nil {
		return f, err
	}
	if f.Mode = info.Mode(); f.Mode.IsRegular() {
		f.Size = info.Size()
	} else if f.Mode.Type() == fs.ModeSymlink {
		var link string
		link, err = os.Readlink(filepath.Join(top, path))
		f.Link = Path(link)
	}
	return f, err
}

// blocker returns the file or link that stands where path needs a folder, or "".
func blocker(top, path string) string {
	for i, r := range path {
		if r != '/' {
			continue
		}
		if f, _ := look(top, path[:i]); f.Absent {
			break
		} else if !f.Mode.IsDir() {
			return path[:i]
		}
	}
	return ""
}

// copyFiles writes the content file.
func (s *Snapshot) copyFiles(ctx context.Context) error {
	content, err := os.OpenFile(s.file(contentFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer content.Close()
	var offset int64
	for i := range s.Files {
		f := &s.Files[i]
		if f.Size == 0 {
			continue
		}
		source, err := s.openNow(*f)
		if err != nil {
			return err
		}
		f.Size, err = io.Copy(content, io.LimitReader(source, f.Size))
		if err := errors.Join(err, source.Close(), ctx.Err()); err != nil {
			return err
		}
		f.Offset, offset = offset, offset+f.Size
	}
	return content.Sync()
}

// openNow opens a file of the work tree, which may have become a pipe or a link since it was listed.
func (s *Snapshot) openNow(f file) (*os.File, error) {
	return os.OpenFile(filepath.Join(string(s.Top), string(f.Path)), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
}

// intact reports whether f is on disk as it was saved.
func (s *Snapshot) intact(f file, content io.ReaderAt) bool {
	if blocker(string(s.Top), string(f.Path)) != "" {
		return f.Absent
	}
	now, err := look(string(s.Top), string(f.Path))
	if now.Offset = f.Offset; err != nil || now != f {
		return false
	} else if f.Size == 0 {
		return true
	}
	source, err := s.openNow(f)
	if err != nil {
		return false
	}
	defer source.Close()
	const chunk = 64 << 10
	was, is := make([]byte, min(f.Size, chunk)), make([]byte, min(f.Size, chunk))
	for done := int64(0); done < f.Size; done += chunk {
		n := min(f.Size-done, chunk)
		_, savedErr := content.ReadAt(was[:n], f.Offset+done)
		if _, err := io.ReadFull(source, is[:n]); err != nil || savedErr != nil || !bytes.Equal(was[:n], is[:n]) {
			return false
		}
	}
	return true
}

// writeFiles makes the work tree as the snapshot's files say. No link leads it outside.
func (s *Snapshot) writeFiles() error {
	content, err := os.Open(s.file(contentFile))
	if err != nil {
		return err
	}
	defer content.Close()
	root, err := os.OpenRoot(string(s.Top))
	if err != nil {
		return err
	}
	defer root.Close()
	// Removals go first, since a saved file may lie under an absent one's name.
	for _, absent := range []bool{true, false} {
		for _, f := range s.Files {
			if f.Absent != absent {
				continue
			}
			if err := write(root, f, content); err != nil {
				return fmt.Errorf("restoring %s: %w", f.Path, err)
			}
		}
	}
	// Modes go last, since a folder's may forbid writing in it.
	for _, f := range slices.Backward(s.Files) {
		if !f.Absent && f.Link == "" {
			err = errors.Join(err, root.Chmod(string(f.Path), f.Mode))
		}
	}
	return err
}

func write(root *os.Root, f file, content io.ReaderAt) error {
	path := string(f.Path)
	if inTheWay := blocker(root.Name(), path); inTheWay != "" {
		if f.Absent {
			return nil
		} else if err := root.Remove(inTheWay); err != nil {
			return err
		}
	}
	if now, _ := look(root.Name(), path); now.Mode.IsDir() && f.Mode.IsDir() {
		return nil
	}
	if err := root.RemoveAll(path); err != nil || f.Absent {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	switch {
	case f.Mode.IsDir():
		return root.Mkdir(path, 0o700)
	case f.Link != "":
		return root.Symlink(string(f.Link), path)
	}
	target, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, io.NewSectionReader(content, f.Offset, f.Size))
	return errors.Join(err, target.Close())
}
