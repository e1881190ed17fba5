// Package undo keeps, for each turn, how to take its actions back.
package undo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/store"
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
}

// ErrObsolete, wrapped, says that a step can never work, as when its window has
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
		`INSERT INTO undo_steps (turn, caller, summary, kind, by_name, created, data) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		turn, caller, redact.Secrets(s.Summary), s.Kind, byName, time.Now().UnixMilli(), data)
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

	id           int64
	turn, caller string
}

// Plan finds the named turn, or with "" the latest. An agent passes its name as
// caller and reaches only its own turns; the user passes "".
func (j *Journal) Plan(ctx context.Context, caller, turn string) (*Plan, error) {
	steps, err := store.All(ctx, j.db, func(s *Stored) []any { return []any{&s.id, &s.turn, &s.caller, &s.Kind, &s.Summary} },
		`SELECT id, turn, caller, kind, summary FROM undo_steps WHERE ?1 IN ('', caller) AND turn = iif(?2 != '', ?2,
		   (SELECT turn FROM undo_steps WHERE ?1 IN ('', caller) AND NOT by_name ORDER BY id DESC LIMIT 1))
		 ORDER BY id DESC`, caller, turn)
	switch {
	case err != nil:
		return nil, err
	case len(steps) > 0:
		return &Plan{Turn: steps[0].turn, Steps: steps}, nil
	case turn == "":
		return nil, errors.New("there is nothing to undo")
	}
	return nil, fmt.Errorf("turn %.40q has nothing to undo", turn)
}

// Revert carries out a plan from the folder dir. One step's failure does not stop the rest.
func (j *Journal) Revert(ctx context.Context, plan *Plan, dir string) (api.UndoReport, error) {
	j.undoing.Lock()
	defer j.undoing.Unlock()
	report := api.UndoReport{Turn: plan.Turn, Steps: []api.UndoStep{}}
	saved := store.NewID()
	for _, step := range plan.Steps {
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
