package model

import "strings"

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
	// maxBlank is how much leading white space may precede a tag.
	maxBlank = 64
)

// A thinkFilter drops the <think> block that opens a streamed answer, and the
// blank lines before the answer. A tag later on is the answer's own text.
type thinkFilter struct {
	held              string
	thinking, passing bool
}

// write returns the part of the answer that s completes.
func (f *thinkFilter) write(s string) string {
	if f.passing {
		return s
	}
	f.held += s
	for {
		if f.thinking {
			_, after, closed := strings.Cut(f.held, thinkClose)
			if !closed {
				f.held = f.held[max(0, len(f.held)-len(thinkClose)):]
				return ""
			}
			f.held, f.thinking = after, false
		}
		f.held = strings.TrimLeft(f.held, "\r\n")
		start := strings.TrimLeft(f.held, " \t\r\n")
		if len(f.held)-len(start) > maxBlank {
			break
		}
		if after, opened := strings.CutPrefix(start, thinkOpen); opened {
			f.held, f.thinking = after, true
			continue
		}
		if strings.HasPrefix(thinkOpen, start) {
			return ""
		}
		break
	}
	s, f.held, f.passing = f.held, "", true
	return s
}

// flush returns text that was held because it might have begun a tag.
func (f *thinkFilter) flush() string {
	if f.thinking {
		return ""
	}
	return strings.TrimSpace(f.held)
}
