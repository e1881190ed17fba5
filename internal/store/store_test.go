package store

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"otomo/internal/testenv"
)

func open(t testing.TB) (*DB, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "odd ?#% name.db")
	db, err := Open(t.Context(), path)
	testenv.Must(t, err)
	t.Cleanup(func() { db.Close() })
	return db, path
}

func TestTheFilesAreClosedToOtherUsers(t *testing.T) {
	_, path := open(t)
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if info, err := os.Stat(path + suffix); err != nil || info.Mode() != 0o600 {
			t.Errorf("%q: %v, %v", suffix, info, err)
		}
	}
}

func TestAFileThatWeCannotReadIsNamedAndLeftAlone(t *testing.T) {
	db, path := open(t)
	_, err := db.Exec("PRAGMA user_version = 999")
	testenv.Must(t, errors.Join(err, db.Close()))
	if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), "update Otomo") {
		t.Errorf("a newer file: %v", err)
	}
	junk := strings.Repeat("junk", 500)
	testenv.Must(t, os.WriteFile(path, []byte(junk), 0o600))
	_, err = Open(t.Context(), path)
	if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), path) || string(after) != junk {
		t.Errorf("a damaged file: %v", err)
	}
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	db, _ := open(t)
	failure := errors.New("stop")
	err := db.Write(t.Context(), func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO fact_queue VALUES (1)`)
		return errors.Join(err, failure)
	})
	rows, _ := All(t.Context(), db, func(id *int) []any { return []any{id} }, `SELECT id FROM fact_queue`)
	if !errors.Is(err, failure) || len(rows) > 0 {
		t.Errorf("got %v, and the rows %v", err, rows)
	}
}
