package voice

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"
	"unicode/utf8"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/sys/text"
	"otomo/internal/voice/audio"
	"otomo/internal/voice/dictation"
	"otomo/internal/voice/pcm"
	"otomo/internal/voice/wake"
)

const (
	// phrasePause ends an utterance that may be the wake phrase.
	phrasePause   = 500 * time.Millisecond
	longestOpener = 12 * time.Second
	// retryTime follows a failure that is not the first.
	retryTime = 10 * time.Second
)

// The values of VoiceState.Wake.
const (
	wakeOff       = "off"
	wakeListening = "listening"
	wakePaused    = "paused"
)

var errLocked = errors.New("the screen is locked")

// watchForPhrase listens for the wake phrase whenever it should. Switched off, it sleeps.
func (s *Service) watchForPhrase(ctx context.Context) {
	for ctx.Err() == nil {
		var again <-chan time.Time
		switch settings := s.deps.Config.Current().Voice; {
		case !settings.Enabled || !settings.Wake.Enabled:
			s.showWake(wakeOff, nil)
		case s.current() != nil:
			s.showWake(wakePaused, nil)
		default:
			err := s.listenForPhrase(ctx, settings)
			if err == nil {
				continue
			}
			first := s.showWake(wakePaused, err)
			if again = time.After(retryTime); first || errors.Is(err, errLocked) || errors.Is(err, audio.ErrMuted) {
				again = time.After(lockCheck)
			}
		}
		select {
		case <-s.stirred:
		case <-again:
		case <-ctx.Done():
		}
	}
}

// showWake reports whether a problem is the first since all was well.
func (s *Service) showWake(state string, problem error) (first bool) {
	s.board.update(func(v *api.VoiceState) {
		first = problem != nil && v.WakeProblem == ""
		if v.Wake, v.WakeProblem = state, ""; problem != nil {
			v.WakeProblem = text.Line(problem.Error(), 400)
		}
	})
	if first {
		slog.Info("the wake phrase is paused", "reason", problem)
	}
	return first
}

// spotter never uses a cloud engine, whatever dictation does.
func (s *Service) spotter(ctx context.Context, settings config.Voice) (wake.Spotter, error) {
	if _, err := s.settings(); err != nil {
		return nil, err
	}
	if spot, err := wake.ByOmawake(s.host(nil), settings.Wake.Phrase); spot != nil || err != nil {
		return spot, err
	}
	if settings.Dictation.Engine == "openai" {
		settings.Dictation.Model = ""
	}
	if settings.Dictation.Engine != "whisper" {
		settings.Dictation.Engine = config.AutoEngine
	}
	// Two words are too few to tell a language by.
	if phrase := settings.Wake.Phrase; utf8.RuneCountInString(phrase) == len(phrase) {
		settings.Dictation.Language = cmp.Or(settings.Dictation.Language, "en")
	}
	hints := dictation.Hints{Glossary: []string{settings.Wake.Phrase}, Brief: true}
	_, err := s.ear(ctx, settings, nil, hints)
	return wake.ByTranscript(settings.Wake.Phrase, func(ctx context.Context, speech []int16) (string, error) {
		// It is picked afresh, because Voxtype may have been set to a cloud service since.
		ear, err := s.ear(ctx, settings, nil, hints)
		if err != nil {
			return "", err
		}
		return ear.Transcribe(ctx, speech)
	}), err
}

// listenForPhrase holds the microphone until the phrase is heard or something has
// changed, which is no error, or until it must pause.
func (s *Service) listenForPhrase(ctx context.Context, settings config.Voice) (err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer func() {
		err = outcome(ctx, err)
		stop(errDone)
	}()
	suspended := s.watchSuspend()
	if s.deps.Locked(ctx) {
		return errLocked
	}
	device, err := s.sound.Microphone(ctx, settings.Microphone)
	if err != nil {
		return err
	}
	spot, err := s.spotter(ctx, settings)
	if err != nil {
		return err
	}
	mic, err := s.sound.Record(ctx, audio.Recording{Microphone: device})
	if err != nil {
		return err
	}
	defer mic.Close()
	s.showWake(wakeListening, nil)
	guarded := make(chan struct{})
	go func() {
		defer close(guarded)
		stop(s.guardPhrase(ctx, settings, mic, suspended))
	}()
	err = s.spotPhrase(ctx, mic, spot)
	stop(err)
	<-guarded
	return err
}

// guardPhrase returns when listening should end.
func (s *Service) guardPhrase(ctx context.Context, settings config.Voice, mic *audio.Recorder, suspended func() bool) error {
	for ticks := time.Tick(lockCheck); ; {
		select {
		case <-s.stirred:
			if s.current() != nil || s.deps.Config.Current().Voice != settings {
				return errDone
			}
		case <-mic.Done():
			return mic.Err()
		case <-ctx.Done():
			return errDone
		case <-ticks:
			if suspended() {
				return errDone // and it starts afresh, since the default microphone may be another by now
			}
			if s.deps.Locked(ctx) {
				return errLocked
			}
			// A muted microphone gives zeros, so PipeWire need not be asked about one that does not.
			if blank, _ := mic.Blank(); blank >= time.Second {
				if _, err := s.sound.Microphone(ctx, settings.Microphone); err != nil {
					return err
				}
			}
		}
	}
}

// spotPhrase starts a conversation at the phrase.
func (s *Service) spotPhrase(ctx context.Context, mic *audio.Recorder, spot wake.Spotter) error {
	detector := audio.Detector{Pause: phrasePause, Longest: longestOpener}
	for {
		var u *audio.Utterance
		select {
		case frame := <-mic.Frames:
			u = detector.Add(frame)
		case <-ctx.Done():
			return ctx.Err()
		}
		if u == nil {
			continue
		}
		start := u.Samples[:min(len(u.Samples), pcm.Count(wake.Window))]
		heard, err := spot(ctx, start)
		switch {
		case err != nil:
			return err
		case heard == wake.Missed:
			continue
		case s.deps.Locked(ctx):
			return errLocked
		}
		// Whatever was said with the phrase, or since, opens the conversation.
		var opening []int16
		if heard == wake.Followed || len(start) < len(u.Samples) {
			opening = u.Samples
		}
		for len(mic.Frames) > 0 {
			opening = append(opening, <-mic.Frames...)
		}
		caller := s.deps.Panel
		s.mu.Lock()
		caller.Keys = s.keys
		s.mu.Unlock()
		if s.current() == nil {
			s.start(caller, opening)
		}
		return errDone
	}
}
