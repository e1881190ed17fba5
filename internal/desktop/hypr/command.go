package hypr

import (
	"fmt"
	"strconv"
	"strings"
)

// A Command is one dispatch. Hyprland runs it as Lua, so only this file builds
// one, from numbers, checked addresses and escaped strings.
type Command struct {
	lua string
	err error
}

// isAddress reports whether s has the form of a window's address.
func isAddress(s string) bool {
	digits, ok := strings.CutPrefix(s, "0x")
	_, err := strconv.ParseUint(digits, 16, 64)
	return ok && err == nil
}

// quote writes a Lua string. It also escapes what the request's own syntax
// gives a meaning to, such as "/" and ";".
func quote(s string) string {
	var b strings.Builder
	for _, c := range []byte(s) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == ':' || c == '-' {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, `\%03d`, c)
		}
	}
	return `"` + b.String() + `"`
}

func call(dispatcher string, fields ...string) Command {
	return Command{lua: "hl.dsp." + dispatcher + "({" + strings.Join(fields, ", ") + "})"}
}

// onWindow refuses a bad address, for which Hyprland could take the active window.
func onWindow(address, dispatcher string, fields ...string) Command {
	if !isAddress(address) {
		return Command{err: fmt.Errorf("%.40q is not a window's address", address)}
	}
	return call(dispatcher, append(fields, "window="+quote("address:"+address))...)
}

func pair(v [2]int) string { return fmt.Sprintf("x=%d, y=%d", v[0], v[1]) }

// Focus focuses a window, and shows its workspace.
func Focus(address string) Command { return onWindow(address, "focus") }

// Close asks a window to close, which its app may decline.
func Close(address string) Command { return onWindow(address, "window.close") }

// Send moves a window to a workspace. The focus does not follow.
func Send(address string, to Space) Command {
	return onWindow(address, "window.move", "workspace="+quote(to.selector()), "follow=false")
}

// Place moves a floating window's top left corner.
func Place(address string, at [2]int) Command { return onWindow(address, "window.move", pair(at)) }

// Resize sets a floating window's size.
func Resize(address string, size [2]int) Command {
	return onWindow(address, "window.resize", pair(size))
}

// Float floats or tiles a window.
func Float(address string, on bool) Command {
	if on {
		return onWindow(address, "window.float", `action="on"`)
	}
	return onWindow(address, "window.float", `action="off"`)
}

// SetMode takes a window from the mode that it is in to another.
func SetMode(address string, from, to Mode) Command {
	action, mode := `action="set"`, to
	if to == Windowed {
		action, mode = `action="unset"`, from
	}
	if mode == Maximized {
		return onWindow(address, "window.fullscreen", `mode="maximized"`, action)
	}
	return onWindow(address, "window.fullscreen", `mode="fullscreen"`, action)
}

// FocusWorkspace shows a workspace. A new one opens on the focused monitor.
func FocusWorkspace(s Space) Command { return call("focus", "workspace="+quote(s.selector())) }

// FocusMonitor focuses a monitor.
func FocusMonitor(name string) Command { return call("focus", "monitor="+quote(name)) }

// MoveWorkspace moves a workspace to a monitor.
func MoveWorkspace(s Space, monitor string) Command {
	return call("workspace.move", "workspace="+quote(s.selector()), "monitor="+quote(monitor))
}

// ToggleSpecial opens or closes a scratchpad on the focused monitor.
func ToggleSpecial(s Space) Command {
	return Command{lua: "hl.dsp.workspace.toggle_special(" + quote(strings.TrimPrefix(s.Name, "special:")) + ")"}
}

// Only the dwindle layout takes these. Others refuse them.

// SplitRight makes the next window to be tiled go to the right of the focused one.
func SplitRight() Command { return layout("preselect r") }

// Share sets the part, from 0 to 1, that the left window has of the focused window's split.
func Share(left float64) Command { return layout(fmt.Sprintf("splitratio %.3f exact", 2*left)) }

func layout(message string) Command { return Command{lua: "hl.dsp.layout(" + quote(message) + ")"} }
