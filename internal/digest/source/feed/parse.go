package feed

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"otomo/internal/digest/intake"
	"otomo/internal/digest/source/document"
	"otomo/internal/sys/text"
)

// A feed is RSS 0.9 to 2.0, or Atom.
type feed struct {
	title   string
	entries []entry
}

// An entry's text is plain. Its time is zero if it has none that can be read.
type entry struct {
	id, title, summary, link string
	time                     time.Time
}

var (
	declaration = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*<\?xml[^>]*encoding\s*=\s*["']([\w-]+)`) })
	// A title is text that may be HTML. These show that it is, where Vec<T> does not.
	markup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`</\w+>|<(?:br|img|p)[\s/>]`) })
	// No XML may hold these, but feeds do.
	controls  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`&#(?:x0*1?[[:xdigit:]]|0*[12]?\d|0*3[01]);`) })
	alternate = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)<link(?:[^>]*(?:rss|atom)\+xml[^>]*href=["']([^"']+)|[^>]*href=["']([^"']+)[^>]*(?:rss|atom)\+xml)`)
	})
)

func decoderFor(doc document.Document) *xml.Decoder {
	label := doc.Charset
	if m := declaration().FindSubmatch(doc.Body[:min(len(doc.Body), 200)]); m != nil && !bytes.HasPrefix(bytes.ToLower(m[1]), []byte("utf")) {
		label = string(m[1])
	}
	body := bytes.Map(func(r rune) rune {
		if r < ' ' && r != '\n' || r == 0xfffe || r == 0xffff {
			return ' '
		}
		return r
	}, document.UTF8(doc.Body, label))
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("<?xml")) { // what it declares no longer holds
		_, body, _ = bytes.Cut(body, []byte(">"))
	}
	d := xml.NewDecoder(bytes.NewReader(controls().ReplaceAll(body, []byte(" "))))
	d.Strict = false
	return d
}

// A parser reads one feed.
type parser struct {
	*xml.Decoder
	feed
	// base resolves relative links. It never holds the feed's own path, which may be a secret.
	base *url.URL
}

func parse(doc document.Document) (feed, error) {
	p := parser{Decoder: decoderFor(doc), base: cmp.Or(doc.Site, &url.URL{})}
	for {
		token, err := p.Token()
		root, found := token.(xml.StartElement)
		if err == nil && !found {
			continue
		}
		switch strings.ToLower(root.Name.Local) {
		case "rss", "rdf", "feed":
			if err := p.channel(root); err != nil {
				return feed{}, fmt.Errorf("the feed is cut short or damaged: %w", err)
			}
			return p.feed, nil
		case "html":
			if m := alternate().FindSubmatch(doc.Body); m != nil {
				return feed{}, fmt.Errorf("it is a web page, whose feed is at %s", resolve(p.base, html.UnescapeString(string(m[1])+string(m[2]))))
			}
			return feed{}, errors.New("it is a web page, not a feed")
		}
		return feed{}, errors.New("it is not an RSS or Atom feed")
	}
}

// children calls visit for each child of the element that was just opened. visit reads the child to its end.
func (p *parser) children(visit func(xml.StartElement) error) error {
	for {
		token, err := p.Token()
		switch token := token.(type) {
		case xml.StartElement:
			err = visit(token)
		case xml.EndElement:
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (p *parser) channel(parent xml.StartElement) error {
	p.base = rebase(p.base, parent)
	return p.children(func(child xml.StartElement) error {
		switch name := child.Name.Local; {
		case name == "channel" && parent.Name.Local != name:
			return p.channel(child)
		case name == "item" || name == "entry":
			return p.entry(child)
		case name == "title" && child.Name.Space == parent.Name.Space:
			title, err := p.text(child)
			p.title = words(title, child)
			return err
		}
		return p.Skip()
	})
}

// prefix returns "" for an element of the entry's own kind, and else the usual prefix of its namespace.
func prefix(space, own string) string {
	switch {
	case space == own:
		return ""
	case strings.Contains(space, "purl.org/dc/") || space == "dc":
		return "dc:"
	case strings.Contains(space, "/modules/content") || space == "content":
		return "content:"
	case strings.Contains(space, "/mrss") || space == "media":
		return "media:"
	}
	return "other:"
}

func (p *parser) entry(start xml.StartElement) error {
	fields, base := map[string]string{}, rebase(p.base, start)
	var visit func(xml.StartElement) error
	visit = func(child xml.StartElement) error {
		name := prefix(child.Name.Space, start.Name.Space) + strings.ToLower(child.Name.Local)
		if name == "media:group" && fields[name] == "" {
			fields[name] = "seen"
			return p.children(visit)
		}
		value, err := p.text(child)
		switch rel := attribute(child, "rel"); name {
		case "link":
			if value = cmp.Or(attribute(child, "href"), value); rel != "" && rel != "alternate" {
				value = ""
			}
		case "guid":
			if !strings.EqualFold(attribute(child, "isPermaLink"), "false") && strings.HasPrefix(value, "http") {
				fields["permalink"] = value
			}
		case "title", "dc:title", "media:title", "description", "summary", "content", "content:encoded", "media:description":
			value = words(value, child)
		}
		fields[name] = cmp.Or(fields[name], value)
		return err
	}
	if err := p.children(visit); err != nil {
		return err
	}
	e := entry{
		title:   cmp.Or(fields["title"], fields["dc:title"], fields["media:title"]),
		summary: cmp.Or(fields["description"], fields["summary"], fields["content:encoded"], fields["content"], fields["media:description"]),
		link:    resolve(base, cmp.Or(fields["link"], fields["permalink"])),
	}
	e.id = cmp.Or(fields["guid"], fields["id"], attribute(start, "about"), fields["link"]+"\n"+cmp.Or(e.title, e.summary))
	for _, name := range []string{"pubdate", "published", "issued", "dc:date", "updated", "modified", "other:updated"} {
		if e.time.IsZero() {
			e.time = parseTime(fields[name])
		}
	}
	if e.title != "" || e.summary != "" {
		p.entries = append(p.entries, e)
	}
	return nil
}

// text reads an element to its end, and returns the start of the text in it.
func (p *parser) text(start xml.StartElement) (string, error) {
	const most = 32 << 10
	var all []byte
	for depth := 0; ; {
		token, err := p.Token()
		switch token := token.(type) {
		case xml.CharData:
			all = append(all, token[:min(len(token), max(0, most-len(all)))]...)
		case xml.StartElement:
			depth++
		case xml.EndElement:
			if depth--; depth < 0 {
				return strings.TrimSpace(string(all)), nil
			} else if !document.Inline(token.Name.Local) {
				all = append(all, ' ')
			}
		}
		if err != nil {
			return "", fmt.Errorf("in <%s>: %w", start.Name.Local, err)
		}
	}
}

// words returns an element's text as plain words.
func words(value string, element xml.StartElement) string {
	switch kind := attribute(element, "type"); {
	case kind == "text" || kind == "xhtml":
	case kind == "html" || markup().MatchString(value):
		value = document.Plain(value)
	default:
		value = html.UnescapeString(value)
	}
	return text.Line(text.Cut(value, 2*intake.MaxBody), intake.MaxBody)
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if strings.EqualFold(a.Name.Local, name) {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

func rebase(base *url.URL, element xml.StartElement) *url.URL {
	if u, err := base.Parse(attribute(element, "base")); err == nil {
		return u
	}
	return base
}

// resolve returns a link as a whole web address, or "".
func resolve(base *url.URL, link string) string {
	u, err := base.Parse(link)
	if link == "" || err != nil || u.Scheme != "https" && u.Scheme != "http" || u.User != nil {
		return ""
	}
	return u.String()
}
