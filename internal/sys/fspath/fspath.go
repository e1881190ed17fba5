// Package fspath has what path/filepath lacks: "~", and whether one path holds another.
package fspath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Within reports whether path is dir or lies under it, going by their names
// alone. An empty name is unknown: it holds nothing, and lies nowhere.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, "/"))
	return ok && dir != "" && path != "" && (rest == "" || rest[0] == '/')
}

// Expand puts home in place of a leading "~". It cleans nothing, since a ".."
// must wait until the link before it is followed.
func Expand(home, path string) string {
	if Within("~", path) {
		return home + path[1:]
	}
	return path
}

// Short writes a path for a person, with "~" for home.
func Short(home, path string) string {
	if Within(home, path) && home != "/" {
		return "~" + path[len(home):]
	}
	return path
}

// Exists reports whether the joined path leads to anything.
func Exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// Cause drops the path from an error, for a message that names it already.
func Cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}
