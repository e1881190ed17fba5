package tools

import (
	"context"
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/gate"
)

// UndoAsks begins the kind of an undo step that overwrites
// the user's data, which an agent may not set off unasked.
const UndoAsks = "data."

type undoParams struct {
	Turn string `json:"turn,omitempty" desc:"Default: your latest"`
}

func (b *Box) addUndo() {
	Add(b, Tool{
		Name:        "undo",
		Description: "Take back your latest turn that changed something: theme, volume, windows, launched apps. It reaches only your own calls.",
		Family:      Desktop,
		Hints:       Destructive,
	}, b.planUndo)
}

func (b *Box) planUndo(ctx context.Context, c *gate.Caller, p undoParams) (*Step, error) {
	owner := c.Name
	if c.Picked {
		owner = ""
	}
	plan, err := b.Journal.Plan(ctx, owner, p.Turn, c.Dir)
	if err != nil {
		return nil, err
	}
	step := &Step{Action: gate.Action{Effect: gate.Reversible, Target: plan.Turn}}
	var summaries []string
	for _, s := range plan.Steps {
		summaries = append(summaries, s.Summary)
		if strings.HasPrefix(s.Kind, UndoAsks) {
			step.Effect, step.Reason = gate.Consequential, "it replaces or closes what you may have worked on since"
		}
	}
	step.Summary, step.Detail = "Undo: "+strings.Join(summaries, "; "), strings.Join(summaries, "\n")
	step.Run = func(ctx context.Context) (*Result, error) {
		report, err := b.Journal.Revert(ctx, plan, c.Dir)
		failed := slices.ContainsFunc(report.Steps, func(s api.UndoStep) bool { return s.Error != "" })
		return &Result{Data: report, Ending: gate.Ending{Failed: failed}}, err
	}
	return step, nil
}
