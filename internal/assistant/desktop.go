package assistant

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/media"
	"otomo/internal/desktop/screen"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
)

// The bounds of the desktop context.
const (
	maxApps       = 12
	maxWorkspaces = 12
	maxName       = 80
	maxTitle      = 240
	// lookTime is how long a question waits for a busy compositor. A player has less.
	lookTime = 10 * time.Second
)

type glance struct {
	Active  *activeWindow `json:"active_window,omitempty"`
	Apps    []*openApp    `json:"open_apps,omitempty"`
	Playing []media.Track `json:"playing,omitempty"`
}

type activeWindow struct {
	App       string `json:"app"`
	Title     string `json:"title,omitempty"`
	Workspace string `json:"workspace"`
	Monitor   string `json:"monitor,omitempty"`
}

type openApp struct {
	App        string   `json:"app"`
	Windows    int      `json:"windows"`
	Workspaces []string `json:"workspaces"`
}

// Glance returns a [Deps.Desktop] that tells the active window, the open apps
// and what is playing. It leaves out whatever cannot be had, and other windows' titles.
func Glance(compositor *hypr.Client, bus func() (*dbus.Conn, error)) func(context.Context) string {
	return func(ctx context.Context) string {
		ctx, cancel := context.WithTimeout(ctx, lookTime)
		defer cancel()
		var g glance
		var wg sync.WaitGroup
		wg.Go(func() { g.Active = active(ctx, compositor) })
		wg.Go(func() { g.Playing = playing(ctx, bus) })
		windows, _ := compositor.Windows(ctx)
		g.Apps = openApps(windows)
		wg.Wait()
		if g.Active == nil && g.Apps == nil && len(g.Playing) == 0 {
			return ""
		}
		encoded, _ := json.Marshal(g) // of strings and numbers only
		return string(encoded)
	}
}

func active(ctx context.Context, compositor *hypr.Client) *activeWindow {
	var monitors []hypr.Monitor
	var wg sync.WaitGroup
	wg.Go(func() { monitors, _ = compositor.Monitors(ctx) })
	w, _ := compositor.ActiveWindow(ctx)
	if wg.Wait(); w == nil {
		return nil
	}
	a := &activeWindow{App: text.Line(w.Class, maxName), Workspace: text.Line(w.Workspace.Name, maxName)}
	if !screen.SecretApp(w.Class) && !screen.SecretTitle(w.Title) {
		a.Title = title(w.Title)
	}
	if i := slices.IndexFunc(monitors, func(m hypr.Monitor) bool { return m.ID == w.Monitor }); i >= 0 {
		a.Monitor = text.Line(monitors[i].Name, maxName)
	}
	return a
}

// openApps lists the apps used last first, so that the bound drops the least likely.
func openApps(windows []hypr.Window) (apps []*openApp) {
	slices.SortStableFunc(windows, func(a, b hypr.Window) int { return cmp.Compare(a.Recency, b.Recency) })
	for _, w := range windows {
		name := text.Line(w.Class, maxName)
		i := slices.IndexFunc(apps, func(a *openApp) bool { return a.App == name })
		if i < 0 && (len(apps) == maxApps || name == "") {
			continue
		} else if i < 0 {
			i, apps = len(apps), append(apps, &openApp{App: name})
		}
		app, workspace := apps[i], text.Line(w.Workspace.Name, maxName)
		if app.Windows++; len(app.Workspaces) < maxWorkspaces && !slices.Contains(app.Workspaces, workspace) {
			app.Workspaces = append(app.Workspaces, workspace)
		}
	}
	return apps
}

func playing(ctx context.Context, bus func() (*dbus.Conn, error)) []media.Track {
	conn, err := bus()
	if err != nil {
		return nil
	}
	tracks, _ := media.Playing(ctx, conn)
	for i := range tracks {
		tracks[i].Title = title(tracks[i].Title)
	}
	return tracks
}

func title(s string) string { return text.Line(redact.Secrets(text.Cut(s, 4*maxTitle)), maxTitle) }
