package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"otomo/internal/sys/phrase"
)

const (
	// valueReach is how many words may stand between "password" and the password.
	valueReach = 10
	// maxValue is how many bytes of a value are judged. All of it is erased.
	maxValue = 96
)

// findValues finds passwords and tokens: by the name before them, or by being plainly random.
func (m *message) findValues() {
	done := 0 // the end of the last value
	for _, cue := range m.cues {
		if m.words[cue.From].Start >= done && !m.inLink[cue.From] && slices.Contains([]string{"password", "passphrase", "token", "access"}, cue.Tag) {
			if at, ok := m.valueOf(cue); ok {
				m.secrets, done = append(m.secrets, at), at.end
			}
		}
	}
	done = 0
	for i, w := range m.words {
		// A hash has one case, and a name in code has few digits.
		if x := mixOf(m.raw(i)); w.Start >= done && !m.inLink[i] && x.lower > 3 && x.upper > 3 && x.digits > 2 && opaque(m.raw(i), 24) && x.switches >= 8 {
			done = max(w.End, m.valueAt(i, len(m.text)).end)
			m.secrets = append(m.secrets, span{w.Start, done})
		}
	}
}

// valueOf returns the secret that cue names, if one follows it.
func (m *message) valueOf(cue phrase.Match) (span, bool) {
	for i := cue.To; i < min(len(m.words), cue.To+valueReach) && !m.inLink[i]; i++ {
		gap := m.gap(i)
		joined := gap != "" && !assigns(gap) && !strings.ContainsFunc(gap, unicode.IsSpace) && !strings.ContainsAny(gap, "「『“")
		if first, _ := utf8.DecodeRuneInString(m.raw(i)); joined || phrase.Unspaced(first) {
			continue
		}
		at := m.valueAt(i, maxValue)
		value := m.text[at.start:at.end]
		if value == "" || strings.HasPrefix(m.text[at.start:], Mark) || strings.HasPrefix(value, "${") || strings.HasPrefix(value, "$(") {
			break
		}
		if m.isValue(cue, i, at) {
			if cue.Tag == "passphrase" || at.end == m.words[i].End && mixOf(value).digits == 0 && m.lastOfLine(i+1) {
				return span{at.start, m.lineEnd(at.start)}, true
			}
			return m.valueAt(i, len(m.text)), true
		}
	}
	return span{}, false
}

func assigns(gap string) bool {
	return strings.ContainsAny(gap, ":=：→") || strings.Contains(gap, " - ")
}

// isValue reports whether what starts at word i is the secret that cue names.
func (m *message) isValue(cue phrase.Match, i int, at span) bool {
	value, gap := m.text[at.start:at.end], m.gap(i)
	after := m.words[i-1].Text
	said := assigns(gap) || i > cue.To && m.says(i-1)
	if cue.Tag == "access" {
		return len(value) >= 8 && looksLikePassword(value) && (said || after == "with" || strings.Contains(gap, "/"))
	}
	direct := said && (i == cue.To || i <= cue.To+2 && m.tag(cue.To) == "is" && m.tag(i-1) == "is")
	if name := m.words[cue.From].Text; cue.Tag == "token" && name != "creds" && !strings.HasPrefix(name, "credential") {
		return looksLikeToken(value, i == cue.To && assigns(gap) && (!strings.Contains(gap, " ") || name == "pass"), i == cue.To || said) ||
			name == "pass" && direct && looksLikePassword(value)
	}
	switch isWord := at.end == m.words[i].End; {
	case isWord && m.tag(i) == "harmless":
		return false
	case looksLikePassword(value): // but not the "user2" that it is for, nor the "Vault2" that it is in
		if assigns(gap) {
			return m.tag(i-1) != "label" || m.tag(cue.To) == "of"
		}
		return m.tag(i-1) != "label" && m.tag(i-1) != "of" && after != "in" && after != "under"
	case cue.Tag == "passphrase" && direct && assigns(gap):
		return true
	case cue.Tag == "token", isWord && slices.Contains([]string{"state", "is", "of", "use", "amount"}, m.tag(i)), m.words[i].IsNumber() && len(value) < 4:
		return false
	case direct:
		return assigns(gap) || m.endsClause(at.end) || !strings.HasSuffix(value, "ed") && !strings.HasSuffix(value, "ing")
	case i == cue.To: // "password swordfish", but not "the password form"
		return gap == " " && m.tag(cue.From-1) != "state" && at.end == len(m.text) && at.start > m.body &&
			isWord && m.tag(i) == "" && !strings.HasSuffix(value, "ed")
	}
	return said && m.tag(cue.To) == "of" && (m.endsClause(at.end) || m.lastOfLine(i+1))
}

// lastOfLine reports whether word i could be the second of a password's two words.
func (m *message) lastOfLine(i int) bool {
	return i < len(m.words) && m.gap(i) == " " && m.tags[i] == "" && !m.endsClause(m.words[i-1].End) &&
		(i+1 == len(m.words) || strings.Contains(m.gap(i+1), "\n"))
}

// valueAt returns the value that word i begins: up to a space, or within its quotes, and of at most most bytes.
func (m *message) valueAt(i, most int) span {
	gap := m.gap(i)
	// Symbols before the first letter are part of it.
	lead := gap[len(strings.TrimRight(gap, "!#$%&*+@^_~[-")):]
	start := m.words[i].Start - len(lead)
	rest := m.text[start:min(len(m.text), start+most)]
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
		end = len(rest)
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
	_, domain, _ := strings.Cut(s, "@")
	isAddress := strings.Contains(domain, ".") || s[0] == '@' || strings.Contains(s, "/")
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
