package windows

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/hypr"
)

// A Neighbour is an app's window, beside which the voice window can be docked.
type Neighbour struct {
	// Name is what a person calls it, and Address finds it again.
	Name, Address string

	desk   *Desk
	window ref
}

// isVoice knows the voice window by its title, unless a web page chose that.
func (d *Desk) isVoice(w hypr.Window) bool {
	return w.Title == api.VoiceWindowTitle && !strings.Contains(w.Class, "__") && !fills(d.apps.Now(), w, apps.Browser)
}

// Neighbour returns the window that a name stands for, as [Find] does. For "" it
// is the one on display that was used last, since the voice window may have the focus.
func (d *Desk) Neighbour(ctx context.Context, name string) (*Neighbour, error) {
	now, err := d.look(ctx)
	if err != nil {
		return nil, err
	}
	var w hypr.Window
	if name = strings.TrimSpace(name); name != "" && !strings.EqualFold(name, "active") {
		if w, err = Find(ctx, d.hypr, d.apps, name); err != nil {
			return nil, err
		}
	} else if i := slices.IndexFunc(now.windows, func(w hypr.Window) bool {
		return !d.isVoice(w) && !w.Hidden && now.focusedMonitor().Shows(w.Workspace)
	}); i >= 0 {
		w = now.windows[i]
	}
	switch {
	case w.Address == "" || d.isVoice(w):
		return nil, errors.New("there is no app to dock beside; open one first")
	case w.Pinned:
		return nil, fmt.Errorf("%s is pinned to every workspace; unpin it first", d.label(w))
	}
	return &Neighbour{Name: d.label(w), Address: w.Address, desk: d, window: refOf(w)}, nil
}

// A Docking is the voice window tiled on the right of its neighbour.
type Docking struct {
	*Neighbour
	voice ref
	// back holds what puts each of the two as it was.
	back []restoration
}

// Dock waits for the voice window to open, and tiles it on the right of n, about
// width pixels wide. n gets the focus. If that fails, both are put back.
func (n *Neighbour) Dock(ctx context.Context, width int) (*Docking, error) {
	d := n.desk
	var voice hypr.Window
	opened, err := d.hypr.Until(ctx, launchWait, func() (bool, error) {
		windows, err := d.hypr.Windows(ctx)
		i := slices.IndexFunc(windows, d.isVoice)
		if i >= 0 {
			voice = windows[i]
		}
		return i >= 0, err
	})
	if err != nil {
		return nil, err
	} else if !opened {
		return nil, errors.New("the voice window did not open; see that Otomo's plugin is enabled in the shell")
	}
	app, err := d.current(ctx, n.window)
	if err != nil {
		return nil, err
	}
	k := &Docking{Neighbour: n, voice: refOf(voice)}
	for _, w := range []hypr.Window{voice, app} {
		back := restoration{Window: refOf(w)}
		if w.Mode != hypr.Windowed {
			back.Mode = &w.Mode
		}
		if w.Floating {
			back.Floating, back.At, back.Size = &w.Floating, &w.At, &w.Size
		}
		k.back = append(k.back, back)
	}
	if err := k.tile(ctx, voice, app); err != nil {
		return nil, errors.Join(err, k.Undo(context.WithoutCancel(ctx)))
	}
	k.Resize(ctx, width)
	return k, nil
}

func (k *Docking) tile(ctx context.Context, voice, app hypr.Window) error {
	d := k.desk
	// A window is put beside the focused one as it joins the layout, so it first leaves it.
	if err := d.arrange(ctx, voice, placement{Workspace: &app.Workspace, Floating: new(true), Mode: new(hypr.Windowed)}); err != nil {
		return err
	}
	if err := d.arrange(ctx, app, placement{Floating: new(false), Mode: new(hypr.Windowed)}); err != nil {
		return err
	}
	if err := d.hypr.Do(ctx, hypr.Focus(app.Address)); err != nil {
		return err
	}
	_ = d.hypr.Do(ctx, hypr.SplitRight()) // a layout other than dwindle picks the place itself
	voice, err := d.current(ctx, k.voice)
	if err != nil {
		return err
	}
	if err := d.arrange(ctx, voice, placement{Floating: new(false)}); err != nil {
		return err
	}
	return d.hypr.Do(ctx, hypr.Focus(app.Address))
}

// Resize gives the voice window about width pixels, and at most half of what the
// two share. It does so only where it can without moving the focus or another
// window: in the dwindle layout, with the two side by side and one of them focused.
func (k *Docking) Resize(ctx context.Context, width int) {
	now, err := k.desk.look(ctx)
	if err != nil || now.active == nil || !k.voice.is(*now.active) && !k.window.is(*now.active) {
		return
	}
	i, j := slices.IndexFunc(now.windows, k.window.is), slices.IndexFunc(now.windows, k.voice.is)
	if i < 0 || j < 0 {
		return
	}
	app, voice := now.windows[i].Rect(), now.windows[j].Rect()
	if app.Min.Y == voice.Min.Y && app.Dy() == voice.Dy() && app.Max.X <= voice.Min.X {
		_ = k.desk.hypr.Do(ctx, hypr.Share(max(0.5, 1-float64(width)/float64(app.Union(voice).Dx())))) // only dwindle takes it
	}
}

// Wait returns when either window has closed, or ctx has ended.
func (k *Docking) Wait(ctx context.Context) {
	const forever = 365 * 24 * time.Hour
	_, _ = k.desk.hypr.Until(ctx, forever, func() (bool, error) { // without Hyprland both are gone too
		windows, err := k.desk.hypr.Windows(ctx)
		return !slices.ContainsFunc(windows, k.window.is) || !slices.ContainsFunc(windows, k.voice.is), err
	})
}

// Undo gives whichever of the two was floating or fullscreen its place back, if it is still open.
func (k *Docking) Undo(ctx context.Context) (failure error) {
	for _, back := range k.back {
		w, err := k.desk.current(ctx, back.Window)
		if err == nil {
			err = k.desk.arrange(ctx, w, back.placement)
		}
		if !errors.Is(err, errGone) {
			failure = errors.Join(failure, err)
		}
	}
	return failure
}
