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
	d.click("Allow once")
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

	t.Log("a stopped daemon stays so, and Activity still reads")
	d.press("ctrl+3")
	d.sh("otomo stop")
	d.see("what its log holds")
	d.see("write_file")
	d.sh("otomo start")
	d.await("the panel finds the new daemon", func(s status) bool { return s.Daemon == "serving" })

	t.Log("a broken config shows until it is mended")
	d.sh(`echo 'oops = ' >>.config/otomo/config.toml`)
	d.await("the icon shows a fault", func(s status) bool { return s.State == "fault" })
	d.sh(`sed -i '$d' .config/otomo/config.toml`)
	d.await("the fault is gone", func(s status) bool { return s.State == "idle" })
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
	said := func(words string) {
		d.eventually("the answer holds "+words, func() bool { return strings.Contains(d.sh(`otomo history show || :`), words) })
	}

	d.press("super+alt+n")
	d.see("Explain my screen")
	d.ask("my context")
	said(`"active_window":{"app":"second"`)

	t.Log("a tool moves the focus while the panel is open")
	d.ask(`call: window {"action":"focus","window":"first"}`)
	said("All done")
	d.press("Escape")
	active("first")

	t.Log("the focus returns after a card")
	d.sh(`setsid -f otomo tool call write_file '{"path":"~/never","content":"x"}' >/dev/null 2>&1`)
	d.await("the card opens", waiting(1))
	d.sh(`omarchy-shell notifications invokeLast`)
	d.see("It changes a file")
	d.press("Escape")
	d.eventually("the panel closes", func() bool { return !mapped() })
	d.ask("typed here")
	d.eventually("the window has the keys", func() bool { return d.sh(`cat first.txt`) == "typed here" })
}
