package windows

import (
	"context"
	"slices"
	"strings"

	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/screen"
	"otomo/internal/gate"
)

// A Recipient is the window that keys are meant for.
type Recipient struct {
	// Name is what a person calls it.
	Name string
	// Scope is what a grant to type there covers. There is none for a window
	// that can hold a shell or passwords, or that belongs to no known app.
	Scope *gate.Scope

	desk   *Desk
	window ref
}

// Recipient returns the focused window.
func (d *Desk) Recipient(ctx context.Context) (*Recipient, error) {
	w, err := Find(ctx, d.hypr, d.apps, "")
	if err != nil {
		return nil, err
	}
	return d.RecipientOf(w), nil
}

// RecipientOf describes a window that is to get input.
func (d *Desk) RecipientOf(w hypr.Window) *Recipient {
	r := &Recipient{Name: d.label(w), desk: d, window: refOf(w)}
	app := d.apps.Now().Owner(w.Class)
	if app != nil && !app.Terminal && !app.Fills(apps.Terminal) && !app.Fills(apps.Editor) && !isTagged(w, apps.Terminal) && !screen.SecretApp(w.Class) {
		r.Scope = &gate.Scope{Key: "type:" + w.Class, Words: "type into " + r.Name}
	}
	return r
}

// Focus gives the window the keyboard again. To answer a card, the user may
// have gone to a terminal, where the keys would run as a command.
func (r *Recipient) Focus(ctx context.Context) error {
	_, err := r.desk.focus(ctx, r.window)
	return err
}

// isTagged reads Omarchy's tags, such as "terminal*" and "chromium-based-browser*".
func isTagged(w hypr.Window, role apps.Role) bool {
	return slices.ContainsFunc(w.Tags, func(tag string) bool { return strings.HasSuffix(strings.TrimSuffix(tag, "*"), string(role)) })
}
