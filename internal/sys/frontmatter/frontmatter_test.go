package frontmatter

import (
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for source, want := range map[string]string{
		"---\na: 1\n---\nbody\n":                    "\na: 1\n|body\n",
		"\ufeff\r\n--- \r\na: 1\r\n---\r\nbody\r\n": "\n\na: 1\n|body\n",
		"---\na: |\n  ---\n---\nabove\n---\nbelow":  "\na: |\n  ---\n|above\n---\nbelow",
		"---\n---":                "\n|",
		"title\n---\na: 1\n---\n": "",
		"---\na: 1\n":             "",
		"":                        "",
	} {
		got := ""
		if settings, body, ok := Split(source, YAML); ok {
			got = settings + "|" + body
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", source, got, want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("\n---\na: 1\n---\nbody")
	f.Fuzz(func(t *testing.T, source string) {
		settings, body, ok := Split(source, YAML)
		if lines := strings.Count(settings+body, "\n"); ok && (lines > strings.Count(source, "\n") || lines < strings.Count(source, "\n")-1) {
			t.Errorf("%q lost lines: %q, %q", source, settings, body)
		}
	})
}
