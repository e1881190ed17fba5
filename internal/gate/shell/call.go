package shell

import (
	"path"
	"slices"
	"strings"
)

// A call is one program with its arguments, in one folder.
type call struct {
	*walker
	name string
	args []word // the program comes first
	dir  string

	reason, reasonFor string // the last loss's sentence, and what it says the call does
}

// run records and judges one program.
func (w *walker) run(args []word, dir string) {
	if len(args) == 0 || !w.spend(len(args), 0) || !w.enter() {
		return
	}
	defer w.leave()
	c := &call{walker: w, name: path.Base(args[0].text), args: args, dir: dir}
	c.record()
	c.listed = nil
	if !args[0].known() || args[0].globbed {
		c.is(Opaque, "runs a program that is known only when the line runs")
		if args[0].splits {
			return
		}
	}
	if folder, _ := path.Split(args[0].text); folder != "" {
		c.mention(args[0])
		if !in("/usr/bin/ /bin/ /usr/sbin/ /sbin/ /usr/lib/git-core/ /usr/libexec/git-core/", folder) {
			c.is(Opaque, "runs a program from outside the system folders")
		}
		defer func(outer scope) { w.scope = outer }(w.scope)
	}
	if w.input.isScript && !in("cd pwd echo printf ls git set true test [ date df du uname", c.name) {
		c.doubt("may consume part of the script that the shell is reading")
	}
	if c.builtin() || c.asksVersion() {
		return
	}
	if judge := c.judge(); judge != nil {
		judge()
	} else if wr, ok := wrapperNamed(c.name); ok {
		c.wrapper(wr, args[1:])
	} else if wr, ok := wrapperNamed(c.name + " " + args[min(1, len(args)-1)].text); ok {
		c.wrapper(wr, args[2:])
	} else if t, ok := tools()[c.name]; ok {
		c.tool(t)
	} else {
		c.is(Opaque, "runs a program or script whose effect cannot be told from the line")
	}
}

// judge returns the rule for a program that a table cannot describe, or nil.
func (c *call) judge() func() {
	switch c.name {
	case "git":
		return c.git
	case "bash", "sh", "dash", "zsh", "ksh", "ash", "fish":
		return c.shell
	case "xargs":
		return c.xargs
	case "find":
		return c.find
	case "fd", "fdfind":
		return c.fd
	case "grep", "egrep", "fgrep", "rg":
		return c.grep
	case "sed":
		return c.sed
	case "awk", "gawk", "mawk":
		return c.awk
	case "jq":
		return c.jq
	case "rm", "unlink", "shred", "truncate":
		return c.remove
	case "cp", "mv", "ln", "install":
		return c.copy
	case "chmod", "chown", "chgrp":
		return c.permissions
	case "tee":
		return c.tee
	case "dd":
		return c.dd
	case "rsync":
		return c.rsync
	case "tar", "bsdtar":
		return c.tar
	case "pacman", "yay", "paru":
		return c.pacman
	}
	switch {
	case strings.HasPrefix(c.name, "git-"):
		return func() { c.doubt("runs a helper of git's directly"); c.gitCommand(c.name[4:], c.args[1:]) }
	case strings.HasPrefix(c.name, "mkfs"):
		return func() { c.verdict.Root = true; c.destroys("formats a disk", Loss{}) }
	}
	return nil
}

// asksVersion reports whether a known program is only asked for its version or usage.
func (c *call) asksVersion() bool {
	if len(c.args) != 2 {
		return false
	}
	arg := c.args[1].text
	if in("node:-v npm:-v python:-V python3:-V ruby:-v perl:-v php:-v lua:-v java:-version ssh:-V tmux:-V cargo:-V rustc:-V ffmpeg:-version", c.name+":"+arg) {
		return true
	}
	if arg != "--version" && arg != "--help" {
		return false
	}
	_, wraps := wrapperNamed(c.name)
	t, listed := tools()[c.name]
	return wraps || listed && !t.noVersion || c.judge() != nil && !strings.HasPrefix(c.name, "git-") ||
		in("python python3 node deno bun ruby perl php java gcc g++ cc clang rustc make cmake ninja just nvim vim curl wget sqlite3 psql", c.name)
}

func (c *call) record() {
	cmd := Command{Argv: make([]string, len(c.args)), Dir: c.dir, Piped: c.input.piped}
	for i, arg := range c.args {
		cmd.Argv[i] = arg.String()
		cmd.Dynamic = cmd.Dynamic || !arg.known()
		if i > 0 {
			c.mention(arg)
		}
	}
	if key := (fact{text: c.dir + hole + strings.Join(cmd.Argv, hole)}); c.spend(0, len(key.text)) && !c.seen[key] {
		c.seen[key] = true
		c.verdict.Commands = append(c.verdict.Commands, cmd)
	}
}

func (c *call) String() string {
	var parts []string
	for _, arg := range c.args[:min(len(c.args), 40)] {
		parts = append(parts, arg.String())
	}
	return strings.Join(parts, " ")
}

// is raises the verdict to effect, naming this call.
func (c *call) is(effect Effect, does string) {
	if rank(effect) > rank(c.verdict.Effect) {
		c.flag(effect, c.String(), does)
	}
}

func (c *call) doubt(does string) {
	if c.doubted == "" {
		c.walker.doubt(c.String(), does)
	}
}

// options parses args, and notes the files that their options read and write.
func (c *call) options(args []word, s spec) parsed {
	p := parse(args, s)
	for _, o := range p.options {
		switch o.mark {
		case '<':
			c.read(o.value)
		case '@':
			c.read(o.value)
			c.verdict.BlindReads = true
		case '>':
			if o.value.text != "-" {
				c.write(o.value)
				c.replace(o.value)
			}
		}
	}
	return p
}

// strict is options for a program that has dangerous ones: only those in s pass.
func (c *call) strict(args []word, s spec) parsed {
	p := c.options(args, s)
	if !in(s, "*") {
		c.listedOnly(p)
	}
	return p
}

func (c *call) listedOnly(p parsed) {
	if c.certain(p); p.unlisted {
		c.doubt("has an option that is not known to be read-only")
	}
}

// certain makes the call opaque when an unknown word may be an option.
func (c *call) certain(p parsed) {
	if p.vague {
		c.is(Opaque, "has an argument that is known only when the line runs, and may be any option")
	}
}

func allKnown(words []word) bool {
	return !slices.ContainsFunc(words, func(a word) bool { return !a.known() })
}
