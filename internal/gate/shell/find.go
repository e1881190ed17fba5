package shell

import (
	"slices"
	"strings"
)

// found describes the files that find or fd hands to a command.
type found struct {
	roots       []string // a hole for one that is unknown
	follows     bool     // symbolic links are followed
	inBuild     bool     // every root is regenerable
	regenerable bool
	patterns    []string // every file's name matches one, if there are any
}

func (c *call) foundUnder(roots []word) found {
	f := found{regenerable: true}
	for _, root := range roots {
		path := c.path(root)
		if path == "" {
			path = hole
		}
		f.roots = append(f.roots, path)
		f.regenerable = f.regenerable && c.regenerable(root)
	}
	f.inBuild = f.regenerable
	return f
}

func (f found) word() word { return word{text: "./" + hole, found: &f} }

func (c *call) find() {
	args, follows := c.args[1:], false
	for len(args) > 0 && in("-H -L -P -O1 -O2 -O3", args[0].text) {
		follows, args = follows || args[0].text == "-L", args[1:]
	}
	c.certain(parsed{vague: slices.ContainsFunc(args, func(a word) bool { return a.splits })})
	n := 0
	for n < len(args) && !hasPrefix(args[n].text, "- ( !") {
		c.certain(parsed{vague: args[n].vague()})
		n++
	}
	roots := args[:n]
	if args = args[n:]; n == 0 {
		roots = []word{{text: "."}}
	}
	files := c.foundUnder(roots)
	files.follows = follows || slices.ContainsFunc(args, func(a word) bool { return a.text == "-follow" })
	built, named := filter{groups: []group{{}}}, filter{groups: []group{{}}}
	var names []string
	narrowed := func(toBuilt, toNamed bool) found {
		f := files
		if f.regenerable = f.regenerable || toBuilt; toNamed {
			f.patterns = names
		}
		return f
	}
	var printed *found
	actions := 0
	for len(args) > 0 {
		primary, matched := args[0].text, narrowed(built.narrow(), named.narrow())
		if args = args[1:]; hasPrefix(primary, "-print -fprint -exec -ok -ls -fls -delete") {
			actions++
		}
		switch {
		case in("-print -print0", primary):
			printed = &matched
		case primary == "-delete":
			c.lose(matched.word(), "deletes the files that it finds")
		case in("-exec -execdir -ok -okdir", primary):
			args = c.findExec(primary, args, matched)
		case in("-fprint -fprint0 -fls -fprintf", primary) && len(args) > 0:
			c.overwrite(args[0])
			args = args[1:]
			if primary == "-fprintf" && len(args) > 0 {
				args = args[1:]
			}
		case len(args) > 0 && (strings.HasPrefix(primary, "-newer") || in(`-name -iname -path -ipath -wholename -iwholename -regex -iregex
			-regextype -lname -ilname -type -xtype -maxdepth -mindepth -size -perm -user -group -uid -gid -links -inum -samefile
			-mtime -mmin -atime -amin -ctime -cmin -anewer -cnewer -used -fstype -printf`, primary)):
			isName := in("-name -iname", primary) && args[0].known() && !strings.Contains(args[0].text, "[")
			if isName && !named.negated {
				names = append(names, args[0].text)
			}
			named.test(primary, isName)
			built.test(primary, in("-name -iname -path -ipath", primary) && generated(args[0].text, true))
			args = args[1:]
		case in(`( ) ! , -not -a -and -o -or -ls -prune -quit -empty -true -false -depth -xdev -mount -follow
			-readable -writable -executable -nouser -nogroup -daystart -noleaf -nowarn -ignore_readdir_race`, primary):
			named.test(primary, false)
			built.test(primary, primary == "-empty")
		default:
			c.is(Opaque, "has a test or action that is not understood")
		}
	}
	if actions == 0 {
		all := narrowed(built.narrowThroughout(), named.narrowThroughout())
		printed = &all
	}
	if c.listed = nil; printed != nil && actions <= 1 {
		c.listed = &listing{dir: c.dir, found: printed}
	}
}

// findExec judges the command of an -exec, and returns what follows it.
func (c *call) findExec(primary string, args []word, files found) []word {
	end := 0
	for end < len(args) && args[end].text != ";" && (args[end].text != "+" || end == 0 || args[end-1].text != "{}") {
		end++
	}
	if !allKnown(args[:end]) {
		c.doubt("has an unknown word that may end its command early")
	}
	command, dir := substitute(args[:end], "{}", files.word()), c.dir
	if strings.HasSuffix(primary, "dir") {
		dir = ""
	}
	if strings.HasPrefix(primary, "-ok") {
		c.doubt("asks before it runs a command")
	}
	c.spawn(command, dir)
	return args[min(end+1, len(args)):]
}

// A filter follows find's expression, to tell whether only files that pass a narrowing test get this far.
type filter struct {
	groups  []group // one for each open bracket
	negated bool
}

type group struct {
	narrow  bool // the current alternative has such a test
	wide    bool // an earlier alternative has none
	negated bool
	outer   bool // an enclosing group is narrow
}

func (f *filter) narrow() bool {
	g := f.groups[len(f.groups)-1]
	return g.outer || g.narrow
}

// narrowThroughout is narrow for the whole expression, at its end.
func (f *filter) narrowThroughout() bool { return f.groups[0].narrow && !f.groups[0].wide }

func (f *filter) test(primary string, narrows bool) {
	g, negated := &f.groups[len(f.groups)-1], f.negated
	f.negated = false
	switch primary {
	case "!", "-not":
		f.negated = !negated
	case "(":
		f.groups = append(f.groups, group{negated: negated, outer: f.narrow()})
	case ")":
		if n := len(f.groups) - 1; n > 0 {
			f.groups[n-1].narrow = f.groups[n-1].narrow || g.narrow && !g.wide && !g.negated
			f.groups = f.groups[:n]
		}
	case "-o", "-or", ",":
		g.wide, g.narrow = g.wide || !g.narrow, false
	default:
		g.narrow = g.narrow || narrows && !negated
	}
}

func (c *call) fd() {
	args := c.args[1:]
	var command []word
	if i := slices.IndexFunc(args, func(a word) bool { return in("-x -X --exec --exec-batch", a.text) }); i >= 0 {
		args, command = args[:i], args[i+1:]
		c.doubt("runs a command on what it finds")
	}
	p := c.strict(args, `-HIusigFalLp01qd:t:e:E:S:c:j:o: --hidden --no-ignore* --unrestricted --case-sensitive --ignore-case --glob
		--regex --fixed-strings --absolute-path --list-details --follow --full-path --print0 --max-depth: --min-depth: --exact-depth:
		--type: --extension: --exclude: --size: --changed-within: --changed-before: --owner: --color: --max-results: --prune`)
	roots := []word{{text: "."}}
	if len(p.operands) > 1 {
		roots = p.operands[1:]
	}
	files, extensions := c.foundUnder(roots), p.values("-e --extension")
	files.follows = p.has("-L --follow")
	if len(extensions) == 1 && extensions[0].known() {
		files.patterns = []string{"*" + extensions[0].text}
		files.regenerable = files.regenerable || generated("."+extensions[0].text, true)
	}
	if name := strings.Trim(p.operand(0), "^$"); generated(name, true) {
		files.regenerable, files.patterns = true, []string{"*" + strings.ReplaceAll(name, `\`, "") + "*"}
	}
	if len(command) == 0 {
		c.listed = &listing{dir: c.dir, found: &files}
		return
	}
	if !slices.ContainsFunc(command, func(a word) bool { return containsAny(a.text, "{} {/ {.") }) {
		command = append(slices.Clip(command), word{text: "{}"})
	}
	for _, placeholder := range []string{"{}", "{/}", "{//}", "{.}", "{/.}"} {
		command = substitute(command, placeholder, files.word())
	}
	c.spawn(command, c.dir)
	c.listed = nil
}
