package episode

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/say"
	"otomo/internal/store"
	"otomo/internal/sys/text"
)

// coverSize is how many spans tell of all memory.
const coverSize = 24

// A Span sums up neighbouring episodes.
type Span struct {
	api.MemorySpan
	// Sources are all that Summary may come from.
	Sources []string
}

// A point is an episode's place in time. Its depth is the logarithm of its age,
// so that the last hours take as much room as the days before them.
type point struct {
	id    int64
	time  time.Time
	depth float64
}

// Cover tells of all memory in a few spans, newest first. Given a span's id, it
// returns that span's two halves.
func (s *Store) Cover(ctx context.Context, now time.Time, id string) ([]Span, error) {
	first, last, size := int64(0), int64(math.MaxInt64), coverSize
	if id != "" {
		if _, err := fmt.Sscanf(id, "%d-%d", &first, &last); err != nil {
			return nil, fmt.Errorf("%.40q is not a span; they look like 12-40", id)
		}
		size = 2
	}
	points, err := store.All(ctx, s.db, func(p *point) []any { return []any{&p.id, store.Time(&p.time)} },
		`SELECT id, time FROM digest_episodes WHERE NOT (offline AND ?) AND id BETWEEN ? AND ? ORDER BY id DESC`, s.online, first, last)
	if err != nil {
		return nil, err
	}
	deepest := 0.0 // a clock that was set back must not turn the order round
	for i, p := range points {
		deepest = max(deepest, math.Log1p(max(now.Sub(p.time), 0).Hours()))
		points[i].depth = deepest
	}
	var spans []Span
	for _, run := range partition(points, size) {
		span, err := s.summarise(ctx, now, run)
		if err != nil {
			return nil, err
		}
		spans = append(spans, span)
	}
	return spans, nil
}

// partition cuts points into at most n runs, each time halving the run that hides the most.
func partition(points []point, n int) [][]point {
	if len(points) == 0 {
		return nil
	}
	// Of two runs that are equally wide, the fuller and newer hides more.
	hides := func(run []point) float64 {
		return math.Log2(float64(len(run))) * (run[len(run)-1].depth - run[0].depth + 0.1/(1+run[0].depth))
	}
	runs := [][]point{points}
	for len(runs) < min(n, len(points)) {
		widest := 0
		for i, run := range runs {
			if hides(run) > hides(runs[widest]) {
				widest = i
			}
		}
		run := runs[widest]
		middle := (run[0].depth + run[len(run)-1].depth) / 2
		cut := slices.IndexFunc(run, func(p point) bool { return p.depth > middle })
		if cut <= 0 {
			cut = len(run) / 2
		}
		runs = slices.Replace(runs, widest, widest+1, run[:cut], run[cut:])
	}
	return runs
}

// summarise gives a lone episode whole, and for more the subjects that came up most.
func (s *Store) summarise(ctx context.Context, now time.Time, run []point) (Span, error) {
	const subjects, length = 4, 300
	newest, oldest := run[0], run[len(run)-1]
	span := Span{MemorySpan: api.MemorySpan{ID: fmt.Sprintf("%d-%d", oldest.id, newest.id), When: say.When(oldest.time, now), Episodes: len(run), Opens: len(run) > 1}}
	if until := say.When(newest.time, now); until != span.When {
		span.When += " to " + until
	}
	type subject struct {
		Episode
		times, among int
	}
	top, err := store.All(ctx, s.db, func(t *subject) []any {
		return []any{&t.Label, &t.Summary, store.JSON{V: &t.Sources}, &t.times, &t.ID, &t.among}
	}, `SELECT label, summary, sources, count(*), max(id), count(*) OVER () FROM digest_episodes WHERE NOT (offline AND ?) AND id BETWEEN ? AND ?
	    GROUP BY subject ORDER BY 4 DESC, 5 DESC LIMIT ?`, s.online, oldest.id, newest.id, subjects)
	var parts []string
	for _, t := range top {
		span.Sources = append(span.Sources, t.Sources...)
		part := text.Line(t.Label, 60)
		if t.times > 1 {
			part += fmt.Sprintf(" (%d times)", t.times)
		}
		if len(run) == 1 && strings.Contains(t.Summary, t.Label) {
			part = t.Summary
		} else if t.among == 1 {
			part += ": " + t.Summary
		}
		parts = append(parts, part)
	}
	if len(top) > 0 && top[0].among > subjects {
		parts = append(parts, fmt.Sprint("and ", top[0].among-subjects, " more"))
	}
	span.Summary = text.Line(strings.Join(parts, "; "), length)
	return span, err
}
