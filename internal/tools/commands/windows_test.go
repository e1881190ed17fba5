package commands_test

import (
	"slices"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/desktop/omarchy"
	"otomo/internal/gate"
	"otomo/internal/tools/windows"
)

func TestUndoClosesTheWindowOfALaunchAndNoOther(t *testing.T) {
	for what, app := range map[string][3]string{
		"browser":  {"omarchy-launch-browser", "firefox", "WebBrowser"},
		"editor":   {"omarchy-launch-editor", "org.omarchy.nvim", "Utility"},
		"terminal": {"omarchy-launch-terminal", "kitty", "TerminalEmulator"},
		"files":    {"omarchy-launch-nautilus", "thunar", "FileManager"},
	} {
		t.Run(what, func(t *testing.T) {
			d := newDesk(t)
			windows.Register(d.Box, d.placing)
			d.hypr.Install(app[1], "App", "Categories="+app[2]+";")
			d.hypr.Install("bystander", "Bystander")
			d.fake.Script(app[0], "bystander; "+app[1])
			r := d.do(`launch {"what":"` + what + `"}`)
			window, _ := r.Fields["window"].(map[string]any)
			if window["class"] != app[1] || !r.Undoable {
				t.Fatalf("got %s", r.JSON)
			}
			if u := d.Undo(); u.Problem != "" || d.hypr.Window(window["address"].(string)).Mapped {
				t.Errorf("undo gave %s", u.JSON)
			}
		})
	}
}

func newTypist(t *testing.T) *desk {
	d := newDesk(t)
	d.fake.Add(omarchy.Command{Binary: "omarchy-clipboard-paste-text"}, "")
	d.hypr.Install("chromium", "Chromium", "Categories=WebBrowser;")
	d.hypr.Install("foot", "Foot", "Categories=TerminalEmulator;")
	return d
}

func (d *desk) focus(address string) { d.hypr.Edit(func(s *hyprtest.State) { s.Focus = address }) }

const typeHello = `{"route":"omarchy clipboard paste text hello"}`

func TestAGrantToTypeCoversOneAppAndNeverATerminal(t *testing.T) {
	d := newTypist(t)
	d.User.Answer = api.ThisTurn
	d.focus(hyprtest.Browser)
	d.OK("omarchy_run", typeHello)
	d.OK("omarchy_run", typeHello)
	if cards := d.User.Cards(); len(cards) != 1 || cards[0].Effect != string(gate.Input) || cards[0].Covers != "type into Chromium" {
		t.Errorf("the browser raised %+v", cards)
	}
	d.User.Answer = api.Once
	for _, address := range []string{hyprtest.Terminal, hyprtest.Files} {
		d.focus(address)
		d.OK("omarchy_run", typeHello)
		if cards := d.User.Cards(); len(cards) != 1 || cards[0].Effect != string(gate.RunsAnything) || !slices.Equal(cards[0].Choices, []api.Choice{api.Once}) {
			t.Errorf("%s raised %+v", address, cards)
		}
	}
}

func TestKeysGoToTheWindowThatTheCardNamed(t *testing.T) {
	d := newTypist(t)
	d.focus(hyprtest.Browser)
	d.User.Answer, d.User.Meanwhile = api.Once, func() {
		d.hypr.Edit(func(s *hyprtest.State) { s.Focus, s.Deaf = hyprtest.Terminal, true })
	}
	if r := d.Call("omarchy_run", typeHello); !strings.Contains(r.Problem, "nothing was typed") || d.fake.Ran("omarchy-clipboard-paste-text") {
		t.Errorf("with the focus stuck in a terminal: %s", r.JSON)
	}
	d.hypr.Edit(func(s *hyprtest.State) { s.Focus, s.Deaf = hyprtest.Browser, false })
	d.User.Meanwhile = func() { d.focus(hyprtest.Terminal) }
	d.OK("omarchy_run", typeHello)
	d.hypr.Edit(func(s *hyprtest.State) {
		if s.Focus != hyprtest.Browser {
			t.Errorf("the keys went to %s", s.Focus)
		}
	})
}

func TestAFontAsksBothWaysSinceItRestartsTheShell(t *testing.T) {
	d := newDesk(t)
	d.User.Answer = api.Once
	d.do("omarchy font set iosevka")
	d.OK("undo", "{}")
	if cards := d.User.Cards(); len(cards) != 2 || d.fake.Get("font") != "Fira Code" {
		t.Errorf("the font is %s after %+v", d.fake.Get("font"), cards)
	}
}
