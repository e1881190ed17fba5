package windows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"
	"time"

	"otomo/internal/desktop/hypr"
	"otomo/internal/gate"
	"otomo/internal/tools"
)

const (
	minSide, maxSide = 50, 16384
	// closeWait is how long an app has to close its window.
	closeWait = 5 * time.Second
)

type windowParams struct {
	Action    string `json:"action" enum:"focus,move,resize,float,tile,fullscreen,unfullscreen,close"`
	Window    string `json:"window,omitempty" desc:"App name, browser, terminal or address. Default: active"`
	PID       int    `json:"pid,omitempty" rare:"true"`
	Workspace string `json:"workspace,omitempty"`
	Monitor   string `json:"monitor,omitempty"`
	X         *int   `json:"x,omitempty"`
	Y         *int   `json:"y,omitempty"`
	Width     int    `json:"width,omitempty"`
	Height    int    `json:"height,omitempty"`
}

func (d *Desk) planWindow(ctx context.Context, c *gate.Caller, p windowParams) (*tools.Step, error) {
	switch {
	case p.Window == "" && p.PID != 0:
		p.Window = strconv.Itoa(p.PID)
	case p.Window == "" && p.Action == "focus" && p.Workspace+p.Monitor != "":
		// Models that have not loaded the workspace tool switch with this one.
		return d.planWorkspace(ctx, c, workspaceParams{Action: p.Action, Workspace: p.Workspace, Monitor: p.Monitor})
	}
	w, err := Find(ctx, d.hypr, d.apps, p.Window)
	if err != nil {
		return nil, err
	}
	if p.PID != 0 && p.PID != w.PID {
		return nil, fmt.Errorf("that window belongs to pid %d, not %d; list the windows again", w.PID, p.PID)
	}
	name := d.label(w)
	step := &tools.Step{Action: gate.Action{Effect: gate.Reversible, Target: classOf(w), Args: []string{p.Action}}}
	var want placement
	switch p.Action {
	case "focus":
		step.Summary = "Focus " + name
		step.Run = func(ctx context.Context) (*tools.Result, error) { return d.focus(ctx, refOf(w)) }
		return step, nil
	case "close":
		step.Effect, step.Summary, step.Reason = gate.Consequential, "Close "+name, "unsaved work in it may be lost"
		step.Detail = fmt.Sprintf("%s, on workspace %s", cmp.Or(titleOf(w), name), nameOf(w.Workspace))
		step.Scope = &gate.Scope{Key: "close:" + w.Class, Words: "close windows of " + name}
		step.Run = func(ctx context.Context) (*tools.Result, error) {
			return &tools.Result{Data: map[string]any{"closed": w.Address, "class": classOf(w)}}, d.close(ctx, refOf(w))
		}
		return step, nil
	case "tile":
		step.Summary, want = "Tile "+name, placement{Floating: new(false), Mode: new(hypr.Windowed)}
	case "fullscreen":
		step.Summary, want = "Make "+name+" fullscreen", placement{Mode: new(hypr.Fullscreen)}
	case "unfullscreen":
		step.Summary, want = "Take "+name+" out of fullscreen", placement{Mode: new(hypr.Windowed)}
	default:
		var where string
		if want, where, err = d.destination(ctx, w, p); err != nil {
			return nil, err
		}
		step.Summary = map[string]string{"move": "Move ", "resize": "Resize ", "float": "Float "}[p.Action] + name + where
	}
	step.Run = func(ctx context.Context) (*tools.Result, error) { return d.rearrange(ctx, refOf(w), name, want) }
	return step, nil
}

// destination resolves the parameters of move, resize and float, which may be
// combined, and puts them in words.
func (d *Desk) destination(ctx context.Context, w hypr.Window, p windowParams) (want placement, words string, err error) {
	sent, placed, sized := p.Workspace != "" || p.Monitor != "", p.X != nil || p.Y != nil, p.Width != 0 || p.Height != 0
	switch {
	case p.Action == "move" && !sent && !placed:
		return want, "", errors.New("move needs a workspace, a monitor, or x and y")
	case p.Action == "resize" && !sized:
		return want, "", errors.New("resize needs a width or a height")
	}
	now, err := d.look(ctx)
	if err != nil {
		return want, "", err
	}
	if sent {
		monitor, err := now.monitor(p.Monitor)
		if err != nil {
			return want, "", err
		}
		space := monitor.Active
		words = " to " + monitor.Name
		if p.Workspace != "" {
			if space, err = d.space(ctx, now, p.Workspace, monitor); err != nil {
				return want, "", err
			}
			words = " to workspace " + nameOf(space)
		}
		want.Workspace = &space
		if p.Monitor != "" {
			if on := now.monitorOf(space); on != "" && on != monitor.Name {
				return want, "", fmt.Errorf("workspace %s is on %s; leave out the monitor, or move the workspace", nameOf(space), on)
			}
			want.Monitor = monitor.Name
		}
	}
	if sized {
		want.Size = &[2]int{cmp.Or(p.Width, w.Size[0]), cmp.Or(p.Height, w.Size[1])}
		if slices.Min(want.Size[:]) < minSide || slices.Max(want.Size[:]) > maxSide {
			return want, "", fmt.Errorf("width and height are in pixels, from %d to %d", minSide, maxSide)
		}
		words += fmt.Sprintf(" to %dx%d", want.Size[0], want.Size[1])
	}
	if placed {
		want.At = &[2]int{*cmp.Or(p.X, &w.At[0]), *cmp.Or(p.Y, &w.At[1])}
		corner := image.Pt(want.At[0], want.At[1])
		if !slices.ContainsFunc(now.monitors, func(m hypr.Monitor) bool { return corner.In(m.Rect()) }) {
			return want, "", fmt.Errorf("%d,%d is on no monitor", corner.X, corner.Y)
		}
		words += fmt.Sprintf(" at %d,%d", corner.X, corner.Y)
	}
	// The layout decides where a tiled window is, and how large.
	if sized || placed || p.Action == "float" {
		want.Floating, want.Mode = new(true), new(hypr.Windowed)
	}
	return want, words, nil
}

func (d *Desk) focus(ctx context.Context, r ref) (*tools.Result, error) {
	if _, err := d.current(ctx, r); err != nil {
		return nil, err
	}
	return d.changeView(ctx, func(*snapshot) []hypr.Command { return []hypr.Command{hypr.Focus(r.Address)} },
		func(now *snapshot) (any, bool) {
			if now.active == nil || !r.is(*now.active) {
				return nil, false
			}
			return map[string]any{"focused": briefOf(*now.active)}, true
		})
}

func (d *Desk) close(ctx context.Context, r ref) error {
	before, err := d.hypr.Windows(ctx)
	if !slices.ContainsFunc(before, r.is) {
		return cmp.Or(err, errGone)
	}
	if err := d.hypr.Do(ctx, hypr.Close(r.Address)); err != nil {
		return err
	}
	var open bool
	_, err = d.hypr.Until(ctx, closeWait, func() (bool, error) {
		windows, err := d.hypr.Windows(ctx)
		open = slices.ContainsFunc(windows, r.is)
		asks := slices.ContainsFunc(windows, func(w hypr.Window) bool {
			return w.PID == r.PID && !slices.ContainsFunc(before, refOf(w).is)
		})
		return !open || asks, err
	})
	if err == nil && open {
		return &tools.Error{
			Message: "the window stayed open, so it probably holds unsaved work; tell the user, and do not force it",
			Fields:  map[string]any{"still_open": r.Address},
		}
	}
	return err
}
