// Package archive keeps finished digests, and what the user did with their entries.
package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/brief"
	"otomo/internal/digest/intake"
	"otomo/internal/store"
)

// How many digests are kept, and for how long. One with a snoozed entry stays.
const (
	maxDigests = 100
	maxAge     = 30 * 24 * time.Hour
)

// A Digest is a stored digest.
type Digest struct {
	ID               int64
	Created, Updated time.Time
	// Read is when it was, in Unix milliseconds, or 0.
	Read int64
	// Conversation is set when it is about one chat alone, and so may be refreshed.
	Conversation string
	// Sources are all that its writer saw.
	Sources []string
	Head
	Entries []Entry
}

// A Head is the part of a digest that is not its entries. The names are a file format.
type Head struct {
	Title    string        `json:"title"`
	Trigger  string        `json:"trigger"`
	Template string        `json:"template"`
	Writer   string        `json:"writer"`
	Notes    []string      `json:"notes,omitempty"`
	More     []brief.Count `json:"more,omitempty"`
	Counts   []brief.Count `json:"counts,omitempty"`
	// Left are the Seqs of the most pressing of More. Carried counts those that wait for the next digest.
	Left    []int64 `json:"left,omitempty"`
	Carried int     `json:"carried,omitempty"`
	// Needs is how many things needed the user, if Title counts them.
	Needs int `json:"needs,omitempty"`
}

// An Entry is a stored entry.
type Entry struct {
	ID, Digest int64
	Done       bool
	// Snoozed is when it comes back, in Unix milliseconds, or 0.
	Snoozed  int64
	Feedback api.Mark
	Content
}

// Content is what an entry says, and what it rests on. The names are a file format.
type Content struct {
	brief.Entry
	Section string `json:"section"`
	// Label names its subject.
	Label string `json:"label"`
	// Cited are the newest of its evidence. They outlast the evidence's text.
	Cited []Cited `json:"cited"`
	// From says of each source that it cites whether that was fed.
	From map[string]bool `json:"from"`
	// Untold and Suspect are set if any of its evidence is.
	Untold  bool `json:"untold,omitempty"`
	Suspect bool `json:"suspect,omitempty"`
	// Needs is set if it needs the user.
	Needs bool `json:"needs,omitempty"`
	// Quotes is set when the built-in writer made it, from the evidence's own words.
	Quotes bool `json:"quotes,omitempty"`
}

// Cited is where a piece of evidence came from.
type Cited struct {
	ID     string        `json:"id"`
	Source string        `json:"source"`
	Name   string        `json:"name"`
	Time   time.Time     `json:"time"`
	Open   intake.Target `json:"open,omitzero"`
}

// Evidence returns the ids of all that d cites.
func (d *Digest) Evidence() (ids []string) {
	for _, e := range d.Entries {
		ids = append(ids, e.Evidence...)
	}
	return ids
}

// SourcesOf lists the sources that an entry's words may come from.
func (d *Digest) SourcesOf(e Entry) []string {
	if e.Quotes {
		return slices.Sorted(maps.Keys(e.From))
	}
	return d.Sources
}

// Marked reports whether the user has said anything of the entry.
func (e Entry) Marked() bool { return e.Done || e.Snoozed != 0 || e.Feedback != "" }

// A Store holds the digests.
type Store struct{ db *store.DB }

// New returns the Store in db.
func New(db *store.DB) *Store { return &Store{db} }

// Save adds a digest, or replaces the one with its ID, and sets the ids in it.
func Save(tx *sql.Tx, d *Digest) error {
	if err := Delete(tx, d.ID); err != nil {
		return err
	}
	if err := tx.QueryRow(`INSERT INTO digests VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?) RETURNING id`,
		d.ID, d.Created.UnixMilli(), d.Updated.UnixMilli(), d.Read, d.Conversation, store.JSON{V: d.Sources}, store.JSON{V: d.Head}).Scan(&d.ID); err != nil {
		return err
	}
	for i := range d.Entries {
		e := &d.Entries[i]
		e.Digest = d.ID
		if err := tx.QueryRow(`INSERT INTO digest_entries VALUES (nullif(?, 0), ?, ?, ?, ?, ?) RETURNING id`,
			e.ID, d.ID, e.Done, e.Snoozed, e.Feedback, store.JSON{V: e.Content}).Scan(&e.ID); err != nil {
			return err
		}
	}
	return nil
}

// List returns every digest without its entries, newest first.
func (s *Store) List(ctx context.Context) ([]Digest, error) {
	return store.All(ctx, s.db, func(d *Digest) []any {
		return []any{&d.ID, store.Time(&d.Created), store.Time(&d.Updated), &d.Read, &d.Conversation, store.JSON{V: &d.Sources}, store.JSON{V: &d.Head}}
	}, `SELECT id, created, updated, read, conversation, sources, head FROM digests ORDER BY id DESC`)
}

// Progress is how far the user has got with a digest.
type Progress struct {
	// Lead is the first headline that is neither done nor snoozed, if any.
	Lead string
	// Open counts the entries that are neither, and Settled the others that had needed the user.
	Entries, Open, Settled int
}

// Progress returns that of each digest, by id.
func (s *Store) Progress(ctx context.Context) (all map[int64]Progress, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT json_group_object(CAST(digest AS TEXT), json_object('Entries', entries, 'Open', open, 'Settled', settled,
		  'Lead', (SELECT content ->> 'headline' FROM digest_entries WHERE id = first)))
		FROM (SELECT digest, count(*) AS entries, sum(done + snoozed = 0) AS open, min(id) FILTER (WHERE done + snoozed = 0) AS first,
		  count(*) FILTER (WHERE done + snoozed > 0 AND content ->> 'needs') AS settled FROM digest_entries GROUP BY digest)`).Scan(store.JSON{V: &all})
	return all, err
}

// Get returns a digest with its entries. The id 0 means the newest.
func (s *Store) Get(ctx context.Context, id int64) (*Digest, error) {
	all, err := s.List(ctx)
	if err != nil {
		return nil, err
	}
	for _, d := range all {
		if d.ID == id || id == 0 {
			return &d, s.Fill(ctx, &d)
		}
	}
	if id == 0 {
		return nil, errors.New("there is no digest yet; `otomo digest` makes one")
	}
	return nil, fmt.Errorf("there is no digest %d; `otomo digest list` lists them", id)
}

// Fill reads a digest's entries.
func (s *Store) Fill(ctx context.Context, d *Digest) (err error) {
	d.Entries, err = s.entries(ctx, `digest = ?`, d.ID)
	return err
}

// Entry returns one entry.
func (s *Store) Entry(ctx context.Context, id int64) (Entry, error) {
	found, err := s.entries(ctx, `id = ?`, id)
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("there is no entry %d; `otomo digest show` puts a number before each", id)
	}
	return append(found, Entry{})[0], err
}

// Snoozed returns the entries that are.
func (s *Store) Snoozed(ctx context.Context) ([]Entry, error) { return s.entries(ctx, `snoozed > 0`) }

func (s *Store) entries(ctx context.Context, where string, args ...any) ([]Entry, error) {
	return store.All(ctx, s.db, func(e *Entry) []any {
		return []any{&e.ID, &e.Digest, &e.Done, &e.Snoozed, &e.Feedback, store.JSON{V: &e.Content}}
	}, `SELECT id, digest, done, snoozed, feedback, content FROM digest_entries WHERE `+where+` ORDER BY id`, args...)
}

// Mark saves an entry's Done, Snoozed and Feedback.
func Mark(tx *sql.Tx, e Entry) error {
	_, err := tx.Exec(`UPDATE digest_entries SET done = ?, snoozed = ?, feedback = ? WHERE id = ?`, e.Done, e.Snoozed, e.Feedback, e.ID)
	return err
}

// MarkRead marks one digest read, or with 0 all of them.
func MarkRead(tx *sql.Tx, id int64, now time.Time) error {
	_, err := tx.Exec(`UPDATE digests SET read = ? WHERE read = 0 AND ? IN (0, id)`, now.UnixMilli(), id)
	return err
}

// Wake ends an entry's snooze, and makes its digest unread.
func Wake(tx *sql.Tx, e Entry) error {
	e.Snoozed = 0
	if err := Mark(tx, e); err != nil {
		return err
	}
	_, err := tx.Exec(`UPDATE digests SET read = 0 WHERE id = ?`, e.Digest)
	return err
}

// Delete deletes one digest.
func Delete(tx *sql.Tx, id int64) error {
	_, err := tx.Exec(`DELETE FROM digests WHERE id = ?`, id)
	return err
}

// DeleteAll deletes every digest.
func DeleteAll(tx *sql.Tx) error {
	_, err := tx.Exec(`DELETE FROM digests`)
	return err
}

// Prune deletes the digests that are too old or too many.
func Prune(tx *sql.Tx, now time.Time) error {
	_, err := tx.Exec(`DELETE FROM digests WHERE (updated < ? OR id <= (SELECT id FROM digests ORDER BY id DESC LIMIT 1 OFFSET ?))
		AND id NOT IN (SELECT digest FROM digest_entries WHERE snoozed > 0)`, now.Add(-maxAge).UnixMilli(), maxDigests)
	return err
}
