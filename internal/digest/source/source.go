// Package source is the frame that every source of the digest stands in. A
// [Source] only knows how to read; the [Hub] keeps its setup, secrets, cursor
// and health, and passes what it finds to the digest.
package source

import (
	"context"
	"encoding/json"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/intake"
)

// A Source describes something that can feed the digest.
type Source struct {
	Name, Title, Description string
	Group                    api.SourceGroup
	// Permissions say in words all that it reads, runs and calls.
	Permissions []string
	// Categories are as they start out.
	Categories []api.SourceCategory
	Fields     []api.SourceField
	// Takes names the kind of address that it reads, if it reads any.
	Takes string

	// Every is the time between syncs.
	Every time.Duration
	// Read looks at the source, and changes nothing there. What it returns with
	// an error is still taken in, so one bad feed does not hold up the rest.
	Read func(context.Context, Query) (Reading, error)
	// Watch, if set, calls changed once it is listening and whenever there may
	// be news, until it fails or the context ends. A sync follows after Settle.
	Watch  func(ctx context.Context, changed func()) error
	Settle time.Duration
	// Remove, if set, deletes the source's files.
	Remove func() error
}

// A Query is what one read goes by.
type Query struct {
	// Now is in the user's zone.
	Now time.Time
	// Check is set when nothing that is read will be kept.
	Check bool
	// Categories are the ids of those that are on.
	Categories []string
	Values     map[string]string
	Addresses  []Address
	// Cursor is the last [Reading.Cursor], as JSON. It is nil at first.
	Cursor json.RawMessage
}

// Resume returns the cursor of the last reading, or at first the zero value.
func Resume[T any](q Query) (cursor T) {
	_ = json.Unmarshal(q.Cursor, &cursor) // with none, reading starts afresh
	return cursor
}

// An Address is a feed or a calendar. Its Location is a secret.
type Address struct {
	api.ListedAddress
	// Location is a URL, or an absolute path.
	Location string
}

// A Reading is what one read found.
type Reading struct {
	Items []Item
	// Cursor is kept once the items are stored, unless it is nil.
	Cursor any
	// Status says in a few words how things stand.
	Status string
	// Gone, if set, picks the ids of earlier items that no longer hold.
	Gone func(id string) bool
	// Titles are what the addresses call themselves, by their id.
	Titles map[string]string
}

// An Item is evidence of one category. It needs an ID, a Time and a Title.
type Item struct {
	intake.Item
	Category string
	// Starts is set for an appointment.
	Starts time.Time
}

func (it Item) record() evidence.Record { return evidence.Record{Item: it.Item, Starts: it.Starts} }

// Category returns a category that starts on.
func Category(id, label, description string) api.SourceCategory {
	return api.SourceCategory{ID: id, Label: label, Description: description, On: true}
}

// Optional returns a category that starts off.
func Optional(id, label, description string) api.SourceCategory {
	return api.SourceCategory{ID: id, Label: label, Description: description}
}

// Absent returns a [Reading.Gone] for a source whose items are all that holds now.
func Absent(items []Item) func(id string) bool {
	present := make(map[string]bool, len(items))
	for _, it := range items {
		present[it.ID] = true
	}
	return func(id string) bool { return !present[id] }
}
