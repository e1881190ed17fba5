//go:build desktop

package panel

import (
	"strings"
	"testing"
)

const listExists = `test -e notes/shopping.md`

func waiting(n int) func(status) bool { return func(s status) bool { return s.Waiting == n } }

func TestFromNothingToAnswersApprovalsAndRestarts(t *testing.T) {
	d := newDesktop(t, "fast")

	t.Log("the first run leads to an answer, and then offers hotkeys")
	d.openPanel()
	d.see("drives your desktop")
	d.ask("what is filling my disk?")
	d.sh(`otomo config set assistant.local_servers '["http://127.0.0.1:11434/v1"]'`)
	d.click("Local or other")
	d.press("Return")
	d.await("the server's one model is picked", func(s status) bool { return s.Model == "local/mock" && s.Page == "ask" })
	d.press("Return")
	d.see("old packages")
	d.click("Add hotkeys")
	d.eventually("the hotkeys are written", func() bool { return d.succeeds(`grep -q otomo.assistant .config/hypr/bindings.lua`) })

	t.Log("typing cannot accept a card, and Deny refuses it")
	d.press("ctrl+n")
	d.see("Explain my screen")
	d.ask("write my shopping list")
	d.see("oat milk")
	d.control("type", "yes y a\n \n")
	d.press("Return", "space", "ctrl+Return")
	if d.succeeds(listExists) {
		t.Fatal("typing accepted the card")
	}
	d.click("Deny")
	d.see("You declined")

	t.Log("a card outlives the shell, is approved, and is undone")
	d.press("ctrl+r")
	d.await("the card opens", waiting(1))
	d.restartShell()
	d.await("the card is back", waiting(1))
	d.click("needs your approval")
	d.see("oat milk")
	d.approve("Allow once")
	d.see("All done")
	d.sh(listExists)
	d.click("Undo")
	d.see("Undone")
	d.sh("! " + listExists)

	t.Log("a killed daemon comes back with its chat")
	d.ask("go on forever")
	d.see("upon a time")
	d.sh(`kill -9 "$(otomo status --json | jq .pid)"`)
	d.see("Cut short")
	d.ask("hello")
	d.see("from the scripted model")

	t.Log("the panel hides from a tool that reads the screen, and has the keyboard again after it")
	d.press("ctrl+n")
	d.see("Explain my screen")
	d.ask("call: omarchy_screen_text {}")
	d.see("All done")
	d.ask("repeat the result")
	if d.see("Nothing more"); strings.Contains(d.sh("otomo history show"), "Settings") {
		t.Error("the tool read the panel")
	}

	t.Log("history is searched and reopened")
	d.press("ctrl+h")
	d.awaitPage("history")
	d.control("type", "caches")
	d.see("take most")
	d.press("Return")
	d.see("old packages")

	t.Log("a suggestion runs with no model")
	d.control("type", "gruvbox")
	d.see("Switch")
	d.press("Down", "Return")
	d.eventually("the theme changes", func() bool { return d.sh("omarchy theme current") == "Gruvbox" })

	t.Log("the MCP server's buttons work, and Esc takes back a confirmation")
	d.press("ctrl+3")
	d.see("no client attached")
	d.press("Tab", "Return")
	d.see("No agent is served")
	d.press("Return")
	d.see("no client attached")
	d.click("Copy client")
	d.click("Codex")
	d.see("on the clipboard")
	d.sh(`wl-paste | grep -q otomo`)
	d.press("ctrl+4")
	d.see("Hotkeys and terminal")
	d.click("Allow every request")
	d.see("files unasked")
	d.press("Escape")
	d.see("Allow every request")

	t.Log("a stopped daemon stays so, and Activity still reads")
	d.press("ctrl+3")
	d.sh("otomo stop")
	d.see("what its log holds")
	d.see("write_file")
	d.sh("otomo start")
	d.awaitDaemon("serving")

	t.Log("a broken config shows until it is mended")
	d.sh(`echo 'oops = ' >>.config/otomo/config.toml`)
	d.await("the icon shows a fault", func(s status) bool { return s.State == "fault" })
	d.sh(`sed -i '$d' .config/otomo/config.toml`)
	d.await("the fault is gone", func(s status) bool { return s.State == "idle" })

	t.Log("the panel opens and takes keys on every edge, and with the bar hidden")
	for _, change := range []string{"bar position left", "bar position right", "bar position bottom", "toggle bar"} {
		d.eventually("the panel closes", func() bool {
			d.press("Escape")
			return !d.status().Open
		})
		d.sh("omarchy " + change + "; sleep 2; omarchy-shell otomo.assistant open ask")
		d.eventually("the panel takes a key after "+change, func() bool {
			d.press("ctrl+h")
			return d.status().Page == "history"
		})
	}
}

func TestAHotkeyOpensThePanelOverHyprland(t *testing.T) {
	d := newDesktop(t, "vm")
	d.useModel()
	// Emulation draws slowly, and holds a key long enough for it to repeat.
	d.sh(`otomo config set panel.reduced_motion true
		echo 'hl.config({ input = { repeat_rate = 0 } })' >>.config/hypr/autostart.lua
		otomo install hotkeys; hyprctl reload`)
	active := func(class string) {
		d.eventually(class+" has the focus", func() bool { return d.sh(`hyprctl -j activewindow | jq -r .class`) == class })
	}
	for _, class := range []string{"first", "second"} {
		d.sh(`setsid -f foot --app-id=` + class + ` sh -c 'cat >` + class + `.txt' >/dev/null 2>&1`)
		active(class)
	}
	mapped := func() bool { return d.succeeds(`hyprctl layers | grep -q omarchy-keyboard-panel`) }

	d.press("super+alt+n")
	d.see("Explain my screen")
	d.ask("my context")
	// Context is left out when Hyprland is slow to give it, as it can be under emulation.
	d.eventually("the model is told of the window under the panel", func() bool {
		d.see("otomo-")
		told := strings.Contains(d.sh(`otomo history show`), `"active_window":{"app":"second"`)
		if !told {
			d.press("ctrl+r")
		}
		return told
	})

	t.Log("a tool moves the focus while the panel is open")
	d.ask(`call: window {"action":"focus","window":"first"}`)
	d.see("All done")
	d.press("Escape")
	active("first")

	t.Log("the focus returns after a card")
	d.sh(`setsid -f otomo tool call write_file '{"path":"~/never","content":"x"}' >/dev/null 2>&1`)
	d.await("the card opens", waiting(1))
	d.see("needs your approval")
	d.sh(`omarchy-shell notifications invokeLast`)
	d.see("It changes a file")
	d.press("Escape")
	d.eventually("the panel closes", func() bool { return !mapped() })
	d.ask("typed here")
	d.eventually("the window has the keys", func() bool { return d.sh(`cat first.txt`) == "typed here" })
}
