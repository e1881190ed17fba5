package brief

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"otomo/internal/digest/intake"
	"otomo/internal/sys/phrase"
	"otomo/internal/sys/text"
)

// Check judges a digest that a model wrote from items. It returns the digest
// cleaned, cut to the limits and completed; or an error that lists every
// fault, in words that the model can act on.
//
// An entry's evidence grows to the whole of its groups. A title that the items do
// not support is replaced. What the model left out is the caller's to add.
func Check(d Digest, items []intake.Item) (Digest, error) {
	c := newChecker(d, items)
	out := Digest{Sections: []Section{}}
	if len(d.Sections) > MaxSections {
		c.fault("there are %d sections; write at most %d", len(d.Sections), MaxSections)
	}
	n := 0
	for _, section := range d.Sections {
		if len(phrase.Links(section.Title)) > 0 || text.Line(section.Title, MaxTitle) == "" && len(section.Entries) > 0 {
			c.fault("a section's title is empty or has a link; use the titles that you were given")
		}
		for _, e := range section.Entries {
			if n++; n > MaxEntries {
				return Digest{}, fmt.Errorf("there are more than %d entries; keep those that matter", MaxEntries)
			}
			if e, ok := c.entry(n, e); ok {
				out.add(section.Title, e)
			}
		}
	}
	if n == 0 {
		c.fault("there are no entries; write at least one, with its evidence")
	}
	if c.faults != nil {
		return Digest{}, errors.Join(c.faults...)
	}
	var cited []intake.Item
	for i, g := range c.groups {
		if c.covered[i] {
			cited = append(cited, g.Items...)
		}
	}
	if out.Title = text.Line(d.Title, MaxTitle); out.Title == "" || factsOf(cited).support(out.Title) != nil {
		out.Title = title(c.groups)
	}
	return out, nil
}

// A place is where an item stands among the groups.
type place struct{ group, item int }

type checker struct {
	groups  []Group
	places  map[string]place
	named   map[string]bool // cited by any entry
	used    map[string]bool // cited by an entry that was checked
	covered []bool          // for each group
	faults  []error
}

func newChecker(d Digest, items []intake.Item) *checker {
	c := &checker{groups: Correlate(items), places: map[string]place{}, named: map[string]bool{}, used: map[string]bool{}}
	c.covered = make([]bool, len(c.groups))
	for g, group := range c.groups {
		for i, it := range group.Items {
			c.places[it.ID] = place{g, i}
		}
	}
	for _, id := range d.Evidence() {
		c.named[id] = true
	}
	return c
}

func (c *checker) fault(format string, args ...any) {
	c.faults = append(c.faults, fmt.Errorf(format, args...))
}

// entry checks entry n, and reports whether it stays.
func (c *checker) entry(n int, e Entry) (Entry, bool) {
	if len(e.Evidence) == 0 {
		c.fault("entry %d cites nothing; list the ids of its evidence", n)
	}
	var cited []intake.Item
	first := len(c.groups)
	for _, id := range slices.Compact(slices.Sorted(slices.Values(e.Evidence))) {
		at, ok := c.places[id]
		switch {
		case !ok:
			c.fault("entry %d cites %s, which is not among the evidence", n, strconv.Quote(text.Cut(id, 40)))
			continue
		case c.used[id]:
			c.fault("entry %d cites %q, as an earlier entry does; join the two", n, id)
		}
		c.used[id], first = true, min(first, at.group)
		cited = append(cited, c.groups[at.group].Items[at.item])
		if !c.covered[at.group] {
			c.covered[at.group] = true
			for _, it := range c.groups[at.group].Items {
				if !c.named[it.ID] {
					cited = append(cited, it)
				}
			}
		}
	}
	if len(cited) == 0 {
		return e, false
	}
	out := cite(cited)
	out.Subject = c.groups[first].Key
	facts := factsOf(cited)
	clean := func(s string, most int) string {
		s = text.Line(s, 4*most)
		if err := facts.support(s); err != nil {
			c.fault("entry %d: %w", n, err)
		}
		s, _ = split(s, most)
		return s
	}
	out.Headline, out.Explanation = clean(e.Headline, MaxHeadline), clean(e.Explanation, MaxExplanation)
	out.Why = cmp.Or(clean(e.Why, MaxWhy), c.groups[first].Why)
	if out.Headline == "" {
		c.fault("entry %d has no headline", n)
	}
	if out.Explanation == out.Headline {
		out.Explanation = ""
	}
	return out, true
}
