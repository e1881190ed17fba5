// Package feed reads RSS and Atom feeds.
package feed

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/source"
	"otomo/internal/digest/source/document"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

const (
	// An entry that is older than maxAge when it first shows is no news.
	maxAge = 7 * 24 * time.Hour
	// maxNew bounds the entries of one feed in one sync. The rest come with the next.
	maxNew = 100
	// spare is how many ids are remembered of entries that have left the feed, since some come back.
	spare      = 200
	maxSummary = 500
)

// New returns the source.
func New(public web.Public) source.Source {
	documents := &document.Getter{Public: public}
	return source.Source{
		Name: "feeds", Title: "Feeds", Description: "New entries in RSS and Atom feeds.", Group: api.BundledSource,
		Permissions: document.Permissions("feed"), Takes: "feed",
		Categories: []api.SourceCategory{source.Category("entries", "New entries", "")},
		Every:      30 * time.Minute,
		Read:       func(ctx context.Context, q source.Query) (source.Reading, error) { return read(ctx, documents, q) },
	}
}

// A place is how far one feed has been read.
type place struct {
	Version web.Version `json:",omitzero"`
	// Seen holds digests of the ids of the recent and the undated entries.
	Seen []string
}

type result struct {
	title string
	items []source.Item
	place *place
}

func read(ctx context.Context, documents *document.Getter, q source.Query) (source.Reading, error) {
	places := source.Resume[map[string]*place](q)
	results, err := document.Each(q.Addresses, func(a source.Address) (result, error) {
		last := places[a.ID]
		doc, err := documents.Get(ctx, q.Now, a.Location, cmp.Or(last, &place{}).Version)
		if err != nil || doc.Unchanged {
			return result{}, err
		}
		f, err := parse(doc)
		if err != nil {
			return result{}, err
		}
		return f.since(last, doc.Version, a, q.Now), nil
	})
	next := map[string]*place{}
	r := source.Reading{Cursor: next, Titles: map[string]string{}}
	for i, a := range q.Addresses {
		next[a.ID], r.Titles[a.ID] = cmp.Or(results[i].place, places[a.ID]), results[i].title
		r.Items = append(r.Items, results[i].items...)
	}
	r.Status = fmt.Sprintf("%s read, with %s", text.Count(len(q.Addresses), "feed"), text.Count(len(r.Items), "new item"))
	return r, err
}

// since returns what is new in a feed. The first time, with no last place, that is what is dated within a day.
func (f feed) since(last *place, version web.Version, a source.Address, now time.Time) result {
	r := result{title: f.title, place: &place{Version: version}}
	old, current := cmp.Or(last, &place{}).Seen, map[string]bool{}
	known := make(map[string]bool, len(old))
	for _, key := range old {
		known[key] = true
	}
	for _, e := range f.entries {
		sum := sha256.Sum256([]byte(e.id))
		key, dated := base64.RawURLEncoding.EncodeToString(sum[:9]), !e.time.IsZero()
		if current[key] || dated && now.Sub(e.time) > maxAge {
			continue
		}
		if last == nil && dated && now.Sub(e.time).Abs() <= 24*time.Hour || last != nil && !known[key] {
			if len(r.items) == maxNew {
				r.place.Version = web.Version{}
				continue
			}
			r.items = append(r.items, e.item(a.ID+":"+key, a.Label, now))
		}
		current[key], r.place.Seen = true, append(r.place.Seen, key)
	}
	left := slices.DeleteFunc(slices.Clone(old), func(key string) bool { return current[key] })
	r.place.Seen = append(r.place.Seen, left[:min(len(left), spare)]...)
	return r
}

// item makes news of an entry: whatever its words, it asks nothing of the user.
func (e entry) item(id, name string, now time.Time) source.Item {
	it := intake.Item{
		ID: id, Time: e.time, Remote: true, Intent: intake.Update, Open: intake.Target{URL: e.link},
		Title: name + ": " + e.title, Body: text.Cut(e.summary, maxSummary),
	}
	if e.title == "" { // as a microblog's
		it.Title, it.Body = name+": "+e.summary, ""
	}
	if e.time.IsZero() || e.time.After(now) {
		it.Time = now
	}
	return source.Item{Item: it, Category: "entries"}
}
