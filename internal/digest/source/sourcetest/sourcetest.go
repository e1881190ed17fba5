// Package sourcetest reads one source as the hub would, with no digest behind it.
package sourcetest

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/source"
	"otomo/internal/testenv"
)

// A Reader holds the query of a source's next read.
type Reader struct {
	source.Query
	Source source.Source
	t      *testing.T
}

// New returns a Reader with every category on, on a Monday at ten. Each address is labelled A, B and so on.
func New(t *testing.T, s source.Source, locations ...string) *Reader {
	r := &Reader{Source: s, t: t, Query: source.Query{Now: time.Date(2027, 3, 22, 10, 0, 0, 0, time.UTC)}}
	for _, c := range s.Categories {
		r.Categories = append(r.Categories, c.ID)
	}
	for i, location := range locations {
		name := string(rune('A' + i))
		r.Addresses = append(r.Addresses, source.Address{ListedAddress: api.ListedAddress{ID: name, Label: name}, Location: location})
	}
	return r
}

// Sync reads, keeps the cursor, and moves the clock on by a second.
func (r *Reader) Sync() (source.Reading, error) {
	found, err := r.Source.Read(r.t.Context(), r.Query)
	if r.Now = r.Now.Add(time.Second); found.Cursor != nil {
		cursor, failed := json.Marshal(found.Cursor)
		testenv.Must(r.t, failed)
		r.Cursor = cursor
	}
	return found, err
}

// Yields checks that a sync works, and gives items with exactly these titles.
func (r *Reader) Yields(titles ...string) source.Reading {
	r.t.Helper()
	found, err := r.Sync()
	testenv.Must(r.t, err)
	if got, want := Titles(found), strings.Join(titles, " | "); got != want {
		r.t.Fatalf("the sync gave %q, want %q", got, want)
	}
	return found
}

// Fails checks that a sync fails in some words.
func (r *Reader) Fails(words string) source.Reading {
	r.t.Helper()
	found, err := r.Sync()
	if err == nil || !strings.Contains(err.Error(), words) {
		r.t.Fatalf("the sync should fail with %q, not %v", words, err)
	}
	return found
}

// Titles joins the titles of a reading's items.
func Titles(found source.Reading) string {
	var titles []string
	for _, it := range found.Items {
		titles = append(titles, it.Title)
	}
	return strings.Join(titles, " | ")
}
