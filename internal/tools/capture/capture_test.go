package capture_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"net"
	"os"
	"strings"
	"testing"

	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/desktop/screen"
	"otomo/internal/testenv"
	"otomo/internal/tools/capture"
	"otomo/internal/tools/toolstest"
	"otomo/internal/tools/windows"
)

func newBench(t *testing.T) *toolstest.Bench {
	t.Helper()
	b, _ := newBenchWithHands(t)
	return b
}

// newBenchWithHands has a grim that draws any area in grey, at $SCALE percent.
func newBenchWithHands(t *testing.T) (*toolstest.Bench, *capture.Hands) {
	t.Helper()
	b := toolstest.New(t)
	b.Link("head", "tr", "cat")
	b.Script("grim", `echo "$4" >"$HOME/asked"; size=${4#* }
w=$((${size%x*} * ${SCALE:-100} / 100)) h=$((${size#*x} * ${SCALE:-100} / 100))
printf 'P6\n%d %d\n255\n' $w $h; head -c $((w * h * 3)) /dev/zero | tr '\0' x`)
	compositor, catalog := hypr.New(b.Box.Runner.Getenv), apps.New(b.Box.Runner)
	return b, capture.Register(b.Box, compositor, catalog, screen.New(b.Box.Runner), windows.NewDesk(b.Box, compositor, catalog))
}

func decode(t *testing.T, r toolstest.Reply) image.Image {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(r.PNG))
	testenv.Must(t, err)
	return picture
}

func black(picture image.Image, x, y int) bool { return picture.At(x, y) == color.RGBA{A: 255} }

// vault opens a floating password manager at 100,100 200x200.
func vault(s *hyprtest.State) *hypr.Window {
	w := s.Open("org.keepassxc.KeePassXC", "Vault")
	w.Floating, w.At, w.Size = true, [2]int{100, 100}, [2]int{200, 200}
	return w
}

func TestPixelsMapToScreenCoordinates(t *testing.T) {
	for _, tc := range []struct {
		name, args, percent, asked string
		size                       image.Point
		scale                      float64
	}{
		{"the focused monitor", `{}`, "100", "0,0 1280x800", image.Pt(1280, 800), 1},
		{"shrunk", `{"max_width":640}`, "100", "0,0 1280x800", image.Pt(640, 400), 0.5},
		{"a turned, scaled monitor", `{"monitor":"dp-2"}`, "150", "-720,-100 720x1280", image.Pt(882, 1568), 1.225},
		{"a window", `{"window":"browser"}`, "200", "12,38 622x750", image.Pt(1244, 1500), 2},
		{"a region over the edge", `{"target":"region","region":"1200,700 500x500"}`, "100", "1200,700 80x100", image.Pt(80, 100), 1},
	} {
		t.Run(tc.name, func(t *testing.T) {
			b := newBench(t)
			b.Env = append(b.Env, "SCALE="+tc.percent)
			hyprtest.Start(b.Bin).Edit(func(s *hyprtest.State) {
				s.Plug(hypr.Monitor{Name: "DP-2", X: -720, Y: -100, Width: 1920, Height: 1080, Scale: 1.5, Transform: 3, Active: hypr.Numbered(11)})
			})
			r := b.OK("omarchy_screenshot", tc.args)
			asked, _ := os.ReadFile(b.Home + "/asked")
			if size := decode(t, r).Bounds().Size(); string(asked) != tc.asked+"\n" || size != tc.size || r.Fields["scale"] != tc.scale {
				t.Errorf("asked for %s, got %v and %s", asked, size, r.JSON)
			}
			testenv.Contains(t, r.JSON, `"origin":[`+strings.Fields(tc.asked)[0]+`]`)
			testenv.Contains(t, r.JSON, `"untrusted"`)
		})
	}
}

func TestPicturesThatAreRefused(t *testing.T) {
	const browser = `{"window":"browser"}`
	for _, tc := range []struct {
		name, args, want string
		setup            func(*hyprtest.State)
	}{
		{"a hidden workspace", `{"window":"nautilus"}`, "not on display", func(*hyprtest.State) {}},
		{"a closed scratchpad", browser, "not on display", func(s *hyprtest.State) { s.Windows[0].Workspace = hypr.Space{Name: "special:x"} }},
		{"a hidden group member", browser, "behind another", func(s *hyprtest.State) { s.Windows[0].Hidden = true }},
		{"an invisible group member", browser, "behind another", func(s *hyprtest.State) { s.Windows[0].Visible = new(false) }},
		{"under a fullscreen window", browser, "fullscreen", func(s *hyprtest.State) {
			s.Windows[1].Mode, s.Windows[1].At, s.Windows[1].Size = hypr.Fullscreen, [2]int{}, [2]int{1280, 800}
		}},
		{"under a scratchpad", browser, "covers it", func(s *hyprtest.State) {
			s.Monitors[0].Special = hypr.Space{Name: "special:x"}
			s.Windows[1].Workspace, s.Windows[1].At = s.Monitors[0].Special, s.Windows[0].At
		}},
		{"scrolled off the screen", browser, "off the screen", func(s *hyprtest.State) { s.Windows[0].At[0] = 2000 }},
		{"a locked screen", `{}`, "locked", func(s *hyprtest.State) { s.Locked = true }},
		{"a password manager", `{"target":"window"}`, "passwords", func(s *hyprtest.State) { vault(s) }},
		{"a region inside one", `{"region":"120,120 50x50"}`, "passwords", func(s *hyprtest.State) { vault(s) }},
		{"the clipboard's history", `{}`, "passwords", func(s *hyprtest.State) {
			s.Layers = []hypr.Layer{{Namespace: "omarchy-clipboard", Width: 1280, Height: 800}}
		}},
		{"a region on no monitor", `{"region":"5000,0 10x10"}`, "no monitor", func(*hyprtest.State) {}},
		{"a malformed region", `{"region":"0,0 10x10 -o"}`, "is written", func(*hyprtest.State) {}},
		{"two targets", `{"window":"browser","region":"0,0 9x9"}`, "only one", func(*hyprtest.State) {}},
		{"a mistyped monitor", `{"monitor":"eDP1"}`, `"did_you_mean":["eDP-1"]`, func(*hyprtest.State) {}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			b := newBench(t)
			hyprtest.Start(b.Bin).Edit(tc.setup)
			for _, tool := range []string{"omarchy_screenshot", "omarchy_screen_text"} {
				testenv.Contains(t, b.Call(tool, tc.args).JSON, tc.want)
			}
			if _, err := os.Stat(b.Home + "/asked"); err == nil {
				t.Error("grim ran")
			}
		})
	}
}

func TestSecretsAreBlackedOutWhereverTheyShow(t *testing.T) {
	fullscreen := func(s *hyprtest.State) {
		s.Windows[0].Mode, s.Windows[0].At, s.Windows[0].Size = hypr.Fullscreen, [2]int{}, [2]int{1280, 800}
	}
	for _, tc := range []struct {
		name  string
		shows bool
		setup func(*hyprtest.State, *hypr.Window)
	}{
		{"on the workspace", true, func(*hyprtest.State, *hypr.Window) {}},
		{"in a browser's tab", true, func(_ *hyprtest.State, w *hypr.Window) {
			w.Class, w.InitialClass, w.Title = "firefox", "firefox", "Vaults | Bitwarden Web vault"
		}},
		{"pinned from another workspace", true, func(_ *hyprtest.State, w *hypr.Window) { w.Workspace, w.Pinned = hypr.Numbered(9), true }},
		{"in an open scratchpad with no id", true, func(s *hyprtest.State, w *hypr.Window) {
			w.Workspace = hypr.Space{Name: "special:x"}
			s.Monitors[0].Special = w.Workspace
		}},
		{"over a fullscreen window", true, func(s *hyprtest.State, w *hypr.Window) { fullscreen(s); w.OverFullscreen = true }},
		{"under a fullscreen window", false, func(s *hyprtest.State, _ *hypr.Window) { fullscreen(s) }},
		{"in a closed scratchpad with no id", false, func(_ *hyprtest.State, w *hypr.Window) { w.Workspace = hypr.Space{Name: "special:x"} }},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t)
			b.Env = append(b.Env, "SCALE=125")
			hyprtest.Start(b.Bin).Edit(func(s *hyprtest.State) { tc.setup(s, vault(s)) })
			picture := decode(t, b.OK("omarchy_screenshot", `{"max_width":1280}`))
			if black(picture, 100, 100) != tc.shows || black(picture, 299, 299) != tc.shows || black(picture, 310, 310) {
				t.Error("the wrong pixels are black")
			}
		})
	}
}

func TestASecretThatOpensDuringTheShotIsNotShown(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	hyprtest.Start(b.Bin).Before(func(_ string, s *hyprtest.State) {
		if _, err := os.Stat(b.Home + "/asked"); err == nil && len(s.Windows) == 3 {
			vault(s)
		}
	})
	if !black(decode(t, b.OK("omarchy_screenshot", `{}`)), 150, 150) {
		t.Error("it shows")
	}
}

func TestOCRNeverGetsASecretsPixels(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.Env = append(b.Env, "SCALE=200", "OMARCHY_OCR_LANGS=deu")
	b.Script("tesseract", `cat >"$HOME/seen"; printf 'in %s\033\n' "$6"`)
	hyprtest.Start(b.Bin).Edit(func(s *hyprtest.State) { vault(s) })
	testenv.Contains(t, b.OK("omarchy_screen_text", `{"region":"0,0 200x200"}`).JSON, `"text":"in deu"`)
	if seen, _ := os.ReadFile(b.Home + "/seen"); seen[len(seen)-1] != 0 || seen[100] != 'x' {
		t.Error("the wrong pixels are black")
	}
	testenv.Contains(t, b.Call("omarchy_screen_text", `{"lang":"../eng"}`).JSON, "lang must be")
}

func TestWithoutHyprlandOnlyAKnownScreenIsShown(t *testing.T) {
	b := newBench(t)
	testenv.Contains(t, b.Call("omarchy_screenshot", `{}`).JSON, "cannot tell whether passwords are showing")

	for _, focused := range []bool{true, false} {
		socket := fmt.Sprint(b.Runtime, "/sway-", focused)
		serveSway(t, socket, fmt.Sprintf(`{"nodes":[{"name":"X11-1","rect":{"width":640,"height":400},"nodes":[{"floating_nodes":[
			{"app_id":"Bitwarden","visible":true,"focused":%t,"rect":{"x":100,"y":100,"width":50,"height":50}}]}]}]}`, focused))
		b.Env = append(b.Env, "SWAYSOCK="+socket)
		if r := b.Call("omarchy_screenshot", `{}`); !focused {
			testenv.Contains(t, r.JSON, "an overlay is open")
		} else if picture := decode(t, r); !black(picture, 120, 120) || black(picture, 10, 10) {
			t.Error("the wrong pixels are black")
		}
	}
}

func serveSway(t *testing.T, socket, tree string) {
	t.Helper()
	listener, err := net.Listen("unix", socket)
	testenv.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			header := make([]byte, 14)
			_, _ = io.ReadFull(conn, header)
			binary.NativeEndian.PutUint32(header[6:], uint32(len(tree)))
			_, _ = conn.Write(append(header, tree...))
			conn.Close()
		}
	}()
}
