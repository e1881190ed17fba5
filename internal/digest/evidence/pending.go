package evidence

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"otomo/internal/digest/brief"
	"otomo/internal/store"
)

const (
	// horizon is how far ahead an appointment counts.
	horizon = 24 * time.Hour
	// patience is how many quiet windows a lane waits for quiet.
	patience = 10
	// MaxReviewed bounds the records that one review reads. The less pressing rest is only counted.
	MaxReviewed = 2000
)

// A Lane is evidence that waits together until nothing more has come for Quiet.
type Lane struct {
	Key   string
	Cause string
	Quiet time.Duration
}

func (l Lane) extend(tx *sql.Tx, now time.Time) error {
	_, err := tx.Exec(`INSERT INTO digest_lanes VALUES (?1, ?2, ?3 + ?4, ?3 + ?4 * ?5, ?4)
		ON CONFLICT DO UPDATE SET due = min(excluded.due, latest), span = excluded.span`, l.Key, l.Cause, now.UnixMilli(), l.Quiet.Milliseconds(), patience)
	return err
}

// Postpone has the evidence that waits for nothing looked at again after a while.
func Postpone(tx *sql.Tx, now time.Time, cause string, wait time.Duration) error {
	return Lane{Key: "postponed", Cause: cause, Quiet: wait}.extend(tx, now)
}

// Shorten keeps every wait within its length, after the clock was set back.
func Shorten(tx *sql.Tx, now time.Time) error {
	if _, err := tx.Exec(`UPDATE digest_lanes SET due = ?1 + span, latest = ?1 + span * ?2 WHERE due > ?1 + span`, now.UnixMilli(), patience); err != nil {
		return err
	}
	_, err := tx.Exec(`UPDATE digest_watches SET due = ?1 + span WHERE span > 0 AND due > ?1 + span`, now.UnixMilli())
	return err
}

// NextDue returns when the first wait ends, or the zero time.
func (s *Store) NextDue(ctx context.Context) (time.Time, error) {
	due, err := store.All(ctx, s.db, func(t *time.Time) []any { return []any{store.Time(t)} },
		`SELECT due FROM digest_lanes UNION ALL SELECT due FROM digest_watches ORDER BY 1 LIMIT 1`)
	return append(due, time.Time{})[0], err
}

// WatchCause is the cause that [Release] gives for a next review.
const WatchCause = "watch"

// Release ends the waits that are due, and returns their causes.
func Release(tx *sql.Tx, now time.Time) (causes []string, err error) {
	at := now.UnixMilli()
	if err := tx.QueryRow(`SELECT json_group_array(cause) FROM
		(SELECT cause FROM digest_lanes WHERE due <= ?1 UNION SELECT ?2 FROM digest_watches WHERE due <= ?1)`, at, WatchCause).Scan(store.JSON{V: &causes}); err != nil {
		return nil, err
	}
	for _, change := range []string{
		`UPDATE digest_evidence SET seen = seen AND starts = 0, lane = 'released' WHERE watch IN (SELECT id FROM digest_watches WHERE due <= ?)`,
		`DELETE FROM digest_watches WHERE due <= ?`,
		`DELETE FROM digest_lanes WHERE due <= ?`,
	} {
		if _, err := tx.Exec(change, at); err != nil {
			return nil, err
		}
	}
	return causes, nil
}

// A Reach says how much of the unseen evidence a review takes in.
type Reach int

// Each reach includes the one before.
const (
	Settled Reach = iota // what waits for nothing
	Unheld               // what waits for quiet, and the day's appointments
	Everything
)

// A Tally is records that a digest only counts.
type Tally struct {
	brief.Count
	// Seqs leaves out those that need the user, which counting does not settle.
	Seqs []int64
}

// A Batch is what one review looks at.
type Batch struct {
	// Records are oldest first.
	Records []Record
	// Overflow is what did not fit in Records, and Counted what has no content.
	Overflow, Counted []Tally
}

// Pending returns the unseen evidence within a reach.
func (s *Store) Pending(ctx context.Context, now time.Time, reach Reach) (b Batch, err error) {
	const pending = `seen = 0 AND starts <= ?1 AND (watch IS NULL OR ?2 = 2 OR ?2 = 1 AND starts > 0)
		AND (?2 > 0 OR lane NOT IN (SELECT lane FROM digest_lanes)) ORDER BY tier, seq DESC`
	ahead := now.Add(horizon).UnixMilli()
	if b.Records, err = s.records(ctx, pending+` LIMIT ?3`, ahead, reach, MaxReviewed); err != nil {
		return b, err
	}
	slices.SortFunc(b.Records, func(x, y Record) int { return cmp.Compare(x.Seq, y.Seq) })
	if len(b.Records) == MaxReviewed {
		if b.Overflow, err = s.tally(ctx, `item NOT NULL AND `+pending+` LIMIT -1 OFFSET ?3`, ahead, reach, MaxReviewed); err != nil {
			return b, err
		}
	}
	b.Counted, err = s.tally(ctx, `item IS NULL AND seen = 0`)
	return b, err
}

func (s *Store) tally(ctx context.Context, where string, args ...any) ([]Tally, error) {
	return store.All(ctx, s.db, func(t *Tally) []any { return []any{&t.Source, &t.Name, &t.N, store.JSON{V: &t.Seqs}} },
		`SELECT source, max(name), count(*), json_group_array(seq) FILTER (WHERE minor)
		 FROM (SELECT source, name, seq, item IS NULL OR tier > 0 AS minor FROM digest_evidence WHERE `+where+`)
		 GROUP BY source ORDER BY 3 DESC, 1`, args...)
}
