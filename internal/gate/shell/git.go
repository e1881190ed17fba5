package shell

import (
	"os"
	"path"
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
	case "restore":
		p := c.gitChange(args, "-s: --source: --staged --worktree --pathspec-from-file:", "-W --worktree", "discards uncommitted edits")
		if !p.has("-S --staged") && (!p.vague || len(p.operands) > 1 || p.has("-s --source")) {
			c.is(Destroy, "discards uncommitted edits")
		}
	case "reset":
		c.gitChange(args, "--hard --merge", "--hard --merge", "discards uncommitted edits")
	case "switch":
		c.gitChange(args, "-c:C: --create: --orphan: --force --force-create: --discard-changes", "-f -C --force --force-create --discard-changes", "discards edits or replaces a branch")
	case "clean":
		if p := parse(args, "-e: --exclude: --dry-run"); !p.dryRun("-n --dry-run") {
			if c.certain(p); !p.vague || len(p.options) > 0 && !p.has("-n --dry-run") {
				c.is(Destroy, "deletes untracked files")
			}
		}
	case "rm", "mv":
		switch p := parse(args, "--cached --dry-run --force --pathspec-from-file:"); {
		case p.dryRun("-n --dry-run"):
		case p.has("--cached"):
			c.is(Change, "changes the index")
		default:
			c.gitChange(args, "--force", "-f --force", "discards files even if they have uncommitted edits")
		}
	case "gc", "repack":
		p := c.gitChange(args, "--prune", "", "")
		if slices.ContainsFunc(p.values("--prune"), func(a word) bool { return a.text != "" && a.text != "never" }) {
			c.is(Destroy, "removes the way back to lost commits")
		}
	case "prune":
		if !parse(args, "--expire: --dry-run").dryRun("-n --dry-run") {
			c.is(Destroy, "removes the way back to lost commits")
		}
	case "filter-branch", "filter-repo":
		c.is(Destroy, "rewrites history")
	case "update-ref":
		if c.gitChange(args, "-m: --stdin", "-d", "deletes a reference").has("--stdin") {
			c.is(Opaque, "takes its instructions from its input")
		}
	case "read-tree":
		if p := c.gitChange(args, "--reset", "", ""); p.has("--reset") && p.has("-u") {
			c.is(Destroy, "discards uncommitted edits")
		}
	case "checkout-index":
		c.gitChange(args, "--force", "-f --force", "discards uncommitted edits")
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
				c.is(Destroy, "replaces a local branch")
			}
		}
	}
}

// gitChange judges a subcommand that is routine unless one of the dangerous options is given.
func (c *call) gitChange(args []word, s spec, dangerous, does string) parsed {
	p := parse(args, s)
	if c.certain(p); p.has(dangerous) {
		c.is(Destroy, does)
	}
	c.is(Change, "changes the repository")
	return p
}

func (c *call) gitCheckout(args []word) {
	const does = "discards uncommitted edits"
	p := c.gitChange(args, "-b:B: --orphan: --force --patch --ours --theirs --pathspec-from-file: --detach --track",
		"-f -p --force --patch --ours --theirs --pathspec-from-file", does)
	switch {
	case p.has("-B"):
		c.is(Destroy, "replaces a branch")
	case p.dashes >= 0:
		if len(p.operands) > p.dashes {
			c.is(Destroy, does)
		}
	case p.has("-b -t --orphan --detach --track") || len(p.operands) == 0:
	case len(p.operands) > 1 && !p.operands[len(p.operands)-1].vague(), c.isPathspec(p.operands[0]):
		c.is(Destroy, does)
	case !allKnown(p.operands):
		c.is(Opaque, "may name a file as well as a branch")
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
	top := workTree(c.dir)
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
	c.gitChange(args, options, "-f -d --force --delete --mirror --prune", does)
	for _, ref := range p.operands {
		if len(ref.text) > 1 && hasPrefix(ref.text, "+ :") {
			c.is(Destroy, does)
		}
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
	p := c.gitChange(args, options, "", "")
	if p.has("-D -M -C -f --force") && !p.has("-r") {
		c.is(Destroy, "deletes or replaces a "+name+" whose commits may be nowhere else")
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
			c.is(Destroy, "throws away saved work, or the way back to it")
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
		c.gitChange(args, "--force", "-f --force", "discards uncommitted edits")
	case name == "worktree" && p.has("-B"):
		c.is(Destroy, "replaces a branch")
	case verb == "foreach" && name == "submodule":
		c.doubt("runs a command in every submodule")
		outer := c.scope
		c.dirs = []string{""}
		c.child(joinWords(parse(args, "+").operands), nil)
		c.scope = outer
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
