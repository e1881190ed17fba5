package ledger

import (
	"errors"
	"path/filepath"
	"slices"

	"otomo/internal/sys/text"
)

// Options say how to plan.
type Options struct {
	// Remove uninstalls the sets. Their items serve to recognise what was never recorded.
	Remove bool
	// Force replaces what the user wrote or changed, after a backup.
	Force bool
}

// An Action is what happens to a file.
type Action string

// Keep leaves the user's edit in place. Skip is a file that cannot be changed.
const (
	Create    Action = "create"
	Update    Action = "update"
	Remove    Action = "remove"
	Unchanged Action = "unchanged"
	Keep      Action = "keep"
	Skip      Action = "skip"
)

// A Change is what a plan does to one file.
type Change struct {
	Set    string `json:"set"`
	Path   string `json:"path"`
	Action Action `json:"action"`
	// Reason says what was kept or skipped, and why.
	Reason string `json:"reason,omitempty"`
	// Backup is where the file is saved first.
	Backup string `json:"backup,omitempty"`
	// ByHand is what the user can add to a skipped file themselves.
	ByHand string `json:"by_hand,omitempty"`
}

// A write replaces what is at a path, which has no links above it.
type write struct {
	path          string
	before, after content
	backup        string
}

// A Plan is a list of changes that have not been made.
type Plan struct {
	Changes []Change

	ledger *Ledger
	opts   Options
	writes []write
	// during is true of every file whether or not it has been written.
	before, during, after book
}

// Plan works out what would bring the disk in line with the sets. It changes nothing.
func (l *Ledger) Plan(opts Options, sets ...Set) (*Plan, error) {
	b, err := l.read()
	if err != nil {
		return nil, err
	}
	p := &Plan{Changes: []Change{}, ledger: l, opts: opts, before: b}
	for _, r := range b.Records {
		if !slices.ContainsFunc(sets, r.in) {
			p.during.Records = append(p.during.Records, r)
			p.after.Records = append(p.after.Records, r)
		}
	}
	for _, set := range sets {
		p.planSet(set)
	}
	return p, nil
}

func (p *Plan) planSet(set Set) {
	recorded := slices.DeleteFunc(slices.Clone(p.before.Records), func(r record) bool { return !r.in(set) })
	for _, item := range set.Items {
		r := item.Part.claim()
		r.Set, r.Root, r.Path = set.Name, set.Root, item.Path
		i := slices.IndexFunc(recorded, func(old record) bool { return old.Path == item.Path })
		if i >= 0 {
			r = recorded[i]
			recorded = slices.Delete(recorded, i, i+1)
		}
		if p.opts.Remove {
			p.planRemoval(r, i >= 0)
			continue
		}
		if i < 0 {
			r.Ours = nil
		}
		p.planInstall(r, i >= 0, item.Part)
	}
	for _, r := range recorded {
		p.planRemoval(r, true)
	}
}

func (p *Plan) planInstall(old record, recorded bool, part Part) {
	r := old
	change, written := p.change(&r, func(now content) (edit, error) { return part.put(now, &r, p.opts.Force) })
	if change.Action == Skip {
		r, change.ByHand = old, part.byHand()
	}
	if r.Kind == wholeKind && !recorded {
		r.Displaced = change.Backup
	}
	p.record(change, written)
	if len(r.Ours) == 0 && (!recorded || change.Action == Unchanged && r.Padding == "") {
		return
	}
	p.after.Records = append(p.after.Records, r)
	r.Ours, r.Lists = slices.Concat(old.Ours, r.Ours), slices.Concat(old.Lists, r.Lists)
	p.during.Records = append(p.during.Records, r)
}

func (p *Plan) planRemoval(r record, recorded bool) {
	// What was never recorded is removed only if it is plainly ours.
	force := p.opts.Force && (recorded || r.Kind != wholeKind)
	change, written := p.change(&r, func(now content) (edit, error) { return r.take(now, force) })
	if recorded {
		p.during.Records = append(p.during.Records, r)
		if change.Reason != "" {
			p.after.Records = append(p.after.Records, r)
		}
	}
	if written != nil || change.Reason != "" && (recorded || change.Action == Keep && r.Kind != wholeKind) {
		p.record(change, written)
	}
}

func (p *Plan) record(change Change, w *write) {
	p.Changes = append(p.Changes, change)
	if w != nil {
		p.writes = append(p.writes, *w)
	}
}

// change edits one file in memory. The write is nil if the file stays as it is.
func (p *Plan) change(r *record, apply func(content) (edit, error)) (Change, *write) {
	c := Change{Set: r.Set, Path: r.file()}
	w, e, err := p.try(r, apply)
	switch c.Reason = e.kept; {
	case err != nil:
		c.Action, c.Reason = Skip, err.Error()
		return c, nil
	case w.before == w.after:
		if c.Action = Unchanged; e.kept != "" {
			c.Action = Keep
		}
		return c, nil
	case !w.before.exists():
		c.Action = Create
	case !w.after.exists():
		c.Action = Remove
	default:
		c.Action = Update
	}
	if e.lossy {
		name := text.Hash(w.path + w.before.mode.String() + w.before.text)[:12] + "-" + filepath.Base(w.path)
		w.backup = filepath.Join(p.ledger.dir, "backups", name)
		c.Backup = w.backup
	}
	return c, &w
}

func (p *Plan) try(r *record, apply func(content) (edit, error)) (w write, e edit, err error) {
	if w.path, err = resolve(r); err != nil {
		return w, e, err
	}
	if w.before, err = load(w.path); err != nil {
		return w, e, err
	}
	if e, err = apply(w.before); err != nil {
		return w, e, err
	}
	switch w.after = e.content; {
	case w.after == w.before:
	case slices.ContainsFunc(p.writes, func(other write) bool { return other.path == w.path }):
		err = errors.New("another part of this install writes the same file; run it again")
	case w.before.exists() && !w.before.isLink() && w.before.mode&0o200 == 0 && !p.opts.Force:
		err = errors.New("it is read-only; --force changes it all the same")
	}
	return w, e, err
}

// Writes counts the files that the plan changes.
func (p *Plan) Writes() int { return len(p.writes) }

// Skipped returns an error for the files that cannot be changed, or nil.
func (p *Plan) Skipped() (err error) {
	for _, c := range p.Changes {
		if c.Action == Skip {
			err = errors.Join(err, errors.New(c.Path+": "+c.Reason))
		}
	}
	return err
}
