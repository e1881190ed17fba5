// Package research keeps the answers to standing questions current, from the
// public web, and tells the digest what has changed.
//
// A run gathers pages, and a reader (a model, or else plain comparison) proposes
// claims. Code then decides what is borne out, and what is news.
package research

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/digest/evidence"
	"otomo/internal/store"
	"otomo/internal/sys/await"
	"otomo/internal/tools/lookup/search"
)

// sourceName is what the digest knows research by.
const sourceName = "research"

// A Digest takes in what research finds.
type Digest interface {
	Start(context.Context) error
	Report(ctx context.Context, source string, records ...evidence.Record) error
	SetHealth(source string, err error)
}

// Deps is what a [Service] works with.
type Deps struct {
	Config *config.File
	DB     *store.DB
	// Search also has the way to pages and to models.
	Search *search.Service
	Digest Digest
	Now    func() time.Time
	// Begin makes a scheduled run one that the user can stop, and Changed tells panels to read again.
	Begin   func(context.Context) (context.Context, context.CancelFunc)
	Changed func()
}

// A Service holds the topics, and runs one at a time.
type Service struct {
	deps Deps
	// poked wakes the scheduler, and busy is held for the length of a run.
	poked     await.Signal
	busy      await.Mutex
	scheduled atomic.Bool

	// mu is held while topics are added, changed or deleted.
	mu      sync.Mutex
	running int64
	stop    context.CancelCauseFunc
}

// New returns a Service. It does no I/O.
func New(deps Deps) *Service {
	return &Service{deps: deps, poked: await.NewSignal(), busy: await.NewMutex()}
}

// Save adds a topic, or with an id changes one. Its claims stay.
func (s *Service) Save(ctx context.Context, spec api.TopicSpec) (api.Topic, error) {
	spec, err := tidy(spec)
	if err != nil {
		return api.Topic{}, err
	}
	if _, err := s.deps.Search.Engine(s.modelName()); err != nil && len(spec.Sources) == 0 && !spec.Paused {
		return api.Topic{}, fmt.Errorf("give the topic a source to read, since %w", err)
	}
	if spec.ID, err = s.put(ctx, spec); err != nil {
		return api.Topic{}, err
	}
	defer s.Poke()
	if err := s.deps.Digest.Start(ctx); err != nil {
		return api.Topic{}, err
	}
	return s.Show(ctx, strconv.FormatInt(spec.ID, 10))
}

func (s *Service) put(ctx context.Context, spec api.TopicSpec) (id int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	topics, err := s.topics(ctx)
	i := slices.IndexFunc(topics, func(t topic) bool { return t.ID == spec.ID })
	switch {
	case err != nil:
		return 0, err
	case slices.ContainsFunc(topics, func(t topic) bool { return t.ID != spec.ID && strings.EqualFold(t.Name, spec.Name) }):
		return 0, fmt.Errorf("there is a topic named %q already; choose another name", spec.Name)
	case i >= 0:
		if spec.Paused && !topics[i].Paused {
			s.interrupt(spec.ID)
		}
		_, err = s.deps.DB.ExecContext(ctx, `UPDATE research_topics SET spec = ? WHERE id = ?`, store.JSON{V: spec}, spec.ID)
		return spec.ID, err
	case spec.ID != 0:
		return 0, fmt.Errorf("there is no topic %d any more", spec.ID)
	case len(topics) >= maxTopics:
		return 0, fmt.Errorf("there is room for %d topics; delete one first", maxTopics)
	}
	err = s.deps.DB.QueryRowContext(ctx, `INSERT INTO research_topics (spec, state, ledger) VALUES (?, '{}', '{}') RETURNING id`, store.JSON{V: spec}).Scan(&id)
	return id, err
}

var errStopped = errors.New("it was stopped")

// Stop ends the run that is under way, which then counts as partial.
func (s *Service) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.interrupt(0)
}

// interrupt ends a topic's run, or with 0 any. mu is held.
func (s *Service) interrupt(id int64) {
	if s.running != 0 && s.running == cmp.Or(id, s.running) {
		s.stop(errStopped)
	}
}

// Delete erases a topic with its claims, runs and pages, and returns its name.
func (s *Service) Delete(ctx context.Context, name string) (string, error) {
	t, err := s.find(ctx, name)
	if err != nil {
		return "", err
	}
	return t.Name, s.erase(ctx, t.ID)
}

// DeleteAll erases every topic.
func (s *Service) DeleteAll(ctx context.Context) error { return s.erase(ctx, 0) }

func (s *Service) erase(ctx context.Context, id int64) error {
	defer s.Poke()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.interrupt(id)
	if _, err := s.deps.DB.ExecContext(ctx, `DELETE FROM research_topics WHERE ? IN (id, 0)`, id); err != nil {
		return err
	}
	return s.deps.DB.Scrub(ctx)
}

// modelName returns the model that reads for research, or "".
func (s *Service) modelName() string {
	cfg := s.deps.Config.Current()
	if !cfg.Research.UseModel || cfg.Research.Model == "" && cfg.Digest.UseModel == config.NoModel {
		return ""
	}
	name := cmp.Or(cfg.Digest.Model, cfg.Model)
	provider, _, _ := strings.Cut(name, "/")
	if _, known := cfg.Providers[provider]; !known { // a coding agent has tools, and so reads no pages for us
		name = ""
	}
	return cmp.Or(cfg.Research.Model, name)
}
