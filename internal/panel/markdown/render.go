package markdown

import (
	"cmp"
	"fmt"
	"html"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"

	"otomo/internal/api"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

// maxIndent, in characters, leaves a deep list room for its words.
const maxIndent = 20

var gfmParser = sync.OnceValue(func() parser.Parser { return parser.New(parser.WithExtensions(extension.NewGFMParser())) })

// A renderer flattens a document. Neighbouring paragraphs share a block, so
// that a selection can run across them.
type renderer struct {
	source []byte
	blocks []api.Block
	// images wait for the end of the paragraph that holds them.
	images []api.Block
	// marker opens the next paragraph, as the first of a list's item.
	marker string
}

// A place is where in the document a paragraph stands.
type place struct {
	kind   api.RowKind
	indent int
	tight  bool
}

func render(source []byte) []api.Block {
	r := &renderer{source: source}
	r.children(gfmParser().Parse(source), place{kind: api.ProseRow})
	return r.blocks
}

func (r *renderer) children(parent ast.Node, at place) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		r.block(n, at)
		r.blocks, r.images = append(r.blocks, r.images...), nil
	}
}

func (r *renderer) block(n ast.Node, at place) {
	switch n := n.(type) {
	case *ast.Heading:
		r.paragraph(at, fmt.Sprint("h", min(n.Level, 3)), r.inlines(n))
	case *ast.Blockquote:
		r.children(n, place{kind: api.QuoteRow})
	case *ast.List:
		r.list(n, at)
	case *ast.CodeBlock:
		r.paragraph(at, "", "")
		language, _ := n.Language(r.source)
		r.blocks = append(r.blocks, api.Block{Kind: api.CodeRow, Label: text.Line(language, 24), Text: strings.TrimSuffix(n.Value.Str(r.source), "\n")})
	case *ast.HTMLBlock:
		r.paragraph(at, "", strings.ReplaceAll(escape(strings.TrimSpace(n.Value.Str(r.source))), "\n", "<br>"))
	case *ast.LinkReferenceDefinition:
		// It is shown, since the text that cites it may be in another segment.
		target := n.Destination.Value(r.source)
		r.paragraph(at, "", escape("["+n.Label.Value(r.source)+"] ")+link(target, escape(target)))
	case *ast.ThematicBreak:
		r.blocks = append(r.blocks, api.Block{Kind: api.RuleRow})
	case *gfm.Table:
		r.blocks = append(r.blocks, api.Block{Kind: api.TableRow, Text: `<table width="100%" cellspacing="0">` + r.rows(n, "td") + "</table>"})
	default:
		r.paragraph(at, "", r.inlines(n))
	}
}

func (r *renderer) list(list *ast.List, at place) {
	r.paragraph(at, "", "")
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		status, isTask := extension.TaskStatusOf(item)
		switch {
		case isTask && status == extension.TaskStatusActive:
			r.marker = "○ "
		case isTask:
			r.marker = "✓ "
		case list.Marker == '.' || list.Marker == ')':
			r.marker = fmt.Sprint(number, ". ")
		default:
			r.marker = "• "
		}
		inside := place{at.kind, min(at.indent+utf8.RuneCountInString(r.marker), maxIndent), list.IsTight && (at.indent > 0 || number > list.Start)}
		r.children(item, inside)
		r.paragraph(inside, "", "")
		number++
	}
}

// paragraph writes one, unless it has neither words nor a marker. Its lengths
// are in characters, which the panel turns into pixels.
func (r *renderer) paragraph(at place, class, inner string) {
	if inner == "" && r.marker == "" {
		return
	}
	last := len(r.blocks) - 1
	switch {
	case last < 0 || r.blocks[last].Kind != at.kind:
		r.blocks, last, class = append(r.blocks, api.Block{Kind: at.kind}), last+1, class+" first"
	case at.tight:
		class += " tight"
	}
	layout := ""
	if rightToLeft(inner) {
		layout = ` dir="rtl"`
	} else if at.indent > 0 {
		layout = fmt.Sprintf(` style="margin-left:%dch;text-indent:%dch"`, at.indent, -utf8.RuneCountInString(r.marker))
	}
	if r.marker != "" {
		inner, r.marker = `<span class="marker">`+r.marker+"</span>"+inner, ""
	}
	r.blocks[last].Text += `<p class="` + strings.TrimSpace(class) + `"` + layout + ">" + inner + "</p>"
}

// rightToLeft goes by the first letter outside the tags and entities.
func rightToLeft(inner string) bool {
	var until rune
	for _, r := range inner {
		switch {
		case until != 0:
			if r == until {
				until = 0
			}
		case r == '<':
			until = '>'
		case r == '&':
			until = ';'
		case unicode.IsLetter(r):
			return unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko)
		}
	}
	return false
}

func (r *renderer) rows(parent ast.Node, cell string) string {
	var b strings.Builder
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *gfm.TableCell:
			align := map[gfm.Alignment]string{gfm.AlignRight: "right", gfm.AlignCenter: "center"}[n.Alignment]
			fmt.Fprintf(&b, `<%s align="%s">%s</%[1]s>`, cell, cmp.Or(align, "left"), r.inlines(n))
		case *gfm.TableHeader:
			b.WriteString("<tr>" + r.rows(n, "th") + "</tr>")
		case *gfm.TableRow:
			b.WriteString("<tr>" + r.rows(n, cell) + "</tr>")
		default:
			b.WriteString(r.rows(n, cell))
		}
	}
	return b.String()
}

func (r *renderer) inlines(parent ast.Node) string {
	var b strings.Builder
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		b.WriteString(r.inline(n))
	}
	return b.String()
}

func (r *renderer) inline(n ast.Node) string {
	switch n := n.(type) {
	case *ast.Text:
		// Models break a line where they mean one.
		if n.HardLineBreak() || n.SoftLineBreak() {
			return escape(n.Value.Value(r.source)) + "<br>"
		}
		return escape(n.Value.Value(r.source))
	case *ast.CodeSpan:
		return `<span class="code">` + escape(n.Value.Value(r.source)) + "</span>"
	case *ast.Emphasis:
		return "<i>" + r.inlines(n) + "</i>"
	case *ast.Strong:
		return "<b>" + r.inlines(n) + "</b>"
	case *gfm.Strikethrough:
		return "<s>" + r.inlines(n) + "</s>"
	case *ast.Link:
		return link(n.Destination.Value(r.source), r.inlines(n))
	case *ast.AutoLink:
		return link(n.Destination.Value(r.source), escape(n.Label.Value(r.source)))
	case *ast.Image:
		return r.image(n)
	case *ast.RawHTML:
		raw := n.Value.Str(r.source)
		if strings.EqualFold(strings.Trim(raw, "</ >"), "br") {
			return "<br>"
		}
		return escape(raw)
	}
	return r.inlines(n)
}

// image sets an https picture aside for a click. Any other leaves its description.
func (r *renderer) image(n *ast.Image) string {
	target := n.Destination.Value(r.source)
	u, err := web.ParseURL(target)
	if err != nil || u.Scheme != "https" {
		return link(target, cmp.Or(r.inlines(n), "picture"))
	}
	var about string
	if words, ok := n.FirstChild().(*ast.Text); ok {
		about = text.Line(words.Value.Value(r.source), 200)
	}
	r.images = append(r.images, api.Block{Kind: api.ImageRow, Text: about, Label: u.Host, URL: u.String()})
	return ""
}

// link leaves only the words of one that does not lead to the web.
func link(target, inner string) string {
	u, err := web.ParseURL(target)
	if err != nil || inner == "" {
		return inner
	}
	return `<a href="` + escape(u.String()) + `">` + inner + "</a>"
}

// escape cleans too, because an entity can spell a control character.
func escape(s string) string { return html.EscapeString(text.Clean(s)) }
