//go:build desktop

package desktop

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"otomo/internal/testenv"
	"otomo/test/product"
)

// form is a Qt app with two fields and a button, which says what it holds in its title.
const form = `//@ pragma AppId form
import QtQuick
import QtQuick.Controls
import Quickshell
FloatingWindow {
  id: form
  property int clicks
  visible: true
  title: "form|" + upper.text + "|" + lower.text + "|" + clicks + "|" + (list.contentY > 0)
  component Field: TextField { cursorDelegate: Item {} } // a blinking one would keep the emulated machine busy
  Field { id: upper; x: 20; y: 20; width: 200; height: 30; focus: true }
  Field { id: lower; x: 20; y: 60; width: 200; height: 30 }
  Button { x: 300; y: 100; width: 10; height: 10; onClicked: form.clicks++ }
  ListView { id: list; x: 20; y: 130; width: 200; height: 100; model: 100; delegate: Item { height: 20 } }
}`

func TestTheHandsWorkARealApp(t *testing.T) {
	for _, scale := range []int{1, 2} {
		t.Run(fmt.Sprint("at scale ", scale), func(t *testing.T) {
			d := newDesktop(t)
			d.UseModel(d.model.URL, "policy.dangerous_auto_approve = true")
			setScale := func(scale int) {
				d.sh("hyprctl", "eval", fmt.Sprintf(`hl.monitor({output="", mode="1280x800", position="auto", scale=%d})`, scale))
				product.Eventually(t, "the scale changed", func() bool {
					return strings.Contains(d.sh("hyprctl", "-j", "monitors"), fmt.Sprintf(`"scale": %d`, scale))
				})
			}
			setScale(scale)
			defer setScale(1)
			d.sh("omarchy-shell", "notifications", "dismissAll")
			d.write("form.qml", form)
			app := exec.Command("qs", "-p", d.Dirs.Home+"/form.qml")
			app.Env = append(os.Environ(), "QT_QUICK_BACKEND=software", "QT_WAYLAND_DISABLE_WINDOWDECORATION=1")
			testenv.Must(t, app.Start())
			go app.Wait() //nolint:errcheck // the desktop's clean-up kills it

			var window struct {
				Title string
				At    [2]int
			}
			titled := func(want string) {
				t.Helper()
				product.Eventually(t, "the form read "+want, func() bool {
					_ = json.Unmarshal([]byte(d.sh("hyprctl", "-j", "activewindow")), &window)
					return window.Title == want
				})
			}
			titled("form|||0|false")
			act := func(tool, args string, at ...int) {
				t.Helper()
				var seen struct{ Frame int }
				testenv.Must(t, json.Unmarshal([]byte(d.OK("tool", "call", "omarchy_screenshot", "{}")), &seen))
				if at != nil {
					args += fmt.Sprintf(`,"x":%d,"y":%d`, scale*(window.At[0]+at[0]), scale*(window.At[1]+at[1]))
				}
				d.OK("tool", "call", tool, fmt.Sprintf(`{"frame":%d%s}`, seen.Frame, args))
			}
			act("click", "", 100, 75)
			act("type_text", `,"text":"wrong"`)
			act("press_key", `,"key":"Ctrl+A"`)
			act("type_text", `,"text":"Grüße, -k $HOME 日本!"`)
			titled("form||Grüße, -k $HOME 日本!|0|false")
			act("click", "", 305, 105)
			act("scroll", `,"direction":"down"`, 100, 180)
			titled("form||Grüße, -k $HOME 日本!|1|true")
		})
	}
}
