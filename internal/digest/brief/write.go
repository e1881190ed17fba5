package brief

import (
	"cmp"
	"fmt"
	"slices"

	"otomo/internal/digest/intake"
	"otomo/internal/sys/text"
)

// careTitle is the last section, for what reads like phishing.
const careTitle = "Treat with care"

// Options shape a digest. The zero value is the general one.
type Options struct {
	// Sections are the titles of the three tiers. With fewer, the last takes
	// the rest; of more, the first two and the last are used.
	Sections []string
	// MaxEntries, if zero, is DefaultEntries, or more when so many need the user.
	MaxEntries int
}

// Write is the built-in writer. It ranks and quotes, and invents nothing. It
// shows whatever it is given, so privacy rules come first.
func Write(items []intake.Item, o Options) Digest {
	groups := Correlate(items)
	room := min(cmp.Or(max(o.MaxEntries, 0), max(DefaultEntries, inTier(groups, NeedsYou)+DefaultEntries/2)), MaxEntries, len(groups))
	if len(o.Sections) == 0 {
		o.Sections = []string{"Needs you", "Worth knowing", "Can wait"}
	}
	listed, rest := choose(groups, room)
	d := Digest{Title: title(groups), Needs: inTier(groups, NeedsYou), Sections: []Section{}, More: tally(rest)}
	for _, g := range listed {
		switch last := len(o.Sections) - 1; {
		case g.Warns():
			d.add(careTitle, g.entry())
		case g.Tier == CanWait:
			d.add(o.Sections[last], g.entry())
		default:
			d.add(o.Sections[min(int(g.Tier), last)], g.entry())
		}
	}
	return d
}

// Warns reports whether the group's entry is a warning of phishing.
func (g Group) Warns() bool { return g.Items[0].Suspect }

// choose splits off the groups that get a line. Warnings are listed last, but only
// what needs the user takes their room, and never all of it.
func choose(groups []Group, room int) (listed, rest []Group) {
	warnings := 0
	for _, g := range groups {
		if g.Warns() {
			warnings++
		}
	}
	warnings = min(warnings, max(room-inTier(groups, NeedsYou), min(room-1, 1)))
	others := room - warnings
	for _, g := range groups {
		left := &others
		if g.Warns() {
			left = &warnings
		}
		if *left--; *left >= 0 {
			listed = append(listed, g)
		} else {
			rest = append(rest, g)
		}
	}
	return listed, rest
}

// add appends an entry to the last section, or to a new one if that has another title.
func (d *Digest) add(title string, e Entry) {
	title = text.Line(title, MaxTitle)
	if len(d.Sections) == 0 || d.Sections[len(d.Sections)-1].Title != title {
		d.Sections = append(d.Sections, Section{Title: title})
	}
	last := &d.Sections[len(d.Sections)-1]
	last.Entries = append(last.Entries, e)
}

func inTier(groups []Group, tier Tier) (n int) {
	for _, g := range groups {
		if g.Tier == tier {
			n++
		}
	}
	return n
}

// Needing is the title of a digest in which n things need the user.
func Needing(n int) string {
	switch {
	case n < 1:
		return "Nothing needs you now"
	case n == 1:
		return "1 thing needs you"
	}
	return fmt.Sprint(n, " things need you")
}

func title(groups []Group) string {
	switch needs, worth := inTier(groups, NeedsYou), inTier(groups, WorthKnowing); {
	case needs > 0:
		return Needing(needs)
	case worth > 0:
		return "Nothing needs you; " + text.Count(worth, "thing") + " worth knowing"
	}
	return "Nothing needs you"
}

// tally counts the items of groups by source.
func tally(groups []Group) []Count {
	var counts []Count
	index := map[string]int{}
	for _, g := range groups {
		for i := range g.Items {
			it := &g.Items[i]
			if _, ok := index[it.Source]; !ok {
				index[it.Source] = len(counts)
				counts = append(counts, Count{Source: it.Source, Name: it.Name})
			}
			counts[index[it.Source]].N++
		}
	}
	slices.SortStableFunc(counts, func(a, b Count) int { return b.N - a.N })
	return counts
}
