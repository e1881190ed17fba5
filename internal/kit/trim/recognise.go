package trim

import (
	"slices"
	"strings"
	"sync"
)

// longestNoise is the length past which a line is not worth looking at.
const longestNoise = 8 << 10

// A recogniser knows the noise of one output.
type recogniser struct {
	// troubled reports whether anything in the output is alarming.
	troubled func() bool
	// byStart holds the rules by their first byte, and wild those that have none.
	byStart [256][]rule
	wild    []rule
}

type rule struct {
	kind      kind
	shape     string
	open      bool // It takes any text somewhere.
	witnessed func() bool
}

func newRecogniser(output string) *recogniser {
	r := &recogniser{troubled: sync.OnceValue(func() bool { return alarming(output) })}
	for _, f := range noise {
		witnessed := sync.OnceValue(func() bool {
			return f.witnesses == nil || slices.ContainsFunc(f.witnesses, func(w string) bool { return strings.Contains(output, w) })
		})
		for _, shape := range f.shapes {
			list := &r.byStart[shape[0]]
			if shape[0] == '\\' {
				list = &r.wild
			}
			*list = append(*list, rule{f.kind, shape, strings.Contains(shape, `\*`), witnessed})
		}
	}
	return r
}

// kindOf classifies a line that has no colours and no blanks at its ends.
func (r *recogniser) kindOf(line string) kind {
	if line == "" || len(line) > longestNoise {
		return signal
	}
	for _, rule := range r.byStart[line[0]] {
		if fits(rule.shape, line) && rule.witnessed() {
			return rule.judge(line)
		}
	}
	for _, rule := range r.wild {
		if rule.witnessed() && fits(rule.shape, line) {
			return rule.judge(line)
		}
	}
	return signal
}

func (r rule) judge(line string) kind {
	if r.open && alarming(line) {
		return signal
	}
	return r.kind
}

// A quote is the part of an output where a failure or a diff shows other text.
// That may look like noise, and its repeats may be the point, so all of it stays.
type quote struct {
	style quoteStyle
	depth int
}

type quoteStyle uint8

const (
	unquoted quoteStyle = iota
	indented
	hunk
	pytestReport
	cargoReport
)

// open starts a quote if the line, just kept, leads one.
func (q *quote) open(line string, depth int) {
	switch {
	case strings.HasPrefix(line, "@@ "):
		q.style = hunk
	case fits(`=\w FAILURES =\w`, line), fits(`=\w ERRORS =\w`, line):
		q.style = pytestReport
	case line == "failures:":
		q.style = cargoReport
	case strings.HasPrefix(line, "● "), strings.HasPrefix(line, "not ok "), strings.HasPrefix(line, "✖ "), fits(`\d) \*`, line) && strings.HasSuffix(line, ":"),
		strings.Contains(line, "_test.go:"), strings.Contains(line, "Error"):
		q.style = indented
	}
	q.depth = depth
}

// holds reports whether a line is inside the quote, and else ends the quote.
func (q *quote) holds(raw, line string, depth int) bool {
	inside := false
	switch q.style {
	case indented:
		inside = line == "" || depth > q.depth
	case hunk:
		inside = raw == "" || depth > 0 || strings.IndexByte("+-@\\\x1b", raw[0]) >= 0 && !strings.HasPrefix(line, "--- PASS")
	case pytestReport:
		inside = !fits(`=\w \* in \ds =\w`, line)
	case cargoReport:
		inside = !strings.HasPrefix(line, "test result: FAILED")
	}
	if !inside {
		q.style = unquoted
	}
	return inside
}
