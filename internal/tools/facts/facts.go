// Package facts gives models the tools for memory.
//
// The activity log and the undo journal outlive a forgotten fact, so they get
// its id and never its text.
package facts

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/gate"
	"otomo/internal/gate/paths"
	"otomo/internal/gate/undo"
	"otomo/internal/memory"
	"otomo/internal/tools"
)

const (
	undoKind = "fact.retract"
	maxFound = 20
)

type family struct {
	*tools.Box
	memory *memory.Store
}

// Register adds remember, search_memory and forget.
func Register(box *tools.Box, store *memory.Store) {
	f := family{box, store}
	tools.Add(box, tools.Tool{
		Name:        "remember",
		Description: "Save one lasting fact, as a sentence. No secrets.",
		Family:      tools.Core,
		Hints:       tools.Idempotent,
	}, f.planRemember)
	tools.Add(box, tools.Tool{
		Name:        "search_memory",
		Description: "Search saved facts by their words. Without a query, lists the newest.",
		Family:      tools.Memory,
		Hints:       tools.ReadOnly,
	}, f.planSearch)
	tools.Add(box, tools.Tool{
		Name:        "forget",
		Description: "Erase a saved fact for good, by its id from search_memory.",
		Family:      tools.Memory,
		Hints:       tools.Destructive,
	}, f.planForget)
	undo.Handle(box.Journal, undoKind, func(ctx context.Context, _ undo.Request, id int64) error {
		return store.Retract(ctx, id)
	})
}

// places returns what a caller means by a scope. An outside caller's default is its project.
func (f family) places(c *gate.Caller, scope api.FactScope) ([]memory.Place, error) {
	if scope == api.PersonalFact {
		return []memory.Place{{Scope: scope}}, nil
	}
	dir, err := f.Guard.Absolute(c.Dir, ".")
	if err != nil {
		return nil, err
	}
	project := memory.Place{Scope: api.ProjectFact, Project: paths.Project(dir)}
	if scope == api.ProjectFact || c.Outside {
		return []memory.Place{project}, nil
	}
	return []memory.Place{{Scope: api.PersonalFact}, project, {Scope: api.DigestFact}}, nil
}

func (f family) describe(p memory.Place) string {
	if p.Scope == api.ProjectFact {
		return "the memory of " + f.Guard.Short(p.Project)
	}
	return string(p.Scope) + " memory"
}

type rememberParams struct {
	Text  string        `json:"text"`
	Scope api.FactScope `json:"scope,omitempty" enum:"personal,project"`
}

func (f family) planRemember(_ context.Context, c *gate.Caller, p rememberParams) (*tools.Step, error) {
	line, err := memory.Check(p.Text)
	if err != nil {
		return nil, err
	}
	places, err := f.places(c, p.Scope)
	if err != nil {
		return nil, err
	}
	place := places[0]
	step := &tools.Step{Action: gate.Action{
		Effect: gate.Reversible, Summary: "Remember: " + line, Detail: line, Target: f.describe(place), Remembers: true,
	}}
	if c.Outside && place.Scope == api.PersonalFact {
		step.Effect, step.Reason = gate.Consequential, "personal memory is closed to other programs"
		step.Scope = &gate.Scope{Key: "memory:add:personal", Words: "add to your personal memory"}
	}
	step.Run = func(ctx context.Context) (*tools.Result, error) {
		saved, added, err := f.memory.Remember(ctx, api.Fact{Scope: place.Scope, Project: place.Project, Text: line, Caller: c.Name, Turn: c.Turn})
		result := &tools.Result{Data: struct {
			ID    int64         `json:"id"`
			Scope api.FactScope `json:"scope"`
			Known bool          `json:"already_known,omitempty"`
		}{saved.ID, saved.Scope, !added}}
		if added {
			result.Undo = &undo.Step{Kind: undoKind, Summary: fmt.Sprintf("Take fact %d out of memory", saved.ID), Data: saved.ID}
		}
		return result, err
	}
	return step, nil
}

type searchParams struct {
	Query string        `json:"query,omitempty"`
	Scope api.FactScope `json:"scope,omitempty" enum:"personal,project" desc:"Default: all that you may read"`
}

type found struct {
	ID    int64         `json:"id"`
	Text  string        `json:"text"`
	Scope api.FactScope `json:"scope"`
	Saved string        `json:"saved"`
}

func (f family) planSearch(_ context.Context, c *gate.Caller, p searchParams) (*tools.Step, error) {
	places, err := f.places(c, p.Scope)
	if err != nil {
		return nil, err
	}
	step := &tools.Step{Action: gate.Action{Effect: gate.Read, Summary: "Search memory"}}
	if c.Outside && p.Scope == api.PersonalFact {
		step.Effect, step.Reason, step.Detail = gate.Consequential, "personal memory is closed to other programs", p.Query
		step.Summary = "Search your personal memory"
		step.Scope = &gate.Scope{Key: "memory:read:personal", Words: "read your personal memory"}
	}
	step.Run = func(ctx context.Context) (*tools.Result, error) {
		var facts []api.Fact
		var err error
		if p.Query == "" {
			facts, err = f.memory.List(ctx, maxFound, places...)
		} else {
			facts, err = f.memory.Search(ctx, p.Query, maxFound, places...)
		}
		list, outside := []found{}, false
		for _, fact := range facts {
			// A hook's note quotes a coding agent, and nobody has reviewed it.
			outside = outside || strings.HasPrefix(fact.Caller, memory.HookCaller)
			list = append(list, found{fact.ID, fact.Text, fact.Scope, fact.Created.Format(time.DateOnly)})
		}
		return &tools.Result{Data: map[string]any{"facts": list}, Outside: outside}, err
	}
	return step, nil
}

type forgetParams struct {
	ID int64 `json:"id"`
}

func (f family) planForget(ctx context.Context, c *gate.Caller, p forgetParams) (*tools.Step, error) {
	own, err := f.places(c, api.ProjectFact)
	if err != nil {
		return nil, err
	}
	fact, err := f.memory.Get(ctx, p.ID)
	place := memory.Place{Scope: fact.Scope, Project: fact.Project}
	if errors.Is(err, memory.ErrNotFound) || err == nil && c.Outside && place != own[0] && place.Scope != api.PersonalFact {
		return nil, fmt.Errorf("there is no fact %d; search_memory gives the ids", p.ID)
	} else if err != nil {
		return nil, err
	}
	return &tools.Step{
		Action: gate.Action{
			Effect:  gate.Consequential,
			Summary: fmt.Sprintf("Forget fact %d", fact.ID),
			Reason:  "it cannot be undone, and also erases the exchange that saved it, with its undo",
			Detail:  fact.Text,
			Target:  fmt.Sprintf("fact %d in %s", fact.ID, f.describe(place)),
		},
		Run: func(ctx context.Context) (*tools.Result, error) {
			_, err := f.memory.Forget(ctx, fact.ID)
			return &tools.Result{Data: map[string]any{"forgotten": fact.ID}}, err
		},
	}, nil
}
