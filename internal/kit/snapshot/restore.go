package snapshot

import (
	"bytes"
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

	"otomo/internal/gate/paths"
)

// Changed returns the part of the snapshot that is no longer as it was saved.
// Saving that after the command has run keeps undo off what the command spared.
func (s *Snapshot) Changed(ctx context.Context) (*Snapshot, error) {
	c := &Snapshot{ID: s.ID, Top: s.Top, store: s.store}
	moved, err := s.changedInGit(ctx, c)
	if err != nil {
		return nil, err
	}
	content, err := os.Open(s.file(contentFile))
	if err != nil {
		return nil, err
	}
	defer content.Close()
	// Going back to another commit rewrites the files that it tracks, and removes those
	// that only the later one does, so what they held is needed again.
	committed, err := c.committed(ctx)
	if err != nil {
		return nil, err
	}
	edited := map[Path]bool{}
	for _, entry := range slices.Concat(c.Index, committed) {
		edited[entry.Path] = moved
	}
	for _, f := range s.Files {
		if edited[f.Path] || !s.intact(f, content) {
			c.Files = append(c.Files, f)
		}
	}
	return c, ctx.Err()
}

func (s *Snapshot) repo() repo { return repo{s.store.Runner, string(s.Top)} }

// changedInGit fills in c, and reports whether restoring it leads to another commit.
func (s *Snapshot) changedInGit(ctx context.Context, c *Snapshot) (moved bool, err error) {
	r := s.repo()
	if len(s.Refs) > 0 || s.Head != "" {
		refs, err := r.refs(ctx)
		if err != nil {
			return false, err
		}
		c.Refs = slices.DeleteFunc(slices.Clone(s.Refs), func(saved ref) bool { return refs[saved.Name] == saved.Object })
		if head, _ := r.head(ctx); head != s.Head {
			c.Head = s.Head
		}
		from, to := c.move(ctx)
		moved = from != to
	}
	if len(s.Stash) > 0 {
		stash, err := r.stash(ctx)
		if err != nil {
			return false, err
		}
		c.Stash = slices.DeleteFunc(slices.Clone(s.Stash), func(saved ref) bool {
			return slices.ContainsFunc(stash, func(entry ref) bool { return entry.Object == saved.Object })
		})
	}
	if len(s.Pending) > 0 {
		_, now := r.pending(ctx)
		c.Pending = maps.Clone(s.Pending)
		maps.DeleteFunc(c.Pending, func(name string, content []byte) bool { return bytes.Equal(now[name], content) })
	}
	if len(s.Index) > 0 {
		var x index
		x, err = r.index(ctx, nil)
		c.Index = slices.DeleteFunc(slices.Clone(s.Index), func(saved staged) bool {
			return !moved && slices.Equal(x.entries[string(saved.Path)], saved.Entries)
		})
	}
	return moved, err
}

// move returns the commit that is checked out, and the one that would be after restoring.
func (s *Snapshot) move(ctx context.Context) (from, to string) {
	if len(s.Refs) == 0 && s.Head == "" {
		return "", ""
	}
	head, from := s.repo().head(ctx)
	head = cmp.Or(s.Head, head)
	if i := slices.IndexFunc(s.Refs, func(r ref) bool { return r.Name == head }); i >= 0 {
		to = s.Refs[i].Object
	} else {
		to = s.repo().resolve(ctx, head)
	}
	if from == "" || to == "" {
		return "", ""
	}
	return from, to
}

// Restore brings back what has changed since the snapshot, and then removes it.
// Before anything is replaced, save gets a snapshot of that.
func (s *Snapshot) Restore(ctx context.Context, save func(*Snapshot) error) error {
	if top := string(s.Top); paths.Follow(top) != top || !isRepository(top) {
		return fmt.Errorf("%s is no longer a repository: put it back, or clone it there again", top)
	}
	pack, err := os.ReadFile(s.file(packFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := s.repo().feed(ctx, pack, "unpack-objects", "-q"); err != nil {
		return err
	}
	c, err := s.Changed(ctx)
	if err != nil {
		return err
	}
	committed, err := c.committed(ctx)
	if err != nil {
		return err
	}
	if err := c.saveReplaced(ctx, committed, save); err != nil {
		return fmt.Errorf("nothing was restored, because what it would replace cannot be saved: %w", err)
	}
	// Stopping half way would be worse than either end.
	ctx = context.WithoutCancel(ctx)
	if err := c.apply(ctx, committed); err != nil {
		return err
	}
	if c, err = c.Changed(ctx); err != nil {
		return err
	} else if !c.Empty() {
		return fmt.Errorf("it was restored, but %s changed again at once", c.Holds())
	}
	s.Remove()
	return nil
}

// committed lists the paths that differ between the commit that is checked out
// and the one to go back to, as the latter has them.
func (s *Snapshot) committed(ctx context.Context) (list []staged, err error) {
	from, to := s.move(ctx)
	if from == to {
		return nil, nil
	}
	differences, err := s.repo().list(ctx, "diff-tree", "-r", "-z", "--no-renames", from, to)
	for pair := range slices.Chunk(differences, 2) {
		entry := staged{Path: Path(pair[1])}
		if f := strings.Fields(pair[0]); f[4] != "D" { // old mode, new mode, old object, new object, letter
			entry.Entries = []string{f[1] + " " + f[3] + " 0"}
		}
		list = append(list, entry)
	}
	return list, err
}

func (s *Snapshot) saveReplaced(ctx context.Context, committed []staged, save func(*Snapshot) error) (err error) {
	d := s.store.draft(string(s.Top), &room{s.store.Limit, maxFiles})
	for _, entry := range committed {
		if path := string(entry.Path); !isRepository(filepath.Join(d.repo.dir, path)) {
			err = cmp.Or(err, d.add(ctx, path, true))
		}
	}
	for _, f := range s.Files {
		err = cmp.Or(err, d.add(ctx, string(f.Path), !f.Mode.IsDir()))
	}
	if entries := slices.Concat(committed, s.Index); len(entries) > 0 {
		x, indexErr := d.repo.index(ctx, nil)
		err = cmp.Or(err, indexErr)
		for _, entry := range entries {
			d.addStaged(x, string(entry.Path), true)
		}
	}
	replaces := len(d.Index) > 0 || s.Head != "" || slices.ContainsFunc(d.Files, func(f file) bool { return !f.Absent })
	for _, r := range s.Refs {
		now := d.repo.resolve(ctx, r.Name)
		d.addRef(r.Name, now)
		replaces = replaces || now != ""
		if r.Object != "" {
			d.kept = append(d.kept, r.Object)
		}
	}
	if s.Head != "" {
		d.addHead(ctx)
	}
	if len(s.Pending) > 0 {
		_, d.Pending = d.repo.pending(ctx)
	}
	if err != nil || !replaces {
		return err
	}
	if err := d.finish(ctx); err != nil {
		return err
	}
	return save(d.Snapshot)
}

func (s *Snapshot) apply(ctx context.Context, committed []staged) error {
	for _, step := range []func() error{
		// The index goes first: if another git has it locked, nothing has changed yet.
		func() error { return s.checkOut(ctx, committed) },
		func() error { return s.stage(ctx, s.Index) },
		func() error { return s.writeRefs(ctx) },
		s.writeFiles,
		func() error { return s.writePending(ctx) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// stage replaces the paths' entries in the index.
func (s *Snapshot) stage(ctx context.Context, list []staged) error {
	if len(list) == 0 {
		return nil
	}
	var gone, entries []byte
	for _, entry := range list {
		gone = fmt.Appendf(gone, "%s\x00", entry.Path)
		for _, e := range entry.Entries {
			entries = fmt.Appendf(entries, "%s\t%s\x00", e, entry.Path)
		}
	}
	if err := s.repo().feed(ctx, gone, "update-index", "-z", "--force-remove", "--stdin"); err != nil {
		return err
	}
	return s.repo().feed(ctx, entries, "update-index", "-z", "--index-info")
}

// checkOut gives the index and the work tree a commit's version of some paths.
func (s *Snapshot) checkOut(ctx context.Context, committed []staged) error {
	if err := s.stage(ctx, committed); err != nil {
		return err
	}
	var present []byte
	for _, entry := range committed {
		path := string(entry.Path)
		if len(entry.Entries) > 0 {
			present = fmt.Appendf(present, "%s\x00", path)
		} else if blocker(string(s.Top), path) == "" {
			// As in git, emptied folders go too, and one that holds anything stays.
			for path != "." && os.Remove(filepath.Join(string(s.Top), path)) == nil {
				path = filepath.Dir(path)
			}
		}
	}
	return s.repo().feed(ctx, present, "checkout-index", "-z", "--force", "--index", "--stdin")
}

func (s *Snapshot) writeRefs(ctx context.Context) error {
	const why = "otomo undo"
	var commands [][]string
	for _, r := range s.Refs {
		if r.Object == "" {
			commands = append(commands, []string{"update-ref", "-d", r.Name})
		} else {
			commands = append(commands, []string{"update-ref", "-m", why, r.Name, r.Object})
		}
	}
	if strings.HasPrefix(s.Head, "refs/") {
		commands = append(commands, []string{"symbolic-ref", "-m", why, "HEAD", s.Head})
	} else if s.Head != "" {
		commands = append(commands, []string{"update-ref", "-m", why, "--no-deref", "HEAD", s.Head})
	}
	for _, entry := range slices.Backward(s.Stash) {
		commands = append(commands, []string{"stash", "store", "--message=" + entry.Name, entry.Object})
	}
	for _, args := range commands {
		if _, err := s.repo().list(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

func (s *Snapshot) writePending(ctx context.Context) (err error) {
	if len(s.Pending) == 0 {
		return nil
	}
	gitDir, _ := s.repo().pending(ctx)
	if gitDir == "" {
		return errors.New("git cannot find the repository")
	}
	for name, content := range s.Pending {
		path := filepath.Join(gitDir, name)
		if err = errors.Join(err, os.RemoveAll(path)); content != nil {
			err = errors.Join(err, os.WriteFile(path, content, 0o644))
		}
	}
	return err
}
