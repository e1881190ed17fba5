package windows_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/testenv"
	"otomo/internal/tools"
	"otomo/internal/tools/toolstest"
	"otomo/internal/tools/windows"
)

type desktop struct {
	*toolstest.Bench
	*hyprtest.Server
}

func newDesktop(t *testing.T) desktop {
	t.Helper()
	b := toolstest.New(t)
	d := desktop{b, hyprtest.Start(b.Bin)}
	windows.Register(b.Box, windows.NewDesk(b.Box, hypr.New(b.Box.Runner.Getenv), apps.New(b.Box.Runner)))
	return d
}

func plugSecond(s *hyprtest.State) {
	s.Plug(hypr.Monitor{Name: "DP-2", X: 1280, Width: 3840, Height: 2160, Scale: 2, Active: hypr.Numbered(11)})
}

// picture is all that undo must restore.
func (d desktop) picture() (p string) {
	d.Edit(func(s *hyprtest.State) {
		p = fmt.Sprintln(s.Focus, s.Monitors)
		for _, w := range s.Windows {
			p += fmt.Sprintln(w.Address, w.Workspace, w.Floating, w.Mode, w.Rect())
		}
	})
	return p
}

func (d desktop) dispatched() (lua []string) {
	d.Edit(func(s *hyprtest.State) { lua = s.Dispatched })
	return lua
}

func TestChangesHappenUnaskedAndAreUndone(t *testing.T) {
	for _, tc := range []struct {
		name, tool, args, want string
		setup                  func(*hyprtest.State)
	}{
		{"a role goes to a workspace", "window", `{"action":"move","window":"the browser","workspace":3}`, `"workspace":"3"`, nil},
		{"the active window goes and gets its focus back", "window", `{"action":"move","workspace":"4"}`, `"class":"foot","workspace":"4"`, nil},
		{"a window goes to the scratchpad", "window", `{"action":"move","workspace":"scratchpad"}`, `"special:scratchpad"`, nil},
		{"a window goes to a monitor", "window", `{"action":"move","monitor":"dp-2"}`, `"workspace":"11"`, nil},
		{"3 is the monitor's own 3", "window", `{"action":"move","workspace":"3","monitor":"DP-2"}`, `"workspace":"13"`, func(s *hyprtest.State) { s.PerMonitor = true }},
		{"a position floats a tiled window", "window", `{"action":"move","x":0,"y":40}`, `"at":[0,40],"size":[622,750],"floating":true`, nil},
		{"one side is resized", "window", `{"action":"resize","window":"nautilus","width":800}`, `"size":[800,400]`, nil},
		{"a floating window is tiled", "window", `{"action":"tile","window":"0xB3"}`, `"floating":false`, nil},
		{"a tiled window floats", "window", `{"action":"float"}`, `"floating":true`, nil},
		{"a window goes fullscreen", "window", `{"action":"fullscreen"}`, `"fullscreen":true`, nil},
		{"a maximized window comes back maximized", "window", `{"action":"unfullscreen"}`, `"fullscreen":false`, func(s *hyprtest.State) { s.Window(hyprtest.Terminal).Mode = hypr.Maximized }},
		{"a window on another workspace is focused", "window", `{"action":"focus","window":"nautilus"}`, `"address":"0xb3"`, nil},
		{"an empty workspace is shown", "workspace", `{"workspace":7}`, `"workspace":"7"`, nil},
		{"the scratchpad is shown", "workspace", `{"workspace":"scratchpad"}`, `"special:scratchpad"`, nil},
		{"a monitor is focused", "workspace", `{"monitor":"DP-2"}`, `"monitor":"DP-2"`, nil},
		{"another monitor is switched", "workspace", `{"workspace":"2","monitor":"DP-2"}`, `"workspace":"12"`, func(s *hyprtest.State) { s.PerMonitor = true }},
		{"a workspace changes monitor", "workspace", `{"action":"move","monitor":"DP-2"}`, `"monitor":"DP-2","workspace":"1"`, nil},
	} {
		t.Run(tc.name, func(t *testing.T) {
			d := newDesktop(t)
			d.Edit(plugSecond)
			if tc.setup != nil {
				d.Edit(tc.setup)
			}
			before := d.picture()
			testenv.Contains(t, d.OK(tc.tool, tc.args).JSON, tc.want)
			if d.picture() == before || len(d.User.Cards()) > 0 || d.Caller.Exposed.Load() {
				t.Errorf("it changed nothing, asked, or returned outside text")
			}
			if r := d.Undo(); r.Problem != "" || d.picture() != before {
				t.Errorf("undo said %s and left\n%swant\n%s", r.JSON, d.picture(), before)
			}
		})
	}
}

func TestBadCallsAreRefusedBeforeAnythingIsSent(t *testing.T) {
	for _, tc := range [][3]string{
		{"window", `{"action":"close","window":"chromum"}`, `"did_you_mean":["chromium"]`},
		{"window", `{"action":"focus","window":"terminal"}`, `"reason":"ambiguous"`},
		{"window", `{"action":"focus","window":"secret plans"}`, `"not_found"`},
		{"window", `{"action":"close","window":"0xb1","pid":7}`, `not 7`},
		{"window", `{"action":"move"}`, `needs a workspace`},
		{"window", `{"action":"move","workspace":"0"}`, `from 1 to`},
		{"window", `{"action":"move","workspace":"+1"}`, `from 1 to`},
		{"window", `{"action":"move","workspace":"3\"})--"}`, `"not_found"`},
		{"window", `{"action":"move","monitor":"eDP1"}`, `"did_you_mean":["eDP-1"]`},
		{"window", `{"action":"move","x":9000,"y":0}`, `on no monitor`},
		{"window", `{"action":"resize","width":-5}`, `in pixels`},
		{"workspace", `{}`, `needs a workspace or a monitor`},
		{"workspace", `{"action":"move","workspace":"8","monitor":"eDP-1"}`, `not open`},
		{"wait_for", `{"event":"open","timeout_ms":999999}`, `timeout_ms`},
	} {
		t.Run(tc[1], func(t *testing.T) {
			d := newDesktop(t)
			d.Edit(func(s *hyprtest.State) { s.Open("kitty", "secret plans").Tags = []string{"terminal*"} })
			r := d.Call(tc[0], tc[1])
			testenv.Contains(t, r.JSON, `"error"`, tc[2])
			if sent := d.dispatched(); len(sent) > 0 || strings.Contains(string(r.JSON), "Omarchy - ") {
				t.Errorf("sent %q, replied %s", sent, r.JSON)
			}
		})
	}
}

func TestAnOKThatChangedNothingIsAFailure(t *testing.T) {
	for tool, args := range map[string]string{"window": `{"action":"move","workspace":3}`, "workspace": `{"workspace":3}`} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			d := newDesktop(t)
			d.Edit(func(s *hyprtest.State) { s.Deaf = true })
			if r := d.Call(tool, args); r.Problem == "" || r.Undoable {
				t.Errorf("got %s, undoable %t", r.JSON, r.Undoable)
			}
		})
	}
}

func TestAWebAppIsNotItsBrowser(t *testing.T) {
	d := newDesktop(t)
	d.Edit(func(s *hyprtest.State) {
		s.Open("google-chrome", "")
		s.Open("chrome-web.whatsapp.com__-Default", "")
	})
	testenv.Contains(t, d.OK("window", `{"action":"focus","window":"chrome"}`).JSON, "google-chrome")
	testenv.Contains(t, d.OK("window", `{"action":"focus","window":"WhatsApp"}`).JSON, "whatsapp.com")
}

func TestCloseAsksAndChecksTheWindowAgain(t *testing.T) {
	const closeBrowser = `{"action":"close","window":"browser"}`
	d := newDesktop(t)
	if r := d.Call("window", closeBrowser); r.Refusal == nil || len(d.dispatched()) > 0 {
		t.Fatalf("closed without approval: %s", r.JSON)
	}

	d = newDesktop(t)
	d.User.Answer = api.Once
	d.User.Meanwhile = func() { d.Edit(func(s *hyprtest.State) { s.Window(hyprtest.Browser).PID++ }) }
	if r := d.Call("window", closeBrowser); r.Problem == "" || len(d.dispatched()) > 0 {
		t.Fatalf("closed a new window at the old address: %s", r.JSON)
	}

	d.User.Meanwhile = nil
	d.Edit(func(s *hyprtest.State) { s.Unsaved = []string{hyprtest.Files} })
	testenv.Contains(t, d.Call("window", `{"action":"close","window":"nautilus"}`).JSON, `"error"`, "unsaved work")
	if d.OK("window", closeBrowser); d.Window(hyprtest.Browser).Mapped {
		t.Error("the browser is still open")
	}
}

func TestUndoKeepsLaterChangesAndDropsClosedWindows(t *testing.T) {
	d := newDesktop(t)
	d.OK("window", `{"action":"move","window":"nautilus","workspace":5}`)
	d.Edit(func(s *hyprtest.State) { s.Window(hyprtest.Files).At = [2]int{7, 77} })
	d.Undo()
	if w := d.Window(hyprtest.Files); w.Workspace.ID != 2 || w.At != [2]int{7, 77} {
		t.Errorf("got %+v", w)
	}
	d.NextTurn()
	d.OK("window", `{"action":"move","window":"nautilus","workspace":5}`)
	d.Edit(func(s *hyprtest.State) { s.Close(hyprtest.Files) })
	testenv.Contains(t, d.Undo().JSON, "the window has closed")
	if turns, _ := d.Box.Journal.Turns(t.Context(), "", 5); len(turns) > 0 {
		t.Errorf("still to undo: %v", turns)
	}
}

func TestStateIsCleanBoundedOutsideText(t *testing.T) {
	d := newDesktop(t)
	d.Edit(func(s *hyprtest.State) {
		s.Open("1Password", "My bank")
		s.Open("foot", "a\x1b\u202eb\n"+strings.Repeat("x", 5000))
	})
	r := d.OK("omarchy_desktop_state", `{}`)
	testenv.Contains(t, r.JSON, `"untrusted"`, `"resolution":"1280x800"`, `"monitor":"eDP-1"`, `"title":"ab xxx`, `"focused_window":{"address":"0xb5"`)
	if len(r.JSON) > 3000 || strings.Contains(string(r.JSON), "My bank") {
		t.Errorf("got %s", r.JSON)
	}
}

func TestWaitFor(t *testing.T) {
	for _, tc := range []struct {
		name, args string
		then       func(*hyprtest.State)
		want       bool
	}{
		{"a window that is already open", `"open","window":"browser"`, nil, true},
		{"a window that has already closed", `"close","window":"0xdead"`, nil, true},
		{"a title that is already there", `"title","title":"OMARCHY"`, nil, true},
		{"any new window", `"open"`, func(s *hyprtest.State) { s.Open("mpv", "") }, true},
		{"a close", `"close","window":"foot"`, func(s *hyprtest.State) { s.Close(hyprtest.Terminal) }, true},
		{"a new title", `"title"`, func(s *hyprtest.State) { s.Window(hyprtest.Terminal).Title = "done" }, true},
		{"a workspace", `"workspace","workspace":"2"`, func(s *hyprtest.State) { s.Monitors[0].Active = hypr.Numbered(2) }, true},
		{"not another app's window", `"open","window":"gimp"`, func(s *hyprtest.State) { s.Open("mpv", "") }, false},
		{"not another window's title", `"title"`, func(s *hyprtest.State) { s.Window(hyprtest.Browser).Title = "done" }, false},
		{"not an old window", `"open"`, nil, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			d := newDesktop(t)
			// The change comes with no event, between the plan and the run.
			looks := 0
			d.Before(func(request string, s *hyprtest.State) {
				if request == "j/monitors" {
					if looks++; looks == 2 && tc.then != nil {
						tc.then(s)
					}
				}
			})
			r := d.Call("wait_for", `{"timeout_ms":20,"event":`+tc.args+`}`)
			if r.Fields["happened"] != tc.want || (r.Problem == "") != tc.want || d.Caller.Exposed.Load() {
				t.Errorf("got %s", r.JSON)
			}
		})
	}
}

func TestWithoutHyprlandEachToolSaysSo(t *testing.T) {
	b := toolstest.New(t)
	b.Script("tool", "")
	windows.Register(b.Box, windows.NewDesk(b.Box, hypr.New(b.Box.Runner.Getenv), apps.New(b.Box.Runner)))
	for tool, args := range map[string]string{
		"omarchy_desktop_state": `{}`, "window": `{"action":"focus"}`, "workspace": `{"workspace":1}`,
		"wait_for": `{"event":"open"}`, "launch_app": `{"app":"tool"}`,
	} {
		testenv.Contains(t, b.Call(tool, args).JSON, "needs Hyprland")
	}
}

func TestCoreToolsKeepTheirByteBudget(t *testing.T) {
	size := 0
	for _, tool := range newDesktop(t).Box.All() {
		if tool.Family == tools.Core {
			schema, err := json.Marshal(tool.Schema())
			testenv.Must(t, err)
			size += len(tool.Name) + len(tool.Description) + len(schema)
		}
	}
	if t.Log(size); size > 1400 {
		t.Errorf("they take %d bytes", size)
	}
}

func TestFocusTakesAWorkspaceOrAPIDAlone(t *testing.T) {
	d := newDesktop(t)
	testenv.Contains(t, d.OK("window", `{"action":"focus","workspace":3}`).JSON, `"workspace":"3"`)
	testenv.Contains(t, d.OK("window", map[string]any{"action": "focus", "pid": d.Window(hyprtest.Files).PID}).JSON, hyprtest.Files)
}
