// Package origin takes the user back to where a notification came from.
package origin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/hypr"
	"otomo/internal/digest/intake"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/web"
)

// Open focuses the app or opens the page of a source with a name, and says what it did.
func Open(ctx context.Context, runner *proc.Runner, compositor *hypr.Client, name string, target intake.Target) (string, error) {
	page, err := web.ParseURL(target.URL)
	hasPage := err == nil
	// Every web app belongs to the one browser, so only its host tells its window.
	owns := func(w hypr.Window) bool {
		return web.IsFrontPage(page) && strings.Contains(w.Class, "-"+page.Hostname()+"__")
	}
	if !hasPage {
		app := apps.New(runner).Now().Lookup(target.App)
		owns = func(w hypr.Window) bool {
			return target.App != "" && (strings.EqualFold(w.Class, target.App) || app != nil && app.Owns(w.Class))
		}
	}
	windows, _ := compositor.Windows(ctx) // without Hyprland there is none to focus
	slices.SortFunc(windows, func(a, b hypr.Window) int { return a.Recency - b.Recency })
	if i := slices.IndexFunc(windows, owns); i >= 0 {
		if err := compositor.Do(ctx, hypr.Focus(windows[i].Address)); err != nil {
			return "", err
		}
		if active, err := compositor.ActiveWindow(ctx); err != nil || active != nil && active.Address == windows[i].Address {
			return "Focused " + name + ".", err
		}
	}
	if !hasPage {
		return "", fmt.Errorf("this notification has expired: no window of %s was found", name)
	}
	if err := apps.Browse(runner, page.String()); err != nil {
		return "", fmt.Errorf("cannot open %s: %w", page.Host, err)
	}
	return "Opened " + page.Host + ".", nil
}
