// Package markdown turns a model's Markdown into blocks that are safe to draw:
// nothing in them is fetched, and no HTML in them is the model's.
package markdown

import (
	"strings"
	"unicode/utf8"

	"otomo/internal/api"
	"otomo/internal/sys/text"
)

// The text is parsed in segments, so that showing one more word costs the same
// however long the answer is. Past softLimit a segment ends at the next good
// place, and past hardLimit at the next line or word.
const (
	softLimit = 2 << 10
	hardLimit = 6 << 10
)

// A Stream takes Markdown in pieces. Its blocks do not depend on how the text
// was cut into pieces. The zero value is ready to use.
type Stream struct {
	settled []api.Block
	segment strings.Builder // whole lines
	line    []byte          // the line under way

	previous string // the last whole line
	fence    string // what closes the open block of code
	indent   int    // that block's indentation
	header   string // the first two lines of the open table
	// continues says that the segment is the rest of a block of code.
	continues bool
}

// Write adds a piece.
func (s *Stream) Write(piece string) {
	for _, r := range text.Clean(piece) {
		s.line = utf8.AppendRune(s.line, r)
		if r == '\n' || len(s.line) > hardLimit && r == ' ' || len(s.line) > 2*hardLimit {
			s.add(string(s.line))
			s.line = s.line[:0]
		}
	}
}

// Take returns the blocks that became final since the last call, and those
// after them, which more text may change.
func (s *Stream) Take() (settled, open []api.Block) {
	settled, s.settled = s.settled, nil
	line := string(s.line)
	if s.fence != "" && strings.Trim(line, " \t"+s.fence[:1]) == "" {
		line = "" // it is becoming the closing fence
	}
	return settled, s.parse(s.segment.String() + line)
}

func (s *Stream) parse(segment string) []api.Block {
	if !s.continues {
		return render([]byte(segment))
	}
	var code strings.Builder
	for line := range strings.Lines(segment) {
		code.WriteString(line[min(s.indent, len(line)-len(strings.TrimLeft(line, " "))):])
	}
	if code.Len() == 0 {
		return nil
	}
	return []api.Block{{Kind: api.CodeRow, Text: strings.TrimSuffix(code.String(), "\n"), Continues: true}}
}

func (s *Stream) add(line string) {
	bare := strings.TrimSpace(line)
	closes := s.fence != "" && strings.HasPrefix(bare, s.fence) && strings.Trim(bare, s.fence[:1]) == ""
	switch {
	case closes && s.continues:
		s.fence, s.previous = "", ""
		s.settle()
		return
	case !closes && s.endsBefore(line):
		s.settle()
		if strings.Contains(line, "|") {
			s.segment.WriteString(s.header)
		}
	}
	s.segment.WriteString(line)

	switch {
	case closes:
		s.fence = ""
	case s.fence != "":
	case !strings.Contains(bare, "|"):
		s.header = ""
		s.fence, s.indent = opensFence(line)
	case s.header == "" && strings.Trim(bare, "|:- \t") == "" && len(s.previous)+len(line) < softLimit/2:
		s.header = s.previous + line
	}
	s.previous = line
}

func (s *Stream) endsBefore(line string) bool {
	switch size := s.segment.Len(); {
	case size < softLimit:
		return false
	case size > hardLimit || s.fence != "":
		return true
	}
	flush := !strings.ContainsAny(line[:1], " \t\n")
	return flush && (strings.TrimSpace(s.previous) == "" || startsItem(line))
}

func (s *Stream) settle() {
	s.settled = append(s.settled, s.parse(s.segment.String())...)
	s.segment.Reset()
	s.continues = s.fence != ""
}

func startsItem(line string) bool {
	marker, _, _ := strings.Cut(line, " ")
	rest := strings.TrimLeft(marker, "0123456789")
	return marker == "-" || marker == "*" || marker == "+" || rest != marker && (rest == "." || rest == ")")
}

// opensFence returns the fence that a line opens, also as the start of a list's item.
func opensFence(line string) (fence string, indent int) {
	bare := strings.TrimLeft(line, " ")
	if startsItem(bare) {
		_, bare, _ = strings.Cut(bare, " ")
	}
	fence, info := text.Fence(bare)
	if fence == "" || fence[0] == '`' && strings.Contains(info, "`") {
		return "", 0
	}
	return fence, len(line) - len(bare)
}
