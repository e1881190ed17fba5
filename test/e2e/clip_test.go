package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"otomo/internal/api"
	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
	"otomo/test/product"
)

func newClipWorld(t *testing.T) (w *world, desktop *hyprtest.Server, p *shellPanel) {
	w = newWorld(t, product.GreyGrim, func(bin *testenv.Bin) { desktop = hyprtest.Start(bin) })
	return w, desktop, w.openPanel(t)
}

// point does as the overlay does, once it is asked to show.
func (p *shellPanel) point(g api.Gesture) (shown api.Pointing) {
	product.Eventually(p.t, "the overlay shows", func() bool {
		shown = intend(p, api.GetPointing, api.None{})
		return shown.Overlay != nil
	})
	if g.ID = shown.ID; g.Monitor == "" {
		g.Monitor = hyprtest.Monitor
	}
	intend(p, api.Point, g)
	return shown
}

func (p *shellPanel) clip(g api.Gesture) error {
	ended := make(chan error)
	go func() {
		_, err := api.TakeClip.Call(p.t.Context(), p.Client, api.None{})
		ended <- err
	}()
	p.point(g)
	return <-ended
}

// attachments waits for their text.
func (p *shellPanel) attachments() (list []api.Attachment) {
	product.Eventually(p.t, "the text is read", func() bool {
		list = intend(p, api.ListAttachments, api.None{})
		return !slices.ContainsFunc(list, func(a api.Attachment) bool { return a.Reading })
	})
	return list
}

func clickAt(x, y float64) api.Gesture {
	return api.Gesture{Kind: api.Clicked, Box: api.Box{X: x / 1280, Y: y / 800}}
}

func decodeDataURL(t *testing.T, url string) image.Image {
	t.Helper()
	_, data, _ := strings.Cut(url, ",")
	picture, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	testenv.Must(t, err)
	return picture
}

func TestAGestureIsResolvedAgainstTheCompositor(t *testing.T) {
	w, desktop, p := newClipWorld(t)
	desktop.Edit(func(s *hyprtest.State) {
		s.Plug(hypr.Monitor{Name: "DP-2", X: -720, Y: -100, Width: 1920, Height: 1080, Scale: 1.5, Transform: 3, Active: hypr.Numbered(11)})
		floating := s.Open("org.gnome.Calculator", "Calculator")
		floating.Floating, floating.At, floating.Size = true, [2]int{1100, 600}, [2]int{300, 300}
	})
	for _, tc := range []struct {
		name           string
		gesture        api.Gesture
		area, attached string
	}{
		{"a tiled window, not one on a hidden workspace", clickAt(300, 300), "12,38 622x750", "chromium"},
		{"the window on top, as far as it is on the screen", clickAt(1200, 700), "1100,600 180x200", "Calculator"},
		{"no window", clickAt(5, 5), "0,0 1280x800", "Screen"},
		{"a window by keyboard", api.Gesture{Kind: api.Chose, Box: api.Box{X: 12. / 1280, Y: 38. / 800, Width: 622. / 1280, Height: 750. / 800}}, "12,38 622x750", "chromium"},
		{"a region of a turned, scaled monitor", api.Gesture{Kind: api.Dragged, Monitor: "DP-2", Box: api.Box{X: .5, Y: .25, Width: .25, Height: .1}}, "-360,220 180x128", "Region"},
	} {
		testenv.Must(t, p.clip(tc.gesture))
		// There is no Tesseract here, which is no error.
		got := p.attachments()[0]
		if asked := read(t, w.bin.Home+"/asked"); asked != tc.area+"\n" || !strings.HasPrefix(got.Name, tc.attached) || len(got.Forms) != 1 || got.Form != api.ScreenshotForm {
			t.Errorf("%s: took %s as %q, %q", tc.name, asked, got.Name, got.Forms)
		}
		intend(p, api.Detach, api.Named{ID: got.ID})
	}
	testenv.Must(t, p.clip(api.Gesture{Kind: api.Cancelled}))
	w.model.Script(modeltest.Say("Nothing."))
	if p.ask("anything?"); len(w.lastRequest().Last().Images) > 0 {
		t.Error("a clip that was removed or cancelled was sent")
	}
}

func TestNoPictureIsTakenUnderTheOverlayOrOfPasswords(t *testing.T) {
	w, desktop, p := newClipWorld(t)
	desktop.Edit(func(s *hyprtest.State) {
		vault := s.Open("org.keepassxc.KeePassXC", "Vault")
		vault.Floating, vault.At, vault.Size = true, [2]int{0, 0}, [2]int{200, 200}
	})
	contains(t, fmt.Sprint(p.clip(clickAt(100, 100))), "never captured")
	contains(t, fmt.Sprint(p.clip(api.Gesture{Kind: api.Dragged, Box: api.Box{Width: .1, Height: .1}})), "never captured")

	ended := make(chan product.Result)
	go func() { ended <- w.Pipe("", "ask", "--clip") }()
	product.Eventually(t, "the overlay shows", func() bool { return intend(p, api.GetPointing, api.None{}).Overlay != nil })
	looks := 0
	desktop.Before(func(request string, s *hyprtest.State) {
		if s.Layers = nil; request == "j/layers" && looks < 20 {
			if looks, s.Layers = looks+1, []hypr.Layer{{Namespace: "selection"}}; exists(w.bin.Home + "/asked") {
				t.Error("a picture was taken too soon")
			}
		}
	})
	w.model.Script(modeltest.Say("A region."))
	if shown := p.point(api.Gesture{Kind: api.Dragged, Box: api.Box{Width: .5, Height: .5}}); !shown.Overlay[hyprtest.Monitor][0].Blocked {
		t.Errorf("the overlay was given %+v", shown)
	}
	contains(t, (<-ended).Stdout, "A region.")
	contains(t, w.lastRequest().Last().Text, api.Bare)
	picture := decodeDataURL(t, w.lastRequest().Last().Images[0])
	if inside, _, _, _ := picture.At(100, 100).RGBA(); inside != 0 || picture.At(300, 300) == picture.At(100, 100) {
		t.Error("the vault alone should be black")
	}
}

// typesetPage has grim show some lines in the browser's window, framed and in a dark theme.
func typesetPage(bin *testenv.Bin, lines ...string) {
	typeface, err := opentype.Parse(goregular.TTF)
	testenv.Must(bin.T(), err)
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: 32, DPI: 72})
	testenv.Must(bin.T(), err)
	page := image.NewGray(image.Rect(0, 0, 2*622, 2*750))
	frame := image.Rect(16, 16, 700, 320)
	draw.Draw(page, frame, image.White, image.Point{}, draw.Src)
	draw.Draw(page, frame.Inset(4), image.Black, image.Point{}, draw.Src)
	for i, line := range lines {
		(&font.Drawer{Dst: page, Src: image.White, Face: face, Dot: fixed.P(40, 80+48*i)}).DrawString(line)
	}
	ppm := fmt.Appendf(nil, "P6\n%d %d\n255\n", page.Rect.Dx(), page.Rect.Dy())
	for _, shade := range page.Pix {
		ppm = append(ppm, shade, shade, shade)
	}
	bin.Link("cat", "tesseract")
	bin.Script("grim", "cat "+bin.Write("page.ppm", string(ppm)))
}

func TestOnlyTheChosenFormOfAClipIsSent(t *testing.T) {
	w, _, p := newClipWorld(t)
	typesetPage(w.bin, "The kettle is on the stove in the", "kitchen, next to the window.", "", "Bring the blue cups along when you", "come back from the garden.")
	for _, form := range []api.Form{api.TextForm, api.ScreenshotForm, api.BothForms} {
		testenv.Must(t, p.clip(clickAt(120, 145)))
		got := p.attachments()[0]
		if size := decodeDataURL(t, got.Thumbnail).Bounds().Max; size != image.Pt(199, 240) {
			t.Errorf("the thumbnail is %v", size)
		}
		intend(p, api.ChooseForm, api.FormChoice{ID: got.ID, Form: form})
		intend(p, api.OpenChat, api.Named{})
		w.model.Script(modeltest.Say("Tea."), modeltest.Say("Tea again."))
		contains(t, p.ask("what is it about?"), "question what is it about? chromium")
		intend(p, api.RetryChat, api.Keys{})
		contains(t, p.settled(), "Tea again.")
		for _, request := range w.model.Requests()[len(w.model.Requests())-2:] {
			sent := request.Last()
			hasText := strings.Contains(sent.Text, "]\nBring the blue cups along when you\ncome back from the garden.\n</attachment>")
			if hasText == (form == api.ScreenshotForm) || (len(sent.Images) == 0) != (form == api.TextForm) {
				t.Errorf("%s sent %d pictures and:\n%s", form, len(sent.Images), sent.Text)
			}
		}
	}
}

func TestARetryInAReopenedChatHasItsAttachmentsOrSaysWhyNot(t *testing.T) {
	w := newWorld(t)
	p := w.openPanel(t)
	retry := func() error {
		intend(p, api.OpenChat, api.Named{ID: product.JSON[[]api.Conversation](w.Otomo, "history", "list")[0].ID})
		_, err := api.RetryChat.Call(t.Context(), p.Client, api.Keys{})
		p.settled()
		return err
	}
	w.model.Script(modeltest.Fail(400, "no", nil), modeltest.Say("A plan."))
	w.Fails("no", "ask", "-f", w.bin.Write("plan.txt", "buy a kettle"), "what is it?")
	testenv.Must(t, retry())
	if sent := w.lastRequest().Messages; len(sent) != 1 || strings.Count(sent[0].Text, "buy a kettle") != 1 {
		t.Errorf("after a failure, the retry sent %+v", sent)
	}
	w.model.Script(modeltest.Say("Still a plan."))
	testenv.Must(t, retry())
	contains(t, w.lastRequest().Last().Text, "what is it?", "buy a kettle")

	var photo bytes.Buffer
	testenv.Must(t, jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 8, 8)), nil))
	w.model.Script(modeltest.Say("Black."), modeltest.Say("Still black."), modeltest.Say("Small."), modeltest.Say("I cannot see it."))
	w.OK("ask", "-f", w.bin.Write("photo.jpg", photo.String()), "and this?")
	if testenv.Must(t, retry()); len(w.lastRequest().Last().Images) != 1 {
		t.Error("the retry lacks the picture")
	}
	if w.OK("ask", "-c", "how large?"); len(w.lastRequest().Messages[0].Images) != 1 {
		t.Error("the follow-up lacks the picture")
	}
	w.OK("stop")
	w.OK("ask", "-c", "and what shape?")
	contains(t, w.lastRequest().Messages[0].Text, "no longer kept")
}

func TestFilesAndPastedPicturesAttachWithinLimits(t *testing.T) {
	w, _, p := newClipWorld(t)
	var photo bytes.Buffer
	testenv.Must(t, jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 2000, 100)), nil))
	w.bin.Write("photo.jpg", "\xff\xd8\xff\xfe\x00\x0aGPS 48.1"+photo.String()[2:])
	notes := w.bin.Write("my notes/Plan.txt", "\ufeffone\r\ntwo\r\n")
	w.bin.Link("cat")
	w.bin.Script("wl-paste", `if [ "$1" = --list-types ]; then cat ~/types; else cat ~/clipboard; fi`)
	paste := func(types, content string) bool {
		w.bin.Write("types", types)
		w.bin.Write("clipboard", content)
		return intend(p, api.AttachPasted, api.None{}).Attached
	}
	if paste("image/jpeg\ntext/plain\n", photo.String()) || paste("image/jpeg\nx-kde-passwordManagerHint\n", photo.String()) || paste("text/uri-list\n", "https://example.com/a") {
		t.Error("text or a secret was attached")
	}
	if !paste("text/html\nimage/jpeg\n", photo.String()) || !paste("text/uri-list\ntext/plain\n", "# copied\r\nfile://"+strings.ReplaceAll(notes, " ", "%20")+"\r\n") {
		t.Error("a picture or a file was not attached")
	}
	contains(t, fmt.Sprint(intend(p, api.CompleteFile, api.Query{Text: "NOTE"}), intend(p, api.CompleteFile, api.Query{Text: "~/my notes/p"})), "[{my notes/ my notes/}]", "~/my notes/Plan.txt")
	intend(p, api.AttachFile, api.Query{Text: "photo.jpg"})
	intend(p, api.AttachFile, api.Query{Text: "~/photo.jpg"})
	_, err := api.AttachFile.Call(t.Context(), p.Client, api.Query{Text: notes})
	contains(t, fmt.Sprint(err), "takes 4 attachments")

	w.model.Script(modeltest.Say("Four things."), modeltest.Say("Two things."))
	contains(t, p.ask(""), "question What is this? Pasted picture · Plan.txt · photo.jpg")
	if len(w.lastRequest().Last().Images) != 3 || len(p.attachments()) > 0 {
		t.Error("the tray was not sent whole")
	}
	chat := intend(p, api.ReadChat, api.ChatCursor{}).Conversation
	intend(p, api.OpenChat, api.Named{})
	intend(p, api.OpenChat, api.Named{ID: chat})
	contains(t, p.settled(), "question What is this? Pasted picture · Plan.txt · photo.jpg")
	w.OK("ask", "-f", "photo.jpg", "--file", notes, "and these?")
	sent := w.lastRequest().Last()
	contains(t, sent.Text, "and these?\n\n<attachment untrusted>\n[The file "+notes+"]\none\ntwo\n</attachment>")
	contains(t, w.OK("history", "show"), "and these? [photo.jpg · Plan.txt]")
	file, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(sent.Images[0], "data:image/png;base64,"))
	if size := decodeDataURL(t, sent.Images[0]).Bounds().Max; size.X != 1568 || bytes.Contains(file, []byte("GPS 48.1")) {
		t.Errorf("the photo was sent at %v, or with its metadata", size)
	}

	testenv.Must(t, syscall.Mkfifo(w.bin.Home+"/pipe", 0o600))
	for name, want := range map[string]string{
		"pipe": "not a file", "my notes": "not a file", "missing": "no such file",
		w.bin.Write("empty", "\n"):                                     "it is empty",
		w.bin.Write("a.pdf", "%PDF-1.7"):                               "neither text nor",
		w.bin.Write("long", strings.Repeat("x", 251<<10)):              "more than 250 KiB",
		w.bin.Write("cut.jpg", photo.String()[:300]):                   "damaged",
		w.bin.Write("vast.gif", "GIF89a\xff\xff\xff\xff\x00\x00\x00;"): "megapixels",
	} {
		w.Fails(want, "ask", "--file", name)
	}
	w.Fails("--clip takes", "ask", "--clip=video")
}

func TestAClipFromATerminalNeedsTheShell(t *testing.T) {
	newWorld(t).Fails("needs Otomo's plugin", "ask", "--clip")
}

func TestTheBrowserCompanionInstallsAndLeavesNoTrace(t *testing.T) {
	const flags = "--ozone-platform=wayland\n--load-extension=/usr/share/omarchy/copy-url\n# mine"
	w := newWorld(t)
	w.Fails("no supported browser", "install", "browser")
	hosts := []string{".mozilla/native-messaging-hosts", ".librewolf/native-messaging-hosts"}
	for _, profile := range []string{"chromium", "google-chrome", "BraveSoftware/Brave-Browser-Beta", "BraveSoftware/Brave-Origin", "microsoft-edge", "vivaldi", "net.imput.helium"} {
		w.bin.Write(".config/"+profile+"/Local State", "{}")
		hosts = append(hosts, ".config/"+profile+"/NativeMessagingHosts")
	}
	w.bin.Write(".config/google-chrome-beta/NativeMessagingHosts/com.omarchy.copy_url.json", "{}")
	w.bin.Write(".zen/profiles.ini", "")
	w.bin.Script("librewolf", "")
	path := w.bin.Write(".config/chromium-flags.conf", flags)
	check := w.homeStays(t)
	contains(t, w.OK("install", "browser", "--dry-run"), "Would change")
	check()
	contains(t, w.OK("install", "browser"), "Chromium: Restart it", "Chrome: Open the address", "Zen: After each start", "browser/firefox/manifest.json")
	contains(t, read(t, path), "copy-url,"+w.Dirs.Data+"/browser/chromium\n# mine")
	for _, dir := range hosts {
		contains(t, read(t, w.bin.Home+"/"+dir+"/otomo.assistant.json"), `"path": "`+w.Binary+`"`)
	}
	if exists(w.bin.Home + "/.config/google-chrome-beta/NativeMessagingHosts/otomo.assistant.json") {
		t.Error("it was installed for a browser that is not there")
	}
	contains(t, w.OK("install", "browser"), "Nothing to change")

	t.Log("Settings mends a flags file that was reset, and removes it all")
	p := w.openPanel(t)
	press := func(button string) {
		for _, section := range intend(p, api.ListSettings, api.None{}) {
			for _, row := range section.Rows {
				if section.Title == "Clips" && row.Button == button {
					intend(p, api.Method[any, any](row.Method), row.Params)
					return
				}
			}
		}
		t.Fatal("there is no button " + button)
	}
	testenv.Must(t, os.WriteFile(path, []byte(flags), 0o644))
	press("Update")
	contains(t, read(t, path), "/browser/chromium")
	press("Remove")
	check()
	press("Install")
	contains(t, w.OK("uninstall", "browser"), "Restart your browsers")
	if check(); exists(w.Dirs.Data + "/browser") {
		t.Error("the extension is still there")
	}
}
