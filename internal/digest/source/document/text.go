package document

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// UTF8 decodes text. A byte order mark decides, then valid UTF-8, since
// servers often mislabel it, then the label, and last Windows-1252.
func UTF8(data []byte, label string) []byte {
	encoding, name := charset.Lookup(label)
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")):
		encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\ufeff")):
		encoding = unicode.UTF8BOM
	case utf8.Valid(data) && name != "iso-2022-jp":
		return data
	case encoding == nil:
		encoding = charmap.Windows1252
	}
	decoded, _ := encoding.NewDecoder().Bytes(data) // what cannot be decoded is replaced
	return decoded
}

// Plain returns the words of some HTML.
func Plain(markup string) string {
	var words strings.Builder
	hidden := false
	for tokens := html.NewTokenizer(strings.NewReader(markup)); ; {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			return strings.Join(strings.Fields(words.String()), " ")
		case html.TextToken:
			if !hidden {
				words.Write(tokens.Text())
			}
		default:
			name, _ := tokens.TagName()
			hidden = kind == html.StartTagToken && (string(name) == "script" || string(name) == "style")
			if !Inline(string(name)) {
				words.WriteByte(' ')
			}
		}
	}
}

// Inline reports whether an HTML element may stand in the middle of a word.
func Inline(name string) bool {
	return slices.Contains([]string{"a", "abbr", "b", "code", "em", "i", "mark", "s", "span", "strong", "sub", "sup", "u", "wbr"}, name)
}
