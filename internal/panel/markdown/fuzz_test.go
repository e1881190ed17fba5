package markdown

import (
	"regexp"
	"slices"
	"testing"

	"otomo/internal/api"
)

func FuzzStream(f *testing.F) {
	f.Add("# a\n\n|b|c|\n|-|-|\n|<img src=x>|[d](javascript:e)|\n", "```go\n![f](https://x.example/g)\n")
	fetches := regexp.MustCompile(`(?i)<(img|style|link)|href="[^h]`)
	f.Fuzz(func(t *testing.T, first, second string) {
		var s Stream
		s.Write(first)
		blocks, _ := s.Take()
		s.Write(second)
		for _, b := range append(blocks, slices.Concat(s.Take())...) {
			if b.Kind != api.CodeRow && b.Kind != api.ImageRow && fetches.MatchString(b.Text) {
				t.Errorf("foreign markup in %q", b.Text)
			}
		}
	})
}
