package omarchy_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"otomo/internal/desktop/omarchy"
	"otomo/internal/desktop/omarchy/omarchytest"
	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
)

// stubbed copies the real router, and of each command only its header.
func stubbed(t testing.TB) (*omarchy.Omarchy, *testenv.Bin) {
	commands := omarchytest.Real(t).Commands
	bin := testenv.NewBin(t)
	bin.Link("bash", "jq", "sort", "cut", "dirname", "cat")
	router, err := os.ReadFile(filepath.Join(filepath.Dir(commands[0].File), "omarchy"))
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(filepath.Join(bin.Dir, "omarchy"), router, 0o755))
	for _, c := range commands {
		script, err := os.ReadFile(c.File)
		testenv.Must(t, err)
		header := slices.DeleteFunc(strings.Split(string(script), "\n"), func(line string) bool { return !strings.HasPrefix(line, "# omarchy:") })
		bin.Script(c.Binary, strings.Join(header, "\n")+"\nprintf %s "+c.Binary+`; for arg; do printf '|%s' "$arg"; done`)
	}
	return omarchy.New(bin.Runner()), bin
}

func TestResolveAgreesWithTheRealRouter(t *testing.T) {
	o, bin := stubbed(t)
	r := registryOf(t, o)
	random := rand.New(rand.NewPCG(1, 2))
	extras := []string{"", "--help", "-h", "--", "x", "hybrid", "gpu", "set", "list", "a b", "../x"}
	for range 150 {
		c := r.Commands[random.IntN(len(r.Commands))]
		var words []string
		for i, word := range strings.Fields(c.Routes[random.IntN(len(c.Routes))])[1:] {
			if i > 0 && random.IntN(4) == 0 {
				words[len(words)-1] += []string{"-", "-", "-", " "}[random.IntN(4)] + word
			} else {
				words = append(words, word)
			}
		}
		for range random.IntN(3) {
			words = append(words, extras[random.IntN(len(extras))])
		}
		res, err := bin.Runner().Run(t.Context(), proc.Cmd{Argv: append([]string{"omarchy"}, words...)})
		testenv.Must(t, err)
		want, got := string(res.Stdout), describe(r.Resolve(words))
		startsNothing := !strings.HasPrefix(want, "omarchy-") && !strings.HasPrefix(got, "omarchy-")
		if got != want && !startsNothing {
			t.Errorf("%q resolves to %q, and the router starts %.80q", words, got, want)
		}
	}
}

func TestSearchUnderstandsEverydayWords(t *testing.T) {
	r := omarchytest.Real(t)
	table, err := os.ReadFile("testdata/phrasings.tsv")
	testenv.Must(t, err)
	var total, first, amongFive int
	for line := range strings.Lines(string(table)) {
		query, wanted, _ := strings.Cut(strings.TrimSpace(line), "\t")
		found := r.Search(query, 5, false)
		rank := slices.IndexFunc(found, func(c *omarchy.Command) bool {
			return slices.Contains(strings.Split(wanted, "|"), strings.TrimPrefix(c.Route, "omarchy "))
		})
		total++
		if rank == 0 {
			first++
		}
		if rank >= 0 {
			amongFive++
		} else {
			t.Logf("%q does not find %s", query, wanted)
		}
	}
	if found := r.Search("turn off the computer", 20, false); len(found) > 5 {
		t.Errorf("%d commands are offered for shutting down", len(found))
	}
	t.Logf("of %d phrasings, %d find their command first and %d among the first five", total, first, amongFive)
	if first*100 < total*80 || amongFive*100 < total*90 {
		t.Error("fewer than 80% come first, or fewer than 90% are among the first five")
	}
}
