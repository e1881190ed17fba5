package session

import (
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"otomo/internal/desktop/stamp"
)

// A desktop is a running compositor, and the variables of its clients.
type desktop struct {
	pid int
	env variables
}

// find returns the login's desktop, or nil, and notes in sources what it read.
// Of several it takes the one that base names, else the newest.
func find(login string, base variables, sources *stamp.Set) *desktop {
	key, found := signature, hyprlands(login, sources)
	if len(found) == 0 {
		key, found = display, otherCompositors(login)
	}
	if len(found) == 0 {
		return nil
	}
	d := found[len(found)-1]
	if i := slices.IndexFunc(found, func(d *desktop) bool { return d.env[key] == base[key] }); i >= 0 {
		d = found[i]
	}
	env := environOf(d.pid)
	// A compositor's own display is the one that it is nested in.
	for _, name := range []string{"DISPLAY", signature, "SWAYSOCK"} {
		delete(env, name)
	}
	// The shell has what the compositor's config set, and can be read even when
	// the compositor's capabilities close its own environment.
	shells := filepath.Join(login, "quickshell", "by-pid")
	for _, name := range list(shells, sources) {
		pid, _ := strconv.Atoi(name) // no process has the id 0
		if shell := environOf(pid); shell[key] == d.env[key] {
			maps.Copy(env, shell)
		}
	}
	maps.Copy(env, d.env)
	return &desktop{pid: d.pid, env: env}
}

// hyprlands lists the running instances of Hyprland, the newest last.
func hyprlands(login string, sources *stamp.Set) []*desktop {
	names := list(filepath.Join(login, "hypr"), sources)
	// A signature is commit_time_random.
	slices.SortFunc(names, func(a, b string) int {
		return strings.Compare(a[strings.Index(a, "_")+1:], b[strings.Index(b, "_")+1:])
	})
	var found []*desktop
	for _, name := range names {
		path := filepath.Join(login, "hypr", name, "hyprland.lock")
		sources.Add(path)
		lock, _ := os.ReadFile(path) // an instance without one has exited
		if lines := strings.Fields(string(lock)); len(lines) >= 2 {
			if pid, _ := strconv.Atoi(lines[0]); alive(pid) {
				found = append(found, &desktop{pid, variables{signature: name, display: lines[1]}})
			}
		}
	}
	return found
}

// otherCompositors lists whatever answers on the login's Wayland sockets.
func otherCompositors(login string) []*desktop {
	entries, _ := os.ReadDir(login) // then there are none
	var found []*desktop
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "wayland-") && entry.Type() == os.ModeSocket {
			if pid := listener(filepath.Join(login, entry.Name())); alive(pid) {
				found = append(found, &desktop{pid, variables{display: entry.Name()}})
			}
		}
	}
	return found
}

// listener returns the pid behind a socket, or 0.
func listener(socket string) (pid int) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return 0
	}
	defer conn.Close()
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // it is open
			if peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
				pid = int(peer.Pid)
			}
		})
	}
	return pid
}

func list(dir string, sources *stamp.Set) (names []string) {
	sources.Add(dir)
	entries, _ := os.ReadDir(dir) // most logins lack it
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// alive reports whether a process of ours has this id.
func alive(pid int) bool { return pid > 0 && unix.Kill(pid, 0) == nil }

func environOf(pid int) variables {
	block, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ") // gone or closed: nothing to learn
	return parse(strings.Split(string(block), "\x00"))
}
