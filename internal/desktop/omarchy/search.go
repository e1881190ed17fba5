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

type index struct {
	// postings gives, for a stem, its weight in each command that has it.
	postings map[string]map[int]float64
	synonyms map[string][]string
	// names holds the stems of each command's route.
	names [][]string
	// spellings are all the words known, as written, for forgiving typos.
	spellings []string
}

func newIndex(commands []*Command) *index {
	x := &index{postings: map[string]map[int]float64{}, synonyms: map[string][]string{}}
	stems := map[string]string{}
	stemOf := func(word string) string {
		if stems[word] == "" {
			stems[word] = stem(word)
		}
		return stems[word]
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
				if x.postings[s] == nil {
					x.postings[s] = map[int]float64{}
				}
				x.postings[s][i] = max(x.postings[s][i], weight)
			}
		}
		name := terms(c.Route)
		for j, word := range name {
			name[j] = stemOf(word)
		}
		x.names = append(x.names, name)
		add(inRoute, c.Routes...)
		add(inKeywords, keywords[c.Binary])
		add(inSummary, c.Summary)
		add(inUsage, c.Args)
		add(inUsage/2, c.Examples...)
	}
	for _, weights := range x.postings {
		rarity := math.Log(1 + float64(len(commands))/float64(len(weights)))
		for i := range weights {
			weights[i] *= rarity
		}
	}
	for line := range strings.Lines(synonymTable) {
		everyday, omarchy, ok := strings.Cut(line, "=")
		if !ok || strings.HasPrefix(line, "#") {
			continue
		}
		for word := range strings.FieldsSeq(everyday) {
			for meant := range strings.FieldsSeq(omarchy) {
				x.synonyms[stemOf(word)] = append(x.synonyms[stemOf(word)], stem(meant))
			}
		}
	}
	x.spellings = slices.Sorted(maps.Keys(stems))
	return x
}

func stem(word string) string { return english.Stem(word, true) }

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
	scores := r.index().score(words[:min(len(words), maxQueryWords)])
	typed := "omarchy " + strings.Join(words, " ")
	var found []int
	for i, c := range r.Commands {
		switch {
		case c.Hidden && !hidden:
			continue
		case len(words) == 0:
			scores[i] = 1
		case slices.Contains(c.Routes, typed):
			scores[i] = math.Inf(1)
		case strings.HasPrefix(c.Route, typed):
			scores[i] = 2*scores[i] + 1
			fallthrough
		default:
			scores[i] *= prior(c) * mood(words, c)
		}
		if scores[i] > 0 {
			found = append(found, i)
		}
	}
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

// mood favours the commands that report for a question, and the others for an order.
func mood(words []string, c *Command) float64 {
	asks := false
	switch words[0] {
	case "what", "which", "is", "are", "am", "do", "does", "why", "when", "check", "list":
		asks = true
	case "how":
		asks = len(words) > 1 && words[1] != "do" && words[1] != "to" && words[1] != "can"
	}
	switch c.Route[strings.LastIndexByte(c.Route, ' ')+1:] {
	case "current", "list", "status", "state", "stats", "available", "info", "version", "speedtest", "keybindings":
		if asks {
			return 1.5
		}
	}
	return 1
}

// score credits each command with the best reading of each word of a query. A
// command gains by answering more of the words, and loses by each word of its
// route that the query does not speak of.
func (x *index) score(words []string) []float64 {
	total, best, answered := make([]float64, len(x.names)), make([]float64, len(x.names)), make([]float64, len(x.names))
	spoken := map[string]bool{}
	note := func(s string, share float64) {
		spoken[s] = true
		for i, weight := range x.postings[s] {
			best[i] = max(best[i], weight*share)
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
			credit(stem(earlier+word), 1) // "night light", "shut it down"
		}
		if !isFiller(word) {
			x.read(word, credit)
		}
		for i, weight := range best {
			if total[i] += weight * emphasis(word); weight > 0 {
				answered[i] += emphasis(word)
			}
		}
	}
	for i, name := range x.names {
		total[i] *= 1 + perWordAnswered*answered[i]
		// The first word is only the group that it is filed under.
		for _, s := range name[min(1, len(name)):] {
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
	if s := stem(word); x.postings[s] != nil || x.synonyms[s] != nil {
		credit(s, 1)
		return
	}
	typos := min(len(word)/4, 2)
	for _, known := range x.spellings {
		switch gap := len(known) - len(word); {
		case len(word) >= 3 && strings.HasPrefix(known, word):
			credit(stem(known), byPrefix)
		case typos == 0 || gap > typos || gap < -typos || len(known) < 3:
		case (known[0] == word[0] || known[1] == word[1] || known[0] == word[1]) && text.Distance(word, known) <= typos:
			credit(stem(known), byTypo)
		}
	}
}
