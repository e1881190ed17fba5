// Package hyprtest is a stateful stand-in for Hyprland, on real sockets.
package hyprtest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"otomo/internal/desktop/hypr"
	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
)

// The windows that a Server starts with: a browser and a focused terminal on
// workspace 1, and a floating file manager on workspace 2.
const (
	Browser  = "0xb1"
	Terminal = "0xb2"
	Files    = "0xb3"
)

// Monitor is the name of the one monitor that a Server starts with, 1280x800.
const Monitor = "eDP-1"

// firstPID is above the largest that Linux gives out, so no real process is meant.
const firstPID = 1<<22 + 1

// State is everything that a Server knows.
type State struct {
	Monitors []hypr.Monitor
	Windows  []hypr.Window
	Layers   []hypr.Layer
	// Homes gives each workspace's monitor, by name. The default is the first.
	Homes map[string]string
	// Focus is the address of the active window.
	Focus  string
	Cursor image.Point
	Locked bool
	// PerMonitor gives each monitor its own workspaces 1 to 10, as Omarchy 4.5 does.
	PerMonitor bool
	// Unsaved lists the windows that open a dialog instead of closing.
	Unsaved []string
	// Deaf makes every dispatch answer "ok" and do nothing.
	Deaf bool
	// Binds and ConfigErrors are the loaded config's. A test sets them on "reload".
	Binds        []hypr.Bind
	ConfigErrors []string
	// Dispatched holds the Lua of every dispatch.
	Dispatched []string

	// Scrolling makes the layout refuse dwindle's messages.
	Scrolling bool

	opened int
	split  split
}

// A Server answers as Hyprland 0.56 does.
type Server struct {
	bin     *testenv.Bin
	sockets []net.Listener

	mu        sync.Mutex
	state     State
	exited    bool
	listeners []net.Conn
	hook      func(request string, state *State)
}

// Start serves a desktop until the test ends, and adds it to the Bin's environment.
// It also keeps the machine's own apps out of that environment.
func Start(bin *testenv.Bin) *Server {
	t := bin.T()
	t.Helper()
	s := &Server{bin: bin, state: State{
		Monitors: []hypr.Monitor{{Name: Monitor, Width: 1280, Height: 800, Scale: 1, Refresh: 60, Focused: true, Active: hypr.Numbered(1)}},
		Homes:    map[string]string{},
	}}
	browser := s.state.Open("chromium", "Omarchy - Chromium")
	browser.Tags, browser.At = []string{"chromium-based-browser*"}, [2]int{12, 38}
	s.state.Open("foot", "~").Tags = []string{"terminal*"}
	files := s.state.Open("org.gnome.Nautilus", "Home")
	files.Workspace, files.Floating, files.At, files.Size = hypr.Numbered(2), true, [2]int{100, 120}, [2]int{600, 400}
	s.state.focus(Terminal)

	s.listen("test")
	t.Cleanup(s.Exit)
	bin.Env = append(bin.Env, "HYPRLAND_INSTANCE_SIGNATURE=test", "XDG_DATA_DIRS="+bin.Home+"/system/share", "XDG_CONFIG_DIRS="+bin.Home+"/system/xdg")
	return s
}

func (s *Server) listen(instance string) (dir string) {
	t := s.bin.T()
	dir = filepath.Join(s.bin.Runtime, "hypr", instance)
	testenv.Must(t, os.MkdirAll(dir, 0o700))
	for name, serve := range map[string]func(net.Conn){".socket.sock": s.answer, ".socket2.sock": s.subscribe} {
		listener, err := net.Listen("unix", filepath.Join(dir, name))
		testenv.Must(t, err)
		s.sockets = append(s.sockets, listener)
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				serve(conn)
			}
		}()
	}
	return dir
}

// Exit closes the sockets, and every connection to them.
func (s *Server) Exit() {
	s.mu.Lock()
	s.exited = true
	s.mu.Unlock()
	for _, socket := range s.sockets {
		socket.Close()
	}
	s.HangUp()
}

// Restart serves again after [Server.Exit], under a signature that only its lock file tells.
func (s *Server) Restart() {
	// The lock names a process, whose environment is taken for the desktop's.
	s.bin.Script("Hyprland", "echo; read -r line")
	child, err := s.bin.Runner().Start(s.bin.T().Context(), proc.Cmd{Argv: []string{"Hyprland"}})
	testenv.Must(s.bin.T(), err)
	s.bin.T().Cleanup(child.Stop)
	_, err = child.Stdout.Read(make([]byte, 1))
	testenv.Must(s.bin.T(), err)
	s.mu.Lock()
	s.exited = false
	s.mu.Unlock()
	lock := filepath.Join(s.listen(fmt.Sprint("test_", child.PID)), "hyprland.lock")
	testenv.Must(s.bin.T(), os.WriteFile(lock, fmt.Appendf(nil, "%d\nwayland-1\n", child.PID), 0o600))
}

// Edit reads or changes the state, and then wakes whoever waits for events.
func (s *Server) Edit(edit func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(&s.state)
	s.announce()
}

// Window returns a copy of a window, which is the zero Window if it has closed.
func (s *Server) Window(address string) (w hypr.Window) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if open := s.state.Window(address); open != nil {
		w = *open
	}
	return w
}

// Before runs hook ahead of every request, so that a test can change the desktop at an exact moment.
func (s *Server) Before(hook func(request string, state *State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// Install adds a desktop entry, whose program opens a window of the same class, titled with its arguments.
// more holds further lines for the entry.
func (s *Server) Install(class, name string, more ...string) {
	t := s.bin.T()
	t.Helper()
	s.bin.Write(".local/share/applications/"+class+".desktop",
		"[Desktop Entry]\nType=Application\nName="+name+"\nExec="+class+" %U\n"+strings.Join(more, "\n"))
	bell := filepath.Join(s.bin.Runtime, class+".fifo")
	testenv.Must(t, syscall.Mkfifo(bell, 0o600))
	rung, err := os.OpenFile(bell, os.O_RDWR, 0)
	testenv.Must(t, err)
	t.Cleanup(func() { rung.Close() })
	s.bin.Script(class, `echo "$*" >`+bell)
	go func() {
		for args := bufio.NewScanner(rung); args.Scan(); {
			s.Edit(func(state *State) { state.Open(class, args.Text()) })
		}
	}()
}

// HangUp drops everyone who waits for events.
func (s *Server) HangUp() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.listeners {
		conn.Close()
	}
	s.listeners = nil
}

func (s *Server) subscribe(conn net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.exited { // since it was accepted
		conn.Close()
		return
	}
	s.listeners = append(s.listeners, conn)
	// Unlike Hyprland, we may accept a listener after a later change.
	s.announce()
	go func() {
		_, _ = io.Copy(io.Discard, conn) // until it hangs up
		s.mu.Lock()
		defer s.mu.Unlock()
		conn.Close()
		s.listeners = slices.DeleteFunc(s.listeners, func(c net.Conn) bool { return c == conn })
	}()
}

func (s *Server) announce() {
	for _, conn := range s.listeners {
		fmt.Fprintf(conn, "activewindowv2>>%s\n", strings.TrimPrefix(s.state.Focus, "0x"))
	}
}

func (s *Server) answer(conn net.Conn) {
	defer conn.Close()
	raw, _ := io.ReadAll(conn) // a broken request is an unknown one
	request := string(raw)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hook != nil {
		s.hook(request, &s.state)
	}
	var reply string
	switch verb, lua, _ := strings.Cut(request, " "); verb {
	case "dispatch":
		reply = s.state.dispatch(lua)
		s.announce()
	case "reload":
		reply = "ok"
	case "repl":
		reply = s.state.slot(lua)
	default:
		reply = "unknown request"
		if value := s.state.query(request); value != nil {
			encoded, _ := json.Marshal(value) // of plain structs
			reply = string(encoded)
		}
	}
	_, _ = io.WriteString(conn, reply) // the client may have given up
}

func (s *State) query(request string) any {
	switch request {
	case "j/monitors":
		return s.Monitors
	case "j/clients":
		return s.Windows
	case "j/workspaces":
		return s.workspaces()
	case "j/binds":
		return s.Binds
	case "j/configerrors":
		return append([]string{""}, s.ConfigErrors...)
	case "j/cursorpos":
		return map[string]int{"x": s.Cursor.X, "y": s.Cursor.Y}
	case "j/locked":
		return map[string]bool{"locked": s.Locked}
	case "j/layers":
		return map[string]any{Monitor: map[string]any{"levels": map[string]any{"3": s.Layers}}}
	case "j/activewindow":
		if w := s.Window(s.Focus); w != nil {
			return w
		}
		return struct{}{}
	}
	return nil
}
