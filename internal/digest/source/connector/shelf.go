package connector

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"otomo/internal/api"
	"otomo/internal/digest/source"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/web"
)

// Timeout is how long one run of a connector may take.
const Timeout = 30 * time.Second

const (
	maxFiles   = 1000
	maxPackage = 64 << 20
	// stagingPrefix starts the folder of a package that is being validated. No id starts so.
	stagingPrefix = ".staging-"
)

// A Shelf holds the installed connectors, each in a folder of Dir.
type Shelf struct {
	Dir     string
	Runner  *proc.Runner
	Public  web.Public
	Timeout time.Duration
}

// Sources returns the connectors that are installed.
func (s *Shelf) Sources() (sources []source.Source) {
	entries, _ := os.ReadDir(s.Dir) // with no folder there are none
	for _, entry := range entries {
		if !isID(entry.Name()) {
			continue
		}
		m, err := readManifest(filepath.Join(s.Dir, entry.Name()))
		if err == nil && m.ID != entry.Name() {
			err = errors.New("its id is not the name of its folder")
		}
		if err != nil {
			sources = append(sources, source.Broken(entry.Name(), err, s.remover(entry.Name())))
		} else {
			sources = append(sources, s.source(m))
		}
	}
	return sources
}

func (s *Shelf) source(m manifest) source.Source {
	src := m.describe()
	src.Remove = s.remover(m.ID)
	src.Read = func(ctx context.Context, q source.Query) (source.Reading, error) {
		return s.read(ctx, filepath.Join(s.Dir, m.ID), &run{manifest: m, query: q, fetch: s.Public.Do})
	}
	return src
}

func (s *Shelf) remover(id string) func() error {
	return func() error { return os.RemoveAll(filepath.Join(s.Dir, id)) }
}

// Validate checks a package, and if asked installs it, switched off. It works
// on a copy, so that what is installed is what was checked.
func (s *Shelf) Validate(ctx context.Context, hub *source.Hub, folder api.ConnectorFolder) (report api.ConnectorReport, err error) {
	staged, err := s.stage(folder.Path)
	defer os.RemoveAll(staged) // after an exchange, it holds the old version
	if err != nil {
		return report, err
	}
	m, err := readManifest(staged)
	if err == nil {
		err = hub.Free(ctx, m.ID)
	}
	if err != nil {
		return report, err
	}
	report = api.ConnectorReport{Name: m.ID, Permissions: m.permissions()}
	if report.Passed, err = s.try(ctx, staged, m); err != nil || !folder.Install {
		return report, err
	}
	report.Installed = true
	return report, hub.Put(ctx, s.source(m), func() error {
		home := filepath.Join(s.Dir, m.ID)
		err := unix.Renameat2(unix.AT_FDCWD, staged, unix.AT_FDCWD, home, unix.RENAME_EXCHANGE)
		if errors.Is(err, unix.ENOENT) {
			return os.Rename(staged, home)
		}
		return os.NewSyscallError("replacing the old version", err)
	})
}

// stage copies a package to a new folder, which the caller removes.
func (s *Shelf) stage(from string) (staged string, err error) {
	if !filepath.IsAbs(from) {
		return "", errors.New("give the whole path of the package's folder")
	}
	root, err := os.OpenRoot(from)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if _, err := root.Stat(manifestFile); err != nil {
		return "", fmt.Errorf("%s has no %s", from, manifestFile)
	}
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return "", err
	}
	s.sweep()
	if staged, err = os.MkdirTemp(s.Dir, stagingPrefix); err != nil {
		return "", err
	}
	files, room := 0, int64(maxPackage)
	return staged, fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch files++; {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "__pycache__"):
			return fs.SkipDir
		case files > maxFiles:
			return fmt.Errorf("the package has more than %d files and folders", maxFiles)
		case entry.IsDir():
			return os.Mkdir(filepath.Join(staged, name), 0o700)
		case !entry.Type().IsRegular():
			return fmt.Errorf("%s is a link or a special file, which a package may not hold", name)
		}
		size, err := copyFile(root, name, filepath.Join(staged, name), room+1)
		if room -= size; room < 0 {
			return fmt.Errorf("the package is larger than %d MiB", maxPackage>>20)
		}
		return err
	})
}

// sweep removes what a daemon that was killed left half validated.
func (s *Shelf) sweep() {
	entries, _ := os.ReadDir(s.Dir) // the next install tries again
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), stagingPrefix) && time.Since(info.ModTime()) > time.Hour {
			os.RemoveAll(filepath.Join(s.Dir, entry.Name()))
		}
	}
}

func copyFile(root *os.Root, name, to string, limit int64) (int64, error) {
	in, err := root.Open(name)
	if err != nil {
		return 0, err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return 0, err
	}
	// A fork while the file is open would leave it too busy to be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600|info.Mode()&0o100)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(out, io.LimitReader(in, limit))
	return size, errors.Join(err, out.Close())
}
