//go:build desktop

package panel

import (
	"bytes"
	"flag"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"
	"time"

	"otomo/internal/testenv"
)

var remake = flag.Bool("remake", false, "write the screenshots in docs/images")

func TestScreenshots(t *testing.T) {
	if !*remake {
		t.Skip("-remake writes them")
	}
	d := newDesktop(t, "fast")
	d.useModel()
	d.sh("otomo install hotkeys")
	d.openPanel()
	d.see("Explain my screen")
	d.ask("What is filling my disk?")
	d.see("run it weekly")
	d.capture("ask")

	d.press("ctrl+n")
	d.see("Explain my screen")
	d.ask("Start a shopping list in my notes")
	d.see("oat milk")
	d.capture("approval")
	d.approve("Always")
	d.see("All done")

	d.useVoice()
	d.ipc("voiceToggle")
	d.say("How long should I steep green tea?")
	d.awaitVoice("answered")
	d.save("voice", d.surface)
	d.ipc("voiceCancel")
	d.openPanel()
	d.see("All done")

	d.ask("Switch to a light theme")
	d.await("the turn ends", func(s status) bool { return !s.Working && d.sh("omarchy theme current") == "Catppuccin Latte" })
	d.press("ctrl+3")
	d.see("write_file")
	d.capture("activity")
}

// capture saves the panel for the docs.
func (d *desktop) capture(name string) { d.save(name, d.panel) }

func (d *desktop) save(name string, picture func() image.Image) {
	d.sh("omarchy-shell notifications dismissAll")
	time.Sleep(time.Second) // for fades to end
	var file bytes.Buffer
	testenv.Must(d.t, (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, picture()))
	testenv.Must(d.t, os.WriteFile(filepath.Join(root, "docs/images", name+".png"), file.Bytes(), 0o644))
}
