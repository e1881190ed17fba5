package digest

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"slices"
	"time"

	"otomo/internal/config"
	"otomo/internal/desktop/notify"
	"otomo/internal/digest/archive"
	"otomo/internal/digest/episode"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/template"
	"otomo/internal/sys/alarm"
	"otomo/internal/sys/text"
)

// What starts a review.
const (
	quietTrigger  = "quiet"
	sourceTrigger = "source"
	eventTrigger  = "event"
	watchTrigger  = evidence.WatchCause
	dailyTrigger  = template.Daily
	dndTrigger    = template.DNDEnded
	manualTrigger = template.Manual
)

const (
	retryAfter = time.Minute
	// Old data goes this often, and after this many records; maxEvidence stay.
	tidyEvery, tidyAfter, maxEvidence = 6 * time.Hour, 10_000, 100_000
)

// Run listens and reviews until ctx ends. It sleeps between changes and due times.
func (s *Service) Run(ctx context.Context) {
	bell, err := alarm.New()
	if err != nil {
		s.setProblem(busPart, err)
		return
	}
	defer bell.Close()
	defer s.background.Wait()
	var stop func()
	for {
		if on := ctx.Err() == nil && s.Listening(); on && stop == nil {
			stop = s.listen(ctx)
		} else if !on && stop != nil {
			stop()
			stop = nil
			s.stopped(context.WithoutCancel(ctx))
		}
		if ctx.Err() != nil {
			return
		}
		next, err := s.tick(ctx)
		if err != nil && ctx.Err() == nil {
			slog.Error("reviewing notifications", "error", err)
			next = s.deps.Now().Add(retryAfter)
		}
		s.setProblem(reviewPart, errors.Join(err, bell.Set(next)))
		select {
		case <-bell.Rings():
		case <-s.poked:
		case <-ctx.Done():
		}
	}
}

// stopped notes how far the listening got, for the next daemon to fill the gap from.
func (s *Service) stopped(ctx context.Context) {
	if err := s.update(ctx, func(_ *sql.Tx, st *state) error {
		st.Heard = s.deps.Now()
		return nil
	}); err != nil {
		slog.Warn("noting when the listening stopped", "error", err)
	}
}

// tick does all that is due, and returns when more will be, or the zero time.
func (s *Service) tick(ctx context.Context) (time.Time, error) {
	for {
		next, reviewNow, err := s.plan(ctx)
		if err != nil || !reviewNow {
			return next, err
		}
		if err := s.reviewOwed(ctx); err != nil && !errors.Is(err, errStale) {
			return next, errors.Join(err, s.update(ctx, func(_ *sql.Tx, st *state) error {
				st.OwedAt = s.deps.Now().Add(retryAfter)
				return nil
			}))
		}
	}
}

// reviewOwed does not make again a review that the user stopped: its evidence waits for the next.
func (s *Service) reviewOwed(ctx context.Context) error {
	work, end := s.deps.Begin(ctx)
	defer end()
	if _, err := s.review(work, nil); err == nil || work.Err() == nil || ctx.Err() != nil {
		return err
	}
	return s.update(ctx, func(_ *sql.Tx, st *state) error {
		st.Owed, st.OwedAt = "", time.Time{}
		return nil
	})
}

// plan reads the clock, and does the quick things that are due.
func (s *Service) plan(ctx context.Context) (next time.Time, reviewNow bool, err error) {
	if err := s.lock(ctx); err != nil {
		return next, false, err
	}
	defer s.mu.Unlock()
	now, settings := s.deps.Now(), s.settings()
	if !s.state.Opened {
		return next, false, nil
	}
	// After a suspend everything is due at once. The network comes first, then the sources, then the reviews.
	if s.resumed() {
		s.woke = now
	} else if s.woke.After(now) {
		s.woke = time.Time{}
	}
	online, synced := s.woke.Add(alarm.Reconnect), s.woke.Add(2*alarm.Reconnect)
	mayReview := settings.Enabled && settings.Automatic && s.state.DNDSince.IsZero() && !now.Before(synced)
	if err := s.change(ctx, func(tx *sql.Tx, st *state) error {
		st.follow(now, settings)
		if err := evidence.Shorten(tx, now); err != nil || !mayReview {
			return err
		}
		causes, err := evidence.Release(tx, now)
		for _, cause := range causes {
			st.owe(cause, st.Reviewed.Add(time.Duration(settings.ReviewGapS)*time.Second))
		}
		return err
	}); err != nil {
		return next, false, err
	}
	times, err := s.wakeSnoozed(ctx, now)
	if err = errors.Join(err, s.tidy(ctx, now, settings)); err != nil {
		return next, false, err
	}
	if now.Before(online) {
		return online, false, nil
	}
	times = append(append(times, s.state.Tidied.Add(tidyEvery)), s.syncDue(ctx, now)...)
	if now.Before(synced) {
		times = append(times, synced)
	} else if mayReview {
		if s.state.Owed != "" && !s.state.OwedAt.After(now) {
			return now, true, nil
		}
		due, err := s.evidence.NextDue(ctx)
		if err != nil {
			return next, false, err
		}
		times = append(times, due, s.state.OwedAt, s.state.nextDaily(now.Location()))
	}
	return slices.MinFunc(slices.DeleteFunc(times, time.Time.IsZero), time.Time.Compare), false, nil
}

// follow brings the state in line with the clock and the settings.
func (st *state) follow(now time.Time, settings config.Digest) {
	for _, past := range []*time.Time{&st.Heard, &st.Cutoff, &st.DNDSince, &st.Reviewed, &st.Tidied} {
		if past.After(now) {
			*past = now
		}
	}
	if latest := now.Add(max(time.Duration(settings.ReviewGapS)*time.Second, retryAfter)); st.OwedAt.After(latest) {
		st.OwedAt = latest
	}
	// A clock that goes back over midnight gives no new budget, nor a second daily review.
	// One that goes back further was wrong before.
	if today := now.Format(time.DateOnly); st.Day < today || st.Day > now.AddDate(0, 0, 1).Format(time.DateOnly) {
		st.Day, st.Spent = today, 0
	}
	if st.DailyAt != settings.DailyAt || st.Daily.After(now.AddDate(0, 0, 1)) {
		st.DailyAt, st.Daily = settings.DailyAt, now
	}
	if due := st.nextDaily(now.Location()); !due.IsZero() && !due.After(now) {
		st.Daily = now
		st.owe(dailyTrigger, now)
	}
	if !settings.Enabled {
		st.Heard = time.Time{} // what comes while it is off is never read from the history
	}
	if !settings.Enabled || !settings.Automatic {
		st.Owed, st.OwedAt = "", time.Time{}
	}
}

// owe notes that a review is due from a time on. The triggers that meet make one review, named for the rarest.
func (st *state) owe(trigger string, at time.Time) {
	order := []string{"", quietTrigger, sourceTrigger, eventTrigger, watchTrigger, dailyTrigger, dndTrigger}
	if slices.Index(order, trigger) > slices.Index(order, st.Owed) {
		st.Owed, st.OwedAt = trigger, at
	}
}

// nextDaily returns the first daily time after the last, or the zero time.
func (st *state) nextDaily(zone *time.Location) time.Time {
	clock, err := time.Parse("15:04", st.DailyAt)
	if err != nil {
		return time.Time{}
	}
	return nextAt(st.Daily.In(zone), clock.Hour()*60+clock.Minute())
}

// nextAt returns when the clock next shows some minutes after midnight.
func nextAt(after time.Time, minutes int) time.Time {
	for day := after.Day(); ; day++ {
		if at := time.Date(after.Year(), after.Month(), day, 0, minutes, 0, 0, after.Location()); at.After(after) {
			return at
		}
	}
}

// wakeSnoozed brings back the entries whose time has come, and returns the times of the others.
func (s *Service) wakeSnoozed(ctx context.Context, now time.Time) (later []time.Time, err error) {
	snoozed, err := s.archive.Snoozed(ctx)
	woken := 0
	for _, e := range snoozed {
		if until := time.UnixMilli(e.Snoozed); until.After(now) {
			later = append(later, until)
		} else if err := s.deps.DB.Write(ctx, func(tx *sql.Tx) error { return archive.Wake(tx, e) }); err != nil {
			return nil, err
		} else {
			woken++
		}
	}
	if woken > 0 {
		s.tell()
		s.background.Go(func() {
			s.announce(ctx, notify.Notification{Summary: "Back from snooze", Body: text.Count(woken, "item") + " in your digests"})
		})
	}
	return later, err
}

func (s *Service) tidy(ctx context.Context, now time.Time, settings config.Digest) error {
	if s.added < tidyAfter && now.Sub(s.state.Tidied) < tidyEvery {
		return nil
	}
	s.added = 0
	if err := s.change(ctx, func(tx *sql.Tx, st *state) error {
		st.Tidied = now
		return errors.Join(evidence.Prune(tx, now.AddDate(0, 0, -settings.KeepEvidenceDays), maxEvidence), archive.Prune(tx, now), episode.Decay(tx, now))
	}); err != nil {
		return err
	}
	return s.memory.Scrub(ctx)
}

// announce shows a notification that stays out of the server's history, where
// no privacy rule of ours could erase it.
func (s *Service) announce(ctx context.Context, n notify.Notification) notify.ID {
	n.Opens, n.Transient = "digest", true
	id, err := s.deps.Notify(ctx, n)
	if err != nil && ctx.Err() == nil {
		slog.Warn("cannot announce a digest", "error", err)
	}
	return id
}
