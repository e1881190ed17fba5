package shell

import (
	"path"
	"slices"
	"strings"

	"otomo/internal/sys/fspath"
)

func (c *call) remove() {
	options, does := "", "deletes files that cannot be made again"
	switch c.name {
	case "shred":
		options = "-n:s: --iterations: --size: --random-source:"
	case "truncate":
		options, does = "-s:r: --size: --reference:", "cuts a file short"
	}
	p := parse(c.args[1:], options)
	c.is(Change, "changes files")
	if size := p.values("-s --size"); c.name == "truncate" && len(size) == 1 && !hasPrefix(size[0].text, "0 - < /") {
		for _, file := range p.operands {
			if !hasPrefix(size[0].text, "+ > %") {
				c.replace(file)
			}
		}
		return
	}
	for _, file := range p.operands {
		c.lose(file, does)
	}
}

// copy judges cp, mv, ln and install by what they would replace.
func (c *call) copy() {
	options := "-S:t: --suffix: --target-directory: --no-target-directory --no-clobber --backup --force --interactive"
	if c.name == "install" {
		options += " -m:o:g: --mode: --owner: --group:"
	}
	p := parse(c.args[1:], options)
	c.is(Change, "copies, moves or links files")
	sources, targets := p.operands, p.values("-t --target-directory")
	into := len(targets) > 0
	if !into {
		if len(sources) < 2 {
			c.certain(p)
			return
		}
		sources, targets = sources[:len(sources)-1], sources[len(sources)-1:]
		into = !p.has("-T --no-target-directory") && (isDir(c.path(targets[0])) || strings.HasSuffix(targets[0].text, "/"))
	}
	copies := c.name == "cp" || c.name == "install"
	if copies {
		c.search(sources...)
	}
	if p.has("-n -b --no-clobber --backup") || c.name == "ln" && !p.has("-f --force") {
		return
	}
	for _, source := range sources {
		target := targets[0]
		switch {
		case source.text == "/dev/null" && copies:
			c.lose(target, "empties a file")
		case target.text == "/dev/null" && c.name == "mv":
			c.lose(source, "throws a file away")
		case into:
			target = word{text: target.text + "/" + path.Base(source.text)}
		}
		c.write(target)
		losses, from := len(c.verdict.Losses), c.path(source)
		c.replaceTree(from, target)
		// Bringing back what was replaced must not cost the file that took its place.
		if c.name == "mv" && len(c.verdict.Losses) > losses && from != "" && fspath.Within(WorkTree(c.path(target)), path.Dir(from)) {
			c.destroysFile(source, "writes over an existing file")
		}
		if to := c.path(target); c.name == "mv" && to != "" && exists(from) && !c.regenerable(source) {
			c.moved = append(c.moved, move{from, to})
			if fspath.Within(WorkTree(to), from) {
				c.shifted = append(c.shifted, Loss{Reach: Files, Paths: []string{from}})
			}
		}
	}
}

// replaceTree judges a copy to target, which merges where both are folders.
func (c *call) replaceTree(source string, target word) {
	c.replace(target)
	if !isDir(source) || !isDir(c.path(target)) || !c.enter() {
		return
	}
	defer c.leave()
	if c.regenerable(target) {
		c.risksBuilt(target)
		return
	}
	for _, name := range c.entries(source + "/") {
		c.replaceTree(source+"/"+name, word{text: target.text + "/" + name})
	}
}

func (c *call) permissions() {
	p := parse(c.args[1:], "--recursive")
	c.is(Change, "changes permissions")
	// Adding a right can be undone; one mode or owner for a whole tree cannot.
	if !p.has("-R --recursive") || c.name == "chmod" && strings.Contains(p.operand(0), "+") && !strings.ContainsAny(p.operand(0), "-=") {
		return
	}
	for _, file := range p.operands[min(1, max(0, len(p.operands)-1)):] {
		c.lose(file, "replaces the permissions of a whole tree")
	}
}

func (c *call) tee() {
	p := c.strict(c.args[1:], "-aip --append --ignore-interrupts --output-error")
	for _, file := range p.operands {
		if p.has("-a --append") {
			c.write(file)
		} else {
			c.overwrite(file)
		}
	}
}

func (c *call) dd() {
	wipes := false
	var outputs []word
	for _, arg := range c.args[1:] {
		key, value, ok := strings.Cut(arg.prefix(), "=")
		switch {
		case !ok || arg.splits:
			c.is(Opaque, "has an operand that is not understood")
		case key == "if":
			c.read(arg.from(3))
			wipes = in("/dev/zero /dev/null /dev/urandom /dev/random", value)
		case key == "of":
			outputs = append(outputs, arg.from(3))
		}
	}
	for _, file := range outputs {
		// Filling a new image is routine; the same over any other name is a wipe.
		if c.overwrite(file); wipes && !isStream(file.text) && !hasSuffix(file.text, ".img .bin .raw .dat swapfile") {
			c.lose(file, "wipes a file")
		}
	}
}

func (c *call) rsync() {
	p := parse(c.args[1:], `-e:f:B:T:M: --rsh: --exclude: --include: --filter: --exclude-from: --include-from: --files-from:
		--dry-run --del --delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded
		--delete-missing-args --remove-source-files --rsync-path:`)
	c.certain(p)
	if p.has("-e --rsh --rsync-path") {
		c.is(Opaque, "names a program to run")
	}
	last := max(0, len(p.operands)-1)
	c.search(p.operands[:last]...)
	if p.dryRun("-n --dry-run") {
		c.listedOnly(parse(c.args[1:], "-nvaircuhzPlptgoD --dry-run --delete --archive --verbose --itemize-changes --stats --exclude: --include:"))
		if slices.ContainsFunc(p.operands, func(a word) bool { return strings.ContainsAny(a.text, ":"+hole) }) {
			c.doubt("connects to another machine")
		}
		return
	}
	c.is(Change, "copies files")
	for _, o := range p.options {
		if strings.HasPrefix(o.name, "--del") && o.name != "--delay-updates" && last > 0 {
			c.lose(p.operands[last], "deletes whatever the source lacks")
		}
	}
	if p.has("--remove-source-files") {
		for _, source := range p.operands[:max(last, min(1, len(p.operands)))] {
			c.destroysFile(source, "deletes the files that it copies")
		}
	}
}

func (c *call) tar() {
	args := slices.Clone(c.args[1:])
	if len(args) > 0 && !strings.HasPrefix(args[0].text, "-") {
		if args[0].text = "-" + args[0].text; strings.Contains(strings.TrimSuffix(args[0].text, "f"), "f") {
			args[0].text = strings.Replace(args[0].text, "f", "", 1) + "f"
		}
	}
	p := c.strict(args, `-tcxruvzjJapkf:C:T@ --list --create --extract --verbose --gzip --bzip2 --xz --zstd --file: --directory:
		--exclude: --wildcards --strip-components:`)
	archives := p.values("-f --file")
	switch {
	case slices.ContainsFunc(p.options, func(o option) bool { return hasPrefix(o.name, "--rem --recursive-u") }):
		c.destroys("deletes files as it goes", Loss{})
	case p.unlisted || slices.ContainsFunc(archives, func(a word) bool { return strings.ContainsAny(a.text, ":"+hole) }) && !p.has("-c"):
		c.is(Opaque, "has an option that may run a program")
	case p.has("-c -r -u --create"):
		c.is(Change, "writes an archive")
		c.search(p.operands...)
	case p.has("-t --list") && !p.has("-x --extract"):
		c.read(archives...)
	default:
		c.is(Change, "unpacks an archive")
	}
}
