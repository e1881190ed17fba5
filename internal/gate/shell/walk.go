package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// input is what is known of a command's standard input.
type input struct {
	text     *word // a here-document, or what a pipe probably carries
	listed   *listing
	piped    bool
	isScript bool // it is the rest of the script that the shell is reading
}

// A function is a shell function that the line defined.
type function struct {
	body   *syntax.Stmt
	source string
}

func (w *walker) stmts(list []*syntax.Stmt) {
	for _, s := range list {
		w.stmt(s)
	}
}

func (w *walker) subshell(list ...*syntax.Stmt) {
	outer := w.scope
	w.stmts(list)
	w.scope = outer
}

// maybe walks statements that may not run.
func (w *walker) maybe(list ...*syntax.Stmt) {
	skipped := w.scope
	w.stmts(list)
	w.merge(skipped)
}

func (w *walker) stmt(s *syntax.Stmt) {
	if s == nil || !w.enter() {
		return
	}
	defer w.leave()
	before, outer := w.scope, w.input
	var outputs []output
	for _, r := range s.Redirs {
		outputs = append(outputs, w.redirect(r)...)
	}
	if c, ok := s.Cmd.(*syntax.CallExpr); ok && len(c.Args) == 0 && slices.ContainsFunc(s.Redirs, mayFail) {
		w.doubt(w.text(s), "may use a new value in its own redirect")
	}
	// Outputs come last, to notice a command that empties the file it reads.
	w.command(s.Cmd)
	for _, o := range outputs {
		w.writeOutput(s, o)
	}
	w.input = outer
	switch {
	case s.Background:
		w.doubt(w.text(s), "leaves a job running in the background")
		w.scope, w.verdict.Lingers = before, true
	case slices.ContainsFunc(s.Redirs, mayFail):
		w.merge(before)
		w.entered = nil
	}
}

func (w *walker) command(cmd syntax.Command) {
	switch c := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		w.simple(c)
	case *syntax.BinaryCmd:
		w.binary(c)
	case *syntax.Block:
		w.stmts(c.Stmts)
	case *syntax.Subshell:
		w.subshell(c.Stmts...)
	case *syntax.TimeClause:
		w.stmt(c.Stmt)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			w.maybe(c.Cond...)
			w.maybe(c.Then...)
		}
	case *syntax.CaseClause:
		w.value(c.Word)
		for _, item := range c.Items {
			for _, p := range item.Patterns {
				w.value(p)
			}
			w.maybe(item.Stmts...)
		}
	case *syntax.WhileClause:
		w.repeat(func() { w.stmts(c.Cond); w.maybe(c.Do...) })
	case *syntax.ForClause:
		w.forLoop(c)
	case *syntax.TestClause:
		w.condition(c.X)
	case *syntax.ArithmCmd:
		w.arithmetic(c.X)
	case *syntax.DeclClause:
		w.declare(c)
	case *syntax.FuncDecl:
		w.flag(Opaque, w.text(c), "defines a function, which can stand in for any program")
		if w.funcs == nil {
			w.funcs = map[string]function{}
		}
		if c.Name != nil {
			w.funcs[c.Name.Value] = function{c.Body, w.source}
		}
	case *syntax.CoprocClause:
		w.flag(Opaque, w.text(c), "leaves a job running in the background")
		w.subshell(c.Stmt)
		w.verdict.Lingers = true
	case *syntax.LetClause:
		w.flag(Opaque, w.text(c), "evaluates text as arithmetic, which can run commands")
		for _, x := range c.Exprs {
			w.arithmetic(x)
		}
	default:
		w.flag(Opaque, w.text(c), "uses syntax that is not understood")
	}
}

// binary walks a chain of &&, || or |, flattened so that length is not depth.
func (w *walker) binary(c *syntax.BinaryCmd) {
	chain := []*syntax.Stmt{c.Y}
	for {
		left, ok := c.X.Cmd.(*syntax.BinaryCmd)
		if !ok || left.Op != c.Op || c.X.Negated || len(c.X.Redirs) > 0 {
			break
		}
		c, chain = left, append(chain, left.Y)
	}
	chain = append(chain, c.X)
	slices.Reverse(chain)

	if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
		for _, s := range chain {
			listed := w.list(s)
			w.input = input{text: w.printed(s), listed: listed, piped: true}
		}
		return
	}
	var exits []scope
	for _, s := range chain {
		w.entered = nil
		w.stmt(s)
		exits = append(exits, w.scope)
		if c.Op == syntax.AndStmt && !s.Negated && programOf(s) == "cd" && w.entered != nil {
			w.dirs = w.entered
		}
	}
	for _, exit := range exits {
		w.merge(exit)
	}
}

// programOf returns the program of a simple command, if it is written plainly.
func programOf(s *syntax.Stmt) string {
	if c, ok := s.Cmd.(*syntax.CallExpr); ok && len(c.Args) > 0 {
		return c.Args[0].Lit()
	}
	return ""
}

// printed guesses what echo, printf or cat sends down a pipe, in case a shell reads it.
func (w *walker) printed(s *syntax.Stmt) *word {
	var parts []string
	switch programOf(s) {
	case "echo", "printf":
		for _, arg := range s.Cmd.(*syntax.CallExpr).Args[1:] {
			if text := plainText(arg.Parts); len(parts) > 0 || !in(`-e -n %s %s\n`, text) {
				parts = append(parts, strings.ReplaceAll(text, `\n`, "\n"))
			}
		}
	case "cat":
		for _, r := range s.Redirs {
			if r.Hdoc != nil {
				parts = append(parts, plainText(r.Hdoc.Parts))
			}
		}
	}
	if parts == nil {
		return nil
	}
	return &word{text: strings.Join(parts, " ")}
}

// iterate walks a loop's body once. It may end at any break or continue.
func (w *walker) iterate(body func()) {
	outer := w.jumps
	w.jumps = nil
	body()
	for _, s := range w.jumps {
		w.merge(s)
	}
	if len(w.jumps) > 0 { // "break 2" leaves the outer loop too
		outer = append(outer, w.scope)
	}
	w.jumps = outer
}

// repeat walks a body that runs any number of times, until nothing new is learned.
func (w *walker) repeat(body func()) {
	for w.spend(1, 0) {
		before := w.scope
		w.iterate(body)
		if w.merge(before); w.equal(before) {
			return
		}
	}
}

func (w *walker) forLoop(c *syntax.ForClause) {
	switch loop := c.Loop.(type) {
	case *syntax.CStyleLoop:
		w.arithmetic(loop.Init)
		w.repeat(func() { w.arithmetic(loop.Cond); w.stmts(c.Do); w.arithmetic(loop.Post) })
	case *syntax.WordIter:
		items := w.fields(loop.Items)
		if c.Select || len(items) == 0 {
			items = []word{{text: hole, splits: true}}
		}
		// The order of a glob's matches depends on the locale, so no
		// iteration may rely on what another one left behind.
		w.repeat(func() {
			for _, item := range items {
				if item.splits {
					item = word{text: hole, listed: item.listed}
				}
				before := w.scope
				item.globbed = false
				w.assign(loop.Name.Value, item)
				w.iterate(func() { w.stmts(c.Do) })
				w.merge(before)
			}
		})
	}
}

// simple walks a command with its assignments, in each folder that it may run in.
func (w *walker) simple(c *syntax.CallExpr) {
	args := w.fields(c.Args)
	for _, a := range c.Assigns {
		value := w.assigned(a)
		switch {
		case len(args) == 0:
			w.assign(a.Name.Value, value)
			continue
		case a.Name.Value != "IFS" || args[0].text != "read":
			w.export(a.Name.Value, value)
		}
		w.set(a.Name.Value, value)
	}
	if len(args) == 0 {
		return
	}
	if f, ok := w.funcs[args[0].text]; ok {
		delete(w.funcs, args[0].text) // a recursive call adds nothing
		outer := w.source
		w.source = f.source
		w.maybe(f.body)
		w.source, w.funcs[args[0].text] = outer, f
	}
	before := w.scope
	var after []scope
	var entered []string
	for _, dir := range before.dirs {
		w.scope, w.entered = scope{before.vars, []string{dir}}, nil
		w.run(args, dir)
		after, entered = append(after, w.scope), append(entered, w.entered...)
	}
	for _, s := range after[:len(after)-1] {
		w.merge(s)
	}
	w.entered = entered
	for _, a := range c.Assigns {
		w.set(a.Name.Value, word{text: hole})
	}
}
