package digest

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/archive"
	"otomo/internal/digest/attention"
	"otomo/internal/digest/episode"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/origin"
	"otomo/internal/digest/say"
)

// entryView is an entry with the buttons that apply to it. mu is held.
func (s *Service) entryView(e archive.Entry, now time.Time) api.DigestEntry {
	view := api.DigestEntry{
		ID: e.ID, Headline: e.Headline, Explanation: e.Explanation, Why: e.Why, Sources: e.Sources, Evidence: e.Evidence, Subject: e.Subject, Feedback: e.Feedback,
	}
	button := func(label string, mark api.Mark, until string) {
		view.Actions = append(view.Actions, say.Button(label, api.DigestMark, api.EntryMark{ID: e.ID, Mark: mark, Until: until}, ""))
	}
	switch {
	case e.Done:
		view.Status = "Done"
		button("Reopen", api.MarkOpen, "")
	case e.Snoozed != 0:
		view.Status = "Snoozed until " + say.When(time.UnixMilli(e.Snoozed), now)
		button("Reopen", api.MarkOpen, "")
	default:
		button("Done", api.MarkDone, "")
		button("Snooze 1 h", api.MarkSnoozed, "1h")
		button("Tomorrow", api.MarkSnoozed, "tomorrow")
	}
	if e.Feedback == "" {
		button("Useful", api.MarkUseful, "")
		button("Not useful", api.MarkNotUseful, "")
	} else {
		button("Undo “"+strings.ReplaceAll(string(e.Feedback), "-", " ")+"”", api.MarkUnrated, "")
	}
	if s.maySend(e) == nil {
		view.Actions = append(view.Actions, say.Button("Send to agent", api.DigestOffer, api.DigestID{ID: e.ID}, ""))
	}
	return view
}

// entry returns an entry with its digest.
func (s *Service) entry(ctx context.Context, id int64) (archive.Entry, *archive.Digest, error) {
	e, err := s.archive.Entry(ctx, id)
	if err != nil {
		return e, nil, err
	}
	d, err := s.archive.Get(ctx, e.Digest)
	return e, d, err
}

// Mark applies Done, Snooze or feedback to an entry.
func (s *Service) Mark(ctx context.Context, m api.EntryMark) (view api.DigestEntry, err error) {
	if err := s.lock(ctx); err != nil {
		return view, err
	}
	defer s.mu.Unlock()
	e, d, err := s.entry(ctx, m.ID)
	if err != nil {
		return view, err
	}
	now := s.deps.Now()
	replaces := []api.Mark{api.MarkDone, api.MarkSnoozed}
	switch m.Mark {
	case api.MarkDone, api.MarkOpen:
		e.Done, e.Snoozed = m.Mark == api.MarkDone, 0
	case api.MarkSnoozed:
		until, err := snoozeEnd(cmp.Or(m.Until, "1h"), now)
		if err != nil {
			return view, err
		}
		e.Done, e.Snoozed = false, until.UnixMilli()
	case api.MarkUseful, api.MarkNotUseful:
		e.Feedback, replaces = m.Mark, []api.Mark{api.MarkUseful, api.MarkNotUseful}
	case api.MarkUnrated:
		e.Feedback, replaces = "", []api.Mark{api.MarkUseful, api.MarkNotUseful}
	default:
		return view, fmt.Errorf("%.40q is no mark; use done, snooze, reopen, useful, not-useful or unrated", m.Mark)
	}
	defer s.touch()
	return s.entryView(e, now), s.deps.DB.Write(ctx, func(tx *sql.Tx) error {
		err := errors.Join(archive.Mark(tx, e), episode.Retract(tx, e.ID, say.Strings(replaces)...))
		said := map[api.Mark]string{api.MarkDone: "marked it done", api.MarkSnoozed: "snoozed it", api.MarkUseful: "found it useful", api.MarkNotUseful: "did not find it useful"}[m.Mark]
		if err != nil || said == "" {
			return err
		}
		return episode.Add(tx, now, outcome(d, e, string(m.Mark), said))
	})
}

func outcome(d *archive.Digest, e archive.Entry, action, said string) episode.Episode {
	o := episodeOf(d, e, episode.Outcome, "You "+said+": "+e.Headline)
	o.Action = action
	return o
}

func snoozeEnd(until string, now time.Time) (time.Time, error) {
	const morning, longest = 9 * 60, 30 * 24 * time.Hour
	until = strings.ToLower(strings.ReplaceAll(until, " ", ""))
	if until == "tomorrow" {
		return nextAt(nextAt(now, 0), morning), nil
	}
	// A bare number could be minutes or an hour of the day.
	if minutes, ok := attention.ParseClock(until); ok && strings.Trim(until, "0123456789") != "" {
		return nextAt(now, minutes), nil
	}
	span, _ := time.ParseDuration(until) // what is none is 0
	if days, err := strconv.ParseUint(strings.TrimSuffix(until, "d"), 10, 8); err == nil && strings.HasSuffix(until, "d") {
		span = time.Duration(days) * 24 * time.Hour
	}
	if span <= 0 || span > longest {
		return now, fmt.Errorf(`cannot snooze for %.40q: give a span of up to 30 days ("90m", "2h", "3d"), a time ("14:30") or "tomorrow"`, until)
	}
	return now.Add(span), nil
}

func citationOf(r evidence.Record, now time.Time) api.Citation {
	return api.Citation{ID: r.ID, Source: r.Source, Name: r.Name, Time: r.Time, When: say.When(r.Time, now), Title: r.Title, Body: r.Body, URL: r.Open.URL}
}

// Explain returns what an entry rests on.
func (s *Service) Explain(ctx context.Context, id int64) (detail api.EntryDetail, err error) {
	e, err := s.archive.Entry(ctx, id)
	if err != nil {
		return detail, err
	}
	var ids []string
	for _, c := range e.Cited {
		ids = append(ids, c.ID)
	}
	records, err := s.evidence.Get(ctx, ids)
	if err != nil {
		return detail, err
	}
	now, kept := s.deps.Now(), evidence.ByID(records)
	for _, c := range e.Cited {
		r, ok := kept[c.ID]
		if !ok {
			r.ID, r.Source, r.Name, r.Time, r.Open, r.Title = c.ID, c.Source, c.Name, c.Time, c.Open, "Its text is no longer kept."
		}
		citation := citationOf(r, now)
		citation.Open = new(say.Button("Open", api.DigestOpen, api.EntrySource{ID: id, Evidence: c.ID}, ""))
		detail.Sources = append(detail.Sources, citation)
	}
	thread, err := s.Timeline(ctx, api.TimelineQuery{Subject: e.Subject})
	detail.Why, detail.Thread = e.Why, thread.Episodes
	return detail, err
}

// Open goes to one of an entry's sources, and says what happened.
func (s *Service) Open(ctx context.Context, source api.EntrySource) (string, error) {
	if source.ID == 0 && source.Evidence != "" {
		records, err := s.evidence.Get(ctx, []string{source.Evidence})
		if err != nil || len(records) == 0 {
			return "", cmp.Or(err, errors.New("this notification has expired: it is no longer kept"))
		}
		return origin.Open(ctx, s.deps.Runner, s.deps.Hypr, records[0].Name, records[0].Open)
	}
	e, err := s.archive.Entry(ctx, source.ID)
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(e.Cited, func(c archive.Cited) bool { return c.ID == source.Evidence })
	if source.Evidence == "" { // the very page is best, and a site can always be opened, while a window may be gone
		if i = slices.IndexFunc(e.Cited, func(c archive.Cited) bool { return c.Open.URL != "" && !strings.HasSuffix(c.Open.URL, "/") }); i < 0 {
			i = max(0, slices.IndexFunc(e.Cited, func(c archive.Cited) bool { return c.Open.URL != "" }))
		}
	} else if i < 0 {
		return "", fmt.Errorf("entry %d does not cite %.60q; `otomo digest why %[1]d` lists what it does", e.ID, source.Evidence)
	}
	return origin.Open(ctx, s.deps.Runner, s.deps.Hypr, e.Cited[i].Name, e.Cited[i].Open)
}

// Rest lists what found no room in a digest and is still kept, the most pressing first.
func (s *Service) Rest(ctx context.Context, id int64) ([]api.Citation, error) {
	d, err := s.archive.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	records, err := s.evidence.BySeq(ctx, d.Left)
	now, list := s.deps.Now(), []api.Citation{}
	for _, r := range records {
		citation := citationOf(r, now)
		citation.Open = new(say.Button("Open", api.DigestOpen, api.EntrySource{Evidence: r.ID}, ""))
		list = append(list, citation)
	}
	return list, err
}

// Evidence lists the kept records of one source, or of all.
func (s *Service) Evidence(ctx context.Context, q api.Query) (list []api.Citation, err error) {
	const usual = 50
	if q.Text != "" {
		if q.Text, _, err = s.resolve(ctx, q.Text); err != nil {
			return nil, err
		}
	}
	records, err := s.evidence.Recent(ctx, q.Text, time.Time{}, min(cmp.Or(max(q.Limit, 0), usual), evidence.MaxReviewed))
	now := s.deps.Now()
	for _, r := range records {
		list = append(list, citationOf(r, now))
	}
	return list, err
}
