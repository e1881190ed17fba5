package shell

import (
	"os"
	"path"
	"slices"
	"strings"
)

const discardsEdits = "discards uncommitted edits"

// gitDiscard judges the subcommands that an option turns against uncommitted edits.
func (c *call) gitDiscard(name string, args []word) {
	switch name {
	case "restore":
		p := c.gitChange(args, "-s: --source: --staged --worktree --pathspec-from-file:")
		if p.has("-W --worktree") || !p.has("-S --staged") && (!p.vague || len(p.operands) > 1 || p.has("-s --source")) {
			c.destroys(discardsEdits, edits(p.values("-s --source"), p.operands))
		}
	case "reset":
		if p := c.gitChange(args, "--hard --merge"); p.has("--hard --merge") {
			c.destroys(discardsEdits, moves(p.operands))
		}
	case "switch":
		p := c.gitChange(args, "-c:C: --create: --orphan: --force --force-create: --discard-changes")
		c.gitSwitch(p, p.values("-C --force-create"), p.has("-f --force --discard-changes"))
	case "rm", "mv":
		switch p := parse(args, "--cached --dry-run --force --pathspec-from-file:"); {
		case p.dryRun("-n --dry-run"):
		case p.has("--cached"):
			c.is(Change, "changes the index")
		case c.gitChange(args, "--force").has("-f --force"):
			const does = "discards files even if they have uncommitted edits"
			c.destroys(does, Loss{Reach: Edits, Paths: texts(p.operands), Removes: true})
			for _, file := range p.operands {
				if exists(c.path(file)) && c.path(file) != WorkTree(c.dir) {
					c.destroysFile(file, does)
				}
			}
		}
	case "read-tree":
		if p := c.gitChange(args, "--reset"); p.has("--reset") && p.has("-u") {
			c.destroys(discardsEdits, edits(p.operands, nil))
		}
	case "checkout-index":
		if p := c.gitChange(args, "--force"); p.has("-f --force") {
			c.destroys(discardsEdits, edits(nil, p.operands))
		}
	}
}

// gitShift notes the work that a subcommand puts within reach of a later one,
// as in "git stash && git stash drop" or "git checkout main && git reset --hard HEAD~".
func (c *call) gitShift(name string, args []word) {
	if c.dir == "" || c.movesGit {
		return
	}
	p := parse(args, "-m:b:B:c:C: --message: --force --all --include-untracked")
	var shifted []Loss
	switch verb := p.operand(0); {
	case in("add stage", name):
		shifted = []Loss{{Reach: Untracked, Paths: texts(p.operands), Ignored: p.has("-f --force")}}
	case name == "stash" && in("pop apply branch", verb):
		shifted = []Loss{{Reach: Refs, Names: []string{"refs/stash"}}, {Reach: Edits}}
	case name == "stash" && !in("list show drop clear", verb):
		if shifted = []Loss{{Reach: Edits}}; p.has("-u -a --include-untracked --all") {
			shifted = append(shifted, Loss{Reach: Untracked, Ignored: p.has("-a --all")})
		}
	case in("rm mv", name):
		shifted = []Loss{{Reach: Edits, Paths: texts(p.operands), Removes: true}}
	case name == "restore":
		shifted = []Loss{{Reach: Edits}}
	case in("checkout switch", name) && (p.dashes < 0 || p.dashes == len(p.operands)):
		shifted = []Loss{{Reach: Edits, Moves: true}, refs("refs/heads/", p.operands)}
	case in("reset commit merge pull rebase cherry-pick revert am", name):
		shifted = []Loss{{Reach: Edits, Moves: true}}
	}
	for _, loss := range shifted {
		loss.Dir = c.dir
		c.shifted = append(c.shifted, loss)
	}
}

// gitSwitch judges a change of branch, which may replace branches and may be forced.
func (c *call) gitSwitch(p parsed, replaced []word, forced bool) {
	if len(replaced) > 0 {
		c.destroys("replaces a branch", refs("refs/heads/", replaced))
	}
	if forced || len(replaced) > 0 {
		loss := moves(p.operands)
		loss.Moves = loss.Moves || len(replaced) > 0
		c.destroys(discardsEdits, loss)
	}
}

func (c *call) gitCheckout(args []word) {
	p := c.gitChange(args, "-b:B: --orphan: --force --patch --ours --theirs --pathspec-from-file: --detach --track")
	forced := p.has("-f -p --force --patch --ours --theirs --pathspec-from-file")
	switch {
	case p.dashes >= 0 && len(p.operands) > p.dashes:
		c.destroys(discardsEdits, edits(p.operands[:p.dashes], p.operands[p.dashes:]))
	case p.dashes >= 0 || p.has("-b -B -t --orphan --detach --track") || len(p.operands) == 0:
		c.gitSwitch(p, p.values("-B"), forced)
	case len(p.operands) > 1 && !p.operands[len(p.operands)-1].vague():
		// The first may be a revision or a path, and counting it as both loses nothing.
		c.destroys(discardsEdits, edits(p.operands[:1], p.operands))
	case c.isPathspec(p.operands[0]) && (!forced || exists(c.path(p.operands[0]))):
		c.destroys(discardsEdits, edits(nil, p.operands))
	case forced:
		c.gitSwitch(p, nil, true)
	case !allKnown(p.operands):
		c.is(Opaque, "may name a file as well as a branch")
	}
}

// gitForced judges a forced subcommand of worktree or submodule.
func (c *call) gitForced(verb string, p parsed) {
	switch {
	case verb == "update":
		loss := edits(nil, nil)
		loss.Submodules, loss.Moves = true, true
		c.destroys(discardsEdits, loss)
	case len(p.operands) == 0:
		c.destroys(discardsEdits, Loss{})
	default:
		for _, folder := range p.operands {
			if exists(c.path(folder)) {
				c.destroysFile(folder, discardsEdits)
			} else { // git also knows a work tree by the end of its path
				c.destroys(discardsEdits, Loss{})
			}
		}
	}
}

// isPathspec tells a file from a branch: by the repository if it can, else by the name.
func (c *call) isPathspec(a word) bool {
	name := a.text
	switch {
	case !a.known():
		return a.found != nil
	case hasPrefix(name, ". / :") || strings.HasSuffix(name, "/") || strings.ContainsAny(name, "*?[") || strings.Contains(name, "/."):
		return true
	case c.isRef(name):
		return false
	case exists(c.path(a)):
		return true
	}
	extension := strings.TrimPrefix(path.Ext(name), ".")
	version := extension == "" || extension == "x" || strings.ContainsAny(extension[:1], "0123456789") || strings.ContainsAny(extension, "-_~^@")
	return !version && !hasPrefix(name, "origin/ upstream/ feature/ feat/ fix/ bugfix/ hotfix/ release/ chore/ dependabot/ renovate/") ||
		in("Makefile Dockerfile Containerfile Justfile Gemfile Rakefile PKGBUILD LICENSE README src", path.Base(name))
}

func (c *call) isRef(name string) bool {
	top := WorkTree(c.dir)
	if top == "" {
		return false
	}
	var packed []byte
	if info, err := os.Stat(top + "/.git/packed-refs"); err == nil && info.Mode().IsRegular() && info.Size() < maxBytes/4 && c.spend(0, int(info.Size())) {
		packed, _ = os.ReadFile(top + "/.git/packed-refs")
	}
	return slices.ContainsFunc([]string{"refs/heads/", "refs/tags/", "refs/remotes/"}, func(kind string) bool {
		ref := top + "/.git/" + kind + name
		return exists(ref) && !isDir(ref) || strings.Contains(string(packed), " "+kind+name+"\n")
	})
}
