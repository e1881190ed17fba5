package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"otomo/internal/sys/phrase"
)

const (
	// valueReach is how many words may stand between "password" and the password.
	valueReach = 10
	// maxValue bounds the search for the end of a value, which is then taken to be the end of its line.
	maxValue = 512
)

// findValues finds passwords and tokens: by the name before them, or by being plainly random.
func (m *message) findValues() {
	for _, cue := range m.cues {
		if !m.inLink[cue.From] && (cue.Tag == "password" || cue.Tag == "passphrase" || cue.Tag == "token") {
			m.findValueOf(cue)
		}
	}
	for i, w := range m.words {
		// A hash has one case, and a name in code has few digits.
		if x := mixOf(m.raw(i)); !m.inLink[i] && x.lower > 3 && x.upper > 3 && x.digits > 2 && opaque(m.raw(i), 24) && x.switches >= 8 {
			m.secrets = append(m.secrets, span{w.Start, m.valueAt(i).end})
		}
	}
}

func (m *message) findValueOf(cue phrase.Match) {
	for i := cue.To; i < min(len(m.words), cue.To+valueReach) && !m.inLink[i]; i++ {
		gap := m.gap(i)
		assigned := strings.ContainsAny(gap, ":=：→")
		joined := gap != "" && !assigned && !strings.ContainsFunc(gap, unicode.IsSpace) && !strings.ContainsAny(gap, "「『“")
		if first, _ := utf8.DecodeRuneInString(m.raw(i)); joined || phrase.Unspaced(first) {
			continue
		}
		at := m.valueAt(i)
		value := m.text[at.start:at.end]
		direct := i == cue.To && assigned
		said := assigned || m.tag(i-1) == "is" && i > cue.To
		switch {
		case value == "" || strings.HasPrefix(m.text[at.start:], Mark) || m.text[at.start] == '$' && strings.ContainsAny(value, "{("):
			return
		case cue.Tag == "token":
			if !looksLikeToken(value, direct && (!strings.Contains(gap, " ") || m.words[cue.From].Text == "pass"), i == cue.To || said) {
				continue
			}
		case cue.Tag == "passphrase" && (direct || said && i == cue.To+1 && m.tag(i) != "state"):
			at.end = m.lineEnd(at.start)
		case looksLikePassword(value) && m.tag(i-1) != "label":
		case m.tag(i) == "state" || m.tag(i) == "is" || mixOf(value).digits > 0 && len(value) < 4:
			continue
		case !direct && !(said && m.endsClause(at.end) && (assigned || m.words[i-1].Text != "to" && m.words[i-1].Text != "on")):
			continue
		}
		m.secrets = append(m.secrets, at)
		return
	}
}

// valueAt returns the value that word i begins: up to a space, or within its quotes.
func (m *message) valueAt(i int) span {
	gap := m.gap(i)
	// Symbols before the first letter are part of it.
	lead := gap[len(strings.TrimRight(gap, "!#$%&*+@^_~[-")):]
	start := m.words[i].Start - len(lead)
	rest := m.text[start:min(len(m.text), start+maxValue)]
	opener, _ := utf8.DecodeLastRuneInString(m.text[:start])
	if closer, ok := closerOf(opener); ok {
		if end := strings.IndexAny(rest, string(closer)+"\n"); end > 0 {
			return span{start, start + end}
		}
	}
	end := strings.IndexFunc(rest, func(r rune) bool {
		return unicode.IsSpace(r) || phrase.Unspaced(r) || strings.ContainsRune("，。、）」", r)
	})
	if end < 0 {
		return span{start, start + len(strings.TrimRight(m.text[start:m.lineEnd(start)], ".,;)"))}
	}
	return span{start, start + len(strings.TrimRight(rest[:end], ".,;)"))}
}

func closerOf(opener rune) (rune, bool) {
	closers := []rune("\"'`”“»」』")
	for i, r := range []rune("\"'`“„«「『") {
		if r == opener {
			return closers[i], true
		}
	}
	return 0, false
}

func (m *message) lineEnd(from int) int {
	if n := strings.IndexByte(m.text[from:], '\n'); n >= 0 {
		return from + n
	}
	return len(m.text)
}

// endsClause reports whether no further word of the same clause follows an offset.
func (m *message) endsClause(offset int) bool {
	next := m.wordAt(offset)
	if next == len(m.words) {
		return true
	}
	first, _ := utf8.DecodeRuneInString(m.raw(next))
	return m.gap(next) != " " || phrase.Unspaced(first) || m.words[next].Text == "and" || m.words[next].Text == "btw"
}

// looksLikePassword is true of what is neither a word, a number, an address nor a ticket.
func looksLikePassword(s string) bool {
	x := mixOf(s)
	prefix, number, _ := strings.Cut(s, "-")
	isTicket := mixOf(prefix).upper == len(prefix) && mixOf(number).digits == len(number)
	isAddress := strings.Contains(s, "@") && strings.Contains(s[strings.Index(s, "@"):], ".") || s[0] == '@' || strings.Contains(s, "/")
	return len(s) >= 6 && x.lower+x.upper >= 3 && !isTicket && !isAddress &&
		(x.digits > 0 || strings.ContainsAny(strings.TrimRight(s, "!*"), "!#$%&*^@"))
}

// looksLikeToken asks less of a value the more plainly it was given as one.
func looksLikeToken(s string, assigned, beside bool) bool {
	x := mixOf(s)
	switch {
	case assigned:
		return len(s) >= 6
	case beside:
		return len(s) >= 8 && looksLikePassword(s) && (x.switches >= 2 || x.others > 0 && x.upper > 0 || len(s) >= 16) || opaque(s, 16)
	}
	return opaque(s, 20) && x.digits > 2 && !strings.Contains(s, "/")
}
