package bench

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
	"otomo/test/product"
)

// A shell is a fresh Omarchy shell, whose Wayland traffic tells when it draws.
type shell struct {
	pid            int
	clicks, frames chan time.Time
}

func inDesktop(b *testing.B, script string) {
	if out, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func restartShell(b *testing.B) *shell {
	inDesktop(b, `quickshell kill -p "$OMARCHY_PATH/shell"; sleep 1`)
	cmd := exec.Command("quickshell", "-n", "-p", os.Getenv("OMARCHY_PATH")+"/shell")
	cmd.Env = append(os.Environ(), "WAYLAND_DEBUG=client", "NO_COLOR=1")
	traffic, err := cmd.StderrPipe()
	testenv.Must(b, err)
	testenv.Must(b, cmd.Start())
	s := &shell{cmd.Process.Pid, make(chan time.Time, 1000), make(chan time.Time, 100_000)}
	go func() {
		var panel string // its surface, as "wl_surface#12"
		for lines := bufio.NewScanner(traffic); lines.Scan(); {
			switch line := lines.Text(); {
			case strings.Contains(line, ".button(") && strings.HasSuffix(line, ", 0)"):
				s.clicks <- time.Now()
			case strings.Contains(line, "omarchy-keyboard-panel"):
				panel = strings.Split(line, ", ")[1]
			case panel != "" && strings.Contains(line, panel+".attach(wl_buffer"):
				s.frames <- time.Now()
			}
		}
		_ = cmd.Wait() // it ends by being killed
	}()
	time.Sleep(10 * time.Second)
	return s
}

// typicalShell also returns a fresh shell's median size, which varies by tens of MiB from start to start.
func typicalShell(b *testing.B) (s *shell, mib float64) {
	sizes := make([]float64, 5)
	for i := range sizes {
		s = restartShell(b)
		sizes[i] = residentMiB(b, s.pid)
	}
	slices.Sort(sizes)
	return s, sizes[len(sizes)/2]
}

func (s *shell) drawn() (frames []time.Time) {
	for len(s.frames) > 0 {
		frames = append(frames, <-s.frames)
	}
	return frames
}

// open returns the time from a click on the bar's last icon to the panel's first frame.
func (s *shell) open(b *testing.B) time.Duration {
	s.drawn()
	inDesktop(b, "DISPLAY=:0 xdotool mousemove 1258 12 sleep 0.1 click 1")
	clicked := <-s.clicks
	return (<-s.frames).Sub(clicked)
}

func (s *shell) openAndClose(b *testing.B) func(int) time.Duration {
	return func(int) time.Duration {
		defer inDesktop(b, "sleep 0.5; DISPLAY=:0 xdotool key Escape; sleep 0.7")
		return s.open(b)
	}
}

func BenchmarkDesktopPanel(b *testing.B) {
	plugin := filepath.Join(filepath.Dir(binary(b)), "plugin")
	if _, err := os.Stat("/etc/desktop.env"); err != nil {
		b.Skip("this is not the test desktop")
	}
	s, without := typicalShell(b)
	report("shell CPU without the plugin", cpuPercent(b, s.pid), 0, "%")
	median("Omarchy's own display panel opens", 0, 9, s.openAndClose(b))

	o, model := product.New(b, binary(b), os.Environ()), modeltest.Start(b)
	o.UseModel(model.URL)
	inDesktop(b, `cd '`+plugin+`' && git init -q && git add -A && git -c user.name=bench -c user.email=bench@localhost commit -qm plugin
		omarchy plugin add "file://$PWD" --enable --yes`)
	s, with := typicalShell(b)
	report("shell memory added by the closed plugin", with-without, 10, "MiB")
	report("shell CPU with the closed plugin", cpuPercent(b, s.pid), 0, "%")
	median("the panel opens, first time", 0, 1, s.openAndClose(b))
	median("the panel opens", 100, 9, s.openAndClose(b))

	const section = "## Part\n\nSome **bold** words, a [link](https://example.com) and `code`.\n\n- one\n- two\n\n```sh\nls -l\n```\n\n|a|b|\n|-|-|\n|1|2|\n\n"
	model.Script(modeltest.Hang(strings.Repeat(section, 50_000/len(section))))
	client := o.Connect(api.Script, nil)
	s.open(b)
	time.Sleep(time.Second)
	s.drawn()
	mustCall(b, client, api.AskChat, api.ChatQuestion{Text: "at length"})
	// The runner draws without a pause until the turn ends, so any gap is a stall.
	time.Sleep(5 * time.Second)
	frames, gaps := s.drawn(), []time.Duration{0}
	for i := 1; i < len(frames); i++ {
		gaps = append(gaps, frames[i].Sub(frames[i-1]))
	}
	median("longest wait for a frame while 50 KB streams in", 0, 1, func(int) time.Duration { return slices.Max(gaps) })
	mustCall(b, client, api.StopChat, api.None{})
	inDesktop(b, "DISPLAY=:0 xdotool key Escape; sleep 1")
	median("the panel opens on that answer", 100, 5, s.openAndClose(b))
}
