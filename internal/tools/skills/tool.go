package skills

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/gate"
	"otomo/internal/gate/paths"
	"otomo/internal/sys/fspath"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

const (
	// maxCatalogue is how many bytes of descriptions a request carries, of skills or of agents.
	maxCatalogue = 4000
	// The descriptions share that room. Below shortestBlurb they would say nothing.
	longestBlurb, shortestBlurb = 160, 40
	maxOtherFiles               = 100
)

// catalogue lists the skills or the agents for the model.
func (l *Library) catalogue(c *gate.Caller, kind, title string) string {
	// A bundled skill that is named after a family is listed, and loaded, with that.
	listed := slices.DeleteFunc(l.usable(c, kind), func(e *entry) bool {
		return e.path == "" && slices.ContainsFunc(l.box.All(), func(t *tools.Tool) bool { return string(t.Family) == e.name })
	})
	if len(listed) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString(title + ":\n")
	room := min(maxCatalogue/len(listed), longestBlurb)
	for _, e := range listed {
		if b.WriteString("- " + e.name); room >= shortestBlurb {
			b.WriteString(": " + blurb(e.description, room))
		}
		b.WriteString("\n")
	}
	return b.String()
}

// blurb returns as many whole sentences as fit, or else the start of the first.
func blurb(description string, room int) string {
	cut := text.Cut(description, room)
	if end := strings.LastIndex(cut, ". "); cut != description && end >= shortestBlurb {
		return cut[:end+1]
	}
	return cut
}

type loadParams struct {
	Name string `json:"name"`
	File string `json:"file,omitempty" rare:"true"`
}

type loaded struct {
	Instructions string `json:"instructions"`
	// Folder is where its scripts can be run from.
	Folder string   `json:"folder,omitempty"`
	Files  []string `json:"files,omitempty"`
	Note   string   `json:"note,omitempty"`
}

// planLoad returns instructions, and so nothing that is labelled as outside text.
func (l *Library) planLoad(_ context.Context, c *gate.Caller, p loadParams) (*tools.Step, error) {
	// A model that keeps to the schema writes the file as part of the name.
	name, file, found := strings.Cut(p.Name, "/")
	if !found {
		file = p.File
	}
	e, doc, err := l.open(c, skillKind, name)
	if err != nil {
		return nil, err
	}
	step := &tools.Step{Action: gate.Action{Effect: gate.Read, Summary: "Load the skill " + e.name, Target: e.name}}
	file = path.Clean(file)
	whole := file == "." || file == e.file
	if !whole {
		if step.Reads, err = e.locate(file); err != nil {
			return nil, err
		}
		step.Summary, step.Target = "Read "+file+" of the skill "+e.name, e.name+"/"+file
	}
	step.Run = func(context.Context) (*tools.Result, error) {
		var reply loaded
		if whole {
			reply = l.withFiles(e, doc.body)
		} else {
			content, err := readText(e.dir, file)
			if err != nil {
				return nil, fmt.Errorf("cannot read %s: %w", step.Target, fspath.Cause(err))
			}
			reply.Instructions = text.Clean(content)
		}
		// Whoever can commit to a project can write its skills.
		if e.project != "" {
			c.Exposed.Store(true)
		}
		reply.Instructions = redact.Credentials(reply.Instructions)
		return &tools.Result{Data: reply}, nil
	}
	return step, nil
}

func (l *Library) withFiles(e *entry, body string) loaded {
	reply := loaded{Instructions: body, Files: e.otherFiles()}
	if len(reply.Files) > 0 {
		reply.Note = "To read one of the files, load the skill " + e.name + "/FILE."
		if e.path != "" {
			reply.Folder = l.box.Guard.Short(filepath.Dir(e.path))
		}
	}
	return reply
}

func (e *entry) otherFiles() (names []string) {
	seen := 0
	_ = fs.WalkDir(e.dir, ".", func(name string, d fs.DirEntry, err error) error { // what cannot be read is not listed
		switch seen++; {
		case len(names) == maxOtherFiles || seen > maxFolders:
			return fs.SkipAll
		case err != nil || name == "." || name == e.file:
		case d.IsDir() && (d.Name()[0] == '.' || d.Name() == "node_modules"):
			return fs.SkipDir
		case !d.IsDir() && d.Name()[0] != '.':
			names = append(names, name)
		}
		return nil
	})
	return names
}

// locate returns the paths of one of a skill's other files, for the gate to judge.
func (e *entry) locate(file string) ([]string, error) {
	if _, err := fs.Stat(e.dir, file); err != nil {
		return nil, tools.NotFound("file of that skill", file, e.otherFiles())
	}
	if e.path == "" {
		return nil, nil
	}
	// A dotfile manager may link each file, so the skill is also where its SKILL.md leads.
	spelled := filepath.Join(filepath.Dir(e.path), file)
	followed := paths.Follow(spelled)
	if !fspath.Within(paths.Follow(filepath.Dir(e.path)), followed) && !fspath.Within(filepath.Dir(paths.Follow(e.path)), followed) {
		return nil, fmt.Errorf("%s is a link that leads out of the skill's folder", file)
	}
	return []string{spelled, followed}, nil
}
