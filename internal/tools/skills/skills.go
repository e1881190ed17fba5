// Package skills finds skills and named agents, and lets the assistant load a skill.
package skills

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"otomo/internal/api"
	"otomo/internal/gate"
	"otomo/internal/gate/paths"
	"otomo/internal/sys/phrase"
	"otomo/internal/tools"
)

const skillFile = "SKILL.md"

// maxScans bounds the roots that are remembered, as the asker's folder changes.
const maxScans = 32

//go:embed bundled
var bundledFiles embed.FS

// A Library knows the skills and agents. It reads a root again only once a file in it has changed.
type Library struct {
	box     *tools.Box
	home    string
	bundled func() []*entry

	mu    sync.Mutex
	scans map[root]*scan
	// latest is the view of the turn that last asked, which asks several times.
	latest *view
	asker  string
}

// A view is what applies in one folder.
type view struct {
	// usable holds the entries that won their name and are switched on, by name.
	usable []*entry
	// passed holds the rest, but for those whose name another took.
	passed []*entry
}

// Register adds the skill tool, and gives each family its bundled guide.
func Register(box *tools.Box, home string) *Library {
	l := &Library{box: box, home: home, scans: map[root]*scan{}}
	l.bundled = sync.OnceValue(l.readBundled)
	box.Guide = l.guide
	tools.Add(box, tools.Tool{
		Name:        "skill",
		Description: "Load a listed skill before a task that it fits.",
		Family:      tools.Core,
		Hints:       tools.ReadOnly,
		Private:     true,
		Catalogue:   func(c *gate.Caller) string { return l.catalogue(c, skillKind, "Skills") },
	}, l.planLoad)
	return l
}

func (l *Library) readBundled() (all []*entry) {
	names, _ := fs.Glob(bundledFiles, "bundled/*") // the pattern is well formed
	for _, name := range names {
		dir, _ := fs.Sub(bundledFiles, name) // the name is valid
		e := &entry{kind: skillKind, dir: dir, file: skillFile}
		e.document, e.problem = e.load(l.box.Guard, "")
		all = append(all, e)
	}
	return all
}

// guide returns the bundled skill that is named after a family.
func (l *Library) guide(family tools.Family) string {
	for _, e := range l.bundled() {
		if e.name == string(family) && !l.disabled(e) {
			return e.body
		}
	}
	return ""
}

func (l *Library) disabled(e *entry) bool {
	return slices.ContainsFunc(l.box.Config.Current().Packs.DisabledSkills, func(name string) bool { return strings.EqualFold(name, e.name) })
}

// trusted reports whether the user has let a project's own skills and agents in.
func (l *Library) trusted(project string) bool {
	return slices.ContainsFunc(l.box.Config.Current().Packs.TrustedProjects, func(given string) bool {
		return paths.Follow(l.box.Guard.Spelled("", given)) == project
	})
}

// Project returns the project around dir, or "" for home, whose skills are the user's own.
func (l *Library) Project(dir string) string {
	if project := paths.Follow(paths.Project(cmp.Or(dir, l.home))); project != paths.Follow(l.home) {
		return project
	}
	return ""
}

// roots lists where to look. A later root wins a name.
func (l *Library) roots(dir string, evenUntrusted bool) []root {
	roots := []root{
		{kind: skillKind, dir: filepath.Join(l.home, ".pi/agent/skills")},
		{kind: skillKind, dir: filepath.Join(l.home, ".agents/skills")},
		{kind: agentKind, dir: filepath.Join(l.home, ".agents/agents")},
	}
	if omarchy := l.box.Runner.Getenv("OMARCHY_PATH"); filepath.IsAbs(omarchy) {
		roots = slices.Insert(roots, 0, root{kind: skillKind, dir: filepath.Join(omarchy, "default/omarchy-skill")})
	}
	if len(l.box.Config.Current().Packs.TrustedProjects) == 0 && !evenUntrusted {
		return roots
	}
	if project := l.Project(dir); project != "" && (evenUntrusted || l.trusted(project)) {
		for _, base := range slices.Compact([]string{project, paths.Follow(dir)}) {
			roots = append(roots,
				root{skillKind, filepath.Join(base, ".pi/skills"), project},
				root{skillKind, filepath.Join(base, ".agents/skills"), project},
				root{agentKind, filepath.Join(base, ".agents/agents"), project})
		}
	}
	return roots
}

// look returns what applies in dir now. The caller holds the lock.
func (l *Library) look(dir string, evenUntrusted bool) *view {
	if len(l.scans) > maxScans {
		maps.DeleteFunc(l.scans, func(r root, _ *scan) bool { return r.project != "" })
	}
	all := slices.Clone(l.bundled())
	for _, r := range l.roots(dir, evenUntrusted) {
		if s := l.scans[r]; s == nil || s.stamps.Changed() {
			l.scans[r] = read(r, l.box.Guard)
		}
		all = append(all, l.scans[r].entries...)
	}
	v, taken := &view{}, map[[2]string]bool{}
	for _, e := range slices.Backward(all) {
		switch name := [2]string{e.kind, e.name}; {
		case e.problem != nil || evenUntrusted && e.project != "" && !l.trusted(e.project):
			v.passed = append(v.passed, e)
		case taken[name]:
		case l.disabled(e):
			taken[name], v.passed = true, append(v.passed, e)
		default:
			taken[name], v.usable = true, append(v.usable, e)
		}
	}
	slices.SortFunc(v.usable, func(a, b *entry) int { return strings.Compare(a.name, b.name) })
	return v
}

// usable returns the skills or the agents that a caller may use in this turn.
func (l *Library) usable(c *gate.Caller, kind string) []*entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c.Turn == "" || c.Turn != l.asker {
		l.latest, l.asker = l.look(c.Dir, false), c.Turn
	}
	// A skill that is kept from the model is for the user to call for.
	said := sync.OnceValue(func() string { return " " + phrase.Key(c.Said) + " " })
	return slices.DeleteFunc(slices.Clone(l.latest.usable), func(e *entry) bool {
		return e.kind != kind || e.hidden && !strings.Contains(said(), " "+phrase.Key(e.name)+" ")
	})
}

// open reads a skill or an agent that a caller may use.
func (l *Library) open(c *gate.Caller, kind, name string) (*entry, document, error) {
	var names []string
	for _, e := range l.usable(c, kind) {
		if names = append(names, e.name); strings.EqualFold(e.name, strings.TrimSpace(name)) {
			doc, err := e.load(l.box.Guard, e.name)
			if err != nil {
				return nil, document{}, fmt.Errorf("cannot read the %s %s: %w", kind, e.name, err)
			}
			return e, doc, nil
		}
	}
	return nil, document{}, tools.NotFound(kind, name, names)
}

// List describes all that was found for a folder, used or not: agents first, then by name.
func (l *Library) List(dir string) (list []api.Skill) {
	for _, e := range l.everything(dir) {
		list = append(list, l.describe(e))
	}
	slices.SortStableFunc(list, func(a, b api.Skill) int {
		return cmp.Or(strings.Compare(a.Kind, b.Kind), strings.Compare(a.Name, b.Name))
	})
	return list
}

// Show describes a skill or an agent, with its instructions.
func (l *Library) Show(dir, name string) (api.Skill, error) {
	var names []string
	for _, e := range l.everything(dir) {
		if names = append(names, e.name); !strings.EqualFold(e.name, name) {
			continue
		}
		shown := l.describe(e)
		if e.problem != nil {
			return shown, nil
		}
		doc, err := e.load(l.box.Guard, e.name)
		shown.Text = doc.body
		return shown, err
	}
	return api.Skill{}, tools.NotFound("skill or agent", name, names)
}

func (l *Library) everything(dir string) []*entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	v := l.look(dir, true)
	return slices.Concat(v.usable, v.passed)
}

func (l *Library) describe(e *entry) api.Skill {
	s := api.Skill{Name: e.name, Kind: e.kind, State: api.SkillOn, Description: e.description, Model: e.model}
	if e.path != "" {
		s.Path = l.box.Guard.Short(e.path)
	}
	if e.hidden {
		s.Note = "used only when you name it"
	}
	if e.kind == agentKind && e.problem == nil {
		var unknown []string
		if s.Tools, unknown = l.resolve(e.tools); unknown != nil {
			s.Note = "there is no tool " + strings.Join(unknown, " or ")
		}
	}
	switch {
	case e.problem != nil:
		s.State, s.Note = api.SkillBroken, e.problem.Error()
	case e.project != "" && !l.trusted(e.project):
		s.State, s.Note = api.SkillUntrusted, "the project's own; `otomo skill trust` lets it in"
	case l.disabled(e):
		s.State = api.SkillOff
	}
	return s
}
