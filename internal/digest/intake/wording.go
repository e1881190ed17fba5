package intake

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"otomo/internal/sys/phrase"
)

//go:embed wording.txt
var wordingSource string

var (
	wording = sync.OnceValue(func() *phrase.List { return phrase.Parse(wordingSource) })
	handle  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[\s(])@[\pL\d]`) })
	// A discount is a round percentage with a minus sign.
	discount = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|\s)[-−–][1-9][05] ?%`) })
	underWay = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[^\d.,])\d\d?(?:[.,]\d+)? ?%`) })
	percent  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\d ?%|\b\d+ ?(?:of|/|von|de|sur|из) ?\d+\b`)
	})
)

// A reading is a text with the phrases of wording.txt found in it.
type reading struct {
	text    string
	words   []phrase.Word
	matches []phrase.Match
	links   [][]int
}

func read(s string) reading {
	r := reading{text: s, words: phrase.Split(s), links: phrase.Links(s)}
	r.matches = wording().Find(r.words)
	return r
}

func (r reading) has(tags ...string) bool {
	return slices.ContainsFunc(r.matches, func(m phrase.Match) bool { return slices.Contains(tags, m.Tag) })
}

// only reports whether the text has a tag's phrases and no others.
func (r reading) only(tag string) bool {
	return r.has(tag) && !slices.ContainsFunc(r.matches, func(m phrase.Match) bool { return m.Tag != tag })
}

func (r reading) intent(kind Kind) Intent {
	asks := r.has("request") || kind == Chat && r.asksQuestion()
	switch {
	case kind == Media:
		return Update
	case kind == Calendar:
		return Meeting
	case kind == Agent && (asks || r.has("waiting", "review")):
		return Request
	case (kind == Mail || kind == "") && r.has("pressure") && r.has("lure"):
		return Update // "pay now or else" earns no place
	case r.has("resolved") && !asks:
		return Completion
	case r.has("failure") && (kind != Chat || !asks):
		return Failure
	case r.has("review"):
		return Review
	case r.has("deadline"):
		return Deadline
	case r.has("assignment"):
		return Assignment
	case r.has("mention") || kind != System && strings.Contains(r.text, "@") && handle().MatchString(r.text):
		return Mention
	case asks:
		return Request
	case r.has("meeting"):
		return Meeting
	case r.has("completion"):
		return Completion
	}
	return Update
}

// asksQuestion looks for a question mark outside links.
func (r reading) asksQuestion() bool {
	start := 0
	for _, at := range append(slices.Clip(r.links), []int{len(r.text), len(r.text)}) {
		if strings.ContainsAny(r.text[start:at[0]], "?？؟") {
			return true
		}
		start = at[1]
	}
	return false
}

// suspect looks for what phishing is made of: pressure, something to hand over, and a link.
func (r reading) suspect(kind Kind) bool {
	if kind == System || kind == Agent {
		return r.has("steering")
	}
	pressed, linked := r.has("pressure"), len(r.links) > 0
	return r.has("steering") || r.has("bait") && (pressed || linked || kind != Chat && kind != Work) || pressed && linked && r.has("lure")
}

// discounts reports whether the text offers a percentage off.
func (r reading) discounts() bool {
	return strings.Contains(r.text, "%") && (r.has("offer") || r.has("saving") && !r.has("notable") || discount().MatchString(r.text))
}

// isNoise reports whether an item is never worth a line. When in doubt, it is not.
func isNoise(it Item, e envelope, hints map[string]string, r reading) bool {
	has := func(hint string) bool { return hints[hint] != "" && hints[hint] != "false" && hints[hint] != "0" }
	gauge := hints["value"] != "" || has("x-canonical-private-synchronous") || has("synchronous") || has("x-dunst-stack-tag") && len(r.words) <= 4 || hints["category"] == "transfer"
	switch {
	case it.Source == ownSource || it.Kind == Media || it.Title == "" && it.Body == "":
		return true
	case it.Kind == Chat || it.Kind == Calendar || it.Kind == Agent || it.Kind == Vault || it.Secret || it.Urgency == Critical:
		return false
	case it.Kind == Social:
		return !r.has("mention", "unread", "account") && (r.has("reaction") || it.Intent != Mention)
	case it.Kind == Mail || it.Kind == Work:
		return it.Kind == Mail && it.Intent == Update && (r.has("advert") || r.discounts())
	case it.Kind == System && r.has("quoting") && read(it.Title).only("quoting"):
		return true
	case it.Kind != "" && it.Intent != Failure && read(it.Title).only("progress") && underWay().MatchString(r.text):
		return true // "45% done" is not done
	case gauge && hints["category"] != "transfer.error" && read(it.Title).only("progress"):
		return hints["value"] != "100" && !strings.Contains(strings.ToLower(it.Body), "failed")
	case it.Intent == Failure || it.Title == "Reminder":
		return false
	case it.Kind != System && (r.has("advert", "offer", "reaction") || r.discounts()):
		// A browser that hides the site may be showing a friend's message.
		return !it.Untold || r.has("advert")
	case it.Source == "omarchy" || e.is("chromium"):
		// These mostly confirm what the user has just done.
		return read(it.Title).has("feedback") || it.Intent == Update && (!r.has("notable", "unread") || it.Urgency == Low && strings.Contains(it.Title, "%"))
	case gauge:
		return it.Intent != Completion && !r.has("notable") || r.has("progress") && it.Intent != Completion
	case has("transient"):
		return it.Intent == Update || it.Intent == Completion
	case it.Kind == System && it.Intent == Update:
		return r.has("progress") && (percent().MatchString(r.text) || r.only("progress") && read(it.Title).has("progress")) || len(r.words) <= 6 && read(it.Title).has("feedback") && !r.has("notable")
	}
	return false
}
