package memory

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/store"
	"otomo/internal/testenv"
)

func open(t testing.TB, purge func(context.Context, api.Fact) error) *Store {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "otomo.db"))
	testenv.Must(t, err)
	t.Cleanup(func() { db.Close() })
	return New(db, purge)
}

func save(t testing.TB, s *Store, scope api.FactScope, project, text string) api.Fact {
	t.Helper()
	f, _, err := s.Remember(t.Context(), api.Fact{Scope: scope, Project: project, Text: text, Caller: "user", Turn: "t1"})
	testenv.Must(t, err)
	return f
}

func texts(facts []api.Fact, err error) string {
	if err != nil {
		return err.Error()
	}
	var all []string
	for _, f := range facts {
		all = append(all, f.Text)
	}
	return strings.Join(all, ", ")
}

func TestCheckRefusesCredentialsButNotTalkOfThem(t *testing.T) {
	for fact, want := range map[string]string{
		" \n":                                   "empty",
		strings.Repeat("語", maxFact+1):          "shorten",
		"my wifi password is hunter2":           "password manager",
		"API_KEY=abc123":                        "password manager",
		"use ghp_" + strings.Repeat("a1B2", 9):  "password manager",
		"db: postgres://me:hunter2@example.org": "password manager",
		"My password manager is 1Password":      "<nil>",
		"The password is stored in Bitwarden":   "<nil>",
		"The API key is in ~/.env":              "<nil>",
		"My secretary is Ana":                   "<nil>",
		strings.Repeat("語", maxFact):            "<nil>",
	} {
		if _, err := Check(fact); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.50q: %v, want %s", fact, err, want)
		}
	}
}

func TestAFactIsKeptOncePerPlace(t *testing.T) {
	s := open(t, nil)
	first := save(t, s, api.PersonalFact, "/ignored", " Likes\r\ntea\x1b ")
	if again := save(t, s, api.PersonalFact, "", "likes TEA."); again != first || first.Text != "Likes tea" {
		t.Errorf("saved %+v, then %+v", first, again)
	}
	save(t, s, api.ProjectFact, "/a", "likes tea")
	save(t, s, api.ProjectFact, "/b", "tea time")
	for want, places := range map[string][]Place{
		"tea time, likes tea, Likes tea": nil,
		"likes tea":                      {{api.ProjectFact, "/a"}},
		"tea time, Likes tea":            {{Scope: api.PersonalFact}, {api.ProjectFact, "/b"}},
		"":                               {{Scope: api.DigestFact}},
	} {
		if listed, found := texts(s.List(t.Context(), 0, places...)), texts(s.Search(t.Context(), "tea", 0, places...)); listed != want || found != want {
			t.Errorf("%v lists %q and finds %q, want %q", places, listed, found, want)
		}
	}
	for _, scope := range []api.FactScope{"", "other", api.ProjectFact} {
		if _, _, err := s.Remember(t.Context(), api.Fact{Scope: scope, Text: "x"}); err == nil {
			t.Errorf("scope %q without a project was accepted", scope)
		}
	}
}

func TestAFactStaysUntilItsCopiesArePurged(t *testing.T) {
	var purged api.Fact
	failure := errors.New("disk full")
	s := open(t, func(_ context.Context, f api.Fact) error { purged = f; return failure })
	fact := save(t, s, api.PersonalFact, "", "likes tea")
	if _, err := s.Forget(t.Context(), fact.ID); !errors.Is(err, failure) || purged != fact {
		t.Errorf("got %v, after purging %+v", err, purged)
	}
	failure = nil
	_, err := s.Forget(t.Context(), fact.ID)
	testenv.Must(t, err)
	if _, err := s.Get(t.Context(), fact.ID); !errors.Is(err, ErrNotFound) {
		t.Errorf("after forgetting: %v", err)
	}
}

func TestRecentIsBoundedFairAndCurrent(t *testing.T) {
	s := open(t, nil)
	want := func(want string) {
		t.Helper()
		if got := texts(s.Recent(t.Context(), "/a", 6)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	want("")
	local := save(t, s, api.ProjectFact, "/a", "a1")
	save(t, s, api.ProjectFact, "/b", "b1")
	save(t, s, api.DigestFact, "", "d1")
	for _, text := range []string{"p1", "p2", "p3", "too long"} {
		save(t, s, api.PersonalFact, "", text)
	}
	want("a1, p2, p3")
	testenv.Must(t, s.Retract(t.Context(), local.ID))
	want("p1, p2, p3")
}

func BenchmarkRecent(b *testing.B) {
	s := open(b, nil)
	for i := range 200 {
		save(b, s, api.PersonalFact, "", fmt.Sprint("fact number ", i))
	}
	for b.Loop() {
		_, err := s.Recent(b.Context(), "/a", 2000)
		testenv.Must(b, err)
	}
}
