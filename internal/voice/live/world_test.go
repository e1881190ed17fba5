package live

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/openai/openai-go/v3/live"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/voice/live/livetest"
	"otomo/internal/voice/pcm"
)

// A world is everything around the engine: the service at the wire, and a
// session whose microphone and speaker keep time.
type world struct {
	*livetest.Server
	t      *testing.T
	engine *Engine
	cfg    *config.Config
	// agent answers a question.
	agent func(ctx context.Context, question string) api.Answer

	microphone chan []int16
	stop       context.CancelFunc
	ended      chan error

	mu sync.Mutex
	observed
}

type observed struct {
	state             api.VoiceState
	desktop           string
	desktopChanged    func()
	captions, history []string
	notices           string
	paid              time.Duration
	forgotten         bool
	// playedUntil is when the queue runs dry, and soundUntil when its last sound ends.
	playedUntil, soundUntil time.Time
	// sound is the length of all that was audible, and stretches how many unbroken parts it had.
	sound     time.Duration
	stretches int
}

func inWorld(t *testing.T, name string, test func(*testing.T, *world)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, func(t *testing.T) {
			w := &world{Server: livetest.InMemory(t), t: t, cfg: config.Default()}
			w.agent = slowly(time.Second, api.Answer{Text: "Done."})
			w.engine = &Engine{
				Dial: func(ctx context.Context, _ config.VoiceLive, _ map[string]string) (*sdk.LiveConnection, error) {
					return w.Dial(ctx)
				},
				State:        func() api.VoiceState { return w.see().state },
				Desktop:      func(context.Context) string { return w.see().desktop },
				WatchDesktop: func(_ context.Context, changed func()) { w.edit(func() { w.desktopChanged = changed }) },
				Locale:       func() string { return "C.UTF-8" },
				Clips:        t.TempDir(),
			}
			test(t, w)
			if w.ended != nil {
				w.hangUp()
			}
			if synctest.Wait(); w.Log().Open != 0 {
				t.Error("a socket was left open")
			}
		})
	})
}

func slowly(d time.Duration, answer api.Answer) func(context.Context, string) api.Answer {
	return func(ctx context.Context, _ string) api.Answer {
		select {
		case <-time.After(d):
			return answer
		case <-ctx.Done():
			return api.Answer{Error: "cancelled"}
		}
	}
}

func (w *world) edit(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *world) see() (o observed) {
	w.edit(func() {
		o = w.observed
		o.captions, o.history = slices.Clone(o.captions), slices.Clone(o.history)
	})
	return o
}

func pass(seconds float64) {
	time.Sleep(time.Duration(seconds * float64(time.Second)))
	synctest.Wait()
}

// dial starts a conversation, and greet also lets the greeting pass.
func (w *world) dial() {
	ctx, stop := context.WithCancel(w.t.Context())
	microphone, ended := make(chan []int16, 750), make(chan error, 1)
	w.microphone, w.stop, w.ended = microphone, stop, ended
	go func() {
		defer stop()
		ended <- w.engine.Converse(ctx, w)
	}()
	go func() {
		for frames := time.Tick(pcm.FrameTime); ctx.Err() == nil; <-frames {
			select {
			case microphone <- make([]int16, pcm.Frame):
			default:
			}
		}
	}()
	synctest.Wait()
}

func (w *world) greet() {
	w.dial()
	pass(4.5)
}

// end waits for the conversation to end by itself.
func (w *world) end() (problem string) {
	err := <-w.ended
	w.ended = nil
	defer pass(0.1)
	if err != nil {
		return err.Error()
	}
	return ""
}

func (w *world) hangUp() {
	w.t.Helper()
	if w.stop(); w.end() != "" {
		w.t.Error("stopping gave an error")
	}
}

func (w *world) wantHistory(lines ...string) {
	w.t.Helper()
	if got := w.see().history; !slices.Equal(got, lines) {
		w.t.Errorf("history is %q, want %q", got, lines)
	}
}

func (w *world) Config() *config.Config        { return w.cfg }
func (w *world) Keys() map[string]string       { return nil }
func (w *world) Microphone() <-chan []int16    { return w.microphone }
func (w *world) SetPhase(api.VoicePhase)       {}
func (w *world) Notify(notice string)          { w.edit(func() { w.notices += notice + "\n" }) }
func (w *world) SetPaid(used, _ time.Duration) { w.edit(func() { w.paid = used }) }
func (w *world) Drain(context.Context) error   { return nil }
func (w *world) Hush()                         {}
func (w *world) Queued() time.Duration         { return max(0, time.Until(w.see().playedUntil)) }
func (w *world) Quiet() time.Duration          { return max(0, time.Since(w.see().soundUntil)) }

func (w *world) Play(samples []int16) {
	w.edit(func() {
		start, length := time.Now().Add(max(0, time.Until(w.playedUntil))), pcm.Duration(len(samples))
		if w.playedUntil = start.Add(length); pcm.RMS(samples) > 0 {
			if start.After(w.soundUntil) {
				w.stretches++
			}
			w.sound, w.soundUntil = w.sound+length, w.playedUntil
		}
	})
}

func (w *world) Caption(speaker, piece string, newLine bool) {
	w.edit(func() {
		if newLine {
			w.captions = append(w.captions, speaker+":")
		}
		for i, line := range slices.Backward(w.captions) {
			if strings.HasPrefix(line, speaker) {
				w.captions[i] += piece
				break
			}
		}
	})
}

func (w *world) Record(_ context.Context, speaker, line string) error {
	w.edit(func() {
		if !w.forgotten {
			w.history = append(w.history, speaker+": "+line)
		}
	})
	return nil
}

func (w *world) Ask(ctx context.Context, question string, _ func(string)) (api.Answer, error) {
	_ = w.Record(ctx, "asked", question)
	answer := w.agent(ctx, question)
	return answer, w.Record(ctx, "answered", answer.Text+answer.Error)
}

func (w *world) Obey(utterance string) bool {
	if utterance == "forget that" {
		w.edit(func() { w.history, w.forgotten = nil, true })
		w.stop()
	}
	return utterance == "forget that" || utterance == "goodbye"
}
