package digest

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/desktop/notify"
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
	monitor.Health = func(err error) { s.setProblem(busPart, err) }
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
		if n.App != notify.AppName {
			items = append(items, intake.Classify(n))
		}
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

// A Source is something other than notifications that the digest asks for evidence.
type Source interface {
	Name() string
	// Every is the time between syncs.
	Every() time.Duration
	// Sync passes what it finds to report, and bounds its own time. A record
	// needs an ID that is unique in the source, a Time and a Title. To report
	// one again unchanged does nothing.
	Sync(ctx context.Context, report func([]evidence.Record) error) error
}

// Event takes in what a source saw happen just now, which is reviewed sooner than a sync.
func (s *Service) Event(ctx context.Context, source string, records ...evidence.Record) error {
	return s.report(ctx, source, eventTrigger, records)
}

func (s *Service) report(ctx context.Context, source, trigger string, reported []evidence.Record) error {
	records := make([]evidence.Record, len(reported))
	for i, r := range reported {
		if r.ID == "" || r.Time.IsZero() {
			return errors.New("it reported something with no id or no time")
		}
		r.ID, r.Source, r.Fed = source+":"+r.ID, source, true
		r.Item, r.Starts = intake.Describe(r.Item), r.Starts.UTC()
		records[i] = r
	}
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	_, err := s.add(ctx, s.deps.Now(), trigger, records)
	return err
}

func (s *Service) sources() []Source {
	if s.deps.Sources == nil || !s.settings().Enabled {
		return nil
	}
	return s.deps.Sources()
}

const syncFailed = " could not be checked"

func (s *Service) sync(ctx context.Context, source Source) {
	err := source.Sync(ctx, func(records []evidence.Record) error { return s.report(ctx, source.Name(), sourceTrigger, records) })
	if ctx.Err() == nil {
		s.setProblem(source.Name()+syncFailed, err)
	}
}

// syncDue starts the syncs that are due, and returns when each is next. mu is held.
func (s *Service) syncDue(ctx context.Context, now time.Time) (next []time.Time) {
	on := map[string]bool{}
	for _, source := range s.sources() {
		name := source.Name()
		if last := s.synced[name]; last.After(now) || !last.Add(source.Every()).After(now) {
			s.synced[name] = now
			s.background.Go(func() { s.sync(ctx, source) })
		}
		on[name], next = true, append(next, s.synced[name].Add(source.Every()))
	}
	for what := range s.problems {
		if name, ok := strings.CutSuffix(what, syncFailed); ok && !on[name] {
			delete(s.problems, what)
		}
	}
	return next
}

// syncAll syncs every source, and waits for them.
func (s *Service) syncAll(ctx context.Context) {
	var syncs sync.WaitGroup
	for _, source := range s.sources() {
		s.doing(checking)
		syncs.Go(func() { s.sync(ctx, source) })
	}
	syncs.Wait()
	s.doing("")
}
