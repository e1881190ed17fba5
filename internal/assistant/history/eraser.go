package history

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"

	"otomo/internal/sys/text"
)

// forgotten stands where a fact was.
const forgotten = "[forgotten]"

// An eraser finds a text whatever its case and line breaks, inside JSON, and
// where a summary has cut it short.
type eraser struct {
	pattern *regexp.Regexp
	// hint is a word that every copy holds, and may be empty.
	hint string
}

func newEraser(fact string) *eraser {
	// A shorter text could be part of any word; a longer one is known by its start.
	const short, telling = 8, 40
	letters := []rune(strings.TrimRight(fact, ".。"))
	if len(letters) == 0 {
		letters = []rune(fact)
	}
	head := letters[:min(len(letters), telling)]
	pattern := spellings(head)
	if len(letters) > telling {
		pattern += `(?:` + spellings(letters[telling:]) + `|[^…\n]*…)`
	}
	isPlain := func(r rune) bool { return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	if n := len(letters); 0 < n && n < short && isPlain(letters[0]) && isPlain(letters[n-1]) {
		pattern = `\b` + pattern + `\b`
	}
	e := &eraser{pattern: regexp.MustCompile(`(?i)` + pattern)}
	for word := range strings.FieldsFuncSeq(string(head), func(r rune) bool { return !isPlain(r) }) {
		if len(word) > len(e.hint) {
			e.hint = word
		}
	}
	return e
}

// spellings is a pattern for some letters, also as JSON escapes them: the
// arguments of a call that was cut short cannot be decoded.
func spellings(letters []rune) string {
	var b strings.Builder
	for _, r := range letters {
		switch {
		case r == ' ':
			b.WriteString(`(?:[\s\pZ]|\\[nrt])+`)
		case r > unicode.MaxASCII || strings.ContainsRune(`"\/<>&`, r):
			b.WriteString(`(?:`)
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&b, `\\u%04x`, unit)
			}
			b.WriteString(`|\\?` + regexp.QuoteMeta(string(r)) + `)`)
		default:
			b.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return b.String()
}

// erase keeps JSON valid, by changing only its string values.
func (e *eraser) erase(s string) string {
	if !strings.HasPrefix(s, "{") && !strings.HasPrefix(s, "[") || !json.Valid([]byte(s)) {
		return e.pattern.ReplaceAllLiteralString(s, forgotten)
	}
	var out bytes.Buffer
	copied := 0
	for i := 0; i < len(s); i++ {
		if s[i] != '"' {
			continue
		}
		start := i
		for i++; s[i] != '"'; i++ {
			if s[i] == '\\' {
				i++
			}
		}
		if strings.HasPrefix(strings.TrimLeft(s[i+1:], " \t\r\n"), ":") {
			continue
		}
		var value string
		_ = json.Unmarshal([]byte(s[start:i+1]), &value) // the whole is valid
		if erased := e.erase(value); erased != value {
			out.WriteString(s[copied:start])
			encoded, _ := text.JSON(erased) // a string always encodes
			out.Write(encoded)
			copied = i + 1
		}
	}
	return out.String() + s[copied:]
}
