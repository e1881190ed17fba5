// Package episode is the digest's memory of what it saw, decided and wrote, and
// of what the user made of it. With age an episode is told more coarsely, ranks
// lower, and at last is deleted.
package episode

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"slices"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/say"
	"otomo/internal/store"
	"otomo/internal/sys/text"
)

// The kinds of episode.
const (
	Evidence = "evidence"
	Decision = "decision"
	Digest   = "digest"
	Outcome  = "outcome"
)

const (
	day         = 24 * time.Hour
	maxEpisodes = 5000
	maxLabel    = 200
	maxSummary  = 600
	maxThreads  = 16
	// halfLife is the age at which an episode has lost half its lead in a search.
	halfLife = 7 * day
)

// An Episode is one thing that happened.
type Episode struct {
	api.Episode
	// Sources are all that its text may come from.
	Sources []string
	// Offline keeps it from every model.
	Offline bool
	// Entry and Action say what the user did with what, in an outcome.
	Entry  int64
	Action string
}

// A Store is the memory, or the part of it that a model may read.
type Store struct {
	db     *store.DB
	index  *store.Index
	online bool
}

// New returns the Store in db.
func New(db *store.DB) *Store { return &Store{db: db, index: db.Index("episode")} }

// ForModel returns the part of s that a model may read.
func (s *Store) ForModel() *Store { return &Store{db: s.db, index: s.index, online: true} }

// Add records episodes.
func Add(tx *sql.Tx, now time.Time, episodes ...Episode) error {
	for _, e := range episodes {
		if _, err := tx.Exec(`INSERT INTO digest_episodes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, e.Kind, now.UnixMilli(), e.Offline,
			e.Digest, e.Entry, e.Action, store.JSON{V: e.Sources}, e.Subject, text.Line(e.Label, maxLabel), text.Line(e.Summary, maxSummary)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) episodes(ctx context.Context, now time.Time, rest string, args ...any) ([]Episode, error) {
	found, err := store.All(ctx, s.db, func(e *Episode) []any {
		return []any{&e.ID, &e.Kind, store.Time(&e.Time), &e.Digest, store.JSON{V: &e.Sources}, &e.Subject, &e.Label, &e.Summary}
	}, `SELECT id, kind, time, digest, sources, subject, label, summary FROM digest_episodes WHERE NOT (offline AND ?) AND `+rest,
		append([]any{s.online}, args...)...)
	for i, e := range found {
		found[i].When = say.When(e.Time, now)
	}
	return found, err
}

// Find returns the episodes that a query selects: the best for a search, else the newest.
func (s *Store) Find(ctx context.Context, now time.Time, q api.TimelineQuery) ([]Episode, error) {
	before := cmp.Or(q.Before, math.MaxInt64)
	switch {
	case q.Text != "":
		return s.search(ctx, now, q)
	case q.Subject != "":
		return s.episodes(ctx, now, `subject = ? AND id < ? ORDER BY id DESC LIMIT ?`, q.Subject, before, q.Limit)
	}
	return s.episodes(ctx, now, `id < ? ORDER BY id DESC LIMIT ?`, before, q.Limit)
}

func (s *Store) search(ctx context.Context, now time.Time, q api.TimelineQuery) ([]Episode, error) {
	const candidates = 100
	query, err := store.ParseQuery(q.Text)
	if err != nil {
		return nil, err
	}
	ids, err := s.index.Search(ctx, query, max(q.Limit, candidates))
	if err != nil {
		return nil, err
	}
	found, err := s.episodes(ctx, now, `id IN (SELECT value FROM json_each(?)) AND ? IN ('', subject)`, store.List(ids), q.Subject)
	// Age takes away less than half, so the best match stays first however old it is.
	weight := func(e Episode) float64 {
		fresh := math.Exp2(-float64(max(now.Sub(e.Time), 0)) / float64(halfLife))
		return (1 + fresh) / float64(1+slices.Index(ids, e.ID))
	}
	slices.SortFunc(found, func(a, b Episode) int { return cmp.Compare(weight(b), weight(a)) })
	return found[:min(len(found), q.Limit)], err
}

// Threads lists the subjects that came up last.
func (s *Store) Threads(ctx context.Context) ([]api.Thread, error) {
	return store.All(ctx, s.db, func(t *api.Thread) []any { return []any{&t.Subject, &t.Label, &t.Episodes, new(int64)} },
		`SELECT subject, label, count(*), max(id) FROM digest_episodes WHERE subject != '' AND NOT (offline AND ?)
		 GROUP BY subject ORDER BY 4 DESC LIMIT ?`, s.online, maxThreads)
}

// Outcomes counts what the user did since a time, by action.
func (s *Store) Outcomes(ctx context.Context, since time.Time) (counts map[string]int, err error) {
	rows, err := store.All(ctx, s.db, func(m *map[string]int) []any { return []any{store.JSON{V: m}} },
		`SELECT json_group_object(action, n) FROM (SELECT action, count(*) n FROM digest_episodes WHERE action != '' AND time >= ? GROUP BY action)`, since.UnixMilli())
	return append(rows, nil)[0], err
}

// Retract deletes an entry's outcomes of some actions.
func Retract(tx *sql.Tx, entry int64, actions ...string) error {
	return forget(tx, `entry = ? AND action IN (SELECT value FROM json_each(?))`, entry, store.JSON{V: actions})
}

// ForgetSource deletes every episode that may hold a source's text.
func ForgetSource(tx *sql.Tx, source string) error {
	return forget(tx, `? IN (SELECT value FROM json_each(sources))`, source)
}

// ForgetDigest deletes the episodes of one digest, or with 0 those of all digests.
func ForgetDigest(tx *sql.Tx, id int64) error {
	return forget(tx, `digest != 0 AND ? IN (0, digest)`, id)
}

// ForgetEntries deletes what a digest said, before it is written again.
func ForgetEntries(tx *sql.Tx, id int64) error {
	return forget(tx, `digest = ? AND kind = ?`, id, Digest)
}

// ForgetAll deletes every episode.
func ForgetAll(tx *sql.Tx) error { return forget(tx, `true`) }

// Decay deletes the episodes that have outlived their kind, and the oldest past the limit.
func Decay(tx *sql.Tx, now time.Time) error {
	ago := func(days time.Duration) int64 { return now.Add(-days * day).UnixMilli() }
	return forget(tx, `time < CASE kind WHEN 'evidence' THEN ? WHEN 'decision' THEN ? ELSE ? END
		OR id <= (SELECT id FROM digest_episodes ORDER BY id DESC LIMIT 1 OFFSET ?)`, ago(7), ago(30), ago(90), maxEpisodes)
}

func forget(tx *sql.Tx, where string, args ...any) error {
	_, err := tx.Exec(`DELETE FROM digest_episodes WHERE `+where, args...)
	return err
}

// Scrub leaves nothing on the disk of whatever was deleted from the database.
func (s *Store) Scrub(ctx context.Context) error { return s.index.Scrub(ctx) }
