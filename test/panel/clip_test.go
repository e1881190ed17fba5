//go:build desktop

package panel

import (
	"fmt"
	"strings"
	"testing"
)

const (
	firstParagraph  = "The build failed because the linker could not\nfind the library that draws the window."
	secondParagraph = "Install the missing package and then run the\nsame command again. Nothing was changed on\nthe disk, so it is safe to repeat."
	// paper is the colour of the window that shows them, as the model reports a pixel.
	paper = "{250 250 245 255}"
)

// showText opens a floating terminal of 520 by 300 that holds some text.
func (d *desktop) showText(app, text string, x, y int) {
	d.sh(fmt.Sprintf(`swaymsg 'for_window [app_id=%[1]s] "floating enable, border none, resize set 520 300, move absolute position %[3]d %[4]d"'
		setsid -f foot --app-id=%[1]s --title=build.log -f monospace:size=11 -o pad=16x16 -o resize-by-cells=no \
			sh -c 'printf "\033]11;#fafaf5\007\033]10;#202020\007\033[?25l%%s" "$0"; sleep 1h' '%[2]s' >/dev/null 2>&1`, app, text, x, y))
	d.eventually(app+" is open", func() bool { return d.succeeds(`swaymsg -t get_tree | grep -q '"app_id": "` + app + `"'`) })
}

// awaitOverlay waits for the overlay's hint, at the foot of a screen that is otherwise black there.
func (d *desktop) awaitOverlay() {
	d.t.Helper()
	d.eventually("the overlay shows", func() bool {
		return d.succeeds(`grim -t ppm -g '660,570 10x170' - | tail -n +4 | tr -d '\0' | wc -c | grep -qv '^0'`)
	})
}

func (d *desktop) drag(x, y, width, height int) {
	d.sh(fmt.Sprintf("DISPLAY=:0 xdotool mousemove %d %d sleep 0.1 mousedown 1 sleep 0.1 mousemove %d %d sleep 0.2 mouseup 1", x, y, x+width, y+height))
}

// words leaves out what OCR is unsure of: capitals and blank lines.
func words(s string) string { return strings.Join(strings.Fields(strings.ToLower(s)), " ") }

// arrived asks the model what it was sent, in a chat of its own.
func (d *desktop) arrived(want string) {
	d.t.Helper()
	d.ask("what arrived?")
	d.see("Nothing more")
	if got := d.sh(`otomo history show --json | jq -r '.entries[-1].text'`); words(got) != words(want+" Nothing more.") {
		d.t.Errorf("the model got:\n%s\nand not:\n%s", got, want)
	}
	d.press("ctrl+n")
	d.see("Explain my screen")
}

func TestClipsOfTheDesktop(t *testing.T) {
	d := newDesktop(t, "fast")
	d.useModel()
	d.showText("foot", firstParagraph+"\n\n"+secondParagraph+"\n\nDone in two seconds.", 100, 100)
	d.openPanel()
	_, y := d.see("find a command")

	t.Log("the crosshair and a click send the paragraph under the pointer, and no picture")
	d.clickAt(1216, y)
	d.awaitOverlay()
	d.clickAt(250, 205)
	x, y := d.see("Text +")
	d.clickAt(x-40, y) // the button before that one
	d.see("Install the missing")
	d.arrived("[Read by OCR from a window of foot]\n" + secondParagraph)

	t.Log("a dragged region is sent as a picture with no overlay in it, and no text")
	d.press("ctrl+s")
	d.awaitOverlay()
	d.drag(105, 105, 480, 60)
	d.see("Text +")
	d.arrived("picture (480,60) of " + paper)

	t.Log("IPC and the keyboard clip a whole window, in both forms")
	d.press("Escape")
	d.sh("omarchy-shell otomo.assistant clip")
	d.awaitOverlay()
	d.press("Tab", "Return")
	d.click("+ screenshot")
	d.see("The build failed")
	d.arrived("picture (520,300) of " + paper + "\n[Read by OCR from a window of foot]\n" + firstParagraph + "\n\n" + secondParagraph + "\n\nDone in two seconds.")

	t.Log("Escape cancels, and the panel has the keyboard again")
	d.press("ctrl+s")
	d.awaitOverlay()
	d.press("Escape")
	d.see("Explain my screen")

	t.Log("a pasted picture and a named file are attached, and pasted text stays text")
	d.sh(`grim -g '100,100 40x30' - | wl-copy -t image/png >/dev/null 2>&1; echo 'oat milk' >shopping.txt`)
	d.press("ctrl+v")
	d.see("Pasted picture")
	d.control("type", "@shop")
	d.see("Attach")
	d.press("Down", "Return")
	d.see("oat milk")
	d.arrived("picture (40,30) of " + paper + "\n[The file /home/user/shopping.txt]\noat milk")
	d.sh(`wl-copy 'words from elsewhere' >/dev/null 2>&1`)
	d.press("ctrl+v")
	d.see("words from elsewhere")
	d.press("ctrl+n")

	t.Log("a password manager is refused, and blacked out of a region")
	d.showText("org.keepassxc.KeePassXC", "hunter2", 100, 420)
	d.press("ctrl+s")
	d.awaitOverlay()
	d.clickAt(300, 500)
	d.see("never captured")
	d.press("ctrl+s")
	d.awaitOverlay()
	d.drag(110, 430, 600, 100)
	d.see("blacked out")
	d.arrived("picture (600,100) of {0 0 0 255}")

	t.Log("a terminal clips too, on a monitor with a fractional scale")
	d.sh(`swaymsg '[app_id=KeePassXC] kill'; swaymsg 'output * scale 1.25'; swaymsg '[app_id=foot] move absolute position 100 100'
		setsid -f sh -c 'otomo ask --clip=both "what arrived?" >answer 2>&1' </dev/null >/dev/null 2>&1`)
	d.awaitOverlay()
	d.clickAt(300, 160)
	d.eventually("the terminal has its answer", func() bool { return d.succeeds("grep -q 'Nothing more' answer") })
	size := d.sh(`swaymsg -t get_tree | jq -r '.. | select(.app_id? == "foot").rect | "(\(.width * 1.25 | floor),\(.height * 1.25 | floor))"'`)
	want := "picture " + size + " of " + paper + " [Read by OCR from a window of foot] " + firstParagraph + " Nothing more."
	if got := d.sh("cat answer"); words(got) != words(want) {
		t.Errorf("the terminal got:\n%s\nand not:\n%s", got, want)
	}
}

func TestClipScreenshot(t *testing.T) {
	if !*remake {
		t.Skip("-remake writes it")
	}
	d := newDesktop(t, "fast")
	d.useModel()
	d.showText("foot", firstParagraph+"\n\n"+secondParagraph, 100, 100)
	d.sh("omarchy-shell otomo.assistant clip")
	d.awaitOverlay()
	d.clickAt(250, 135)
	d.click("+ screenshot")
	d.see("The build failed")
	d.control("type", "Which package is it?")
	d.capture("clip")
}
