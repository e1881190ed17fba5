package testenv

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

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
