package ledger

import (
	"fmt"
	"slices"
	"strings"

	"otomo/internal/sys/text"
)

// Entries are values in the lists of a JSON file of the user's, one to a list.
type Entries struct {
	// Mark is text that each entry holds, by which it is known after an edit.
	Mark    string
	Entries []Entry
}

// An Entry is one value, and the keys that lead to its list.
type Entry struct {
	List  []string
	Value any
}

const emptyDocument = "{}"

func (e Entries) claim() record {
	r := record{Kind: entriesKind, Mark: e.Mark}
	for _, entry := range e.Entries {
		r.Ours = append(r.Ours, text.Hash(canonical(encode(entry.Value))))
		r.Lists = append(r.Lists, entry.List)
	}
	return r
}

func (e Entries) byHand() string {
	r := e.claim()
	merged, _ := e.put(content{}, &r, false) // nothing is in the way
	return merged.text
}

// A merge is one document being changed.
type merge struct {
	doc   document
	r     *record
	force bool
	kept  []string
	lossy bool
}

func (e Entries) put(now content, r *record, force bool) (edit, error) {
	m := &merge{doc: document(now.text), r: r, force: force}
	if isBlank(now.text) {
		r.Created, r.Made = !now.exists(), [][]string{{}}
		m.doc += emptyDocument + "\n"
	}
	if err := m.doc.check(); err != nil {
		return edit{}, err
	}
	shipped := e.claim()
	for _, entry := range e.Entries {
		if err := m.set(entry.List, encode(entry.Value)); err != nil {
			return edit{}, err
		}
	}
	for _, list := range r.Lists {
		if !hasPath(shipped.Lists, list) {
			m.clear(list)
			if len(m.marked(list)) > 0 {
				shipped.Lists = append(shipped.Lists, list)
			}
		}
	}
	m.tidy()
	r.Ours, r.Lists = shipped.Ours, shipped.Lists
	return m.edit(now, "replaces"), nil
}

func takeEntries(now content, r *record, force bool) (edit, error) {
	if isBlank(now.text) {
		return edit{content: now}, nil
	}
	m := &merge{doc: document(now.text), r: r, force: force}
	if err := m.doc.check(); err != nil {
		return edit{}, err
	}
	for _, list := range r.Lists {
		m.clear(list)
	}
	m.tidy()
	if blank, ok := strings.CutSuffix(strings.TrimSuffix(string(m.doc), "\n"), emptyDocument); ok && hasPath(r.Made, nil) {
		if m.doc = document(blank); r.Created {
			return edit{lossy: m.lossy}, nil
		}
	}
	return m.edit(now, "removes"), nil
}

func hasPath(paths [][]string, path []string) bool {
	return slices.ContainsFunc(paths, func(p []string) bool { return slices.Equal(p, path) })
}

func (m *merge) edit(now content, verb string) edit {
	e := edit{content: now.with(string(m.doc)), lossy: m.lossy}
	if len(m.kept) > 0 {
		e.kept = fmt.Sprintf("you changed Otomo's entry in %s; --force %s it, with a backup", strings.Join(m.kept, ", "), verb)
	}
	return e
}

// marked returns those of a list's entries that are or once were ours.
func (m *merge) marked(path []string) []node {
	list, rest := m.doc.reach(path)
	if len(rest) > 0 || m.doc[list.start] != '[' {
		return nil
	}
	return slices.DeleteFunc(m.doc.children(list), func(n node) bool {
		value := canonical(m.doc.text(n))
		return !m.r.owns(value) && !strings.Contains(value, m.r.Mark)
	})
}

// mayChange reports whether an entry is as we wrote it, or is to be forced.
func (m *merge) mayChange(path []string, n node) bool {
	switch {
	case m.r.owns(canonical(m.doc.text(n))):
	case m.force:
		m.lossy = true
	default:
		m.kept = append(m.kept, strings.Join(path, "."))
		return false
	}
	return true
}

// set makes value our entry in a list. An old one is replaced where it stands,
// since a client may know an entry by its place.
func (m *merge) set(path []string, value string) error {
	if entries := m.marked(path); len(entries) > 0 {
		current := slices.ContainsFunc(entries, func(n node) bool { return canonical(m.doc.text(n)) == canonical(value) })
		if !current && m.mayChange(path, entries[0]) {
			m.doc = m.doc.replace(entries[0], value)
		}
		return nil
	}
	for {
		parent, rest := m.doc.reach(path)
		reached := path[:len(path)-len(rest)]
		switch opener := m.doc[parent.start]; {
		case len(rest) == 0 && opener == '[':
			m.doc = m.doc.add(parent, "", value)
			return nil
		case len(rest) == 0:
			return fmt.Errorf("its %s is not a list; mend it", strings.Join(reached, "."))
		case opener != '{':
			return fmt.Errorf("its %s is not an object; mend it", strings.Join(reached, "."))
		case len(rest) == 1:
			m.doc = m.doc.add(parent, encode(rest[0])+": ", "[]")
		default:
			m.doc = m.doc.add(parent, encode(rest[0])+": ", "{}")
		}
		if made := path[:len(reached)+1]; !hasPath(m.r.Made, made) {
			m.r.Made = append(slices.Clip(m.r.Made), made)
		}
	}
}

func (m *merge) clear(path []string) {
	entries := m.marked(path)
	for _, entry := range slices.Backward(entries) {
		if m.mayChange(path, entry) {
			list, _ := m.doc.reach(path)
			m.doc = m.doc.drop(list, entry)
		}
	}
}

// tidy removes the lists and objects that we added and that are empty, the deepest first.
func (m *merge) tidy() {
	for _, path := range slices.Backward(m.r.Made) {
		n, rest := m.doc.reach(path)
		if len(path) > 0 && len(rest) == 0 && slices.Contains([]string{"[]", "{}"}, canonical(m.doc.text(n))) {
			parent, _ := m.doc.reach(path[:len(path)-1])
			m.doc = m.doc.drop(parent, n)
		}
	}
}
