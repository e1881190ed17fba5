package shell

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// A tool is a row of the table of programs.
//
// Forms are separated by commas. Each lists words that the operands must start
// with, where a|b is a choice, * is any one operand, $ is the end, and a word
// that starts with a dash is an option given anywhere. The form "..." matches
// every call. The worst matching form wins; with none the call is opaque.
type tool struct {
	names   string
	options spec // the options that a reading form may have

	reads, changes, runs, destroys string

	does      string // what its change is, where that is worth saying
	wordFlags string // harmless flags that are a word behind one dash
	unbundled string // letters that the program does not take as getopt would, inside a bundle
	routine   bool   // a call that matches no form is a change
	content   bool   // the operands are files whose content is read
	recursive string // options that make it read folders; "..." for always
	blind     string // options that make it read files that the line does not name
	output    bool   // the second operand is written
	session   bool   // reading needs a socket or the network
	root      bool   // changing needs root
	noVersion bool   // --version or --help is not known to be harmless
}

var tools = sync.OnceValue(func() map[string]*tool {
	table := make(map[string]*tool, 400)
	for _, rows := range [][]tool{fileReaders(), systemTools(), developerTools()} {
		for i := range rows {
			for name := range strings.FieldsSeq(rows[i].names) {
				table[name] = &rows[i]
			}
		}
	}
	return table
})

func (c *call) tool(t *tool) {
	args := slices.DeleteFunc(slices.Clone(c.args[1:]), func(a word) bool { return in(t.wordFlags, a.text) })
	for _, a := range args {
		if t.unbundled != "" && len(a.text) > 2 && a.text[0] == '-' && a.text[1] != '-' &&
			strings.ContainsAny(a.text[2:], t.unbundled) {
			c.doubt("joins options in a way that the program reads differently")
		}
	}
	p := c.options(args, t.options)
	c.toolFiles(t, p)
	c.peculiar(p)
	switch {
	case p.matches(t.destroys):
		c.destroys("deletes data for good", Loss{})
	case p.matches(t.runs):
		c.is(Opaque, "runs code that is not in the line")
		return
	case p.matches(t.changes), t.routine && !p.matches(t.reads):
		c.is(Change, cmp.Or(t.does, "changes something, and loses no files"))
	case p.matches(t.reads):
		if !in(t.options, "*") {
			c.listedOnly(p)
		}
		if t.reads != always && slices.ContainsFunc(p.operands, func(a word) bool { return a.splits }) {
			c.is(Opaque, "has operands that are known only when the line runs")
		}
		c.verdict.NeedsSession = c.verdict.NeedsSession || t.session
		return
	default:
		c.is(Opaque, "is not a use of the program that is known")
		return
	}
	c.verdict.Root = c.verdict.Root || t.root
}

func (c *call) toolFiles(t *tool, p parsed) {
	files := p.operands
	if t.output && (len(files) > 1 || len(files) == 1 && (files[0].splits || files[0].found != nil)) {
		if out := files[len(files)-1]; out.text != "-" || len(files) > 2 {
			c.write(out)
			c.replace(out)
		}
	}
	switch {
	case t.recursive == always || p.has(t.recursive):
		c.search(files...)
	case t.content:
		c.read(files...)
	}
	if p.has(t.blind) || t.content && p.vague {
		c.verdict.BlindReads = true
	}
}

// peculiar covers what operands mean to a few programs.
func (c *call) peculiar(p parsed) {
	for _, a := range p.operands {
		switch {
		case c.name == "date" && !strings.HasPrefix(a.text, "+"):
			c.is(Change, "sets the clock")
		case c.name == "man" && strings.Contains(a.text, "/"):
			c.read(a)
		case c.name == "ps" && strings.ContainsAny(a.text, "e"+hole) && !strings.Contains(a.text, ","):
			c.verdict.BlindReads = true // "ps e" prints every process's environment
		}
	}
}

func (p parsed) matches(forms string) bool {
	if forms == "" || forms == always {
		return forms != ""
	}
	for form := range strings.SplitSeq(forms, ",") {
		if p.matchesForm(form) {
			return true
		}
	}
	return false
}

func (p parsed) matchesForm(form string) bool {
	next := 0
	for token := range strings.FieldsSeq(form) {
		switch choices := strings.ReplaceAll(token, "|", " "); {
		case token == "$":
			return next == len(p.operands)
		case token[0] == '-':
			if !p.has(choices) {
				return false
			}
		case next < len(p.operands) && (token == "*" || in(choices, p.operand(next))):
			next++
		default:
			return false
		}
	}
	return true
}

func (c *call) pacman() {
	p := parse(c.args[1:], "--query --sync --remove --upgrade --files --search --info --list --groups --clean --refresh --sysupgrade")
	local := p.has("-Q --query -T")
	remote := p.has("-S --sync") && p.has("-s -i -l -g --search --info --list --groups") || p.has("-F --files")
	if local || remote && !p.has("-y -u -c -w --refresh --sysupgrade --clean") {
		options := "-SFsilgqx --sync --files"
		if local {
			options = "-QTcdegiklmnopqstu --query --explicit --deps --foreign --native --unrequired --upgrades --owns --check"
		}
		c.strict(c.args[1:], options+" --search --info --list --groups --quiet --color:")
		c.verdict.NeedsSession = c.verdict.NeedsSession || c.name != "pacman" && (remote || p.has("-u --upgrades"))
		return
	}
	if !p.has("-V") {
		c.verdict.Root = true
		c.is(Change, "installs, updates or removes packages")
	}
}
