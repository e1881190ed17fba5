package page

import (
	"strings"
	"unicode"

	"otomo/internal/sys/text"
)

// A block is one paragraph, heading, item or row.
type block struct {
	plain, marked string
	place         place
}

// A writer gathers text into blocks, both plain and as Markdown.
type writer struct {
	blocks []block
	// size counts the Markdown so far.
	size int

	plain, marked strings.Builder
	place         place
	// prefix opens the next block, and link is where the text now written leads.
	prefix, link   string
	inLink, spaced bool
}

func (w *writer) write(s string, at place) {
	for _, r := range text.Clean(s) {
		switch {
		case r == '\u00ad' || r == '\u200b' || unicode.Is(unicode.Cf, r) && r > 0xffff: // unseen by a reader, but not by a model
			continue
		case unicode.IsSpace(r) && at&inPre == 0:
			w.spaced = w.plain.Len() > 0
			continue
		case w.plain.Len() == 0:
			w.place = at
		case w.spaced:
			w.plain.WriteByte(' ')
			w.marked.WriteByte(' ')
		}
		if w.link != "" && !w.inLink && at&inPre == 0 {
			w.marked.WriteByte('[')
			w.inLink = true
		}
		w.plain.WriteRune(r)
		w.marked.WriteRune(r)
		w.spaced = false
	}
	w.size += len(s)
}

// endLink closes the link's words. A link around several blocks shows on the first alone.
func (w *writer) endLink() {
	if w.inLink {
		w.marked.WriteString("](" + w.link + ")")
		w.size += len(w.link)
		w.link, w.inLink = "", false
	}
}

func (w *writer) endBlock() {
	w.endLink()
	b := block{strings.TrimSpace(w.plain.String()), w.prefix + w.marked.String(), w.place}
	if w.place&inPre != 0 {
		b.marked = "```\n" + strings.Trim(w.marked.String(), "\n") + "\n```"
	}
	if b.plain != "" {
		w.blocks, w.prefix, w.size = append(w.blocks, b), "", w.size+len(w.prefix)+len("\n\n")
	}
	w.plain.Reset()
	w.marked.Reset()
	w.spaced = false
}

func join(blocks []block) (plain, markdown string) {
	var p, m strings.Builder
	listed := func(b block) bool {
		return b.place&inCell != 0 || strings.HasPrefix(strings.TrimLeft(b.marked, " "), "- ")
	}
	for i, b := range blocks {
		if i > 0 {
			p.WriteByte('\n')
			if m.WriteByte('\n'); !listed(b) || !listed(blocks[i-1]) {
				m.WriteByte('\n')
			}
		}
		p.WriteString(b.plain)
		m.WriteString(b.marked)
	}
	return p.String(), m.String()
}
