// Package browser tests the browser companion: its source with the real linters,
// and the installed extension in real Chromium, through the real relay and daemon.
// The compositor and the model are mocked at the wire.
package browser

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"otomo/browser"
	"otomo/internal/api"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/model/modeltest"
	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
	"otomo/test/clients"
	"otomo/test/product"
)

func TestMain(m *testing.M) { os.Exit(clients.Main(m)) }

// installed returns a path among the packages that the install script fetched.
func installed(t *testing.T, name string) string {
	cache, _ := os.UserCacheDir() // without one, nothing is found
	path := filepath.Join(cache, "otomo-test/browser/node_modules", name)
	if _, err := os.Stat(path); err != nil {
		testenv.Skip(t, name+" is not installed; run test/browser/install")
	}
	return path
}

func TestTheExtensionIsTypedAndClean(t *testing.T) {
	bin := testenv.NewBin(t)
	clients.Link(bin, "tsc", "biome")
	for name, content := range browser.Build(browser.Firefox) {
		bin.Write("firefox/"+name, content)
	}
	source, err := filepath.Abs("../../browser")
	testenv.Must(t, err)
	for _, argv := range [][]string{
		{"biome", "check", "--error-on-warnings", "."},
		{
			"tsc", "--allowJs", "--checkJs", "--noEmit", "--strict", "--skipLibCheck", "--target", "es2023", "--module", "preserve",
			"--typeRoots", installed(t, "@types"), "--types", "chrome", "background.js", "describe.js", "picker.js", "popup.js",
		},
		{"node", installed(t, "web-ext/bin/web-ext.js"), "lint", "--warnings-as-errors", "--no-config-discovery", "--source-dir", bin.Home + "/firefox"},
	} {
		res, err := bin.Runner().Run(t.Context(), proc.Cmd{Argv: argv, Dir: source, Env: []string{"NO_UPDATE_NOTIFIER=1"}, Timeout: patience})
		if testenv.Must(t, err); res.ExitCode != 0 {
			t.Errorf("%s:\n%s%s", argv[:2], res.Stdout, res.Stderr)
		}
	}
}

// A user has the companion installed, and its browser in front.
type user struct {
	*product.Otomo
	t       *testing.T
	model   *modeltest.Server
	desktop *hyprtest.Server
	browser *chromium
	panel   *api.Client
	// site serves the page of traps.
	site string
}

func newUser(t *testing.T) *user {
	bin := testenv.NewBin(t)
	bin.Link("chromium")
	product.GreyGrim(bin)
	u := &user{t: t, model: modeltest.Start(t), desktop: hyprtest.Start(bin)}
	site := httptest.NewServer(http.FileServer(http.Dir("testdata")))
	t.Cleanup(site.Close)
	u.Otomo, u.site = product.New(t, clients.Otomo(t), bin.Env), site.URL
	u.UseModel(u.model.URL)
	u.OK("install", "browser")
	u.browser, u.panel = startChromium(t, bin), u.Connect(api.Panel, nil)
	u.desktop.Edit(func(s *hyprtest.State) {
		w := s.Open("chromium", "Order 1042 - Chromium")
		w.PID, w.At, w.Size, w.Floating = u.browser.pid, [2]int{}, [2]int{1280, 800}, true
	})
	return u
}

func call[P, R any](u *user, method api.Method[P, R], params P) R {
	u.t.Helper()
	result, err := method.Call(u.t.Context(), u.panel, params)
	testenv.Must(u.t, err)
	return result
}

// enable grants the site in the browser's settings, since a headless one has no
// prompt to answer, and then asks for it as the popup does.
func (u *user) enable(site string) {
	id := strings.Trim(strings.TrimPrefix(browser.ChromiumOrigin, "chrome-extension:"), "/")
	settings := u.browser.open("chrome://extensions", `(await chrome.developerPrivate.getExtensionInfo("`+id+`")).state === "ENABLED"`)
	settings.run(`chrome.developerPrivate.addHostPermission("` + id + `", "` + site + `")`)
	popup := u.browser.open(browser.ChromiumOrigin+"popup.html", `document.body.innerText.includes("cannot run on this page")`)
	popup.run(`chrome.permissions.request({origins: ["` + site + `"]})`)
}

func (u *user) awaitRelay() {
	product.Eventually(u.t, "the relay joins", func() bool {
		return slices.ContainsFunc(call(u, api.Doctor, api.Keys{}), func(c api.Check) bool { return c.Detail == "1 browser connected" })
	})
}

// start begins a clip, and returns what waits for its end.
func (u *user) start() (attached func() bool) {
	var outcome api.Outcome
	ended := make(chan error, 1)
	go func() {
		var err error
		outcome, err = api.TakeClip.Call(u.t.Context(), u.panel, api.None{})
		ended <- err
	}()
	return func() bool {
		u.t.Helper()
		testenv.Must(u.t, <-ended)
		return outcome.Attached
	}
}

const picking = `document.querySelector("otomo-picker")`

// arm starts a clip that the page takes. On a busy machine the browser may be too
// slow for its probe, and then the user too would cancel the overlay and try again.
func (u *user) arm(page tab) (attached func() bool) {
	attached = u.start()
	product.Eventually(u.t, "the page takes the clip", func() bool {
		if u.cancelOverlay() {
			attached()
			attached = u.start()
		}
		return page.holds(picking)
	})
	return attached
}

func (u *user) cancelOverlay() (wasOpen bool) {
	state := call(u, api.GetPointing, api.None{})
	if state.Overlay != nil {
		call(u, api.Point, api.Gesture{ID: state.ID, Kind: api.Cancelled})
	}
	return state.Overlay != nil
}

func (u *user) awaitOverlay() { product.Eventually(u.t, "the overlay opens", u.cancelOverlay) }

// send asks about the one attachment in a form, and returns what the model got.
func (u *user) send(form api.Form) modeltest.Message {
	u.t.Helper()
	call(u, api.ChooseForm, api.FormChoice{ID: call(u, api.ListAttachments, api.None{})[0].ID, Form: form})
	call(u, api.OpenChat, api.Named{})
	got := make(chan modeltest.Request, 1)
	u.model.Script(modeltest.Func(func(r modeltest.Request) modeltest.Step {
		got <- r
		return modeltest.Say("Seen.")
	}))
	call(u, api.AskChat, api.ChatQuestion{Text: "what is it?"})
	request := <-got
	if _, leak, found := strings.Cut(request.Last().Text, "LEAK"); found {
		u.t.Errorf("the %s has LEAK%.30s in:\n%s", form, leak, request.Last().Text)
	}
	return request.Last()
}

func (u *user) clip(page tab, selector string, form api.Form, want ...string) modeltest.Message {
	u.t.Helper()
	attached := u.arm(page)
	if page.click(selector); !attached() {
		u.t.Fatal("nothing was attached")
	}
	got := u.send(form)
	for _, part := range want {
		if !strings.Contains(got.Text, part) {
			u.t.Errorf("%q is not in the %s:\n%s", part, form, got.Text)
		}
	}
	return got
}

func TestChromiumClipsAnElementAndLeaksNothing(t *testing.T) {
	u := newUser(t)
	u.enable("http://127.0.0.1/*")
	u.awaitRelay()
	const loaded = `document.readyState === "complete" && document.title === "Order 1042"`
	page := u.browser.open(u.site+"/traps.html?session=LEAK-address#LEAK-place", loaded)
	// Chromium drops input until a page has been painted.
	page.await(`performance.getEntriesByName("first-contentful-paint").length`)
	page.run(`typed.value = "LEAK-typed"`)

	t.Log("each form has what a reader sees, and nothing else")
	element := u.clip(page, "#order", api.ElementForm,
		`[Part of the page "Order 1042" at `+u.site+"/traps.html]\narticle\n  h1 \"Your order\"\n  \"It ships on Monday.\"",
		`a link="https://shop.example/track" "Track it"`, `a link="https://shop.example/help" "Help"`, `a "Print"`,
		`td "Teapot"`, `img name="A teapot"`, `input role="password"`, `button state="disabled" "Pay"`, `summary "Returns"`, `p "Left at the door."`)
	words := u.clip(page, "#order", api.TextForm, "Your order\nIt ships on Monday.\nTrack it Help Reset Print", "Item\tTeapot")
	picture := u.clip(page, "#order", api.ScreenshotForm)
	if len(element.Images)+len(words.Images) > 0 || len(picture.Images) != 1 || strings.Contains(picture.Text, "Monday") {
		t.Error("more than the chosen form was sent")
	}

	t.Log("a click in a field, or on a link, gives no value and follows nothing")
	u.clip(page, "#typed", api.ElementForm, "\ninput role=\"text\"\n")
	u.clip(page, "#drafted", api.ElementForm, "\ndiv role=\"field\"\n")
	u.clip(page, "#away", api.TextForm, "\nElsewhere\n")
	if long := u.clip(page, "#long", api.ElementForm, `"deep"`, "…\n</attachment>"); len(long.Text) > 13_000 {
		t.Errorf("the element has %d bytes", len(long.Text))
	}

	t.Log("a click that the page makes up picks nothing, and the arrow widens the choice")
	attached := u.arm(page)
	page.mouse("h1", "mouseMoved")
	page.run(`document.body.click()`)
	page.press("ArrowUp")
	if page.press("Enter"); !attached() || !strings.Contains(u.send(api.TextForm).Text, "Teapot") {
		t.Error("the heading's article was not picked")
	}

	t.Log("Escape cancels, D goes to the desktop, and stopping clears the page")
	for _, end := range []func(){
		func() { page.press("Escape") },
		func() { page.press("d"); u.awaitOverlay() },
		func() { call(u, api.CancelAll, api.None{}) },
	} {
		attached := u.arm(page)
		if end(); attached() {
			t.Error("something was attached")
		}
		page.await("!" + picking)
	}

	t.Log("the relay outlives the daemon, and a clip ends with its page")
	u.OK("stop")
	u.panel = u.Connect(api.Panel, nil)
	u.awaitRelay()
	attached = u.arm(page)
	if page.do("Page.navigate", object{"url": u.site}); attached() {
		t.Error("something was attached")
	}

	t.Log("a site that is not enabled gets the overlay")
	u.browser.open(strings.Replace(u.site, "127.0.0.1", "localhost", 1)+"/traps.html", loaded)
	attached = u.start()
	if u.awaitOverlay(); attached() {
		t.Error("something was attached")
	}
}
