package capture

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/screen"
)

// A Viewfinder takes pictures of what the user points at, under the same rules
// about secrets as the tools.
type Viewfinder struct {
	camera *camera
}

// NewViewfinder returns a Viewfinder.
func NewViewfinder(compositor *hypr.Client, display *screen.Screen) *Viewfinder {
	return &Viewfinder{&camera{hypr: compositor, screen: display}}
}

// A View is what can be pointed at, in screen coordinates.
type View struct {
	// Monitors are by name.
	Monitors map[string]image.Rectangle
	// Windows are those on display, from front to back.
	Windows []Pane
}

// A Pane is a window on display. Its App and Title are outside text.
type Pane struct {
	Area            image.Rectangle
	App, Title      string
	PID             int
	Focused, Secret bool
}

// View waits for the layers with some namespaces to leave the screen, and
// returns what is on it then.
func (v *Viewfinder) View(ctx context.Context, gone ...string) (View, error) {
	// Sway has no event for a layer, and the wait is a frame or two.
	const interval, patience = 2 * time.Millisecond, 10 * time.Second
	for start := time.Now(); v.covered(ctx, gone); time.Sleep(interval) {
		if time.Since(start) > patience {
			return View{}, errors.New("a panel or the lock screen is in the way")
		}
	}
	s, err := v.camera.survey(ctx)
	if err != nil {
		return View{}, err
	}
	view := View{Monitors: map[string]image.Rectangle{}, Windows: s.panes()}
	for _, m := range s.monitors {
		view.Monitors[m.name] = m.area
	}
	if s.outputs == nil {
		view.Windows, err = v.swayPanes(ctx)
	}
	return view, err
}

// covered leaves every error for the survey to report.
func (v *Viewfinder) covered(ctx context.Context, namespaces []string) bool {
	layers, err := v.camera.hypr.Layers(ctx)
	if !errors.Is(err, hypr.ErrAbsent) {
		return slices.ContainsFunc(layers, func(l hypr.Layer) bool { return slices.Contains(namespaces, l.Namespace) })
	}
	root, err := v.camera.screen.SwayTree(ctx)
	focused := false
	root.Walk(func(n screen.Node) { focused = focused || n.Focused })
	return err == nil && !focused && ctx.Err() == nil
}

func (s *scene) panes() (panes []Pane) {
	frontFirst := func(a, b hypr.Window) int { return cmp.Or(depth(b)-depth(a), a.Recency-b.Recency) }
	for _, w := range slices.SortedFunc(slices.Values(s.windows), frontFirst) {
		if s.whyUnseen(w) == "" {
			panes = append(panes, Pane{Area: w.Rect(), App: w.Class, Title: w.Title, PID: w.PID, Focused: w.Address == s.focus, Secret: isSecret(w)})
		}
	}
	return panes
}

func (v *Viewfinder) swayPanes(ctx context.Context) (panes []Pane, err error) {
	root, err := v.camera.screen.SwayTree(ctx)
	root.Walk(func(n screen.Node) {
		if app := cmp.Or(n.AppID, n.X11.Class); n.Visible {
			panes = append(panes, Pane{
				Area: n.Rect(), App: app, Title: n.Name, PID: n.PID, Focused: n.Focused,
				Secret: screen.SecretApp(app) || screen.SecretTitle(n.Name),
			})
		}
	})
	slices.Reverse(panes) // the tree has floating windows last, and the top one at the very end
	return panes, err
}

// An Aim is the time in which the user points. It watches the secret windows
// meanwhile, so that the picture need not wait for those that have kept still.
type Aim struct {
	camera *camera
	still  calm
}

// Aim returns an Aim, which watches until ctx ends.
func (v *Viewfinder) Aim(ctx context.Context) *Aim {
	a := &Aim{camera: v.camera}
	go func() {
		defer a.still.forget()
		// However the watch ends, the picture then waits as any other does.
		_, _ = v.camera.hypr.Until(ctx, time.Hour, func() (bool, error) {
			s, err := v.camera.survey(ctx)
			if err == nil {
				a.still.see(s)
			}
			return false, err
		})
	}()
	return a
}

// Shoot takes a picture of an area, and reports whether it blacked out any secret in it.
func (a *Aim) Shoot(ctx context.Context, area image.Rectangle) (_ *screen.Picture, censored bool, _ error) {
	what, err := a.camera.resolve(ctx, subjectParams{Target: "region", Region: screen.Geometry(area)})
	if err != nil {
		return nil, false, err
	}
	taken, err := a.camera.shootWatched(ctx, &a.still, what)
	if err != nil {
		return nil, false, err
	}
	return taken.picture, taken.reply["blacked_out"] != nil, nil
}
