package clip

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"otomo/internal/clip/companion"
	"otomo/internal/desktop/screen"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
)

// The extension keeps within these: see browser/describe.js.
const (
	maxDepth = 8
	maxNodes = 400
	maxField = 1000
)

// The types of an answer.
const (
	ready       = "ready"       // to a probe: the page is on an enabled site
	unavailable = "unavailable" // use the overlay
	picked      = "picked"
	cancelled   = "cancelled"
)

// An answer is all that an extension can say. A page has a hand in every field.
type answer struct {
	Version int    `json:"v"`
	Type    string `json:"type"`
	ID      string `json:"id"`
	Title   string `json:"title"`
	URL     string `json:"url"`
	Text    string `json:"text"`
	Element *node  `json:"element"`
	Place   spot   `json:"place"`
	// Cut says that the element has more than was sent.
	Cut bool `json:"cut"`
}

// A spot is an element's place in its browser's window, and that window's width, in
// the monitor's pixels.
type spot struct {
	X, Y, Width, Height, Window float64
}

// within returns the spot in screen coordinates. A browser counts a margin for its
// shadow as part of its window, and the compositor does not.
func (s spot) within(window image.Rectangle, scale float64) image.Rectangle {
	const topMargin = 10
	side := (s.Window/scale - float64(window.Dx())) / 2
	x, y := s.X/scale-side, s.Y/scale-min(max(side, 0), topMargin)
	round := func(f float64) int { return int(math.Round(f)) }
	return image.Rect(round(x), round(y), round(x+s.Width/scale), round(y+s.Height/scale)).Add(window.Min)
}

// A node is an element, or with no Tag a run of text.
type node struct {
	Tag      string `json:"tag"`
	Text     string `json:"text"`
	Role     string `json:"role"`
	Name     string `json:"name"`
	State    string `json:"state"`
	Link     string `json:"link"`
	Children []node `json:"children"`
}

func parseAnswer(message string) (a answer, err error) {
	if len(message) > companion.MaxMessage {
		return a, errors.New("the browser's message is too long")
	}
	decoder := json.NewDecoder(strings.NewReader(message))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&a); {
	case err != nil:
		return a, fmt.Errorf("the browser's message is malformed: %w", err)
	case a.Version != companion.Version:
		return a, fmt.Errorf("the extension speaks version %d, not %d; run `otomo install browser`, and restart the browser", a.Version, companion.Version)
	case a.ID == "" || !slices.Contains([]string{ready, unavailable, picked, cancelled}, a.Type) || (a.Type == picked) != (a.Element != nil):
		return a, errors.New("the browser's message is of no known kind")
	case a.Element != nil && a.Element.count(0) > maxNodes:
		return a, errors.New("the element is too large")
	}
	return a, nil
}

// count returns the number of nodes, or too many if they are nested too deeply.
func (n *node) count(depth int) int {
	if depth > maxDepth {
		return maxNodes + 1
	}
	total := 1
	for i := range n.Children {
		total += n.Children[i].count(depth + 1)
	}
	return total
}

// outline writes the tree a node a line, with all that the page chose in quotes.
func (n *node) outline(b *strings.Builder, depth int) {
	quoted := func(s string) string { return strconv.Quote(text.Line(scrub(s), maxText)) }
	parts, children := []string{text.Line(n.Tag, 40)}, n.Children
	if n.Tag == "" {
		parts[0] = quoted(n.Text)
	}
	for _, field := range [][2]string{{"role", n.Role}, {"name", n.Name}, {"state", n.State}, {"link", bareLink(n.Link)}} {
		if field[1] != "" {
			parts = append(parts, field[0]+"="+quoted(text.Cut(field[1], maxField)))
		}
	}
	if len(children) == 1 && children[0].Tag == "" {
		parts, children = append(parts, quoted(children[0].Text)), nil
	}
	b.WriteString(strings.Repeat("  ", depth) + strings.Join(parts, " ") + "\n")
	for i := range children {
		children[i].outline(b, depth+1)
	}
}

// bareLink returns a web address without whatever could sign its holder in.
func bareLink(link string) string {
	u, err := url.Parse(link)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return ""
	}
	origin := u.Scheme + "://" + u.Host
	path, _, _ := strings.Cut(u.EscapedPath(), ";")
	if _, kept := redact.Message("", origin+path); kept != origin+path {
		return origin + "/"
	}
	return origin + path
}

var shownLink = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\bhttps?://[^\s"<>]+|\b[a-z0-9-]+\.[a-z0-9:]+/[^\s"<>?#]*[?#][^\s"<>]+`)
})

// scrub treats the addresses that a page spells out like those that it links to.
func scrub(s string) string {
	return redact.Credentials(shownLink().ReplaceAllStringFunc(text.Clean(s), func(link string) string {
		if strings.HasPrefix(strings.ToLower(link), "http:") || strings.HasPrefix(strings.ToLower(link), "https:") {
			return cmp.Or(bareLink(link), redact.Mark)
		}
		return cmp.Or(strings.TrimPrefix(bareLink("https://"+link), "https://"), redact.Mark)
	}))
}

func (a answer) item(picture *screen.Picture) *Item {
	var outline strings.Builder
	a.Element.outline(&outline, 0)
	if a.Cut {
		outline.WriteString("…")
		a.Text += " …"
	}
	title := text.Line(scrub(a.Title), 200)
	item := newItem(cmp.Or(title, "Page"), "Part of the page "+strconv.Quote(title)+" at "+bareLink(a.URL), picture)
	item.element = cmp.Or(text.Cut(strings.TrimSpace(outline.String()), maxText), "…")
	return item.finish(text.Cut(strings.TrimSpace(scrub(a.Text)), maxText))
}
