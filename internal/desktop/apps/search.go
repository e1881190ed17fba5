package apps

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"otomo/internal/sys/text"
)

// A Match is an app, or else a bare program.
type Match struct {
	App     *App
	Program string

	score int
}

// Search returns the best matches for a name or a purpose, and forgives typos.
// An empty query lists the apps.
func (x *Index) Search(query string, limit int) []Match {
	query = strings.TrimSpace(text.Cut(query, 200))
	asked := slices.DeleteFunc(words(query), isFiller)
	exact := x.Lookup(query)
	var matches []Match
	covered := map[string]bool{}
	for _, app := range x.apps {
		if !app.listed && app != exact {
			continue
		}
		names, hints, about := words(app.names()...), words(slices.Concat(app.keywords, app.categories)...), words(app.About)
		score := 0
		for _, word := range asked {
			score += max(8*fit(word, names), 4*fit(word, hints), 2*fit(word, about))
		}
		if app == exact {
			score += 1000
		}
		if score > 0 || query == "" {
			matches = append(matches, Match{App: app, score: score})
			for _, name := range app.names() {
				covered[strings.ToLower(name)] = true
			}
		}
	}
	// There are thousands of programs, and only a name to judge them by.
	if name := strings.Join(asked, "-"); name != "" {
		for _, program := range x.programs() {
			if score := fit(name, []string{strings.ToLower(program)}); score > 0 && !covered[program] {
				matches = append(matches, Match{Program: program, score: score * score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.score, a.score) })
	var best []Match
	for _, m := range matches {
		if len(best) == limit {
			break
		}
		if m.App == nil {
			if _, err := x.runner.Find(m.Program); err != nil {
				continue
			}
		}
		best = append(best, m)
	}
	return best
}

// fit scores a word against the best of some others, from 0 to 4.
func fit(word string, others []string) (best int) {
	typos := min(len(word)/4, 2)
	for _, other := range others {
		switch {
		case other == word:
			return 4
		case len(word) >= 3 && strings.HasPrefix(other, word):
			best = max(best, 3)
		case typos > 0 && max(len(word)-len(other), len(other)-len(word)) <= typos && text.Distance(word, other) <= typos,
			sharedStart(word, other) >= 5:
			best = max(best, 2)
		case len(word) >= 4 && strings.Contains(other, word):
			best = max(best, 1)
		}
	}
	return best
}

func sharedStart(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func words(texts ...string) []string {
	return strings.FieldsFunc(strings.ToLower(strings.Join(texts, " ")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
	})
}

func isFiller(word string) bool {
	switch word {
	case "a", "an", "the", "my", "to", "for", "and", "of", "app", "application", "program":
		return true
	}
	return false
}
