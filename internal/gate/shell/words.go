package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// hole stands for text that is known only when the line runs. No argument can hold it.
const hole = "\x00"

// A word is one argument after expansion.
type word struct {
	text    string
	source  string   // how an unknown word was written
	splits  bool     // it may become any number of arguments
	number  bool     // it is unknown, but an integer
	globbed bool     // it is one of several matches, whose order is not certain
	found   *found   // it is a file that find hands over
	listed  *listing // it is unknown, but taken from this
}

func (a word) known() bool   { return !strings.Contains(a.text, hole) }
func (a word) numeric() bool { return a.number || isNumber(strings.TrimPrefix(a.text, "-")) }

// prefix returns the text that the word certainly starts with.
func (a word) prefix() string {
	p, _, _ := strings.Cut(a.text, hole)
	return p
}

// vague reports whether the word is unknown and may turn out to be an option.
func (a word) vague() bool {
	return !a.known() && (a.splits || a.text[0] == hole[0] || a.text[0] == '-')
}

// from returns the word without its first n bytes.
func (a word) from(n int) word { return word{text: a.text[n:], splits: a.splits} }

func (a word) String() string {
	if a.source != "" && !a.known() {
		return a.source
	}
	return strings.ReplaceAll(a.text, hole, "…")
}

// fields expands words as arguments, and walks the commands inside them.
func (w *walker) fields(list []*syntax.Word) []word {
	e := expansion{walker: w, split: true, out: make([]word, 0, len(list))}
	for _, written := range list {
		e.written = w.text(written)
		braced := syntax.Word{Parts: written.Parts}
		if !syntax.SplitBraces(&braced) {
			e.word(written.Parts)
			continue
		}
		for each, err := range expand.BracesSeq(nil, &braced) {
			if err != nil {
				w.spend(maxSteps+1, 0)
			}
			if !w.spend(1, len(e.written)) {
				break
			}
			e.word(joinLiterals(each.Parts))
		}
	}
	return e.out
}

// joinLiterals undoes the cuts that braces leave, so that {~,a}/b keeps its
// tilde. Bash would also join $a{b,c} into $ab, which becomes unknown here.
func joinLiterals(parts []syntax.WordPart) (out []syntax.WordPart) {
	for _, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok && len(out) > 0 {
			switch last := out[len(out)-1].(type) {
			case *syntax.Lit:
				if strings.HasSuffix(last.Value, "$") {
					out = append(out, &syntax.ExtGlob{})
				}
				if len(last.Value) < maxPath {
					out[len(out)-1] = &syntax.Lit{Value: last.Value + lit.Value}
					continue
				}
			case *syntax.ParamExp:
				if last.Short && lit.Value != "" && syntax.ValidName("a"+lit.Value[:1]) {
					out[len(out)-1] = &syntax.ParamExp{Param: &syntax.Lit{Value: "_"}}
				}
			}
		}
		out = append(out, part)
	}
	return out
}

// value expands a word without splitting or globbing, as an assignment does.
func (w *walker) value(written *syntax.Word) word {
	if written == nil {
		return word{}
	}
	e := expansion{walker: w, written: w.text(written)}
	e.parts(e.tilde(written.Parts), false)
	return e.finish()
}

// An expansion builds arguments from the parts of a word.
type expansion struct {
	*walker
	split   bool
	escapes string // what a backslash escapes in quoted text, when not as in double quotes
	written string
	out     []word

	current       word
	text, pattern []byte
	present, glob bool
}

func (e *expansion) word(parts []syntax.WordPart) {
	e.parts(e.tilde(parts), false)
	e.flush()
}

// tilde expands a leading ~, also after NAME=, and returns the parts that remain.
func (e *expansion) tilde(parts []syntax.WordPart) []syntax.WordPart {
	if len(parts) == 0 {
		return nil
	}
	lit, ok := parts[0].(*syntax.Lit)
	if !ok {
		return parts
	}
	before, after, ok := strings.Cut(lit.Value, "~")
	if name, assigns := strings.CutSuffix(before, "="); !ok || before != "" && (!assigns || !syntax.ValidName(name)) {
		return parts
	}
	user, _, slash := strings.Cut(after, "/")
	if !slash && len(parts) > 1 {
		return parts
	}
	e.append(before, true)
	switch home := e.variable("HOME"); {
	case user == "" || strings.HasSuffix(home.text, "/home/"+user):
		e.append(home.text, true)
	case user == "+":
		e.append(e.variable("PWD").text, true)
	default:
		e.append("/"+hole, true)
	}
	return append([]syntax.WordPart{&syntax.Lit{Value: after[len(user):]}}, parts[1:]...)
}

func (e *expansion) parts(parts []syntax.WordPart, quoted bool) {
	if !e.enter() {
		e.append(hole, true)
		return
	}
	defer e.leave()
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			e.literal(p.Value, quoted)
		case *syntax.SglQuoted:
			e.append(singleQuoted(p), true)
		case *syntax.DblQuoted:
			e.present = true
			e.parts(p.Parts, true)
		case *syntax.ParamExp:
			e.insert(e.parameter(p), quoted)
		case *syntax.CmdSubst:
			e.insert(e.substitution(p), quoted)
		case *syntax.ArithmExp:
			e.arithmetic(p.X)
			e.insert(word{text: hole, number: true}, quoted)
		case *syntax.ProcSubst:
			e.subshell(p.Stmts...)
			e.append("/dev/fd/63", true)
		default:
			e.flag(Opaque, e.written, "uses a pattern that is not understood")
			e.insert(word{text: hole}, false)
		}
	}
}

func (e *expansion) literal(s string, quoted bool) {
	escapes := e.escapes
	if escapes == "" {
		escapes = "$`\\\n\""
	}
	for s != "" {
		before, after, _ := strings.Cut(s, `\`)
		if after == "" {
			e.append(s, quoted)
			return
		}
		e.append(before, quoted)
		if quoted && !strings.Contains(escapes, after[:1]) {
			e.append(`\`, true)
		}
		if after[0] != '\n' {
			e.append(after[:1], true)
		}
		s = after[1:]
	}
}

func singleQuoted(p *syntax.SglQuoted) string {
	if !p.Dollar {
		return p.Value
	}
	text, _, err := expand.Format(nil, p.Value, nil)
	if err != nil || strings.Contains(p.Value, `\c`) {
		return hole
	}
	return text
}

// insert adds the result of an expansion, which bash splits and globs unless it is quoted.
func (e *expansion) insert(value word, quoted bool) {
	if len(e.text) == 0 {
		e.current.number, e.current.found, e.current.listed = value.number, value.found, value.listed
	}
	switch {
	case quoted || !e.split:
		e.current.splits = e.current.splits || value.splits && e.split
		e.append(value.text, true)
	case !value.known() || strings.Contains(value.text, `\`):
		e.current.splits = e.current.splits || !value.number
		e.append(hole, true)
	default:
		for s := value.text; s != "" && e.spend(1, 0); {
			i := strings.IndexAny(s, " \t\n")
			if i < 0 {
				e.append(s, false)
				break
			}
			e.append(s[:i], false)
			e.flush()
			s = s[i+1:]
		}
	}
}

func (e *expansion) append(s string, quoted bool) {
	if !e.spend(0, len(s)) {
		s = hole
	}
	if len(e.text) > 0 && s != "" {
		e.current.number, e.current.found, e.current.listed = false, nil, nil
	}
	e.present = e.present || quoted || s != ""
	e.glob = e.glob || !quoted && strings.ContainsAny(s, "*?[")
	e.text = append(e.text, s...)
	for i := range len(s) {
		if quoted && strings.IndexByte(`*?[]\!^-`, s[i]) >= 0 {
			e.pattern = append(e.pattern, '\\')
		}
		e.pattern = append(e.pattern, s[i])
	}
}

func (e *expansion) finish() word {
	a := e.current
	if a.text = string(e.text); !a.known() {
		a.source = e.written
	}
	return a
}

// flush ends the current argument.
func (e *expansion) flush() {
	switch a := e.finish(); {
	case !e.present:
	case e.glob && a.known():
		e.out = append(e.out, e.matches(a, string(e.pattern))...)
	default:
		a.splits = a.splits || e.glob
		e.out = append(e.out, a)
	}
	e.current, e.text, e.pattern, e.present, e.glob = word{}, e.text[:0], e.pattern[:0], false, false
}

// plainText returns parts without their quotes, and with a hole for each expansion.
func plainText(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			b.WriteString(p.Value)
		case *syntax.SglQuoted:
			b.WriteString(p.Value)
		case *syntax.DblQuoted:
			b.WriteString(plainText(p.Parts))
		default:
			b.WriteString(hole)
		}
	}
	return b.String()
}
