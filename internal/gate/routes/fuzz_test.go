package routes

import (
	"strings"
	"testing"
)

func FuzzPlainTextFitsAndIsOneArgument(f *testing.F) {
	f.Add("--exec <img> \\074 ${HOME}\x00\x1b")
	shape := newShape("<text>")
	f.Fuzz(func(t *testing.T, s string) {
		if _, fits := shape.match([]string{s}); fits && (s[0] == '-' || strings.ContainsAny(s, "<\\\x00") || expands(s)) {
			t.Errorf("%q passes for text", s)
		}
		if _, fits := shape.match([]string{Plain(s)}); !fits && Plain(s) != "" {
			t.Errorf("%q does not fit", Plain(s))
		}
	})
}
