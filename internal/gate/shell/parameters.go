package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// parameter returns the value of $name or ${...}, and walks what is inside it.
func (w *walker) parameter(p *syntax.ParamExp) word {
	unknown := word{text: hole, number: p.Length}
	if p.Param == nil || p.Excl || p.Exp != nil && p.Exp.Op == syntax.OtherParamOps {
		w.flag(Opaque, w.text(p), "evaluates a variable's text, which can run commands")
		return unknown
	}
	if index, ok := p.Index.(*syntax.Word); p.Param.Value == "@" || ok && in("@ *", index.Lit()) {
		unknown.splits = !p.Length
	} else {
		w.arithmetic(p.Index)
	}
	value, before := w.variable(p.Param.Value), w.scope
	var operands []*syntax.Word
	switch {
	case p.Slice != nil:
		w.arithmetic(p.Slice.Offset)
		w.arithmetic(p.Slice.Length)
	case p.Repl != nil:
		operands = []*syntax.Word{p.Repl.Orig, p.Repl.With}
	case p.Exp != nil:
		operands = []*syntax.Word{p.Exp.Word}
	case p.Index == nil && !p.Length && !unknown.splits:
		return value
	}
	for _, operand := range operands {
		if operand == nil {
			continue
		}
		// Inside double quotes, single quotes here do not always quote.
		if text := w.text(operand); strings.Contains(text, "'") && strings.ContainsAny(text, "$`") {
			w.flag(Opaque, w.text(p), "mixes quotes in a way that can run commands")
		}
		unknown.splits = unknown.splits || strings.Contains(w.text(operand), "@")
		w.value(operand)
	}
	w.merge(before)
	if p.Exp != nil && in("= :=", p.Exp.Op.String()) {
		w.assign(p.Param.Value, word{text: hole})
	}
	if p.Exp != nil && in("- :- ? :?", p.Exp.Op.String()) && p.Index == nil && value.prefix() != "" {
		return value
	}
	return unknown
}

// substitution walks $(...), and knows the few commands whose output has a fixed form.
func (w *walker) substitution(p *syntax.CmdSubst) word {
	if p.TempFile || p.ReplyVar {
		w.flag(Opaque, w.text(p), "runs commands inside the shell itself")
	}
	if len(p.Stmts) != 1 {
		w.subshell(p.Stmts...)
		return word{text: hole}
	}
	last, listed := p.Stmts[0], w.list(p.Stmts[0])
	if pipe, ok := last.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
		last = pipe.Y
	}
	if c, ok := last.Cmd.(*syntax.CallExpr); ok && (len(last.Redirs) == 0 || len(last.Redirs) == 1 && last.Redirs[0].Op == syntax.RdrIn) {
		switch w.text(c) {
		case "pwd":
			if len(last.Redirs) == 0 {
				return w.variable("PWD")
			}
		case "git rev-parse --show-toplevel":
			if top := WorkTree(w.variable("PWD").text); top != "" && last == p.Stmts[0] && !w.movesGit {
				return word{text: top}
			}
		case "nproc", "id -u", "id -g", "date +%s", "wc -l", "wc -c", "wc -w":
			return word{text: hole, number: true}
		}
	}
	return word{text: hole, listed: listed}
}
