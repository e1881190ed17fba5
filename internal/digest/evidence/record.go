package evidence

import (
	"slices"
	"time"

	"otomo/internal/digest/brief"
	"otomo/internal/digest/intake"
	"otomo/internal/sys/text"
)

// A Record is one piece of evidence.
type Record struct {
	intake.Item
	// Fed is set for what a source reported, as against a notification.
	Fed bool `json:"fed,omitempty"`
	// Starts is when it begins, if it is an appointment.
	Starts time.Time `json:"starts,omitzero"`

	// Seq is new whenever the record changes.
	Seq int64 `json:"-"`
	// Holds counts how often it was held. It is negative once the user cancelled a hold.
	Holds int `json:"-"`
}

// Chat returns an opaque key for the record's conversation, or "" if it is in none.
func (r Record) Chat() string {
	if r.Kind != intake.Chat || r.Conversation == "" {
		return ""
	}
	return hash(r.Source + "\x00" + r.Conversation)
}

func hash(s string) string { return text.Hash(s)[:16] }

func each[T any](records []Record, field func(Record) T) []T {
	fields := make([]T, len(records))
	for i, r := range records {
		fields[i] = field(r)
	}
	return fields
}

// Items returns the Item of each record.
func Items(records []Record) []intake.Item {
	return each(records, func(r Record) intake.Item { return r.Item })
}

// IDs returns the ID of each record.
func IDs(records []Record) []string { return each(records, func(r Record) string { return r.ID }) }

// Seqs returns the Seq of each record.
func Seqs(records []Record) []int64 { return each(records, func(r Record) int64 { return r.Seq }) }

// SourcesOf lists the sources of some records, and some more, once each.
func SourcesOf(records []Record, more ...string) []string {
	sources := append(each(records, func(r Record) string { return r.Source }), more...)
	slices.Sort(sources)
	return slices.Compact(sources)
}

// ByID indexes records.
func ByID(records []Record) map[string]Record {
	index := make(map[string]Record, len(records))
	for _, r := range records {
		index[r.ID] = r
	}
	return index
}

// A Group is a [brief.Group] with its records.
type Group struct {
	brief.Group
	Records []Record
}

// Correlate is [brief.Correlate] for records.
func Correlate(records []Record) (groups []Group) {
	index := ByID(records)
	for _, g := range brief.Correlate(Items(records)) {
		group := Group{Group: g}
		for _, it := range g.Items {
			group.Records = append(group.Records, index[it.ID])
		}
		groups = append(groups, group)
	}
	return groups
}

// Split returns the records that pass a test, and the rest.
func Split(records []Record, test func(Record) bool) (passed, rest []Record) {
	for _, r := range records {
		if test(r) {
			passed = append(passed, r)
		} else {
			rest = append(rest, r)
		}
	}
	return passed, rest
}
