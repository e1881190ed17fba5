package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"otomo/internal/desktop/omarchy"
	"otomo/internal/gate"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

type targetsParams struct {
	Target  string `json:"target,omitempty" desc:"Default: all"`
	Refresh bool   `json:"refresh,omitempty" default:"false"`
}

func (cs *Commands) planTargets(ctx context.Context, _ *gate.Caller, p targetsParams) (*tools.Step, error) {
	if p.Target != "" {
		target, err := cs.target(ctx, p.Target, p.Refresh)
		return answer("List the methods of "+p.Target, target), err
	}
	targets, err := cs.omarchy.Targets(ctx, p.Refresh)
	return answer("List the shell's IPC targets", map[string]any{"count": len(targets), "targets": targets}), err
}

type shellCallParams struct {
	Target    string   `json:"target"`
	Method    string   `json:"method"`
	Args      []string `json:"args,omitempty"`
	TimeoutMS int      `json:"timeout_ms,omitempty"`
}

func (cs *Commands) planShellCall(ctx context.Context, c *gate.Caller, p shellCallParams) (*tools.Step, error) {
	// Checked first, so that the router cannot read the target as part of a route.
	if _, err := cs.target(ctx, p.Target, false); err != nil {
		return nil, err
	}
	return cs.plan(ctx, c, append([]string{"shell", p.Target, p.Method}, p.Args...), options{timeoutMS: p.TimeoutMS})
}

func (cs *Commands) target(ctx context.Context, name string, refresh bool) (omarchy.Target, error) {
	targets, err := cs.omarchy.Targets(ctx, refresh)
	if err != nil {
		return omarchy.Target{}, err
	}
	var names []string
	for _, t := range targets {
		if t.Name == name {
			return t, nil
		}
		names = append(names, t.Name)
	}
	if !refresh {
		return cs.target(ctx, name, true)
	}
	refusal := tools.NotFound("target", name, names)
	refusal.Fields["targets"] = names
	return omarchy.Target{}, refusal
}

func (cs *Commands) method(ctx context.Context, target, name string, refresh bool) (omarchy.Method, error) {
	t, err := cs.target(ctx, target, refresh)
	if err != nil {
		return omarchy.Method{}, err
	}
	var names []string
	for _, m := range t.Methods {
		if m.Name == name {
			return m, nil
		}
		names = append(names, m.Name)
	}
	if !refresh {
		return cs.method(ctx, target, name, true)
	}
	refusal := tools.NotFound("method", name, names)
	refusal.Fields["methods"] = names
	return omarchy.Method{}, refusal
}

// resolveMethod checks an IPC call against what the shell offers.
func (cs *Commands) resolveMethod(ctx context.Context, k *call) error {
	if k.args[0] == "-q" { // it would hide every failure
		k.args = k.args[1:]
	}
	if len(k.args) < 2 {
		return errors.New("an IPC call needs a target and a method; omarchy_shell_targets lists them")
	}
	m, err := cs.method(ctx, k.args[0], k.args[1], false)
	if err != nil {
		return err
	}
	if len(k.args) == 3 && k.args[0] == "shell" && slices.Contains([]string{"summon", "toggle"}, m.Name) {
		k.args = append(k.args, "{}") // as omarchy-shell does
	}
	if len(k.args)-2 != len(m.Params) {
		return &tools.Error{
			Message: fmt.Sprintf("%s takes %s", m.Name, text.Count(len(m.Params), "argument")),
			Fields:  map[string]any{"accepts": m.Signature},
		}
	}
	k.args, err = omarchy.Whole(k.args)
	return err
}
