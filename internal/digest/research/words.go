package research

import (
	"iter"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"

	"otomo/internal/sys/phrase"
	"otomo/internal/sys/text"
)

const (
	maxStatement = 800
	// A shorter quotation would be found in any page.
	minQuote = 6
)

// words is equal for texts that differ only in case, spacing and punctuation.
// One text quotes another if its words are a part of the other's. What changes
// the meaning of a number stays: "1.5" is not in "11.5" or "1.5.2", nor "$5" in "€5", nor "5" in "-5".
func words(s string) string {
	var b strings.Builder
	end := 0
	for _, w := range phrase.Split(s) {
		gap, digit := s[end:w.Start], startsWithDigit(w)
		switch last, _ := utf8.DecodeLastRuneInString(gap); {
		case digit && end > 0 && unicode.IsDigit(rune(s[end-1])) && (gap == "." || gap == "," || gap == ":"):
			b.WriteString(gap)
		case digit && unicode.Is(unicode.Sc, last):
			b.WriteString(" " + string(last))
		case digit && (last == '-' || last == '−') && (end == 0 || gap != string(last)):
			b.WriteString(" -")
		default:
			b.WriteByte(' ')
		}
		b.WriteString(w.Text)
		end = w.End
	}
	return b.String() + " "
}

// passages returns a text's sentences, rows and items, without the slightest.
func passages(s string) (all []string) {
	for line := range strings.Lines(s) {
		for sentence := range sentences(line) {
			if sentence = strings.TrimSpace(sentence); isQuotable(sentence) {
				all = append(all, sentence)
			}
		}
	}
	return all
}

func isQuotable(s string) bool {
	said := strings.TrimSpace(words(s))
	return len(said) >= minQuote && strings.Contains(said, " ") && utf8.RuneCountInString(s) <= maxStatement
}

func sentences(line string) iter.Seq[string] {
	const shortest = 20 // so "Dr. Ito" stays whole
	return func(yield func(string) bool) {
		start := 0
		for i, r := range line {
			_, size := utf8.DecodeRuneInString(line[i:])
			end := i + size
			next, _ := utf8.DecodeRuneInString(line[min(end+1, len(line)):])
			stops := r == '。' || strings.ContainsRune(".!?", r) && strings.HasPrefix(line[end:], " ") && unicode.IsUpper(next)
			if stops && end-start >= shortest || r == ' ' && end-start > maxStatement-100 {
				if !yield(line[start:end]) {
					return
				}
				start = end
			}
		}
		yield(line[start:])
	}
}

// terms are the stems of a text's telling words.
type terms map[string]bool

func termsOf(s string) terms {
	t := terms{}
	for _, w := range phrase.Split(s) {
		if !english.IsStopWord(w.Text) && (len(w.Text) > 1 || w.IsNumber()) {
			t[english.Stem(text.Cut(w.Text, 64), true)] = true
		}
	}
	return t
}

func (t terms) shared(other terms) (n int) {
	for term := range other {
		if t[term] {
			n++
		}
	}
	return n
}

// likeness is 1 for the same terms, and 0 for none in common.
func (t terms) likeness(other terms) float64 {
	return 2 * float64(t.shared(other)) / float64(max(len(t)+len(other), 1))
}

// ticks reports whether a passage looks like a clock or a counter, which changes at
// every visit. "Updated 3 May" is one, and "Updated Go to 1.26" is not.
func ticks(passage string) bool {
	const longest = 12
	all := phrase.Split(passage)
	if len(all) > longest || !strings.ContainsAny(passage, "0123456789") {
		return false
	}
	marked, listed := false, make([]bool, len(all))
	for _, m := range tickWords().Find(all) {
		if m.Tag == "sure" || m.Tag == "opening" && m.From == 0 || m.Tag == "counted" && m.From > 0 && startsWithDigit(all[m.From-1]) {
			return true
		}
		marked = marked || m.Tag != "filler"
		for i := m.From; i < m.To; i++ {
			listed[i] = true
		}
	}
	for i, w := range all { // any other word makes it a statement
		marked = marked && (listed[i] || english.IsStopWord(w.Text) || startsWithDigit(w))
	}
	return marked || strings.Contains(passage, "©")
}

func startsWithDigit(w phrase.Word) bool { return w.Text != "" && unicode.IsDigit(rune(w.Text[0])) }

var tickWords = sync.OnceValue(func() *phrase.List {
	return phrase.Parse(`[sure]
ago, copyright
[opening]
last updated, last modified, last checked, page updated, current time, server time, today is
[counted]
visitors, views, likes, comments
[bare]
visitor, updated, generated, rendered, served
[filler]
page, site, number, total, seconds, ms, pm, utc, gmt, cet, cest, est, edt, pst, pdt, today, yesterday
jan, january, feb, february, mar, march, apr, april, may, jun, june, jul, july, aug, august, sep, sept, september
oct, october, nov, november, dec, december, mon, monday, tue, tuesday, wed, wednesday, thu, thursday, fri, friday
sat, saturday, sun, sunday`)
})
