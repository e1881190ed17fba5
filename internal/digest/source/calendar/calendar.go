// Package calendar reports the events of the next day.
package calendar

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/source"
	"otomo/internal/digest/source/document"
	"otomo/internal/digest/source/ical"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

const (
	ahead = 24 * time.Hour
	// maxEvents bounds one calendar's day, and maxFiles a folder.
	maxEvents, maxFiles = 200, 50_000
	maxDescription      = 1000
	namedPeople         = 6
)

// New returns the source.
func New(public web.Public) source.Source {
	documents := &document.Getter{Public: public}
	return source.Source{
		Name: "calendar", Title: "Calendar", Description: "Meetings from iCalendar addresses and files, for Event Prep.", Group: api.BundledSource,
		Permissions: append(document.Permissions("calendar"), "Keeps only the events of the next 24 hours."), Takes: "calendar",
		Categories: []api.SourceCategory{
			source.Category("meetings", "Meetings", "Each comes up 15 minutes before it starts."),
			source.Category("all-day", "All-day events", "They raise no alert."),
		},
		Every: 10 * time.Minute,
		Read:  func(ctx context.Context, q source.Query) (source.Reading, error) { return read(ctx, documents, q) },
	}
}

// An agenda is the next day of one address. It is whole unless some of it could not be read.
type agenda struct {
	name   string
	events []ical.Event
	whole  bool
}

func read(ctx context.Context, documents *document.Getter, q source.Query) (source.Reading, error) {
	agendas, err := document.Each(q.Addresses, func(a source.Address) (agenda, error) { return load(ctx, documents, a.Location, q.Now) })
	r := source.Reading{Titles: map[string]string{}}
	// An event that is in two calendars has one id, so the cursor says which ids are whose.
	before, current := source.Resume[map[string][]string](q), map[string][]string{}
	standing, reported := map[string]bool{}, map[string]bool{}
	for i, a := range q.Addresses {
		r.Titles[a.ID] = agendas[i].name
		ids := map[string]bool{}
		for _, e := range agendas[i].events {
			it := item(e, q.Now)
			if !slices.Contains(q.Categories, it.Category) || e.AllDay && e.Start.After(q.Now) {
				continue
			}
			if ids[it.ID] = true; !reported[it.ID] {
				reported[it.ID], r.Items = true, append(r.Items, it)
			}
		}
		for _, id := range before[a.ID] {
			if !agendas[i].whole { // a calendar that cannot be read cancels nothing
				ids[id] = true
			}
		}
		current[a.ID] = slices.Sorted(maps.Keys(ids))
		maps.Copy(standing, ids)
	}
	r.Cursor, r.Gone = current, func(id string) bool { return !standing[id] }
	r.Status = text.Count(len(r.Items), "event") + " in the next 24 hours"
	return r, err
}

func load(ctx context.Context, documents *document.Getter, location string, now time.Time) (a agenda, err error) {
	locations := []string{location}
	if info, failed := os.Stat(location); filepath.IsAbs(location) && failed == nil && info.IsDir() {
		if locations, err = filesIn(location); err != nil {
			return a, err
		}
	}
	for _, each := range locations {
		name, events, failed := loadOne(ctx, documents, each, now)
		if each == location {
			a.name = name
		} else if failed != nil {
			failed = fmt.Errorf("%s: %w", filepath.Base(each), failed)
		}
		if a.events, err = append(a.events, events...), cmp.Or(err, failed); ctx.Err() != nil {
			return a, context.Cause(ctx)
		}
	}
	if len(a.events) > maxEvents {
		slices.SortStableFunc(a.events, func(x, y ical.Event) int { return x.Start.Compare(y.Start) })
		a.events, err = a.events[:maxEvents], fmt.Errorf("it has more than %d events in a day, and only the first were read", maxEvents)
	}
	a.whole = err == nil
	return a, err
}

func loadOne(ctx context.Context, documents *document.Getter, location string, now time.Time) (name string, _ []ical.Event, _ error) {
	doc, err := documents.Get(ctx, now, location, web.Version{})
	if err != nil {
		return "", nil, err
	}
	calendar, err := ical.Parse(doc.Body, doc.Charset)
	if err != nil {
		return "", nil, err
	}
	events, err := calendar.Between(now, now.Add(ahead))
	return calendar.Name, events, err
}

// filesIn lists a folder as vdirsyncer and pimsync keep it: a file for each event, and maybe a folder for each calendar.
func filesIn(dir string) (files []string, err error) {
	visited := 0
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch visited++; {
		case err != nil:
			return err
		case visited > maxFiles:
			return fmt.Errorf("%s holds more than %d files", dir, maxFiles)
		case entry.IsDir() && (strings.Contains(path, "/") || path != "." && path[0] == '.'):
			return fs.SkipDir
		case !entry.IsDir() && strings.EqualFold(filepath.Ext(path), ".ics"):
			files = append(files, filepath.Join(dir, path))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no .ics file", dir)
	}
	return files, err
}

// item describes an event in words that stay the same from one sync to the next. One that moves gets a new id.
func item(e ical.Event, now time.Time) source.Item {
	sum := sha256.Sum256(fmt.Append(nil, cmp.Or(e.UID, e.Summary), " ", e.Start.Unix()))
	it := source.Item{Category: "meetings", Starts: e.Start, Item: intake.Item{
		ID: fmt.Sprintf("%x", sum[:8]), Time: e.Start, Kind: intake.Calendar, Intent: intake.Meeting, Title: cmp.Or(e.Summary, "An event with no title"),
	}}
	if e.AllDay { // it is no appointment, or there would be an alert at a quarter to midnight
		it.Category, it.Starts, it.Kind, it.Remote, it.Intent = "all-day", time.Time{}, "", true, intake.Update
		it.Time = time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	}
	for _, link := range []string{e.Location, e.URL} {
		if _, err := web.ParseHTTPS(link); err == nil {
			it.Open.URL = link
		}
	}
	facts := []string{span(e), text.Line(e.Location, 200), company(e.People)}
	it.Body = strings.TrimSpace(strings.Join(slices.DeleteFunc(facts, func(s string) bool { return s == "" }), " · ") + "\n" + notes(e.Description))
	return it
}

func span(e ical.Event) string {
	const date, clock = "Mon 2 Jan", "15:04"
	switch last := e.End.Add(-time.Second); {
	case e.AllDay && last.Format(time.DateOnly) == e.Start.Format(time.DateOnly):
		return "All day, " + e.Start.Format(date)
	case e.AllDay:
		return e.Start.Format(date) + " to " + last.Format(date)
	case e.End.Equal(e.Start):
		return e.Start.Format(date + " " + clock)
	case e.End.Sub(e.Start) < 24*time.Hour:
		return e.Start.Format(date+" "+clock) + "–" + e.End.Format(clock)
	}
	return e.Start.Format(date+" "+clock) + " to " + e.End.Format(date+" "+clock)
}

func company(people []string) string {
	if len(people) == 0 {
		return ""
	} else if len(people) > namedPeople {
		people = append(people[:namedPeople:namedPeople], "others")
	}
	return "with " + text.List(people, "and")
}

// notes returns a description without the dialling instructions that Meet, Teams and Zoom append.
func notes(description string) string {
	for _, rule := range []string{"-::~:~::~", "________________", "──────────"} {
		description, _, _ = strings.Cut(description, rule)
	}
	if strings.Contains(description, "</") || strings.Contains(description, "<br") { // Google's is HTML
		description = document.Plain(description)
	}
	return text.Cut(strings.TrimSpace(description), maxDescription)
}
