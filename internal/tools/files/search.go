package files

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"otomo/internal/gate"
	"otomo/internal/gate/paths"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

const (
	maxHits    = 200
	maxPattern = 1000 // bytes
)

// A listing is a bounded reply of names or lines.
type listing struct {
	In    string   `json:"in"`
	Found []string `json:"found"`
	// Private counts the secrets, and Otomo's own files and folders, that a search passed over.
	Private    int    `json:"private_left_out,omitempty"`
	Unreadable int    `json:"unreadable,omitempty"`
	Note       string `json:"note,omitempty"`

	limit, size int
	full        bool
}

func newListing(t target, limit int) *listing {
	return &listing{In: t.short, Found: []string{}, limit: limit}
}

// add reports whether there was room.
func (l *listing) add(item string) bool {
	if l.size += len(item); len(l.Found) == l.limit || l.size > maxReply {
		l.full = true
		return false
	}
	l.Found = append(l.Found, item)
	return true
}

// isClutter reports whether a folder holds other people's code, or a cache.
func isClutter(name string) bool {
	switch name {
	case ".git", ".hg", ".svn", ".jj", "node_modules", "vendor", ".venv", "venv", "site-packages", "__pycache__",
		".cache", ".npm", ".cargo", ".rustup", ".gradle", ".m2", ".next", ".terraform":
		return true
	}
	return false
}

// A visitor gets an entry with its name from the search's root.
type visitor func(ctx context.Context, path, name string, entry fs.DirEntry)

// walk visits what lies under root, nearest first, so that a search that stops
// early has seen the likeliest places. It follows no links, and enters clutter
// only when the glob names it.
func (f family) walk(ctx context.Context, root target, g glob, reply *listing, visit visitor) (*tools.Result, error) {
	if err := unmoved(root.path); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	view, allowed := f.Guard.Now(), paths.Ordinary
	if root.secret {
		allowed = paths.Secret
	}
	over := func() bool { return reply.full || limited.Err() != nil }
	info, err := os.Lstat(root.path)
	if err != nil {
		return nil, err
	}
	queue := []string{root.path}
	if !info.IsDir() {
		queue = nil
		visit(limited, root.path, info.Name(), fs.FileInfoToDirEntry(info))
	}
	for ; len(queue) > 0 && !over(); queue = queue[1:] {
		entries, err := os.ReadDir(queue[0])
		if err != nil {
			reply.Unreadable++
		}
		for _, entry := range entries {
			path := filepath.Join(queue[0], entry.Name())
			name := strings.TrimPrefix(path[len(root.path):], "/")
			matches := g.matches(name)
			if over() || !matches && !entry.IsDir() {
				continue
			}
			if view.ClassifyEntry(path, entry.IsDir()) > allowed {
				reply.Private++
				continue
			}
			if matches {
				visit(limited, path, name, entry)
			}
			isKernel := path == "/proc" || path == "/sys" || path == "/dev"
			if entry.IsDir() && !isKernel && (!isClutter(entry.Name()) || g.names(entry.Name())) {
				queue = append(queue, path)
			}
		}
	}
	switch {
	case reply.full:
		reply.Note += "There are more: narrow the search."
	case over():
		reply.Note += fmt.Sprintf("Stopped unfinished after %v: search a smaller folder.", patience)
	}
	return &tools.Result{Data: reply, Outside: true}, ctx.Err()
}

// A glob matches names whatever their case. One without a slash matches at any depth.
type glob string

func parseGlob(pattern string) (glob, error) {
	const maxBraces = 4 // each pair multiplies the work
	if len(pattern) > maxPattern || strings.Count(pattern, "{") > maxBraces {
		return "", fmt.Errorf("a glob has at most %d bytes and %d pairs of braces", maxPattern, maxBraces)
	} else if !doublestar.ValidatePattern(pattern) {
		return "", fmt.Errorf("%q is not a glob such as *.md or src/**/*.{c,h}", text.Cut(pattern, 80))
	}
	return glob(strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(pattern, "./"), "/"))), nil
}

func (g glob) matches(name string) bool {
	if !strings.Contains(string(g), "/") {
		name = filepath.Base(name)
	}
	return doublestar.MatchUnvalidated(string(g), strings.ToLower(name))
}

func (g glob) names(folder string) bool { return strings.Contains("/"+string(g), "/"+folder+"/") }

type findParams struct {
	Pattern string `json:"pattern" desc:"Glob: *.pdf, src/**/*.go"`
	Path    string `json:"path,omitempty"`
}

func (f family) planFind(_ context.Context, c *gate.Caller, p findParams) (*tools.Step, error) {
	dir, pattern := p.Path, p.Pattern
	if slices.ContainsFunc([]string{"/", "~/", "../"}, func(start string) bool { return strings.HasPrefix(pattern, start) }) {
		if dir, pattern = doublestar.SplitPattern(pattern); dir[0] == '.' {
			dir = cmp.Or(p.Path, ".") + "/" + dir
		}
	} else if !strings.ContainsAny(pattern, `*?[{/\`) {
		pattern = "*" + pattern + "*"
	}
	g, err := parseGlob(pattern)
	if err != nil {
		return nil, err
	}
	root, info, err := f.existing(c, dir)
	if err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", root.short)
	}
	return &tools.Step{Action: root.reading("Find " + pattern + " in " + root.short), Run: func(ctx context.Context) (*tools.Result, error) {
		reply := newListing(root, maxHits)
		return f.walk(ctx, root, g, reply, func(_ context.Context, _, name string, entry fs.DirEntry) {
			if entry.IsDir() {
				name += "/"
			}
			reply.add(name)
		})
	}}, nil
}
