package capture

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/screen"
	"otomo/internal/sys/text"
)

// A scene is what is on the screen at one moment.
type scene struct {
	monitors []monitor
	// secrets are the areas that may show one. In doubt, an area is among them.
	secrets []image.Rectangle
	// secretOpen says that a secret window exists, on display or not.
	secretOpen bool

	// Only Hyprland fills in these.
	outputs []hypr.Monitor
	windows []hypr.Window
	layers  []hypr.Layer
	focus   string
}

type monitor struct {
	name    string
	area    image.Rectangle
	focused bool
}

func (s *scene) sameSecrets(other *scene) bool {
	within := func(a, b []image.Rectangle) bool {
		return !slices.ContainsFunc(a, func(r image.Rectangle) bool { return !slices.Contains(b, r) })
	}
	return s.secretOpen == other.secretOpen && within(s.secrets, other.secrets) && within(other.secrets, s.secrets)
}

// onScreen trims an area to the monitors that it touches.
func (s *scene) onScreen(area image.Rectangle) (shown image.Rectangle) {
	for _, m := range s.monitors {
		shown = shown.Union(area.Intersect(m.area))
	}
	return shown
}

func (c *camera) survey(ctx context.Context) (*scene, error) {
	locked, err := c.hypr.Locked(ctx)
	switch {
	case errors.Is(err, hypr.ErrAbsent):
		return c.surveySway(ctx)
	case err != nil:
		return nil, err
	case locked:
		return nil, errLocked
	}
	s := &scene{}
	if s.outputs, err = c.hypr.Monitors(ctx); err != nil {
		return nil, err
	}
	if s.windows, err = c.hypr.Windows(ctx); err != nil {
		return nil, err
	}
	if s.layers, err = c.hypr.Layers(ctx); err != nil {
		return nil, err
	}
	if active, err := c.hypr.ActiveWindow(ctx); err != nil {
		return nil, err
	} else if active != nil {
		s.focus = active.Address
	}
	for _, m := range s.outputs {
		s.monitors = append(s.monitors, monitor{m.Name, m.Rect(), m.Focused})
	}
	for _, w := range s.windows {
		if isSecret(w) {
			s.secretOpen = true
			if s.whyUnseen(w) == "" {
				s.secrets = append(s.secrets, w.Rect())
			}
		}
	}
	for _, layer := range s.layers {
		if screen.SecretApp(layer.Namespace) {
			s.secrets, s.secretOpen = append(s.secrets, layer.Rect()), true
		}
	}
	return s, nil
}

func isSecret(w hypr.Window) bool {
	return screen.SecretApp(w.Class) || screen.SecretApp(w.InitialClass) || screen.SecretTitle(w.Title)
}

// whyUnseen says why a window is certainly not drawn, or returns "".
func (s *scene) whyUnseen(w hypr.Window) string {
	switch {
	case !w.Pinned && !s.shows(w.Workspace):
		return "its workspace, " + text.Line(w.Workspace.Name, 64) + ", is not on display"
	case slices.ContainsFunc(s.windows, func(o hypr.Window) bool { return under(w, o) && s.onScreen(w.Rect()).In(o.Rect()) }):
		return "a fullscreen window covers it"
	case w.Hidden || w.Visible != nil && !*w.Visible:
		return "it is behind another window"
	}
	return ""
}

func (s *scene) shows(space hypr.Space) bool {
	return slices.ContainsFunc(s.outputs, func(m hypr.Monitor) bool { return m.Shows(space) })
}

// under reports whether other has taken over the workspace of w.
func under(w, other hypr.Window) bool {
	return other.Mode != hypr.Windowed && !other.Hidden && w.Mode == hypr.Windowed && other.Workspace.Is(w.Workspace) &&
		!w.Pinned && (!w.Floating || !w.OverFullscreen)
}

// depth orders windows from back to front.
func depth(w hypr.Window) (d int) {
	if w.Workspace.Special() {
		d += 4
	}
	switch {
	case w.Pinned:
		return 8
	case w.Mode != hypr.Windowed:
		return d + 1
	case w.Floating:
		return d + 2
	}
	return d
}

// above reports whether w is drawn over other. Hyprland does not tell the order
// of floating windows, but focus raises one.
func above(w, other hypr.Window) bool {
	return under(other, w) || depth(w) > depth(other) || depth(w) == depth(other) && w.Floating && w.Recency < other.Recency
}

// window returns the area of a window, if that is what a picture of it would show.
func (s *scene) window(address string, pid int, reply map[string]any) (image.Rectangle, error) {
	i := slices.IndexFunc(s.windows, func(w hypr.Window) bool { return w.Address == address && w.PID == pid })
	if i < 0 {
		return image.Rectangle{}, errors.New("the window has closed")
	}
	w := s.windows[i]
	if isSecret(w) {
		return image.Rectangle{}, errSecret
	}
	area, why := s.onScreen(w.Rect()), s.whyUnseen(w)
	if why == "" && area.Empty() {
		why = "it is off the screen"
	}
	var covering []string
	for _, o := range s.windows {
		if why == "" && above(o, w) && o.Rect().Overlaps(area) && s.whyUnseen(o) == "" {
			if area.In(o.Rect()) || under(w, o) {
				why = "another window covers it"
			}
			covering = append(covering, screen.Geometry(o.Rect().Intersect(area)))
		}
	}
	if why != "" {
		return area, fmt.Errorf("the window is not visible: %s; focus it first", why)
	}
	if covering != nil {
		reply["covered_by_other_windows"] = covering
	}
	return area, nil
}

func (c *camera) surveySway(ctx context.Context) (*scene, error) {
	root, err := c.screen.SwayTree(ctx)
	if errors.Is(err, screen.ErrNoSway) {
		return nil, fmt.Errorf("cannot tell whether passwords are showing: %w", hypr.ErrAbsent)
	} else if err != nil {
		return nil, err
	}
	s := &scene{}
	for _, output := range root.Tiled {
		m := monitor{name: output.Name, area: output.Rect()}
		output.Walk(func(n screen.Node) {
			m.focused = m.focused || n.Focused
			if screen.SecretApp(n.AppID) || screen.SecretApp(n.X11.Class) || screen.SecretTitle(n.Name) {
				if n.Visible {
					s.secrets = append(s.secrets, n.Rect())
				}
			}
		})
		if output.Name != "__i3" { // the scratchpad
			s.monitors = append(s.monitors, m)
		}
	}
	// Sway lists no layers, but one that has the keyboard leaves no node focused.
	if !slices.ContainsFunc(s.monitors, func(m monitor) bool { return m.focused }) {
		return nil, errors.New("the screen is locked, or an overlay is open that may show passwords")
	}
	return s, nil
}
