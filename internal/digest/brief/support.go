package brief

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"otomo/internal/digest/intake"
	"otomo/internal/sys/phrase"
	"otomo/internal/sys/text"
)

// Supported returns an error if claim has a name, number or link that items
// lack. It is for a model's text outside a digest, such as an alert.
func Supported(claim string, items []intake.Item) error { return factsOf(items).support(claim) }

//go:embed common.txt
var commonSource string

var (
	// common holds the words that start a sentence without being a name.
	common = sync.OnceValue(func() map[string]bool {
		words := map[string]bool{}
		for word := range strings.FieldsSeq(commonSource) {
			words[word] = true
		}
		return words
	})
	// address matches a host, a file's name, a mail address, a handle or a channel.
	address = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:[\w.+-]+@)?(?:[\w-]+\.)+[A-Za-z]{2,}\b|[@#][A-Za-z][\w-]*`)
	})
	// honoured matches the end of a name in a script without capitals.
	honoured = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`([\p{Han}\p{Katakana}ー]{2})(?:さん|様|氏|先生|女士)|(\p{Hangul}{2}) ?(?:님|씨)`)
	})
)

// facts are what some items say.
type facts struct {
	text string // in lower case
	// counts are numbers about the items, such as how many there are.
	words, numbers, links, counts map[string]bool
}

func factsOf(items []intake.Item) facts {
	f := facts{words: map[string]bool{}, numbers: map[string]bool{}, links: map[string]bool{}, counts: map[string]bool{}}
	var all strings.Builder
	senders := map[string]bool{}
	for _, it := range items {
		fmt.Fprintln(&all, strings.Join([]string{it.Name, it.Source, it.Conversation, it.Sender, it.Title, it.Body, it.Open.URL}, "\n"))
		for _, e := range it.Entities {
			fmt.Fprintln(&all, e.Label)
		}
		if !it.Time.IsZero() {
			f.numbers[unpadded(it.Time.Local().Format("15:04"))] = true
		}
		senders[it.Sender] = true
		if it.Others > 0 {
			f.counts[strconv.Itoa(it.Others)], f.counts[strconv.Itoa(it.Others+1)] = true, true
		}
	}
	f.counts[strconv.Itoa(len(items))], f.counts[strconv.Itoa(len(senders))] = true, true
	s := all.String()
	f.text = strings.ToLower(s)
	words := phrase.Split(s)
	for _, w := range words {
		f.words[w.Text] = true
	}
	eachNumber(s, words, func(number string, _ int) { f.numbers[number] = true })
	for _, at := range phrase.Links(s) {
		f.links[linkKey(s[at[0]:at[1]])] = true
	}
	return f
}

func linkKey(link string) string {
	return strings.TrimSuffix(strings.TrimPrefix(link, "https://"), "/")
}

func (f facts) support(claim string) error {
	var lacking []string
	lacks := func(s string) {
		if s = strconv.Quote(text.Cut(s, 60)); !slices.Contains(lacking, s) {
			lacking = append(lacking, s)
		}
	}
	for _, at := range phrase.Links(claim) {
		if link := claim[at[0]:at[1]]; !f.links[linkKey(link)] {
			lacks(link)
		}
	}
	for _, s := range address().FindAllString(claim, -1) {
		if !f.says(strings.ToLower(s)) && (s[0] != '@' || !f.words[strings.ToLower(s[1:])]) {
			lacks(s)
		}
	}
	for _, m := range honoured().FindAllStringSubmatch(claim, -1) {
		if !strings.Contains(f.text, m[1]+m[2]) {
			lacks(m[0])
		}
	}
	words := phrase.Split(claim)
	eachNumber(claim, words, func(number string, next int) {
		if !f.numbers[number] && (!f.counts[number] || !countsItems(words[next:])) {
			lacks(number)
		}
	})
	for i, w := range words {
		if raw := claim[w.Start:w.End]; strings.ContainsFunc(raw, unicode.IsUpper) && !f.hasWord(w.Text) && !isOrdinary(claim, words, i) {
			lacks(raw)
		}
	}
	if lacking != nil {
		return fmt.Errorf("the cited evidence lacks %s; use only its names, numbers and links", strings.Join(lacking, ", "))
	}
	return nil
}

// says reports whether the items have an address, and not only a longer one that holds it.
func (f facts) says(s string) bool {
	inside := func(r rune) bool { return r == '-' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	for from := 0; ; {
		i := strings.Index(f.text[from:], s)
		if i < 0 {
			return false
		}
		before, _ := utf8.DecodeLastRuneInString(f.text[:from+i])
		from += i + len(s)
		if after, _ := utf8.DecodeRuneInString(f.text[from:]); !inside(after) && (!inside(before) || s[0] == '#') {
			return true
		}
	}
}

// hasWord allows for the ending of a plural or a case.
func (f facts) hasWord(word string) bool {
	const shortestStem = 6
	_, size := utf8.DecodeLastRuneInString(word)
	stem := word[:len(word)-size]
	return f.words[word] || f.words[word+"s"] || f.words[stem] && (word[len(stem)] == 's' || len(stem) >= shortestStem)
}

// isOrdinary reports whether word i has its capital for some other reason than being a name.
func isOrdinary(claim string, words []phrase.Word, i int) bool {
	word := words[i].Text
	if _, isNumber := spelt(word); isNumber || slices.Contains([]string{"i", "ai", "pr", "prs", "ci", "dm", "am", "pm", "ok", "fyi"}, word) {
		return true
	}
	if i > 0 && !strings.ContainsAny(claim[words[i-1].End:words[i].Start], ".!?:;·—–\"“(") {
		return false
	}
	if common()[word] || common()[strings.TrimSuffix(word, "s")] {
		return true
	}
	return len(word) > 6 && slices.ContainsFunc([]string{"ed", "ing", "tion", "tions", "ment", "ments", "ness", "able", "ally", "ity"},
		func(ending string) bool { return strings.HasSuffix(word, ending) })
}

// countsItems reports whether the words after a number make it a count of the evidence itself.
func countsItems(after []phrase.Word) bool {
	return slices.ContainsFunc(after[:min(len(after), 3)], func(w phrase.Word) bool {
		return slices.Contains([]string{"message", "notification", "mail", "email", "people", "time", "item", "thing", "update", "alert", "other", "more"},
			strings.TrimSuffix(w.Text, "s"))
	})
}

// eachNumber yields the numbers in s, and the index of the word after each.
// A time, a decimal or a version is one number, and 1,200 is 1200.
func eachNumber(s string, words []phrase.Word, yield func(number string, next int)) {
	isDigit := func(c byte) bool { return '0' <= c && c <= '9' }
	for i := 0; i < len(words); i++ {
		whole := words[i].Text
		if n, ok := spelt(whole); ok {
			yield(n, i+1)
			continue
		}
		for ; i+1 < len(words) && whole != "" && isDigit(whole[len(whole)-1]) && words[i+1].Text != "" && isDigit(words[i+1].Text[0]); i++ {
			gap, next := s[words[i].End:words[i+1].Start], words[i+1].Text
			if gap != "," && gap != "." && gap != ":" {
				break
			}
			if gap == "," && len(next) == 3 {
				gap = ""
			}
			whole += strings.Replace(gap, ",", ".", 1) + next
		}
		for number := range strings.FieldsFuncSeq(whole, unicode.IsLetter) {
			if isDigit(number[0]) {
				yield(unpadded(number), i+1)
			}
		}
	}
}

// unpadded makes 09:30 and 9:30 the same.
func unpadded(number string) string {
	for len(number) > 1 && number[0] == '0' && number[1] >= '0' && number[1] <= '9' {
		number = number[1:]
	}
	return number
}

// spelt returns the number that an English word stands for. "One" is too often no number.
func spelt(word string) (string, bool) {
	if i := slices.Index([]string{"two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"}, word); i >= 0 {
		return strconv.Itoa(i + 2), true
	}
	if i := slices.Index([]string{"twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety", "hundred"}, word); i >= 0 {
		return strconv.Itoa(10*i + 20), true
	}
	return word, word == "thousand" || word == "million"
}
