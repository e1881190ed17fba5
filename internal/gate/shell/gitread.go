package shell

import "strings"

// historyOptions are the options of log, diff and their kin that only shape what is printed.
const historyOptions = `# -pusrtmcwbzqaigEFPRWNn:S:G:L:I:O<U?M?C?B?l? --output> --no-* --oneline --graph --all --decorate* --stat
	--stat-width: --shortstat --numstat --dirstat --summary --compact-summary --name-only --name-status --raw --patch* --pretty
	--format --date: --date-order --topo-order --author-date-order --relative* --author: --committer: --grep: --since: --until:
	--after: --before: --max-count: --skip: --reverse --first-parent --merges --follow --abbrev* --color* --word-diff
	--word-diff-regex: --cached --staged --check --quiet --exit-code --unified --diff-filter: --diff-algorithm: --histogram --patience
	--minimal --ignore-all-space --ignore-space-* --ignore-blank-lines --ignore-cr-at-eol --ignore-submodules --find-renames
	--find-copies* --full-* --binary --text --function-context --submodule --merge-base --branches --tags --remotes --not --left-*
	--right-only --cherry* --boundary --ancestry-path --simplify-* --parents --children --count --objects --source --root --cc
	--walk-reflogs --reflog --all-match --invert-grep --regexp-ignore-case --extended-regexp --fixed-strings --perl-regexp
	--pickaxe-* --include-untracked --numbered --email --min-parents --max-parents --exclude: --src-prefix: --dst-prefix:`

// gitReader judges the subcommands that only print, and reports whether name is one.
func (c *call) gitReader(name string, args []word) bool {
	switch name {
	case "ls-files":
		c.listed = c.gitListing(args)
	case "rev-parse", "ls-tree", "merge-base", "show-ref", "show-branch", "describe", "name-rev", "cherry",
		"count-objects", "check-ignore", "check-attr", "check-ref-format", "var", "version", "for-each-ref":
	case "status":
		if p := parse(args, "-u? --verbose"); p.has("-v --verbose") || p.vague {
			c.searchWorkTree()
		}
	case "log", "show", "diff", "whatchanged", "shortlog", "rev-list", "diff-tree", "diff-index", "diff-files", "range-diff":
		c.gitHistory(name, args)
	case "blame", "annotate":
		c.read(c.strict(args, "-blstwefnpcL:M?C? --porcelain --line-porcelain --date: --since: --show-* --abbrev --root --contents< --ignore-rev:").operands...)
	case "grep":
		p := c.strict(args, `# -aIiwvhHEGPFnlLzocpWqre:f<A:B:C:m: --no-* --cached --untracked --line-number --ignore-case --word-regexp
			--invert-match --extended-regexp --perl-regexp --fixed-strings --files-with* --name-only --count --heading --break --color
			--and --or --not --all-match --only-matching --show-function --function-context --max-depth: --context: --recurse-submodules`)
		c.searchWorkTree()
		c.gitOperands(p.operands[min(1, len(p.operands)):], p.has("--no-index"))
	case "cat-file":
		p := c.strict(args, "-ptse --batch --batch-check --batch-all-objects")
		c.gitOperands(p.operands, false)
		if last := p.operand(max(0, len(p.operands)-1)); !p.has("-t -s -e") && !strings.Contains(last, ":") && last != "HEAD" {
			c.verdict.BlindReads = true
		}
	case "help":
		c.strict(args, "-agcvm --all --guides --config --man")
	case "fsck":
		c.strict(args, "--no-* --full --strict --unreachable --dangling --connectivity-only")
	case "ls-remote":
		c.strict(args, "-htq --heads --branches --tags --refs --symref --get-url --exit-code --sort:")
		c.verdict.NeedsSession = true
		if strings.Contains(joinWords(args).text, "::") {
			c.is(Opaque, "names a program to run")
		}
	default:
		return false
	}
	return true
}

func (c *call) gitHistory(name string, args []word) {
	options := historyOptions
	if name == "shortlog" {
		options = "-nsec " + options
	}
	p := c.strict(args, options)
	patch := p.has("-p -u -U -c -L -W --cc --patch --patch-with-stat --patch-with-raw --unified --binary --word-diff --color-words --function-context --check")
	summary := p.has("-s --no-patch --stat --shortstat --numstat --name-only --name-status --quiet --compact-summary")
	objects := len(p.operands) > 0
	for _, a := range p.operands {
		objects = objects && strings.Contains(a.prefix(), ":") && !hasPrefix(a.text, ":/ :( :! :^")
	}
	if patch || in("show diff range-diff", name) && !summary && (!objects || name != "show") {
		c.searchWorkTree()
	}
	c.gitOperands(p.operands, name == "diff" && p.has("--no-index"))
}

// gitOperands notes REV:path, and the files outside the repository that git would compare.
func (c *call) gitOperands(operands []word, outside bool) {
	for _, a := range operands {
		switch colon := strings.LastIndexByte(a.text, ':'); {
		case outside || hasPrefix(a.text, "/ ../") || !a.known() && colon < 0:
			c.search(a)
		case colon >= 0:
			file := a.from(colon + 1)
			if top := WorkTree(c.dir); top != "" && !hasPrefix(file.text, "./ ../") {
				file.text = top + "/" + file.text
			}
			c.read(file)
		case exists(c.path(a)) && !isDir(c.path(a)):
			c.read(a)
		}
	}
}

func (c *call) searchWorkTree() {
	top := WorkTree(c.dir)
	if top == "" {
		top = "."
	}
	c.note(&c.verdict.Searches, word{text: top})
}
