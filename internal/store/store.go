// Package store opens Otomo's one SQLite file, and keeps its schema current.
// It also holds the full-text search, [Index]. The packages that own the tables
// hold the other queries.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
)

// migrations are numbered from 001. One that was released is never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

// A DB is the open database.
type DB struct {
	*sql.DB

	prepared sync.Map // of *sql.Stmt, by query
}

// Open opens the file at path, creating or upgrading it as needed.
func Open(ctx context.Context, path string) (*DB, error) {
	// SQLite would make the file, and after it the WAL, readable by all.
	f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	f.Close()
	options := url.Values{"_txlock": {"immediate"}, "_pragma": {
		"busy_timeout(5000)", "journal_mode(WAL)", "synchronous(NORMAL)", "secure_delete(ON)", "foreign_keys(ON)",
	}}
	conn, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String())
	if err != nil {
		return nil, err
	}
	// One connection means one page cache, and no reader to hold up a checkpoint.
	conn.SetMaxOpenConns(1)
	db := &DB{DB: conn}
	// SQLite does not wait its turn when two processes switch a new file to WAL.
	for try := 0; try < 50 && isBusy(db.PingContext(ctx)); try++ {
		time.Sleep(20 * time.Millisecond)
	}
	if err := db.migrate(ctx); err != nil {
		db.Close()
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	return db, nil
}

func isBusy(err error) bool {
	const busy = 5
	return hasCode(err, busy)
}

// IsFull reports whether an error comes from a full disk.
func IsFull(err error) bool {
	const full, cannotGrowSharedMemory = 13, 4874
	return hasCode(err, full) || hasCode(err, cannotGrowSharedMemory)
}

// hasCode matches one of SQLite's result codes, primary or extended.
func hasCode(err error, code int) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && (failure.Code() == code || failure.Code()&0xff == code)
}

func (db *DB) migrate(ctx context.Context) error {
	var version int
	if err := db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	files, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	if version > len(files) {
		return fmt.Errorf("a newer Otomo wrote it (format %d; this one reads up to %d): update Otomo", version, len(files))
	}
	for i, file := range files[version:] {
		script, err := migrations.ReadFile("migrations/" + file.Name())
		if err != nil {
			return err
		}
		if err := db.Write(ctx, func(tx *sql.Tx) error {
			// Another process may have got here first.
			var now int
			if err := tx.QueryRow("PRAGMA user_version").Scan(&now); err != nil || now > version+i {
				return err
			}
			_, err := tx.Exec(fmt.Sprintf("%s\nPRAGMA user_version = %d", script, version+i+1))
			return err
		}); err != nil {
			return fmt.Errorf("migration %s: %w", file.Name(), err)
		}
	}
	return nil
}

// Write runs change in a transaction. Inside it, only tx may be used.
func (db *DB) Write(ctx context.Context, change func(tx *sql.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Prepared compiles a query once, and keeps it while the database is open.
// For use in [DB.Write], get it first and pass it to tx.Stmt.
func (db *DB) Prepared(ctx context.Context, query string) (*sql.Stmt, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	kept, ok := db.prepared.Load(query)
	if !ok {
		stmt, err := db.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		if kept, ok = db.prepared.LoadOrStore(query, stmt); ok {
			stmt.Close()
		}
	}
	return kept.(*sql.Stmt), nil
}

// Scrub empties the WAL, which still holds deleted rows. Call it after deleting
// what the user wants gone.
func (db *DB) Scrub(ctx context.Context) error {
	var busy, frames, moved int
	if err := db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved); err != nil {
		return err
	}
	if busy != 0 {
		return errors.New("another program has the database open, so deleted text may remain in its WAL")
	}
	return nil
}

// All runs a query and returns its rows. For each, columns says where they go.
// The query is kept compiled, so values belong in args.
func All[T any](ctx context.Context, db *DB, columns func(*T) []any, query string, args ...any) ([]T, error) {
	stmt, err := db.Prepared(ctx, query)
	if err != nil {
		return nil, err
	}
	// Watching ctx would cost two goroutines, which is more than most queries do.
	rows, err := stmt.Query(args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var row T
		if err := rows.Scan(columns(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// NewID returns a random id that is short enough to type.
func NewID() string { return strings.ToLower(rand.Text()[:10]) }

// Time returns a scan target that reads Unix milliseconds into t.
func Time(t *time.Time) sql.Scanner { return millis{t} }

type millis struct{ t *time.Time }

func (m millis) Scan(column any) error {
	n, ok := column.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", column)
	}
	*m.t = time.UnixMilli(n)
	return nil
}

// Limit turns a caller's limit, where 0 means none, into one for SQL.
func Limit(n int) int {
	if n <= 0 {
		return math.MaxInt32
	}
	return n
}
