package windows

import (
	"context"
	"errors"
	"fmt"
	"time"

	"otomo/internal/desktop/hypr"
	"otomo/internal/gate/undo"
	"otomo/internal/tools"
)

// settle is how long a change has to show in Hyprland's state.
const settle = 500 * time.Millisecond

// A placement is how a window should be. A nil field stays as it is.
type placement struct {
	Workspace *hypr.Space `json:",omitempty"`
	// Monitor is where Workspace opens, if it does not exist.
	Monitor  string     `json:",omitempty"`
	Floating *bool      `json:",omitempty"`
	At, Size *[2]int    `json:",omitempty"`
	Mode     *hypr.Mode `json:",omitempty"`
}

func unmet[T comparable](want *T, have T) bool { return want != nil && *want != have }

// offBy allows for the rounding of a fractional scale.
func offBy(want *[2]int, have [2]int) bool {
	return want != nil && max(want[0]-have[0], have[0]-want[0], want[1]-have[1], have[1]-want[1]) > 1
}

func (p placement) elsewhere(w hypr.Window) bool {
	return p.Workspace != nil && !p.Workspace.Is(w.Workspace)
}

// miss says how a window differs from the placement, or returns "".
func (p placement) miss(w hypr.Window) string {
	switch {
	case p.elsewhere(w) && w.Pinned:
		return "it is pinned to every workspace"
	case p.elsewhere(w):
		return "it is on workspace " + nameOf(w.Workspace)
	case unmet(p.Mode, w.Mode):
		return "its fullscreen mode did not change"
	case unmet(p.Floating, w.Floating):
		return fmt.Sprintf("floating is still %t", w.Floating)
	case offBy(p.Size, w.Size):
		return fmt.Sprintf("its size is %dx%d", w.Size[0], w.Size[1])
	case offBy(p.At, w.At):
		return fmt.Sprintf("it is at %d,%d", w.At[0], w.At[1])
	}
	return ""
}

// arrange gives a window a placement, and reads it back.
func (d *Desk) arrange(ctx context.Context, w hypr.Window, want placement) error {
	var commands []hypr.Command
	add := func(needed bool, command func() hypr.Command) {
		if needed {
			commands = append(commands, command())
		}
	}
	// A window is floated, sized and placed only while it is not fullscreen.
	mode := w.Mode
	if want.Mode != nil && mode != hypr.Windowed && (*want.Mode != mode || unmet(want.Floating, w.Floating)) {
		commands, mode = append(commands, hypr.SetMode(w.Address, mode, hypr.Windowed)), hypr.Windowed
	}
	if want.elsewhere(w) {
		now, err := d.look(ctx)
		if err != nil {
			return err
		}
		commands = append(commands, hypr.Send(w.Address, *want.Workspace))
		if _, err := now.monitor(want.Monitor); err == nil && want.Monitor != "" && now.monitorOf(*want.Workspace) == "" {
			commands = append(commands, hypr.MoveWorkspace(*want.Workspace, want.Monitor))
		}
	}
	add(unmet(want.Floating, w.Floating), func() hypr.Command { return hypr.Float(w.Address, *want.Floating) })
	add(want.Size != nil, func() hypr.Command { return hypr.Resize(w.Address, *want.Size) })
	add(want.At != nil, func() hypr.Command { return hypr.Place(w.Address, *want.At) })
	add(unmet(want.Mode, mode), func() hypr.Command { return hypr.SetMode(w.Address, mode, *want.Mode) })
	if err := d.hypr.Do(ctx, commands...); err != nil {
		return err
	}
	var miss string
	done, err := d.hypr.Until(ctx, settle, func() (bool, error) {
		now, err := d.current(ctx, refOf(w))
		miss = want.miss(now)
		return miss == "", err
	})
	if err == nil && !done {
		return errors.New("the window did not end up as asked: " + miss)
	}
	return err
}

// A restoration puts a window back. It holds only what was changed, so that it
// leaves alone what the user has done to the window since.
type restoration struct {
	Window ref
	placement
	Refocus bool `json:",omitempty"`
}

func (d *Desk) rearrange(ctx context.Context, r ref, name string, want placement) (*tools.Result, error) {
	was, err := d.look(ctx)
	if err != nil {
		return nil, err
	}
	before, err := d.current(ctx, r)
	if err != nil {
		return nil, err
	}
	failure := d.arrange(ctx, before, want)
	// What was changed must be undoable even if the call was cancelled meanwhile.
	after, err := d.current(context.WithoutCancel(ctx), r)
	if err != nil {
		return nil, err
	}
	back := restoration{Window: r}
	if !before.Workspace.Is(after.Workspace) {
		back.Workspace, back.Monitor = &before.Workspace, was.monitorOf(before.Workspace)
		back.Refocus = was.active != nil && r.is(*was.active)
	}
	if before.Floating != after.Floating {
		back.Floating = &before.Floating
	}
	if before.Mode != after.Mode {
		back.Mode = &before.Mode
	}
	if before.Floating && before.Mode == hypr.Windowed && (!after.Floating || before.Rect() != after.Rect()) {
		back.At, back.Size = &before.At, &before.Size
	}
	result := &tools.Result{Data: map[string]any{"window": briefOf(after)}}
	if back.placement != (placement{}) {
		result.Undo = &undo.Step{Kind: undoPlacement, Summary: "Put " + name + " back as it was", Data: back}
		if back.Workspace != nil {
			result.Undo.Summary = "Move " + name + " back to workspace " + nameOf(before.Workspace)
		}
	}
	return result, failure
}

func (d *Desk) revertPlacement(ctx context.Context, _ undo.Request, back restoration) error {
	w, err := d.current(ctx, back.Window)
	if err == nil {
		err = d.arrange(ctx, w, back.placement)
	}
	if err == nil && back.Refocus {
		_, err = d.focus(ctx, back.Window)
	}
	return obsoleteIfGone(err)
}

func obsoleteIfGone(err error) error {
	if errors.Is(err, errGone) {
		return fmt.Errorf("%w: %w", undo.ErrObsolete, err)
	}
	return err
}
