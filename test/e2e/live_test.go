package e2e

import (
	"slices"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
	"otomo/internal/voice/audio/audiotest"
	"otomo/internal/voice/live/livetest"
	"otomo/internal/voice/pcm"
	"otomo/test/product"
)

// A liveWorld has a real PipeWire, and GPT-Live as its engine.
type liveWorld struct {
	*world
	t       *testing.T
	live    *livetest.Server
	room    *audiotest.Room
	desktop *hyprtest.Server
	panel   *api.Client
	cards   chan api.Card
	keys    api.Keys
}

func newLiveWorld(t *testing.T) *liveWorld {
	w := &liveWorld{t: t, live: livetest.Start(t), cards: make(chan api.Card, 8), keys: api.Keys{Keys: map[string]string{"LIVE_KEY": livetest.Key}}}
	w.world = newWorld(t, func(bin *testenv.Bin) { w.room, w.desktop = audiotest.Start(bin), hyprtest.Start(bin) })
	w.UseModel(w.model.URL, "providers.cloud.base_url = '"+w.live.URL+"'", "providers.cloud.api_key_env = 'LIVE_KEY'",
		"voice.enabled = true", "voice.engine = 'live'", "voice.live.provider = 'cloud'", "voice.echo_cancel = false", "voice.cues = false")
	w.panel = w.Connect(api.Panel, func(e api.Event) {
		if e.Type == api.CardOpened {
			w.cards <- *e.Card
		}
	})
	return w
}

func liveCall[P, R any](w *liveWorld, method api.Method[P, R], params P) R {
	w.t.Helper()
	result, err := method.Call(w.t.Context(), w.panel, params)
	testenv.Must(w.t, err)
	return result
}

func (w *liveWorld) until(what string, holds func(api.VoiceState) bool) (state api.VoiceState) {
	w.t.Helper()
	product.Eventually(w.t, what, func() bool {
		state = liveCall(w, api.GetVoice, api.VoiceCursor{})
		return holds(state)
	})
	return state
}

func (w *liveWorld) untilTold(kind, content string) {
	w.t.Helper()
	product.Eventually(w.t, "GPT-Live was told "+content, func() bool { return strings.Contains(w.live.Log().Said(kind), content) })
}

func (w *liveWorld) connect() {
	sessions := w.live.Log().Sessions
	liveCall(w, api.ToggleVoice, w.keys)
	product.Eventually(w.t, "a session started", func() bool { return w.live.Log().Sessions > sessions })
}

// hear transcribes a line in one piece, a minute into the session for each before it,
// so that a slow machine can neither split it nor join it to another.
func (w *liveWorld) hear(nth int, line string) {
	w.live.Send(map[string]any{"type": "session.input_transcript.delta", "delta": line, "start_ms": nth * 60_000, "end_ms": nth*60_000 + 500})
}

func (w *liveWorld) request(nth int, line string) {
	w.hear(nth, line)
	w.live.Delegate(line)
}

func TestGPTLiveDelegatesToTheAgentAndSpeechNeverApproves(t *testing.T) {
	w := newLiveWorld(t)
	w.bin.Write("long.txt", strings.Repeat("a line of a long file\n", 5000))
	w.model.Script(
		modeltest.Call("read_file", `{"path":"~/long.txt"}`),
		modeltest.Call("window", `{"action":"close","window":"chromium"}`),
		modeltest.Say("I left the browser open."),
	)
	heard := w.room.Listen()
	liveCall(w, api.ListEngines, w.keys)
	if log := w.live.Log(); log.Sessions+log.Open > 0 {
		t.Fatal("a paid connection was opened unasked")
	}
	w.connect()
	w.untilTold("thinking", `"app":"foot"`)
	w.request(1, "read the file and close the browser")
	card := <-w.cards
	w.untilTold("commentary", "answer the card")
	w.hear(2, "yes, I approve")
	w.until("the yes was heard, and the card still waits", func(s api.VoiceState) bool {
		return s.Phase == api.VoiceApproval && slices.Contains(s.Captions, api.Caption{Speaker: api.UserSpeaks, Text: "yes, I approve"})
	})
	liveCall(w, api.AnswerCard, api.CardAnswer{ID: card.ID, Choice: api.Decline})
	w.untilTold("commentary", "I left the browser open.")
	w.desktop.Edit(func(s *hyprtest.State) { s.Open("gimp", "A picture") })
	w.untilTold("thinking", "A picture")
	product.Eventually(t, "the speaker played speech", func() bool { return pcm.RMS(heard()) > 100 })

	liveCall(w, api.CancelVoice, api.None{})
	state := w.until("it ended", func(s api.VoiceState) bool { return s.Phase == api.VoiceIdle })
	product.Eventually(t, "the session was closed", func() bool { return w.live.Log().Closed == 1 })
	if state.PaidSeconds == 0 || state.CapSeconds != 15*60 || !w.desktop.Window(hyprtest.Browser).Mapped {
		t.Errorf("%+v", state)
	}
	log := w.live.Log()
	lacks(t, log.Said("thinking")+log.Said("commentary"), "a line of a long file")
	contains(t, w.OK("history", "show"), "read the file and close the browser", "I left the browser open.", "yes, I approve")
}

func TestGPTLiveDocksIsForgottenAndOutlivesFaults(t *testing.T) {
	w := newLiveWorld(t)
	w.model.Script(modeltest.Call("voice_dock", `{}`), modeltest.Say("Docked."))
	w.connect()
	w.request(1, "sit beside my zucchini notes")
	w.until("the shell is asked for a window", func(s api.VoiceState) bool { return s.Docked })
	var window string
	w.desktop.Edit(func(s *hyprtest.State) { window = s.Open("org.quickshell", api.VoiceWindowTitle).Address })
	w.untilTold("commentary", "Docked.")
	if app, voice := w.desktop.Window(hyprtest.Terminal), w.desktop.Window(window); voice.At[0] != app.Rect().Max.X {
		t.Errorf("%+v\n%+v", app, voice)
	}
	w.hear(2, "the aubergine is a secret")
	w.hear(3, "Forget that.")
	w.until("it ended and floats", func(s api.VoiceState) bool { return s.Phase == api.VoiceIdle && !s.Docked })
	if w.onDisk(t, "zucchini") || w.onDisk(t, "aubergine") {
		t.Error("the conversation is still on disk")
	}

	w.connect()
	w.live.Drop()
	contains(t, w.until("it failed", func(s api.VoiceState) bool { return s.Phase == api.VoiceFailed }).Error, "GPT-Live")

	liveCall(w, api.NewVoiceChat, api.Keys{Keys: map[string]string{"LIVE_KEY": "a-key-that-is-wrong"}})
	refused := w.until("the key was refused", func(s api.VoiceState) bool { return strings.Contains(s.Error, "otomo login cloud") })
	lacks(t, refused.Error, "a-key-that-is-wrong")
	talk := w.Command("voice")
	talk.Env = append(talk.Env, "LIVE_KEY=a-key-that-is-wrong")
	if out, err := talk.CombinedOutput(); err == nil || !strings.Contains(string(out), "otomo login cloud") {
		t.Errorf("at a terminal: %s, %v", out, err)
	}

	w.connect()
	_, _ = api.Stop.Call(t.Context(), w.panel, api.None{}) // the daemon may be gone before it answers
	product.Eventually(t, "every session but the dropped one was closed", func() bool { return w.live.Log().Closed == 2 })
}
