package testenv

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// Read returns the content of a file.
func Read(t testing.TB, path string) string {
	t.Helper()
	return string(Value(os.ReadFile(path))(t))
}

// Write creates a file and its folders, and returns its path.
func Write(t testing.TB, path, content string) string {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	Must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Tree describes everything under a folder, by path: its mode, and its content or target.
func Tree(t testing.TB, dir string) map[string]string {
	t.Helper()
	tree := map[string]string{}
	Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content []byte
		if target, notLink := os.Readlink(path); notLink == nil {
			content = []byte(target)
		} else if info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		}
		tree[path] = info.Mode().String() + " " + string(content)
		return err
	}))
	return tree
}
