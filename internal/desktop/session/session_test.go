package session

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"otomo/internal/testenv"
)

// idle starts a process that only has an environment, and returns how to end it.
func idle(t testing.TB, env ...string) (pid int, stop func()) {
	t.Helper()
	cmd := exec.Command("/bin/sh", "-c", "echo; read line")
	cmd.Env = append([]string{}, env...) // nil would inherit ours
	in, err := cmd.StdinPipe()
	testenv.Must(t, err)
	out, err := cmd.StdoutPipe()
	testenv.Must(t, err)
	testenv.Must(t, cmd.Start())
	_, err = bufio.NewReader(out).ReadByte()
	testenv.Must(t, err)
	stop = func() { in.Close(); _ = cmd.Wait() }
	t.Cleanup(stop)
	return cmd.Process.Pid, stop
}

// write creates a file in the login's folder, and ages it so that it may be cached.
func write(t testing.TB, bin *testenv.Bin, name, content string) {
	t.Helper()
	path, past := filepath.Join(bin.Runtime, name), time.Now().Add(-time.Minute)
	testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	testenv.Must(t, os.WriteFile(path, []byte(content), 0o600))
	for ; len(path) >= len(bin.Runtime); path = filepath.Dir(path) {
		testenv.Must(t, os.Chtimes(path, past, past))
	}
}

func hyprland(t testing.TB, bin *testenv.Bin, instance, socket string, env ...string) (stop func()) {
	t.Helper()
	pid, stop := idle(t, env...)
	write(t, bin, "hypr/"+instance+"/hyprland.lock", fmt.Sprintf("%d\n%s\n", pid, socket))
	return stop
}

func TestWithoutADesktopNothingIsAdded(t *testing.T) {
	bin := testenv.NewBin(t)
	hyprland(t, bin, "a_1_1", "wayland-1", "PATH=/desktop")()
	s := New(bin.Env)
	if got := s.Environ(); !slices.Equal(got, slices.Sorted(slices.Values(bin.Env))) {
		t.Errorf("got %q", got)
	}
	if _, err := s.Bus(); err == nil {
		t.Error("found a bus")
	}
}

func TestAStaleEnvironmentIsCompleted(t *testing.T) {
	bin := testenv.NewBin(t)
	hyprland(t, bin, "a_2_1", "wayland-2", "PATH=/desktop:relative", "XDG_DATA_DIRS=/flatpak", "LANG=de_DE", "OPENAI_API_KEY=k", "DISPLAY=:9")
	shell, _ := idle(t, signature+"=a_2_1", "OMARCHY_PATH=/omarchy")
	write(t, bin, fmt.Sprint("quickshell/by-pid/", shell), "")
	other, _ := idle(t, signature+"=nested", "OMARCHY_PATH=/wrong")
	write(t, bin, fmt.Sprint("quickshell/by-pid/", other), "")
	write(t, bin, "bus", "")
	got := parse(New(append(bin.Env, signature+"=a_1_1", display+"=wayland-1")).Environ())
	for name, want := range map[string]string{
		signature: "a_2_1", display: "wayland-2", busAddress: "unix:path=" + bin.Runtime + "/bus", "OMARCHY_PATH": "/omarchy",
		"PATH": "/omarchy/bin:" + bin.Dir + ":/desktop", "XDG_DATA_DIRS": "/flatpak", "LANG": "C.UTF-8", "OPENAI_API_KEY": "", "DISPLAY": "",
	} {
		if got[name] != want {
			t.Errorf("%s is %q, want %q", name, got[name], want)
		}
	}
}

func TestTheCompositorIsFollowed(t *testing.T) {
	bin := testenv.NewBin(t)
	s := New(append(bin.Env, signature+"=z_1_1"))
	want := func(instance string) {
		t.Helper()
		if got := parse(s.Environ())[signature]; got != instance {
			t.Errorf("got %q, want %q", got, instance)
		}
	}
	stop := hyprland(t, bin, "z_1_1", "wayland-1")
	hyprland(t, bin, "y_2_1", "wayland-2")
	want("z_1_1")
	stop()
	want("y_2_1")
	hyprland(t, bin, "a_3_1", "wayland-1")
	want("a_3_1")
}

func TestTheBusIsSharedAndReconnects(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Bus()
	s := New(bin.Env)
	defer s.Close()
	first, err := s.Bus()
	testenv.Must(t, err)
	if again, _ := s.Bus(); again != first {
		t.Error("it connected twice")
	}
	first.Close()
	second, err := s.Bus()
	testenv.Must(t, err)
	testenv.Must(t, second.BusObject().Call("org.freedesktop.DBus.GetId", 0).Err)
}

func BenchmarkEnviron(b *testing.B) {
	bin := testenv.NewBin(b)
	hyprland(b, bin, "a_1_1", "wayland-1")
	s := New(bin.Env)
	for b.Loop() {
		s.Environ()
	}
}
