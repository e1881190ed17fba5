package windows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"otomo/internal/desktop/hypr"
	"otomo/internal/gate"
	"otomo/internal/gate/undo"
	"otomo/internal/tools"
)

type workspaceParams struct {
	Action    string `json:"action,omitempty" enum:"focus,move" default:"focus"`
	Workspace string `json:"workspace,omitempty" desc:"A number, as the bar shows it on the monitor, or a name"`
	Monitor   string `json:"monitor,omitempty"`
}

func (d *Desk) planWorkspace(ctx context.Context, _ *gate.Caller, p workspaceParams) (*tools.Step, error) {
	moving := p.Action == "move"
	switch {
	case moving && p.Monitor == "":
		return nil, errors.New("move needs a monitor; to move a window, use the window tool")
	case p.Workspace == "" && p.Monitor == "":
		return nil, errors.New("focus needs a workspace or a monitor")
	}
	now, err := d.look(ctx)
	if err != nil {
		return nil, err
	}
	monitor, err := now.monitor(p.Monitor)
	if err != nil {
		return nil, err
	}
	from := monitor
	if moving {
		from = now.focusedMonitor()
	}
	space := from.Active
	if p.Workspace != "" {
		if space, err = d.space(ctx, now, p.Workspace, from); err != nil {
			return nil, err
		}
	}
	step := &tools.Step{Action: gate.Action{Effect: gate.Reversible, Target: nameOf(space), Args: []string{p.Action}}}
	if moving {
		if now.monitorOf(space) == "" {
			return nil, fmt.Errorf("workspace %s is not open, so there is nothing to move", nameOf(space))
		}
		step.Summary = fmt.Sprintf("Move workspace %s to %s", nameOf(space), monitor.Name)
		step.Run = func(ctx context.Context) (*tools.Result, error) { return d.moveWorkspace(ctx, space, monitor.Name) }
		return step, nil
	}
	step.Summary = "Switch to workspace " + nameOf(space)
	step.Run = func(ctx context.Context) (*tools.Result, error) {
		return d.changeView(ctx, func(now *snapshot) []hypr.Command { return now.show(space, monitor.Name) },
			func(now *snapshot) (any, bool) {
				on := now.focusedMonitor()
				return map[string]any{"workspace": nameOf(space), "monitor": on.Name}, on.Shows(space)
			})
	}
	return step, nil
}

// show returns the commands that focus a workspace: where it is, or else on a monitor.
func (s *snapshot) show(space hypr.Space, monitor string) []hypr.Command {
	for _, m := range s.monitors {
		// To focus it again would close a scratchpad, or go back and forth.
		if m.Shows(space) {
			return []hypr.Command{hypr.FocusMonitor(m.Name)}
		}
	}
	if space.Special() {
		return []hypr.Command{hypr.FocusMonitor(monitor), hypr.ToggleSpecial(space)}
	}
	return []hypr.Command{hypr.FocusMonitor(monitor), hypr.FocusWorkspace(space)}
}

// A view is what the user was looking at.
type view struct {
	// Shown lists the monitors that have since been switched to another workspace.
	Shown   []shown `json:",omitempty"`
	Monitor string
	Window  ref
}

type shown struct {
	Monitor         string
	Active, Special hypr.Space
}

func (s shown) on(m hypr.Monitor) bool { return m.Active.Is(s.Active) && m.Special.Is(s.Special) }

// viewBefore returns the view of before, and whether after differs from it.
func viewBefore(before, after *snapshot) (v view, changed bool) {
	v.Monitor = before.focusedMonitor().Name
	for _, m := range before.monitors {
		was := shown{m.Name, m.Active, m.Special}
		if now, err := after.monitor(m.Name); err == nil && !was.on(now) {
			v.Shown = append(v.Shown, was)
		}
	}
	if before.active != nil {
		v.Window = refOf(*before.active)
		changed = after.active == nil || !v.Window.is(*after.active)
	}
	return v, changed || len(v.Shown) > 0 || v.Monitor != after.focusedMonitor().Name
}

func (v view) undo() *undo.Step {
	summary := "Give the focus back"
	if len(v.Shown) > 0 {
		summary = "Switch back to workspace " + nameOf(v.Shown[0].Active)
	}
	return &undo.Step{Kind: undoView, Summary: summary, Data: v}
}

// change carries out commands, unless the desktop is as done wants it, and waits
// until it is. If anything may have changed, it returns both snapshots even beside an error.
func (d *Desk) change(ctx context.Context, commands func(*snapshot) []hypr.Command, done func(*snapshot) bool) (before, after *snapshot, err error) {
	if before, err = d.look(ctx); err != nil {
		return nil, nil, err
	}
	if done(before) {
		return before, before, nil
	}
	happened := false
	if err = d.hypr.Do(ctx, commands(before)...); err == nil {
		happened, err = d.hypr.Until(ctx, settle, func() (_ bool, err error) {
			after, err = d.look(ctx)
			return err == nil && done(after), err
		})
	}
	if happened {
		return before, after, nil
	} else if err == nil {
		err = errors.New("it did not happen; the screen may be locked, or a menu open")
	}
	after, lost := d.look(context.WithoutCancel(ctx))
	if lost != nil {
		return nil, nil, lost
	}
	return before, after, err
}

// changeView is change for a step that only moves the focus. outcome returns the
// reply, and whether it is true yet.
func (d *Desk) changeView(ctx context.Context, commands func(*snapshot) []hypr.Command, outcome func(*snapshot) (any, bool)) (*tools.Result, error) {
	result := &tools.Result{}
	before, after, err := d.change(ctx, commands, func(now *snapshot) (done bool) {
		result.Data, done = outcome(now)
		return done
	})
	if after != nil {
		if v, changed := viewBefore(before, after); changed {
			result.Undo = v.undo()
		}
	}
	return result, err
}

func (d *Desk) revertView(ctx context.Context, _ undo.Request, v view) error {
	for _, was := range v.Shown {
		if err := d.showAgain(ctx, was); err != nil {
			return err
		}
	}
	now, err := d.look(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(now.windows, v.Window.is) {
		_, err = d.focus(ctx, v.Window)
	} else if _, unplugged := now.monitor(v.Monitor); unplugged == nil {
		_, _, err = d.change(ctx,
			func(*snapshot) []hypr.Command { return []hypr.Command{hypr.FocusMonitor(v.Monitor)} },
			func(now *snapshot) bool { return now.focusedMonitor().Name == v.Monitor })
	}
	return err
}

// showAgain restores one monitor, unless it is gone. The scratchpad comes
// second, because a switch of workspace may close it.
func (d *Desk) showAgain(ctx context.Context, was shown) error {
	_, _, err := d.change(ctx, func(now *snapshot) []hypr.Command {
		return now.show(was.Active, was.Monitor)
	}, func(now *snapshot) bool {
		_, unplugged := now.monitor(was.Monitor)
		return unplugged != nil || slices.ContainsFunc(now.monitors, func(m hypr.Monitor) bool { return m.Active.Is(was.Active) })
	})
	if err != nil {
		return err
	}
	_, _, err = d.change(ctx, func(now *snapshot) []hypr.Command {
		m, _ := now.monitor(was.Monitor) // or we would be done
		return []hypr.Command{hypr.FocusMonitor(m.Name), hypr.ToggleSpecial(cmp.Or(was.Special, m.Special))}
	}, func(now *snapshot) bool {
		m, unplugged := now.monitor(was.Monitor)
		return unplugged != nil || m.Special.Is(was.Special)
	})
	return err
}

// A homecoming moves a workspace back to its monitor.
type homecoming struct {
	Workspace hypr.Space
	Monitor   string
	View      view
}

func (d *Desk) moveWorkspace(ctx context.Context, space hypr.Space, monitor string) (*tools.Result, error) {
	before, after, err := d.change(ctx,
		func(*snapshot) []hypr.Command { return []hypr.Command{hypr.MoveWorkspace(space, monitor)} },
		func(now *snapshot) bool { return now.monitorOf(space) == monitor })
	result := &tools.Result{Data: map[string]any{"workspace": nameOf(space), "monitor": monitor}}
	if after != nil && before.monitorOf(space) != after.monitorOf(space) {
		back := homecoming{Workspace: space, Monitor: before.monitorOf(space)}
		back.View, _ = viewBefore(before, after)
		result.Undo = &undo.Step{Kind: undoWorkspace, Summary: fmt.Sprintf("Move workspace %s back to %s", nameOf(space), back.Monitor), Data: back}
	}
	return result, err
}

func (d *Desk) revertWorkspace(ctx context.Context, request undo.Request, back homecoming) error {
	now, err := d.look(ctx)
	if err != nil {
		return err
	}
	if _, unplugged := now.monitor(back.Monitor); unplugged != nil || now.monitorOf(back.Workspace) == "" {
		return fmt.Errorf("%w: the workspace or its monitor is gone", undo.ErrObsolete)
	}
	if _, err := d.moveWorkspace(ctx, back.Workspace, back.Monitor); err != nil {
		return err
	}
	return d.revertView(ctx, request, back.View)
}
