package shell

import (
	"slices"
	"strings"
)

func (c *call) git() {
	p := c.strict(c.args[1:], `+ -PC:c: --no-pager --git-dir: --work-tree: --namespace: --config-env: --no-optional-locks
		--literal-pathspecs --no-replace-objects --bare --version`)
	if p.unlisted && !p.has("-p --paginate") || p.has("--config-env") {
		c.is(Opaque, "has an option that can change what git runs")
	}
	for _, setting := range p.values("-c") {
		key, value, _ := strings.Cut(strings.ToLower(setting.text), "=")
		pager := hasPrefix(key, "core.pager pager.") && (value == "" || in("cat false", value))
		if !pager && !in("core.editor=true core.fsmonitor=false", key+"="+value) && !hasPrefix(key, "color. advice. user.name user.email") &&
			!in(`core.quotepath core.abbrev core.autocrlf core.filemode core.ignorecase log.date log.decorate diff.renames diff.algorithm
				diff.noprefix diff.context status.short init.defaultbranch pull.rebase pull.ff commit.gpgsign tag.gpgsign`, key) {
			c.is(Opaque, "sets configuration that can change what git runs")
		}
	}
	for _, dir := range p.values("-C") {
		c.dir = c.path(dir)
	}
	if p.has("--git-dir --work-tree --bare") {
		c.dir = ""
	}
	if len(p.operands) == 0 {
		return
	}
	if p.has("-C") {
		for _, arg := range p.operands[1:] {
			c.mention(arg)
		}
	}
	c.gitCommand(p.operand(0), p.operands[1:])
}

func (c *call) gitCommand(name string, args []word) {
	if len(args) == 1 && in("-h --help", args[0].text) && in(gitRoutine+" reset checkout switch restore clean push branch tag stash rm log diff", name) {
		return
	}
	defer c.gitShift(name, args)
	if c.gitReader(name, args) || c.gitVerb(name, args) {
		return
	}
	switch name {
	case "checkout":
		c.gitCheckout(args)
	case "branch", "tag":
		c.gitRefs(name, args)
	case "config":
		c.gitConfig(args)
	case "push":
		c.gitPush(args)
	case "restore", "reset", "switch", "rm", "mv", "read-tree", "checkout-index":
		c.gitDiscard(name, args)
	case "clean":
		if p := parse(args, "-e: --exclude: --dry-run"); !p.dryRun("-n --dry-run") {
			if c.certain(p); !p.vague || len(p.options) > 0 && !p.has("-n --dry-run") {
				c.destroys("deletes untracked files", Loss{Reach: Untracked, Paths: texts(p.operands), Ignored: p.vague || p.has("-x -X -e --exclude")})
			}
		}
	case "gc", "repack":
		p := c.gitChange(args, "--prune")
		if slices.ContainsFunc(p.values("--prune"), func(a word) bool { return a.text != "" && a.text != "never" }) {
			c.destroys("removes the way back to lost commits", Loss{})
		}
	case "prune":
		if !parse(args, "--expire: --dry-run").dryRun("-n --dry-run") {
			c.destroys("removes the way back to lost commits", Loss{})
		}
	case "filter-branch", "filter-repo":
		c.destroys("rewrites history", Loss{})
	case "update-ref":
		switch p := c.gitChange(args, "-m: --stdin"); {
		case p.has("-d") && p.operand(0) == "HEAD":
			c.destroys("deletes a reference", Loss{Reach: Refs, Names: []string{"refs/heads/"}})
		case p.has("-d"):
			c.destroys("deletes a reference", refs("refs/", p.operands[:min(1, len(p.operands))]))
		case p.has("--stdin"):
			c.is(Opaque, "takes its instructions from its input")
		case strings.HasPrefix(p.operand(0), "refs/heads/"):
			c.risks("replaces a branch", refs("refs/heads/", p.operands[:1]))
		}
	case "symbolic-ref":
		if p := c.strict(args, "-qd --short --quiet --delete"); len(p.operands) > 1 || p.has("-d --delete") {
			c.is(Change, "changes a reference")
		}
	default:
		c.gitRoutine(name, args)
	}
}

const gitRoutine = `add stage commit merge rebase cherry-pick revert am apply fetch pull clone init format-patch archive bundle
	update-index write-tree commit-tree hash-object mktree mktag pack-refs maintenance rerere replace commit-graph`

func (c *call) gitRoutine(name string, args []word) {
	if !in(gitRoutine, name) {
		c.is(Opaque, "is an alias or a git command that is not known")
		return
	}
	p := parse(args, "-m:F:x: --message: --file: --exec: --upload-pack: --config: --template: --force --dry-run")
	if name == "add" && !parse(args, "-nAuv --dry-run --all --update --verbose").unlisted && p.dryRun("-n --dry-run") ||
		name == "apply" && !parse(args, "-v --check --stat --numstat --summary").unlisted && p.dryRun("--check --stat --numstat --summary") {
		c.read(p.operands...)
		return
	}
	c.is(Change, "changes the repository")
	if p.has("--abort --skip") || name == "apply" && p.has("-R --reverse") {
		c.risks(discardsEdits, Loss{Reach: Edits})
	}
	if name == "rebase" {
		for _, script := range p.values("-x --exec") {
			c.child(script, nil)
		}
	} else if p.has("--upload-pack --exec") || name == "clone" && p.has("-u -c --config --template") {
		c.is(Opaque, "names a program to run")
	}
	if name == "fetch" || name == "pull" {
		for _, ref := range p.operands[min(1, len(p.operands)):] {
			source, target, _ := strings.Cut(ref.text, ":")
			if target != "" && !strings.HasPrefix(target, "refs/remotes/") && (strings.HasPrefix(source, "+") || p.has("-f --force")) {
				c.destroys("replaces a local branch", Loss{Reach: Refs, Names: []string{"refs/heads/", "refs/tags/"}})
			}
		}
	}
}

// gitChange parses a subcommand that is at least a routine change.
func (c *call) gitChange(args []word, s spec) parsed {
	p := parse(args, s)
	c.certain(p)
	c.is(Change, "changes the repository")
	return p
}

func (c *call) gitPush(args []word) {
	const does = "overwrites or deletes commits on the remote"
	const options = "-o: --push-option: --repo: --receive-pack: --exec: --force --force-with-lease --delete --mirror --prune --dry-run"
	p := parse(args, options)
	if p.has("--receive-pack --exec") {
		c.is(Opaque, "names a program to run")
	}
	if p.dryRun("-n --dry-run") {
		c.is(Change, "runs the push hooks, but sends nothing")
		return
	}
	forced := func(ref word) bool { return len(ref.text) > 1 && hasPrefix(ref.text, "+ :") }
	if c.gitChange(args, options).has("-f -d --force --delete --mirror --prune") || slices.ContainsFunc(p.operands, forced) {
		c.destroys(does, Loss{})
	}
}

// gitRefs judges git branch and git tag, which list unless they are given a new name.
func (c *call) gitRefs(name string, args []word) {
	const filters = "--list --contains --no-contains --merged --no-merged --points-at"
	listing := filters + ` -li --sort: --format: --color --no-color --column --no-column --ignore-case --omit-empty `
	if name == "branch" {
		listing += "-arvq --all --remotes --verbose --show-current --abbrev --no-abbrev"
	} else {
		listing += "-n?"
	}
	if p := parse(args, listing); !p.unlisted && !p.vague && (len(p.operands) == 0 || p.has(filters+" -l -n")) {
		return
	}
	options := "--force --delete -u: --set-upstream-to: --format: --sort:"
	if name == "tag" {
		options += " -m:F: --message: --file:"
	}
	p := c.gitChange(args, options)
	if p.has("-D -M -C -f --force") && !p.has("-r") {
		prefix, names := "refs/heads/", p.operands
		if name == "tag" {
			prefix = "refs/tags/"
		}
		if !p.has("-D -d -M -m -C -c --delete --move --copy") { // what follows the name is where it starts
			names = names[:min(1, len(names))]
		}
		does := "deletes or replaces a " + name + " whose commits may be nowhere else"
		c.destroys(does, refs(prefix, names))
		// A rename over another branch may take HEAD along.
		if name == "branch" && p.has("-M -m --move") && len(p.operands) > 0 && c.isRef(p.operand(len(p.operands)-1)) {
			c.destroys(does, Loss{Reach: Edits, Moves: true})
		}
	}
}

func (c *call) gitConfig(args []word) {
	const getters = "-l --list --get --get-all --get-regexp --get-urlmatch"
	p := parse(args, getters+` -zf: --file: --global --system --local --worktree --show-origin --show-scope --name-only --null
		--bool --int --path --type: --default: --all --regexp --includes`)
	c.certain(p)
	c.read(p.values("-f --file")...)
	reads := p.has(getters) || in("get list", p.operand(0)) || len(p.operands) == 1 && strings.Contains(p.operand(0), ".")
	// Options end at the first operand, so "git config name --get" sets name.
	late := len(p.operands) > 0 && !in("get list", p.operand(0)) && args[len(args)-1] != p.operands[len(p.operands)-1]
	if first := parse(args, "+ -f: --file: --type: --default:"); p.unlisted || !reads || late || p.has(getters) && !first.has(getters) && len(p.operands) > 0 {
		c.is(Change, "changes git's configuration")
	}
}

// gitVerb judges the subcommands that have subcommands of their own.
func (c *call) gitVerb(name string, args []word) bool {
	var reads, changes, destroys, forced string
	switch name {
	case "stash":
		reads, changes, destroys = "list show", ". push save pop apply branch create store", "drop clear"
	case "reflog":
		reads, destroys = ". show list exists", "expire delete drop"
	case "worktree":
		reads, changes, forced = "list", "add remove move prune lock unlock repair", "remove"
	case "submodule":
		reads, changes, forced = ". status summary", "add init update sync deinit set-url set-branch absorbgitdirs foreach", "deinit update"
	case "remote":
		reads, changes = ". get-url show", "add remove rm rename set-url set-head set-branches prune update"
	case "notes":
		reads, changes, destroys = ". list show", "add append copy edit merge", "remove prune"
	case "bisect":
		reads, changes = "log", "start good bad new old skip reset"
	case "sparse-checkout":
		reads, changes = "list", "init set add reapply disable"
	case "lfs":
		reads, changes = "ls-files status env version", "install track untrack fetch pull push"
	default:
		return false
	}
	for name != "stash" && len(args) > 0 && in("-v --verbose -q --quiet", args[0].text) {
		args = args[1:]
	}
	verb := "."
	if len(args) > 0 && !strings.HasPrefix(args[0].text, "-") {
		verb, args = args[0].text, args[1:]
	}
	if name == "reflog" && (strings.ContainsAny(verb, "/@") && !strings.Contains(verb, hole) || in("HEAD main master", verb) || c.isRef(verb)) {
		verb = "show"
	}
	p := parse(args, "-m:b:B: --message: --force --dry-run")
	switch {
	case in(destroys, verb):
		if name == "stash" || !p.dryRun("-n --dry-run") {
			reached := map[string]Loss{"stash": {Reach: Refs, Names: []string{"refs/stash"}}, "notes": {Reach: Refs, Names: []string{"refs/notes/"}}}
			c.destroys("throws away saved work, or the way back to it", reached[name])
		}
	case in(reads, verb) && in("stash reflog", name):
		c.gitHistory("log", args)
	case in(reads, verb):
		p = c.strict(args, "-vnz --verbose --porcelain --recursive --cached --all --push")
		if verb == "." && len(p.operands) > 0 {
			c.doubt("has a subcommand after its options")
		}
		c.verdict.NeedsSession = c.verdict.NeedsSession || name == "remote" && verb == "show"
	case in(forced, verb):
		if p = c.gitChange(args, "--force"); p.has("-f --force") {
			c.gitForced(verb, p)
		}
	case name == "worktree" && p.has("-B"):
		c.destroys("replaces a branch", refs("refs/heads/", p.values("-B")))
	case verb == "foreach" && name == "submodule":
		c.doubt("runs a command in every submodule")
		outer := c.scope
		c.dirs, c.superproject = []string{""}, c.dir
		c.child(joinWords(parse(args, "+").operands), nil)
		c.scope, c.superproject = outer, ""
	case verb == "run" && name == "bisect":
		c.is(Opaque, "runs a command on many commits")
		c.spawn(args, c.dir)
	case in(changes, verb):
		c.is(Change, "changes the repository")
	default:
		c.is(Opaque, "is a git command that is not known")
	}
	return true
}
