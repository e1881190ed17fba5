package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An output is a file that a redirect writes.
type output struct {
	target  word
	dir     string
	replace bool
}

// redirect judges what r reads, and returns what it writes.
func (w *walker) redirect(r *syntax.Redirect) (outputs []output) {
	stdin := r.N == nil || r.N.Value == "0"
	if r.N != nil && !isNumber(r.N.Value) {
		w.flag(Opaque, w.text(r), "keeps a file open in a variable")
	}
	if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc || r.Op == syntax.WordHdoc {
		if text := w.document(r); stdin {
			w.input = input{text: &text}
		}
		return nil
	}
	for _, target := range w.fields([]*syntax.Word{r.Word}) {
		duplicates := (r.Op == syntax.DplIn || r.Op == syntax.DplOut) &&
			(target.text == "-" || isNumber(strings.TrimSuffix(target.text, "-")))
		reads := r.Op == syntax.RdrIn || r.Op == syntax.DplIn
		// /dev/stdout would reopen such a file for writing.
		if reads && !stdin || duplicates && strings.HasPrefix(target.text, "0") {
			w.doubt(w.text(r), "moves an input to a descriptor that can be written")
		}
		if reads && stdin {
			w.input = input{isScript: duplicates && w.input.isScript}
		}
		if duplicates {
			continue
		}
		if mayBeNetwork(target) {
			w.flag(Opaque, w.text(r), "may open a network connection")
		}
		for _, dir := range w.dirs {
			if reads || r.Op == syntax.RdrInOut {
				(&call{walker: w, dir: dir}).read(target)
			}
			if !reads {
				keeps := r.Op == syntax.AppOut || r.Op == syntax.AppAll || r.Op == syntax.RdrInOut
				outputs = append(outputs, output{target, dir, !keeps})
			}
		}
	}
	return outputs
}

// mayBeNetwork reports whether target can be one of bash's names for a connection.
func mayBeNetwork(target word) bool {
	return anyItem("/dev/tcp/ /dev/udp/", target.prefix(), func(start, device string) bool {
		return strings.HasPrefix(start, device) || !target.known() && strings.HasPrefix(device, start)
	})
}

// mayFail reports whether r can keep its command from running.
func mayFail(r *syntax.Redirect) bool { return !in("/dev/null 1 2", r.Word.Lit()) }

func (w *walker) writeOutput(s *syntax.Stmt, o output) {
	c := &call{walker: w, dir: o.dir, args: []word{{text: w.text(s)}}}
	silent := s.Cmd == nil || in(": true", programOf(s))
	if cmd, ok := s.Cmd.(*syntax.CallExpr); ok && len(cmd.Args) <= 2 {
		arg := ""
		if len(cmd.Args) == 2 {
			arg = plainText(cmd.Args[1].Parts)
		}
		silent = silent || in("cat=/dev/null echo=-n echo= printf=", programOf(s)+"="+arg)
	}
	switch {
	case isStream(o.target.text):
	case !o.replace:
		c.write(o.target)
	case silent:
		c.lose(o.target, "empties a file")
	default:
		c.overwrite(o.target)
	}
}

// document returns the text of a here-document or a here-string.
func (w *walker) document(r *syntax.Redirect) word {
	switch {
	case r.Op == syntax.WordHdoc:
		return w.value(r.Word)
	case r.Hdoc == nil:
		return word{}
	}
	text := word{text: plainText(r.Hdoc.Parts)}
	if !strings.ContainsAny(w.text(r.Word), `'"\`) {
		e := expansion{walker: w, escapes: "$`\\\n"}
		e.parts(r.Hdoc.Parts, true)
		text = e.finish()
	}
	if r.Op == syntax.DashHdoc {
		var b strings.Builder
		for line := range strings.Lines(text.text) {
			b.WriteString(strings.TrimLeft(line, "\t"))
		}
		text.text = b.String()
	}
	return text
}
