package template

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"otomo/internal/sys/atomicfile"
)

// General is the id of the template that is used when no other applies.
const General = "general"

// An Origin says where a template comes from.
type Origin string

// The origins. Edited is the user's overlay on a bundled template.
const (
	Bundled Origin = "bundled"
	Edited  Origin = "edited"
	Yours   Origin = "yours"
	Hidden  Origin = "hidden"
	Broken  Origin = "broken"
)

// Usable reports whether t may shape a digest.
func (t *Template) Usable() bool { return t.Origin != Hidden && t.Origin != Broken }

//go:embed bundled/*.md
var bundledFiles embed.FS

var bundled = sync.OnceValue(func() map[string]*Template {
	all := map[string]*Template{}
	files, _ := bundledFiles.ReadDir("bundled") // embedded files always read
	for _, file := range files {
		source, _ := bundledFiles.ReadFile("bundled/" + file.Name())
		t, err := Parse(string(source))
		if err != nil {
			panic(err)
		}
		t.Origin, all[t.ID] = Bundled, t
	}
	return all
})

// A Library is a folder of the user's templates, laid over the bundled ones.
// ID.md is a template, and ID.hidden hides a bundled one.
type Library string

func (l Library) path(id, extension string) string { return filepath.Join(string(l), id+extension) }

// All lists every template by id, those that are hidden or broken too.
func (l Library) All() []*Template {
	all := maps.Clone(bundled())
	files, _ := os.ReadDir(string(l)) // there is no folder until one is installed
	for _, file := range files {
		if id, ok := strings.CutSuffix(file.Name(), ".md"); ok && !strings.HasPrefix(id, ".") {
			all[id] = l.read(id)
		} else if id, ok := strings.CutSuffix(file.Name(), ".hidden"); ok && bundled()[id] != nil {
			hidden := *bundled()[id]
			hidden.Origin, all[id] = Hidden, &hidden
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b *Template) int { return strings.Compare(a.ID, b.ID) })
}

// Read returns the text of a template's file, which is UTF-8 or has a byte order mark.
func Read(r io.Reader) (string, error) {
	source, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxSize+1))
	if err == nil && len(source) <= MaxSize && !utf8.Valid(source) {
		return "", errors.New("the template is not UTF-8; save it in that encoding")
	}
	return string(source), err
}

func (l Library) read(id string) *Template {
	var source string
	var t *Template
	f, err := os.Open(l.path(id, ".md"))
	if err == nil {
		defer f.Close()
		source, err = Read(f)
	}
	if err == nil {
		t, err = Parse(source)
	}
	if err == nil && t.ID != id {
		err = fmt.Errorf("its id is %q, so the file must be named %s.md", t.ID, t.ID)
	}
	if err != nil {
		return &Template{ID: id, Name: id, Description: fmt.Sprintf("%s: %v", l.path(id, ".md"), err), Text: source, Origin: Broken}
	}
	t.Origin = originOf(id)
	return t
}

func originOf(id string) Origin {
	if bundled()[id] != nil {
		return Edited
	}
	return Yours
}

// Get returns the template with an id, whatever its origin.
func (l Library) Get(id string) (*Template, error) {
	var known []string
	for _, t := range l.All() {
		if t.ID == id {
			return t, nil
		}
		known = append(known, t.ID)
	}
	return nil, fmt.Errorf("there is no template %.70q, only %s", id, strings.Join(known, ", "))
}

// Install checks a template, and puts it in the place of any with its id in one step.
func (l Library) Install(source string) (*Template, error) {
	t, err := Parse(source)
	if err != nil {
		return nil, err
	}
	if err := l.write(t.ID, ".md", t.Text); err != nil {
		return nil, err
	}
	t.Origin = originOf(t.ID)
	return t, l.remove(t.ID, ".hidden")
}

// Remove deletes the user's template or overlay, and hides a bundled template.
func (l Library) Remove(id string) error {
	t, err := l.Get(id)
	switch {
	case err != nil:
		return err
	case t.Origin == Bundled || t.Origin == Hidden:
		return l.write(id, ".hidden", "")
	}
	return l.remove(id, ".md")
}

// Restore brings a bundled template back as it came.
func (l Library) Restore(id string) error {
	if bundled()[id] == nil {
		return fmt.Errorf("%.70q is not bundled; only %s can be restored", id, strings.Join(slices.Sorted(maps.Keys(bundled())), ", "))
	}
	return errors.Join(l.remove(id, ".md"), l.remove(id, ".hidden"))
}

// Reset deletes all the user's templates, and restores the bundled ones.
func (l Library) Reset() (err error) {
	for _, t := range l.All() {
		err = errors.Join(err, l.remove(t.ID, ".md"), l.remove(t.ID, ".hidden"))
	}
	return err
}

func (l Library) write(id, extension, content string) error {
	if err := os.MkdirAll(string(l), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(l.path(id, extension), []byte(content), 0o600)
}

func (l Library) remove(id, extension string) error {
	if err := os.Remove(l.path(id, extension)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
