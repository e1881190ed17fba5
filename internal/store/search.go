package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"

	"otomo/internal/sys/text"
)

// FTS5's own ranking reads every row that holds a word. These bounds keep a
// search quick when most rows do: for such a word, the newest rows compete.
const (
	maxQuery  = 2000 // characters
	maxTerms  = 32
	maxPosted = 3000 // rows looked at, shared among the terms
	minRanked = 100  // rows ranked exactly
)

// A Query is the words of what a user typed. None of it is FTS5 syntax.
type Query struct{ terms []term }

type term struct {
	stem string
	// unfinished is set when no row holds the word, so it is tried as the start of one.
	unfinished bool
	weight     float64
}

// ParseQuery reads a query. Words such as "what" and "the" count only when there are no others.
func ParseQuery(typed string) (*Query, error) {
	if utf8.RuneCountInString(typed) > maxQuery {
		return nil, fmt.Errorf("the query is longer than %d characters: give a few words", maxQuery)
	}
	var telling, filler []term
	for w := range words(typed) {
		list := &telling
		if english.IsStopWord(w.text) {
			list = &filler
		}
		if t := (term{stem: stem(w.text)}); !w.ofPair && len(*list) < maxTerms && !slices.Contains(*list, t) {
			*list = append(*list, t)
		}
	}
	if len(telling) == 0 {
		telling = filler
	}
	return &Query{terms: telling}, nil
}

// in reports whether a list from termsOf holds the term.
func (t term) in(terms string) bool {
	if t.unfinished {
		return strings.Contains(terms, " "+t.stem)
	}
	return strings.Contains(terms, " "+t.stem+" ")
}

// Search returns the ids of the best rows in the given places, or in all: first
// those that hold every word, then those that hold some, rare words counting most.
func (x *Index) Search(ctx context.Context, q *Query, limit int, places ...string) ([]int64, error) {
	if err := x.Sync(ctx); err != nil || len(q.terms) == 0 || limit <= 0 {
		return nil, err
	}
	tags := make([]string, max(len(places), 1))
	for i, place := range places {
		tags[i] = placeTag(place)
	}
	wanted := max(limit, minRanked)
	candidates, err := x.candidates(ctx, q, tags, wanted)
	if err != nil {
		return nil, err
	}
	ranked, err := x.rank(ctx, q, candidates)
	return ranked[:min(len(ranked), limit)], err
}

// candidates weighs the query's terms, and returns the rows worth ranking.
func (x *Index) candidates(ctx context.Context, q *Query, tags []string, wanted int) ([]int64, error) {
	share := max(wanted, maxPosted/max(len(q.terms), 4))
	scores := map[int64]float64{}
	var found []string
	var rarest []int64
	sawAll := true
	for i := range q.terms {
		t := &q.terms[i]
		expression, ids, err := x.lookUp(ctx, t, tags, share)
		if err != nil {
			return nil, err
		}
		if len(ids) == 0 {
			continue
		}
		rows := float64(len(ids))
		if len(ids) == share { // there are more, presumably as densely
			sawAll = false
			rows *= float64(ids[0]) / float64(ids[0]-ids[share-1]+1)
		}
		if rarest == nil || len(ids) < len(rarest) {
			rarest = ids
		}
		t.weight = 1 / math.Log(2+rows)
		for _, id := range ids {
			scores[id] += t.weight
		}
		found = append(found, expression)
	}
	best := slices.SortedFunc(maps.Keys(scores), func(a, b int64) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(b, a))
	})
	best = best[:min(len(best), wanted)]
	if sawAll || len(found) < 2 {
		return best, nil
	}
	// The rows that hold every word may be older than those seen for a common one.
	if len(rarest) < share {
		return append(best, rarest...), nil
	}
	complete, err := x.newest(ctx, strings.Join(found, " AND "), wanted)
	return append(complete, best[:wanted-len(complete)]...), err
}

// lookUp returns an FTS5 expression for a term, and the last rows that match it.
func (x *Index) lookUp(ctx context.Context, t *term, tags []string, limit int) (string, []int64, error) {
	const shortestStart, maxEndings = 3, 12
	anyOf := func(words []string) string { return `("` + strings.Join(words, `" OR "`) + `")` }
	var tagged, longer []string
	for _, tag := range tags {
		tagged = append(tagged, tag+t.stem)
	}
	ids, err := x.newest(ctx, anyOf(tagged), limit)
	if err != nil || len(ids) > 0 || utf8.RuneCountInString(t.stem) < shortestStart {
		return anyOf(tagged), ids, err
	}
	// FTS5's prefix search would read every row of every word that begins so.
	for _, start := range tagged {
		words, err := All(ctx, x.db, func(w *string) []any { return []any{w} }, x.sql(`WITH RECURSIVE next (word) AS (
			  SELECT ?1 UNION ALL
			  SELECT (SELECT term FROM NAME_words WHERE term >= word || ' ' AND term <= ?1 || x'ff') FROM next WHERE word NOT NULL)
			SELECT word FROM next WHERE word > ?1 LIMIT ?2`), start, maxEndings)
		if err != nil {
			return "", nil, err
		}
		longer = append(longer, words...)
	}
	if t.unfinished = len(longer) > 0; t.unfinished {
		ids, err = x.newest(ctx, anyOf(longer), limit)
	}
	return anyOf(longer), ids, err
}

// newest returns the last rows that match an FTS5 expression.
func (x *Index) newest(ctx context.Context, expression string, limit int) ([]int64, error) {
	// One string crosses the driver much faster than a thousand rows.
	joined, err := All(ctx, x.db, func(s *string) []any { return []any{s} }, x.sql(`SELECT coalesce(group_concat(rowid, ' '), '')
		FROM (SELECT rowid FROM NAME_terms WHERE NAME_terms MATCH ? ORDER BY rowid DESC LIMIT ?)`), expression, limit)
	if err != nil {
		return nil, err
	}
	var ids []int64
	for field := range strings.FieldsSeq(joined[0]) {
		id, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// rank orders rows by the weight of the terms that they hold. Among equals, a
// much shorter text is more to the point, and then a newer one.
func (x *Index) rank(ctx context.Context, q *Query, ids []int64) ([]int64, error) {
	type row struct {
		id    int64
		terms string
		score float64
	}
	rows, err := All(ctx, x.db, func(r *row) []any { return []any{&r.id, &r.terms} },
		x.sql(`SELECT id, c0 FROM NAME_terms_content WHERE id IN (SELECT value FROM json_each(?))`), List(ids))
	for i, r := range rows {
		for _, t := range q.terms {
			if t.in(r.terms) {
				rows[i].score += t.weight
			}
		}
	}
	size := func(r row) int { return math.Ilogb(float64(len(r.terms))) }
	slices.SortFunc(rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(size(a), size(b)), cmp.Compare(b.id, a.id))
	})
	ranked := make([]int64, len(rows))
	for i, r := range rows {
		ranked[i] = r.id
	}
	return ranked, err
}

// List writes ids as one argument, for json_each.
func List(ids []int64) string {
	list, _ := json.Marshal(append([]int64{}, ids...)) // numbers always encode
	return string(list)
}

// Snippet returns one clean line of a text that the query found, from just
// before the word that counted most.
func (q *Query) Snippet(s string) string {
	const before, length = 40, 160
	at, weight := 0, 0.0
	for w := range words(s) {
		for _, t := range q.terms {
			// Stemming is slow, and leaves an English word's first letter alone.
			if t.weight > weight && (t.stem[0] == w.text[0] || w.text[0] >= utf8.RuneSelf) && t.in(" "+stem(w.text)+" ") {
				at, weight = w.at, t.weight
			}
		}
	}
	start := at
	for range before {
		_, size := utf8.DecodeLastRuneInString(s[:start])
		start -= size
	}
	if start == 0 {
		return text.Line(s[:min(len(s), 16*length)], length)
	}
	start += strings.IndexAny(s[start:at], " \n") + 1
	return "…" + text.Line(s[start:min(len(s), start+16*length)], length-1)
}
