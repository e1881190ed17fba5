package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/store"
	"otomo/internal/sys/fspath"
)

// room is what the snapshots of one command may still hold.
type room struct {
	bytes int64
	files int
}

// A draft lists what a snapshot will hold. Nothing is copied until it is finished.
type draft struct {
	*Snapshot
	repo repo
	room *room

	listed, indexed map[string]bool
	// objects are to be packed, except for what the revisions in kept lead to.
	objects, kept []string
}

func (st Store) draft(top string, r *room) *draft {
	return &draft{
		Snapshot: &Snapshot{ID: store.NewID(), Top: Path(top), store: st},
		repo:     repo{st.Runner, top}, room: r, listed: map[string]bool{}, indexed: map[string]bool{},
	}
}

func (st Store) tooLarge() error {
	return fmt.Errorf("it reaches more than %d MiB (kit.snapshot_limit_mb) or 100,000 files", st.Limit>>20)
}

// addAll lists the paths with all that lies under them, or on an error none of them.
func (d *draft) addAll(ctx context.Context, list []string) (err error) {
	files, before := len(d.Files), *d.room
	for _, path := range list {
		if err = d.add(ctx, strings.TrimSuffix(path, "/"), true); err != nil {
			for _, f := range d.Files[files:] {
				delete(d.listed, string(f.Path))
			}
			d.Files, *d.room = d.Files[:files], before
			break
		}
	}
	return err
}

// add lists what is at path, or what stands in its way. With deep, it lists what a folder holds too.
func (d *draft) add(ctx context.Context, path string, deep bool) error {
	if inTheWay := blocker(d.repo.dir, path); inTheWay != "" {
		path = inTheWay
	}
	return d.descend(ctx, path, deep)
}

func (d *draft) descend(ctx context.Context, path string, deep bool) error {
	if d.listed[path] {
		return nil
	}
	f, err := look(d.repo.dir, path)
	if err != nil || f.Mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 { // a socket, pipe or device holds no work
		return err
	}
	full := filepath.Join(d.repo.dir, path)
	if fspath.Within(d.store.Dir, full) {
		return errors.New("it reaches the snapshots themselves")
	}
	d.listed[path], d.Files = true, append(d.Files, f)
	if d.room.bytes, d.room.files = d.room.bytes-f.Size, d.room.files-1; d.room.bytes < 0 || d.room.files < 0 {
		return d.store.tooLarge()
	}
	if !f.Mode.IsDir() || !deep {
		return ctx.Err()
	}
	entries, err := os.ReadDir(full)
	for i := 0; err == nil && i < len(entries); i++ {
		err = d.descend(ctx, path+"/"+entries[i].Name(), true)
	}
	return err
}

// addStaged lists a path's entries in the index. With pack, no commit may hold their content.
func (d *draft) addStaged(x index, path string, pack bool) {
	if d.indexed[path] {
		return
	}
	d.indexed[path], d.Index = true, append(d.Index, staged{Path(path), x.entries[path]})
	for _, entry := range x.entries[path] {
		if fields := strings.Fields(entry); pack && fields[0] != submoduleMode {
			d.objects = append(d.objects, fields[1])
		}
	}
}

func (d *draft) addRef(name, object string) {
	if !slices.Contains(d.Refs, ref{name, object}) {
		d.Refs, d.objects = append(d.Refs, ref{name, object}), append(d.objects, object)
	}
}

// finish copies what was listed.
func (d *draft) finish(ctx context.Context) error {
	err := os.MkdirAll(d.file(""), 0o700)
	for _, step := range []func(context.Context) error{d.copyFiles, d.pack, func(context.Context) error { return d.Save() }} {
		if err == nil {
			err = step(ctx)
		}
	}
	if err != nil {
		d.Remove()
	}
	return err
}

// pack saves the objects that git may collect once the command has run.
func (d *draft) pack(ctx context.Context) error {
	wanted := slices.DeleteFunc(d.objects, func(object string) bool { return object == "" })
	if len(wanted) == 0 {
		return nil
	}
	refs, err := d.repo.refs(ctx)
	if err != nil {
		return err
	}
	delete(refs, stashRef)
	for _, r := range d.Refs {
		delete(refs, r.Name)
	}
	for _, object := range slices.AppendSeq(d.kept, maps.Values(refs)) {
		wanted = append(wanted, "^"+object)
	}
	cmd := d.repo.command("pack-objects", "-q", "--revs", "--stdout", "--window=0", "--compression=1")
	cmd.Stdin, cmd.MaxOutput = []byte(strings.Join(wanted, "\n")+"\n"), int(d.room.bytes)+4096
	res, err := d.repo.runner.Run(ctx, cmd)
	switch {
	case err != nil:
		return err
	case res.Truncated:
		return d.store.tooLarge()
	case res.ExitCode != 0:
		return fmt.Errorf("git could not pack the commits: %.300s", res.Stderr)
	}
	d.room.bytes = max(0, d.room.bytes-int64(len(res.Stdout)))
	return os.WriteFile(d.file(packFile), res.Stdout, 0o600)
}
