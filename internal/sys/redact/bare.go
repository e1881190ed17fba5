package redact

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"otomo/internal/sys/phrase"
)

// shortMessage is the most characters in a body that may be there only to carry a code.
const shortMessage = 160

// findBareCode fails safe where no cue is known. A short message that is built
// around one token with the shape of a code loses it, unless something shows
// what else it is. candidates are those that nothing next to them explains.
func (m *message) findBareCode(candidates []candidate) {
	if len(m.secrets) > 0 || m.labelled || slices.Contains(m.tags, "harmless") || strings.Contains(m.text, Mark) ||
		utf8.RuneCountInString(m.text[m.body:]) > shortMessage {
		return
	}
	var found []span
	for _, c := range candidates {
		at := span{m.words[c.from].Start, m.words[c.to-1].End}
		// A number in the title of a body is its sender.
		if at.start < m.body && (m.body < len(m.text) || m.text[0] == '+') || !m.codeShaped(c) {
			continue
		}
		if len(found) > 0 && m.text[at.start:at.end] != m.text[found[0].start:found[0].end] {
			return // several numbers are data
		}
		found = append(found, at)
	}
	m.secrets = found
}

// codeShaped reports whether c looks like a code, and stands where one would.
func (m *message) codeShaped(c candidate) bool {
	before, after := m.gap(c.from), m.gap(c.to)
	// A part of a file's name, an address or a setting.
	attached := after == "." && c.to < len(m.words) || before == "." || before == "=" || before == "-"
	if c.doubtful || attached || m.counts(c) || m.inProse(c) {
		return false
	}
	if c.digits == 0 {
		return randomLooking(m.text[m.words[c.from].Start:m.words[c.to-1].End])
	}
	if c.to == c.from+2 && len(m.words[c.from].Text) != len(m.words[c.from+1].Text) {
		return false // codes are split evenly, and telephone numbers are not
	}
	if m.abbreviated(c.from-1) && strings.TrimSpace(before) == "." || m.tag(c.from-1) == "number" {
		return false // "Nr. 604118"
	}
	if c.digits >= 6 {
		return true
	}
	for i := m.wordAt(m.body); i < len(m.words); i++ {
		if m.words[i].IsNumber() && (i < c.from || i >= c.to) {
			return false // a short number among others is not what the message is for
		}
	}
	// Four or five digits in the midst of a sentence more often count the next word,
	// but only where the cues cover the language does their absence show that.
	opens := c.from == 0 || strings.ContainsAny(before, ":：\n")
	closes := c.to == len(m.words) || strings.TrimSpace(after) != "" || strings.Contains(after, "\n")
	return closes || opens && !m.english() || m.says(c.from-1) || m.says(c.to) || m.tag(c.from-1) == "use" ||
		m.endsWithVerb(c) || !m.familiar(c)
}

// endsWithVerb reports whether only a word or two follow c, in a script whose languages put "is" last.
func (m *message) endsWithVerb(c candidate) bool {
	first, _ := utf8.DecodeRuneInString(m.raw(c.to))
	return len(m.words)-c.to <= 2 && m.gap(c.to) == " " && !unicode.Is(unicode.Latin, first)
}

// familiar reports whether the words around c are in a language whose cues are well known.
func (m *message) familiar(c candidate) bool {
	next := m.words[c.to].Text
	first, _ := utf8.DecodeRuneInString(next)
	if m.english() || unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) {
		return true
	}
	if len(next) > 3 && (strings.HasSuffix(next, "s") || strings.HasSuffix(next, "ed")) { // a plural, or "received"
		return true
	}
	if slices.Contains([]string{"st", "street", "ave", "avenue", "rd", "road"}, m.words[min(c.to+1, len(m.words)-1)].Text) {
		return true
	}
	return slices.ContainsFunc(m.words, func(w phrase.Word) bool { return slices.Contains(smallWords(), w.Text) })
}

// smallWords give away English, German, French, Spanish, Portuguese, Italian, Dutch or Russian.
var smallWords = sync.OnceValue(func() []string {
	return strings.Fields(`you your we our my it this that has is in for now today left about there thanks
		der die das und wir ist sind wurde wurden haben hat mit für von heute noch
		le les des vous nous est sont pour avec il une été   el los las hay con para una por hoy
		você foram são com hoje uma   gli sono che per della oggi stati   het een zijn van voor vandaag
		было уже всего сегодня вас это что еще`)
})

// english reports whether the message has one of the small words that English is hard to write without.
func (m *message) english() bool {
	for _, w := range m.words {
		switch w.Text {
		case "the", "and", "of", "were", "are", "have", "new", "with", "from":
			return true
		}
	}
	return false
}

// abbreviated reports whether word i, which may be out of range, is short enough to be "No" or "Nr".
func (m *message) abbreviated(i int) bool {
	return i >= 0 && utf8.RuneCountInString(m.words[i].Text) <= 3
}

// randomLooking tells K7Q2XM from a commit's hash, and from a name such as nvme0n1 or Win11Pro.
func randomLooking(token string) bool {
	x := mixOf(token)
	switch size := x.lower + x.upper + x.digits; {
	case size > 10 || x.digits == 0 || x.switches < 2:
		return false
	case x.lower == 0:
		return true
	}
	return x.switches >= 3 && x.others == 0 && strings.IndexFunc(token, unicode.IsDigit) < 3 && strings.Trim(token, "0123456789abcdef") != ""
}
