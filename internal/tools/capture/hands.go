package capture

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/input"
	"otomo/internal/gate"
	"otomo/internal/sys/await"
	"otomo/internal/tools"
	"otomo/internal/tools/windows"
)

const (
	maxTyped   = 10_000
	maxNotches = 30
	// panelWait is how long the panel has to get out of the way after a card.
	panelWait = 15 * time.Second
)

// Hands are the tools that click and type on what a screenshot showed.
type Hands struct {
	// Changed is called when [Hands.Active] may have changed.
	Changed func()

	*camera
	desk    *windows.Desk
	devices *input.Devices

	mu    sync.Mutex
	turns map[string]bool
}

// Active reports whether a turn that has used the hands is still going on.
func (h *Hands) Active() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.turns) > 0
}

// show keeps the hands active until a turn's context ends.
func (h *Hands) show(ctx context.Context, turn string) {
	h.mu.Lock()
	known := h.turns[turn]
	h.turns[turn] = true
	h.mu.Unlock()
	if known {
		return
	}
	h.Changed()
	context.AfterFunc(ctx, func() {
		h.mu.Lock()
		delete(h.turns, turn)
		h.mu.Unlock()
		h.Changed()
	})
}

func (c *camera) addHands(desk *windows.Desk) *Hands {
	h := &Hands{Changed: func() {}, camera: c, desk: desk, devices: input.New(c.box.Runner.Getenv), turns: map[string]bool{}}
	tool := func(name, does string) tools.Tool {
		return tools.Tool{Name: name, Description: does + " Returns a new screenshot.", Family: tools.Screen, Hints: tools.Destructive, Private: true}
	}
	tools.Add(c.box, tool("click", "Click at a pixel of the latest screenshot."), h.planClick)
	tools.Add(c.box, tool("scroll", "Scroll at a pixel of the latest screenshot."), h.planScroll)
	tools.Add(c.box, tool("type_text", "Type into the focused window. A line break presses Enter."), h.planType)
	tools.Add(c.box, tool("press_key", "Press one key or chord in the focused window."), h.planPress)
	return h
}

type frameParams struct {
	Frame int `json:"frame" desc:"From the latest screenshot; good for one action"`
}

type pixelParams struct {
	frameParams
	X int `json:"x"`
	Y int `json:"y"`
}

type clickParams struct {
	pixelParams
	Button string `json:"button,omitempty" enum:"left,right,middle" default:"left"`
	Double bool   `json:"double,omitempty"`
}

func (h *Hands) planClick(ctx context.Context, c *gate.Caller, p clickParams) (*tools.Step, error) {
	button := map[string]input.Button{"left": input.Left, "right": input.Right, "middle": input.Middle}[p.Button]
	verb, count := map[string]string{"left": "Click", "right": "Right-click", "middle": "Middle-click"}[p.Button], 1
	if p.Double {
		verb, count = verb+" twice", 2
	}
	return h.plan(ctx, c, gesture{frame: p.Frame, pixel: &p.pixelParams, verb: verb, do: func(ctx context.Context, _ func() error) error {
		return h.devices.Click(ctx, button, count)
	}})
}

type scrollParams struct {
	pixelParams
	Direction string `json:"direction" enum:"up,down,left,right"`
	Notches   int    `json:"notches,omitempty" default:"3" desc:"1 to 30"`
}

func (h *Hands) planScroll(ctx context.Context, c *gate.Caller, p scrollParams) (*tools.Step, error) {
	if p.Notches < 1 || p.Notches > maxNotches {
		return nil, fmt.Errorf("notches must be from 1 to %d, not %d", maxNotches, p.Notches)
	}
	way := map[string]image.Point{"up": {Y: -1}, "down": {Y: 1}, "left": {X: -1}, "right": {X: 1}}[p.Direction]
	return h.plan(ctx, c, gesture{frame: p.Frame, pixel: &p.pixelParams, verb: "Scroll " + p.Direction, do: func(ctx context.Context, _ func() error) error {
		return h.devices.Scroll(ctx, way.Mul(p.Notches))
	}})
}

type typeParams struct {
	frameParams
	Text string `json:"text"`
}

func (h *Hands) planType(ctx context.Context, c *gate.Caller, p typeParams) (*tools.Step, error) {
	text := strings.ReplaceAll(p.Text, "\r\n", "\n")
	total := utf8.RuneCountInString(text)
	switch {
	case total == 0 || total > maxTyped:
		return nil, fmt.Errorf("the text must have from 1 to %d characters, not %d", maxTyped, total)
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }):
		return nil, errors.New("the text holds a control character; use press_key for keys")
	}
	return h.plan(ctx, c, gesture{frame: p.Frame, verb: "Type text", detail: text, do: func(ctx context.Context, stillThere func() error) error {
		typed := 0
		// Enter may send or open something, so the window is checked again after each.
		for line := range strings.Lines(text) {
			for burst := range input.Bursts(line) {
				err := stillThere()
				if err == nil {
					err = h.devices.Type(ctx, burst)
				}
				if err != nil {
					return fmt.Errorf("stopped after %d of %d characters: %w", typed, total, err)
				}
				typed += utf8.RuneCountInString(burst)
			}
		}
		return nil
	}})
}

type pressParams struct {
	frameParams
	Key string `json:"key" desc:"Such as Enter, Tab, Escape, Down, F5, ctrl+s"`
}

func (h *Hands) planPress(ctx context.Context, c *gate.Caller, p pressParams) (*tools.Step, error) {
	chord, err := input.ParseChord(p.Key)
	if err != nil {
		return nil, err
	}
	return h.plan(ctx, c, gesture{frame: p.Frame, verb: "Press " + strings.TrimSpace(p.Key), do: func(ctx context.Context, _ func() error) error {
		return h.devices.Press(ctx, chord)
	}})
}

// A gesture is one thing that the hands do: at a pixel, or without one on the keyboard.
type gesture struct {
	frame        int
	pixel        *pixelParams
	verb, detail string
	// do may call stillThere to learn whether the same window would get more input.
	do func(ctx context.Context, stillThere func() error) error
}

func (h *Hands) plan(ctx context.Context, c *gate.Caller, g gesture) (*tools.Step, error) {
	f, err := h.frames.find(c.Name, g.frame)
	if err != nil {
		return nil, err
	} else if f.scene.outputs == nil {
		return nil, hypr.ErrAbsent
	}
	var at *image.Point
	if g.pixel != nil {
		point, err := f.locate(g.pixel.X, g.pixel.Y)
		if err != nil {
			return nil, err
		}
		at = &point
	}
	window, err := f.scene.recipient(at)
	if err != nil {
		return nil, err
	}
	if now, err := h.survey(ctx); err != nil {
		return nil, err
	} else if err := now.changedSince(f.scene); err != nil {
		return nil, err
	}

	to := h.desk.RecipientOf(window)
	action := gate.Action{
		Effect: gate.Input, Summary: g.verb + " in " + to.Name, Target: to.Name, Detail: g.detail,
		Reason: "the mouse and keyboard can do whatever you can do in that window",
	}
	if at != nil {
		offset := at.Sub(window.Rect().Min)
		action.Detail = fmt.Sprintf("%d%% across the window, %d%% down", 100*offset.X/window.Size[0], 100*offset.Y/window.Size[1])
	}
	if to.Scope != nil {
		action.Scope = &gate.Scope{Key: "hands:" + window.Class, Words: "click and type in " + to.Name}
	}
	return &tools.Step{Action: action, Run: func(ctx context.Context) (*tools.Result, error) {
		if err := h.frames.spend(f); err != nil {
			return nil, err
		}
		h.show(ctx, c.Turn)
		stillThere := func() error { return h.reaches(ctx, window, at) }
		if err := h.reach(ctx, f, at); err != nil {
			return nil, err
		} else if err := stillThere(); err != nil {
			return nil, err
		} else if err := g.do(ctx, stillThere); err != nil {
			return nil, err
		}
		return h.lookAgain(ctx, c, f)
	}}, nil
}

// reach undoes what answering a card did to the desktop, checks that nothing
// else has changed since a frame, and moves the cursor to any point.
func (h *Hands) reach(ctx context.Context, f *frame, at *image.Point) error {
	if _, err := h.hypr.Until(ctx, panelWait, func() (bool, error) {
		layers, err := h.hypr.Layers(ctx)
		return !slices.ContainsFunc(layers, func(l hypr.Layer) bool { return l.Namespace == panelLayer && l.Width*l.Height > 1 }), err
	}); err != nil {
		return err
	}
	now, err := h.survey(ctx)
	if err != nil {
		return err
	}
	// A window that has opened meanwhile keeps the focus.
	isNew := !slices.ContainsFunc(f.scene.windows, func(w hypr.Window) bool { return w.Address == now.focus })
	if now.focus != f.scene.focus && f.scene.focus != "" && !isNew {
		if err := h.hypr.Do(ctx, hypr.Focus(f.scene.focus)); err != nil {
			return err
		}
		if now, err = h.survey(ctx); err != nil {
			return err
		}
	}
	if err := now.changedSince(f.scene); err != nil || at == nil {
		return err
	}
	return h.hypr.MoveCursor(ctx, *at)
}

// reaches returns nil if input would go to a window.
func (h *Hands) reaches(ctx context.Context, window hypr.Window, at *image.Point) error {
	now, err := h.survey(ctx)
	if err != nil {
		return err
	}
	got, err := now.recipient(at)
	if err == nil && (got.Address != window.Address || got.PID != window.PID) {
		return errors.New("another window would get the input; take a new screenshot")
	}
	return err
}

// lookAgain takes the picture that a frame was, or if its window has gone, the screen.
func (h *Hands) lookAgain(ctx context.Context, c *gate.Caller, f *frame) (*tools.Result, error) {
	if err := await.Sleep(ctx, animation); err != nil {
		return nil, err
	}
	result, err := h.screenshot(ctx, c, f.subject, f.side)
	if err != nil {
		result, err = h.screenshot(ctx, c, wholeMonitor("screen", ""), f.side)
	}
	if err != nil {
		// The input has happened, and a failure would have it repeated.
		return &tools.Result{Data: map[string]any{"done": true, "no_screenshot": err.Error()}}, nil
	}
	return result, nil
}
