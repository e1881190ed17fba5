package clip

import (
	"image"
	"strings"
	"testing"

	"otomo/internal/desktop/screen"
)

// typeset lays text out as a terminal would, in cells of 8 by 18 with letters 13 high.
func typeset(page string) (words []screen.Word) {
	for row, line := range strings.Split(page, "\n") {
		column := 0
		for word := range strings.SplitSeq(line, " ") {
			if word != "" {
				words = append(words, screen.Word{Text: word, Box: image.Rect(8*column, 18*row, 8*(column+len(word)), 18*row+13)})
			}
			column += len(word) + 1
		}
	}
	return words
}

func TestAClickGrowsToItsParagraph(t *testing.T) {
	words := typeset(`
Inbox        The first paragraph has two
Drafts       lines, and ends here.

Trash        The second one is beside a
             list of folders, which is no
             part.`)
	words = append(words, screen.Word{Text: "Headlines", Box: image.Rect(104, -8, 260, 14)})
	const first, second = "The first paragraph has two\nlines, and ends here.", "The second one is beside a\nlist of folders, which is no\npart."
	for _, tc := range []struct {
		name        string
		column, row int
		want        string
	}{
		{"the first line", 20, 1, first},
		{"a space between words", 16, 1, first},
		{"a short last line", 14, 6, second},
		{"just past a line's end", 36, 2, first},
		{"the other column", 1, 1, "Inbox\nDrafts"},
		{"a heading in larger type", 20, 0, "Headlines"},
		{"far from any text", 60, 12, ""},
	} {
		if got := paragraphAt(words, image.Pt(8*tc.column+4, 18*tc.row+6)); got != tc.want {
			t.Errorf("%s: got %q", tc.name, got)
		}
	}
}
