package tools

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"otomo/internal/gate"
	"otomo/internal/gate/paths"
)

// Existing resolves a caller's path to a file or folder that exists, or refuses
// it with the near misses beside it. kind is as for [NotFound].
func (b *Box) Existing(c *gate.Caller, kind, path string) (string, fs.FileInfo, error) {
	resolved, err := b.Guard.Absolute(c.Dir, path)
	if err != nil {
		return "", nil, err
	}
	view := b.Guard.Now()
	if view.Classify(resolved) == paths.Own {
		return "", nil, gate.Closed(resolved)
	}
	info, err := os.Stat(resolved)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, info, err
	}
	// The first part that is missing is the one that was mistyped.
	missing := resolved
	for _, err := os.Stat(filepath.Dir(missing)); err != nil; _, err = os.Stat(filepath.Dir(missing)) {
		missing = filepath.Dir(missing)
	}
	dir := filepath.Dir(missing)
	var names []string
	if f, err := os.Open(dir); err == nil && view.Classify(dir) == paths.Ordinary {
		names, _ = f.Readdirnames(5000) // as many as could be read
		f.Close()
	}
	refusal := NotFound(kind, filepath.Base(missing), names)
	refusal.Message = b.Guard.Short(resolved) + " does not exist"
	near, _ := refusal.Fields["did_you_mean"].([]string)
	for i, name := range near {
		near[i] = filepath.Join(dir, name) + resolved[len(missing):]
	}
	return "", nil, refusal
}
