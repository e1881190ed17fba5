package companion_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"otomo/internal/api"
	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/testenv"
	"otomo/internal/tools"
	"otomo/internal/tools/companion"
	"otomo/internal/tools/toolstest"
	"otomo/internal/tools/windows"
)

// A desktop has a conversation, and a shell that shows it as a window while it is docked.
type desktop struct {
	*toolstest.Bench
	*hyprtest.Server
	t       *testing.T
	surface *companion.Companion

	mu     sync.Mutex
	state  api.VoiceState
	moved  chan struct{}
	window string
	ending bool
}

func newDesktop(t *testing.T) *desktop {
	b := toolstest.New(t)
	d := &desktop{Bench: b, Server: hyprtest.Start(b.Bin), t: t, moved: make(chan struct{})}
	d.state = api.VoiceState{Revision: 1, Phase: api.VoiceListening, View: api.NormalView}
	d.surface = companion.Register(b.Box, windows.NewDesk(b.Box, hypr.New(b.Box.Runner.Getenv), apps.New(b.Box.Runner)), d)
	t.Cleanup(func() { testenv.Must(t, d.surface.Float(context.Background())) })
	return d
}

func (d *desktop) update(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
	d.state.Revision++
	close(d.moved)
	d.moved = make(chan struct{})
}

func (d *desktop) State(ctx context.Context, after int) (api.VoiceState, error) {
	for {
		d.mu.Lock()
		state, moved := d.state, d.moved
		if d.mu.Unlock(); state.Revision > after {
			return state, nil
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return api.VoiceState{}, ctx.Err()
		}
	}
}

func (d *desktop) SetView(view api.VoiceView) error {
	d.update(func() { d.state.View = view })
	return nil
}

func (d *desktop) SetDocked(docked bool) {
	d.update(func() {
		d.state.Docked = docked
		d.Edit(func(s *hyprtest.State) {
			if open := s.Window(d.window) != nil; docked && !open {
				d.window = s.Open("org.quickshell", api.VoiceWindowTitle).Address
			} else if !docked {
				s.Close(d.window)
			}
		})
	})
}

func (d *desktop) EndAfterReply() bool {
	d.ending = true
	return true
}

func (d *desktop) now() api.VoiceState {
	state, _ := d.State(d.t.Context(), 0)
	return state
}

func (d *desktop) awaitFloating() {
	for state := d.now(); state.Docked; {
		state, _ = d.State(d.t.Context(), state.Revision)
	}
}

func (d *desktop) wantBeside(address string, width int) {
	d.t.Helper()
	app, voice := d.Window(address), d.Window(d.window)
	if app.Floating || voice.Floating || !app.Workspace.Is(voice.Workspace) || voice.At[0] != app.Rect().Max.X || max(voice.Size[0]-width, width-voice.Size[0]) > 1 {
		d.t.Fatalf("the app is %+v\nand the voice window %+v", app, voice)
	}
}

func place(w hypr.Window) string { return fmt.Sprint(w.Workspace, w.Floating, w.Mode, w.Rect()) }

func TestTheButtonDocksBesideTheAppInUseAndLeavesItFocused(t *testing.T) {
	d := newDesktop(t)
	d.Edit(func(s *hyprtest.State) { s.Window(hyprtest.Terminal).Size[0] = 1200 })
	d.SetDocked(true) // the shell opens the window first, and it takes the focus
	testenv.Must(t, d.surface.Dock(t.Context(), ""))
	d.wantBeside(hyprtest.Terminal, 360)

	resized := make(chan struct{})
	d.Before(func(request string, s *hyprtest.State) {
		if strings.Contains(request, "splitratio") && s.Focus == hyprtest.Terminal {
			close(resized)
		}
	})
	d.OK("voice_view", `{"view":"mini"}`)
	<-resized
	d.Before(nil)
	d.wantBeside(hyprtest.Terminal, 200)
	if d.Undo(); d.now().View != api.NormalView {
		t.Error("undo kept the mini view")
	}
}

func TestAFloatingAppGetsItsPlaceBack(t *testing.T) {
	for name, end := range map[string]func(*desktop){
		"on request":             func(d *desktop) { d.OK("voice_float", `{}`) },
		"by undo":                func(d *desktop) { d.Undo() },
		"when the talk ends":     func(d *desktop) { d.update(func() { d.state.Phase = api.VoiceIdle }) },
		"when the window closes": func(d *desktop) { d.Edit(func(s *hyprtest.State) { s.Close(d.window) }) },
		"when it docks elsewhere": func(d *desktop) {
			d.OK("voice_dock", `{"window":"foot"}`)
			d.wantBeside(hyprtest.Terminal, 311)
			d.OK("voice_float", `{}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesktop(t)
			before := place(d.Window(hyprtest.Files))
			d.OK("voice_dock", `{"window":"nautilus"}`)
			d.wantBeside(hyprtest.Files, 311)
			end(d)
			d.awaitFloating()
			if after := place(d.Window(hyprtest.Files)); after != before || len(d.User.Cards()) > 0 {
				t.Errorf("it was %s, and is %s", before, after)
			}
		})
	}
}

func TestItFloatsWhenItsAppCloses(t *testing.T) {
	d := newDesktop(t)
	d.OK("voice_dock", `{}`)
	d.Edit(func(s *hyprtest.State) { s.Close(hyprtest.Terminal) })
	d.awaitFloating()
	if w := d.Window(d.window); w.Mapped {
		t.Errorf("the window is still open: %+v", w)
	}
}

func TestFullscreenReturnsAndOtherLayoutsStillTile(t *testing.T) {
	d := newDesktop(t)
	d.Edit(func(s *hyprtest.State) { s.Scrolling, s.Window(hyprtest.Terminal).Mode = true, hypr.Fullscreen })
	d.OK("voice_dock", `{}`)
	if app, voice := d.Window(hyprtest.Terminal), d.Window(d.window); app.Mode != hypr.Windowed || voice.Floating || !voice.Mapped {
		t.Errorf("%+v\n%+v", app, voice)
	}
	if d.OK("voice_float", `{}`); d.Window(hyprtest.Terminal).Mode != hypr.Fullscreen {
		t.Error("it is no longer fullscreen")
	}
}

func TestAPageWithOurTitleIsNotOurWindow(t *testing.T) {
	d := newDesktop(t)
	d.Edit(func(s *hyprtest.State) { s.Window(hyprtest.Browser).Title = api.VoiceWindowTitle })
	d.OK("voice_dock", `{}`)
	d.wantBeside(hyprtest.Terminal, 311)
}

func TestDockingThatCannotWorkSaysWhyAndFloats(t *testing.T) {
	for want, spoil := range map[string]func(*hyprtest.State){
		"no app to dock beside":   func(s *hyprtest.State) { s.Close(hyprtest.Terminal); s.Close(hyprtest.Browser) },
		"is pinned":               func(s *hyprtest.State) { s.Window(hyprtest.Terminal).Pinned = true },
		"did not end up as asked": func(s *hyprtest.State) { s.Deaf = true },
	} {
		d := newDesktop(t)
		d.Edit(spoil)
		if got := d.Call("voice_dock", `{}`).Problem; !strings.Contains(got, want) || d.now().Docked {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheToolsAreOfferedOnlyDuringAConversation(t *testing.T) {
	d := newDesktop(t)
	if d.OK("voice_end_conversation", `{}`); !d.ending {
		t.Error("the conversation goes on")
	}
	d.update(func() { d.state.Phase = api.VoiceIdle })
	if slices.ContainsFunc(d.Box.Offered(false), func(t *tools.Tool) bool { return t.Family == companion.Family }) {
		t.Error("they are offered")
	}
	if err := d.surface.Dock(t.Context(), ""); err == nil || d.now().Docked {
		t.Errorf("docking gave %v", err)
	}
}
