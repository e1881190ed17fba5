package hyprtest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"otomo/internal/desktop/hypr"
)

var (
	callSyntax  = regexp.MustCompile(`^hl\.dsp\.([a-z_.]+)\((?:\{((?:[a-z]+=(?:"[^"]*"|-?\d+|false)(?:, )?)*)\}|("[^"]*"))\)$`)
	fieldSyntax = regexp.MustCompile(`([a-z]+)=("[^"]*"|[^,]+)`)
	slotSyntax  = regexp.MustCompile(`hl\.get_monitor\(("[^"]*")\), (\d+)\)`)
	escape      = regexp.MustCompile(`\\\d{3}`)
)

func unquote(literal string) string {
	return escape.ReplaceAllStringFunc(strings.Trim(literal, `"`), func(digits string) string {
		n, _ := strconv.Atoi(digits[1:])
		return string([]byte{byte(n)})
	})
}

// Window returns the window with an address, or nil.
func (s *State) Window(address string) *hypr.Window {
	if i := slices.IndexFunc(s.Windows, func(w hypr.Window) bool { return w.Address == address }); i >= 0 {
		return &s.Windows[i]
	}
	return nil
}

// Open adds a focused, tiled window on the right half of the current workspace.
func (s *State) Open(class, title string) *hypr.Window {
	s.opened++
	address := fmt.Sprintf("0x%x", 0xb0+s.opened)
	s.Windows = append(s.Windows, hypr.Window{
		Address: address, PID: firstPID + s.opened, Class: class, InitialClass: class, Title: title, Mapped: true,
		Workspace: s.focused().Active, Monitor: s.focused().ID, At: [2]int{646, 38}, Size: [2]int{622, 750}, Recency: len(s.Windows),
	})
	s.focus(address)
	return s.Window(address)
}

// Close removes a window.
func (s *State) Close(address string) {
	s.Windows = slices.DeleteFunc(s.Windows, func(w hypr.Window) bool { return w.Address == address })
	s.refocus()
}

// Plug adds a monitor that shows a workspace of its own.
func (s *State) Plug(m hypr.Monitor) {
	m.ID = len(s.Monitors)
	s.Monitors, s.Homes[m.Active.Name] = append(s.Monitors, m), m.Name
}

func (s *State) monitor(name string) *hypr.Monitor {
	return &s.Monitors[max(0, slices.IndexFunc(s.Monitors, func(m hypr.Monitor) bool { return m.Name == name }))]
}

func (s *State) focused() *hypr.Monitor {
	return &s.Monitors[slices.IndexFunc(s.Monitors, func(m hypr.Monitor) bool { return m.Focused })]
}

func (s *State) workspaces() (all []hypr.Workspace) {
	add := func(space hypr.Space, windows int) {
		if i := slices.IndexFunc(all, func(w hypr.Workspace) bool { return w.Is(space) }); i >= 0 {
			all[i].Windows += windows
		} else if space.Name != "" {
			all = append(all, hypr.Workspace{Space: space, Monitor: s.monitor(s.Homes[space.Name]).Name, Windows: windows})
		}
	}
	for _, m := range s.Monitors {
		add(m.Active, 0)
		add(m.Special, 0)
	}
	for _, w := range s.Windows {
		add(w.Workspace, 1)
	}
	return all
}

// space reads a selector. A workspace that does not exist opens on the focused monitor.
func (s *State) space(selector string) hypr.Space {
	space := hypr.Space{Name: strings.TrimPrefix(selector, "name:")}
	space.ID, _ = strconv.Atoi(selector)
	if !slices.ContainsFunc(s.workspaces(), func(w hypr.Workspace) bool { return w.Is(space) }) {
		s.Homes[space.Name] = s.focused().Name
	}
	return space
}

func (s *State) focusMonitor(name string) {
	for i := range s.Monitors {
		s.Monitors[i].Focused = s.Monitors[i].Name == name
	}
}

func (s *State) show(space hypr.Space) {
	m := s.monitor(s.Homes[space.Name])
	s.focusMonitor(m.Name)
	if space.Special() {
		m.Special = space
	} else {
		m.Active = space
	}
}

func (s *State) focus(address string) {
	w := s.Window(address)
	s.show(w.Workspace)
	for i := range s.Windows {
		if s.Windows[i].Recency < w.Recency {
			s.Windows[i].Recency++
		}
	}
	s.Focus, w.Recency = address, 0
}

// refocus gives the focus to the last used window that the focused monitor shows.
func (s *State) refocus() {
	var last *hypr.Window
	for i, w := range s.Windows {
		if s.focused().Shows(w.Workspace) && (last == nil || w.Recency < last.Recency) {
			last = &s.Windows[i]
		}
	}
	if s.Focus = ""; last != nil {
		s.focus(last.Address)
	}
}

func (s *State) slot(lua string) string {
	parts := slotSyntax.FindStringSubmatch(lua)
	if parts == nil {
		return "error: cannot evaluate that"
	}
	number, _ := strconv.Atoi(parts[2])
	if s.PerMonitor {
		number += 10 * s.monitor(unquote(parts[1])).ID
	}
	return strconv.Itoa(number)
}

func (s *State) dispatch(lua string) string {
	s.Dispatched = append(s.Dispatched, lua)
	parts := callSyntax.FindStringSubmatch(lua)
	if parts == nil {
		return "error: not a call of a dispatcher"
	}
	args := map[string]string{}
	for _, field := range fieldSyntax.FindAllStringSubmatch(parts[2], -1) {
		args[field[1]] = unquote(field[2])
	}
	w := s.Window(strings.TrimPrefix(args["window"], "address:"))
	switch name := parts[1]; {
	case s.Deaf:
	case name == "focus" && w != nil:
		s.focus(w.Address)
		return "ok"
	case name == "focus" && args["window"] != "":
		return "warning: =[C]:-1: hl.focus: window not found"
	case name == "focus" && args["monitor"] != "":
		s.focusMonitor(args["monitor"])
	case name == "focus":
		s.show(s.space(args["workspace"]))
	case name == "workspace.toggle_special":
		if space := s.space("special:" + unquote(parts[3])); s.focused().Special.Is(space) {
			s.focused().Special = hypr.Space{}
		} else {
			s.show(space)
		}
	case name == "cursor.move":
		s.Cursor.X, _ = strconv.Atoi(args["x"])
		s.Cursor.Y, _ = strconv.Atoi(args["y"])
	case name == "layout":
		if refusal := s.layout(unquote(parts[3])); refusal != "" {
			return refusal
		}
	case name == "workspace.move":
		s.moveWorkspace(s.space(args["workspace"]), s.monitor(args["monitor"]))
	case w != nil:
		s.alter(w, name, args)
	}
	s.refocus()
	return "ok"
}

func (s *State) moveWorkspace(space hypr.Space, to *hypr.Monitor) {
	from := s.monitor(s.Homes[space.Name])
	if s.Homes[space.Name] = to.Name; from != to && from.Active.Is(space) {
		free := hypr.Numbered(1)
		for slices.ContainsFunc(s.workspaces(), func(w hypr.Workspace) bool { return w.Is(free) }) {
			free = hypr.Numbered(free.ID + 1)
		}
		from.Active, s.Homes[free.Name] = free, from.Name
		s.show(space)
	}
}

func (s *State) alter(w *hypr.Window, dispatcher string, args map[string]string) {
	var pair [2]int
	pair[0], _ = strconv.Atoi(args["x"])
	pair[1], _ = strconv.Atoi(args["y"])
	free := w.Floating && w.Mode == hypr.Windowed
	switch {
	case dispatcher == "window.close" && slices.Contains(s.Unsaved, w.Address):
		pid := w.PID
		s.Open(w.Class, "Save changes?").PID = pid
	case dispatcher == "window.close":
		s.Close(w.Address)
	case dispatcher == "window.move" && args["workspace"] != "" && !w.Pinned:
		w.Workspace = s.space(args["workspace"])
		w.Monitor = s.monitor(s.Homes[w.Workspace.Name]).ID
	case dispatcher == "window.move" && args["x"] != "" && free:
		w.At = pair
	case dispatcher == "window.resize" && free:
		w.At, w.Size = [2]int{w.At[0] + (w.Size[0]-pair[0])/2, w.At[1] + (w.Size[1]-pair[1])/2}, pair
	case dispatcher == "window.float":
		if w.Floating = args["action"] == "on"; !w.Floating {
			w.At, w.Size = [2]int{646, 38}, [2]int{622, 750}
			s.tileBeside(w)
		}
	case dispatcher == "window.fullscreen" && args["action"] == "unset":
		w.Mode = hypr.Windowed
	case dispatcher == "window.fullscreen":
		w.Mode = map[string]hypr.Mode{"maximized": hypr.Maximized, "fullscreen": hypr.Fullscreen}[args["mode"]]
	}
}
