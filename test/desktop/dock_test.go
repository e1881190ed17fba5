//go:build desktop

package desktop

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"testing"

	"otomo/internal/api"
	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/hypr"
	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
	"otomo/internal/tools"
	"otomo/internal/tools/windows"
	"otomo/test/product"
)

type placed struct {
	Address  string
	Title    string
	At, Size [2]int
	Floating bool
}

// titled asks hyprctl where a window is. It is the zero value if there is none.
func (d *desktop) titled(title string) placed {
	var all []placed
	testenv.Must(d.t, json.Unmarshal([]byte(d.sh("hyprctl", "-j", "clients")), &all))
	if i := slices.IndexFunc(all, func(w placed) bool { return w.Title == title }); i >= 0 {
		return all[i]
	}
	return placed{}
}

func (d *desktop) openTitled(title string) placed {
	cmd := exec.Command("foot", "--title", title, "sleep", "infinity")
	testenv.Must(d.t, cmd.Start())
	d.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	product.Eventually(d.t, title+" opened", func() bool { return d.titled(title).Address != "" })
	return d.titled(title)
}

// A terminal with the voice window's title stands in for it, so that this needs no microphone.
func TestTheVoiceWindowDocksInRealHyprland(t *testing.T) {
	d := newDesktop(t)
	const app, voice = "Notes", api.VoiceWindowTitle
	for i, title := range []string{app, voice} {
		args, _ := json.Marshal(map[string]any{"action": "float", "window": d.openTitled(title).Address, "x": 100 + 600*i, "y": 120, "width": 400, "height": 300})
		d.OK("tool", "call", "window", string(args))
	}
	before := [2]placed{d.titled(app), d.titled(voice)}

	runner := proc.NewRunner(os.Environ)
	desk := windows.NewDesk(&tools.Box{}, hypr.New(runner.Getenv), apps.New(runner))
	neighbour, err := desk.Neighbour(t.Context(), "")
	testenv.Must(t, err)
	docking, err := neighbour.Dock(t.Context(), 360)
	testenv.Must(t, err)
	for _, width := range []int{360, 200} {
		docking.Resize(t.Context(), width)
		const gaps = 30
		left, right := d.titled(app), d.titled(voice)
		if left.Floating || right.Floating || right.At[0] < left.At[0]+left.Size[0] || right.Size[0] < width-gaps || right.Size[0] > width+gaps {
			t.Errorf("for %d pixels, the app is %+v and the voice window %+v", width, left, right)
		}
	}
	testenv.Must(t, docking.Undo(t.Context()))
	if after := [2]placed{d.titled(app), d.titled(voice)}; after != before {
		t.Errorf("they were %+v, and are %+v", before, after)
	}
}
