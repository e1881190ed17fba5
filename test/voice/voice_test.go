//go:build desktop

// Package voice tests the installed binary from inside the fast test desktop, with real
// PipeWire, Whisper and Piper. Only the model is scripted. test/voice/run runs it.
package voice

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/model/modeltest"
	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
	"otomo/internal/voice/audio/audiotest"
	"otomo/internal/voice/pcm"
	"otomo/test/product"
)

const engines = "/home/user/engines"

type desktop struct {
	*product.Otomo
	*audiotest.Room
	t      *testing.T
	runner *proc.Runner
	model  *modeltest.Server
	panel  *api.Client
}

func newDesktop(t *testing.T, settings ...string) *desktop {
	// These tests change whatever desktop they run on.
	if _, err := os.Stat("/etc/desktop.env"); err != nil {
		t.Fatal("this is not the test desktop; use test/voice/run")
	}
	env := append(os.Environ(), "PATH="+os.Getenv("PATH")+":"+engines+"/bin")
	return inRoom(t, audiotest.Join(t, proc.NewRunner(func() []string { return env })), env, settings...)
}

func inRoom(t *testing.T, room *audiotest.Room, env []string, settings ...string) *desktop {
	d := &desktop{Room: room, t: t, runner: proc.NewRunner(func() []string { return env }), model: modeltest.Start(t)}
	d.Otomo = product.New(t, testenv.Need(t, "otomo"), env)
	d.UseModel(d.model.URL, append(settings, "voice.enabled = true", "voice.dictation.language = 'en'",
		"voice.dictation.model = '"+engines+"/models/ggml-base.bin'", "voice.speech.voice = '"+engines+"/models/en_US-ljspeech-medium.onnx'")...)
	d.panel = d.Connect(api.Panel, nil)
	return d
}

func (d *desktop) run(stdin string, argv ...string) string {
	d.t.Helper()
	out, err := d.runner.Output(d.t.Context(), proc.Cmd{Argv: argv, Stdin: []byte(stdin), Timeout: time.Hour})
	testenv.Must(d.t, err)
	return strings.TrimSpace(string(out))
}

// record returns each line as one of Piper's speakers says it, at a pace.
func (d *desktop) record(speaker, pace string, lines ...string) (recordings [][]int16) {
	dir := d.t.TempDir()
	d.run(strings.Join(lines, "\n"), "piper", "--model", engines+"/models/en_US-"+speaker+"-medium.onnx", "--length-scale", pace,
		"--noise-scale", "0", "--noise-w-scale", "0", "--output-dir", dir) // without noise, it says the same each time
	files, _ := filepath.Glob(dir + "/*.wav") // named by the time
	for _, file := range files {
		content, err := os.ReadFile(file)
		testenv.Must(d.t, err)
		recordings = append(recordings, audiotest.Recording(d.t, content))
	}
	return recordings
}

// transcribe asks Whisper itself, so that Otomo is not its own witness.
func (d *desktop) transcribe(sound []int16) string {
	file := filepath.Join(d.t.TempDir(), "sound.wav")
	testenv.Must(d.t, os.WriteFile(file, pcm.ForRecognition(sound), 0o600))
	return strings.ToLower(d.run("", "whisper-cli", "-m", engines+"/models/ggml-base.bin", "-nt", "-np", "-t", "1", "-bs", "1", "-f", file))
}

func (d *desktop) state() api.VoiceState {
	d.t.Helper()
	state, err := api.GetVoice.Call(d.t.Context(), d.panel, api.VoiceCursor{})
	testenv.Must(d.t, err)
	return state
}

// await waits for one of some phases. Any error, or the end of the conversation, fails the test.
func (d *desktop) await(phases ...api.VoicePhase) (state api.VoiceState) {
	d.t.Helper()
	product.Eventually(d.t, fmt.Sprint(phases), func() bool {
		state = d.state()
		if !slices.Contains(phases, state.Phase) && (state.Phase == api.VoiceFailed || state.Phase == api.VoiceIdle) {
			d.t.Fatalf("waiting for %v: %+v", phases, state)
		}
		return slices.Contains(phases, state.Phase)
	})
	return state
}

func (d *desktop) toggle() {
	d.t.Helper()
	d.OK("voice", "toggle")
	d.await(api.VoiceListening)
}

func (d *desktop) questions() (asked []string) {
	for _, request := range d.model.Requests() {
		if last := request.Last(); last.Role == "user" {
			question, _, _ := strings.Cut(last.Text, "\n")
			asked = append(asked, strings.ToLower(question))
		}
	}
	return asked
}

// hiss is a quiet room.
func hiss(d time.Duration) []int16 {
	random, samples := rand.New(rand.NewPCG(1, 1)), make([]int16, pcm.Count(d))
	for i := range samples {
		samples[i] = pcm.Clip(40 * random.NormFloat64())
	}
	return samples
}

func TestASpokenRequestChangesTheThemeAndTheReplySaysSo(t *testing.T) {
	d := newDesktop(t)
	d.model.Script(modeltest.Call("omarchy_theme", `{"action":"set","name":"Nord"}`), modeltest.Say("I have **switched** to the `Nord` theme."))
	request, heard := d.record("john", "1", "Switch to the Nord theme.")[0], d.Listen()
	d.toggle()
	d.Play(request)
	d.await(api.VoiceThinking, api.VoiceSpeaking)
	before := len(heard())
	state := d.await(api.VoiceAnswered)

	if asked := d.questions(); len(asked) != 1 || !strings.Contains(asked[0], "switch to the nord theme") {
		t.Errorf("the model was asked %q", asked)
	}
	if theme := d.run("", "omarchy", "theme", "current"); theme != "Nord" {
		t.Errorf("the theme is %s", theme)
	}
	reply := d.transcribe(heard()[before:])
	if t.Logf("%+v\nthe speaker said: %s", state.Captions, reply); !strings.Contains(reply, "switched to the nord theme") {
		t.Error("the reply does not say so")
	}
	d.await(api.VoiceIdle)
	if left, _ := filepath.Glob(d.Dirs.Runtime + "/voice/*/*.wav"); left != nil {
		t.Errorf("%q were left", left)
	}
}

func TestSilenceSendsNothing(t *testing.T) {
	d := newDesktop(t)
	quiet := hiss(12 * time.Second)
	d.toggle()
	d.Play(quiet)
	if d.await(api.VoiceIdle); len(d.model.Requests()) > 0 {
		t.Error(d.questions())
	}
}

const story = "The lighthouse stood on a rock at the edge of the bay. Every evening its keeper climbed the stairs and lit the lamp. " +
	"Ships passed far out on the water, and none of them ever stopped. One winter a small boat came ashore with a letter for him."

func TestOurOwnVoiceLoopedBackStartsNoTurn(t *testing.T) {
	for _, setting := range []string{"voice.echo_cancel = true", "voice.echo_cancel = false"} {
		t.Run(setting, func(t *testing.T) {
			d := newDesktop(t, setting)
			d.model.Script(modeltest.Say(story))
			request, heard := d.record("john", "1", "Tell me a story about the sea.")[0], d.Listen()
			d.Echo()
			d.toggle()
			d.Play(request)
			d.await(api.VoiceSpeaking)
			t.Logf("notice: %q", d.await(api.VoiceAnswered).Notice)
			if d.await(api.VoiceIdle); len(d.model.Requests()) != 1 {
				t.Errorf("the model was asked %q", d.questions())
			}
			audible := slices.Concat(slices.DeleteFunc(slices.Collect(slices.Chunk(heard(), pcm.Rate/2)), func(s []int16) bool { return pcm.RMS(s) == 0 })...)
			if told := d.transcribe(audible); !strings.Contains(told, "letter") {
				t.Errorf("the story was cut short: %s", told)
			}
		})
	}
}

func TestSpeakingInterruptsTheAnswer(t *testing.T) {
	d := newDesktop(t)
	d.model.Script(modeltest.Say(story+" "+story+" And that was the elephant."), modeltest.Say("It is nine o'clock."))
	said, heard := d.record("john", "1", "Tell me a story about the sea.", "Wait a moment, what time is it now?"), d.Listen()
	d.toggle()
	d.Play(said[0])
	d.await(api.VoiceSpeaking)
	d.Play(said[1])
	cut := len(heard())
	product.Eventually(t, "the second question", func() bool { return len(d.questions()) == 2 })
	d.await(api.VoiceAnswered)
	if asked := d.questions(); !strings.Contains(asked[1], "what time") || len(d.model.Requests()[1].Messages) != 3 {
		t.Errorf("the model was asked %q", asked)
	}
	// Apart, since Whisper may drop what follows a long silence.
	sound := heard()
	if first, second := d.transcribe(sound[:cut]), d.transcribe(sound[cut:]); strings.Contains(first+second, "elephant") || !strings.Contains(second, "clock") {
		t.Errorf("the speaker said %q, and then %q", first, second)
	}
}
