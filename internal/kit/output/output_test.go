package output

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"otomo/internal/testenv"
)

func save(t *testing.T, s *Store, whole string) string {
	t.Helper()
	id, err := s.Save("make", whole, "x")
	testenv.Must(t, err)
	return id
}

func age(t *testing.T, s *Store, id string, by time.Duration) {
	t.Helper()
	testenv.Must(t, os.Chtimes(filepath.Join(s.dir, id), time.Time{}, time.Now().Add(-by)))
}

func TestAnOutputComesBackExactButForCredentials(t *testing.T) {
	s := New(filepath.Join(t.TempDir(), "state"))
	token := "ghp_" + strings.Repeat("a", 36)
	id, err := s.Save("deploy --password hunter2\nmake", "1%\r2%\r\n\xff token: unexpected\n"+token, "")
	testenv.Must(t, err)
	e, err := s.Get(strings.ToUpper(id))
	testenv.Must(t, err)
	if e.Text != "1%\r2%\r\n\xff token: unexpected\n[redacted]" || e.Command != "deploy --password [redacted]\nmake" {
		t.Errorf("got %+v", e)
	}
	for name, want := range map[string]os.FileMode{".": 0o700, id: 0o600, "savings.json": 0o600} {
		if info, err := os.Stat(filepath.Join(s.dir, name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestBadIDsSayWhatIsWrong(t *testing.T) {
	s := New(t.TempDir())
	damaged := save(t, s, "text")
	testenv.Must(t, os.Truncate(filepath.Join(s.dir, damaged), 5))
	for id, want := range map[string]string{"../../x1": "not an output's id", "savings.json": "not an output's id", "0123abcd": "seven days", damaged: "damaged"} {
		if _, err := s.Get(id); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", id, err)
		}
	}
}

func TestOutputsExpireAndTheSavingsStay(t *testing.T) {
	s := New(t.TempDir())
	old, young := save(t, s, "0123456789"), save(t, s, "01234")
	age(t, s, old, lifetime+time.Hour)
	age(t, s, young, lifetime-time.Hour)
	if _, err := s.Get(old); err == nil {
		t.Error("the old output is still there")
	}
	if recent := s.Recent(9); len(recent) != 1 || recent[0].ID != young {
		t.Errorf("left %+v", recent)
	}
	if total, err := s.Savings(); err != nil || total.Outputs != 2 || total.Bytes != 15 || total.Shown != 2 {
		t.Errorf("saved %+v, %v", total, err)
	}
}

func TestTheOldestGoPastALimit(t *testing.T) {
	s := New(t.TempDir())
	if _, err := s.Save("yes", strings.Repeat("y", maxBytes+1), ""); err == nil {
		t.Error("kept an output past the limit")
	}
	big := save(t, s, "big")
	testenv.Must(t, os.Truncate(filepath.Join(s.dir, big), maxTotal))
	age(t, s, big, 2*time.Hour)
	first := save(t, s, "first")
	if n := len(s.Recent(9)); n != 1 {
		t.Errorf("%d are left past the total size", n)
	}
	age(t, s, first, time.Hour)
	for range maxFiles {
		save(t, s, "more")
	}
	if _, err := s.Get(first); err == nil || len(s.Recent(2*maxFiles)) != maxFiles {
		t.Errorf("%d are left, and the first gives %v", len(s.Recent(2*maxFiles)), err)
	}
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	dir := t.TempDir()
	var wg sync.WaitGroup
	for i := range 32 {
		wg.Go(func() {
			whole := strings.Repeat("x", i+1)
			id, err := New(dir).Save("make", whole, "")
			if e, _ := New(dir).Get(id); err != nil || e.Text != whole {
				t.Errorf("writer %d read %q, %v", i, e.Text, err)
			}
		})
	}
	wg.Wait()
	if total, err := New(dir).Savings(); err != nil || total.Outputs != 32 || total.Bytes != 32*33/2 {
		t.Errorf("saved %+v, %v", total, err)
	}
}
