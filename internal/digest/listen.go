package digest

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/intake"
)

// The parts that can have a problem.
const (
	busPart     = "Notifications are not heard"
	dndPart     = "Do Not Disturb is not followed"
	storagePart = "Notifications are not stored"
	reviewPart  = "The last review failed"
)

// listen follows the bus and Do Not Disturb until stop is called, which waits
// for all that was heard to be stored.
func (s *Service) listen(ctx context.Context) (stop func()) {
	// A pause after a small batch makes a flood twenty transactions a second, not a thousand.
	const gather, fullBatch = 50 * time.Millisecond, 250
	lasting := context.WithoutCancel(ctx)
	ctx, cancel := context.WithCancel(ctx)
	follow := func(on bool) { s.setProblem(dndPart, s.setDND(lasting, on)) }
	follow(intake.DND(s.deps.Home))

	s.mu.Lock()
	monitor := intake.Monitor{Environ: s.deps.Environ, Home: s.deps.Home, Since: s.state.Heard}
	s.mu.Unlock()
	monitor.Health = func(err error) {
		if err != nil {
			err = fmt.Errorf("%w; trying again", err)
		}
		s.setProblem(busPart, err)
	}
	monitor.Handle = func(items []intake.Item) {
		s.setProblem(storagePart, s.Hear(lasting, items))
		if len(items) < fullBatch {
			time.Sleep(gather)
		}
	}
	var running sync.WaitGroup
	running.Go(func() { monitor.Run(ctx) })
	running.Go(func() {
		if err := intake.WatchDND(ctx, s.deps.Home, follow); ctx.Err() == nil {
			s.setProblem(dndPart, err)
		}
	})
	return func() {
		cancel()
		running.Wait()
		s.setProblem(busPart, nil)
	}
}

func (s *Service) history(now time.Time) (items []intake.Item) {
	for _, n := range intake.History(s.deps.Home, now.Add(-24*time.Hour), now) {
		items = append(items, intake.Classify(n))
	}
	return items
}

// Hear takes in notifications.
func (s *Service) Hear(ctx context.Context, items []intake.Item) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	return s.hear(ctx, s.deps.Now(), items)
}

func (s *Service) hear(ctx context.Context, now time.Time, items []intake.Item) error {
	var records []evidence.Record
	for _, it := range items {
		if s.policy.Mode(it.Source, false, it.Protected) != api.IgnoreMode {
			records = append(records, evidence.Record{Item: it})
		} else if intake.Protected(it.Source) {
			s.ignored[it.Source]++
			s.tell()
		}
	}
	if added, err := s.add(ctx, now, quietTrigger, records); added == 0 || err != nil {
		return err
	}
	return s.change(ctx, func(_ *sql.Tx, st *state) error {
		st.Heard = now
		return nil
	})
}

// add stores records that came by a trigger. mu is held.
func (s *Service) add(ctx context.Context, now time.Time, trigger string, records []evidence.Record) (int, error) {
	const eventQuiet = 30 * time.Second
	settings := s.settings()
	expired := now.AddDate(0, 0, -settings.KeepEvidenceDays)
	records = slices.DeleteFunc(records, func(r evidence.Record) bool {
		if !r.Starts.IsZero() {
			return r.Starts.Before(now)
		}
		// A cut-off in the future is from before the clock was set back.
		return r.Noise || r.Time.Before(expired) || !r.Time.After(s.state.Cutoff) && !s.state.Cutoff.After(now)
	})
	if len(records) == 0 || !settings.Enabled {
		return 0, nil
	}
	calibration, err := s.Calibration(ctx)
	if err != nil {
		return 0, err
	}
	added, err := s.evidence.Add(ctx, now, s.policy, records, func(r evidence.Record) evidence.Lane {
		lane := evidence.Lane{Key: trigger, Cause: trigger, Quiet: paced(calibration, settings.QuietS)}
		if trigger == eventTrigger {
			lane.Quiet = eventQuiet
		} else if chat := r.Chat(); chat != "" {
			lane.Key, lane.Quiet = chat, paced(calibration, settings.ChatQuietS)
		}
		return lane
	})
	if s.added += added; added > 0 {
		s.touch()
	}
	return added, err
}

func (s *Service) setDND(ctx context.Context, on bool) error {
	// What came in its last moment is still on its way to the database.
	const settle = time.Second
	return s.update(ctx, func(_ *sql.Tx, st *state) error {
		switch now := s.deps.Now(); {
		case on && st.DNDSince.IsZero():
			st.DNDSince = now
		case !on && !st.DNDSince.IsZero():
			st.Focus, st.DNDSince = max(now.Sub(st.DNDSince), 0), time.Time{}
			st.owe(dndTrigger, now.Add(settle))
		}
		return nil
	})
}
