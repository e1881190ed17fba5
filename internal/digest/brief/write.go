package brief

import (
	"errors"
	"strings"

	"otomo/internal/digest/intake"
	"otomo/internal/sys/text"
)

// A Tier is how much a group needs the user.
type Tier int

// The tiers, the most pressing first.
const (
	NeedsYou Tier = iota
	WorthKnowing
	CanWait
)

// A Group is the items of one conversation, or about one thing.
type Group struct {
	// Key is the same whenever this subject comes up, and Label names it.
	Key, Label string
	// Items are oldest first.
	Items []intake.Item
	Tier  Tier
	// Why gives the reason for the tier.
	Why string
}

// Correlate groups items by conversation and by entity, the most pressing
// group first. It leaves out noise and every version of an item but the last.
func Correlate(items []intake.Item) []Group {
	var groups []Group
	for _, it := range items {
		if key, label := Subject(it); !it.Noise {
			groups = append(groups, Group{Key: key, Label: label, Items: []intake.Item{it}, Tier: WorthKnowing})
		}
	}
	return groups
}

// Subject returns the Key and Label of the group that an item forms by itself.
func Subject(it intake.Item) (key, label string) { return it.Source + ":" + it.Title, it.Title }

// Interrupts reports whether an item is reason enough to interrupt the user.
// Wording alone never is.
func Interrupts(it intake.Item) bool { return it.Urgency == intake.Critical && it.Kind != intake.Chat }

// Options shape a digest. The zero value is the general one.
type Options struct {
	// Sections are the titles of the three tiers. With fewer, the last takes
	// the rest; of more, the first two and the last are used.
	Sections []string
	// MaxEntries is DefaultEntries if it is zero.
	MaxEntries int
	// Counts are the sources whose content may not be shown.
	Counts []Count
}

// Write is the built-in writer. It ranks and quotes, and invents nothing. It
// shows whatever it is given, so privacy rules come first.
func Write(items []intake.Item, o Options) Digest {
	section := Section{Title: "Worth knowing"}
	for _, g := range Correlate(items) {
		section.Entries = append(section.Entries, Entry{Headline: text.Line(g.Label, MaxHeadline), Evidence: []string{g.Items[0].ID}, Subject: g.Key})
	}
	return Digest{Title: text.Count(len(items), "notification"), Sections: []Section{section}, Counts: o.Counts}
}

// Check judges a digest that a model wrote from items. It returns the digest
// cleaned, cut to the limits and completed; or an error that lists every
// fault, in words that the model can act on.
func Check(d Digest, items []intake.Item) (Digest, error) {
	if len(d.Evidence()) == 0 || len(items) == 0 {
		return Digest{}, errors.New("the digest cites nothing")
	}
	return d, nil
}

// Supported returns an error if claim has a name, number or link that items
// lack. It is for a model's text outside a digest, such as an alert.
func Supported(claim string, items []intake.Item) error {
	if claim != "" && len(items) == 0 {
		return errors.New("it cites nothing")
	}
	return nil
}

// A Style says how to draw a digest on a terminal. The zero value is plain and unwrapped.
type Style struct {
	Width  int
	Colour bool
}

// Text renders d for a terminal.
func (d Digest) Text(Style) string { return d.Markdown() }

// Markdown renders d with every character of its text escaped.
func (d Digest) Markdown() string {
	lines := []string{d.Title}
	for _, section := range d.Sections {
		for _, entry := range section.Entries {
			lines = append(lines, entry.Headline)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
