package bench

import (
	"bufio"
	"fmt"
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

// Where two icons are on the bar.
const displayIcon, otomoIcon = "1231 12", "1258 12"

// A shell is a fresh Omarchy shell, whose Wayland traffic tells when it draws.
type shell struct {
	pid            int
	clicks, frames chan time.Time
	// grabs are when a window asks for the keyboard.
	grabs chan time.Time
}

func inDesktop(b *testing.B, script string) {
	if out, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// restartShell returns once the new one has come to rest.
func restartShell(b *testing.B, env ...string) *shell {
	inDesktop(b, `quickshell kill -p "$OMARCHY_PATH/shell"; sleep 0.5`)
	cmd := exec.Command("quickshell", "-n", "-p", os.Getenv("OMARCHY_PATH")+"/shell")
	cmd.Env = slices.Concat(os.Environ(), env, []string{"WAYLAND_DEBUG=client", "NO_COLOR=1"})
	traffic, err := cmd.StderrPipe()
	testenv.Must(b, err)
	testenv.Must(b, cmd.Start())
	s := &shell{cmd.Process.Pid, make(chan time.Time, 1000), make(chan time.Time, 100_000), make(chan time.Time, 1000)}
	go func() {
		var panel string // its surface, as "wl_surface#12"
		for lines := bufio.NewScanner(traffic); lines.Scan(); {
			switch line := lines.Text(); {
			case strings.Contains(line, ".button(") && strings.HasSuffix(line, ", 0)"):
				s.clicks <- time.Now()
			case strings.Contains(line, ".set_keyboard_interactivity(1)"):
				s.grabs <- time.Now()
			case strings.Contains(line, "omarchy-keyboard-panel"):
				panel = strings.Split(line, ", ")[1]
			case panel != "" && strings.Contains(line, panel+".attach(wl_buffer"):
				s.frames <- time.Now()
			}
		}
		_ = cmd.Wait() // it ends by being killed
	}()
	inDesktop(b, `timeout 30 sh -c 'until omarchy-shell shell ping; do sleep 0.2; done'`)
	for range 30 {
		if busy, _ := s.watch(b, 1500*time.Millisecond); busy < 5*time.Millisecond {
			return s
		}
	}
	b.Fatal("the shell never comes to rest")
	return nil
}

// watch returns how long the shell's main thread ran in a span of time, and how often it woke.
func (s *shell) watch(b *testing.B, span time.Duration) (busy time.Duration, wakings int) {
	read := func() (ran time.Duration, turns int) {
		_, err := fmt.Sscan(proc(b, s.pid, "schedstat"), &ran, new(int64), &turns)
		testenv.Must(b, err)
		return ran, turns
	}
	ranBefore, turnsBefore := read()
	time.Sleep(span)
	ran, turns := read()
	return ran - ranBefore, turns - turnsBefore
}

// restingMiB returns a fresh shell's size. Its allocator is told to return freed
// memory at once, since what it keeps varies by tens of MiB from start to start.
func restingMiB(b *testing.B, what string) float64 {
	s := restartShell(b, "MALLOC_CONF=dirty_decay_ms:0,muzzy_decay_ms:0")
	// Omarchy's own widgets probe and retry for its first dozen seconds, and then one polls every ten.
	time.Sleep(15 * time.Second)
	_, wakings := s.watch(b, 10*time.Second)
	report("times the shell wakes in 10 s "+what, float64(wakings), 0, "")
	return residentMiB(b, s.pid)
}

func (s *shell) drawn() (frames []time.Time) {
	for len(s.frames) > 0 {
		frames = append(frames, <-s.frames)
	}
	return frames
}

// open returns the time from a click on an icon to its panel's first frame.
func (s *shell) open(b *testing.B, icon string) time.Duration {
	s.drawn()
	inDesktop(b, "DISPLAY=:0 xdotool mousemove "+icon+" sleep 0.1 click 1")
	clicked := next(b, s.clicks, "a click")
	return next(b, s.frames, "the panel's first frame").Sub(clicked)
}

func next(b *testing.B, times chan time.Time, what string) (at time.Time) {
	select {
	case at = <-times:
	case <-time.After(20 * time.Second):
		b.Fatal("the shell's traffic never showed", what)
	}
	return at
}

func (s *shell) openAndClose(b *testing.B, icon string) func(int) time.Duration {
	return func(int) time.Duration {
		defer inDesktop(b, "sleep 0.5; DISPLAY=:0 xdotool key Escape; sleep 0.7")
		return s.open(b, icon)
	}
}

func BenchmarkDesktopPanel(b *testing.B) {
	plugin := filepath.Join(filepath.Dir(binary(b)), "plugin")
	if _, err := os.Stat("/etc/desktop.env"); err != nil {
		b.Skip("this is not the test desktop")
	}
	without := restingMiB(b, "without the plugin")
	o, model := product.New(b, binary(b), os.Environ()), modeltest.Start(b)
	o.UseModel(model.URL)
	inDesktop(b, `cd '`+plugin+`' && git init -q && git add -A && git -c user.name=bench -c user.email=bench@localhost commit -qm plugin
		omarchy plugin add "file://$PWD" --enable --yes`)
	report("shell memory added by the closed plugin", restingMiB(b, "with the closed plugin")-without, 10, "MiB")

	s := restartShell(b)
	median("Omarchy's own display panel opens", 0, 5, s.openAndClose(b, displayIcon))
	median("the panel opens, first time", 0, 1, s.openAndClose(b, otomoIcon))
	median("the panel opens", 100, 7, s.openAndClose(b, otomoIcon))

	const section = "## Part\n\nSome **bold** words, a [link](https://example.com) and `code`.\n\n- one\n- two\n\n```sh\nls -l\n```\n\n|a|b|\n|-|-|\n|1|2|\n\n"
	model.Script(modeltest.Hang(strings.Repeat(section, 50_000/len(section))))
	client := o.Connect(api.Script, nil)
	s.open(b, otomoIcon)
	time.Sleep(time.Second)
	s.drawn()
	mustCall(b, client, api.AskChat, api.ChatQuestion{Text: "at length"})
	// The runner draws without a pause until the turn ends, so any gap is a stall.
	time.Sleep(3 * time.Second)
	frames, gaps := s.drawn(), []time.Duration{0}
	for i := 1; i < len(frames); i++ {
		gaps = append(gaps, frames[i].Sub(frames[i-1]))
	}
	median("longest wait for a frame while 50 KB streams in", 0, 1, func(int) time.Duration { return slices.Max(gaps) })
	if len(frames) < 2 || mustCall(b, client, api.ReadChat, api.ChatCursor{}).Count < 1000 {
		b.Fatal("the answer did not stream into a panel that was drawing")
	}
	mustCall(b, client, api.StopChat, api.None{})
	inDesktop(b, "DISPLAY=:0 xdotool key Escape; sleep 1")
	median("the panel opens on that answer", 100, 3, s.openAndClose(b, otomoIcon))
}
