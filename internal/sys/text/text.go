// Package text makes outside text safe to show, finds near misses, and has the
// small jobs on strings that the standard library leaves out.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// steers reports whether r can drive a terminal, or reorder the text around it.
func steers(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029'
}

// Clean removes control and bidi characters, but not newlines and tabs. It
// looks at one character at a time, so it is also right for streamed pieces.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && steers(r) {
			return -1
		}
		return r
	}, s)
}

// Line returns s cleaned, on one line, and cut to at most n characters.
func Line(s string, n int) string {
	return Cut(strings.Join(strings.Fields(Clean(s)), " "), n)
}

// Cut shortens s to at most n characters, the last of them an ellipsis.
func Cut(s string, n int) string {
	count, last := 0, 0
	for i := range s {
		if count == n {
			return s[:last] + "…"
		}
		count, last = count+1, i
	}
	return s
}

// Visible spells out every character that a reader could not see, such as
// <U+202E>, so that what they approve is what runs. Newlines and tabs stay.
func Visible(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, "<0x%02X>", s[0])
		case r == '\n' || r == '\t' || r == ' ':
			b.WriteRune(r)
		case steers(r) || unicode.In(r, unicode.Cf, unicode.Zs, unicode.Other_Default_Ignorable_Code_Point):
			fmt.Fprintf(&b, "<%U>", r)
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

// VisibleLine is [Visible] for text that must stay on one line.
func VisibleLine(s string) string {
	return strings.ReplaceAll(Visible(s), "\n", "<U+000A>")
}
