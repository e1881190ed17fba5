// Package undo keeps, for each turn, how to take its actions back.
package undo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/gate/paths"
	"otomo/internal/store"
	"otomo/internal/sys/fspath"
	"otomo/internal/sys/redact"
)

// A Step takes one action back.
type Step struct {
	// Kind names the function, given to [Handle], that does it.
	Kind string
	// Summary says what it does: "Switch the theme back to Nord".
	Summary string
	// Data is that function's argument, and is stored as JSON.
	Data any
	// Repository, if set, is the only work tree from which the step can be run.
	Repository string
}

// ErrObsolete is wrapped to say that a step can never work, as when its window has
// closed. The step is dropped; after any other error it stays, to be tried again.
var ErrObsolete = errors.New("nothing left to undo")

// A Request is one run of undo.
type Request struct {
	// Dir is where it was asked for. Files come back only in its project.
	Dir string
	// Save records how to bring back what a step is about to replace.
	Save func(Step) error
}

// A Journal holds the steps, and the functions that carry them out.
type Journal struct {
	db       *store.DB
	handlers map[string]func(context.Context, Request, []byte) error

	undoing sync.Mutex
}

// NewJournal returns the journal in db.
func NewJournal(db *store.DB) *Journal {
	return &Journal{db: db, handlers: map[string]func(context.Context, Request, []byte) error{}}
}

// Handle sets the function for one kind of step. It must read the state back,
// and return nil only if it was restored. Kinds are stored: never rename one.
func Handle[T any](j *Journal, kind string, revert func(context.Context, Request, T) error) {
	j.handlers[kind] = func(ctx context.Context, r Request, raw []byte) error {
		var data T
		if err := json.Unmarshal(raw, &data); err != nil {
			return err
		}
		return revert(ctx, r, data)
	}
}

// Record adds a step to a caller's turn.
func (j *Journal) Record(ctx context.Context, caller, turn string, s Step) error {
	return j.record(ctx, caller, turn, s, false)
}

func (j *Journal) record(ctx context.Context, caller, turn string, s Step, byName bool) error {
	data, err := json.Marshal(s.Data)
	if err != nil {
		return err
	}
	// The action has happened, so a cancel must not lose the way back.
	_, err = j.db.ExecContext(context.WithoutCancel(ctx),
		`INSERT INTO undo_steps (turn, caller, summary, kind, by_name, created, data, repository) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		turn, caller, redact.Secrets(s.Summary), s.Kind, byName, time.Now().UnixMilli(), data, s.Repository)
	return err
}

// Turns lists the turns that can be undone, newest first: a caller's, or with "" everyone's.
func (j *Journal) Turns(ctx context.Context, caller string, limit int) ([]api.UndoTurn, error) {
	type row struct {
		api.UndoTurn
		summary string
	}
	rows, err := store.All(ctx, j.db, func(r *row) []any { return []any{&r.ID, &r.Caller, store.Time(&r.Time), &r.summary} },
		`SELECT turn, caller, created, summary FROM undo_steps WHERE turn IN (
		   SELECT turn FROM undo_steps WHERE ?1 IN ('', caller) GROUP BY turn ORDER BY max(id) DESC LIMIT ?2)
		 ORDER BY id DESC`, caller, limit)
	turns := []api.UndoTurn{}
	for _, r := range rows {
		i := slices.IndexFunc(turns, func(t api.UndoTurn) bool { return t.ID == r.ID })
		if i < 0 {
			i, turns = len(turns), append(turns, r.UndoTurn)
		}
		turns[i].Steps = append(turns[i].Steps, r.summary)
	}
	return turns, err
}

// A Plan is the steps of one turn, last first.
type Plan struct {
	Turn  string
	Steps []Stored
}

// A Stored is a step as the journal holds it.
type Stored struct {
	Kind, Summary string

	id                       int64
	turn, caller, repository string
}

// runsFrom reports whether the step may be carried out from the folder dir.
func (s Stored) runsFrom(dir string) bool {
	if s.repository == "" {
		return true
	}
	here := paths.Project(paths.Follow(dir))
	_, err := os.Lstat(filepath.Join(here, ".git"))
	return err == nil && fspath.Within(here, s.repository)
}

func (j *Journal) steps(ctx context.Context, caller, turn string) ([]Stored, error) {
	return store.All(ctx, j.db, func(s *Stored) []any { return []any{&s.id, &s.turn, &s.caller, &s.Kind, &s.Summary, &s.repository} },
		`SELECT id, turn, caller, kind, summary, repository FROM undo_steps
		 WHERE ?1 IN ('', caller) AND iif(?2 = '', NOT by_name, turn = ?2) ORDER BY id DESC`, caller, turn)
}

// Plan finds the named turn, or with "" the latest as seen from the folder dir. An
// agent passes its name as caller and reaches only its own turns; the user passes "".
func (j *Journal) Plan(ctx context.Context, caller, turn, dir string) (_ *Plan, err error) {
	if turn == "" {
		if turn, err = j.latest(ctx, caller, dir); err != nil {
			return nil, err
		}
	}
	steps, err := j.steps(ctx, caller, turn)
	if err == nil && len(steps) == 0 {
		err = fmt.Errorf("turn %.40q has nothing to undo", turn)
	}
	if err != nil {
		return nil, err
	}
	return &Plan{Turn: turn, Steps: steps}, nil
}

// latest passes over other repositories' snapshots only for one of this
// repository: from the wrong folder, undo must not take back something unrelated.
func (j *Journal) latest(ctx context.Context, caller, dir string) (string, error) {
	steps, err := j.steps(ctx, caller, "")
	if err != nil {
		return "", err
	} else if len(steps) == 0 {
		return "", errors.New("there is nothing to undo")
	}
	i := slices.IndexFunc(steps, func(s Stored) bool { return s.runsFrom(dir) })
	if i == 0 || i > 0 && steps[i].repository != "" {
		return steps[i].turn, nil
	}
	return "", fmt.Errorf("the latest is a snapshot of %s: run `otomo undo` there, or name a turn from `otomo undo --list`", steps[0].repository)
}

// SetAside keeps a turn from being the latest. It can still be undone by name.
func (j *Journal) SetAside(ctx context.Context, turn string) error {
	_, err := j.db.ExecContext(ctx, `UPDATE undo_steps SET by_name = 1 WHERE turn = ?`, turn)
	return err
}

// Amend rewrites the summary of a turn's step in a repository. With "", it drops the step.
func (j *Journal) Amend(ctx context.Context, turn, repository, summary string) (err error) {
	if summary == "" {
		_, err = j.db.ExecContext(ctx, `DELETE FROM undo_steps WHERE turn = ? AND repository = ?`, turn, repository)
	} else {
		_, err = j.db.ExecContext(ctx, `UPDATE undo_steps SET summary = ? WHERE turn = ? AND repository = ?`, redact.Secrets(summary), turn, repository)
	}
	return err
}

// Revert carries out a plan from the folder dir. One step's failure does not stop the rest.
func (j *Journal) Revert(ctx context.Context, plan *Plan, dir string) (api.UndoReport, error) {
	j.undoing.Lock()
	defer j.undoing.Unlock()
	report := api.UndoReport{Turn: plan.Turn, Steps: []api.UndoStep{}}
	saved := store.NewID()
	for _, step := range plan.Steps {
		if !step.runsFrom(dir) {
			report.Steps = append(report.Steps, api.UndoStep{
				Summary: step.Summary, Error: fmt.Sprintf("it is outside this repository: run `otomo undo %s` in %s", plan.Turn, step.repository),
			})
			continue
		}
		data, err := store.All(ctx, j.db, func(data *[]byte) []any { return []any{data} }, `SELECT data FROM undo_steps WHERE id = ?`, step.id)
		if err != nil {
			return report, err
		}
		if len(data) == 0 {
			continue // another undo got there first
		}
		revert, known := j.handlers[step.Kind]
		if !known {
			return report, fmt.Errorf("a newer Otomo recorded %q: update Otomo", step.Summary)
		}
		err = revert(ctx, Request{Dir: dir, Save: func(s Step) error {
			report.Saved = saved
			return j.record(ctx, step.caller, saved, s, true)
		}}, data[0])
		outcome := api.UndoStep{Summary: step.Summary}
		if err != nil {
			outcome.Error = err.Error()
		}
		report.Steps = append(report.Steps, outcome)
		if err == nil || errors.Is(err, ErrObsolete) {
			_, err = j.db.ExecContext(context.WithoutCancel(ctx), `DELETE FROM undo_steps WHERE id = ?`, step.id)
		} else {
			// Left as the latest, a step that keeps failing would hide every turn before it.
			_, err = j.db.ExecContext(context.WithoutCancel(ctx), `UPDATE undo_steps SET by_name = 1 WHERE id = ?`, step.id)
		}
		if err != nil {
			return report, err
		}
	}
	return report, nil
}

// Expire drops the steps recorded before a time.
func (j *Journal) Expire(ctx context.Context, before time.Time) error {
	_, err := j.db.ExecContext(ctx, `DELETE FROM undo_steps WHERE created < ?`, before.UnixMilli())
	return err
}
