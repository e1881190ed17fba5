// Package windows holds the tools for windows, workspaces and apps.
package windows

import (
	"context"
	"fmt"

	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/screen"
	"otomo/internal/gate"
	"otomo/internal/gate/undo"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

// The kinds of undo step.
const (
	undoPlacement = "window.placement"
	undoView      = "window.view"
	undoWorkspace = "workspace.monitor"
	undoLaunch    = tools.UndoAsks + "window.close"
)

const maxWindows = 200

// A Desk acts on windows, for its own tools and for other families.
type Desk struct {
	box  *tools.Box
	hypr *hypr.Client
	apps *apps.Catalog
}

// NewDesk returns the Desk of a compositor.
func NewDesk(box *tools.Box, compositor *hypr.Client, catalog *apps.Catalog) *Desk {
	return &Desk{box: box, hypr: compositor, apps: catalog}
}

// Register adds the tools to a box.
func Register(box *tools.Box, d *Desk) {
	tools.Add(box, tools.Tool{
		Name:        "omarchy_desktop_state",
		Description: "List monitors, workspaces and windows.",
		Family:      tools.Core,
		Hints:       tools.ReadOnly | tools.Idempotent,
	}, d.planState)
	tools.Add(box, tools.Tool{
		Name:        "window",
		Description: "Act on an open window. move takes workspace, monitor or x,y; resize takes width,height.",
		Family:      tools.Core,
		Hints:       tools.Destructive,
	}, d.planWindow)
	tools.Add(box, tools.Tool{
		Name:        "find_apps",
		Description: "Search installed apps and programs by name or purpose.",
		Family:      tools.Core,
		Hints:       tools.ReadOnly | tools.Idempotent,
	}, d.planFind)
	tools.Add(box, tools.Tool{
		Name:        "launch_app",
		Description: "Open an app; returns its window.",
		Family:      tools.Core,
		Hints:       tools.Destructive | tools.OpenWorld,
	}, d.planLaunch)
	tools.Add(box, tools.Tool{
		Name:        "workspace",
		Description: "focus: switch to a workspace or a monitor. move: put a workspace (default: the current one) on a monitor.",
		Family:      tools.Desktop,
		Hints:       tools.Idempotent,
	}, d.planWorkspace)
	tools.Add(box, tools.Tool{
		Name:        "wait_for",
		Description: "Wait until a window opens, closes or changes its title, or the workspace changes. Returns at once if what you name is already so.",
		Family:      tools.Desktop,
		Hints:       tools.ReadOnly,
	}, d.planWait)

	undo.Handle(box.Journal, undoPlacement, d.revertPlacement)
	undo.Handle(box.Journal, undoView, d.revertView)
	undo.Handle(box.Journal, undoWorkspace, d.revertWorkspace)
	undo.Handle(box.Journal, undoLaunch, d.revertLaunch)
}

// A brief describes a window without its title, so it is not outside text.
type brief struct {
	Address    string `json:"address"`
	PID        int    `json:"pid"`
	Class      string `json:"class"`
	Workspace  string `json:"workspace"`
	At         [2]int `json:"at"`
	Size       [2]int `json:"size"`
	Floating   bool   `json:"floating"`
	Fullscreen bool   `json:"fullscreen"`
}

func briefOf(w hypr.Window) brief {
	return brief{w.Address, w.PID, classOf(w), nameOf(w.Workspace), w.At, w.Size, w.Floating, w.Mode != hypr.Windowed}
}

// titleOf leaves out a password manager's title, which names the open entry.
func titleOf(w hypr.Window) string {
	if screen.SecretApp(w.Class) || screen.SecretApp(w.InitialClass) {
		return ""
	}
	return text.Line(w.Title, 240)
}

func (d *Desk) planState(context.Context, *gate.Caller, struct{}) (*tools.Step, error) {
	return &tools.Step{Action: gate.Action{Effect: gate.Read, Summary: "List the windows"}, Run: d.state}, nil
}

func (d *Desk) state(ctx context.Context) (*tools.Result, error) {
	now, err := d.look(ctx)
	if err != nil {
		return nil, err
	}
	type object = map[string]any
	type titled struct {
		brief
		Title   string `json:"title"`
		Monitor string `json:"monitor"`
	}
	monitors, workspaces, windows := []object{}, []object{}, []titled{}
	monitorName := map[int]string{}
	for _, m := range now.monitors {
		monitorName[m.ID] = m.Name
		monitors = append(monitors, object{
			"name": m.Name, "resolution": fmt.Sprintf("%dx%d", m.Width, m.Height), "position": [2]int{m.X, m.Y},
			"size": [2]int{m.Rect().Dx(), m.Rect().Dy()}, "scale": m.Scale, "refresh_hz": int(m.Refresh + 0.5),
			"active_workspace": nameOf(m.Active), "focused": m.Focused,
		})
	}
	for _, s := range now.workspaces {
		workspaces = append(workspaces, object{"id": s.ID, "name": nameOf(s.Space), "monitor": s.Monitor, "windows": s.Windows})
	}
	for _, w := range now.windows[:min(len(now.windows), maxWindows)] {
		windows = append(windows, titled{briefOf(w), titleOf(w), monitorName[w.Monitor]})
	}
	data := object{"monitors": monitors, "workspaces": workspaces, "windows": windows, "focused_window": nil}
	if w := now.active; w != nil {
		data["focused_window"] = object{"address": w.Address, "class": classOf(*w), "title": titleOf(*w), "workspace": nameOf(w.Workspace)}
	}
	if len(now.windows) > maxWindows {
		data["windows_left_out"] = len(now.windows) - maxWindows
	}
	return &tools.Result{Data: data, Outside: true}, nil
}
