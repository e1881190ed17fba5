package redact

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"

	"otomo/internal/sys/phrase"
)

//go:embed cues.txt
var cueSource string

var cues = sync.OnceValue(func() *phrase.List { return phrase.Parse(cueSource) })

// flags match a password in a pasted command line.
var flags = sync.OnceValue(func() []rule {
	return []rule{
		newRule("-u", `(?:^|\s)(?:-u|--user)[ =]["']?[^\s:]+:([^\s"'$\d][^\s"']*)`),
		newRule("mysql mariadb sshpass", `(?:\b(?:mysql|mariadb)\w* (?:\S+ ){0,8}?-p|\bsshpass -p ?)["']?([^\s"'$]+)`),
	}
})

// Message erases what people and services send one another as secrets: one-time
// codes, passwords, tokens and sign-in links, in many languages. Order numbers,
// prices, times and the like stay. Either part may explain the other, as when
// the title is "Your code" and the body a number. The title is one line.
func Message(title, body string) (string, string) {
	title = strings.ReplaceAll(Credentials(title), "\n", " ")
	m := newMessage(title+"\n"+erase(Credentials(body), flags()), len(title)+1)
	m.findLinks()
	m.findValues()
	m.findCodes()
	title, body, _ = strings.Cut(m.erased(), "\n")
	return title, body
}

// A span is a stretch of a message, in bytes.
type span struct{ start, end int }

// A message is text being searched for secrets.
type message struct {
	text    string
	body    int // where it starts
	words   []phrase.Word
	cues    []phrase.Match
	tags    []string // of the cue that each word is part of
	inLink  []bool   // for each word
	secrets []span
	// labelled is set if the message speaks of an order, a build or the like.
	labelled bool
}

func newMessage(s string, body int) *message {
	m := &message{text: s, body: body, words: phrase.Split(s)}
	m.cues = cues().Find(m.words)
	m.tags, m.inLink = make([]string, len(m.words)), make([]bool, len(m.words))
	for _, cue := range m.cues {
		m.labelled = m.labelled || cue.Tag == "label"
		for i := cue.From; i < cue.To; i++ {
			m.tags[i] = cue.Tag
		}
	}
	return m
}

// tag returns the tag of word i, which may be out of range.
func (m *message) tag(i int) string {
	if i < 0 || i >= len(m.tags) {
		return ""
	}
	return m.tags[i]
}

// says reports whether word i is "is". The Polish "to" and the Finnish "on" are more often English.
func (m *message) says(i int) bool {
	return m.tag(i) == "is" && m.words[i].Text != "to" && m.words[i].Text != "on"
}

// raw returns word i as it was written.
func (m *message) raw(i int) string { return m.text[m.words[i].Start:m.words[i].End] }

// gap returns what stands before word i, which may be one past the last.
func (m *message) gap(i int) string {
	start, end := 0, len(m.text)
	if i > 0 {
		start = m.words[i-1].End
	}
	if i < len(m.words) {
		end = m.words[i].Start
	}
	return m.text[start:end]
}

// wordAt returns the index of the first word that ends after an offset.
func (m *message) wordAt(offset int) int {
	i, _ := slices.BinarySearchFunc(m.words, offset+1, func(w phrase.Word, end int) int { return w.End - end })
	return i
}

func (m *message) erased() string {
	slices.SortFunc(m.secrets, func(a, b span) int { return a.start - b.start })
	var b strings.Builder
	end := 0
	for i, s := range m.secrets {
		if i == 0 || s.start > end {
			b.WriteString(m.text[end:s.start] + Mark)
		}
		end = max(end, s.end)
	}
	return b.String() + m.text[end:]
}

// A mix is the sorts of character that a string has.
type mix struct {
	lower, upper, digits, others int
	// switches counts the changes from one sort to another, but for a capital that starts a word.
	switches int
}

func mixOf(s string) (x mix) {
	var last *int
	for _, r := range s {
		sort := &x.others
		switch {
		case unicode.IsDigit(r):
			sort = &x.digits
		case unicode.IsUpper(r):
			sort = &x.upper
		case unicode.IsLetter(r) || unicode.IsMark(r):
			sort = &x.lower
		}
		if last != nil && sort != last && sort != &x.others && last != &x.others && (last != &x.upper || sort != &x.lower) {
			x.switches++
		}
		*sort++
		last = sort
	}
	return x
}

// opaque reports whether s looks made by a machine, and has at least size characters.
func opaque(s string, size int) bool {
	x := mixOf(s)
	return len(s) >= size && (x.digits > 0 && x.switches >= 3 || x.switches*4 >= len(s))
}
