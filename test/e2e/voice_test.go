package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/godbus/dbus/v5"

	"otomo/internal/api"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
	"otomo/internal/voice/audio/audiotest"
	"otomo/internal/voice/pcm"
	"otomo/test/product"
)

// A voiceWorld has a real PipeWire. Its recogniser takes any speech for the words that
// the test gave it, and its speech endpoint notes each sentence and answers with silence.
type voiceWorld struct {
	*world
	t       *testing.T
	room    *audiotest.Room
	desktop *hyprtest.Server
	panel   *api.Client
	// loud is set once a panel was shown a level of the microphone.
	loud  atomic.Bool
	music music

	mu        sync.Mutex
	sentences []string
}

func newVoiceWorld(t *testing.T, settings ...string) *voiceWorld {
	w := &voiceWorld{t: t}
	w.world = newWorld(t, func(bin *testenv.Bin) {
		w.music.play(t, bin.Bus())
		w.room, w.desktop = audiotest.Start(bin), hyprtest.Start(bin)
		bin.Link("cat", "mv")
		bin.Script("voxtype", `printf 'Processing...\n\n'; if mv "$HOME/words" "$HOME/heard" 2>/dev/null; then cat "$HOME/heard"; fi`)
	})
	speech := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		var request struct{ Input string }
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil || r.URL.Path != "/audio/speech" {
			t.Errorf("%s: %v", r.URL, err)
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		w.sentences = append(w.sentences, request.Input)
		_, _ = out.Write(pcm.EncodeWAV(make([]int16, pcm.Frame), pcm.Rate))
	}))
	t.Cleanup(speech.Close)
	w.UseModel(w.model.URL, append(settings, "voice.enabled = true", "voice.echo_cancel = false", "policy.ask_timeout_s = 600",
		"voice.speech.engine = 'openai'", "voice.speech.provider = 'tts'", "providers.tts.base_url = '"+speech.URL+"'")...)
	w.panel = w.Connect(api.Panel, func(e api.Event) {
		if e.Type == api.VoiceLevels && !strings.HasPrefix(e.Text, "0 ") {
			w.loud.Store(true)
		}
	})
	return w
}

func (w *voiceWorld) state() api.VoiceState {
	state, err := api.GetVoice.Call(w.t.Context(), w.panel, api.VoiceCursor{})
	testenv.Must(w.t, err)
	return state
}

func (w *voiceWorld) spoken() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(w.sentences, "|")
}

// say speaks until the recogniser has been asked, since a busy machine may lose sound.
// Before each try it calls the prompts.
func (w *voiceWorld) say(words string, prompts ...func()) {
	file := filepath.Join(w.bin.Home, "words")
	testenv.Must(w.t, os.Rename(w.bin.Write("next", words), file))
	product.Eventually(w.t, "it heard "+words, func() bool {
		if state := w.state(); exists(file) && !state.Hearing && state.Phase != api.VoiceTranscribing {
			for _, prompt := range prompts {
				prompt()
			}
			w.room.Say("Hello over there")
		}
		return !exists(file)
	})
}

// music is a media player that notes what it is told.
type music struct {
	mu   sync.Mutex
	told []string
}

func (m *music) play(t *testing.T, bus string) {
	conn, err := dbus.Connect(bus)
	testenv.Must(t, err)
	t.Cleanup(func() { conn.Close() })
	note := func(command string) func() *dbus.Error {
		return func() *dbus.Error {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.told = append(m.told, command)
			return nil
		}
	}
	const path = "/org/mpris/MediaPlayer2"
	testenv.Must(t, conn.ExportMethodTable(map[string]any{"Pause": note("pause"), "Play": note("play")}, path, "org.mpris.MediaPlayer2.Player"))
	testenv.Must(t, conn.ExportMethodTable(map[string]any{"GetAll": func(string) (map[string]any, *dbus.Error) {
		return map[string]any{"PlaybackStatus": "Playing"}, nil
	}}, path, "org.freedesktop.DBus.Properties"))
	_, err = conn.RequestName("org.mpris.MediaPlayer2.radio", 0)
	testenv.Must(t, err)
}

func (m *music) was(told ...string) func() bool {
	return func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		return slices.Equal(m.told, told)
	}
}

func TestSpeechNeverApprovesAndAConversationCanBeForgotten(t *testing.T) {
	w := newVoiceWorld(t, "voice.model = 'local/quick'")
	w.model.Script(
		modeltest.Call("write_file", `{"path":"~/notes.txt","content":"quinces"}`),
		modeltest.Say("I did **not** write it.\n```\necho quinces\n```\nSorry."),
		modeltest.Hang("Quinces are yellow. They"),
	)
	term := w.Terminal("voice")
	term.Expect("Listening to Room microphone")
	w.say("Note down quinces.")
	term.Expect("[N] no: ")
	w.say("Yes, allow it.")
	product.Eventually(t, "speech is turned down", func() bool { return strings.Contains(w.state().Notice, "cannot answer") })
	if phase := w.state().Phase; phase != api.VoiceApproval || exists(filepath.Join(w.bin.Home, "notes.txt")) {
		t.Fatalf("speech has approved; the phase is %s", phase)
	}
	term.Type("n\n")
	product.Eventually(t, "the answer is spoken", func() bool { return strings.HasSuffix(w.spoken(), "on the screen.|I did not write it.|Sorry.") })

	w.say("What colour are they?")
	product.Eventually(t, "a sentence is spoken before the answer has ended", func() bool { return strings.HasSuffix(w.spoken(), "|Quinces are yellow.") })
	if request := w.lastRequest(); request.Model != "quick" || !strings.Contains(request.Messages[0].Text, "quinces") || !strings.Contains(request.Last().Text, "read aloud") {
		t.Errorf("%+v", request.Messages)
	}
	contains(t, w.OK("history"), "Note down quinces.")

	w.say("Forget that.")
	if term.Wait() != 0 || w.onDisk(t, "uinces") {
		t.Errorf("it is not forgotten:\n%s", term.Screen())
	}
	if left, _ := os.ReadDir(filepath.Join(w.Dirs.Runtime, "voice")); len(left) > 0 {
		t.Errorf("%v were left", left)
	}
}

func TestAnAnswerOnTheDesktopClosesItself(t *testing.T) {
	w := newVoiceWorld(t, "voice.follow_up_s = 1", "voice.language = 'German'")
	w.model.Script(modeltest.Say("Es ist neun."))
	w.say("What time is it?", func() {
		if phase := w.state().Phase; phase == api.VoiceIdle || phase == api.VoiceFailed {
			w.OK("voice", "toggle")
		}
	})
	product.Eventually(t, "it answers and closes", func() bool { return w.spoken() == "Es ist neun." && w.state().Phase == api.VoiceIdle })
	product.Eventually(t, "a level is shown", w.loud.Load)
	contains(t, w.lastRequest().Last().Text, "What time is it?", "Answer in German.")
	contains(t, w.OK("history", "show"), "Es ist neun.")

	turn := product.JSON[api.Transcript](w.Otomo, "history", "show").Entries[0].Turn
	if _, err := api.ReadAloud.Call(t.Context(), w.panel, api.Reading{Turn: turn}); err != nil || w.spoken() != "Es ist neun.|Es ist neun." {
		t.Errorf("%s, %v", w.spoken(), err)
	}
	w.OK("voice", "forget")
	lacks(t, w.OK("history"), "What time")
}

func TestDictationOnlyReturnsTheWords(t *testing.T) {
	w := newVoiceWorld(t)
	words := make(chan string, 1)
	go func() {
		var got api.Words
		for got.Text == "" && t.Context().Err() == nil {
			got, _ = api.Dictate.Call(t.Context(), w.panel, api.Keys{}) // it gives up on a silence, which a slow test may leave
		}
		words <- got.Text
	}()
	w.bin.Write("words", "Dear Ann")
	product.Eventually(t, "the words come back", func() bool {
		if w.state().Dictation == api.VoiceListening {
			w.room.Say("Hello over there")
			_, err := api.FinishDictation.Call(t.Context(), w.panel, api.None{})
			testenv.Must(t, err)
		}
		return len(words) > 0
	})
	if got := <-words; got != "Dear Ann" || len(w.model.Requests()) > 0 {
		t.Errorf("%q, and %d requests", got, len(w.model.Requests()))
	}
}

func TestMediaResumesWhenTheDaemonStopsMidConversation(t *testing.T) {
	w := newVoiceWorld(t)
	w.room.Mute(true)
	w.Fails("is muted", "voice")
	w.room.Mute(false)
	term := w.Terminal("voice")
	product.Eventually(t, "the music pauses", w.music.was("pause"))
	term.Expect("gives only silence")
	w.OK("stop")
	product.Eventually(t, "the music resumes", w.music.was("pause", "play"))
	term.Wait()
}

func TestALockedScreenClosesTheMicrophone(t *testing.T) {
	w := newVoiceWorld(t, "voice.wake.enabled = true")
	lock := func(locked bool) { w.desktop.Edit(func(s *hyprtest.State) { s.Locked = locked }) }
	listening := func() bool { return w.state().Wake == "listening" }
	closed := func() bool {
		return w.state().Wake == "paused" && !slices.Contains(w.room.Nodes(), "otomo-pw-record")
	}
	product.Eventually(t, "it listens for the phrase", listening)
	lock(true)
	product.Eventually(t, "the microphone is closed", closed)
	w.Fails("the screen is locked", "voice")
	lock(false)
	product.Eventually(t, "it listens again", listening)

	term := w.Terminal("voice")
	term.Expect("Listening to")
	lock(true)
	term.Expect("the screen is locked")
	term.Wait()
	product.Eventually(t, "the microphone is closed again", closed)
}

func TestADigestIsReadAloudWithoutWhatIsDone(t *testing.T) {
	w := newVoiceWorld(t, "digest.automatic = false", "digest.use_model = 'never'")
	l := &listener{w.world, w.NewApp()}
	l.OK("digest", "privacy", "slack", "digest")
	l.slack("Ilka", "can you review the lease today?")
	id := product.JSON[api.Digest](l.Otomo, "digest").ID
	read := func() {
		_, err := api.ReadAloud.Call(t.Context(), w.panel, api.Reading{Digest: id})
		testenv.Must(t, err)
	}
	read()
	first := w.spoken()
	contains(t, first, "Needs you", "Ilka")
	l.OK("digest", "done", "1")
	read()
	lacks(t, strings.TrimPrefix(w.spoken(), first), "Ilka")
}

func TestADownloadShowsItsProgress(t *testing.T) {
	seen := make(chan struct{})
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		half := strings.Repeat("x", 128<<10)
		w.Header().Set("Content-Length", fmt.Sprint(2*len(half)))
		fmt.Fprint(w, half)
		_ = http.NewResponseController(w).Flush()
		select {
		case <-seen:
			fmt.Fprint(w, half)
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(hub.Close)
	w := newWorld(t, func(bin *testenv.Bin) { bin.Env = append(bin.Env, "HF_ENDPOINT="+hub.URL) })
	term := w.Terminal("voice", "download", "whisper/tiny")
	term.Expect("Whisper tiny: 50%")
	close(seen)
	term.Expect("Whisper tiny is ready")
	term.Wait()
}

func TestVoiceIsOffUntilEnabledAndThenOffersItsModel(t *testing.T) {
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path) }))
	t.Cleanup(hub.Close)
	w := newWorld(t, func(bin *testenv.Bin) {
		bin.Script("whisper-cli", "")
		bin.Env = append(bin.Env, "HF_ENDPOINT="+hub.URL)
	})
	status := func() api.VoiceState { return product.JSON[api.VoiceState](w.Otomo, "voice", "status") }
	for _, args := range [][]string{{"voice"}, {"voice", "dictate"}, {"voice", "say", "hello"}, {"voice", "test", "speech"}} {
		w.Fails("otomo voice enable", args...)
	}
	if state := status(); state.Enabled || !state.Offer {
		t.Errorf("%+v", state)
	}
	contains(t, w.OK("voice", "enable"), "otomo voice download whisper/base", "espeak-ng")
	w.Fails("otomo voice download whisper/base", "voice")
	product.Eventually(t, "the model is offered", func() bool { return status().Missing != nil })
	contains(t, w.OK("voice", "download"), "Whisper base is ready")
	contains(t, read(t, filepath.Join(w.Dirs.Data, "models/ggml-base.bin")), "/ggerganov/whisper.cpp/")
	w.Fails("pipewire", "voice")

	w.Pipe("a-key-for-elevenlabs\n", "voice", "key", "elevenlabs")
	ready := slices.DeleteFunc(product.JSON[[]api.VoiceEngine](w.Otomo, "voice", "engines"), func(e api.VoiceEngine) bool { return e.Problem != "" })
	if len(ready) != 2 || !ready[0].InUse || ready[1].Name != "elevenlabs" || ready[1].InUse {
		t.Errorf("only whisper should be in use, and no cloud engine unasked: %+v", ready)
	}
	if w.OK("voice", "disable"); status().Offer {
		t.Error("it is offered again")
	}
}

func TestTheEffectKeepsAFilesLengthAndRate(t *testing.T) {
	w := newWorld(t)
	sound := make([]int16, 22050)
	for i := range sound {
		sound[i] = int16(i%100*100 - 5000)
	}
	w.bin.Write("in.wav", string(pcm.EncodeWAV(sound, 22050)))
	w.OK("voice", "effect", "in.wav", "out.wav")
	got, rate, err := pcm.DecodeWAV([]byte(read(t, filepath.Join(w.bin.Home, "out.wav"))))
	if len(got) != len(sound) || rate != 22050 || slices.Equal(got, sound) || pcm.RMS(got) < 300 {
		t.Errorf("%d samples at %d, %v", len(got), rate, err)
	}
	w.bin.Write("notes.txt", "no sound")
	w.Fails("notes.txt: not a WAV file", "voice", "effect", "notes.txt", "out.wav")
	w.bin.Write("empty.wav", string(pcm.EncodeWAV(nil, 22050)))
	w.Fails("holds no sound", "voice", "effect", "empty.wav", "out.wav")
}
