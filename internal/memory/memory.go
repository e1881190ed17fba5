// Package memory keeps the facts that the user wants remembered.
package memory

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/store"
)

// ErrNotFound is wrapped by the error for an id that no fact has.
var ErrNotFound = errors.New("there is no fact")

// A Place is a scope and, for [api.ProjectFact], the folder from paths.Project.
type Place struct {
	Scope   api.FactScope
	Project string
}

// A Store holds the facts.
type Store struct {
	db    *store.DB
	index *store.Index
	purge func(context.Context, api.Fact) error

	mu     sync.Mutex
	recent map[recentKey][]api.Fact
}

// New returns the Store in db. purge erases a fact that is being forgotten
// from wherever else it was kept.
func New(db *store.DB, purge func(context.Context, api.Fact) error) *Store {
	return &Store{db: db, index: db.Index("fact"), purge: purge, recent: map[recentKey][]api.Fact{}}
}

const selectFacts = `SELECT facts.id, scope, project, text, caller, turn, created FROM facts `

func (s *Store) query(ctx context.Context, clauses string, args ...any) ([]api.Fact, error) {
	return store.All(ctx, s.db, func(f *api.Fact) []any {
		return []any{&f.ID, &f.Scope, &f.Project, &f.Text, &f.Caller, &f.Turn, store.Time(&f.Created)}
	}, selectFacts+clauses, args...)
}

// Remember saves a fact that passes [Check]. If its place already holds the
// same text, it returns that fact, and added is false.
func (s *Store) Remember(ctx context.Context, f api.Fact) (saved api.Fact, added bool, err error) {
	if f.Text, err = Check(f.Text); err != nil {
		return api.Fact{}, false, err
	}
	switch f.Scope {
	case api.PersonalFact, api.DigestFact:
		f.Project = ""
	case api.ProjectFact:
		if f.Project == "" {
			return api.Fact{}, false, errors.New("a project fact needs a project: run this from its folder")
		}
	default:
		return api.Fact{}, false, fmt.Errorf("there is no scope %.40q: use personal, project or digest", f.Scope)
	}
	sum := sha256.Sum256([]byte(strings.ToLower(strings.TrimRight(f.Text, ".。"))))
	fingerprint := sum[:16]

	s.mu.Lock()
	defer s.mu.Unlock()
	known, err := s.query(ctx, `WHERE scope = ? AND project = ? AND fingerprint = ?`, f.Scope, f.Project, fingerprint)
	if err != nil {
		return api.Fact{}, false, err
	} else if len(known) > 0 {
		return known[0], false, nil
	}
	clear(s.recent)
	f.Created = time.UnixMilli(time.Now().UnixMilli())
	result, err := s.db.Exec(`INSERT INTO facts (scope, project, fingerprint, caller, turn, created, text) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		f.Scope, f.Project, fingerprint, f.Caller, f.Turn, f.Created.UnixMilli(), f.Text)
	if err != nil {
		return api.Fact{}, false, err
	}
	if f.ID, err = result.LastInsertId(); err != nil {
		return api.Fact{}, false, err
	}
	return f, true, s.index.Sync(context.WithoutCancel(ctx))
}

// Get returns one fact.
func (s *Store) Get(ctx context.Context, id int64) (api.Fact, error) {
	facts, err := s.query(ctx, `WHERE id = ?`, id)
	if err != nil {
		return api.Fact{}, err
	} else if len(facts) == 0 {
		return api.Fact{}, fmt.Errorf("%w %d; `otomo memory` lists them", ErrNotFound, id)
	}
	return facts[0], nil
}

// List returns the newest facts in the given places, or in all. A limit of 0 is none.
func (s *Store) List(ctx context.Context, limit int, places ...Place) ([]api.Fact, error) {
	if len(places) == 0 {
		return s.query(ctx, `ORDER BY id DESC LIMIT ?`, store.Limit(limit))
	}
	all := []api.Fact{}
	for _, p := range places {
		facts, err := s.query(ctx, `WHERE scope = ? AND project = ? ORDER BY id DESC LIMIT ?`, p.Scope, p.Project, store.Limit(limit))
		if err != nil {
			return nil, err
		}
		all = append(all, facts...)
	}
	slices.SortFunc(all, func(a, b api.Fact) int { return cmp.Compare(b.ID, a.ID) })
	return all[:min(len(all), store.Limit(limit))], nil
}

// Search returns the facts that best match a query, in the given places or in
// all. A limit of 0 is none.
func (s *Store) Search(ctx context.Context, query string, limit int, places ...Place) ([]api.Fact, error) {
	q, err := store.ParseQuery(query)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, p := range places {
		names = append(names, string(p.Scope)+":"+p.Project)
	}
	ids, err := s.index.Search(ctx, q, store.Limit(limit), names...)
	if err != nil {
		return nil, err
	}
	return s.query(ctx, `JOIN json_each(?) hit ON facts.id = hit.value ORDER BY hit.key`, store.List(ids))
}

// Forget erases a fact from the disk, with every copy that purge knows of.
// If purging fails the fact stays, so that forgetting can be tried again.
func (s *Store) Forget(ctx context.Context, id int64) (api.Fact, error) {
	f, err := s.Get(ctx, id)
	if err != nil {
		return api.Fact{}, err
	}
	if err := s.purge(ctx, f); err != nil {
		return api.Fact{}, fmt.Errorf("fact %d was kept, because its copies could not be erased: %w", id, err)
	}
	return f, s.Retract(ctx, id)
}

// Retract takes back a [Store.Remember]. Unlike [Store.Forget], it leaves the
// conversation that saved the fact as it was.
func (s *Store) Retract(ctx context.Context, id int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.recent)
	if _, err := s.db.Exec(`DELETE FROM facts WHERE id = ?`, id); err != nil {
		return err
	}
	return s.index.Scrub(context.WithoutCancel(ctx))
}

type recentKey struct {
	project  string
	maxBytes int
}

// Recent returns the newest personal facts and those of a project, whose texts
// together fit in maxBytes. The two take turns, so neither crowds the other
// out. They come oldest first, and must not be changed.
func (s *Store) Recent(ctx context.Context, project string, maxBytes int) ([]api.Fact, error) {
	const maxFacts, maxCached = 100, 32
	s.mu.Lock()
	defer s.mu.Unlock()
	key := recentKey{project, maxBytes}
	if facts, ok := s.recent[key]; ok {
		return facts, nil
	}
	personal, err := s.List(ctx, maxFacts, Place{Scope: api.PersonalFact})
	if err != nil {
		return nil, err
	}
	local, err := s.Stated(ctx, project, maxFacts)
	if err != nil {
		return nil, err
	}
	var facts []api.Fact
	for i := range maxFacts {
		for _, list := range [][]api.Fact{personal, local} {
			if i < len(list) && len(list[i].Text) <= maxBytes {
				facts, maxBytes = append(facts, list[i]), maxBytes-len(list[i].Text)
			}
		}
	}
	slices.SortFunc(facts, func(a, b api.Fact) int { return cmp.Compare(a.ID, b.ID) })
	if len(s.recent) >= maxCached {
		clear(s.recent)
	}
	s.recent[key] = facts
	return facts, nil
}
