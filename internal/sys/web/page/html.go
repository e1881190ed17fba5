package page

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"otomo/internal/sys/text"
)

const (
	maxDepth  = 1000
	maxBlocks = 50_000
)

// A place says what surrounds a piece of text.
type place uint8

const (
	unseen    place = 1 << iota // scripts, controls, and what the page hides
	furniture                   // menus, footers and banners
	inMain
	inArticle
	inPre
	inCell
)

type element struct {
	name  string
	place place
}

// A reader turns tokens into blocks. It builds no tree: the standard way to
// mend bad markup takes quadratic time, and its library refuses deep pages.
type reader struct {
	writer
	page *Page
	base *url.URL
	open []element
	// count holds how many elements of each name are open.
	count map[string]int
}

func (p *Page) readHTML(source []byte) {
	r := &reader{page: p, base: p.URL, open: []element{{}}, count: map[string]int{}}
	for z := html.NewTokenizer(bytes.NewReader(source)); z.Next() != html.ErrorToken; {
		if p.Cut = r.size > maxMarkdown || len(r.blocks) > maxBlocks; p.Cut {
			break
		}
		switch t := z.Token(); t.Type {
		case html.TextToken:
			r.text(t.Data)
		case html.EndTagToken:
			r.close(t.Data)
		case html.StartTagToken, html.SelfClosingTagToken:
			if t.Data == "noscript" {
				z.NextIsNotRawText()
			}
			r.start(t)
		}
	}
	r.endBlock()
	p.Text, p.Markdown = join(mainContent(r.blocks))
}

func (r *reader) top() element { return r.open[len(r.open)-1] }

func (r *reader) text(s string) {
	switch top := r.top(); {
	case top.name == "title" && r.count["svg"] == 0:
		r.page.Title = cmp.Or(r.page.Title, text.Line(s, 300))
	case top.place&unseen == 0:
		r.write(s, top.place)
	}
}

func (r *reader) start(t html.Token) {
	r.closeImplied(t.Data)
	e := element{t.Data, placeOf(t, r.top().place)}
	switch t.Data {
	case "base":
		if base, err := r.page.URL.Parse(attribute(t, "href")); err == nil {
			r.base, r.size = base, r.size+len(r.page.URL.Path)
		}
	case "meta":
		switch cmp.Or(attribute(t, "property"), attribute(t, "itemprop"), attribute(t, "name")) {
		case "article:published_time", "article:modified_time", "og:updated_time", "datePublished", "dateModified", "date":
			if dated := ParseTime(attribute(t, "content")); dated.After(r.page.Dated) {
				r.page.Dated = dated
			}
		}
	}
	if e.place&unseen == 0 {
		r.mark(t, e.place)
	}
	// Past any real page's depth, only what hides text or ends a link is followed.
	if len(r.open) > maxDepth && t.Data != "a" && e.place&unseen == r.top().place&unseen {
		return
	}
	// Only in SVG and MathML does a slash close an element.
	if !isVoid(t.Data) && (t.Type == html.StartTagToken || t.Data != "svg" && r.count["svg"]+r.count["math"] == 0) {
		r.open = append(r.open, e)
		r.count[e.name]++
	}
}

// closeImplied closes the elements whose end tags may be left out.
func (r *reader) closeImplied(next string) {
	if isBlock(next) && r.top().name == "p" {
		r.close("p")
	}
	if next == "a" {
		r.close("a")
	}
	for _, siblings := range [][]string{{"li"}, {"dt", "dd"}, {"td", "th"}, {"tr"}} {
		if top := r.top().name; slices.Contains(siblings, next) && slices.Contains(siblings, top) {
			r.close(top)
		}
	}
}

// mark writes what an element opens with.
func (r *reader) mark(t html.Token, at place) {
	if isBlock(t.Data) {
		r.breakAt(t.Data, at)
	}
	switch t.Data {
	case "h1", "h2", "h3", "h4", "h5", "h6":
		r.prefix = strings.Repeat("#", int(t.Data[1]-'0')) + " "
	case "li":
		r.prefix = strings.Repeat("  ", min(max(r.count["ul"]+r.count["ol"]-1, 0), 6)) + "- "
	case "blockquote":
		r.prefix = "> "
	case "td", "th":
		if r.plain.Len() > 0 {
			r.write(" | ", at)
		}
	case "a":
		r.link = r.resolve(attribute(t, "href"))
	case "img":
		if r.link != "" { // the picture may be all that the link shows
			r.write(" "+attribute(t, "alt")+" ", at)
		}
	}
}

// breakAt ends a block, but keeps a table's row of short cells on one line.
func (r *reader) breakAt(name string, at place) {
	const longCell = 200
	switch {
	case at&inPre != 0 && name != "pre":
		r.write("\n", at)
	case at&inCell != 0 && name != "tr" && name != "pre" && r.plain.Len() < longCell:
		r.write(" ", at)
	default:
		r.endBlock()
	}
}

func (r *reader) close(name string) {
	for closed := r.count[name] == 0; !closed; {
		e := r.top()
		r.open, closed = r.open[:len(r.open)-1], e.name == name
		r.count[e.name]--
		switch {
		case e.place&unseen != 0:
		case e.name == "a":
			r.endLink()
			r.link = ""
		case isBlock(e.name):
			if r.breakAt(e.name, e.place); r.plain.Len() == 0 {
				r.prefix = ""
			}
		}
	}
}

// resolve returns where a link leads, or "" if that is not to another web page.
func (r *reader) resolve(href string) string {
	const longest = 2000
	if href = strings.TrimSpace(href); href == "" || href[0] == '#' {
		return ""
	}
	r.size += len(r.base.Host) + len(r.base.Path) + len(r.base.RawQuery) // the work, whatever comes of it
	u, err := r.base.Parse(href)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" {
		return ""
	}
	if s := text.Clean(u.String()); len(s) <= longest {
		return strings.ReplaceAll(s, " ", "%20")
	}
	return ""
}

func attribute(t html.Token, name string) string {
	if i := slices.IndexFunc(t.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return t.Attr[i].Val
	}
	return ""
}
