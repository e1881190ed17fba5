package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// How many words may stand between a code and what announces it. Scripts without
// spaces count each character as a word.
const (
	otpReach  = 40
	codeReach = 12
)

// A candidate is a run of words that has the shape of a code.
type candidate struct {
	from, to int
	// digits is how many it has, if it has nothing else.
	digits int
	// doubtful ones are more often something else: a year, a ticket, a word in capitals.
	doubtful bool
}

// findCodes finds one-time codes and PINs.
func (m *message) findCodes() {
	var inTitle, unannounced []span
	var bare []candidate
	codes := map[string]bool{}
	before := len(m.secrets)
	listed := -1 // where the last number that was explained ends
	for i := 0; i < len(m.words); i++ {
		c, ok := m.candidateAt(i)
		if !ok {
			continue
		}
		i = c.to - 1
		switch at := (span{m.words[c.from].Start, m.words[i].End}); {
		case m.explained(c) || c.from == listed+1 && listed > 0 && m.words[listed].Text == "and" && !m.says(c.to):
			unannounced, listed = append(unannounced, at), c.to
		case !m.announced(c):
			unannounced, bare = append(unannounced, at), append(bare, c)
		case at.start == 0 && at.end == m.body-1:
			inTitle, unannounced = append(inTitle, at), append(unannounced, at)
		default:
			m.secrets, codes[m.text[at.start:at.end]] = append(m.secrets, at), true
		}
	}
	for _, at := range unannounced {
		if codes[m.text[at.start:at.end]] { // a code that is said twice
			m.secrets = append(m.secrets, at)
		}
	}
	// A title that is only a number is the sender, if the code came in the body.
	if len(m.secrets) == before && !strings.Contains(m.text, Mark) {
		m.secrets = append(m.secrets, inTitle...)
	}
	m.findBareCode(bare)
}

func (m *message) candidateAt(i int) (candidate, bool) {
	if m.inLink[i] || m.tags[i] != "" {
		return candidate{}, false
	}
	c := candidate{from: i, to: i + 1}
	x := mixOf(m.raw(i))
	if m.words[i].IsNumber() {
		// Groups such as 583 204 are one number.
		for c.digits = x.digits; c.to < len(m.words) && m.words[c.to].IsNumber(); c.to++ {
			size, gap := len(m.words[c.to].Text), m.gap(c.to)
			if gap == "." && size == 3 && c.digits == 3 {
				gap = "-"
			}
			if gap != "-" && (size > 4 || x.digits > 4 || gap != " " && gap != "\u00a0" && gap != "\u202f" && gap != " - ") {
				break
			}
			if gap != "-" && size != x.digits && size+x.digits < 6 {
				break
			}
			c.digits += size
		}
		year := c.digits == 4 && (strings.HasPrefix(m.words[i].Text, "19") || strings.HasPrefix(m.words[i].Text, "20"))
		date := c.to-i == 3 && c.digits == 8 && (x.digits == 4 || len(m.words[i+2].Text) == 4)
		round := strings.HasSuffix(m.words[c.to-1].Text, "000") || c.digits == 4 && strings.HasSuffix(m.words[i].Text, "00")
		c.doubtful = year || c.digits > 8 || m.gap(c.to-1) == "." && c.to-i == 2 || round
		if c.to == len(m.words) || m.gap(c.to) != "-" {
			// What cannot be a code is still passed over whole.
			if date || c.digits < 4 || c.digits > 12 {
				c.digits = -1
			}
			return c, true
		}
		c.digits = 0
	}
	for c.to < len(m.words) && m.gap(c.to) == "-" {
		c.to++
	}
	if last := m.words[c.to-1]; c.to == i+2 && x.lower == len(m.raw(i)) && last.IsNumber() && len(last.Text) == 6 {
		return candidate{}, false // a particle before a number
	}
	whole := m.text[m.words[i].Start:m.words[c.to-1].End]
	x = mixOf(whole)
	if size := x.lower + x.upper + x.digits; size < 5 || size > 32 || size+x.others != len(whole) || x.digits == 0 && x.lower > 0 && x.others < 2 || strings.HasPrefix(whole, "0x") {
		c.digits = -1
	}
	// G-482913 is a code; AUTH-1234, 1080p and 6-digit seldom are.
	prefixed := x.upper+x.lower <= 2 && x.digits >= 6
	c.doubtful = !prefixed && x.switches < 2
	return c, true
}

// explained reports whether c is plainly something else: an amount, a time, a labelled number.
func (m *message) explained(c candidate) bool {
	if c.digits < 0 {
		return true
	}
	before, after := m.gap(c.from), m.gap(c.to)
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(before, " "))
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, " "))
	joins := func(gap string, neighbour int) bool {
		return len(gap) == 1 && neighbour >= 0 && neighbour < len(m.words) &&
			(strings.ContainsAny(gap, "/_@") || strings.ContainsAny(gap, ".,:") && m.words[neighbour].IsNumber())
	}
	label := c.from - 1
	for m.tag(label) == "number" || m.tag(label) == "is" && m.words[label].Text != "to" {
		label--
	}
	switch {
	case unicode.Is(unicode.Sc, last) || unicode.Is(unicode.Sc, next) || next == '%' || last == '+' || last == '№' || strings.HasSuffix(before, "***"):
		return true
	case joins(before, c.from-1) || joins(after, c.to):
		return true
	case strings.HasSuffix(before, "#") && !m.boundToSite(c) && m.tag(c.from-1) != "otp":
		return true
	case before == ":" && c.from > 1 && m.gap(c.from-1) == ".": // main.go:1204
		return true
	case c.digits == 4 && before == " " && c.from > 0 && m.words[c.from-1].Text == "at":
		return true
	case m.tag(c.from-1) == "currency" && len(before) <= 2:
		return true
	case m.tag(label) == "label" && !strings.ContainsAny(before, ".,!\n。，"):
		return !m.answersCue(c, label)
	}
	return (m.tag(c.to) == "unit" || m.tag(c.to) == "currency") && strings.TrimSpace(after) == "" && !strings.Contains(after, "\n")
}

// answersCue reports whether the label before c only says what a code is for, as in "the code for your card: 4821".
func (m *message) answersCue(c candidate, label int) bool {
	given := assigns(m.gap(c.from)) || m.says(c.from-1) || c.digits == 6 && c.to == len(m.words)
	// A journey's confirmation code is a reference, and is needed later.
	if !given || slices.Contains([]string{"flight", "train", "booking", "reservation"}, m.words[label].Text) {
		return false
	}
	for i := label - 1; i >= max(0, label-codeReach) && !strings.ContainsAny(m.gap(i+1), ".,:!?\n。，") && !m.words[i].IsNumber(); i-- {
		if m.tags[i] == "otp" || m.tags[i] == "code" {
			return true
		}
	}
	return false
}

// boundToSite recognises the last line of a message for a browser: "@example.com #123456".
func (m *message) boundToSite(c candidate) bool {
	const longestHost = 256
	start := m.words[c.from].Start
	line := m.text[max(0, start-longestHost):start]
	fields := strings.Fields(line)
	n := len(fields)
	return n >= 2 && fields[n-1] == "#" && fields[n-2][0] == '@' && strings.Contains(fields[n-2], ".") && c.to == len(m.words)
}

// announced reports whether anything says that c is a code.
func (m *message) announced(c candidate) bool {
	// The cue may be part of the word: PIN4471.
	name := strings.TrimRight(m.words[c.from].Text, "0123456789")
	if m.besideCue(c) || c.to == c.from+1 && (name == "pin" || name == "otp" || name == "code") {
		return true
	}
	// Even a year is a code in "2019 is your code".
	framed := c.digits > 0 && c.digits <= 8 && (m.tag(c.to) == "is" || m.tag(c.from-1) == "is" && m.words[c.from-1].Text != "on")
	if c.doubtful && !framed || m.counts(c) {
		return false
	}
	for i := max(0, c.from-otpReach); i < min(len(m.words), c.to+otpReach); i++ {
		distance := max(c.from-i, i-c.to+1)
		switch tag := m.tags[i]; {
		case m.inLink[i]:
		case tag == "otp":
			return true
		case tag == "code" && m.words[i].Text != "tan" && distance <= codeReach && (c.digits >= 6 || m.standsOut(c)):
			return true
		case (tag == "signin" || tag == "password") && distance <= codeReach && (c.digits >= 6 || c.digits > 0 && (distance <= 3 || m.tag(c.from-1) == "use")):
			return true
		}
	}
	return m.shapedLikeCode(c)
}

// counts reports whether c is a quantity in English prose, as in "reached 12400 accounts" or "from 1250 to 310".
func (m *message) counts(c candidate) bool {
	if c.digits == 0 || c.digits == 6 || c.from == 0 || m.gap(c.from) != " " || m.tags[c.from-1] == "use" || m.says(c.to) {
		return false
	}
	before := m.words[c.from-1].Text
	return m.tag(c.from-1) == "amount" || m.tag(c.from-1) == "" && len(before) > 4 && strings.HasSuffix(before, "ed") && m.gap(c.to) == " "
}

// besideCue reports whether c comes straight after "code", "code:" or "code is".
func (m *message) besideCue(c candidate) bool {
	i := c.from - 1
	said := strings.ContainsAny(m.gap(c.from), ":=：\n")
	if m.says(i) {
		i, said = i-1, true
	}
	if m.tag(i) == "token" && m.words[i].Text == "token" && c.digits >= 6 && !c.doubtful { // as some banks call a code
		return true
	}
	if tag := m.tag(i); tag != "otp" && tag != "code" || strings.ContainsAny(m.gap(c.from), ".,!?。，") {
		return false
	}
	switch x := mixOf(m.text[m.words[c.from].Start:m.words[c.to-1].End]); {
	case c.digits > 0:
		return true
	case x.digits == 0 && x.lower > 0: // words with hyphens, but not "code: out-of-date"
		return m.tag(i) == "otp" && said && m.endsClause(m.words[c.to-1].End) && m.tag(c.from+1) == ""
	case x.digits == 0: // capitals alone may be emphasis
		return m.tag(i) == "otp" && (said || x.others > 0) || said && x.others > 0
	default:
		return said || m.tag(i) == "otp" && x.lower == 0 || !c.doubtful
	}
}

// standsOut reports whether c is set off as a value: after a colon or "is", or before "is".
func (m *message) standsOut(c candidate) bool {
	before := m.gap(c.from)
	return strings.ContainsAny(before, ":：[【「\n") || c.from == 0 || m.says(c.from-1) || m.says(c.to) ||
		c.digits > 0 && (m.gap(c.to) != " " || m.tag(c.from-1) == "is" || m.tag(c.from-1) == "use" || m.tag(c.to) == "is")
}

// shapedLikeCode needs no language. It is true of a number in a message that is
// marked for a phone or a browser to read, and of six digits that a short code
// sends or that end a sentence, where nothing in the message labels a number.
func (m *message) shapedLikeCode(c candidate) bool {
	if c.digits == 0 || m.words[c.from].Start < m.body {
		return false
	}
	shortCode := m.body > 3 && m.body <= 9 && m.words[0].IsNumber() && m.words[0].End == m.body-1
	last := c.to == len(m.words) || strings.ContainsAny(m.gap(c.to), ".。\n")
	return strings.HasPrefix(m.text[m.body:], "<#>") || m.boundToSite(c) || c.digits == 6 && !m.labelled && (shortCode || last && !m.inProse(c))
}

// inProse reports whether c goes on from the word before. In English, which is known well enough, "fixed in 482130" is no code.
func (m *message) inProse(c candidate) bool {
	return c.from > 0 && m.words[c.from-1].End > m.body &&
		(slices.Contains([]string{"state", "of", "unit", "amount"}, m.tag(c.from-1)) || strings.HasSuffix(m.words[c.from-1].Text, "ed"))
}
