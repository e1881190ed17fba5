package evidence

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"otomo/internal/store"
)

// Notice is how long before an appointment its review is.
const Notice = 15 * time.Minute

// A Watch holds evidence back for a next review.
type Watch struct {
	ID int64
	// Key is equal for holds that share one watch.
	Key string
	// Label is empty when whatever matches a rule may join it.
	Label, Reason string
	Due           time.Time
	// Span is the longest that it waits. It is zero for an appointment's.
	Span time.Duration
	// OnRelated and OnChange end it early: more on one of its subjects, or a change to what it holds.
	OnRelated, OnChange bool
	Hidden              bool
	// Sources are all that Label and Reason may come from.
	Sources []string

	// Held counts what it holds, by the name of its source. [Store.Watches] sets it.
	Held map[string]int

	subjects map[string]bool
}

// Watches lists the watches, the soonest first.
func (s *Store) Watches(ctx context.Context) ([]Watch, error) {
	return store.All(ctx, s.db, func(w *Watch) []any {
		return []any{&w.ID, &w.Label, &w.Reason, store.Time(&w.Due), &w.Span, &w.OnRelated, &w.OnChange, &w.Hidden, store.JSON{V: &w.Held}, store.JSON{V: &w.subjects}}
	}, `SELECT id, label, reason, due, span * 1000000, on_related, on_change, hidden,
	      (SELECT json_group_object(name, n) FROM (SELECT name, count(*) AS n FROM digest_evidence WHERE watch = w.id GROUP BY name)),
	      (SELECT json_group_object(subject, json('true')) FROM (SELECT DISTINCT subject FROM digest_evidence WHERE watch = w.id AND w.on_related))
	    FROM digest_watches w ORDER BY due`)
}

// Hold puts records under a watch. If there is one with its Key, they join it and its time stands.
func Hold(tx *sql.Tx, w Watch, records []Record) error {
	id, err := w.save(tx, `UPDATE SET sources = (SELECT json_group_array(value) FROM
		(SELECT value FROM json_each(sources) UNION SELECT value FROM json_each(excluded.sources)))`)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(`UPDATE digest_evidence SET watch = ?, holds = holds + 1 WHERE seq IN (SELECT value FROM json_each(?))`, id, store.List(Seqs(records))); err != nil {
		return err
	}
	return dropIdle(tx)
}

func (w Watch) save(tx *sql.Tx, onConflict string) (id int64, err error) {
	err = tx.QueryRow(`INSERT INTO digest_watches (subject, due, span, on_related, on_change, sources, label, reason)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (subject) DO `+onConflict+` RETURNING id`,
		hash(w.Key), w.Due.UnixMilli(), w.Span.Milliseconds(), w.OnRelated, w.OnChange, store.JSON{V: w.Sources}, w.Label, w.Reason).Scan(&id)
	return id, err
}

// offer shows a new or changed record to the watches, and reports whether one
// holds it. A watch that waited for this is due at soon.
func offer(tx *sql.Tx, watches []Watch, r Record, subject string, heldBy int64, soon time.Time) (bool, error) {
	attach := func(id int64) (bool, error) {
		_, err := tx.Exec(`UPDATE digest_evidence SET watch = ? WHERE id = ?`, id, r.ID)
		return true, err
	}
	if !r.Starts.IsZero() {
		w := Watch{Key: "appointment:" + r.ID, Label: r.Title, Reason: "It starts soon after.", Due: r.Starts.Add(-Notice), Sources: []string{r.Source}}
		id, err := w.save(tx, `UPDATE SET due = excluded.due, label = excluded.label`)
		if err != nil {
			return false, err
		}
		return attach(id)
	}
	for _, w := range watches {
		if w.ID == heldBy && w.OnChange || heldBy == 0 && w.subjects[subject] {
			if _, err := tx.Exec(`UPDATE digest_watches SET due = min(due, ?) WHERE id = ?`, soon.UnixMilli(), w.ID); err != nil {
				return false, err
			}
			return attach(w.ID)
		}
	}
	return heldBy != 0, nil
}

// Hide hides or restores a watch's notice.
func Hide(tx *sql.Tx, id int64, hidden bool) error {
	return changeWatch(tx, id, `UPDATE digest_watches SET hidden = ?2 WHERE id = ?1`, hidden)
}

// Cancel ends a watch. What it held goes into the next digest, and is not held again.
func Cancel(tx *sql.Tx, id int64) error {
	if _, err := tx.Exec(`UPDATE digest_evidence SET holds = -1 WHERE watch = ?`, id); err != nil {
		return err
	}
	return changeWatch(tx, id, `DELETE FROM digest_watches WHERE id = ?`)
}

func changeWatch(tx *sql.Tx, id int64, change string, args ...any) error {
	result, err := tx.Exec(change, append([]any{id}, args...)...)
	if err != nil {
		return err
	}
	if n, _ := result.RowsAffected(); n == 0 {
		return fmt.Errorf("there is no next review %d; `otomo digest reviews` lists them", id)
	}
	return nil
}
