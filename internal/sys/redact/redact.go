// Package redact erases credentials from text.
package redact

import (
	"regexp"
	"strings"
	"sync"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// A rule erases what its pattern's first group matches.
type rule struct {
	// hints are lower-case text of which a match holds one. They spare most
	// lines the regexp, which is a hundred times slower than a substring search.
	hints   []string
	pattern func() *regexp.Regexp
}

func newRule(hints, pattern string) rule {
	return rule{strings.Fields(hints), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

const secretWords = `(?:passw(?:or)?d|passphrase|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|credential)`

// certain rules match nothing but credentials, so source code passes unchanged.
var certain = sync.OnceValue(func() []rule {
	return []rule{
		newRule("sk- sk_ rk_ xai- gsk_ hf_ npm_ glpat- pypi-",
			`\b((?:sk-|[sr]k_(?:live|test)_|xai-|gsk_|hf_|npm_|glpat-|pypi-)[\w-]*[A-Za-z0-9]{16}[\w-]*)`),
		newRule("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", `\b((?:gh[pousr]|github_pat)_\w{20,})`),
		newRule("xox akia asia aiza age-secret", `\b(xox[a-z]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35}|AGE-SECRET-KEY-\w+)`),
		newRule("eyj", `\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})`),
		newRule("://", `://[^/\s:@]*:([^/\s@$%{<][^/\s@]*)@`),
		newRule("bearer basic", `(?i)(?:\bbearer|authorization: *basic) +([\w.~+/=-]{16,})`),
		newRule("export", `^\W*(?:[^:\s]+:\d+:)?\s*export +\w*(?:PASSWORD|SECRET|TOKEN|_KEY)\w*=["']?([^\s"'$`+"`"+`][^\s"']{7,})`),
	}
})

// likely rules match a value by the name beside it.
var likely = sync.OnceValue(func() []rule {
	const hints = "pass secret token key credential"
	const value = `("[^"]*"|'[^']*'|[^\s"'&,;]+)`
	return []rule{
		newRule(hints, `(?i)`+secretWords+`[\w-]*["']?\s*(?:=|:|\bis\b)\s*`+value),
		newRule(hints, `(?i)(?:--[\w-]*`+secretWords+`|\bpassword) +`+value),
	}
})

// Credentials erases private keys, and tokens that their shape gives away. It
// is for text that must otherwise stay exact, such as a file that a model reads.
func Credentials(s string) string {
	return erase(privateKeys(s), certain())
}

// Secrets erases what [Credentials] does, and also any value that is named a
// password, token or key. It is for text that is kept, such as a log line.
func Secrets(s string) string {
	return erase(Credentials(s), likely())
}

func erase(s string, rules []rule) string {
	var b strings.Builder
	b.Grow(len(s))
	for line := range strings.Lines(s) {
		lower := strings.ToLower(line)
		for _, r := range rules {
			for _, hint := range r.hints {
				if strings.Contains(lower, hint) {
					line = r.erase(line)
					break
				}
			}
		}
		b.WriteString(line)
	}
	return b.String()
}

func (r rule) erase(line string) string {
	var b strings.Builder
	end := 0
	for _, m := range r.pattern().FindAllStringSubmatchIndex(line, -1) {
		b.WriteString(line[end:m[2]] + Mark)
		end = m[3]
	}
	return b.String() + line[end:]
}

var privateKey = newRule("", `-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[rn])+((?:[\w+/=:,. \r\n\\]|-\w){32,})`)

func privateKeys(s string) string {
	if !strings.Contains(s, "PRIVATE KEY") {
		return s
	}
	return privateKey.erase(s)
}
