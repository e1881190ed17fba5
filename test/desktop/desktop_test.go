//go:build desktop

// Package desktop tests the installed binary from inside the vm test desktop,
// against real Hyprland and real Omarchy. Only the model is scripted.
package desktop

import (
	"encoding/json"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
	"otomo/test/product"
)

type desktop struct {
	*product.Otomo
	t     *testing.T
	model *modeltest.Server
}

func newDesktop(t *testing.T) *desktop {
	// These tests change whatever desktop they run on.
	if _, err := os.Stat("/etc/desktop.env"); err != nil {
		t.Fatal("this is not the test desktop; use `make test-desktop`")
	}
	d := &desktop{Otomo: product.New(t, testenv.Need(t, "otomo"), os.Environ()), t: t, model: modeltest.Start(t)}
	d.UseModel(d.model.URL, "server.timeout_ms = 300000", "policy.ask_timeout_s = 300") // emulation is slow
	d.write(".local/share/applications/surf.desktop",
		"[Desktop Entry]\nType=Application\nName=Surf\nCategories=WebBrowser;\nMimeType=x-scheme-handler/https;\nStartupWMClass=surf\nExec=foot --app-id=surf\n")
	t.Cleanup(func() {
		for _, w := range d.windows() {
			d.sh("hyprctl", "dispatch", `hl.dsp.window.kill({window="address:`+w.Address+`"})`)
		}
		product.Eventually(t, "the windows closed", func() bool { return len(d.windows()) == 0 })
	})
	return d
}

func (d *desktop) write(name, content string) {
	path := filepath.Join(d.Dirs.Home, name)
	testenv.Must(d.t, os.MkdirAll(filepath.Dir(path), 0o755))
	testenv.Must(d.t, os.WriteFile(path, []byte(content), 0o644))
}

// sh asks the desktop's own programs, so that Otomo is not its own witness.
func (d *desktop) sh(argv ...string) string {
	d.t.Helper()
	const hyprctlGaveUp = "exit status 6" // after five seconds, which one emulated frame can take
	out, err := exec.Command(argv[0], argv[1:]...).Output()
	for try := 0; try < 10 && argv[0] == "hyprctl" && err != nil && err.Error() == hyprctlGaveUp; try++ {
		out, err = exec.Command(argv[0], argv[1:]...).Output()
	}
	testenv.Must(d.t, err)
	return strings.TrimSpace(string(out))
}

type window struct {
	Address, Class string
	Workspace      struct{ Name string }
}

func (d *desktop) windows() (all []window) {
	testenv.Must(d.t, json.Unmarshal([]byte(d.sh("hyprctl", "-j", "clients")), &all))
	return all
}

// state is the browser's workspace, and the theme.
func (d *desktop) state() string {
	all, workspace := d.windows(), "closed"
	if i := slices.IndexFunc(all, func(w window) bool { return w.Class == "surf" }); i >= 0 {
		workspace = all[i].Workspace.Name
	}
	return workspace + ", " + d.sh("omarchy", "theme", "current")
}

func (d *desktop) expect(want string) {
	d.t.Helper()
	if got := d.state(); got != want {
		d.t.Fatalf("the desktop is at %q, not %q\n%s", got, want, d.OK("activity"))
	}
}

func (d *desktop) openBrowser() {
	d.OK("tool", "call", "launch_app", `{"app":"Surf"}`)
	product.Eventually(d.t, "the browser opened", func() bool { return strings.HasPrefix(d.state(), "1, ") })
}

func TestOneQuestionActsAsksAndIsUndone(t *testing.T) {
	d := newDesktop(t)
	d.openBrowser()
	before := d.state()
	d.model.Script(modeltest.Calls(
		modeltest.ToolCall{Name: "window", Args: `{"action":"move","window":"browser","workspace":"3"}`},
		modeltest.ToolCall{Name: "omarchy_theme", Args: `{"action":"set","name":"Catppuccin Latte"}`},
		modeltest.ToolCall{Name: "window", Args: `{"action":"close","window":"browser"}`},
	), modeltest.Say("Moved and lightened."))

	term := d.Terminal("ask", "put the browser on workspace 3 and switch to a light theme")
	term.Expect("[N] no: ")
	d.expect("3, Catppuccin Latte")
	term.Type("n\n")
	term.Expect("lightened")
	if term.Wait() != 0 || !strings.Contains(d.model.Requests()[0].Last().Text, `"app":"surf"`) {
		t.Fatalf("%s\n%s", term.Screen(), d.model.Requests()[0].Last().Text)
	}
	d.expect("3, Catppuccin Latte")
	d.OK("undo")
	d.expect(before)

	term = d.Terminal("tool", "call", "window", `{"action":"close","window":"browser"}`)
	term.Expect("[N] no: ")
	term.Type("y\n")
	term.Wait()
	d.expect(strings.Replace(before, "1", "closed", 1))
}

func TestOrdinaryRequestsRaiseNoApproval(t *testing.T) {
	d := newDesktop(t)
	d.write("todo.txt", "buy milk")
	d.openBrowser()
	d.sh("pactl", "load-module", "module-null-sink")
	for _, request := range product.OrdinaryRequests("Foot", "surf") {
		d.model.Script(modeltest.Call(request.Tool, request.Args), modeltest.Say("Done."))
		if steps := product.JSON[api.Answer](d.Otomo, "ask", request.Question).Steps; len(steps) != 1 || steps[0].Problem != "" {
			t.Errorf("%s: %+v", request.Question, steps)
		}
	}
	if volume := d.sh("wpctl", "get-volume", "@DEFAULT_AUDIO_SINK@"); volume != "Volume: 0.30" {
		t.Error(volume)
	}
	if reminders := d.sh("omarchy", "reminder", "show", "--json"); !strings.Contains(reminders, "Check the oven") {
		t.Error(reminders)
	}
}

func TestAStrippedClientStillReachesTheDesktop(t *testing.T) {
	d := newDesktop(t)
	d.Env = []string{"TERM=dumb"}
	shot := filepath.Join(t.TempDir(), "shot.png")
	d.OK("tool", "call", "omarchy_screenshot", "--image", shot)
	f, err := os.Open(shot)
	testenv.Must(t, err)
	defer f.Close()
	if size, err := png.DecodeConfig(f); err != nil || size.Width != 1280 || size.Height != 800 {
		t.Errorf("%+v, %v", size, err)
	}
	if found := d.OK("tool", "call", "omarchy_search_commands", `{"query":"make the screen warmer","limit":1}`); !strings.Contains(found, "nightlight") {
		t.Error(found)
	}
	d.Fails("needs approval", "tool", "call", "omarchy_run", `{"route":"omarchy system reboot"}`)
	d.Fails("needs root", "tool", "call", "omarchy_run", `{"route":"omarchy toggle","args":["hybrid","gpu"]}`)
}
