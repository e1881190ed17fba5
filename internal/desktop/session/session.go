// Package session finds the user's desktop session. The client that starts the
// daemon may have a stripped environment, or a stale one from tmux or ssh.
package session

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"

	"otomo/internal/desktop/stamp"
	"otomo/internal/sys/xdg"
)

const (
	busAddress = "DBUS_SESSION_BUS_ADDRESS"
	signature  = "HYPRLAND_INSTANCE_SIGNATURE"
	display    = "WAYLAND_DISPLAY"

	systemPath = "/usr/local/bin:/usr/bin:/bin"
)

// A Session is the desktop that the user is logged in to, if there is one.
type Session struct {
	base variables

	mu         sync.Mutex
	environ    []string
	compositor int // its pid, or 0
	sources    *stamp.Set

	busMu   sync.Mutex
	bus     *dbus.Conn
	address string
}

// New returns the session of the login that base belongs to. It does no I/O.
func New(base []string) *Session { return &Session{base: parse(base)} }

// Environ returns the environment for our children: base, completed with the
// desktop's as it is now. The caller must not change its elements.
func (s *Session) Environ() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sources.Changed() || s.compositor != 0 && !alive(s.compositor) {
		s.refresh()
	}
	return s.environ
}

func (s *Session) refresh() {
	env := maps.Clone(s.base)
	s.sources, s.compositor = stamp.New(), 0
	if login := xdg.LoginDir(s.base.get); login != "" {
		env["XDG_RUNTIME_DIR"] = login
		s.sources.Add(login)
		if d := find(login, s.base, s.sources); d != nil {
			s.compositor = d.pid
			env.adopt(d.env)
		}
		if _, err := os.Stat(filepath.Join(login, "bus")); err == nil && env[busAddress] == "" {
			env[busAddress] = "unix:path=" + dbus.EscapeBusAddressValue(filepath.Join(login, "bus"))
		}
	}
	if env["PATH"] == "" {
		env["PATH"] = systemPath
	}
	s.environ = make([]string, 0, len(env))
	for _, name := range slices.Sorted(maps.Keys(env)) {
		s.environ = append(s.environ, name+"="+env[name])
	}
}

type variables map[string]string

func parse(pairs []string) variables {
	env := variables{}
	for _, pair := range pairs {
		if name, value, ok := strings.Cut(pair, "="); ok {
			env[name] = value
		}
	}
	return env
}

func (v variables) get(name string) string { return v[name] }

// adopt takes from a desktop's variables those that say where it is, and the
// preferences that v lacks. The rest may hold the user's keys, and stays behind.
func (v variables) adopt(desktop variables) {
	for _, name := range []string{signature, "SWAYSOCK"} {
		delete(v, name)
	}
	for name, value := range desktop {
		switch {
		case locates(name):
			v[name] = value
		case prefers(name) && v[name] == "":
			v[name] = value
		}
	}
	path := filepath.SplitList(v["PATH"])
	if root := v["OMARCHY_PATH"]; filepath.IsAbs(root) && !slices.Contains(path, filepath.Join(root, "bin")) {
		path = slices.Insert(path, 0, filepath.Join(root, "bin"))
	}
	more := desktop["PATH"]
	if more == "" && v["PATH"] == "" {
		more = systemPath
	}
	for _, dir := range filepath.SplitList(more) {
		if filepath.IsAbs(dir) && !slices.Contains(path, dir) {
			path = append(path, dir)
		}
	}
	v["PATH"] = strings.Join(path, ":")
}

func locates(name string) bool {
	switch name {
	case display, signature, busAddress, "DISPLAY", "XAUTHORITY", "SWAYSOCK", "OMARCHY_PATH", "XDG_CURRENT_DESKTOP":
		return true
	}
	return strings.HasPrefix(name, "XDG_SESSION_")
}

func prefers(name string) bool {
	switch name {
	case "HOME", "USER", "LANG", "LANGUAGE", "TERMINAL", "BROWSER", "EDITOR", "OMARCHY_OCR_LANGS", "OMARCHY_SHELL_IPC_TIMEOUT":
		return true
	}
	return slices.ContainsFunc([]string{"XDG_", "LC_", "QT_", "GDK_", "GTK_", "XCURSOR_", "ELECTRON_OZONE_"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
