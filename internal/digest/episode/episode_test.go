package episode_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/episode"
	"otomo/internal/store"
	"otomo/internal/testenv"
)

var now = time.Date(2027, 3, 22, 10, 0, 0, 0, time.UTC)

// hourly returns a memory with an episode for each of the last 1,000 hours.
func hourly(t *testing.T) (*episode.Store, *store.DB) {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	testenv.Must(t, err)
	t.Cleanup(func() { db.Close() })
	testenv.Must(t, db.Write(t.Context(), func(tx *sql.Tx) error {
		for age := 999; age >= 0; age-- {
			e := api.Episode{Kind: []string{episode.Digest, episode.Evidence}[age%2], Subject: fmt.Sprint("s", age%7), Label: "Ledger", Summary: fmt.Sprint("build n", age, "x")}
			testenv.Must(t, episode.Add(tx, now.Add(-time.Duration(age)*time.Hour), episode.Episode{Episode: e}))
		}
		return nil
	}))
	return episode.New(db), db
}

func TestTheCoverIsFineForTheLastHoursAndCoarsensAsTimePasses(t *testing.T) {
	memory, _ := hourly(t)
	cover := func(at time.Time, id string) (spans []episode.Span, total int) {
		spans, err := memory.Cover(t.Context(), at, id)
		testenv.Must(t, err)
		for _, s := range spans {
			total += s.Episodes
		}
		return spans, total
	}
	spans, total := cover(now, "")
	oldest := spans[len(spans)-1]
	if len(spans) != 24 || total != 1000 || spans[0].Episodes > 3 || oldest.Episodes < 100 {
		t.Errorf("%+v", spans)
	}
	if halves, total := cover(now, oldest.ID); len(halves) != 2 || total != oldest.Episodes {
		t.Errorf("%+v opens into %+v", oldest, halves)
	}
	if later, _ := cover(now.AddDate(0, 0, 14), ""); later[0].Episodes < 5*spans[0].Episodes {
		t.Errorf("a fortnight later the newest span is %+v", later[0])
	}
}

func TestSearchPrefersTheRecentAndOldEpisodesAreDeletedByKind(t *testing.T) {
	memory, db := hourly(t)
	first := func(words string) string {
		found, err := memory.Find(t.Context(), now, api.TimelineQuery{Text: words, Limit: 5})
		testenv.Must(t, err)
		return append(found, episode.Episode{})[0].Summary
	}
	if got := first("builds") + ", " + first("ledger n901x"); got != "build n0x, build n901x" {
		t.Error(got)
	}
	testenv.Must(t, db.Write(t.Context(), func(tx *sql.Tx) error { return episode.Decay(tx, now) }))
	if got := first("n901x") + ", " + first("n900x") + ", " + first("n101x"); got != ", build n900x, build n101x" {
		t.Error(got)
	}
}
