package omarchy

import (
	"cmp"
	_ "embed"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"

	"otomo/internal/sys/text"
)

var (
	// Synonyms serve every command, future ones too. Keywords sharpen the common ones.
	//go:embed synonyms.txt
	synonymTable string
	//go:embed keywords.txt
	keywordTable string
)

// How much a word counts by where it stands, and by how it was reached.
const (
	inRoute, inKeywords              = 3.0, 2.5
	inSummary, inUsage               = 1.5, 0.8
	bySynonym, byPrefix, byTypo      = 0.7, 0.6, 0.8
	perWordAnswered, perWordUnspoken = 0.25, 0.88
	maxQueryWords, maxQueryLetters   = 24, 400
)

// faint is the share of the best score under which a command is not worth a reader's time.
const faint = 0.25

type index struct {
	// postings gives, for a stem, its weight in each command that has it.
	postings map[string][]posting
	synonyms map[string][]string
	entries  []entry
	// stems holds every word known, as written. spellings lists them in order, for forgiving typos.
	stems     map[string]string
	spellings []string
}

type posting struct {
	command int
	weight  float64
}

// An entry is what is known of a command whatever the query.
type entry struct {
	// name holds the stems of its route, after the group that it is filed under.
	name    []string
	prior   float64
	reports bool
}

func newIndex(commands []*Command) *index {
	x := &index{postings: map[string][]posting{}, synonyms: map[string][]string{}, stems: map[string]string{}}
	stemOf := func(word string) string {
		x.stems[word] = x.stem(word)
		return x.stems[word]
	}
	keywords := map[string]string{}
	for line := range strings.Lines(keywordTable) {
		name, words, _ := strings.Cut(line, ":")
		keywords["omarchy-"+name] = words
	}
	for i, c := range commands {
		add := func(weight float64, texts ...string) {
			for _, word := range terms(strings.Join(texts, " ")) {
				s := stemOf(word)
				if p := x.postings[s]; p != nil && p[len(p)-1].command == i {
					p[len(p)-1].weight = max(p[len(p)-1].weight, weight)
				} else {
					x.postings[s] = append(p, posting{i, weight})
				}
			}
		}
		name := terms(c.Route)
		for j, word := range name {
			name[j] = stemOf(word)
		}
		x.entries = append(x.entries, entry{name[min(1, len(name)):], prior(c), reports(c)})
		add(inRoute, c.Routes...)
		add(inKeywords, keywords[c.Binary])
		add(inSummary, c.Summary)
		add(inUsage, c.Args)
		add(inUsage/2, c.Examples...)
	}
	for _, p := range x.postings {
		rarity := math.Log(1 + float64(len(commands))/float64(len(p)))
		for i := range p {
			p[i].weight *= rarity
		}
	}
	for line := range strings.Lines(synonymTable) {
		everyday, omarchy, ok := strings.Cut(line, "=")
		if !ok || strings.HasPrefix(line, "#") {
			continue
		}
		for word := range strings.FieldsSeq(everyday) {
			for meant := range strings.FieldsSeq(omarchy) {
				x.synonyms[stemOf(word)] = append(x.synonyms[stemOf(word)], x.stem(meant))
			}
		}
	}
	x.spellings = slices.Sorted(maps.Keys(x.stems))
	return x
}

func (x *index) stem(word string) string {
	if s, known := x.stems[word]; known {
		return s
	}
	return english.Stem(word, true)
}

// begins reports whether any known word begins with prefix.
func (x *index) begins(prefix string) bool {
	i, _ := slices.BinarySearch(x.spellings, prefix)
	return i < len(x.spellings) && strings.HasPrefix(x.spellings[i], prefix)
}

func split(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func terms(s string) []string { return slices.DeleteFunc(split(s), isFiller) }

func isFiller(word string) bool {
	switch word {
	case "omarchy", "please", "make", "want", "need", "get", "let", "put", "turn", "go", "give", "tell", "much", "bit", "could", "would", "use", "m", "show", "thing":
		return true
	}
	return english.IsStopWord(word)
}

// Search returns up to limit commands for a query in everyday words, the best
// first. An empty query finds them all.
func (r *Registry) Search(query string, limit int, hidden bool) []*Command {
	query = text.Cut(query, maxQueryLetters)
	words := slices.DeleteFunc(split(query), func(word string) bool { return word == "omarchy" })
	x, typed, asks := r.index(), "omarchy "+strings.Join(words, " "), isQuestion(words)
	scores, named := x.score(words[:min(len(words), maxQueryWords)]), r.byRoute[typed]
	var found []int
	top := 0.0
	for i, c := range r.Commands {
		begun := strings.HasPrefix(c.Route, typed)
		if begun {
			scores[i] = 2*scores[i] + 1
		}
		if scores[i] == 0 && c != named || c.Hidden && !hidden {
			continue
		}
		if scores[i] *= x.entries[i].prior; asks && x.entries[i].reports {
			scores[i] *= 1.5
		}
		if !begun { // which doubles a score, and would crowd out the commands that only speak of it
			top = max(top, scores[i])
		}
		if len(words) == 0 || c == named {
			scores[i] = math.Inf(1)
		}
		found = append(found, i)
	}
	found = slices.DeleteFunc(found, func(i int) bool { return scores[i] < faint*top })
	slices.SortFunc(found, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	var best []*Command
	for _, i := range found[:min(len(found), limit)] {
		best = append(best, r.Commands[i])
	}
	return best
}

// prior is how likely a command is to be wanted, whatever the query. A short
// route is a general one, and some exist mainly for other scripts to call.
func prior(c *Command) float64 {
	p := 1 / (1 + 0.08*float64(strings.Count(c.Route, " ")))
	switch c.Group {
	case "hw", "dev", "debug", "channel", "hook", "sudo", "show", "cmd", "plymouth", "refresh", "remove", "restart":
		p *= 0.7
	case "toggle", "system", "audio", "brightness", "capture", "theme":
		p *= 1.15
	}
	if strings.HasSuffix(c.Route, " init") || strings.HasSuffix(c.Route, " present") {
		p *= 0.7
	}
	return p
}

// isQuestion tells a query that favours the commands which report.
func isQuestion(words []string) bool {
	if len(words) == 0 {
		return false
	}
	switch words[0] {
	case "what", "which", "is", "are", "am", "do", "does", "why", "when", "check", "list":
		return true
	}
	return words[0] == "how" && len(words) > 1 && words[1] != "do" && words[1] != "to" && words[1] != "can"
}

func reports(c *Command) bool {
	switch c.Route[strings.LastIndexByte(c.Route, ' ')+1:] {
	case "current", "list", "status", "state", "stats", "available", "info", "version", "speedtest", "keybindings":
		return true
	}
	return false
}

// score credits each command with the best reading of each word of a query. A
// command gains by answering more of the words, and loses by each word of its
// route that the query does not speak of.
func (x *index) score(words []string) []float64 {
	n := len(x.entries)
	all := make([]float64, 3*n)
	total, best, answered := all[:n], all[n:2*n], all[2*n:]
	spoken := map[string]bool{}
	note := func(s string, share float64) {
		spoken[s] = true
		for _, p := range x.postings[s] {
			best[p.command] = max(best[p.command], p.weight*share)
		}
	}
	credit := func(s string, share float64) {
		note(s, share)
		for _, meant := range x.synonyms[s] {
			note(meant, share*bySynonym)
		}
	}
	for at, word := range words {
		clear(best)
		for _, earlier := range words[max(0, at-2):at] {
			if x.begins(earlier + word[:1]) { // "night light", "shut it down"
				credit(x.stem(earlier+word), 1)
			}
		}
		if !isFiller(word) {
			x.read(word, credit)
		}
		stress := emphasis(word)
		for i, weight := range best {
			if weight > 0 {
				total[i], answered[i] = total[i]+weight*stress, answered[i]+stress
			}
		}
	}
	for i := range total {
		if total[i] == 0 {
			continue
		}
		total[i] *= 1 + perWordAnswered*answered[i]
		for _, s := range x.entries[i].name {
			if !spoken[s] {
				total[i] *= perWordUnspoken
			}
		}
	}
	return total
}

// emphasis is lower for a word that goes with any subject.
func emphasis(word string) float64 {
	switch word {
	case "set", "up", "off", "on", "change", "switch", "open", "start", "stop", "run", "enable", "disable", "check", "add", "new", "create",
		"system", "computer", "laptop", "machine", "pc", "desktop", "screen", "mode":
		return 0.6
	}
	return 1
}

// read calls credit with each stem that a word may stand for.
func (x *index) read(word string, credit func(stem string, share float64)) {
	if s := x.stem(word); x.postings[s] != nil || x.synonyms[s] != nil {
		credit(s, 1)
		return
	}
	typos := min(len(word)/4, 2)
	for _, known := range x.spellings {
		switch gap := len(known) - len(word); {
		case len(word) >= 3 && strings.HasPrefix(known, word):
			credit(x.stems[known], byPrefix)
		case typos == 0 || gap > typos || gap < -typos || len(known) < 3:
		case (known[0] == word[0] || known[1] == word[1] || known[0] == word[1]) && text.Distance(word, known) <= typos:
			credit(x.stems[known], byTypo)
		}
	}
}
