package activity

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"otomo/internal/config"
	"otomo/internal/testenv"
)

func newLog(t *testing.T) *Log {
	return New(t.TempDir(), func() config.Log { return config.Default().Log })
}

func TestTheLogRotatesAndLosesNoRecentLine(t *testing.T) {
	l := newLog(t)
	for i := range 3000 {
		l.Append(Entry{Tool: fmt.Sprint(i), Args: slices.Repeat([]string{strings.Repeat("x", 100)}, 8)})
	}
	for _, path := range l.files() {
		if info, err := os.Stat(path); err != nil || info.Size() > 1<<20 || info.Mode() != 0o600 {
			t.Fatalf("%s: %v, %v", path, info, err)
		}
	}
	entries, err := l.Tail(1500)
	if err != nil || len(entries) != 1500 || entries[0].Tool != "1500" || entries[1499].Tool != "2999" {
		t.Errorf("%d entries, %v", len(entries), err)
	}
}

func TestArgumentsAreRedactedAndCutShort(t *testing.T) {
	l := newLog(t)
	straddling := strings.Repeat("x", 105) + " ghp_" + strings.Repeat("a", 36)
	l.Append(Entry{Args: []string{"--password", "hunter2", "a\x1b", straddling, strings.Repeat("y", 500)}})
	entries, _ := l.Tail(1)
	want := []string{"--password", "[redacted]", "a<U+001B>", straddling[:106] + "[redacted]", strings.Repeat("y", 119) + "…"}
	if !slices.Equal(entries[0].Args, want) {
		t.Errorf("got %q", entries[0].Args)
	}
}

func TestATornLineCostsOnlyItself(t *testing.T) {
	l := newLog(t)
	testenv.Must(t, os.WriteFile(l.files()[0], []byte(`{"ts":"2027-01-0`), 0o600))
	l.Append(Entry{Tool: "notify", Args: []string{"private"}})
	l.Append(Entry{Tool: "osd", Args: []string{"public"}})
	testenv.Must(t, l.Purge(func(e Entry) bool { return e.Tool == "notify" }))
	if entries, _ := l.Tail(5); len(entries) != 2 || entries[0].Args != nil || entries[1].Args[0] != "public" {
		t.Errorf("got %+v", entries)
	}
}

func TestSeparateWritersLoseNothingToAPurge(t *testing.T) {
	dir := t.TempDir()
	open := func() *Log { return New(dir, func() config.Log { return config.Default().Log }) }
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for i := range 50 {
				if open().Append(Entry{Tool: "t"}); i%10 == 0 {
					if err := open().Purge(func(Entry) bool { return true }); err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
	wg.Wait()
	if entries, err := open().Tail(0); len(entries) != 200 {
		t.Errorf("%d entries are left of 200: %v", len(entries), err)
	}
}
