package bench

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/model/modeltest"
	"otomo/test/product"
)

// BenchmarkDesktopClip times a clip from the release of the button: to the picture in the
// daemon, to the first frame of the panel that holds its thumbnail, and to its text.
func BenchmarkDesktopClip(b *testing.B) {
	plugin := filepath.Join(filepath.Dir(binary(b)), "plugin")
	if _, err := os.Stat("/etc/desktop.env"); err != nil {
		b.Skip("this is not the test desktop")
	}
	o := product.New(b, binary(b), os.Environ())
	o.UseModel(modeltest.Start(b).URL)
	inDesktop(b, `test -d ~/.config/omarchy/plugins/otomo.assistant && exit
		cd '`+plugin+`' && git init -q && git add -A && git -c user.name=bench -c user.email=bench@localhost commit -qm plugin
		omarchy plugin add "file://$PWD" --enable --yes`)
	inDesktop(b, `setsid -f foot --app-id=clipped sh -c 'fold -s -w 100 $OMARCHY_PATH/LICENSE; sleep 1h' >/dev/null 2>&1`)
	defer inDesktop(b, `swaymsg '[app_id=clipped] kill'`)
	s, changes := restartShell(b), make(chan time.Time, 100)
	client := o.Connect(api.Panel, func(e api.Event) {
		if e.Text == api.AttachmentsTopic {
			changes <- time.Now()
		}
	})
	for _, tc := range []struct{ what, gesture string }{
		{"a region of 400x250", "mousemove 20 60 sleep 0.1 mousedown 1 sleep 0.1 mousemove 420 310 sleep 0.3 mouseup 1"},
		{"a window of ten times that", "mousemove 200 190 sleep 0.3 click 1"},
	} {
		const n = 7
		var taken, drawn, read [n]time.Duration
		for i := range n {
			inDesktop(b, "omarchy-shell otomo.assistant clip; sleep 1.5")
			s.drawn()
			inDesktop(b, "DISPLAY=:0 xdotool "+tc.gesture)
			released := next(b, s.clicks, "a release")
			taken[i] = next(b, changes, "the picture").Sub(released)
			// The panel's frames are empty until it takes the keyboard.
			var shown time.Duration
			for shown <= 0 {
				shown = next(b, s.grabs, "the panel's opening").Sub(released)
			}
			for drawn[i] <= shown {
				drawn[i] = next(b, s.frames, "the panel").Sub(released)
			}
			read[i] = next(b, changes, "the text").Sub(released)
			clipped := mustCall(b, client, api.ListAttachments, api.None{})[0]
			if len(clipped.Forms) != 3 {
				b.Fatalf("the clip has only %q", clipped.Forms)
			}
			mustCall(b, client, api.Detach, api.Named{ID: clipped.ID})
			next(b, changes, "the removal")
		}
		median(tc.what+": release to picture", 0, n, func(i int) time.Duration { return taken[i] })
		median(tc.what+": release to thumbnail", 150, n, func(i int) time.Duration { return drawn[i] })
		median(tc.what+": release to text", 0, n, func(i int) time.Duration { return read[i] })
	}
	inDesktop(b, "DISPLAY=:0 xdotool key Escape")
}
