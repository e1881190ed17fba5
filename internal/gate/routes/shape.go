package routes

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

// anyArguments is the shape that everything fits.
const anyArguments = "*"

// A shape is a declared form of arguments, such as "[--private] <url>". It is
// compiled to an expression over the arguments, each followed by a NUL.
type shape struct {
	source  string
	pattern func() *regexp.Regexp
}

func newShape(source string) *shape {
	return &shape{source, sync.OnceValue(func() *regexp.Regexp { return compile(source) })}
}

func compile(source string) *regexp.Regexp {
	var b strings.Builder
	for token := range strings.FieldsSeq(strings.NewReplacer("[", " [ ", "]...", " ]* ", "]", " ]? ", "...", " + ").Replace(source)) {
		switch token {
		case "[":
			b.WriteString("(?:")
		case "]?", "]*":
			b.WriteString(")" + token[1:])
		case "/":
			b.WriteString("|")
		case "+":
			b.WriteString("+")
		default:
			choices := strings.Split(token, "|")
			for i, choice := range choices {
				choices[i] = expression(choice)
			}
			b.WriteString(`(?:(?:` + strings.Join(choices, "|") + `)\x00)`)
		}
	}
	return regexp.MustCompile(`\A` + b.String() + `\z`)
}

// expression matches one argument. Only <step> can begin with a dash, and no
// number with a zero, which bash would read as octal.
func expression(choice string) string {
	switch choice {
	case "<count>":
		return `[1-9]\d{0,5}`
	case "<number>":
		return `0|[1-9]\d{0,8}`
	case "<step>":
		return `[+-](?:0|[1-9]\d{0,2})`
	case "<percent>":
		return `\+?(?:0|[1-9]\d{0,2})%|(?:0|[1-9]\d{0,2})%-`
	case "<word>":
		return `[A-Za-z0-9][\w.+:-]*`
	case "<name>":
		return `[\pL\pN][\pL\pN ._+-]*`
	case "<glyph>":
		return `[^\x00-\x9f]{1,8}`
	case "<device>":
		return `/dev/(?:mapper/)?\w[\w-]*`
	case "<text>":
		// "<" begins markup, and notify-send decodes "\074" to it.
		return `[^-<\\\x00-\x1f][^<\\\x00-\x08\x0b-\x1f]*`
	case "<path>":
		return `/[^<\\\x00-\x1f]*`
	case "<file>":
		return `(?P<file>/[^<\\\x00-\x1f]*)`
	case "<url>":
		return `(?P<url>(?i:https?)://[^\x00]+)`
	}
	return regexp.QuoteMeta(choice)
}

// A fit is what arguments of a shape refer to.
type fit struct {
	file string
	url  *url.URL
}

func (s *shape) match(args []string) (f fit, ok bool) {
	if s.source == anyArguments {
		return f, true
	}
	if slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "\x00") || expands(arg) }) {
		return f, false
	}
	groups := s.pattern().FindStringSubmatch(strings.Join(append(slices.Clip(args), ""), "\x00"))
	for i, value := range groups {
		var err error
		switch name := s.pattern().SubexpNames()[i]; {
		case value == "":
		case name == "file":
			f.file = value
			_, err = os.Stat(value)
		case name == "url":
			f.url, err = web.ParseURL(value)
		}
		if err != nil {
			return fit{}, false
		}
	}
	return f, groups != nil
}

// expands reports whether systemd-run, which starts browsers and reminders,
// would put the value of a variable into an argument.
func expands(arg string) bool {
	return strings.Contains(arg, "${") || strings.HasPrefix(arg, "$")
}

// Plain turns any text into one that fits <text>, by swapping what a program
// would act on for characters that look alike.
func Plain(s string) string {
	s = strings.NewReplacer("<", "˂", `\`, "∖", "${", "$\u2060{").Replace(strings.TrimSpace(text.Clean(s)))
	if strings.HasPrefix(s, "-") || strings.HasPrefix(s, "$") {
		return "\u2060" + s // a word joiner, which takes no room
	}
	return s
}
