package ledger

import (
	"errors"
	"slices"
	"strings"

	"otomo/internal/sys/text"
)

// A Comment is what opens and closes a comment on one line of a file.
type Comment struct {
	Open  string `json:"open"`
	Close string `json:"close,omitempty"`
}

func (c Comment) begin() string { return strings.TrimSpace(c.Open + " BEGIN OTOMO " + c.Close) }

func (c Comment) end() string { return strings.TrimSpace(c.Open + " END OTOMO " + c.Close) }

// A Block is some lines between two marks, in a text file of the user's.
type Block struct {
	Comment Comment
	Lines   []string
	// Linewise says that each line stands alone, so that ours can come and go
	// beside the user's. Otherwise a block that was edited is left as it is.
	Linewise bool
}

// A span is a text cut round its block.
type span struct {
	before, after string
	lines         []string
	found         bool
	// eol is the file's line end.
	eol string
}

func cut(text string, c Comment) (span, error) {
	if err := checkText(text); err != nil {
		return span{}, err
	}
	s := span{before: text, eol: lineEnd(text)}
	at, open := len(text)-len(strings.TrimPrefix(text, bom)), false
	unpaired := errors.New("its BEGIN OTOMO and END OTOMO lines are not one pair; mend or remove them")
	for line := range strings.Lines(text[at:]) {
		switch mark := strings.TrimSpace(line); {
		case mark == c.begin() && !open && !s.found:
			s.before, open = text[:at], true
		case mark == c.end() && open:
			s.after, s.found, open = text[at+len(line):], true, false
		case mark == c.begin() || mark == c.end():
			return s, unpaired
		case open:
			s.lines = append(s.lines, strings.TrimRight(line, "\r\n"))
		}
		at += len(line)
	}
	if open {
		return s, unpaired
	}
	return s, nil
}

// Split returns the lines of a text's block, and the text without the block.
func Split(text string, c Comment) (lines []string, rest string, err error) {
	s, err := cut(text, c)
	return s.lines, s.before + s.after, err
}

func (b Block) render(lines []string, eol string) string {
	return strings.Join(slices.Concat([]string{b.Comment.begin()}, lines, []string{b.Comment.end(), ""}), eol)
}

func (b Block) byHand() string { return b.render(b.Lines, "\n") }

// units returns what is recorded of some lines: each of them, or all as one.
func units(lines []string, linewise bool) []string {
	if linewise {
		return lines
	}
	return []string{strings.Join(lines, "\n")}
}

func (b Block) claim() record {
	r := record{Kind: blockKind, Comment: b.Comment, Linewise: b.Linewise}
	for _, unit := range units(b.Lines, b.Linewise) {
		r.Ours = append(r.Ours, text.Hash(unit))
	}
	return r
}

// edited reports whether the lines hold anything that none of the records owns.
func edited(lines []string, records ...*record) bool {
	return slices.ContainsFunc(units(lines, records[0].Linewise), func(unit string) bool {
		return !slices.ContainsFunc(records, func(r *record) bool { return r.owns(unit) })
	})
}

func (b Block) put(now content, r *record, force bool) (edit, error) {
	s, err := cut(now.text, b.Comment)
	if err != nil {
		return edit{}, err
	}
	shipped, lines := b.claim(), b.Lines
	theirs := s.found && edited(s.lines, r, &shipped)
	switch {
	case !s.found && len(lines) == 0:
		r.Ours = nil
		return edit{content: now}, nil
	case !s.found:
		r.Created, r.Padding = !now.exists(), ""
		if strings.TrimPrefix(now.text, bom) != "" {
			r.Padding = s.eol
			if !strings.HasSuffix(now.text, "\n") {
				r.Padding += s.eol
			}
		}
		s.before += r.Padding
	case force:
	case b.Linewise:
		lines = slices.DeleteFunc(s.lines, func(line string) bool { return r.owns(line) && !shipped.owns(line) })
		for _, line := range b.Lines {
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	case theirs:
		return edit{content: now, kept: "you changed Otomo's block; --force replaces it, with a backup"}, nil
	}
	r.Ours = shipped.Ours
	// Lines that were forced in may override the user's, so those too earn a backup.
	lossy := force && (theirs || b.Linewise && now.exists())
	return edit{content: now.with(s.before + b.render(lines, s.eol) + s.after), lossy: lossy}, nil
}

func takeBlock(now content, r *record, force bool) (edit, error) {
	s, err := cut(now.text, r.Comment)
	if err != nil || !s.found {
		return edit{content: now}, err
	}
	theirs := edited(s.lines, r)
	if theirs && !r.Linewise && !force {
		return edit{content: now, kept: "you changed Otomo's block; --force removes it, with a backup"}, nil
	}
	// The padding goes only if that joins no two lines.
	if bare, ok := strings.CutSuffix(s.before, r.Padding); ok {
		switch {
		case strings.HasSuffix(bare, "\n"), s.after == "" && len(r.Padding) > len(s.eol):
			s.before = bare
		case len(r.Padding) > len(s.eol):
			s.before = bare + s.eol
		}
	}
	if r.Created && s.before+s.after == "" {
		return edit{lossy: theirs}, nil
	}
	return edit{content: now.with(s.before + s.after), lossy: theirs}, nil
}
