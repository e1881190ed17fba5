package digest

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/archive"
	"otomo/internal/digest/brief"
	"otomo/internal/digest/episode"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/say"
	"otomo/internal/sys/text"
)

// What the activity strip shows while there is work.
const (
	checking = "checking"
	weighing = "weighing"
	writing  = "writing"
	alerting = "alerting"
)

// Home returns the main page.
func (s *Service) Home(ctx context.Context) (api.DigestOverview, error) {
	if err := s.open(ctx); err != nil {
		return api.DigestOverview{}, err
	}
	now := s.deps.Now()
	all, listErr := s.archive.List(ctx)
	progress, progressErr := s.archive.Progress(ctx)
	backlog, backlogErr := s.evidence.Backlog(ctx, now)
	reviews, reviewsErr := s.Reviews(ctx)
	if err := errors.Join(listErr, progressErr, backlogErr, reviewsErr); err != nil {
		return api.DigestOverview{}, err
	}
	home := api.DigestOverview{Backlog: backlog, Digests: []api.DigestSummary{}, Problems: s.Problems()}
	for _, d := range all {
		if d.Read == 0 {
			home.Unread++
		}
		home.Digests = append(home.Digests, summaryOf(&d, progress[d.ID], now))
	}
	s.mu.Lock()
	home.Activity = s.strip(backlog, len(reviews))
	welcome := len(s.policy) == 0
	s.mu.Unlock()
	home.Reviews = slices.DeleteFunc(reviews, func(r api.NextReview) bool { return r.Hidden })

	var err error
	if welcome {
		home.Welcome, err = s.Privacy(ctx)
	}
	switch {
	case len(all) > 0:
	case home.Activity.State == "off":
		home.Empty = "The digest is off; switch on “Listen to notifications” in Settings."
	case welcome:
		home.Empty = "Listening. Notifications are only counted until you allow their source."
	default:
		home.Empty = "Nothing to digest yet. A digest is made when notifications settle."
	}
	return home, err
}

// Unread counts the digests that were not read, for the bar. Unlike [Service.Home], it starts no listening.
func (s *Service) Unread(ctx context.Context) int {
	all, _ := s.archive.List(ctx) // Home reports the error
	return len(slices.DeleteFunc(all, func(d archive.Digest) bool { return d.Read != 0 }))
}

// Problems says what is not working.
func (s *Service) Problems() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Values(s.problems))
}

// strip is the activity strip. mu is held.
func (s *Service) strip(backlog, holds int) api.DigestActivity {
	settings, waiting := s.settings(), text.Count(backlog, "item")+" waiting"
	and := " · " + waiting
	if backlog == 0 {
		and = ""
	}
	busy := map[string]string{checking: "Checking sources…", weighing: "Weighing what came in…", writing: "Writing a digest…", alerting: "Raising an alert…"}
	switch {
	case s.activity != "":
		return api.DigestActivity{State: s.activity, Text: busy[s.activity], Busy: true}
	case !settings.Enabled:
		return api.DigestActivity{State: "off", Text: "Off"}
	case !s.state.DNDSince.IsZero():
		return api.DigestActivity{State: "paused", Text: "Do Not Disturb" + and}
	case backlog > 0 && s.state.Spent >= settings.ReviewsPerDay:
		return api.DigestActivity{State: "paused", Text: "Today's automatic reviews are used up" + and}
	case holds > 0:
		return api.DigestActivity{State: "holding", Text: "Holding for " + text.Count(holds, "next review") + and}
	case backlog > 0:
		return api.DigestActivity{State: "waiting", Text: waiting}
	}
	return api.DigestActivity{State: "idle", Text: "Nothing waiting"}
}

// titleOf is a digest's title, less what the user has dealt with.
func titleOf(d *archive.Digest, p archive.Progress) string {
	switch {
	case d.Needs > 0:
		return brief.Needing(d.Needs - p.Settled)
	case p.Open < p.Entries:
		return fmt.Sprintf("%s (%d of %d left)", d.Title, p.Open, p.Entries)
	}
	return d.Title
}

func summaryOf(d *archive.Digest, p archive.Progress, now time.Time) api.DigestSummary {
	why := map[string]string{
		quietTrigger: "after a quiet spell", sourceTrigger: "from your sources", eventTrigger: "after an event", watchTrigger: "next review",
		dailyTrigger: "daily", dndTrigger: "after Do Not Disturb", manualTrigger: "on request",
	}[d.Trigger]
	writer := d.Writer
	if writer == builtIn {
		writer += " writer"
	}
	return api.DigestSummary{
		ID: d.ID, Title: titleOf(d, p), Time: d.Updated, Lead: cmp.Or(p.Lead, "Every entry is done or snoozed."), Unread: d.Read == 0,
		Byline: say.When(d.Updated, now) + " · " + why + " · " + writer,
	}
}

// Read returns a digest, and marks it read.
func (s *Service) Read(ctx context.Context, id int64) (view api.Digest, err error) {
	if err := s.lock(ctx); err != nil {
		return view, err
	}
	defer s.mu.Unlock()
	d, err := s.archive.Get(ctx, id)
	if err != nil {
		return view, err
	}
	progress, err := s.archive.Progress(ctx)
	if err != nil {
		return view, err
	}
	now := s.deps.Now()
	view = api.Digest{DigestSummary: summaryOf(d, progress[d.ID], now), Trigger: d.Trigger, Template: d.Template, Writer: d.Writer, Notes: d.Notes}
	for _, run := range sections(d.Entries) {
		section := api.DigestSection{Title: run[0].Section}
		for _, e := range run {
			section.Entries = append(section.Entries, s.entryView(e, now))
		}
		view.Sections = append(view.Sections, section)
	}
	for _, c := range d.More {
		view.More = append(view.More, api.SourceCount(c))
	}
	for _, c := range d.Counts {
		view.Counts = append(view.Counts, api.SourceCount(c))
	}
	view.Footer = brief.Digest{More: d.More, Counts: d.Counts}.Footer()
	if d.Carried > 0 && len(d.More) > 0 {
		view.Footer[0] += fmt.Sprintf(" Kept for the next digest: %d.", d.Carried)
	}
	if d.Read != 0 {
		return view, nil
	}
	s.tell()
	return view, s.deps.DB.Write(ctx, func(tx *sql.Tx) error {
		read := episode.Episode{Episode: api.Episode{Kind: episode.Outcome, Label: "Digests", Summary: fmt.Sprintf("You read digest %d.", d.ID), Digest: d.ID}, Action: readAction}
		return errors.Join(archive.MarkRead(tx, d.ID, now), episode.Add(tx, now, read))
	})
}

// MarkSeen marks the backlog seen and every digest read.
func (s *Service) MarkSeen(ctx context.Context) error {
	return s.update(ctx, func(tx *sql.Tx, _ *state) error {
		s.interrupt()
		return errors.Join(evidence.MarkAllSeen(tx), archive.MarkRead(tx, 0, s.deps.Now()))
	})
}
