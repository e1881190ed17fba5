// Package apps is the catalogue of what can be launched: desktop entries, and
// the programs on PATH.
package apps

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"otomo/internal/desktop/stamp"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

// maxDepth ends the walk of a folder that links to itself.
const maxDepth = 4

// A Catalog reads the apps when first asked, and again when their files change.
type Catalog struct {
	runner *proc.Runner

	mu       sync.Mutex
	index    *Index
	settings string
	sources  *stamp.Set
}

// New returns the catalogue for a runner's environment. It does no I/O.
func New(runner *proc.Runner) *Catalog { return &Catalog{runner: runner} }

// An Index is the catalogue at one moment.
type Index struct {
	runner   *proc.Runner
	apps     []*App
	programs func() []string
}

// Now returns the catalogue as it is.
func (c *Catalog) Now() *Index {
	env := c.runner.Getenv
	dirs := searchPath(env, "XDG_DATA", ".local/share", "/usr/local/share:/usr/share")
	locale := cmp.Or(env("LC_ALL"), env("LC_MESSAGES"), env("LANG"))
	settings := strings.Join(append(dirs, locale, env("PATH"), env("XDG_CURRENT_DESKTOP")), "\x00")

	c.mu.Lock()
	defer c.mu.Unlock()
	if settings == c.settings && !c.sources.Changed() {
		return c.index
	}
	s := scan{runner: c.runner, sources: stamp.New(), locales: locales(locale), seen: map[string]bool{}}
	path := c.runner.Path()
	for _, dir := range path {
		s.sources.Add(dir)
	}
	for _, dir := range dirs {
		s.folder(filepath.Join(dir, "applications"), "", 0)
	}
	c.index = &Index{runner: c.runner, apps: s.apps, programs: sync.OnceValue(func() []string { return programsIn(path) })}
	c.settings, c.sources = settings, s.sources
	return c.index
}

// searchPath lists the user's folder of a kind, such as XDG_DATA, and then the system's.
func searchPath(env func(string) string, kind, user, system string) []string {
	dirs := append(
		[]string{cmp.Or(env(kind+"_HOME"), filepath.Join(env("HOME"), user))},
		filepath.SplitList(cmp.Or(env(kind+"_DIRS"), system))...)
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
}

type scan struct {
	runner  *proc.Runner
	sources *stamp.Set
	locales []string
	seen    map[string]bool
	apps    []*App
}

func (s *scan) folder(dir, prefix string, depth int) {
	s.sources.Add(dir)
	entries, _ := os.ReadDir(dir) // most of these folders do not exist
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		id, isEntry := strings.CutSuffix(prefix+entry.Name(), ".desktop")
		switch {
		case isEntry && !s.seen[id]:
			// The first file with an id decides, even if it only hides the app.
			s.seen[id] = true
			s.sources.Add(path)
			if app := s.entry(id, path); app != nil {
				s.apps = append(s.apps, app)
			}
		case !isEntry && !entry.Type().IsRegular() && depth < maxDepth:
			s.folder(path, id+"-", depth+1)
		}
	}
}

// entry returns the app in a file, or nil if it holds none that is installed.
func (s *scan) entry(id, path string) *App {
	keys := readGroup(path, "Desktop Entry")
	local := func(key string) string {
		for _, suffix := range s.locales {
			if value := keys[key+suffix]; value != "" {
				return value
			}
		}
		return keys[key]
	}
	flag := func(key string) bool { return strings.EqualFold(keys[key], "true") || keys[key] == "1" }
	desktops := filepath.SplitList(s.runner.Getenv("XDG_CURRENT_DESKTOP"))
	here := func(key string) bool {
		return slices.ContainsFunc(splitList(keys[key]), func(d string) bool { return slices.Contains(desktops, d) })
	}
	app := &App{
		ID:          id,
		Name:        text.Line(unescape(local("Name")), 80),
		About:       text.Line(unescape(cmp.Or(local("Comment"), local("GenericName"))), 120),
		Terminal:    flag("Terminal"),
		Dir:         unescape(keys["Path"]),
		listed:      !flag("NoDisplay") && !here("NotShowIn") && (keys["OnlyShowIn"] == "" || here("OnlyShowIn")),
		file:        path,
		icon:        unescape(keys["Icon"]),
		englishName: unescape(keys["Name"]),
		class:       unescape(keys["StartupWMClass"]),
		exec:        splitExec(unescape(keys["Exec"])),
		keywords:    splitList(strings.Join([]string{local("Keywords"), keys["Keywords"], local("GenericName"), keys["GenericName"]}, ";")),
		categories:  splitList(keys["Categories"]),
	}
	argv, probe := app.Command(), unescape(keys["TryExec"])
	if keys["Type"] != "Application" || flag("Hidden") || app.Name == "" || len(argv) == 0 ||
		!s.installed(argv[0]) || probe != "" && !s.installed(probe) {
		return nil
	}
	return app
}

func (s *scan) installed(program string) bool {
	if filepath.IsAbs(program) {
		s.sources.Add(program)
		info, err := os.Stat(program)
		return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
	}
	_, err := s.runner.Find(program)
	return err == nil
}

// programsIn lists names only: Search checks the few that it returns.
func programsIn(path []string) (names []string) {
	for _, dir := range path {
		entries, _ := os.ReadDir(dir) // PATH may name folders that are gone
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Lookup returns the app that has exactly this id or name, in any case, or that
// fills this role. It returns nil if the launcher would show none.
func (x *Index) Lookup(name string) *App {
	name = strings.TrimSpace(name)
	if role, ok := ParseRole(name); ok {
		if app := x.Default(role); app != nil {
			return app
		}
	}
	var best *App
	var bestRank int
	for _, app := range x.apps {
		rank := slices.IndexFunc(app.names(), func(n string) bool {
			return n != "" && (strings.EqualFold(n, name) || strings.EqualFold(n+".desktop", name))
		})
		if app.listed && rank >= 0 && (best == nil || rank < bestRank) {
			best, bestRank = app, rank
		}
	}
	return best
}

// Owner returns the app whose windows have a class, or nil.
func (x *Index) Owner(class string) *App {
	return x.first(func(a *App) bool { return a.Owns(class) })
}

// Names lists the apps that a launcher shows.
func (x *Index) Names() (names []string) {
	for _, app := range x.apps {
		if app.listed {
			names = append(names, app.Name)
		}
	}
	return names
}

func (x *Index) first(fits func(*App) bool) *App {
	if i := slices.IndexFunc(x.apps, fits); i >= 0 {
		return x.apps[i]
	}
	return nil
}
