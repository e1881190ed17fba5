package commands

import (
	"context"

	"otomo/internal/desktop/omarchy"
	"otomo/internal/gate"
	"otomo/internal/gate/routes"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

// A Row is a command, and what the gate would make of it.
type Row struct {
	Route        string      `json:"route"`
	Group        string      `json:"group"`
	Summary      string      `json:"summary"`
	Args         string      `json:"args"`
	Examples     []string    `json:"examples"`
	RequiresSudo bool        `json:"requires_sudo"`
	Hidden       bool        `json:"hidden"`
	Effect       gate.Effect `json:"effect"`
	Tier         string      `json:"tier"`
	// Runnable is true also for a command that Asks first.
	Runnable bool `json:"runnable"`
	Asks     bool `json:"asks,omitempty"`
	// Note says why it asks, and in which forms it does not.
	Note    string `json:"note,omitempty"`
	Refusal string `json:"refusal,omitempty"`
	// Rule is the deny rule that refuses it.
	Rule string `json:"rule,omitempty"`
}

// Rows returns every command, hidden ones too, sorted by route.
func (cs *Commands) Rows(ctx context.Context) ([]Row, error) {
	registry, err := cs.omarchy.Registry(ctx)
	if err != nil {
		return nil, err
	}
	return cs.rows(registry.Commands), nil
}

func (cs *Commands) rows(commands []*omarchy.Command) []Row {
	rows, foresee := make([]Row, len(commands)), cs.box.Gate.Forecaster()
	for i, c := range commands {
		rows[i] = rowOf(c, foresee)
	}
	return rows
}

func rowOf(c *omarchy.Command, foresee func(gate.Action) gate.Forecast) Row {
	action := routes.Outline(c)
	forecast := foresee(action)
	row := Row{
		Route: c.Route, Group: c.Group, Summary: c.Summary, Args: c.Args, Examples: append([]string{}, c.Examples...),
		RequiresSudo: action.Effect == gate.Root, Hidden: c.Hidden, Effect: action.Effect, Tier: action.Effect.Tier(),
		Runnable: forecast.Refusal == nil, Asks: forecast.Asks, Note: action.Reason,
	}
	if forecast.Refusal != nil {
		row.Refusal, row.Rule = forecast.Refusal.Message, forecast.Refusal.Rule
	}
	return row
}

type searchParams struct {
	Query         string `json:"query,omitempty"`
	Limit         int    `json:"limit,omitempty" default:"20" rare:"true"`
	IncludeHidden bool   `json:"include_hidden,omitempty" rare:"true"`
}

func (cs *Commands) planSearch(ctx context.Context, _ *gate.Caller, p searchParams) (*tools.Step, error) {
	registry, err := cs.omarchy.Registry(ctx)
	if err != nil {
		return nil, err
	}
	query := text.Line(p.Query, 400)
	rows := cs.rows(registry.Search(query, max(1, min(p.Limit, 100)), p.IncludeHidden))
	step := answer("Search Omarchy's commands for "+query, struct {
		Query    string `json:"query"`
		Count    int    `json:"count"`
		Commands []Row  `json:"commands"`
	}{query, len(rows), rows})
	step.Args = []string{query}
	return step, nil
}
