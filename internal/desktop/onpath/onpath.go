// Package onpath puts the otomo command on the user's PATH.
package onpath

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/sys/ledger"
)

// Name is the link's set in the ledger.
const Name = "path"

// ErrPassing says that no other program should be pointed at this binary.
var ErrPassing = errors.New("`go run` made this binary, and will delete it; run `make build`, and use ./otomo for this")

// Dir is where the link goes. Omarchy has it on PATH.
func Dir(home string) string { return filepath.Join(home, ".local/bin") }

// Binary returns a path of the running binary that outlasts an update. A package
// manager's link on PATH does, where the versioned file behind it may not.
func Binary(home, pathVariable string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	for _, dir := range filepath.SplitList(pathVariable) {
		// Our own link can be uninstalled.
		if path := filepath.Join(dir, "otomo"); filepath.IsAbs(dir) && filepath.Clean(dir) != Dir(home) && same(path, self) {
			return path, nil
		}
	}
	// `go run` builds into a temporary folder, or into its cache.
	if dir := filepath.Dir(self); strings.Contains(dir, "go-build") && (filepath.Base(dir) == "exe" || strings.HasSuffix(dir, "-d")) {
		return self, ErrPassing
	}
	return self, nil
}

func same(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

// Find returns where a terminal finds this binary as otomo, or "". The desktop's
// PATH may lack [Dir], which the user's shell adds.
func Find(home, pathVariable string) string {
	self, _ := os.Executable() // if unknown, nothing is the same as it
	for _, dir := range append(filepath.SplitList(pathVariable), Dir(home)) {
		if path := filepath.Join(dir, "otomo"); filepath.IsAbs(dir) && same(path, self) {
			return path
		}
	}
	return ""
}

// Listed reports whether [Dir] is on a PATH.
func Listed(home, pathVariable string) bool {
	return slices.ContainsFunc(filepath.SplitList(pathVariable), func(dir string) bool { return filepath.Clean(dir) == Dir(home) })
}

// Plan works out an install or an uninstall of the link.
func Plan(l *ledger.Ledger, home, pathVariable string, opts ledger.Options) (*ledger.Plan, error) {
	binary, err := Binary(home, pathVariable)
	if err != nil && !opts.Remove {
		return nil, err
	}
	set := ledger.Set{Name: Name, Root: Dir(home)}
	// The binary itself may be there, and must not give way to a link to itself.
	if info, err := os.Lstat(filepath.Join(set.Root, "otomo")); err != nil || !info.Mode().IsRegular() || !same(filepath.Join(set.Root, "otomo"), binary) {
		set.Items = []ledger.Item{{Path: "otomo", Part: ledger.Link(binary)}}
	}
	return l.Plan(opts, set)
}
