package page

import (
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
)

func parse(source, contentType string) (*Page, error) {
	return Parse([]byte(source), contentType, &url.URL{Scheme: "https", Host: "a.example", Path: "/docs/page"})
}

func TestHTMLReadsAsMarkdown(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"blocks and spaces", "<h2>A  <i>b</i></h2>\r\n<p>c&nbsp;&amp;\n d<p>e<br>f", "## A b\n\nc & d\n\ne\n\nf"},
		{"links become absolute", `<a href="next?a=1&amp;b">one</a> <a href="#top">two</a> <a href="javascript:x">three</a>`, "[one](https://a.example/docs/next?a=1&b) two three"},
		{"a base moves them", `<base href="//b.example/x/"><a href=y><img alt="Logo"></a>`, "[Logo](https://b.example/x/y)"},
		{"a link around blocks", `<a href="/a"><h3>Title</h3><p>More</p></a>`, "### [Title](https://a.example/a)\n\nMore"},
		{"lists nest", "<ul><li><p>a<ul><li>b</ul><li>c<li></ul>d", "- a\n  - b\n- c\n\nd"},
		{"a row is a line", "<table><tr><th>Plan<th>Price<tr><td><p>Pro<td><div>$12</div></table>", "Plan | Price\nPro | $12"},
		{"code keeps its shape", "<pre>\nif a {\n\t<b>b</b>\n}</pre>", "```\nif a {\n\tb\n}\n```"},
		{"what is hidden is left out", `<script>"</p>x"</script><style>x</style><p hidden>x<p>a<span style="display: none">x</span><svg><title>x</title><path/></svg><!-- x -->` + "\u202e\U000E0078b", "ab"},
		{"a self-closed div stays open", `a<div hidden/>x</div>b`, "ab"},
		{"furniture is left out", `<header>x</header><nav>x</nav><div class="a sidebar">x</div><p>a</p><footer>x</footer>`, "a"},
		{"the main part wins", `<div>other words</div><div class=menu><main><header><h1>a</h1></header>b<nav>x</nav></main></div>`, "# a\n\nb"},
		{"a teaser does not", `<article>a</article><div>the real text</div>`, "a\n\nthe real text"},
		{"noscript serves if nothing else does", `<div id=app></div><noscript><p>a</p></noscript>`, "a"},
		{"depth is no obstacle", strings.Repeat("<div><b>", 2000) + "<script>x</script>a", "a"},
	} {
		if p, err := parse(c.source, "text/html"); err != nil || p.Markdown != c.want {
			t.Errorf("%s: %+v, %v; want %q", c.name, p, err, c.want)
		}
	}
}

func TestAPageHasATitleADateAndPlainText(t *testing.T) {
	p, err := parse(`<title> A &amp; B </title><meta property="article:published_time" content="2026-01-02"><meta itemprop=dateModified content="2026-03-04T00:00:00Z">
		<h1>One</h1><li><a href=x>two</a>`, "")
	if err != nil || p.Title != "A & B" || p.Dated.Format(time.DateOnly) != "2026-03-04" || p.Text != "One\ntwo" {
		t.Errorf("%+v, %v", p, err)
	}
}

func TestEveryCharsetReadsTheSame(t *testing.T) {
	late := "<!--" + strings.Repeat(" ", 2000) + "-->"
	for _, c := range []struct {
		as                      encoding.Encoding
		head, contentType, text string
	}{
		{unicode.UTF8, late, "text/html", "café"},
		{unicode.UTF8BOM, "", "text/plain; charset=latin1", "café"},
		{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "", "text/html", "café"},
		{charmap.Windows1252, "", "text/html", "café €"},
		{charmap.KOI8R, "", "TEXT/HTML; charset=KOI8-R", "привет"},
		{japanese.ShiftJIS, `<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">`, "text/html", "日本語"},
	} {
		source, _ := c.as.NewEncoder().String(c.head + c.text)
		if p, err := parse(source, c.contentType); err != nil || p.Text != c.text {
			t.Errorf("%v: %+v, %v", c.as, p, err)
		}
	}
}

func TestWhatIsNoTextSaysSo(t *testing.T) {
	for source, want := range map[string]string{"%PDF-1.7": "application/pdf, which is not text", "<html><script>app()</script>": "needs JavaScript"} {
		if _, err := parse(source, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func TestLinksCannotSwellAPage(t *testing.T) {
	p, err := parse(`<base href="/`+strings.Repeat("a", 1900)+`/">`+strings.Repeat("<a href=b>c</a>", 10_000), "text/html")
	if err != nil || !p.Cut || len(p.Markdown) > maxMarkdown {
		t.Errorf("%d bytes, %v", len(p.Markdown), err)
	}
}

func checkClean(t *testing.T, source string) {
	p, err := parse(source, "text/html")
	if err == nil && (!utf8.ValidString(p.Markdown) || strings.ContainsAny(p.Markdown+p.Text+p.Title, "\x00\x1b\u202e")) {
		t.Errorf("%q gave %+v", source, p)
	}
}

func TestAnyMarkupGivesCleanText(t *testing.T) {
	pieces := strings.Split("<p>|</p>|<a href='?\u202e'>|<a href=x>|</a>|<pre>|</pre>|<td>|<tr>|<li>|</ul>|<h1>|<svg>|</svg>|<title>|</title>|<main>|&#27;|&#x202e;|\x00|é|a| |<|</>|<!--|-->", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var source strings.Builder
		for range random.IntN(20) {
			source.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkClean(t, source.String())
	}
}

func FuzzParse(f *testing.F) {
	f.Add("<main><a href=x><h1>a</a><table><td><pre>b")
	f.Fuzz(checkClean)
}

func TestSplitCutsBetweenLinesWordsOrCharacters(t *testing.T) {
	if got := strings.Join(Split("a bc de\nf ghij k語語語語語", 10), "|"); got != "a bc de\n|f ghij |k語語語|語語" {
		t.Errorf("%q", got)
	}
}
