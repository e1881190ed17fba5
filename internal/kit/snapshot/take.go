package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"otomo/internal/gate/paths"
	"otomo/internal/gate/shell"
	"otomo/internal/sys/fspath"
)

// A Gap is a loss that no snapshot covers.
type Gap struct {
	Loss shell.Loss
	Why  error
}

var (
	errBeyond  = errors.New("what it reaches is not in a work tree, or cannot be told from the line")
	errGitDir  = errors.New("it reaches the repository's own history")
	errTooSlow = errors.New("saving what it reaches takes too long")
)

// A taking is the snapshots of one command line, by work tree.
type taking struct {
	store  Store
	room   room
	drafts map[string]*draft
}

// Take saves all that it can of what the losses reach. A repository comes after
// those nested in it, so undoing in reverse brings back the outer one first.
func (st Store) Take(ctx context.Context, losses []shell.Loss) (taken []*Snapshot, gaps []Gap) {
	st.Dir = paths.Follow(st.Dir)
	t := &taking{st, room{st.Limit, maxFiles}, map[string]*draft{}}
	note := func(loss shell.Loss, err error) {
		if err != nil && ctx.Err() != nil {
			err = errTooSlow
		}
		if err != nil {
			gaps = append(gaps, Gap{loss, err})
		}
	}
	for _, loss := range losses {
		note(loss, t.cover(ctx, loss))
	}
	for _, top := range slices.Backward(slices.Sorted(maps.Keys(t.drafts))) {
		if d := t.drafts[top]; !d.Empty() {
			err := d.finish(ctx)
			if note(losses[0], err); err == nil {
				taken = append(taken, d.Snapshot)
			}
		}
	}
	st.Expire(time.Now())
	return taken, gaps
}

func (t *taking) in(top string) *draft {
	if t.drafts[top] == nil {
		t.drafts[top] = t.store.draft(top, &t.room)
	}
	return t.drafts[top]
}

func (t *taking) cover(ctx context.Context, loss shell.Loss) (err error) {
	switch loss.Reach {
	case shell.Beyond:
		return errBeyond
	case shell.Files:
		for _, path := range loss.Paths {
			entry := filepath.Join(paths.Follow(filepath.Dir(path)), filepath.Base(path))
			if target := paths.Follow(entry); loss.Follows && target != entry {
				err = cmp.Or(err, t.files(ctx, target, loss))
			}
			err = cmp.Or(err, t.files(ctx, entry, loss))
		}
		return err
	case shell.Built:
		return t.built(ctx, loss)
	}
	dir := paths.Follow(loss.Dir)
	top := shell.WorkTree(dir)
	if isBare(dir) {
		return errGitDir
	} else if top == "" {
		return nil // git will refuse to run, or work on what the line itself makes
	}
	if _, err := os.Stat(dir); err != nil {
		dir, loss.Paths = top, nil
	}
	d, here := t.in(top), repo{t.store.Runner, dir}
	switch {
	case loss.Submodules:
		x, err := here.index(ctx, nil)
		return cmp.Or(err, t.submodules(ctx, d, x, loss))
	case loss.Reach == shell.Refs:
		return d.refs(ctx, loss.Names)
	case loss.Reach == shell.Untracked:
		// Apart, so that new work is saved even if the ignored files are too many.
		if err = d.untracked(ctx, here, loss.Paths, "--exclude-standard"); err == nil && loss.Ignored {
			err = d.untracked(ctx, here, loss.Paths)
		}
		return err
	}
	x, err := here.index(ctx, loss.Paths)
	if err != nil {
		return err
	}
	// Configuration alone can make git recurse, so submodules always count.
	return cmp.Or(d.edits(ctx, here, x, loss), t.submodules(ctx, d, x, shell.Loss{Reach: shell.Edits}))
}

func isBare(dir string) bool {
	head, _ := look(dir, "HEAD")
	objects, _ := look(dir, "objects")
	return !head.Absent && objects.Mode.IsDir() && filepath.Base(dir) != ".git"
}

// submodules covers a loss in each submodule that is checked out, and in theirs.
func (t *taking) submodules(ctx context.Context, d *draft, x index, loss shell.Loss) (err error) {
	for _, path := range x.submodules {
		loss.Dir = filepath.Join(d.repo.dir, path)
		if paths.Follow(loss.Dir) != loss.Dir || !isRepository(loss.Dir) {
			continue
		}
		loss.Submodules = false
		err = cmp.Or(err, t.cover(ctx, loss))
		if loss.Reach == shell.Edits { // which has covered the nested ones
			t.in(loss.Dir).addHead(ctx)
			continue
		}
		loss.Submodules = true
		err = cmp.Or(err, t.cover(ctx, loss))
	}
	return err
}

// built lists what may be a person's work among files that look like a build's:
// whatever is tracked, and what is neither ignored nor plainly disposable.
func (t *taking) built(ctx context.Context, loss shell.Loss) (err error) {
	const pathsAtOnce = 500
	byTop := map[string][]string{}
	for _, path := range loss.Paths {
		if path = paths.Follow(filepath.Dir(path)) + "/" + filepath.Base(path); isRepository(path) && loss.Patterns != nil {
			byTop[path] = append(byTop[path], ".")
		} else if top := shell.WorkTree(filepath.Dir(path)); top != "" {
			byTop[top] = append(byTop[top], ":(literal)"+strings.TrimPrefix(path, top+"/"))
		}
	}
	for top, pathspecs := range byTop {
		d := t.in(top)
		for some := range slices.Chunk(pathspecs, pathsAtOnce) {
			// Where git cannot say, the name decides, and the command is routine.
			listed, _ := d.repo.list(ctx, append([]string{"ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard", "--"}, some...)...)
			var list []string
			for _, line := range listed {
				tag, path, _ := strings.Cut(line, " ")
				if (tag != "?" || !shell.Disposable(path)) && slices.ContainsFunc(strings.Split(path, "/"), loss.Matches) {
					list = append(list, path)
				}
			}
			err = cmp.Or(err, d.addAll(ctx, list))
		}
	}
	return err
}

// files lists path, or what matches the loss's patterns under it.
func (t *taking) files(ctx context.Context, path string, loss shell.Loss) error {
	top := shell.WorkTree(filepath.Dir(path))
	if loss.Patterns != nil {
		top = shell.WorkTree(path)
	}
	if top == "" && isRepository(path) {
		return errGitDir
	} else if top == "" {
		return fmt.Errorf("%s is outside any repository", path)
	}
	var list []string
	err := filepath.WalkDir(path, func(found string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) && !fspath.Within(top+"/.git", found) {
			return nil
		}
		if !loss.Matches(filepath.Base(found)) {
			return cmp.Or(err, ctx.Err())
		}
		if found == top || fspath.Within(top+"/.git", found) {
			return errGitDir
		}
		if list = append(list, strings.TrimPrefix(found, top+"/")); err == nil && entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return cmp.Or(err, t.in(top).addAll(ctx, list))
}

func (d *draft) untracked(ctx context.Context, here repo, pathspecs []string, options ...string) error {
	list, err := here.list(ctx, slices.Concat([]string{"ls-files", "-z", "--others", "--full-name"}, options, []string{"--"}, pathspecs)...)
	return cmp.Or(err, d.addAll(ctx, list))
}

func (d *draft) refs(ctx context.Context, names []string) (err error) {
	if slices.Contains(names, stashRef) {
		d.Stash, err = d.repo.stash(ctx)
		for _, entry := range d.Stash {
			d.objects = append(d.objects, entry.Object)
		}
		return err
	}
	refs, err := d.repo.refs(ctx)
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		if name != stashRef && slices.ContainsFunc(names, func(n string) bool { return n == name || strings.HasSuffix(n, "/") && strings.HasPrefix(name, n) }) {
			d.addRef(name, refs[name])
		}
	}
	return err
}

// edits lists what is uncommitted, and what the loss's revisions would write over.
func (d *draft) edits(ctx context.Context, here repo, x index, loss shell.Loss) error {
	changes, err := here.status(ctx, loss.Paths)
	if err != nil {
		return err
	}
	present := func(path string) bool {
		f, _ := look(d.repo.dir, path)
		return !f.Absent || blocker(d.repo.dir, path) != ""
	}
	list := slices.DeleteFunc(x.unwatched, func(path string) bool { return !present(path) })
	for _, change := range changes {
		list = append(list, change[3:])
		d.addStaged(x, change[3:], change[0] != ' ')
	}
	if loss.Removes {
		for _, path := range slices.Sorted(maps.Keys(x.entries)) {
			list = append(list, path)
			d.addStaged(x, path, false)
		}
	}
	mayFetch := loss.Moves && len(loss.Names) == 0
	for _, name := range loss.Names {
		object := here.resolve(ctx, name)
		mayFetch = mayFetch || loss.Moves && (object == "" || strings.ContainsAny(name, "/@_"))
		if object == "" {
			continue
		}
		differences, err := here.list(ctx, append([]string{"diff-index", "--cached", "-z", "--name-status", "--no-renames", object, "--"}, loss.Paths...)...)
		if err != nil {
			return err
		}
		for pair := range slices.Chunk(differences, 2) {
			if path := pair[1]; !loss.Moves {
				list = append(list, path)
				d.addStaged(x, path, false)
			} else if pair[0] == "D" && present(path) { // untracked here, tracked there
				list = append(list, path)
			}
		}
		if loss.Moves {
			d.kept = append(d.kept, object)
		}
	}
	if loss.Moves {
		if commit := d.addHead(ctx); commit != "" && commit != d.Head {
			d.addRef(d.Head, commit)
		}
	}
	_, d.Pending = d.repo.pending(ctx)
	maps.DeleteFunc(d.Pending, func(_ string, content []byte) bool { return content == nil })
	err = d.addAll(ctx, slices.DeleteFunc(list, func(path string) bool { return isRepository(filepath.Join(d.repo.dir, path)) }))
	if err == nil && mayFetch {
		d.addBystanders(ctx)
	}
	return err
}

// addBystanders lists what may be in the way of a revision that the line has yet
// to fetch: new files, and ignored ones outside ignored folders. That is only a
// chance, and no reason to ask if they do not fit.
func (d *draft) addBystanders(ctx context.Context) {
	_ = d.untracked(ctx, d.repo, nil, "--exclude-standard")
	ignored, _ := d.repo.list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	_ = d.addAll(ctx, slices.DeleteFunc(ignored, func(path string) bool { return strings.HasSuffix(path, "/") }))
}

// addHead notes where HEAD is, and returns its commit.
func (d *draft) addHead(ctx context.Context) (commit string) {
	d.Head, commit = d.repo.head(ctx)
	d.objects = append(d.objects, commit)
	return commit
}
