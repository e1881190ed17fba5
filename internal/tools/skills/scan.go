package skills

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/desktop/stamp"
	"otomo/internal/gate/paths"
	"otomo/internal/sys/fspath"
)

const (
	maxDepth   = 6
	maxFolders = 2000
	maxEntries = 500
)

// The kinds of entry.
const (
	skillKind = "skill"
	agentKind = "agent"
)

// An entry is one file that is meant to be a skill or an agent. Its body is not kept.
type entry struct {
	document
	kind string
	// dir holds file, and a skill's other files.
	dir  fs.FS
	file string
	// path is the file's whole path, or empty for a bundled one.
	path string
	// project is the folder of the project that it belongs to, if any.
	project string
	problem error
}

// A root is a folder of skills or of agents.
type root struct{ kind, dir, project string }

// A scan is what one root held when it was last read.
type scan struct {
	root
	guard   *paths.Guard
	stamps  *stamp.Set
	entries []*entry
	// entered holds the folders by their real paths, since links may form a loop.
	entered map[string]bool
}

func read(r root, guard *paths.Guard) *scan {
	s := &scan{root: r, guard: guard, stamps: stamp.New(), entered: map[string]bool{}}
	s.enter(r.dir, 0)
	s.entered = nil
	return s
}

func (s *scan) enter(dir string, depth int) {
	followed := paths.Follow(dir)
	if s.entered[followed] {
		return
	}
	s.entered[followed] = true
	// A skill's own folder needs no stamp, which halves the cost of each question.
	if _, err := os.Lstat(filepath.Join(dir, skillFile)); err == nil && s.kind == skillKind && depth > 0 {
		s.add(dir, skillFile, filepath.Base(dir))
		return
	}
	s.stamps.Add(dir)
	children, err := os.ReadDir(dir)
	if err != nil && (depth > 0 || !errors.Is(err, fs.ErrNotExist)) {
		s.report(dir, err)
	}
	isSkillFile := func(child fs.DirEntry) bool { return strings.EqualFold(child.Name(), skillFile) }
	if i := slices.IndexFunc(children, isSkillFile); i >= 0 && s.kind == skillKind {
		if s.add(dir, children[i].Name(), filepath.Base(dir)); depth > 0 {
			return
		}
	}
	for _, child := range children {
		name := child.Name()
		switch inside := filepath.Join(dir, name); {
		case name[0] == '.' || name == "node_modules":
		case len(s.entries) >= maxEntries || len(s.entered) >= maxFolders:
			if depth == 0 {
				s.report(s.dir, fmt.Errorf("it holds more than %d %ss or %d folders; the rest are left out", maxEntries, s.kind, maxFolders))
			}
			return
		case s.kind == agentKind && strings.EqualFold(path.Ext(name), ".md"):
			if !strings.EqualFold(name, "README.md") {
				s.add(dir, name, name[:len(name)-len(".md")])
			}
		case depth < maxDepth && leadsToFolder(inside, child):
			s.enter(inside, depth+1)
		}
	}
}

// leadsToFolder also holds for a dangling link, so that it is reported.
func leadsToFolder(path string, child fs.DirEntry) bool {
	if child.Type() != fs.ModeSymlink {
		return child.IsDir()
	}
	info, err := os.Stat(path)
	return err != nil || info.IsDir()
}

func (s *scan) report(path string, err error) {
	s.entries = append(s.entries, &entry{document: document{name: filepath.Base(path)}, kind: s.kind, path: path, project: s.project, problem: fspath.Cause(err)})
}

func (s *scan) add(dir, file, fallback string) {
	e := &entry{kind: s.kind, dir: os.DirFS(dir), file: file, path: filepath.Join(dir, file), project: s.project}
	s.stamps.Add(e.path)
	if e.document, e.problem = e.load(s.guard, fallback); e.problem != nil {
		e.name = fallback
	}
	e.body = ""
	s.entries = append(s.entries, e)
}

// load reads the entry's file as it is now.
func (e *entry) load(guard *paths.Guard, fallback string) (document, error) {
	if followed := paths.Follow(e.path); e.project != "" && !fspath.Within(e.project, followed) {
		return document{}, errors.New("it is a link that leads out of the project")
	} else if e.path != "" && followed != e.path && guard.Now().Classify(followed) != paths.Ordinary {
		return document{}, errors.New("it is a link into a folder of secrets, or into Otomo's own")
	}
	source, err := readText(e.dir, e.file)
	if err != nil {
		return document{}, fspath.Cause(err)
	}
	doc, err := parse(source, fallback)
	if strings.EqualFold(doc.model, "inherit") || e.kind == skillKind {
		doc.model = ""
	}
	if doc.model != "" && !strings.Contains(doc.model, "/") {
		return document{}, fmt.Errorf("its model must be provider/model or inherit, not %.40q", doc.model)
	}
	return doc, err
}
