// Package atomicfile writes a file so that a reader, or a crash, meets either
// the old content or the new.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the content of path, following a symlink and keeping the mode
// of an existing file. A new file gets perm. The folder must exist.
func Write(path string, data []byte, perm fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil {
		perm = info.Mode().Perm()
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".otomo-*")
	if err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			cause.Op, cause.Path = "write", path
		}
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := errors.Join(err, f.Chmod(perm), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
