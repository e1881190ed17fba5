package voice

import (
	"context"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/model"
	"otomo/internal/testenv"
	"otomo/internal/voice/audio/audiotest"
	"otomo/test/product"
)

// A world is a running Service on a real PipeWire, with eSpeak, and a Voxtype that hears "Dear Ann".
type world struct {
	*Service
	t    *testing.T
	bin  *testenv.Bin
	room *audiotest.Room
	// slept stands in for the kernel's count, since no test can suspend the machine.
	slept atomic.Int64
	// speaking follows the lips.
	speaking atomic.Bool
}

func newWorld(t *testing.T, settings string) *world {
	t.Parallel()
	w := &world{t: t, bin: testenv.NewBin(t)}
	w.room = audiotest.Start(w.bin)
	w.bin.Script("voxtype", `: >"$HOME/transcribed"; printf 'Processing...\n\nDear Ann\n'`)
	cfg, err := config.Open(w.bin.Write("config.toml", "[voice]\nenabled = true\npause_media = false\necho_cancel = false\n"+settings))
	testenv.Must(t, err)
	w.Service = New(Deps{
		Config: cfg, Dirs: w.bin.Dirs(), Runner: w.bin.Runner(), Providers: model.NewProviders(cfg, nil, w.bin.Runner().Getenv),
		Locked: func(context.Context) bool { return false }, Names: func() []string { return nil },
		Begin: context.WithCancel, Changed: func() {},
		Levels: func(levels string) { w.speaking.Store(strings.Fields(levels)[1] != "0") },
	})
	w.asleep = func() time.Duration { return time.Duration(w.slept.Load()) }
	var running sync.WaitGroup
	running.Go(func() { w.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return w
}

func (w *world) until(what string, holds func(api.VoiceState) bool) {
	w.t.Helper()
	product.Eventually(w.t, what, func() bool {
		state, err := w.State(w.t.Context(), 0)
		return err == nil && holds(state)
	})
}

func (w *world) suspend() { w.slept.Add(int64(time.Hour)) }

// outlives runs a job three times, and once it is under way restarts PipeWire, then
// suspends, then cancels. Each start after the first shows that Voice has recovered.
func (w *world) outlives(job func() error, underWay func(api.VoiceState) bool) {
	for _, c := range []struct {
		upset, mend func()
		want        string
	}{
		{w.room.Stop, w.room.Resume, "is gone: it was unplugged, or PipeWire has restarted"},
		{w.suspend, func() {}, "the computer was suspended"},
		{w.Cancel, func() {}, ""},
	} {
		ended := make(chan error, 1)
		go func() { ended <- job() }()
		w.until("it is under way", func(state api.VoiceState) bool {
			if len(ended) > 0 {
				w.t.Fatalf("it ended by itself: %v", <-ended)
			}
			return underWay(state)
		})
		c.upset()
		if err := <-ended; (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			w.t.Errorf("%v, not %q", err, c.want)
		}
		c.mend()
	}
}

func TestListeningEndsWithTheReasonAndStartsAgain(t *testing.T) {
	w := newWorld(t, "")
	w.outlives(func() error {
		_, err := w.Talk(t.Context(), Caller{Emit: func(api.Event) {}})
		return err
	}, func(state api.VoiceState) bool { return state.Phase == api.VoiceListening })
}

func TestSpeakingEndsWithTheReasonAndStartsAgain(t *testing.T) {
	w := newWorld(t, "")
	w.outlives(func() error {
		return w.Read(t.Context(), nil, "", strings.Repeat("This is a long story, and it goes on. ", 1000))
	}, func(api.VoiceState) bool { return w.speaking.Load() })
}

func TestTheWakeListenerComesBackByItself(t *testing.T) {
	w := newWorld(t, "wake.enabled = true")
	listening := func(state api.VoiceState) bool { return state.Wake == wakeListening && state.WakeProblem == "" }
	w.until("it listens", listening)
	w.room.Stop()
	w.until("it says why it is paused", func(state api.VoiceState) bool {
		return state.Wake == wakePaused && strings.Contains(state.WakeProblem, "PipeWire")
	})
	w.room.Resume()
	w.until("it listens again", listening)

	before := w.room.Serial("otomo-pw-record")
	w.suspend()
	product.Eventually(t, "it has opened the microphone anew", func() bool { return w.room.Serial("otomo-pw-record") > before })
	product.Eventually(t, "it hears", func() bool {
		w.room.Say("Hello over there")
		return os.Remove(w.bin.Home+"/transcribed") == nil
	})
}

func TestNothingGoesUnaskedToAVoxtypeThatIsSetToTheCloud(t *testing.T) {
	w := newWorld(t, "wake.enabled = true\ndictation.engine = 'voxtype'")
	w.until("it listens", func(state api.VoiceState) bool { return state.Wake == wakeListening })
	w.bin.Write(".config/voxtype/config.toml", "engine = 'soniox'")
	w.until("it pauses", func(state api.VoiceState) bool {
		w.room.Say("Hello over there")
		return strings.Contains(state.WakeProblem, "Voxtype is passed over")
	})
	if _, err := os.Stat(w.bin.Home + "/transcribed"); err == nil {
		t.Error("the room's talk went to Voxtype")
	}
	if name, err := w.InUse(t.Context(), api.DictationJob, nil); name != "voxtype" {
		t.Errorf("chosen by name, it should still take dictation: %v", err)
	}
}

func TestADictationKeepsWhatWasSaidBeforeItWasCutShort(t *testing.T) {
	w := newWorld(t, "")
	// It gives up on a silence, which a slow machine may leave, so it is tried until it was cut short.
	product.Eventually(t, "the words come back with the reason", func() bool {
		dictated := make(chan api.Words, 1)
		go func() {
			words, _ := w.Dictate(t.Context(), nil)
			dictated <- words
		}()
		w.until("it listens", func(state api.VoiceState) bool { return state.Dictation == api.VoiceListening || len(dictated) > 0 })
		w.room.Say("Hello over there")
		w.suspend()
		return <-dictated == api.Words{Text: "Dear Ann", Notice: "Dictation ended early: " + errSuspended.Error()}
	})
}
