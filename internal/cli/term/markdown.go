package term

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Markdown lightly styles text that arrives in pieces: headings, bullets, bold
// and code. It holds back only the few characters whose meaning the next decide.
type Markdown struct {
	held    string
	midLine bool // past where a heading, bullet or fence could start
	fence   bool
	// These last to the end of the line at most.
	heading, fenceLine, bold, code bool
	previous                       rune
}

// Write returns what can be shown of the text so far.
func (m *Markdown) Write(piece string) string { return m.render(m.held+piece, false) }

// Flush returns the rest, and starts afresh.
func (m *Markdown) Flush() string {
	rest := m.render(m.held, true)
	*m = Markdown{}
	return rest
}

func (m *Markdown) render(s string, final bool) string {
	var out, run strings.Builder
	style := m.style()
	for s != "" {
		shown, used := m.next(s, final)
		if used == 0 {
			break
		}
		if now := m.style(); now != style {
			out.WriteString(paint(style, run.String()))
			run.Reset()
			style = now
		}
		run.WriteString(shown)
		m.previous, _ = utf8.DecodeLastRuneInString(s[:used])
		s = s[used:]
	}
	m.held = s
	return out.String() + paint(style, run.String())
}

// next consumes the start of s, or nothing if it needs to see more.
func (m *Markdown) next(s string, final bool) (shown string, used int) {
	if !m.midLine {
		if s[0] == ' ' {
			return " ", 1
		}
		marker := s[:len(s)-len(strings.TrimLeft(s, "#`*-"))]
		if marker == s && len(s) < 8 && !final {
			return "", 0
		}
		m.midLine = true
		spaced := strings.HasPrefix(s[len(marker):], " ")
		switch {
		case strings.HasPrefix(marker, "```"):
			m.fence, m.fenceLine = !m.fence, true
		case m.fence:
		case spaced && len(marker) <= 6 && marker != "" && strings.Trim(marker, "#") == "":
			m.heading = true
			return "", len(marker) + 1
		case spaced && (marker == "-" || marker == "*"):
			return "•", 1
		}
	}
	switch {
	case s[0] == '\n':
		*m = Markdown{fence: m.fence}
	case m.fence || m.fenceLine:
	case s[0] == '`':
		m.code = !m.code
		return "", 1
	case m.code:
	case (s == "*" || s == "**") && !final:
		return "", 0
	case strings.HasPrefix(s, "**") && m.togglesBold(s[2:]):
		m.bold = !m.bold
		return "", 2
	}
	_, size := utf8.DecodeRuneInString(s)
	return s[:size], size
}

// togglesBold tells emphasis from the stars in 2**8 or src/**/*.go.
func (m *Markdown) togglesBold(after string) bool {
	if m.bold {
		return true
	}
	next, _ := utf8.DecodeRuneInString(after)
	opensWord := m.previous > unicode.MaxASCII || m.previous == 0 || strings.ContainsRune(" \n(\"'", m.previous)
	return opensWord && after != "" && !strings.ContainsRune(" \n*/", next)
}

func (m *Markdown) style() Style {
	switch {
	case m.fenceLine:
		return Dim
	case m.fence || m.code:
		return Cyan
	case m.heading || m.bold:
		return Bold
	}
	return ""
}

func paint(style Style, s string) string { return Painter(style != "").Paint(style, s) }
