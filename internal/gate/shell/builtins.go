package shell

import (
	"path/filepath"
	"slices"
	"strings"
)

// shellOptions are the "set -o" names that leave the meaning of words alone.
const shellOptions = "pipefail errexit nounset xtrace"

// builtin judges the commands that act on the shell itself, and reports whether c is one.
func (c *call) builtin() bool {
	args := c.args[1:]
	switch c.name {
	case ":", "true", "false", "echo", "pwd", "type", "help", "dirs", "times", "exit", "return":
	case "shift":
		c.forgetParameters()
	case "wait":
		c.strict(args, "-n")
	case "break", "continue":
		c.jumps = append(c.jumps, c.scope)
	case "cd", "pushd", "popd":
		c.cd()
	case "test", "[":
		for i, arg := range args {
			subscript := i+1 < len(args) && strings.ContainsAny(args[i+1].text, "["+hole)
			if arg.splits || subscript && (arg.vague() || in("-v -R", arg.text)) {
				c.is(Opaque, "may evaluate a subscript, which can run commands")
			}
		}
	case "printf":
		p := c.strict(args, "+")
		if len(p.operands) > 0 && assignsByFormat(p.operand(0)) || p.unlisted {
			c.is(Opaque, "may set a variable")
		}
	case "read", "unset":
		p := c.strict(args, "+ -rsva:d:n:N:p:t:")
		for _, name := range append(p.values("-a"), p.operands...) {
			c.assign(name.text, word{text: hole, listed: c.input.listed})
		}
	case "set":
		c.forgetParameters()
		for _, arg := range args {
			flags := hasPrefix(arg.text, "- +") && strings.Trim(arg.text[1:], "euxvoE") == ""
			if !flags && !in(shellOptions, arg.text) {
				c.is(Opaque, "changes how the shell reads the rest of the line")
			}
		}
	case "command", "builtin", "exec":
		if p := c.strict(args, "+ -pvV"); !p.has("-v -V") {
			c.run(p.operands, c.dir)
		}
		if c.name == "exec" && len(args) == 0 {
			c.doubt("redirects the shell itself")
		}
	case "eval":
		if len(args) > 0 && args[0].text == "--" {
			args = args[1:]
		}
		c.code(joinWords(args))
	case "trap":
		c.doubt("runs code later")
		if p := parse(args, "+"); len(p.operands) > 1 && p.operand(0) != "-" {
			outer := c.scope
			c.code(p.operands[0])
			c.scope = outer
		}
	case "source", ".":
		c.is(Opaque, "runs a file of commands")
		c.read(args[:min(1, len(args))]...)
	default:
		return false
	}
	return true
}

func (c *call) forgetParameters() {
	for _, n := range "123456789" {
		if _, ok := c.vars[string(n)]; ok {
			c.set(string(n), word{text: hole})
		}
	}
}

// assignsByFormat reports whether a printf format may hold %n, which sets a variable.
func assignsByFormat(format string) bool {
	for _, directive := range strings.Split(strings.ReplaceAll(format, "%%", ""), "%")[1:] {
		if strings.HasPrefix(strings.TrimLeft(directive, "0123456789#'-+ .*hjlLtz"), "n") {
			return true
		}
	}
	return strings.Contains(format, hole)
}

func (c *call) cd() {
	p := parse(c.args[1:], "+ -L")
	target := c.variable("HOME")
	if len(p.operands) > 0 {
		target = p.operands[0]
	}
	dir := ""
	if target.known() && !p.unlisted && len(p.operands) < 2 && target.text != "-" &&
		(c.name == "cd" || c.name == "pushd" && len(p.operands) == 1 && !strings.HasPrefix(target.text, "+")) {
		dir = join(c.dir, target.text)
	}
	if isTemporary(target.text+"/") && !slices.Contains(c.scratch, dir) && len(c.scratch) < maxDirs {
		c.scratch = append(c.scratch, dir)
	}
	c.entered = []string{dir}
	c.dirs = c.entered
	if dir == "" || !isDir(dir+"/.") || !filepath.IsAbs(target.text) && !isDir(c.dir+"/"+target.text) {
		c.merge(scope{c.vars, []string{c.dir}}) // the shell stays where it was if cd fails
	}
}

// code walks text that is run as a script. Its known parts count even when others are not.
func (c *call) code(script word) {
	if !script.known() || script.globbed {
		c.is(Opaque, "runs a script that is known only when the line runs")
	}
	if strings.Contains(script.text, "\r") {
		c.doubt("runs a script with a carriage return in it")
	}
	c.script(strings.ReplaceAll(script.text, hole, "${_}"))
}

func joinWords(words []word) word {
	texts := make([]string, len(words))
	for i, a := range words {
		texts[i] = a.text
	}
	return word{text: strings.Join(texts, " ")}
}
