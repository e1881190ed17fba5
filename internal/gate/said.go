package gate

import (
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/kljensen/snowball/english"

	"otomo/internal/sys/phrase"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

// The rules here compare an action with the user's words, and never with the
// outside text: an order can be spelt in more ways than any check knows.

// Vouches reports whether some text of a model's can be taken for the user's wish.
func (c *Caller) Vouches(s string) bool {
	return !c.tainted() && (!c.Glimpsed || retells(s, c.Said))
}

// mayOpen reports whether a browser may show an address that nobody gave.
func (c *Caller) mayOpen(u *url.URL) bool {
	return !c.tainted() && web.IsFrontPage(u) && (!c.Glimpsed || asksFor(c.Said, u))
}

// retells reports whether s adds nothing to what was said but grammar.
func retells(s, said string) bool {
	const framing = "user likes prefers wants uses named called usually always"
	stem := func(w phrase.Word) string { return english.Stem(text.Cut(w.Text, 64), true) }
	known := map[string]bool{}
	for _, w := range phrase.Split(said + " " + framing) {
		known[stem(w)] = true
	}
	known["not"] = known["not"] || known["t"] || known["never"] // as in "don't"
	isNew := func(w phrase.Word) bool {
		isGrammar := english.IsStopWord(w.Text) && w.Text != "not" && w.Text != "no"
		return !isGrammar && !known[stem(w)]
	}
	isNewSign := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Punct, unicode.Space) && !strings.ContainsRune(said, r)
	}
	return !slices.ContainsFunc(phrase.Split(s), isNew) && !strings.ContainsFunc(s, isNewSign)
}

// openers are the words with which people ask for a site, by where its name stands.
var openers = sync.OnceValue(func() *phrase.List {
	return phrase.Parse(`[after]
open, launch, visit, browse, go to, take me to, bring up, pull up
öffne, ouvre, abre, abra, apri, открой, 打开
[before]
öffnen, を開, 열어`)
})

// homeOf returns the host of a well-known site that its name does not spell, or "".
func homeOf(name string) string {
	return map[string]string{
		"bluesky": "bsky.app", "claude": "claude.ai", "gemini": "gemini.google.com", "gmail": "mail.google.com",
		"hackernews": "news.ycombinator.com", "huggingface": "huggingface.co", "itch": "itch.io", "lastfm": "last.fm", "linear": "linear.app",
		"lobsters": "lobste.rs", "mastodon": "mastodon.social", "notion": "notion.so", "perplexity": "perplexity.ai", "plex": "plex.tv",
		"proton": "proton.me", "protonmail": "mail.proton.me", "spotify": "open.spotify.com", "telegram": "web.telegram.org",
		"twitch": "twitch.tv", "twitter": "x.com", "whatsapp": "web.whatsapp.com", "zoom": "zoom.us",
	}[name]
}

// asksFor reports whether the user asked to open a site by its name, as in "open
// Stack Overflow" or "go to Google Maps". Under any other ending, or with any
// other label, that name may be someone else's or carry data.
func asksFor(said string, u *url.URL) bool {
	const longestName = 3
	labels := strings.Split(strings.TrimPrefix(web.Site(u), "en."), ".")
	labels, ending := labels[:len(labels)-1], labels[len(labels)-1]
	usual := len(labels) > 0 && slices.Contains([]string{"com", "org", "net", "edu", "gov"}, ending)
	slices.Reverse(labels)
	isName := func(words []phrase.Word) bool {
		var run []string
		for _, w := range words {
			run = append(run, w.Text)
		}
		name := strings.Join(run, "")
		home := homeOf(name)
		return home != "" && home == web.Site(u) || usual && (slices.Equal(labels, run) || len(labels) == 1 && labels[0] == name)
	}
	for line := range strings.Lines(said) {
		words := phrase.Split(line)
		for _, opener := range openers().Find(words) {
			start := opener.To
			for start < min(len(words), opener.To+longestName) && english.IsStopWord(words[start].Text) {
				start++
			}
			for n := 1; n <= longestName; n++ {
				name := words[start:min(start+n, len(words))]
				if opener.Tag == "before" {
					name = words[max(opener.From-n, 0):opener.From]
				}
				if len(name) > 0 && isName(name) {
					return true
				}
			}
		}
	}
	return false
}
