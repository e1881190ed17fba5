// Package evidence keeps what the privacy rules allow of each notification, and
// knows which of it waits for what: for quiet, or for a next review.
package evidence

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/brief"
	"otomo/internal/digest/intake"
	"otomo/internal/store"
)

// A Store holds the evidence. Its caller makes one change at a time.
type Store struct{ db *store.DB }

// New returns the Store in db.
func New(db *store.DB) *Store { return &Store{db} }

// An unchanged record is left alone, so a source may report the same thing at every sync.
const upsert = `INSERT INTO digest_evidence (id, source, name, fed, untold, time, starts, tier, lane, subject, item)
	VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
	ON CONFLICT (id) DO UPDATE SET seq = excluded.seq, source = excluded.source, name = excluded.name, untold = excluded.untold,
	  time = excluded.time, starts = excluded.starts, tier = excluded.tier, lane = excluded.lane, subject = excluded.subject,
	  item = excluded.item, seen = 0
	WHERE item IS NOT excluded.item OR source != excluded.source
	RETURNING coalesce(watch, 0)`

// Add stores what the policy allows of some records, and starts their waits. It
// returns how many were new or changed.
func (s *Store) Add(ctx context.Context, now time.Time, policy Policy, records []Record, laneOf func(Record) Lane) (added int, err error) {
	stmt, err := s.db.Prepared(ctx, upsert)
	if err != nil {
		return 0, err
	}
	watches, err := s.Watches(ctx)
	if err != nil {
		return 0, err
	}
	err = s.db.Write(ctx, func(tx *sql.Tx) error {
		stmt, lanes := tx.Stmt(stmt), map[string]Lane{}
		for _, r := range records {
			mode := policy.Mode(r.Source, r.Fed, r.Protected)
			if mode == api.IgnoreMode || r.Noise {
				continue
			}
			row := row{lane: laneOf(r)}
			if Readable(mode) {
				row.fill(r)
			} else {
				row.lane = Lane{}
			}
			var heldBy int64
			err := stmt.QueryRow(r.ID, r.Source, r.Name, r.Fed, r.Untold, r.Time.UnixMilli(), row.starts, row.tier, row.lane.Key, row.subject, row.item).Scan(&heldBy)
			if errors.Is(err, sql.ErrNoRows) {
				continue
			} else if err != nil {
				return err
			}
			if added++; row.item == nil {
				continue
			}
			held, err := offer(tx, watches, r, row.subject, heldBy, now.Add(row.lane.Quiet))
			if err != nil {
				return err
			}
			if !held {
				lanes[row.lane.Key] = row.lane
			}
		}
		for _, lane := range lanes {
			if err := lane.extend(tx, now); err != nil {
				return err
			}
		}
		return nil
	})
	return added, err
}

// A row is the columns that come from a record's content.
type row struct {
	lane    Lane
	subject string
	tier    brief.Tier
	starts  int64
	item    any
}

func (w *row) fill(r Record) {
	key, _ := brief.Subject(r.Item)
	w.subject, w.tier = hash(key), brief.CanWait
	if groups := brief.Correlate([]intake.Item{r.Item}); len(groups) > 0 {
		w.tier = groups[0].Tier
	}
	if !r.Starts.IsZero() {
		w.starts = r.Starts.UnixMilli()
	}
	r.Time = time.Time{} // a later report of the same thing is no change
	w.item = store.JSON{V: r}
}

func (s *Store) records(ctx context.Context, rest string, args ...any) ([]Record, error) {
	return store.All(ctx, s.db, func(r *Record) []any { return []any{store.JSON{V: r}, &r.Seq, &r.Holds, store.Time(&r.Time)} },
		`SELECT item, seq, holds, time FROM digest_evidence WHERE item NOT NULL AND `+rest, args...)
}

// Get returns the records with some ids that are still kept, oldest first.
func (s *Store) Get(ctx context.Context, ids []string) ([]Record, error) {
	return s.records(ctx, `id IN (SELECT value FROM json_each(?)) ORDER BY seq`, store.JSON{V: ids})
}

// BySeq returns the records that are still kept and unchanged, in the order given.
func (s *Store) BySeq(ctx context.Context, seqs []int64) ([]Record, error) {
	return s.records(ctx, `seq IN (SELECT value FROM json_each(?1)) ORDER BY (SELECT key FROM json_each(?1) WHERE value = seq)`, store.List(seqs))
}

// Recent returns the newest records since a time, of one source or with "" of all.
func (s *Store) Recent(ctx context.Context, source string, since time.Time, limit int) ([]Record, error) {
	return s.records(ctx, `?1 IN ('', source) AND time >= ?2 ORDER BY seq DESC LIMIT ?3`, source, since.UnixMilli(), limit)
}

// Backlog counts the readable records that are unseen.
func (s *Store) Backlog(ctx context.Context, now time.Time) (n int, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT count(*) FROM digest_evidence WHERE seen = 0 AND item NOT NULL AND starts <= ?`,
		now.Add(horizon).UnixMilli()).Scan(&n)
	return n, err
}

// MarkSeen marks records by their Seq, so one that has changed meanwhile stays unseen.
func MarkSeen(tx *sql.Tx, seqs []int64) error {
	if _, err := tx.Exec(`UPDATE digest_evidence SET seen = 1 WHERE seq IN (SELECT value FROM json_each(?))`, store.List(seqs)); err != nil {
		return err
	}
	return dropIdle(tx)
}

// MarkAllSeen ends every wait but those for appointments.
func MarkAllSeen(tx *sql.Tx) error {
	if _, err := tx.Exec(`UPDATE digest_evidence SET seen = 1 WHERE seen = 0`); err != nil {
		return err
	}
	return dropIdle(tx)
}

// dropIdle ends the waits that have nothing left to wait for.
func dropIdle(tx *sql.Tx) error {
	_, err := tx.Exec(`DELETE FROM digest_watches AS w WHERE NOT EXISTS (SELECT 1 FROM digest_evidence WHERE watch = w.id AND (seen = 0 OR starts > 0));
		DELETE FROM digest_lanes WHERE lane != 'postponed' AND lane NOT IN (SELECT lane FROM digest_evidence WHERE seen = 0 AND item NOT NULL)`)
	return err
}

// Prune deletes what is from before a time, and whatever is past limit records.
// Those come from the largest source, so a flood pushes out nothing but itself.
func Prune(tx *sql.Tx, before time.Time, limit int) error {
	if _, err := tx.Exec(`DELETE FROM digest_evidence WHERE max(time, starts) < ?`, before.UnixMilli()); err != nil {
		return err
	}
	for {
		var source string
		var size, total int
		err := tx.QueryRow(`SELECT source, count(*), sum(count(*)) OVER () FROM digest_evidence GROUP BY source ORDER BY 2 DESC LIMIT 1`).Scan(&source, &size, &total)
		if errors.Is(err, sql.ErrNoRows) || err == nil && total <= limit {
			return dropIdle(tx)
		} else if err != nil {
			return err
		}
		from, excess := `source = ?1`, min(total-limit, size/2)
		if size*100 < total { // a flood under many names
			from, excess = `?1 NOT NULL`, total-limit
		}
		if _, err := tx.Exec(`DELETE FROM digest_evidence WHERE seq IN
			(SELECT seq FROM digest_evidence WHERE `+from+` ORDER BY seen DESC, item NOT NULL, tier DESC, seq LIMIT ?2)`, source, max(excess, 1)); err != nil {
			return err
		}
	}
}

// Open returns the ids of what a source reported that is unseen, or still to come.
func (s *Store) Open(ctx context.Context, source string, now time.Time) ([]string, error) {
	return store.All(ctx, s.db, func(id *string) []any { return []any{id} },
		`SELECT id FROM digest_evidence WHERE source = ? AND fed AND (seen = 0 OR starts > ?)`, source, now.UnixMilli())
}

// Delete deletes some records, and the waits that were for them.
func Delete(tx *sql.Tx, ids []string) error {
	if _, err := tx.Exec(`DELETE FROM digest_evidence WHERE id IN (SELECT value FROM json_each(?))`, store.JSON{V: ids}); err != nil {
		return err
	}
	return dropIdle(tx)
}

// DeleteAll deletes every record and every wait.
func DeleteAll(tx *sql.Tx) error {
	_, err := tx.Exec(`DELETE FROM digest_evidence; DELETE FROM digest_watches; DELETE FROM digest_lanes`)
	return err
}
