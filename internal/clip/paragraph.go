package clip

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"unicode/utf8"

	"otomo/internal/desktop/screen"
)

// A line is words that follow one another closely. Two columns make two lines.
type line struct {
	words []string
	box   image.Rectangle
}

func (l *line) String() string { return strings.Join(l.words, " ") }

// letterWidth stands for the size of the type, which a line's height does not:
// that depends on its letters. It is 0 for a line too short to tell.
func (l *line) letterWidth() float64 {
	const enough = 8
	if letters := utf8.RuneCountInString(l.String()); letters >= enough {
		return float64(l.box.Dx()) / float64(letters)
	}
	return 0
}

func (l *line) takes(word image.Rectangle) bool {
	shared := min(l.box.Max.Y, word.Max.Y) - max(l.box.Min.Y, word.Min.Y)
	return 2*shared >= min(l.box.Dy(), word.Dy()) && word.Min.X-l.box.Max.X <= 2*max(l.box.Dy(), word.Dy())
}

// runsInto reports whether next is the following line of the same paragraph.
func (l *line) runsInto(next *line) bool {
	const widestGap, largerType = 1.15, 1.35
	gap := float64(next.box.Min.Y - l.box.Max.Y)
	a, b := l.letterWidth(), next.letterWidth()
	return gap <= widestGap*float64(max(l.box.Dy(), next.box.Dy())) && (min(a, b) == 0 || max(a, b) <= largerType*min(a, b))
}

// linesOf returns the lines from the top down.
func linesOf(words []screen.Word) (lines []*line) {
	leftFirst := func(a, b screen.Word) int { return cmp.Compare(a.Box.Min.X, b.Box.Min.X) }
	for _, word := range slices.SortedFunc(slices.Values(words), leftFirst) {
		i := slices.IndexFunc(lines, func(l *line) bool { return l.takes(word.Box) })
		if i < 0 {
			i, lines = len(lines), append(lines, &line{})
		}
		lines[i].words, lines[i].box = append(lines[i].words, word.Text), lines[i].box.Union(word.Box)
	}
	slices.SortStableFunc(lines, func(a, b *line) int { return cmp.Compare(a.box.Min.Y, b.box.Min.Y) })
	return lines
}

func distance(p image.Point, r image.Rectangle) int {
	return max(r.Min.X-p.X, p.X-r.Max.X, 0) + max(r.Min.Y-p.Y, p.Y-r.Max.Y, 0)
}

// paragraphAt returns the paragraph at a point, or "" if no text is near it.
// Tesseract's own paragraphs are made for books, and run across a window's panes.
func paragraphAt(words []screen.Word, at image.Point) string {
	lines := linesOf(words)
	if len(lines) == 0 {
		return ""
	}
	nearest := slices.MinFunc(lines, func(a, b *line) int { return distance(at, a.box) - distance(at, b.box) })
	if distance(at, nearest.box) > 2*nearest.box.Dy() {
		return ""
	}
	i := slices.Index(lines, nearest)
	above := slices.Clone(lines[:i])
	slices.Reverse(above)
	above = follow(nearest, above, func(last, next *line) bool { return next.runsInto(last) })
	slices.Reverse(above)
	var paragraph []string
	for _, l := range slices.Concat(above, []*line{nearest}, follow(nearest, lines[i+1:], (*line).runsInto)) {
		paragraph = append(paragraph, l.String())
	}
	return strings.Join(paragraph, "\n")
}

// follow walks along the column of a line for as long as each line joins the last.
func follow(from *line, others []*line, joins func(last, next *line) bool) (joined []*line) {
	left, right := from.box.Min.X, from.box.Max.X
	for _, next := range others {
		if next.box.Max.X <= left || next.box.Min.X >= right {
			continue
		}
		if !joins(from, next) {
			break
		}
		from, joined = next, append(joined, next)
		left, right = min(left, next.box.Min.X), max(right, next.box.Max.X)
	}
	return joined
}
