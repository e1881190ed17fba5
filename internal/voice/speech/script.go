package speech

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"otomo/internal/sys/text"
)

// A sentence is cut at a space past longSentence bytes, and anywhere past longestSentence.
const longSentence, longestSentence = 300, 600

// A Sentence is a piece of an answer, free of Markdown.
type Sentence struct {
	// Shown keeps code and addresses. Spoken has none, and may be empty.
	Shown, Spoken string
}

// A Script cuts streamed Markdown into sentences, each as soon as it is finished.
// Where the pieces break makes no difference. The zero Script is ready.
type Script struct {
	held []byte
	// midLine says that held does not start its line, and silent that the line is code or a table.
	midLine, silent bool
	// fence is what opened the block of code that we are in.
	fence string
}

// Write takes the next piece, and returns the sentences that it finishes.
func (s *Script) Write(piece string) (finished []Sentence) {
	for _, r := range text.Clean(piece) {
		if r == '\n' || len(s.held) > longestSentence || s.endsBefore(r) {
			if sentence := s.cut(); sentence.Shown != "" {
				finished = append(finished, sentence)
			}
		}
		if r == '\n' {
			s.midLine, s.silent = false, false
		} else {
			s.held = utf8.AppendRune(s.held, r)
		}
	}
	return finished
}

// endsBefore reports whether what is held is a whole sentence, given what comes next.
func (s *Script) endsBefore(next rune) bool {
	const closers = `"'”’»)*_」』）`
	last, _ := utf8.DecodeLastRune(s.held)
	if next != ' ' && last < utf8.RuneSelf {
		return false
	}
	held := string(s.held)
	body := strings.TrimRight(held, closers)
	stop, size := utf8.DecodeLastRuneInString(body)
	switch {
	case s.fence != "" || s.silent || !s.midLine && isSilent(held):
		return false
	case strings.Count(held, "`")%2 == 1 || strings.Count(held, "[") > strings.Count(held, "]"):
		return false
	case strings.ContainsRune("。！？।", stop):
		return !strings.ContainsRune(closers, next)
	case next != ' ':
		return false
	case stop == '.':
		return !s.abbreviates(body[:len(body)-size])
	}
	return strings.ContainsRune("!?…", stop) || len(held) > longSentence
}

// abbreviates reports whether a full stop after some text leaves the sentence open.
func (s *Script) abbreviates(before string) bool {
	word := strings.TrimLeft(before[strings.LastIndexByte(before, ' ')+1:], `("*_`)
	isNumber := word != "" && strings.Trim(word, "0123456789") == ""
	isInitial := len(word) == 1 && unicode.IsUpper(rune(word[0]))
	return isInitial || isNumber && !s.midLine && strings.TrimLeft(before, " \t>#*") == word ||
		slices.Contains([]string{"mr", "mrs", "ms", "dr", "prof", "st", "vs", "e.g", "i.e", "cf", "approx", "z.b"}, strings.ToLower(word))
}

func isSilent(line string) bool {
	line = strings.TrimLeft(line, " \t>")
	return strings.HasPrefix(line, "|") || fenceOf(line) != ""
}

// fenceOf returns the fence that a line starts with, or "".
func fenceOf(line string) string {
	fence, info := text.Fence(strings.TrimLeft(line, " \t>-*0123456789."))
	if strings.Contains(info, "`") {
		return ""
	}
	return fence
}

// cut empties what is held.
func (s *Script) cut() Sentence {
	held, startsLine := string(s.held), !s.midLine
	s.held, s.midLine = s.held[:0], true
	if startsLine {
		switch fence := fenceOf(held); {
		case fence != "" && s.fence == "":
			s.fence = fence
			return Sentence{}
		case fence != "" && strings.HasPrefix(fence, s.fence) && strings.HasSuffix(strings.TrimSpace(held), fence):
			s.fence = ""
			return Sentence{}
		}
		s.silent = isSilent(held)
	}
	switch {
	case s.fence != "":
		return Sentence{Shown: strings.TrimSpace(held)}
	case s.silent:
		return Sentence{Shown: plain(strings.ReplaceAll(held, "|", " ")).Shown}
	case startsLine:
		held = marks().line.ReplaceAllString(held, "")
	}
	return plain(held)
}

type patterns struct{ line, code, name, image, link, tag, emphasis, address *regexp.Regexp }

var marks = sync.OnceValue(func() patterns {
	return patterns{
		line:     regexp.MustCompile(`^[\s>]*(#{1,6}\s+|[-*+]\s+(\[[ xX]\]\s+)?|\d{1,3}[.)]\s+)*`),
		code:     regexp.MustCompile("`+[^`]*`*"),
		name:     regexp.MustCompile(`^[\pL\d][\pL\d._+%-]*$`),
		image:    regexp.MustCompile(`!\[[^\]]*\]\([^)]*\)|\[\^?\d+\]`),
		link:     regexp.MustCompile(`\[([^\]]*)\]\((?:[^()]|\([^()]*\))*\)`),
		tag:      regexp.MustCompile(`</?[a-zA-Z][a-zA-Z0-9]*(\s[^<>]*)?/?>`),
		emphasis: regexp.MustCompile(`(^|\s)\*+\s|\*+|~~|\\|(^|[^\pL\d])_+|_+($|[^\pL\d])`),
		address:  regexp.MustCompile(`<?https?://(?:www\.)?([^\s/?#>]*[^\s/?#>.,;:!)])(?:[/?#]\S*[^\s.,;:!?)]|/)?>?`),
	}
})

// plain takes the inline Markdown out of a sentence. Code is spoken only if it is a single name.
func plain(markdown string) Sentence {
	m := marks()
	var shown, spoken strings.Builder
	markdown = m.link.ReplaceAllString(m.image.ReplaceAllString(markdown, ""), "$1")
	codes := m.code.FindAllString(markdown, -1)
	for i, prose := range m.code.Split(markdown, -1) {
		prose = m.emphasis.ReplaceAllStringFunc(m.tag.ReplaceAllString(prose, " "), func(mark string) string {
			if strings.TrimSpace(mark) == "*" && mark != "*" {
				return mark // a product, as in 2 * 3
			}
			return strings.Trim(mark, `*~\_`)
		})
		prose = html.UnescapeString(prose)
		shown.WriteString(prose)
		spoken.WriteString(m.address.ReplaceAllString(prose, "$1"))
		if i < len(codes) {
			code := strings.Trim(codes[i], "`")
			if shown.WriteString(code); m.name.MatchString(code) {
				spoken.WriteString(code)
			}
		}
	}
	return Sentence{tidy(shown.String()), tidy(strings.Map(utterable, spoken.String()))}
}

// utterable drops emoji, and the brackets in which eSpeak and Piper would read phonemes.
func utterable(r rune) rune {
	if r == '_' || r == '[' || r == ']' || r == '\ufe0f' || r == '\u200d' || r > 0x2190 && unicode.In(r, unicode.So, unicode.Sk) {
		return ' '
	}
	return r
}

// tidy returns s on one line, or nothing if it holds no word.
func tidy(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return ""
	}
	return strings.Join(strings.Fields(text.Clean(s)), " ")
}
