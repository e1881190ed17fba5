package term

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// render writes styles as <1>…</>, joining runs that were painted in pieces.
func render(pieces ...string) string {
	var m Markdown
	var raw string
	for _, piece := range pieces {
		raw += m.Write(piece)
	}
	raw += m.Flush()
	for _, style := range []Style{Bold, Dim, Cyan} {
		split := regexp.MustCompile("(\x1b\\[" + string(style) + "m[^\x1b]*)\x1b\\[0m\x1b\\[" + string(style) + "m")
		for split.MatchString(raw) {
			raw = split.ReplaceAllString(raw, "$1")
		}
	}
	return regexp.MustCompile("\x1b\\[(\\d+)m").ReplaceAllString(strings.ReplaceAll(raw, "\x1b[0m", "</>"), "<$1>")
}

func TestMarkdownIsStyledTheSameHoweverItIsCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for source, want := range map[string]string{
		"## Disk\n- **Full**: run `du **`\n  * 日本": "<1>Disk</>\n• <1>Full</>: run <36>du **</>\n  • 日本",
		"```sh\n# a `b`\n- c\n```\nend":            "<2>```sh</><36>\n# a `b`\n- c\n</><2>```</>\nend",
		"2**8, src/**/*.go, #1, a * b *":           "2**8, src/**/*.go, #1, a * b *",
		"**open\n---\n-5":                          "<1>open</>\n---\n-5",
	} {
		for range 30 {
			var pieces []string
			for rest := []rune(source); len(rest) > 0; {
				n := 1 + random.IntN(min(len(rest), 6))
				pieces, rest = append(pieces, string(rest[:n])), rest[n:]
			}
			if got := render(pieces...); got != want {
				t.Fatalf("%q:\n got %q\nwant %q", pieces, got, want)
			}
		}
	}
}
