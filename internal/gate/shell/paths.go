package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/sys/fspath"
)

// maxPath is the longest path that Linux accepts.
const maxPath = 4096

// join returns name as an absolute path, or "" if that depends on an unknown folder.
func join(dir, name string) string {
	switch {
	case filepath.IsAbs(name):
		return filepath.Clean(name)
	case dir == "":
		return ""
	}
	return filepath.Join(dir, name)
}

// path returns the file that a names, or "" if it is unknown.
func (c *call) path(a word) string {
	if !a.known() || len(a.text) > maxPath {
		return ""
	}
	clean := join(c.dir, a.text)
	if clean == "" || !strings.Contains("/"+a.text+"/", "/../") {
		return clean
	}
	// After a symbolic link, ".." leads elsewhere than the text says.
	raw := a.text
	if !filepath.IsAbs(raw) {
		raw = c.dir + "/" + raw
	}
	actual, err := filepath.EvalSymlinks(raw)
	if expected, _ := filepath.EvalSymlinks(clean); err == nil && actual != expected {
		return actual
	}
	return clean
}

// mention notes each path that an argument may name.
func (c *call) mention(a word) {
	text := a.text
	if !a.known() {
		text, _ = filepath.Split(a.prefix())
	}
	if len(text) > maxPath || strings.Contains(text, "\n") {
		return
	}
	names := []string{text}
	if _, value, ok := strings.Cut(text, "="); ok {
		names = append(names, value)
	}
	if i := strings.IndexAny(text, "/.~"); i > 1 && text[0] == '-' && text[1] != '-' {
		names = append(names, text[2:], text[i:])
	}
	for _, name := range names {
		name = strings.TrimPrefix(strings.TrimPrefix(name, "@"), "file://")
		if strings.HasPrefix(name, "~/") && c.at.Home != "" {
			name = c.at.Home + name[1:]
		}
		if name == "" || name[0] == '-' || isStream(name) || strings.Contains(name, "://") {
			continue
		}
		if path := c.path(word{text: name}); path != "" {
			c.add(&c.verdict.Paths, path)
		}
	}
}

// read notes files whose content is read.
func (c *call) read(files ...word) {
	for _, file := range files {
		c.note(&c.verdict.Reads, file)
	}
}

// search notes files that are read, and folders that are read recursively.
// What does not exist yet may be either.
func (c *call) search(files ...word) {
	for _, file := range files {
		info, err := os.Stat(c.path(file))
		if err != nil || !info.IsDir() {
			c.note(&c.verdict.Reads, file)
		}
		if err != nil || info.IsDir() {
			c.note(&c.verdict.Searches, file)
		}
	}
}

func (c *call) note(list *[]string, file word) {
	path := c.path(file)
	switch {
	case !c.spend(1, 0):
	case file.found != nil:
		for _, root := range file.found.roots {
			c.note(&c.verdict.Searches, word{text: root})
		}
		c.verdict.BlindReads = c.verdict.BlindReads || file.found.follows
	case file.text == "" || file.text == "-" || file.text == "/dev/stdin" || isStream(file.text):
	case path == "":
		c.verdict.BlindReads = true
	default:
		// These links lead somewhere else in each process.
		if hasPrefix(path, "/proc/ /dev/fd/") && containsAny(path+"/", "/cwd/ /root/ /fd/") {
			c.verdict.BlindReads = true
		}
		c.add(list, path)
		c.add(&c.verdict.Paths, path)
	}
}

// write notes a file that is created or added to.
func (c *call) write(file word) {
	path := c.path(file)
	switch {
	case isStream(file.text):
		return
	case hasPrefix(path, "/dev/sd /dev/nvme /dev/vd /dev/hd /dev/xvd /dev/mmcblk /dev/mapper/ /dev/dm- /dev/md /dev/disk/ /dev/loop"):
		c.destroys("writes over a disk", Loss{})
	case path != "":
		c.add(&c.verdict.Paths, path)
		c.add(&c.verdict.Writes, path)
	}
	c.is(Change, "writes a file")
}

// overwrite notes a file that is written from its start.
func (c *call) overwrite(file word) {
	c.write(file)
	if path := c.path(file); c.seen[fact{&c.verdict.Reads, path}] && !c.regenerable(file) {
		c.destroysFile(file, "empties a file that the line reads")
	}
	c.replace(file)
}

// replace judges the loss of whatever is at file now.
func (c *call) replace(file word) {
	path := c.path(file)
	if path == "" {
		c.is(Opaque, "writes over a file that is known only when the line runs")
	} else if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 &&
		!isStream(file.text) && !hasPrefix(path, "/sys/ /proc/") {
		if c.regenerable(file) {
			c.risksBuilt(file)
		} else {
			c.destroysFile(file, "writes over an existing file")
		}
	}
}

// lose judges a file whose content is thrown away on purpose.
func (c *call) lose(file word, does string) {
	if file.listed != nil && file.listed.dir == c.dir {
		c.loseListed(file.listed, does)
		return
	}
	c.mention(file)
	if path := c.path(file); path != "" {
		c.add(&c.verdict.Writes, path)
		c.loseMoved(path, does)
	}
	switch {
	case c.regenerable(file):
		c.is(Change, "removes what looks like a build's output or a scratch file")
		c.risksBuilt(file)
	case file.known() || file.found != nil:
		c.destroysFile(file, does)
	default:
		c.is(Opaque, "removes something that is known only when the line runs")
	}
}

// loseMoved judges the loss of what the line has moved to path, or to a folder above it.
func (c *call) loseMoved(path, does string) {
	c.spend(len(c.moved)/16, 0)
	for _, m := range slices.Backward(c.moved) {
		if fspath.Within(path, m.to) {
			c.destroysFile(word{text: m.from}, does)
		} else if from := m.from + strings.TrimPrefix(path, m.to); fspath.Within(m.to, path) && exists(from) {
			c.destroysFile(word{text: from}, does)
		}
	}
}

// WorkTree returns the top of the git work tree that holds dir, or "".
func WorkTree(dir string) string {
	for ; filepath.IsAbs(dir); dir = filepath.Dir(dir) {
		if exists(dir + "/.git") {
			return dir
		}
		if dir == "/" {
			break
		}
	}
	return ""
}

// isStream reports whether writing to name leaves no file changed.
func isStream(name string) bool {
	return in("/dev/null /dev/stdout /dev/stderr /dev/fd/1 /dev/fd/2 /dev/fd/63", name)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
