package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"unicode/utf8"

	"otomo/internal/gate"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

type grepParams struct {
	Pattern string `json:"pattern" desc:"Regexp; lower case matches any case"`
	Path    string `json:"path,omitempty"`
	Glob    string `json:"glob,omitempty"`
}

func (f family) planGrep(_ context.Context, c *gate.Caller, p grepParams) (*tools.Step, error) {
	if p.Pattern == "" || len(p.Pattern) > maxPattern {
		return nil, fmt.Errorf("the pattern must be 1 to %d bytes long", maxPattern)
	}
	s, note, err := newGrep(p.Pattern)
	if err != nil {
		return nil, err
	}
	g, err := parseGlob(cmp.Or(p.Glob, "*"))
	if err != nil {
		return nil, err
	}
	root, info, err := f.existing(c, p.Path)
	if err != nil {
		return nil, err
	} else if err := regular(root.short, info); err != nil && !info.IsDir() {
		return nil, err
	}
	return &tools.Step{Action: root.reading("Search " + root.short + " for " + p.Pattern), Run: func(ctx context.Context) (*tools.Result, error) {
		s.reveal, s.reply = root.secret, newListing(root, maxHits)
		s.reply.Note = note
		return f.walk(ctx, root, g, s.reply, s.visit)
	}}, nil
}

// A grep is one search of files' text.
type grep struct {
	pattern *regexp.Regexp
	// start is how every match of a pattern that ignores case begins, if that is
	// known. Looking for it first is several times quicker than the regexp.
	start  []byte
	reveal bool
	reply  *listing
	buffer *bufio.Reader
}

// newGrep takes a pattern that is no regexp as plain text, and says so in note.
func newGrep(source string) (s *grep, note string, err error) {
	anyCase := source == strings.ToLower(source)
	s = &grep{buffer: bufio.NewReaderSize(nil, 8*sniffed)}
	if s.pattern, err = regexp.Compile(source); err != nil {
		note = fmt.Sprintf("The pattern was taken as plain text (%v). ", err)
		s.pattern, err = regexp.Compile(regexp.QuoteMeta(source))
	}
	if err != nil || !anyCase {
		return s, note, err
	}
	if start, _ := s.pattern.LiteralPrefix(); len(start) == utf8.RuneCountInString(start) {
		s.start = []byte(strings.ToLower(start))
	}
	s.pattern, err = regexp.Compile("(?i)" + s.pattern.String())
	return s, note, err
}

func (s *grep) visit(ctx context.Context, path, name string, entry fs.DirEntry) {
	if !entry.Type().IsRegular() {
		return
	}
	file, _, err := open(path)
	if err == nil {
		defer file.Close()
		s.buffer.Reset(file)
		err = eachLine(ctx, s.buffer, s.reveal, func(number int, line []byte) bool {
			hit, ok := s.match(line)
			return !ok || s.reply.add(fmt.Sprintf("%s:%d:%s", name, number, hit))
		})
	}
	if err != nil && !errors.Is(err, errBinary) && ctx.Err() == nil {
		s.reply.Unreadable++
	}
}

// match returns the part of a line around its first match.
func (s *grep) match(raw []byte) (string, bool) {
	const before, length = 100, 300
	if raw[len(raw)-1] == '\n' {
		raw = raw[:len(raw)-1]
	}
	if len(s.start) > 0 && !bytes.Contains(bytes.ToLower(raw), s.start) || !s.pattern.Match(raw) {
		return "", false
	}
	// Matched again once redacted, or a search could spell out a credential.
	line := string(raw)
	if !s.reveal {
		line = redact.Credentials(line)
	}
	at := s.pattern.FindStringIndex(line)
	if at == nil {
		return "", false
	}
	if start := at[0] - before; start > 0 && len(line) > length {
		for start < at[0] && !utf8.RuneStart(line[start]) {
			start++
		}
		line = "…" + line[start:]
	}
	return text.Cut(line, length), true
}
