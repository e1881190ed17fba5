// Package paths tells ordinary files from secrets and from Otomo's own.
package paths

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"otomo"
	"otomo/internal/sys/fspath"
	"otomo/internal/sys/xdg"
)

// A Class is how guarded a path is.
type Class int

// The classes, least guarded first.
const (
	Ordinary Class = iota
	// Secret files are read only with approval.
	Secret
	// Own files are closed to every tool.
	Own
)

// A Guard knows where one user's secrets and Otomo's files are.
type Guard struct {
	home         string
	own, secrets []string
}

// NewGuard returns the Guard for the user whose folders are dirs.
func NewGuard(dirs xdg.Dirs) *Guard {
	g := &Guard{home: dirs.Home}
	g.own = append(dirs.Own(), dirs.ConfigFile(), dirs.KeyFile(), dirs.Database(),
		filepath.Join(dirs.Home, ".config/omarchy/plugins", otomo.PluginID), "/proc/"+strconv.Itoa(os.Getpid()))
	if self, err := os.Executable(); err == nil {
		g.own = append(g.own, self)
	}
	for _, name := range secretStores() {
		g.secrets = append(g.secrets, filepath.Join(dirs.Home, name))
		// The same store, where XDG variables have moved its parent.
		if rest, ok := strings.CutPrefix(name, ".config/"); ok {
			g.secrets = append(g.secrets, filepath.Join(filepath.Dir(dirs.Config), rest))
		} else if rest, ok := strings.CutPrefix(name, ".local/share/"); ok {
			g.secrets = append(g.secrets, filepath.Join(filepath.Dir(dirs.Data), rest))
		}
	}
	g.secrets = append(g.secrets, systemSecrets()...)
	g.secrets = slices.Compact(g.secrets)
	return g
}

// Absolute reads a path as a person writes it: "~" is home, and a relative one
// starts at dir. Links are followed, also where the last parts do not exist yet.
func (g *Guard) Absolute(dir, path string) (string, error) {
	switch {
	case path == "":
		return "", errors.New("the path is empty")
	case len(path) > 4096:
		return "", errors.New("the path is longer than 4096 bytes")
	case strings.Contains(path, "\x00"):
		return "", errors.New("the path holds a NUL byte")
	}
	return Follow(g.Spelled(dir, path)), nil
}

// Spelled is [Guard.Absolute] without following links or cleaning. A link's own
// name counts too: ".env" is a secret wherever it leads.
func (g *Guard) Spelled(dir, path string) string {
	for _, home := range []string{"~", "$HOME"} {
		if rest, ok := strings.CutPrefix(path, home); ok && (rest == "" || rest[0] == '/') {
			path = g.home + rest
		}
	}
	if !filepath.IsAbs(path) {
		if dir == "" {
			dir = g.home
		}
		path = dir + "/" + path // not Join: it would drop a ".." before its link is followed
	}
	return path
}

// Short writes a path for a person, with "~" for home.
func (g *Guard) Short(path string) string { return fspath.Short(g.home, path) }

// Follow resolves the links in an absolute path, dangling ones too.
func Follow(path string) string {
	const maxLinks = 40
	done, rest := "/", strings.Split(path, "/")
	for links := 0; len(rest) > 0; {
		next := filepath.Join(done, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if links++; err != nil || links > maxLinks {
			done, links = next, links-1
			continue
		}
		if filepath.IsAbs(target) {
			done = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return done
}

// Project returns the repository that holds dir, or else dir.
func Project(dir string) string {
	for at := dir; filepath.Dir(at) != at; at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at
		}
	}
	return dir
}

// A View is the guarded places as links lead to them at one moment.
type View struct {
	// Own and Secrets hold each place by its name, and by where that leads.
	Own, Secrets []string
}

// Now follows the links of the guarded places. Make one View for a whole call.
func (g *Guard) Now() View {
	return View{Own: withTargets(g.own), Secrets: withTargets(g.secrets)}
}

func withTargets(places []string) []string {
	all := slices.Clone(places)
	for _, place := range places {
		if _, err := os.Lstat(place); err != nil {
			continue
		}
		if target := Follow(place); target != place {
			all = append(all, target)
		}
	}
	return all
}

// Classify judges an absolute path by its name and by where it leads.
func (v View) Classify(path string) Class {
	info, err := os.Stat(path)
	isDir := err == nil && info.IsDir()
	return max(v.ClassifyEntry(filepath.Clean(path), isDir), v.ClassifyEntry(Follow(path), isDir))
}

// ClassifyEntry judges a clean path without touching the disk. It is for a walk
// that starts at a followed path and follows no links.
func (v View) ClassifyEntry(path string, isDir bool) Class {
	holds := func(place string) bool { return fspath.Within(place, path) }
	switch {
	case slices.ContainsFunc(v.Own, holds):
		return Own
	case !isDir && isPublicKey(path):
		return Ordinary
	case slices.ContainsFunc(v.Secrets, holds) || inKeyFolder(path):
		return Secret
	// A folder named .env is a Python environment, and one named credentials is source code.
	case !isDir && secretName(path):
		return Secret
	}
	return Ordinary
}

// maxEntries is how many files and folders [View.SecretsUnder] looks at.
const maxEntries = 200_000

// SecretsUnder lists every secret or own file or folder at or under root, which
// must be a followed path. It follows no links, and fails past 200,000 entries.
func (v View) SecretsUnder(ctx context.Context, root string) ([]string, error) {
	return v.secretsUnder(ctx, root, maxEntries)
}

func (v View) secretsUnder(ctx context.Context, root string, limit int) ([]string, error) {
	var found []string
	seen := 0
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // what we cannot list, the user's commands cannot either
		}
		if seen++; seen > limit {
			return fmt.Errorf("%s holds more than %d files, too many to check", root, limit)
		}
		if v.ClassifyEntry(path, entry.IsDir()) != Ordinary {
			if found = append(found, path); entry.IsDir() {
				return fs.SkipDir
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}
