package research

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/say"
	"otomo/internal/model"
	"otomo/internal/sys/alarm"
	"otomo/internal/sys/rescue"
	"otomo/internal/sys/text"
)

// A partial run is tried again after firstRetry, and each further one that much later, up to lastRetry.
const (
	firstRetry = 15 * time.Minute
	lastRetry  = 45 * time.Minute
)

// due returns when a topic runs next, budget aside.
func (t *topic) due(now time.Time) time.Time {
	switch {
	case t.Tried.After(now): // the clock was set back
		return time.Time{}
	case t.Failures > 0:
		return t.Tried.Add(min(time.Duration(t.Failures)*firstRetry, lastRetry))
	}
	return t.Tried.Add(t.interval())
}

// Poke has the schedule looked at again.
func (s *Service) Poke() {
	s.deps.Changed()
	s.poked.Raise()
}

// Scheduled reports whether any topic is waiting for its next run.
func (s *Service) Scheduled() bool { return s.scheduled.Load() }

// Run runs each topic as it falls due, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	for ctx.Err() == nil {
		next, err := s.step(ctx)
		if err != nil && ctx.Err() == nil {
			slog.Error("researching", "error", err)
			next = s.deps.Now().Add(firstRetry)
		}
		s.scheduled.Store(!next.IsZero())
		alarm.Sleep(ctx, next, s.poked)
	}
}

// step runs the topic that has waited longest, if it is due, and returns when to look again.
func (s *Service) step(ctx context.Context) (next time.Time, err error) {
	topics, err := s.topics(ctx)
	topics = slices.DeleteFunc(topics, func(t topic) bool { return t.Paused })
	s.deps.Digest.SetHealth(sourceName, problems(topics))
	if err != nil || len(topics) == 0 {
		return next, err
	}
	now := s.deps.Now()
	// Lighter topics do not overtake it, or a deep one might never get its share of the budget.
	t := slices.MinFunc(topics, func(a, b topic) int { return a.due(now).Compare(b.due(now)) })
	b, err := s.budget(ctx, now)
	if next = slices.MaxFunc([]time.Time{t.due(now), b.allows(t.depth().weight)}, time.Time.Compare); err != nil || next.After(now) {
		return next, err
	}
	ctx, end := s.deps.Begin(ctx)
	defer end()
	if _, err = s.research(ctx, t, false, nil); errors.Is(err, errStopped) {
		err = nil
	}
	return now, err
}

func problems(topics []topic) error {
	var all []string
	for _, t := range topics {
		if t.Problem != "" {
			all = append(all, t.Name+": "+t.Problem)
		}
	}
	if all == nil {
		return nil
	}
	return errors.New(strings.Join(all, "; "))
}

// RunNow runs a topic, paused or not, within the budget. A partial run is no error.
func (s *Service) RunNow(ctx context.Context, r api.RunRequest) (api.ResearchRun, error) {
	t, err := s.find(ctx, r.ID)
	if err != nil {
		return api.ResearchRun{}, err
	}
	return s.research(ctx, t, r.Rebuild, r.Keys.Keys)
}

// research waits its turn, and then runs a topic unless that has happened meanwhile.
func (s *Service) research(ctx context.Context, asked topic, rebuild bool, keys model.Env) (api.ResearchRun, error) {
	if s.busy.LockContext(ctx) != nil {
		return api.ResearchRun{}, errStopped
	}
	defer s.busy.Unlock()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s.setRunning(asked.ID, stop)
	defer s.setRunning(0, nil)

	t, err := s.find(ctx, strconv.FormatInt(asked.ID, 10))
	if err != nil {
		return api.ResearchRun{}, errStopped
	}
	l, err := s.ledger(ctx, t.ID)
	if err != nil {
		return api.ResearchRun{}, err
	}
	if !t.Tried.Equal(asked.Tried) && !rebuild {
		return l.Runs[0], nil
	}
	now := s.deps.Now()
	if b, err := s.budget(ctx, now); err != nil {
		return api.ResearchRun{}, err
	} else if fits := b.allows(t.depth().weight); !fits.IsZero() {
		return api.ResearchRun{}, fmt.Errorf("the daily budget has no room for this run until %s; research.runs_per_day and research.weight_per_day set it", say.When(fits, now))
	}
	if err := s.spend(ctx, now, t.depth().weight); err != nil {
		return api.ResearchRun{}, err
	}
	t.Rebuild = t.Rebuild || rebuild
	r := &run{Service: s, topic: t, now: now, keys: keys}
	result, err := s.attempt(ctx, t, l, r)
	if result.Status == api.PartialRun && !r.served.Load() { // or a day offline would use up the next
		err = errors.Join(err, s.refund(context.WithoutCancel(ctx)))
	}
	return result, err
}

func (s *Service) setRunning(id int64, stop context.CancelCauseFunc) {
	s.mu.Lock()
	s.running, s.stop = id, stop
	s.mu.Unlock()
	if id == 0 {
		s.Poke()
	} else {
		s.deps.Changed()
	}
}

// attempt makes a run and saves it. Only a complete one changes the claims, or reaches the digest.
func (s *Service) attempt(ctx context.Context, t topic, l ledger, r *run) (api.ResearchRun, error) {
	err := func() (err error) {
		defer rescue.Into(&err)
		return r.do(ctx, l.Claims)
	}()
	result := r.result()
	if err == nil {
		err = s.deps.Digest.Report(ctx, sourceName, records(t, result, r.picture.claims)...)
	}
	if ctx.Err() != nil {
		err = errStopped
	}
	if err == nil {
		t.state, l.Claims = state{Good: r.now, Claims: len(r.picture.claims)}, r.picture.claims
	} else {
		t.Failures, t.Problem, r.pages = t.Failures+1, text.Line(err.Error(), 400), nil
		result.Status, result.Summary, result.Changes = api.PartialRun, t.Problem, []api.Change{}
	}
	if errors.Is(err, errGutted) {
		t.Doubts++
	}
	t.Tried = r.now
	return result, s.save(context.WithoutCancel(ctx), t, l, result, r.pages)
}
