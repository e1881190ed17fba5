// Package brief is the digest's one format, and all that can be done with it
// without state: correlating evidence, writing a digest offline, checking one
// that a model wrote, and rendering it.
package brief

// The most characters that each part of a digest has.
const (
	MaxTitle       = 80
	MaxHeadline    = 120
	MaxExplanation = 220
	MaxWhy         = 300
)

// The most sections and entries that a digest has, and the usual number of entries.
const (
	MaxSections    = 12
	MaxEntries     = 50
	DefaultEntries = 12
)

// A Digest is a few cited lines about many items. All its text is plain.
type Digest struct {
	Title    string    `json:"title"`
	Sections []Section `json:"sections"`
	// More counts the items that found no room, and Counts those whose content may not be shown.
	More   []Count `json:"more,omitempty"`
	Counts []Count `json:"counts,omitempty"`
	// Needs is how many things need the user, if Title counts them.
	Needs int `json:"-"`
}

// A Section is a titled list of entries.
type Section struct {
	Title   string  `json:"title"`
	Entries []Entry `json:"entries"`
}

// An Entry is one thing to know. A model writes Headline, Explanation and
// Evidence, and may write Why; [Check] fills in the rest.
type Entry struct {
	Headline    string `json:"headline"`
	Explanation string `json:"explanation,omitempty"`
	// Evidence holds the IDs of the items that the entry rests on.
	Evidence []string `json:"evidence"`
	// Why answers "Why this?".
	Why string `json:"why,omitempty"`
	// Subject is the Key of the entry's [Group].
	Subject string `json:"subject,omitempty"`
	// Sources names where the evidence came from.
	Sources []string `json:"sources,omitempty"`
}

// A Count is how many notifications a source sent.
type Count struct {
	Source string `json:"source"`
	Name   string `json:"name"`
	N      int    `json:"count"`
}

// Evidence returns the IDs of every item that d cites.
func (d Digest) Evidence() []string {
	var ids []string
	for _, section := range d.Sections {
		for _, entry := range section.Entries {
			ids = append(ids, entry.Evidence...)
		}
	}
	return ids
}
