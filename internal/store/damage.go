package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// IsDamaged reports whether an error comes from a damaged file.
func IsDamaged(err error) bool {
	const corrupt, notADatabase = 11, 26
	return hasCode(err, corrupt) || hasCode(err, notADatabase)
}

func condemnation(path string) string { return path + ".condemned" }

// Condemn has the next [OpenOrReplace] replace a file that opens, but is damaged further in.
func Condemn(path string) error { return os.WriteFile(condemnation(path), nil, 0o600) }

// SetAside lists the damaged files that have been replaced.
func SetAside(path string) []string {
	names, _ := fs.Glob(os.DirFS(filepath.Dir(path)), "damaged-*.db") // the pattern is valid
	for i, name := range names {
		names[i] = filepath.Join(filepath.Dir(path), name)
	}
	return names
}

// OpenOrReplace is [Open] for the file's one owner. A damaged file is moved,
// unchanged, to aside, and a new one gets the rows that can still be read.
func OpenOrReplace(ctx context.Context, path string) (db *DB, aside string, err error) {
	if _, err := os.Stat(condemnation(path)); err != nil {
		if db, err = Open(ctx, path); !IsDamaged(err) {
			return db, "", err
		}
	}
	aside = filepath.Join(filepath.Dir(path), "damaged-"+time.Now().Format("2006-01-02-")+NewID()+".db")
	// The log goes first, lest it be replayed into the new file.
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, "", fmt.Errorf("setting the damaged database aside: %w", err)
		}
	}
	os.Remove(condemnation(path))
	if db, err = Open(ctx, path); err != nil {
		return nil, "", err
	}
	if err := db.salvage(ctx, aside); err != nil {
		db.Close()
		return nil, "", fmt.Errorf("copying from the damaged database, now %s: %w", aside, err)
	}
	return db, aside, nil
}

// salvage copies the ordinary tables, parents first. Triggers queue their text for the indexes.
func (db *DB) salvage(ctx context.Context, damaged string) error {
	tables, err := All(ctx, db, func(name *string) []any { return []any{name} },
		`SELECT s.name FROM sqlite_schema s JOIN pragma_table_list l USING (name)
		 WHERE l.type = 'table' AND s.name NOT GLOB 'sqlite_*' AND s.name NOT GLOB '*_queue' ORDER BY s.rowid`)
	if err != nil {
		return err
	}
	from, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: damaged, RawQuery: "mode=ro&_pragma=writable_schema(ON)"}).String())
	if err != nil {
		return err
	}
	defer from.Close()
	return db.Write(ctx, func(tx *sql.Tx) error {
		for _, table := range tables {
			// Reading from both ends gets the rows on both sides of a bad page.
			if !copyRows(from, tx, table, "ASC") {
				copyRows(from, tx, table, "DESC")
			}
		}
		return nil
	})
}

// copyRows reports whether it read to the end. It skips a row that the new table refuses.
func copyRows(from *sql.DB, to *sql.Tx, table, order string) bool {
	rows, err := from.Query(`SELECT * FROM "` + table + `" ORDER BY 1 ` + order)
	if err != nil {
		return false
	}
	defer rows.Close()
	columns, _ := rows.Columns() // the rows are open
	insert, err := to.Prepare(fmt.Sprintf(`INSERT INTO "%s" ("%s") VALUES (?%s)`, table, strings.Join(columns, `", "`), strings.Repeat(", ?", len(columns)-1)))
	if err != nil {
		return false
	}
	defer insert.Close()
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() && rows.Scan(targets...) == nil {
		_, _ = insert.Exec(values...)
	}
	return rows.Err() == nil
}
