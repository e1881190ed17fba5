package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// An Index searches text in any script. The schema gives it four parts:
//
//	NAME_source  a view of id, text and place; a search can be held to some places
//	NAME_queue   the ids whose text came, changed or went, noted by triggers
//	NAME_terms   an FTS5 table of each text's words, as this package splits them
//	NAME_words   its vocabulary
//
// Indexing costs more than writing, so it waits in the queue for [Index.Sync]
// or a search. A crash in between loses nothing.
type Index struct {
	db   *DB
	name string
}

// Index returns the index whose parts begin with name.
func (db *DB) Index(name string) *Index { return &Index{db: db, name: name} }

func (x *Index) sql(query string) string { return strings.ReplaceAll(query, "NAME", x.name) }

// Sync works off the queue.
func (x *Index) Sync(ctx context.Context) error {
	// Past this many rows, building afresh is quicker than erasing each in place.
	const manyStale = 300
	type backlog struct{ queued, stale int }
	counts, err := All(ctx, x.db, func(b *backlog) []any { return []any{&b.queued, &b.stale} },
		x.sql(`SELECT count(*), count(t.id) FROM NAME_queue LEFT JOIN NAME_terms_content t USING (id)`))
	if err != nil || counts[0].queued == 0 {
		return err
	}
	const drop = `DELETE FROM NAME_terms WHERE rowid IN NAME_queue;`
	return x.db.Write(ctx, func(tx *sql.Tx) error {
		script := drop
		if counts[0].stale > manyStale {
			script = `INSERT INTO NAME_terms (NAME_terms, rank) VALUES ('secure-delete', 0);` + drop + rebuild +
				`INSERT INTO NAME_terms (NAME_terms, rank) VALUES ('secure-delete', 1);`
		}
		if _, err := tx.Exec(x.sql(script)); err != nil {
			return err
		}
		if err := x.addQueued(tx); err != nil {
			return err
		}
		_, err := tx.Exec(x.sql(`DELETE FROM NAME_queue`))
		return err
	})
}

const rebuild = `INSERT INTO NAME_terms (NAME_terms) VALUES ('rebuild');`

func (x *Index) addQueued(tx *sql.Tx) error {
	insert, err := tx.Prepare(x.sql(`INSERT INTO NAME_terms (rowid, terms) VALUES (?, ?)`))
	if err != nil {
		return err
	}
	defer insert.Close()
	rows, err := tx.Query(x.sql(`SELECT id, text, place FROM NAME_queue CROSS JOIN NAME_source USING (id)`))
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var id int64
		var text, place string
		if err := rows.Scan(&id, &text, &place); err != nil {
			return err
		}
		if _, err := insert.Exec(id, termsOf(text, place)); err != nil {
			return err
		}
	}
	return rows.Err()
}

// termsOf lists the stems of a text's distinct words, with a space on both sides
// of each. A text with a place has each again behind that place's tag, so that a
// search in one place never reads the rows of another.
func termsOf(text, place string) string {
	var stems []string
	seen := map[string]bool{}
	for w := range words(text) {
		if !seen[w.text] {
			seen[w.text] = true
			stems = append(stems, stem(w.text))
		}
	}
	terms := " " + strings.Join(stems, " ") + " "
	if place != "" {
		tag := placeTag(place)
		terms += tag + strings.Join(stems, " "+tag)
	}
	return terms
}

// placeTag begins with a sign that no word holds.
func placeTag(place string) string {
	sum := sha256.Sum256([]byte(place))
	return fmt.Sprintf("§%x", sum[:6])
}

// Scrub is [DB.Scrub] for deleted text that was indexed.
func (x *Index) Scrub(ctx context.Context) error {
	if err := x.Sync(ctx); err != nil {
		return err
	}
	// FTS5 finds a page by the start of its first word, and keeps that key when
	// the word is erased. A key is one marker byte, then the letters.
	var leftover bool
	err := x.db.QueryRowContext(ctx, x.sql(`SELECT EXISTS (SELECT 1 FROM NAME_terms_idx page WHERE length(term) > 4
		AND NOT EXISTS (SELECT 1 FROM NAME_words w WHERE w.term >= CAST(substr(page.term, 2) AS TEXT)
		  AND w.term <= substr(page.term, 2) || x'ff'))`)).Scan(&leftover)
	if leftover {
		_, err = x.db.ExecContext(ctx, x.sql(rebuild))
	}
	return errors.Join(err, x.db.Scrub(ctx))
}
