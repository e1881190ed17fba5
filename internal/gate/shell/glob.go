package shell

import (
	"os"
	"path"
	"slices"
	"strings"
)

// matches expands a glob in each folder that the shell may be in. As in bash, a
// glob that matches nothing stays as it is.
func (w *walker) matches(a word, pattern string) []word {
	if _, after, _ := strings.Cut(pattern, "["); !strings.ContainsAny(pattern, "*?") && !strings.Contains(after, "]") {
		return []word{a}
	}
	unknown := []word{{text: hole, source: a.text, splits: true}}
	dirs := w.dirs
	if path.IsAbs(pattern) {
		dirs = []string{"/"}
	}
	var names []string
	for _, dir := range dirs {
		found, ok := w.glob(dir, pattern)
		if !ok {
			return unknown
		}
		names = append(names, found...)
	}
	if len(names) == 0 {
		return []word{a}
	}
	slices.Sort(names)
	var out []word
	for _, name := range slices.Compact(names) {
		if name[0] == '-' { // it would be taken for an option
			out = append(out, unknown...)
			name = "./" + name
		}
		out = append(out, word{text: name, globbed: len(names) > 1 || len(dirs) > 1})
	}
	return out
}

// glob reports false when it cannot tell what bash would match.
func (w *walker) glob(dir, pattern string) (names []string, ok bool) {
	if dir == "" || len(pattern) > maxPath || containsAny(pattern, "[: [= [.] []") {
		return nil, false
	}
	names = []string{""}
	segments := strings.Split(strings.ReplaceAll(pattern, "[!", "[^"), "/")
	for i, segment := range segments {
		if _, err := path.Match(segment, ""); err != nil {
			return nil, false
		}
		var next []string
		for _, parent := range names {
			if i > 0 {
				parent += "/"
			}
			if !strings.ContainsAny(segment, `*?[\`) || segment == "" {
				if _, err := os.Lstat(dir + "/" + parent + segment); err == nil {
					next = append(next, parent+segment)
				}
				continue
			}
			for _, name := range w.entries(dir + "/" + parent) {
				if match, _ := path.Match(segment, name); match && (name[0] != '.' || segment[0] == '.') {
					next = append(next, parent+name)
				}
			}
		}
		if names = next; !w.spend(len(names), 0) {
			return nil, false
		}
	}
	return names, true
}

// entries lists a folder, within the line's limits. The path ends in a slash,
// so opening it cannot block on a pipe or a device.
func (w *walker) entries(dir string) []string {
	if !w.spend(1, 0) {
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.Readdirnames(maxSteps)
	w.spend(len(names), 0)
	return names
}
