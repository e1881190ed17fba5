package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/sys/atomicfile"
	"otomo/internal/sys/fspath"
)

// maxFile bounds a file that is read to be merged with or compared.
const maxFile = 16 << 20

// A content is what is at a path. The zero content is nothing.
type content struct {
	// mode is a file's permissions, or fs.ModeSymlink.
	mode fs.FileMode
	// text is a file's bytes, or a link's target.
	text string
}

func (c content) exists() bool { return c.mode != 0 }

func (c content) isLink() bool { return c.mode == fs.ModeSymlink }

// with returns the file with other text.
func (c content) with(text string) content {
	if !c.exists() || c.isLink() {
		c.mode = 0o644
	}
	return content{mode: c.mode, text: text}
}

func load(path string) (content, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return content{}, nil
	case err != nil:
		return content{}, err
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(path)
		return content{mode: fs.ModeSymlink, text: target}, err
	case !info.Mode().IsRegular() || info.Mode().Perm() == 0:
		return content{}, errors.New("it is not a readable file")
	case info.Size() > maxFile:
		return content{}, fmt.Errorf("it is larger than %d MiB", maxFile>>20)
	}
	data, err := os.ReadFile(path)
	return content{mode: info.Mode().Perm(), text: string(data)}, err
}

// store puts c at path in one step, and never writes through a link.
func store(path string, c content) error {
	if !c.exists() {
		return removeIfThere(path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	staged := stagedName(path)
	defer os.Remove(staged)
	var err error
	if c.isLink() {
		err = os.Symlink(c.text, staged)
	} else {
		err = atomicfile.Write(staged, []byte(c.text), c.mode)
	}
	if err != nil {
		return err
	}
	return os.Rename(staged, path)
}

func stagedName(path string) string {
	return filepath.Join(filepath.Dir(path), fmt.Sprintf(".otomo-%d", os.Getpid()))
}

// sweep removes the temporary files that a crash left beside path.
func sweep(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path)) // a missing folder holds none
	for _, entry := range entries {
		if number, ok := strings.CutPrefix(entry.Name(), ".otomo-"); ok && strings.Trim(number, "0123456789") == "" {
			os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// resolve returns where a record's file really is, through any links that stay
// within its root. A whole file that is a link is left as it is, to be judged.
func resolve(r *record) (string, error) {
	if !filepath.IsAbs(r.Root) || !filepath.IsLocal(r.Path) {
		return "", fmt.Errorf("it is not inside %s", r.Root)
	}
	root, err := filepath.EvalSymlinks(r.Root)
	if errors.Is(err, fs.ErrNotExist) {
		return r.file(), nil
	} else if err != nil {
		return "", err
	}
	path, names := root, strings.Split(filepath.Clean(r.Path), "/")
	for i, name := range names {
		path = filepath.Join(path, name)
		target, err := os.Readlink(path)
		if err != nil || r.Kind == wholeKind && i == len(names)-1 {
			continue
		}
		link := filepath.Join(names[:i+1]...)
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return "", fmt.Errorf("%s is a broken link to %s; mend or remove it", link, target)
		}
		if !fspath.Within(root, path) {
			return "", fmt.Errorf("%s is a link to %s, outside %s; a dotfile manager may own it, so Otomo does not write there; give its real folder as --target", link, path, r.Root)
		}
	}
	return path, nil
}

// missingFolders lists the folders above path that do not exist.
func missingFolders(path string) (missing []string) {
	for dir := filepath.Dir(path); ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			return missing
		}
		missing = append(missing, dir)
	}
}

// prune removes the folders that we made and that are empty, and returns those that still exist.
func prune(folders []string) (left []string) {
	for _, dir := range slices.Backward(slices.Compact(slices.Sorted(slices.Values(folders)))) {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() && os.Remove(dir) != nil {
			left = append(left, dir)
		}
	}
	return left
}
