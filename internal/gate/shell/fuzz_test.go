package shell

import (
	"path/filepath"
	"slices"
	"testing"
)

func FuzzAnalyse(f *testing.F) {
	for _, line := range []string{"git clean -fdx", "cat a{1,2} | sed -n 1p >out", `for f in *; do rm "${f%.x}"; done`, "env A=1 sh -c 'find . -delete'", "tar -C .. -xf <(xargs -I{} cp {} ~)"} {
		f.Add(line)
	}
	at := Place{Dir: f.TempDir(), Home: f.TempDir()}
	f.Fuzz(func(t *testing.T, line string) {
		v := Analyse(line, at)
		if v.Effect == Read && (len(v.Writes) > 0 || len(v.Losses) > 0) {
			t.Errorf("it only reads, and yet: %+v", v)
		}
		for _, path := range slices.Concat(v.Paths, v.Reads, v.Writes, v.Searches) {
			if !filepath.IsAbs(path) || path != filepath.Clean(path) {
				t.Errorf("%q is not absolute and clean", path)
			}
		}
	})
}
