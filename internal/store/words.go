package store

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

// maxWord is how many bytes of a word count.
const maxWord = 64

// A class is how a character joins its neighbours.
type class int

const (
	gap    class = iota
	spaced       // words end at spaces
	symbol       // an emoji is a word of its own
	// The rest are written without spaces, or with particles attached, and so
	// are indexed by every pair of neighbours.
	ideograph // one character may be a word too
	hiragana
	katakana
	southeastAsian
)

func classOf(r rune) class {
	switch {
	case r < utf8.RuneSelf:
		if 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' {
			return spaced
		}
		return gap
	case unicode.Is(unicode.So, r):
		return symbol
	case !unicode.IsLetter(r) && !unicode.IsNumber(r):
		return gap
	case unicode.In(r, unicode.Han, unicode.Hangul):
		return ideograph
	case unicode.Is(unicode.Hiragana, r):
		return hiragana
	case unicode.Is(unicode.Katakana, r) || r == 'ー' || r == 'ｰ':
		return katakana
	case unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan):
		return southeastAsian
	}
	return spaced
}

// attaches reports whether r belongs to the letter before it.
func attaches(r rune) bool {
	return r >= utf8.RuneSelf && r != '\u200b' && (unicode.In(r, unicode.M, unicode.Cf) || r == 'ﾞ' || r == 'ﾟ')
}

// A word is folded for case and accents, but not yet stemmed.
type word struct {
	text string
	at   int // its offset in the text
	// ofPair marks one of two ideographs that stand alone. A query means the
	// pair: 東京 should not find 京都.
	ofPair bool
}

// words splits text in any script.
func words(s string) iter.Seq[word] {
	return func(yield func(word) bool) {
		start, current := 0, gap
		end := func(i int) bool {
			switch current {
			case gap:
				return true
			case spaced, symbol:
				folded := fold(s[start:i])
				return folded == "" || yield(word{text: folded, at: start})
			}
			return pairs(s[start:i], start, current == ideograph, yield)
		}
		for i, r := range s {
			if attaches(r) {
				continue
			}
			if c := classOf(r); c != current || c == symbol {
				if !end(i) {
					return
				}
				start, current = i, c
			}
		}
		end(len(s))
	}
}

// pairs yields each two neighbours in a run that lies at an offset.
func pairs(run string, at int, singles bool, yield func(word) bool) bool {
	var letters []word
	for start, i := 0, 0; i < len(run); {
		_, size := utf8.DecodeRuneInString(run[i:])
		i += size
		// Decomposed Hangul writes a syllable's vowel and final apart.
		if next, _ := utf8.DecodeRuneInString(run[i:]); !attaches(next) && (next < 0x1160 || next > 0x11FF) {
			letters, start = append(letters, word{text: fold(run[start:i]), at: at + start}), i
		}
	}
	for i, letter := range letters {
		letter.ofPair = len(letters) == 2
		if (singles || len(letters) == 1) && !yield(letter) {
			return false
		}
		if i+1 < len(letters) && !yield(word{text: letter.text + letters[i+1].text, at: letter.at}) {
			return false
		}
	}
	return true
}

// fold gives one spelling to the ways in which people type a word. It drops
// the marks that they leave out, and keeps those that are vowels, as in Devanagari.
func fold(w string) string {
	if w = w[:min(len(w), maxWord)]; isASCII(w) {
		return strings.ToLower(w)
	}
	var b strings.Builder
	for _, r := range norm.NFKD.String(strings.ToValidUTF8(w, "")) {
		const lastArabic, tatweel, nukta = 0x08FF, 'ـ', '\u093C'
		if attaches(r) {
			if r > lastArabic && r != nukta && !unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
				b.WriteRune(r)
			}
		} else if r != tatweel && classOf(r) != gap {
			b.WriteString(plain(unicode.ToLower(r)))
		}
	}
	return norm.NFC.String(b.String())
}

// plain respells the letters that Unicode does not take apart.
func plain(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ':
		return "d"
	case 'ı':
		return "i"
	case 'ς':
		return "σ"
	case 'ة':
		return "ه"
	case 'ى', 'ی':
		return "ي"
	case 'ک':
		return "ك"
	}
	return string(r)
}

// stem takes the ending off an English word, and the article off an Arabic one.
func stem(w string) string {
	if isASCII(w) {
		return english.Stem(w, true)
	}
	for _, article := range []string{"ال", "وال", "بال", "كال", "فال", "لل"} {
		if rest, ok := strings.CutPrefix(w, article); ok && utf8.RuneCountInString(rest) >= 2 {
			return rest
		}
	}
	return w
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
