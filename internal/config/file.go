package config

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/unix"

	"otomo/internal/sys/atomicfile"
)

// template is the commented file that a first run writes.
//
//go:embed template.toml
var template string

// saveTime is how long an editor may leave the file empty while saving.
const saveTime = 500 * time.Millisecond

// Create writes the commented template if there is no file at path.
func Create(path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return atomicfile.Write(path, []byte(template), 0o600)
}

// A File is config.toml as it is now, or as it last was when valid.
type File struct {
	path string

	mu      sync.Mutex
	version version
	good    *Config
	loaded  bool // whether good came from the file
	problem error
}

// A version tells one save from the next.
type version struct {
	inode   uint64
	size    int64
	changed unix.Timespec
}

// Open returns the File at path, writing the template on the first run.
func Open(path string) (*File, error) {
	return &File{path: path, good: Default()}, Create(path)
}

// Current returns the settings in force. It looks at the file each time, which
// takes a microsecond, so a save applies to the very next call.
func (f *File) Current() *Config {
	c, _, _ := f.refresh()
	return c
}

// Problem returns what is wrong with the file, or nil.
func (f *File) Problem() error {
	_, _, problem := f.refresh()
	return problem
}

// Policy is [File.Current] for decisions. It fails while the file has never
// been valid, because the defaults may allow what the file denies.
func (f *File) Policy() (*Config, error) {
	c, loaded, problem := f.refresh()
	if !loaded {
		return nil, fmt.Errorf("nothing runs until the config is mended: %w", problem)
	}
	return c, nil
}

func (f *File) refresh() (c *Config, loaded bool, problem error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var stat unix.Stat_t
	err := unix.Stat(f.path, &stat)
	now := version{stat.Ino, stat.Size, stat.Ctim}
	recent := time.Since(time.Unix(stat.Ctim.Unix())) < saveTime
	switch {
	case err != nil:
		f.version, f.problem = version{}, fmt.Errorf("%s: %w", f.path, err)
	case now == f.version:
	default:
		source, err := read(f.path)
		if err == nil && len(source) == 0 && recent && f.loaded {
			break
		}
		var parsed *Config
		if err == nil {
			parsed, err = parse(f.path, source)
		}
		if f.problem = err; err == nil {
			f.good, f.loaded = parsed, true
		}
		// File times are coarse: a second save within the same tick would look the same.
		if time.Since(time.Unix(stat.Ctim.Unix())) > 20*time.Millisecond {
			f.version = now
		}
	}
	return f.good, f.loaded, f.problem
}

// Watch calls saved after each save, until ctx ends.
func (f *File) Watch(ctx context.Context, saved func()) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer watcher.Close()
	var settled <-chan time.Time
	for {
		// Folders, because editors replace the file; and a link's target, for dotfile managers.
		target, _ := filepath.EvalSymlinks(f.path)
		if err := watcher.Add(filepath.Dir(f.path)); err != nil {
			return err
		}
		if target != "" {
			if err := watcher.Add(filepath.Dir(target)); err != nil {
				return err
			}
		}
		select {
		case event := <-watcher.Events:
			if event.Name == f.path || event.Name == target {
				settled = time.After(saveTime + 50*time.Millisecond)
			}
		case err := <-watcher.Errors:
			return err
		case <-settled:
			saved()
		case <-ctx.Done():
			return nil
		}
	}
}
