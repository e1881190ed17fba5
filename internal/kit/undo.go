package kit

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"otomo/internal/config"
	"otomo/internal/gate/undo"
	"otomo/internal/kit/snapshot"
	"otomo/internal/store"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
	"otomo/internal/sys/xdg"
	"otomo/internal/tools"
)

const undoKind = tools.UndoAsks + "snapshot"

// Snapshots returns the store of snapshots.
func Snapshots(dirs xdg.Dirs, settings config.Kit, runner *proc.Runner) snapshot.Store {
	return snapshot.Store{Dir: filepath.Join(dirs.Data, "snapshots"), Runner: runner, Limit: int64(settings.SnapshotLimitMB) << 20}
}

func (c *call) snapshots() snapshot.Store { return Snapshots(c.Dirs, c.Config.Kit, c.runner) }

// HandleUndo lets a journal bring snapshots back.
func HandleUndo(journal *undo.Journal, snapshots func() snapshot.Store) {
	undo.Handle(journal, undoKind, func(ctx context.Context, r undo.Request, id string) error {
		s, err := snapshots().Open(id)
		if err != nil {
			return err
		}
		return s.Restore(ctx, func(replaced *snapshot.Snapshot) error { return r.Save(undoStep(replaced, "otomo undo")) })
	})
}

func undoStep(s *snapshot.Snapshot, command string) undo.Step {
	summary := "Restore " + s.Holds() + " in " + text.VisibleLine(filepath.Base(string(s.Top))) + ", from before `" + command + "`"
	return undo.Step{Kind: undoKind, Summary: summary, Data: s.ID, Repository: string(s.Top)}
}

// guarded is the snapshots of one command, which undo takes back as one turn.
type guarded struct {
	Turn    string   `json:"turn"`
	Command string   `json:"command"`
	IDs     []string `json:"ids"`
}

func (c *call) journal(ctx context.Context) (*undo.Journal, error) {
	db, err := c.database(ctx)
	return undo.NewJournal(db), err
}

// record makes the snapshots known to undo. If it cannot, they are of no use, and go.
func (c *call) record(ctx context.Context, taken []*snapshot.Snapshot) (g guarded, err error) {
	if len(taken) == 0 {
		return g, nil
	}
	g = guarded{Turn: store.NewID(), Command: excerpt(c.Input.Command, 60)}
	journal, err := c.journal(ctx)
	for _, s := range taken {
		if g.IDs = append(g.IDs, s.ID); err == nil {
			err = journal.Record(ctx, Caller(c.Client), g.Turn, undoStep(s, g.Command))
		}
	}
	if err != nil {
		for _, s := range taken {
			s.Remove()
		}
	}
	return g, err
}

// excerpt is s on one line of at most n characters, without its secrets.
func excerpt(s string, n int) string { return text.Line(redact.Secrets(text.Cut(s, 8*n)), n) }

func (c *call) await(g guarded) {
	c.update(func(s *session) {
		if s.Snapshots == nil {
			s.Snapshots = map[string]guarded{}
		}
		s.Snapshots[c.callKey()] = g
	})
}

// discard drops the snapshots of a command that will not run.
func (c *call) discard(ctx context.Context, g guarded) {
	journal, err := c.journal(ctx)
	for _, id := range g.IDs {
		if s, openErr := c.snapshots().Open(id); c.check(errors.Join(err, openErr)) && c.check(journal.Amend(ctx, g.Turn, string(s.Top), "")) {
			s.Remove()
		}
	}
}

// settle looks at what a command did. One that changed nothing must not hide the
// undo before it. One that is known to have ended keeps only what it changed.
func (c *call) settle(ctx context.Context, g guarded, ended bool) {
	var changes []*snapshot.Snapshot
	for _, id := range g.IDs {
		s, err := c.snapshots().Open(id)
		if err == nil {
			s, err = s.Changed(ctx)
		}
		if errors.Is(err, undo.ErrObsolete) || !c.check(err) {
			return
		}
		changes = append(changes, s)
	}
	journal, err := c.journal(ctx)
	switch {
	case !c.check(err):
	case !slices.ContainsFunc(changes, func(s *snapshot.Snapshot) bool { return !s.Empty() }):
		c.check(journal.SetAside(ctx, g.Turn))
	case ended:
		for _, s := range changes {
			if !s.Empty() {
				_ = c.check(s.Save()) && c.check(journal.Amend(ctx, g.Turn, string(s.Top), undoStep(s, g.Command).Summary))
			} else if c.check(journal.Amend(ctx, g.Turn, string(s.Top), "")) {
				s.Remove()
			}
		}
	}
}
