package shell

import (
	"path/filepath"
	"slices"
	"strings"
)

// A Reach is the kind of thing that a destructive command can lose.
type Reach int

const (
	// Beyond is a remote, a disk, git's own way back, or whatever the line does not name.
	Beyond Reach = iota
	// Files is Paths, with all that lies under them.
	Files
	// Edits is the uncommitted edits of the repository at Dir.
	Edits
	// Untracked is the untracked files of the repository at Dir.
	Untracked
	// Refs is the references of the repository at Dir that Names lists.
	Refs
	// Built is the part of Paths that git does not ignore. By their names, a build makes them again.
	Built
)

// A Loss is what one destructive command reaches.
type Loss struct {
	Reach Reach
	// Reason is one sentence that names the command.
	Reason string
	// Dir is where git runs. With Submodules, it works in each submodule there instead.
	Dir        string
	Submodules bool
	// Paths are absolute for [Files] and [Built]. Otherwise they are git's pathspecs, and none means all.
	Paths []string
	// Follows reports that a symbolic link among Paths is written or removed through.
	Follows bool
	// Patterns narrow [Files] and [Built] to the entries that [Loss.Matches] accepts.
	Patterns []string
	// Names are the revisions that [Edits] may take files from, or the full names of
	// [Refs], where one that ends in a slash stands for all under it.
	Names []string
	// Moves reports that [Edits] may also move HEAD.
	Moves bool
	// Removes reports that [Edits] takes unedited files out of the index too.
	Removes bool
	// Ignored extends [Untracked] to ignored files.
	Ignored bool
}

// Matches reports whether a name fits one of the patterns, in any case, or there are none.
func (l Loss) Matches(name string) bool {
	return len(l.Patterns) == 0 || slices.ContainsFunc(l.Patterns, func(pattern string) bool {
		match, _ := filepath.Match(strings.ToLower(pattern), strings.ToLower(name))
		return match
	})
}

// destroys flags a call that can lose work, and notes what it reaches.
func (c *call) destroys(does string, loss Loss) {
	c.is(Destroy, does)
	if loss.Reach != Beyond && loss.Reach != Files {
		if loss.Dir = c.dir; c.dir == "" && c.superproject != "" {
			loss.Dir, loss.Submodules, loss.Paths = c.superproject, true, nil
		}
		if loss.Dir == "" || c.movesGit {
			loss = Loss{}
		}
	}
	if c.reason == "" || c.reasonFor != does {
		c.reason, c.reasonFor = sentence(c.String(), does), does
	}
	loss.Reason = c.reason
	if loss.Reach != Beyond && loss.Reach != Files {
		for _, earlier := range c.shifted {
			earlier.Reason = c.reason
			c.verdict.Losses = append(c.verdict.Losses, earlier)
		}
		c.shifted = nil
	}
	c.verdict.Losses = append(c.verdict.Losses, loss)
}

// risks notes what a routine call reaches.
func (c *call) risks(does string, loss Loss) {
	if loss.Reach != Built && (c.dir == "" || c.movesGit) {
		return
	}
	loss.Dir, loss.Reason = c.dir, sentence(c.String(), does)
	risks := c.verdict.Risks
	// One entry for all the operands of a call lets one run of git answer for them.
	if n := len(risks) - 1; n >= 0 && risks[n].Reason == loss.Reason && loss.Reach == Built && slices.Equal(risks[n].Patterns, loss.Patterns) {
		risks[n].Paths = append(risks[n].Paths, loss.Paths...)
	} else {
		c.verdict.Risks = append(c.verdict.Risks, loss)
	}
}

// risksBuilt notes the loss of what looks like a build's output, if a repository holds it.
func (c *call) risksBuilt(file word) {
	loss := Loss{Reach: Built, Paths: []string{c.path(file)}}
	if f := file.found; f != nil {
		if loss.Paths, loss.Patterns = slices.Clone(f.roots), f.patterns; f.patterns == nil && !f.inBuild {
			return
		}
	}
	loss.Paths = slices.DeleteFunc(loss.Paths, func(path string) bool { return !exists(path) || WorkTree(path) == "" })
	if len(loss.Paths) > 0 {
		c.risks("reaches files that git does not ignore", loss)
	}
}

// destroysFile flags the loss of a file, or of those that find hands over.
func (c *call) destroysFile(file word, does string) {
	loss := Loss{Reach: Files, Paths: []string{c.path(file)}}
	if file.found != nil {
		loss.Paths, loss.Patterns = file.found.roots, file.found.patterns
	}
	loss.Follows = file.found != nil || !in("rm unlink mv ln", c.name) || hasSuffix(file.text, "/ /.")
	remote := c.name == "rsync" && strings.Contains(strings.SplitN(file.text, "/", 2)[0], ":")
	if remote || file.found != nil && file.found.follows || slices.ContainsFunc(loss.Paths, func(p string) bool { return !filepath.IsAbs(p) }) {
		loss = Loss{}
	}
	c.destroys(does, loss)
}

// edits is the loss of uncommitted edits in paths, to the files of revisions.
func edits(revisions, paths []word) Loss {
	loss := Loss{Reach: Edits, Paths: texts(paths)}
	for _, revision := range revisions {
		if revision.known() && !in("HEAD @", revision.text) {
			loss.Names = append(loss.Names, revision.text)
		}
	}
	return loss
}

// moves is the loss of every uncommitted edit on the way to one of revisions.
func moves(revisions []word) Loss {
	loss := edits(revisions, nil)
	loss.Moves = len(loss.Names) > 0 || !allKnown(revisions)
	return loss
}

// refs is the loss of the named references under prefix, or of all if one is unknown.
func refs(prefix string, names []word) Loss {
	loss := Loss{Reach: Refs}
	for _, name := range names {
		if !name.known() || strings.ContainsAny(name.text, "*@") || name.text == "-" {
			return Loss{Reach: Refs, Names: []string{prefix}}
		}
		loss.Names = append(loss.Names, prefix+strings.TrimPrefix(name.text, prefix))
	}
	return loss
}

// texts returns the words' texts, or none if one is unknown.
func texts(words []word) (all []string) {
	if allKnown(words) {
		for _, a := range words {
			all = append(all, a.text)
		}
	}
	return all
}
