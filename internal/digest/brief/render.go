package brief

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"otomo/internal/sys/text"
)

// A Style says how to draw a digest on a terminal. The zero value is plain and unwrapped.
type Style struct {
	Width  int
	Colour bool
	// Lines cites evidence by its ID, which in a file is the number of its line.
	Lines bool
}

// Text renders d for a terminal.
func (d Digest) Text(style Style) string {
	const bold, dim, accent, widest = "1", "2", "1;36", 100
	var b strings.Builder
	put := func(sgr, lead, s string) {
		for _, line := range wrap(text.Line(s, 2*MaxWhy), min(style.Width, widest)-columns(lead)) {
			if style.Colour && sgr != "" {
				line = "\x1b[" + sgr + "m" + line + "\x1b[0m"
			}
			b.WriteString(lead + line + "\n")
			lead = strings.Repeat(" ", columns(lead))
		}
	}
	put(bold, "", d.Title)
	for _, section := range d.Sections {
		b.WriteByte('\n')
		put(accent, "", section.Title)
		for _, e := range section.Entries {
			put(bold, "  • ", e.Headline)
			put("", "    ", e.Explanation)
			put(dim, "    ", "— "+e.citation(style.Lines))
		}
	}
	for i, line := range d.Footer() {
		if i == 0 {
			b.WriteByte('\n')
		}
		put(dim, "", line)
	}
	return b.String()
}

func (e Entry) citation(byLine bool) string {
	const listed = 5
	sources := strings.Join(e.Sources, ", ")
	switch n := len(e.Evidence); {
	case byLine && n == 1:
		return sources + separator + "line " + e.Evidence[0]
	case byLine && n > listed+1:
		return fmt.Sprint(sources, separator, "lines ", strings.Join(e.Evidence[:listed], ", "), " and ", n-listed, " more")
	case byLine:
		return sources + separator + "lines " + strings.Join(e.Evidence, ", ")
	case n > 1:
		return sources + separator + text.Count(n, "item")
	}
	return sources
}

// Footer says what d only counts.
func (d Digest) Footer() (lines []string) {
	if len(d.More) > 0 {
		lines = append(lines, "Not listed: "+list(d.More))
	}
	if len(d.Counts) > 0 {
		lines = append(lines, "Counted only: "+list(d.Counts))
	}
	return lines
}

func list(counts []Count) string {
	const listed = 8
	var parts []string
	rest := 0
	for i, c := range counts {
		if i < listed || len(counts) == listed+1 {
			parts = append(parts, fmt.Sprint(c.N, " from ", text.Cut(c.Name, 50)))
		} else {
			rest += c.N
		}
	}
	if rest > 0 {
		parts = append(parts, fmt.Sprint(rest, " from elsewhere"))
	}
	return strings.Join(parts, ", ") + "."
}

// wrap breaks s between words, into lines of at most room columns where it can. Too little room means no limit.
func wrap(s string, room int) (lines []string) {
	const narrowest = 20
	used := 0
	for word := range strings.FieldsSeq(s) {
		if n := columns(word); lines == nil || room >= narrowest && used+1+n > room {
			lines, used = append(lines, word), n
		} else {
			lines[len(lines)-1] += " " + word
			used += 1 + n
		}
	}
	return lines
}

func columns(s string) (n int) {
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
