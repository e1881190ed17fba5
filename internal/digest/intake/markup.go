package intake

import (
	"html"
	"regexp"
	"strings"
	"sync"

	"otomo/internal/sys/text"
)

var (
	// Only known tags go, and only in pairs: senders leave text such as Vec<T> unescaped.
	styleTags = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)</?(b|i|u|s|p|em|strong|small|code|tt|span|font)(?: +[\w-]+=[^<>]*)?>`)
	})
	anchor = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)<a +href=["']([^"'<>]*)["'][^<>]*>([^<]*)</a>`)
	})
	emptyTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)<br ?/?>|<img +[^<>]*>`) })
	entity   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`&#?\w{1,10};`) })
)

// plain returns a body as text. A link shows its address, so that it can be judged.
func plain(body string) string {
	if strings.Contains(body, "<") {
		lower := strings.ToLower(body)
		closed := map[string]bool{}
		body = styleTags().ReplaceAllStringFunc(body, func(tag string) string {
			name, _, _ := strings.Cut(strings.ToLower(strings.Trim(tag, "</>")), " ")
			if _, ok := closed[name]; !ok {
				closed[name] = strings.Contains(lower, "</"+name+">")
			}
			switch {
			case !closed[name]:
				return tag
			case name == "p":
				return "\n"
			}
			return ""
		})
		body = anchor().ReplaceAllStringFunc(emptyTag().ReplaceAllString(body, "\n"), func(link string) string {
			m := anchor().FindStringSubmatch(link)
			if strings.Contains(m[1], m[2]) {
				return m[1]
			}
			return m[2] + " (" + m[1] + ")"
		})
	}
	return visible(unescape(body))
}

// unescape decodes entities up to three times, since relays escape again what was escaped.
func unescape(s string) string {
	for i := 0; i < 3 && strings.Contains(s, "&"); i++ {
		s = entity().ReplaceAllStringFunc(s, html.UnescapeString)
	}
	return s
}

// visible removes what cannot be seen, which could hide a secret from us or an
// order from the user. Joiners stay, because scripts and emoji need them.
func visible(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r == '\u200b' || r == '\u00ad' || r == '\ufeff' || r >= '\u2060' && r <= '\u2064' || r >= 0xE0000 && r <= 0xE007F {
			return -1
		}
		return r
	}, text.Clean(s)))
}

func oneLine(s string) string { return strings.Join(strings.Fields(visible(s)), " ") }
