package hypr

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Space identifies a workspace. Only numbered ones have an id to go by: the
// others' is negative, or null.
type Space struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

// Numbered returns the workspace with a number.
func Numbered(id int) Space { return Space{ID: id, Name: strconv.Itoa(id)} }

// Special reports whether s is a scratchpad, which opens over another workspace.
func (s Space) Special() bool { return s.Name == "special" || strings.HasPrefix(s.Name, "special:") }

// Is reports whether s and other are the same workspace.
func (s Space) Is(other Space) bool { return s.selector() == other.selector() }

func (s Space) selector() string {
	switch {
	case s.ID > 0:
		return strconv.Itoa(s.ID)
	case s.Special():
		return s.Name
	}
	return "name:" + s.Name
}

// A Workspace is a workspace that exists.
type Workspace struct {
	Space
	Monitor string `json:"monitor"`
	Windows int    `json:"windows"`
}

// A Monitor is an output that is switched on.
type Monitor struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	X    int    `json:"x"`
	Y    int    `json:"y"`
	// Width and Height are in pixels, before Scale and Transform.
	Width     int     `json:"width"`
	Height    int     `json:"height"`
	Scale     float64 `json:"scale"`
	Transform int     `json:"transform"`
	Refresh   float64 `json:"refreshRate"`
	Focused   bool    `json:"focused"`
	Active    Space   `json:"activeWorkspace"`
	// Special has no name unless a scratchpad is open.
	Special Space `json:"specialWorkspace"`
}

// Rect is the monitor's area in screen coordinates, which windows also use.
func (m Monitor) Rect() image.Rectangle {
	scale := m.trueScale()
	w, h := int(math.Round(float64(m.Width)/scale)), int(math.Round(float64(m.Height)/scale))
	if m.Transform%2 == 1 {
		w, h = h, w
	}
	return image.Rect(m.X, m.Y, m.X+w, m.Y+h)
}

// trueScale undoes the rounding to two decimals of Hyprland before 0.56.2. A
// scale is in steps of 1/120, and divides both sides without a remainder.
func (m Monitor) trueScale() float64 {
	const steps = 120
	if n := int(math.Round(m.Scale * steps)); n > 0 && m.Width*steps%n == 0 && m.Height*steps%n == 0 {
		return float64(n) / steps
	}
	return m.Scale
}

// Shows reports whether a workspace is on display on the monitor.
func (m Monitor) Shows(s Space) bool { return m.Active.Is(s) || m.Special.Is(s) }

// A Mode says how much of its monitor a window has taken.
type Mode int

// The modes.
const (
	Windowed Mode = iota
	Maximized
	Fullscreen
)

// A Window is an app's window. Its title is outside text.
type Window struct {
	Address      string   `json:"address"`
	PID          int      `json:"pid"`
	Class        string   `json:"class"`
	InitialClass string   `json:"initialClass"`
	Title        string   `json:"title"`
	Tags         []string `json:"tags"`
	Workspace    Space    `json:"workspace"`
	Monitor      int      `json:"monitor"`
	At           [2]int   `json:"at"`
	Size         [2]int   `json:"size"`
	Mapped       bool     `json:"mapped"`
	// Hidden and Visible tell of group members behind another, and swallowed
	// windows. Neither says whether the workspace is on display.
	Hidden         bool  `json:"hidden"`
	Visible        *bool `json:"visible,omitempty"`
	Floating       bool  `json:"floating"`
	Pinned         bool  `json:"pinned"`
	Mode           Mode  `json:"fullscreen"`
	OverFullscreen bool  `json:"allowedOverFullscreen"`
	// Recency is 0 for the window that had the focus last, 1 for the one before.
	Recency int `json:"focusHistoryID"`
}

// Rect is the window's area in screen coordinates.
func (w Window) Rect() image.Rectangle {
	return image.Rect(w.At[0], w.At[1], w.At[0]+w.Size[0], w.At[1]+w.Size[1])
}

// A Layer is a surface that is no window: a bar, a menu, a notification.
type Layer struct {
	Namespace string `json:"namespace"`
	X         int    `json:"x"`
	Y         int    `json:"y"`
	Width     int    `json:"w"`
	Height    int    `json:"h"`

	level int
}

// Above reports whether the layer is drawn over the windows.
func (l Layer) Above() bool { return l.level >= 2 }

// Rect is the layer's area in screen coordinates.
func (l Layer) Rect() image.Rectangle { return image.Rect(l.X, l.Y, l.X+l.Width, l.Y+l.Height) }

// Monitors lists the monitors.
func (c *Client) Monitors(ctx context.Context) ([]Monitor, error) {
	return query[[]Monitor](ctx, c, "monitors")
}

// Workspaces lists the workspaces.
func (c *Client) Workspaces(ctx context.Context) ([]Workspace, error) {
	return query[[]Workspace](ctx, c, "workspaces")
}

// Windows lists the open windows.
func (c *Client) Windows(ctx context.Context) ([]Window, error) {
	windows, err := query[[]Window](ctx, c, "clients")
	return slices.DeleteFunc(windows, func(w Window) bool { return !w.Mapped }), err
}

// ActiveWindow returns the window that has the focus, or nil.
func (c *Client) ActiveWindow(ctx context.Context) (*Window, error) {
	w, err := query[Window](ctx, c, "activewindow")
	if err != nil || w.Address == "" {
		return nil, err
	}
	return &w, nil
}

// Layers lists the layers of every monitor.
func (c *Client) Layers(ctx context.Context) ([]Layer, error) {
	monitors, err := query[map[string]struct{ Levels map[int][]Layer }](ctx, c, "layers")
	var layers []Layer
	for _, monitor := range monitors {
		for level, some := range monitor.Levels {
			for _, layer := range some {
				layer.level = level
				layers = append(layers, layer)
			}
		}
	}
	return layers, err
}

// Locked reports whether the screen is locked.
func (c *Client) Locked(ctx context.Context) (bool, error) {
	state, err := query[struct{ Locked bool }](ctx, c, "locked")
	return state.Locked, err
}

// Slot returns the workspace that the user knows by a number on a monitor. Since
// Omarchy 4.5 each monitor has its own 1 to 10, so the second one's 3 is 13.
func (c *Client) Slot(ctx context.Context, number int, monitor string) (Space, error) {
	const slots = 10
	if number > slots {
		return Numbered(number), nil
	}
	reply, err := c.request(ctx, fmt.Sprintf(
		"repl local w = o and o.workspaces return w and w.enabled ~= false and w.workspace_id and w.workspace_id(hl.get_monitor(%s), %d) or %[2]d",
		quote(monitor), number))
	// A Hyprland that cannot answer is older than those workspaces.
	if id, _ := strconv.Atoi(strings.TrimSpace(string(reply))); id > 0 {
		number = id
	}
	return Numbered(number), err
}
