// Package phrase finds listed phrases in text of any script, whatever its case,
// accents and digits, in time that grows only with the text.
package phrase

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Word is a run of letters and digits. In a script that does not set words
// apart, such as Chinese or Thai, it is one character.
type Word struct {
	// Text is in lower case, without accents, and with ASCII digits.
	Text string
	// Start and End are its offsets in the text.
	Start, End int
}

// Split returns the words of s.
func Split(s string) []Word {
	words := make([]Word, 0, len(s)/5+1)
	start := -1
	flush := func(end int) {
		if start >= 0 {
			words = append(words, Word{fold(s[start:end]), start, end})
		}
		start = -1
	}
	for i, r := range s {
		switch {
		case Unspaced(r):
			flush(i)
			start = i
			flush(i + utf8.RuneLen(r))
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			if start < 0 {
				start = i
			}
		case r < utf8.RuneSelf || !unicode.In(r, unicode.Mn, unicode.Mc, unicode.Cf):
			flush(i)
		}
	}
	flush(len(s))
	return words
}

// Unspaced reports whether r is of a script without spaces, or whose particles are attached.
func Unspaced(r rune) bool {
	return r >= 0xE00 && !unicode.IsDigit(r) && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func fold(word string) string {
	first, size := utf8.DecodeRuneInString(word)
	switch {
	case Unspaced(first) && size == len(word):
		return word
	case utf8.RuneCountInString(word) == len(word):
		return strings.ToLower(word)
	}
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsDigit(r):
			// Unicode keeps each script's ten digits together, zero first.
			zero := r
			for unicode.IsDigit(zero - 1) {
				zero--
			}
			return '0' + (r-zero)%10
		case r >= 0x300 && r < 0x800 && unicode.Is(unicode.Mn, r) || unicode.Is(unicode.Cf, r):
			return -1
		case r == 'ı':
			return 'i'
		case r == 'ς':
			return 'σ'
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(word))
}

// Key returns the words of s with a space between them, so that two spellings of a name compare equal.
func Key(s string) string {
	var b strings.Builder
	for i, word := range Split(s) {
		if i > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(word.Text)
	}
	return b.String()
}

// IsNumber reports whether the word is all digits.
func (w Word) IsNumber() bool { return strings.Trim(w.Text, "0123456789") == "" }

// stemSize is the fewest bytes that a word with a star has.
const stemSize = 3

// A part is one word of a listed phrase.
type part struct {
	text                string
	anyBefore, anyAfter bool
}

func (p part) matches(word string) bool {
	switch {
	case p.anyBefore && p.anyAfter:
		return strings.Contains(word, p.text)
	case p.anyBefore:
		return strings.HasSuffix(word, p.text)
	case p.anyAfter:
		return strings.HasPrefix(word, p.text)
	}
	return word == p.text
}

type entry struct {
	tag   string
	parts []part
}

// A List is a set of tagged phrases. It is a tree of their leading plain words,
// so that many phrases which start alike cost no more than one.
type List struct {
	next map[string]*List
	// entries end here or go on with a star; stems start with one, and are by the start of their stem.
	entries []*entry
	stems   map[string][]*entry
}

// Parse reads a list. A line "[tag]" gives its tag to the phrases after it,
// which commas and line ends separate. A star at either end of a word stands for
// any letters. Lines that start with "#" are comments.
func Parse(source string) *List {
	l := &List{stems: map[string][]*entry{}}
	tag := ""
	for line := range strings.Lines(source) {
		switch line[0] {
		case '#':
		case '[':
			tag = strings.Trim(line, "[]\n")
		default:
			for phrase := range strings.SplitSeq(line, ",") {
				l.add(tag, phrase)
			}
		}
	}
	return l
}

func (l *List) add(tag, phrase string) {
	e := &entry{tag: tag}
	for _, word := range Split(phrase) {
		e.parts = append(e.parts, part{word.Text, strings.HasSuffix(phrase[:word.Start], "*"), strings.HasPrefix(phrase[word.End:], "*")})
	}
	if len(e.parts) == 0 {
		return
	}
	if first := e.parts[0]; (first.anyBefore || first.anyAfter) && len(first.text) >= stemSize {
		l.stems[first.text[:stemSize]] = append(l.stems[first.text[:stemSize]], e)
		return
	}
	for i, p := range e.parts {
		if i > 0 && (p.anyBefore || p.anyAfter) {
			break
		}
		if l.next == nil {
			l.next = map[string]*List{}
		}
		if l.next[p.text] == nil {
			l.next[p.text] = &List{}
		}
		l = l.next[p.text]
	}
	l.entries = append(l.entries, e)
}

// A Match is a listed phrase in a text: the words from From up to To.
type Match struct {
	Tag      string
	From, To int
}

// Find returns the phrases in words, in order. They do not overlap: the one that
// starts first wins, then the one with more words, then the one spelt out further.
// So listing "code review" hides the "code" in it.
func (l *List) Find(words []Word) []Match {
	const longestWord = 64
	var found []Match
	for i := 0; i < len(words); i++ {
		var best *entry
		try := func(entries []*entry) {
			for _, e := range entries {
				end := i + len(e.parts)
				if end <= len(words) && slices.EqualFunc(e.parts, words[i:end], func(p part, w Word) bool { return p.matches(w.Text) }) &&
					(best == nil || cmp.Or(len(e.parts)-len(best.parts), len(e.parts[0].text)-len(best.parts[0].text)) > 0) {
					best = e
				}
			}
		}
		for node, at := l, i; at < len(words); at++ {
			if node = node.next[words[at].Text]; node == nil {
				break
			}
			try(node.entries)
		}
		word := words[i].Text
		for at := 0; at+stemSize <= len(word) && len(word) <= longestWord; at++ {
			if utf8.RuneStart(word[at]) {
				try(l.stems[word[at:at+stemSize]])
			}
		}
		if best != nil {
			found = append(found, Match{best.tag, i, i + len(best.parts)})
			i += len(best.parts) - 1
		}
	}
	return found
}
