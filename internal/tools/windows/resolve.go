package windows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/hypr"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

const maxWorkspace = 999

// A snapshot is the desktop at one moment.
type snapshot struct {
	monitors   []hypr.Monitor
	workspaces []hypr.Workspace
	// windows has the most recently used first.
	windows []hypr.Window
	active  *hypr.Window
}

func (d *Desk) look(ctx context.Context) (*snapshot, error) {
	var s snapshot
	var err error
	if s.monitors, err = d.hypr.Monitors(ctx); err != nil {
		return nil, err
	}
	if len(s.monitors) == 0 {
		return nil, errors.New("no monitor is switched on")
	}
	if s.workspaces, err = d.hypr.Workspaces(ctx); err != nil {
		return nil, err
	}
	if s.windows, err = d.hypr.Windows(ctx); err != nil {
		return nil, err
	}
	slices.SortStableFunc(s.windows, func(a, b hypr.Window) int { return cmp.Compare(uint(a.Recency), uint(b.Recency)) })
	s.active, err = d.hypr.ActiveWindow(ctx)
	return &s, err
}

func (s *snapshot) focusedMonitor() hypr.Monitor {
	return s.monitors[max(0, slices.IndexFunc(s.monitors, func(m hypr.Monitor) bool { return m.Focused }))]
}

// monitorOf returns the monitor that a workspace is on, or "" if it does not exist.
func (s *snapshot) monitorOf(space hypr.Space) string {
	if i := slices.IndexFunc(s.workspaces, func(w hypr.Workspace) bool { return w.Is(space) }); i >= 0 {
		return s.workspaces[i].Monitor
	}
	return ""
}

// A ref names a window for later. An address alone can pass to a new window.
type ref struct {
	Address string
	PID     int
}

func refOf(w hypr.Window) ref { return ref{w.Address, w.PID} }

func (r ref) is(w hypr.Window) bool { return refOf(w) == r }

var errGone = errors.New("the window has closed")

func (d *Desk) current(ctx context.Context, r ref) (hypr.Window, error) {
	windows, err := d.hypr.Windows(ctx)
	if i := slices.IndexFunc(windows, r.is); i >= 0 {
		return windows[i], nil
	}
	return hypr.Window{}, cmp.Or(err, errGone)
}

// classOf makes a class one short word. An app chooses its own, and replies
// that hold it are not marked as outside text.
func classOf(w hypr.Window) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return '_'
		}
		return r
	}, text.Line(w.Class, 64))
}

func nameOf(s hypr.Space) string { return text.Line(s.Name, 64) }

// label is what a person calls a window.
func (d *Desk) label(w hypr.Window) string {
	if app := d.apps.Now().Owner(w.Class); app != nil {
		return app.Name
	}
	return cmp.Or(classOf(w), "the window")
}

// Find returns the one window that an address, a pid, an app's name or a role
// stands for, or for "" the active one.
func Find(ctx context.Context, compositor *hypr.Client, catalog *apps.Catalog, name string) (hypr.Window, error) {
	if name = strings.TrimSpace(name); name == "" || strings.EqualFold(name, "active") {
		active, err := compositor.ActiveWindow(ctx)
		if active == nil {
			return hypr.Window{}, cmp.Or(err, errors.New("no window has the focus; name one"))
		}
		return *active, nil
	}
	windows, err := compositor.Windows(ctx)
	if err != nil {
		return hypr.Window{}, err
	}
	index := catalog.Now()
	found := matching(index, windows, name)
	switch len(found) {
	case 1:
		return found[0], nil
	case 0:
		var open []string
		for _, w := range windows[:min(len(windows), maxWindows)] {
			open = append(open, classOf(w))
		}
		slices.Sort(open)
		refusal := tools.NotFound("window", name, open)
		refusal.Fields["open"] = slices.Compact(open)
		return hypr.Window{}, refusal
	}
	var candidates []map[string]any
	for _, w := range found[:min(len(found), 20)] {
		candidates = append(candidates, map[string]any{
			"address": w.Address, "class": classOf(w), "workspace": nameOf(w.Workspace), "last_used": w.Recency == 0,
		})
	}
	return hypr.Window{}, &tools.Error{
		Message: fmt.Sprintf("%q fits %d windows; give the address of one", text.Cut(name, 80), len(found)),
		Fields:  map[string]any{"unresolved": "window", "reason": "ambiguous", "candidates": candidates},
	}
}

// matching returns the windows that fit a name in the surest way that any does.
// Titles never count: any page can choose its own.
func matching(index *apps.Index, windows []hypr.Window, name string) []hypr.Window {
	name = strings.ToLower(strings.TrimSpace(name))
	app := index.Lookup(name)
	role, isRole := apps.ParseRole(name)
	owned := func(w hypr.Window) bool { return app != nil && (app.Owns(w.Class) || app.Owns(w.InitialClass)) }
	ways := []func(hypr.Window) bool{
		func(w hypr.Window) bool { return w.Address == name || strconv.Itoa(w.PID) == name },
		func(w hypr.Window) bool { return owned(w) || strings.EqualFold(classOf(w), name) },
		func(w hypr.Window) bool { return isRole && fills(index, w, role) },
		func(w hypr.Window) bool {
			// A web app's class begins with its browser's name.
			class := w.Class
			if strings.Contains(class, "__") {
				_, class, _ = strings.Cut(class, "-")
			}
			if owner := index.Owner(w.Class); owner != nil {
				class += " " + owner.Name
			}
			return !isRole && slices.Contains(strings.FieldsFunc(strings.ToLower(class), func(r rune) bool {
				return !unicode.IsLetter(r) && !unicode.IsDigit(r)
			}), name)
		},
	}
	for _, fits := range ways {
		if found := slices.DeleteFunc(slices.Clone(windows), func(w hypr.Window) bool { return !fits(w) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

func fills(index *apps.Index, w hypr.Window, role apps.Role) bool {
	owner := index.Owner(w.Class)
	return owner != nil && owner.Fills(role) || isTagged(w, role)
}

// Monitors returns the names of the monitors.
func (d *Desk) Monitors(ctx context.Context) (names []string, err error) {
	monitors, err := d.hypr.Monitors(ctx)
	for _, m := range monitors {
		names = append(names, m.Name)
	}
	return names, err
}

// monitor resolves a monitor's name. "" is the focused one.
func (s *snapshot) monitor(name string) (hypr.Monitor, error) {
	if name == "" {
		return s.focusedMonitor(), nil
	}
	var names []string
	for _, m := range s.monitors {
		if strings.EqualFold(m.Name, strings.TrimSpace(name)) {
			return m, nil
		}
		names = append(names, m.Name)
	}
	refusal := tools.NotFound("monitor", name, names)
	refusal.Fields["known"] = names
	return hypr.Monitor{}, refusal
}

// space resolves a workspace's number on a monitor, or its name. Only a number,
// or Omarchy's scratchpad, may be one that does not exist yet.
func (d *Desk) space(ctx context.Context, s *snapshot, name string, on hypr.Monitor) (hypr.Space, error) {
	name = strings.TrimSpace(name)
	if number, err := strconv.Atoi(name); err == nil {
		if number < 1 || number > maxWorkspace || name[0] == '+' {
			return hypr.Space{}, fmt.Errorf("a workspace is a number from 1 to %d, or a name", maxWorkspace)
		}
		return d.hypr.Slot(ctx, number, on.Name)
	}
	var names []string
	for _, w := range append(slices.Clone(s.workspaces), hypr.Workspace{Space: hypr.Space{Name: "special:scratchpad"}}) {
		if strings.EqualFold(w.Name, name) || strings.EqualFold(w.Name, "special:"+name) {
			return w.Space, nil
		}
		names = append(names, nameOf(w.Space))
	}
	return hypr.Space{}, tools.NotFound("workspace", name, names)
}
