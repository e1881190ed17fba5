package voice

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/voice/audio"
	"otomo/internal/voice/dictation"
	"otomo/internal/voice/speech"
	"otomo/internal/voice/wake"
)

const (
	longestUtterance = time.Minute
	// inFlight is how long sound takes from the microphone to us.
	inFlight = 150 * time.Millisecond
	// echoSpan is the longest that our own voice goes on after it was paused.
	echoSpan = 500 * time.Millisecond
	// maxEchoes of them show that cancellation does not work in this room.
	maxEchoes = 2
	// terminalPatience replaces the shorter waits at a terminal, which has Ctrl-C.
	terminalPatience = 5 * time.Minute
	// readingPace is per character, for an answer that is only shown.
	readingPace = 50 * time.Millisecond
	// maxUnread utterances wait for a slow recogniser. Later ones are dropped.
	maxUnread = 8
)

// A local joins dictation, the agent and speech into a conversation. Only the
// goroutine of converse touches its fields.
type local struct {
	*conversation
	ear dictation.Engine
	// say is nil if the answers are only shown.
	say speech.Say

	detector audio.Detector
	// overlaps says that the utterance under way began while Otomo spoke.
	overlaps bool
	echoes   int
	unread   chan hearing
	pending  int
	// question is what the user has said since the last turn began.
	question string
	reply    *reply
	// answered is the last answer, until the user speaks again.
	answered *reply
	closes   time.Time
}

// A hearing is an utterance on its way through the recogniser.
type hearing struct {
	*audio.Utterance
	overlaps bool
	words    string
	err      error
}

func newLocal(ctx context.Context, c *conversation) (l *local, err error) {
	settings := c.cfg.Voice
	l = &local{
		conversation: c, unread: make(chan hearing, maxUnread),
		detector: audio.Detector{Pause: time.Duration(settings.PauseMS) * time.Millisecond, Longest: longestUtterance},
	}
	names := c.service.deps.Names()
	if settings.Wake.Enabled {
		names = slices.Insert(names, 0, settings.Wake.Phrase)
	}
	if l.ear, err = c.service.ear(ctx, settings, c.caller.Keys, dictation.Hints{Glossary: names}); err != nil {
		return nil, err
	}
	if l.say, err = c.service.mouth(ctx, settings, c.caller.Keys); err != nil && !errors.Is(err, errNoSpeech) {
		c.Notify("Answers are only shown, because " + err.Error())
	}
	return l, nil
}

func (l *local) converse(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var working sync.WaitGroup
	defer working.Wait()
	defer cancel()
	read := make(chan hearing)
	working.Go(func() { l.recognise(ctx, read) })
	l.emit(api.Event{Type: api.NoticeEvent, Text: "Listening to " + l.micName + `. Say "goodbye", or press Ctrl-C, to end.`})

	var finished <-chan time.Time
	for {
		if l.question != "" && l.reply == nil && l.pending == 0 && !l.detector.Speaking() {
			r := l.newReply(ctx, l.question)
			l.question, l.reply = "", r
			working.Go(r.run)
		}
		if over, err := l.settle(); over {
			return err
		}
		var replied <-chan struct{}
		if l.reply != nil {
			replied = l.reply.done
		}
		select {
		case frame := <-l.mic.Frames:
			l.listen(frame)
		case h := <-read:
			if l.pending--; h.err != nil {
				return h.err
			}
			l.understand(h)
		case <-replied:
			if l.answered, l.reply = l.reply, nil; l.answered.err != nil {
				return l.answered.err
			}
		case <-l.job.nudged:
			if finished = time.After(inFlight); !l.detector.Speaking() {
				l.interrupt()
				finished, l.closes = nil, time.Time{}
			}
		case <-finished:
			l.submit(l.detector.End())
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *local) recognise(ctx context.Context, read chan<- hearing) {
	for {
		select {
		case h := <-l.unread:
			h.words, h.err = l.ear.Transcribe(ctx, h.Samples)
			select {
			case read <- h:
			case <-ctx.Done():
			}
		case <-ctx.Done():
			return
		}
	}
}

// listen takes one frame. Speech over Otomo's own pauses that at once; whether
// it was the user shows in whether it goes on.
func (l *local) listen(frame []int16) {
	was := l.detector.Speaking()
	u := l.detector.Add(frame)
	if !was && l.detector.Speaking() && l.say != nil {
		l.overlaps = (l.reply != nil || l.answered != nil) && l.Quiet() < echoTail
		l.Hold(true)
	}
	l.submit(u)
}

func (l *local) submit(u *audio.Utterance) {
	if u == nil {
		return
	}
	select {
	case l.unread <- hearing{Utterance: u, overlaps: l.overlaps}:
		l.pending++
	default:
		l.Notify("Some speech was dropped: the dictation engine cannot keep up.")
	}
}

// understand acts on what was heard.
func (l *local) understand(h hearing) {
	if l.say != nil && l.pending == 0 && !l.detector.Speaking() {
		defer l.Hold(false)
	}
	words := h.words
	if settings := l.cfg.Voice.Wake; settings.Enabled {
		words, _ = wake.Cut(words, settings.Phrase)
	}
	if h.overlaps && l.isEcho(h) {
		if l.echoes++; l.echoes == maxEchoes {
			l.halfDuplex.Store(true)
			l.Notify("The microphone hears the speakers, so it is now deaf while Otomo speaks. The hotkey still interrupts.")
		}
		return
	}
	var approving bool
	l.change(func() { approving = l.cards > 0 })
	switch {
	case words == "" || l.Obey(words):
	case commandIn(words) == stopCommand && (l.reply != nil || l.answered == nil || h.overlaps):
		if l.question = ""; l.reply == nil {
			l.job.cancel(errDone)
			return
		}
		l.reply.cancel()
		l.interrupt()
	case approving:
		l.Notify("Speech cannot answer this. Use the keyboard or the mouse.")
	default:
		l.interrupt()
		l.Caption(api.UserSpeaks, " "+words, l.question == "")
		l.question, l.closes = strings.TrimSpace(l.question+" "+words), time.Time{}
	}
}

func (l *local) isEcho(h hearing) bool {
	spoken := l.answered.spoken() + l.reply.spoken()
	said := " " + strings.Join(wordsOf(spoken), " ") + " "
	if commandIn(h.words) == stopCommand && !strings.Contains(said, " "+strings.Join(wordsOf(h.words), " ")+" ") {
		return false
	}
	return h.Lasted < echoSpan || echoes(h.words, spoken)
}

// interrupt silences the answer. Its task goes on.
func (l *local) interrupt() {
	if l.answered = nil; l.reply != nil {
		l.reply.silence()
	}
}

// settle shows what the conversation is doing, and reports whether it is over.
func (l *local) settle() (over bool, err error) {
	hearing, phase := l.detector.Speaking(), api.VoiceListening
	switch {
	case hearing:
	case l.pending > 0:
		phase = api.VoiceTranscribing
	case l.reply != nil && !l.reply.silenced:
		phase = api.VoiceThinking
	case l.reply == nil && l.answered != nil && !l.answered.silenced:
		phase = api.VoiceAnswered
	}
	var ending bool
	l.change(func() { l.phase, ending = phase, l.ending })

	idle := !hearing && l.pending == 0 && l.reply == nil
	if l.reply != nil {
		l.closes = time.Time{}
	} else if idle && l.closes.IsZero() {
		l.closes = time.Now().Add(l.patience(phase))
	}
	l.show(func(v *api.VoiceState) {
		if v.Hearing, v.ClosesAt = hearing, 0; phase == api.VoiceAnswered {
			v.ClosesAt = l.closes.UnixMilli()
		}
	})
	if idle && (ending || time.Now().After(l.closes)) {
		return true, l.dead(0)
	}
	return false, nil
}

// patience is how long to wait for the user to speak.
func (l *local) patience(phase api.VoicePhase) time.Duration {
	followUp := time.Duration(l.cfg.Voice.FollowUpS) * time.Second
	switch {
	case l.caller.Emit != nil:
		return terminalPatience
	case phase != api.VoiceAnswered:
		return firstWord
	case l.say == nil:
		return followUp + time.Duration(min(len(l.answered.spoken()), maxCaption))*readingPace
	}
	return followUp
}
