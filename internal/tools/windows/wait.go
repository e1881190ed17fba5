package windows

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"otomo/internal/desktop/hypr"
	"otomo/internal/gate"
	"otomo/internal/tools"
)

const maxWait = 2 * time.Minute

type waitParams struct {
	Event     string `json:"event" enum:"open,close,title,workspace"`
	Window    string `json:"window,omitempty" desc:"App name, role or address. Default: any new one for open, else the active one"`
	Title     string `json:"title,omitempty" desc:"Text that the title must hold. Default: any change"`
	Workspace string `json:"workspace,omitempty" desc:"Default: any change"`
	TimeoutMS int    `json:"timeout_ms,omitempty" default:"10000"`
}

// A condition says whether a wait is over, and adds to the reply what ended it.
// It looks at state and not at events, so it also sees what happened before the call.
type condition func(now *snapshot, reply map[string]any) bool

func (d *Desk) planWait(ctx context.Context, _ *gate.Caller, p waitParams) (*tools.Step, error) {
	if p.TimeoutMS < 0 || p.TimeoutMS > int(maxWait.Milliseconds()) {
		return nil, fmt.Errorf("timeout_ms must be from 0 to %d", maxWait.Milliseconds())
	}
	start, err := d.look(ctx)
	if err != nil {
		return nil, err
	}
	plan, summary := d.windowCondition, "Wait for a window to "+strings.Replace(p.Event, "title", "change its title", 1)
	if p.Event == "workspace" {
		plan, summary = d.workspaceCondition, "Wait for the workspace to change"
	}
	met, err := plan(ctx, start, p)
	if err != nil {
		return nil, err
	}
	run := func(ctx context.Context) (*tools.Result, error) {
		reply := map[string]any{}
		happened, err := d.hypr.Until(ctx, time.Duration(p.TimeoutMS)*time.Millisecond, func() (bool, error) {
			now, err := d.look(ctx)
			return err == nil && met(now, reply), err
		})
		reply["happened"] = happened
		return &tools.Result{Data: reply, Ending: gate.Ending{TimedOut: err == nil && !happened}}, err
	}
	return &tools.Step{Action: gate.Action{Effect: gate.Read, Summary: summary, Args: []string{p.Event}}, Run: run}, nil
}

func (d *Desk) workspaceCondition(ctx context.Context, start *snapshot, p waitParams) (condition, error) {
	first := start.focusedMonitor()
	arrived := func(m hypr.Monitor) bool { return !m.Active.Is(first.Active) || !m.Special.Is(first.Special) }
	if p.Workspace != "" {
		space, err := d.space(ctx, start, p.Workspace, first)
		if err != nil {
			return nil, err
		}
		arrived = func(m hypr.Monitor) bool { return m.Shows(space) }
	}
	return func(now *snapshot, reply map[string]any) bool {
		reply["workspace"] = nameOf(now.focusedMonitor().Active)
		return arrived(now.focusedMonitor())
	}, nil
}

func (d *Desk) windowCondition(ctx context.Context, start *snapshot, p waitParams) (condition, error) {
	index, name := d.apps.Now(), p.Window
	if name == "" && p.Title == "" && p.Event != "open" || strings.EqualFold(name, "active") {
		active, err := Find(ctx, d.hypr, d.apps, "")
		if err != nil {
			return nil, err
		}
		name = active.Address
	}
	candidates := func(s *snapshot) []hypr.Window {
		windows := slices.Clone(s.windows)
		if name != "" {
			windows = matching(index, windows, name)
		}
		return slices.DeleteFunc(windows, func(w hypr.Window) bool {
			return !strings.Contains(strings.ToLower(titleOf(w)), strings.ToLower(p.Title))
		})
	}
	if p.Event == "close" {
		watched := candidates(start)
		return func(now *snapshot, reply map[string]any) bool {
			if len(watched) == 0 {
				reply["note"] = "no such window was open"
			}
			return !slices.ContainsFunc(watched, func(w hypr.Window) bool { return slices.ContainsFunc(now.windows, refOf(w).is) })
		}, nil
	}
	titles := map[ref]string{}
	for _, w := range start.windows {
		titles[refOf(w)] = w.Title
	}
	return func(now *snapshot, reply map[string]any) bool {
		for _, w := range candidates(now) {
			title, old := titles[refOf(w)]
			if p.Title != "" || p.Event == "open" && (name != "" || !old) || p.Event == "title" && title != w.Title {
				reply["window"] = briefOf(w)
				return true
			}
		}
		return false
	}, nil
}
