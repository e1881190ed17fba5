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
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/intake"
)

// A Source is something other than notifications that the digest asks for evidence,
// on its own interval and before a manual digest. One that keeps its own time need
// not be a Source: it calls [Service.Report] and [Service.SetHealth].
type Source interface {
	Name() string
	// Every is the time between syncs. It is asked again after each.
	Every() time.Duration
	// Sync passes what it finds to report, and bounds its own time.
	Sync(ctx context.Context, report func([]evidence.Record) error) error
}

// AddSources adds a function that returns the sources that are switched on. It is
// called often, and must not call the Service. Add all before [Service.Run].
func (s *Service) AddSources(on func() []Source) { s.feeders = append(s.feeders, on) }

// Report takes in what a source found. A record needs an ID that is unique in
// the source, a Time and a Title. To report one again unchanged does nothing.
func (s *Service) Report(ctx context.Context, source string, records ...evidence.Record) error {
	return s.report(ctx, source, sourceTrigger, records)
}

// Event is [Service.Report] for what has just happened, which is reviewed sooner.
func (s *Service) Event(ctx context.Context, source string, records ...evidence.Record) error {
	return s.report(ctx, source, eventTrigger, records)
}

// Retract takes back those of a source's records that gone picks by their ID,
// if they are in no digest yet or are appointments still to come.
func (s *Service) Retract(ctx context.Context, source string, gone func(id string) bool) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	ids, err := s.evidence.Open(ctx, source, s.deps.Now())
	ids = slices.DeleteFunc(ids, func(id string) bool { return !gone(strings.TrimPrefix(id, source+":")) })
	if err != nil || len(ids) == 0 {
		return err
	}
	s.interrupt()
	defer s.touch()
	return s.deps.DB.Write(ctx, func(tx *sql.Tx) error { return evidence.Delete(tx, ids) })
}

// Keeps reports whether the privacy mode of a source lets its text in.
func (s *Service) Keeps(ctx context.Context, source string) bool {
	if s.lock(ctx) != nil {
		return true // storing will fail, and say why
	}
	defer s.mu.Unlock()
	return evidence.Readable(s.policy.Mode(source, true, false))
}

// Enabled reports whether the config lets the digest take anything in.
func (s *Service) Enabled() bool { return s.settings().Enabled }

// OfferTask prepares the handoff of a prompt that holds no evidence.
func (s *Service) OfferTask(ctx context.Context, prompt string) (api.Handoff, error) {
	agent, err := s.handoffs.Agent(ctx)
	if err != nil {
		return api.Handoff{}, err
	}
	return s.handoffs.Offer(agent, prompt, 0), nil
}

const syncFailed = " could not be checked"

// SetHealth says how a source's last check went. A failure shows in the status and
// in every digest, until nil takes it back.
func (s *Service) SetHealth(source string, err error) { s.setProblem(source+syncFailed, err) }

// Start is for when the user switches a source on: like their first visit, it starts the listening and the reviews.
func (s *Service) Start(ctx context.Context) error { return s.open(ctx) }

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

func (s *Service) sources() (sources []Source) {
	if !s.Enabled() {
		return nil
	}
	for _, on := range s.feeders {
		sources = append(sources, on()...)
	}
	return sources
}

// Sync syncs a source now, and counts its interval from here.
func (s *Service) Sync(ctx context.Context, source Source) {
	s.mu.Lock()
	s.synced[source.Name()] = s.deps.Now()
	s.mu.Unlock()
	s.sync(ctx, source)
}

func (s *Service) sync(ctx context.Context, source Source) {
	defer s.poked.Raise()
	name := source.Name()
	err := source.Sync(ctx, func(records []evidence.Record) error { return s.Report(ctx, name, records...) })
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, on := s.synced[name]; on && ctx.Err() == nil {
		s.noteProblem(name+syncFailed, err)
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
	for name := range s.synced {
		if !on[name] {
			delete(s.synced, name)
			s.noteProblem(name+syncFailed, nil)
		}
	}
	return next
}

// syncAll syncs every source, and waits for them.
func (s *Service) syncAll(ctx context.Context) {
	var syncs sync.WaitGroup
	for _, source := range s.sources() {
		s.doing(checking)
		syncs.Go(func() { s.Sync(ctx, source) })
	}
	syncs.Wait()
	s.doing("")
}
