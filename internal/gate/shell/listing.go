package shell

import "mvdan.cc/sh/v3/syntax"

// A listing is the files whose names a command prints. It tells what
// "find | xargs rm" and "rm $(git ls-files -o)" reach.
type listing struct {
	dir    string
	found  *found // by find or fd
	losses []Loss // or else what git lists
}

// list walks a statement in a subshell, and returns its listing if it has one.
func (w *walker) list(s *syntax.Stmt) *listing {
	w.subshell(s)
	if !in("find fd fdfind git", programOf(s)) || len(w.dirs) > 1 {
		return nil
	}
	return w.listed
}

func (c *call) gitListing(args []word) *listing {
	p := parse(args, "-x:X: --exclude: --exclude-from: --others --ignored --exclude-standard --full-name")
	if p.vague || p.has("--full-name") {
		return nil
	}
	losses := []Loss{{Reach: Edits, Paths: texts(p.operands), Removes: true}}
	if p.has("-o --others") {
		if !p.has("-c -m --cached --modified") {
			losses = nil
		}
		losses = append(losses, Loss{Reach: Untracked, Paths: texts(p.operands), Ignored: p.has("-i --ignored") || !p.has("--exclude-standard")})
	}
	return &listing{dir: c.dir, losses: losses}
}

// loseListed judges the loss of a listing's files.
func (c *call) loseListed(l *listing, does string) {
	if l.found != nil {
		c.lose(l.found.word(), does)
	}
	for _, loss := range l.losses {
		c.destroys(does, loss)
	}
}
