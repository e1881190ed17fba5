package windows_test

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/testenv"
)

func TestLaunchingAnEntryReturnsItsWindowAndUndoAsksToCloseIt(t *testing.T) {
	d := newDesktop(t)
	d.Install("firefox", "Firefox", "Categories=WebBrowser;")
	d.Script("uwsm-app", `echo "$@" >"$HOME/through"; shift; exec "$@"`)
	looks := 0
	d.Before(func(request string, s *hyprtest.State) {
		if request == "j/clients" {
			if looks++; looks == 2 {
				s.Open("bystander", "")
			}
		}
	})
	r := d.OK("launch_app", `{"app":"browser"}`)
	testenv.Contains(t, r.JSON, `"class":"firefox"`)
	if through, _ := os.ReadFile(d.Home + "/through"); string(through) != "-- firefox\n" || len(d.User.Cards()) > 0 {
		t.Errorf("started as %q, or asked", through)
	}
	address := r.Fields["window"].(map[string]any)["address"].(string)
	d.User.Answer = api.Once
	if d.OK("undo", `{}`); len(d.User.Cards()) != 1 || d.Window(address).Mapped {
		t.Error("undo did not ask, or left the window open")
	}
}

func TestLaunchingARunningAppReturnsTheWindowThatTookFocus(t *testing.T) {
	d := newDesktop(t)
	d.Install("chromium", "Chromium")
	d.Script("chromium", "")
	looks := 0
	d.Before(func(request string, s *hyprtest.State) {
		if request == "j/clients" {
			if looks++; looks == 2 {
				s.Focus = hyprtest.Browser
			}
		}
	})
	testenv.Contains(t, d.OK("launch_app", `{"app":"chromium"}`).JSON, `"already_open":true`, hyprtest.Browser)
	if r := d.Undo(); r.Problem != "" || !d.Window(hyprtest.Browser).Mapped || !strings.HasPrefix(d.picture(), hyprtest.Terminal) {
		t.Errorf("undo said %s and left %s", r.JSON, d.picture())
	}
}

func TestATerminalAppOpensInOne(t *testing.T) {
	d := newDesktop(t)
	d.Install("kitty", "Kitty", "Categories=TerminalEmulator;")
	d.Install("btop", "Activity", "Terminal=true")
	testenv.Contains(t, d.Call("launch_app", `{"app":"activity"}`).JSON, `"missing":"xdg-terminal-exec"`)
	d.Script("xdg-terminal-exec", `exec kitty "$@"`)
	testenv.Contains(t, d.OK("launch_app", `{"app":"activity"}`).JSON, `"address":"0xb4"`)
	if got := d.Window("0xb4").Title; got != "--app-id=org.omarchy.btop -e btop" {
		t.Errorf("the terminal got %q", got)
	}
}

func TestLaunchesThatDoNotRunUnasked(t *testing.T) {
	for _, tc := range [][2]string{
		{`{"app":"Notes","args":["--eval=x"]}`, `"effect":"runs_anything"`},
		{`{"app":"tool"}`, `"effect":"runs_anything"`},
		{`{"app":"Handler"}`, `"effect":"runs_anything"`},
		{`{"app":"sudo","args":["tool"]}`, `"effect":"root"`},
		{`{"app":"omarchy-toggle","args":["hybrid","gpu"]}`, `omarchy_run`},
		{`{"app":"env","args":["omarchy-toggle"]}`, `omarchy_run`},
		{`{"app":"env","args":["banned"]}`, `"rule":"banned"`},
		{`{"app":"Banned Game"}`, `"rule":"banned"`},
		{`{"app":"Notse"}`, `"did_you_mean":["Notes"`},
		{`{"app":"/bin/sh"}`, `"not_found"`},
	} {
		t.Run(tc[0], func(t *testing.T) {
			d := newDesktop(t)
			d.Configure("[policy]\ndeny = [\"banned\"]")
			d.Install("notes", "Notes")
			d.Install("banned", "Banned Game")
			d.Install("Handler", "Handler", "NoDisplay=true")
			for _, name := range []string{"tool", "sudo", "env", "omarchy-toggle"} {
				d.Script(name, "")
			}
			testenv.Contains(t, d.Call("launch_app", tc[0]).JSON, `"error"`, tc[1])
		})
	}
}

func TestApprovedArgumentsArriveAndFailuresAreReported(t *testing.T) {
	d := newDesktop(t)
	d.User.Answer = api.Once
	d.Install("notes", "Notes")
	d.OK("launch_app", `{"app":"notes","args":["a $(b) %f"]}`)
	if title := d.Window("0xb4").Title; title != "a $(b) %f" {
		t.Errorf("the app got %q", title)
	}
	d.Script("broken", "exit 3")
	testenv.Contains(t, d.Call("launch_app", `{"app":"broken"}`).JSON, `"error"`, "status 3")
	want := map[string]any{"apps": []any{map[string]any{"app": "notes", "name": "Notes"}}, "programs": []any{}}
	if got := d.OK("find_apps", `{"query":"note"}`).Fields; !reflect.DeepEqual(got, want) {
		t.Errorf("found %v", got)
	}
}

func TestAnAppOpensItsOwnKindOfDocumentUnasked(t *testing.T) {
	for _, tc := range [][2]string{
		{`{"app":"browser","args":["example.org"]}`, `"class":"firefox"`},
		{`{"app":"files","args":["~/Downloads"]}`, `"class":"thunar"`},
		{`{"app":"editor","args":["Downloads/a.txt"]}`, `"class":"zed"`},
		{`{"app":"browser","args":["https://example.org/?q=secret"]}`, `"consent":"unreachable"`},
		{`{"app":"browser","args":["--load-extension=a.b"]}`, `"effect":"runs_anything"`},
		{`{"app":"browser","args":["~/Downloads/a.txt"]}`, `"effect":"runs_anything"`},
		{`{"app":"files","args":["Downloads/a.txt"]}`, `"effect":"runs_anything"`},
		{`{"app":"editor","args":[".env"]}`, `"consent":"unreachable"`},
		{`{"app":"editor","args":[".config/otomo/config.toml"]}`, `Otomo's own`},
		{`{"app":"otomo","args":["stop"]}`, `Otomo's own`},
	} {
		t.Run(tc[0], func(t *testing.T) {
			d := newDesktop(t)
			d.Install("firefox", "Firefox", "Categories=WebBrowser;")
			d.Install("thunar", "Thunar", "Categories=FileManager;")
			d.Install("zed", "Zed", "Categories=TextEditor;")
			d.Script("otomo", "")
			d.Write("Downloads/a.txt", "")
			d.Write(".env", "")
			testenv.Contains(t, d.Call("launch_app", tc[0]).JSON, tc[1])
		})
	}
}
