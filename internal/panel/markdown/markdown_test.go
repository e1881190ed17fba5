package markdown

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"otomo/internal/api"
)

func parse(source string) []api.Block {
	var s Stream
	s.Write(source)
	return slices.Concat(s.Take())
}

func TestMarkdownBecomesSafeBlocks(t *testing.T) {
	prose := func(inner string) []api.Block {
		return []api.Block{{Kind: api.ProseRow, Text: `<p class="first">` + inner + "</p>"}}
	}
	for name, c := range map[string]struct {
		source string
		want   []api.Block
	}{
		"styles become tags":           {"**a** *b* ~~c~~ `<d>`", prose(`<b>a</b> <i>b</i> <s>c</s> <span class="code">&lt;d&gt;</span>`)},
		"a line break stays":           {"one\r\ntwo<br/>three", prose("one<br>two<br>three")},
		"HTML stays text":              {`a <img src="https://x.example/a">`, prose(`a &lt;img src=&#34;https://x.example/a&#34;&gt;`)},
		"an entity spells no override": {"a&#x202E;b", prose("ab")},
		"a web link is kept":           {"[a](https://x.example/?a=1&b=2)", prose(`<a href="https://x.example/?a=1&amp;b=2">a</a>`)},
		"other links leave their words": {
			"[a](javascript:b) [c](file:///etc) [d](https://bank@x.example)", prose("a c d"),
		},
		"a local picture is not shown": {"![key](file:///home/a.png)", prose("key")},
		"a remote picture waits": {
			"![chart](https://X.example/a.png)", []api.Block{{Kind: api.ImageRow, Text: "chart", Label: "x.example", URL: "https://x.example/a.png"}},
		},
		"unfinished code is code": {"```go\nif a < b {\n``", []api.Block{{Kind: api.CodeRow, Label: "go", Text: "if a < b {"}}},
		"Hebrew runs right to left": {
			"**שלום** world", []api.Block{{Kind: api.ProseRow, Text: `<p class="first" dir="rtl"><b>שלום</b> world</p>`}},
		},
		"a list hangs from its numbers": {"9. a\n1. b", []api.Block{{Kind: api.ProseRow, Text: `` +
			`<p class="first" style="margin-left:3ch;text-indent:-3ch"><span class="marker">9. </span>a</p>` +
			`<p class="tight" style="margin-left:4ch;text-indent:-4ch"><span class="marker">10. </span>b</p>`}}},
		"a table keeps its alignment": {"|a|\n|-:|\n|1|", []api.Block{{Kind: api.TableRow, Text: `` +
			`<table width="100%" cellspacing="0"><tr><th align="right">a</th></tr><tr><td align="right">1</td></tr></table>`}}},
	} {
		if got := parse(c.source); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, c.want)
		}
	}
}

func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func TestLongBlocksLoseNothingAndLeaveLittleOpen(t *testing.T) {
	const n = 4000
	for name, c := range map[string]struct {
		source string
		kind   api.RowKind
	}{
		"paragraphs":     {numbered("w%dw\n\n", n), api.ProseRow},
		"one line":       {numbered("w%dw ", n), api.ProseRow},
		"a list":         {numbered("- w%dw\n", n), api.ProseRow},
		"code":           {"```\n" + numbered("# w%dw\n\n", n) + "```\n", api.CodeRow},
		"indented fence": {"  ~~~\n" + numbered("  w%dw\n", n) + "  ~~~\n", api.CodeRow},
		"a table":        {"|a|b|\n|-|-|\n" + numbered("|w%dw|x|\n", n), api.TableRow},
	} {
		var s Stream
		s.Write(c.source)
		if open := s.segment.Len() + len(s.line); open > 2*hardLimit {
			t.Errorf("%s: each further word would parse %d bytes again", name, open)
		}
		var all strings.Builder
		for _, b := range slices.Concat(s.Take()) {
			if all.WriteString(b.Text + "\n"); b.Kind != c.kind {
				t.Fatalf("%s: a part became %+v", name, b)
			}
		}
		if got := strings.Join(regexp.MustCompile(`w\d+w`).FindAllString(all.String(), -1), ""); got != numbered("w%dw", n) {
			t.Errorf("%s: words were lost or repeated", name)
		}
	}
}

func TestPiecesMakeNoDifferenceAndOnlyOurTagsGetThrough(t *testing.T) {
	parts := []string{
		"\n", "\n\n", "word ", "```", "~~~", "- ", "1. ", "> ", "# ", "|", "|-|-|\n", "*", "`", "    ", "[", "](", ")", "![", `"`, "日本", "&lt;", "[a]: ",
		"<img src=x>", "<style>", "<!--", "https://x.example/", "javascript:", strings.Repeat("long ", 150),
	}
	ours := regexp.MustCompile(`</?(b|i|s|br|p|a|span|table|tr|th|td)( (class|align|width|cellspacing|dir)="[\w %]*"| href="https?://[^"<>]*"| style="margin-left:\d+ch;text-indent:-?\d+ch")*>`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		var s Stream
		var source strings.Builder
		var got []api.Block
		for range random.IntN(400) {
			piece := parts[random.IntN(len(parts))]
			source.WriteString(piece)
			if s.Write(piece); random.IntN(20) == 0 {
				settled, _ := s.Take()
				got = append(got, settled...)
			}
		}
		if got = append(got, slices.Concat(s.Take())...); !slices.Equal(got, parse(source.String())) {
			t.Fatalf("streaming changed %q", &source)
		}
		for _, b := range got {
			if b.Kind != api.CodeRow && b.Kind != api.ImageRow && strings.ContainsAny(ours.ReplaceAllString(b.Text, ""), `<>"`) {
				t.Fatalf("foreign markup in %q", b.Text)
			}
		}
	}
}

func BenchmarkStream(b *testing.B) {
	for _, size := range []int{50_000, 500_000} {
		source := numbered("Paragraph **%d** has a few plain words in it.\n\n", size/50)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				var s Stream
				for piece := range slices.Chunk([]byte(source), 100) {
					s.Write(string(piece))
					s.Take()
				}
			}
		})
	}
}
