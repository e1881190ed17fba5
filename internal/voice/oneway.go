package voice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/voice/audio"
	"otomo/internal/voice/dictation"
	"otomo/internal/voice/speech"
)

const (
	// dictationPause leaves time to think between sentences.
	dictationPause   = 3 * time.Second
	longestDictation = 5 * time.Minute
	// firstWord is how long an open microphone waits for speech.
	firstWord = 10 * time.Second
	// maxReading bounds a text to read aloud, which at this size takes an hour.
	maxReading = 64 << 10

	testSentence = "This is how I sound. Ask me anything."
)

// Dictate listens until the speaker falls silent or [Service.FinishDictation] is
// called, and returns the words.
func (s *Service) Dictate(ctx context.Context, keys map[string]string) (api.Words, error) {
	return s.takeDown(ctx, keys, dictating, dictationPause)
}

func (s *Service) takeDown(ctx context.Context, keys map[string]string, k kind, pause time.Duration) (words api.Words, err error) {
	cfg, err := s.settings()
	if err != nil {
		return words, err
	}
	show := func(phase api.VoicePhase) { s.board.update(func(v *api.VoiceState) { v.Dictation = phase }) }
	j := s.claim(newJob(ctx, k))
	err = s.do(j, func(ctx context.Context) error {
		ear, err := s.ear(ctx, cfg.Voice, keys, dictation.Hints{})
		if err != nil {
			return err
		}
		defer show(api.VoiceIdle)
		var heard *audio.Utterance
		err = s.withRig(ctx, cfg.Voice, needs{listen: true}, func(ctx context.Context, r *rig) (err error) {
			show(api.VoiceListening)
			if heard, err = r.utterance(ctx, pause, j.nudged); heard != nil {
				show(api.VoiceTranscribing)
			}
			return err
		})
		if heard == nil || ctx.Err() != nil {
			return err
		}
		// What was said before the microphone failed is not lost with it.
		cutShort := err
		if words.Text, err = ear.Transcribe(ctx, heard.Samples); cutShort == nil || words.Text == "" {
			return cmp.Or(err, cutShort)
		}
		words.Notice = "Dictation ended early: " + cutShort.Error()
		return nil
	})
	return words, err
}

// utterance returns the next thing said, or nil if nothing is. If ctx ends, that is what was said so far.
func (r *rig) utterance(ctx context.Context, pause time.Duration, finish <-chan struct{}) (*audio.Utterance, error) {
	detector := audio.Detector{Pause: pause, Longest: longestDictation}
	var finished <-chan time.Time
	for patience := time.After(firstWord); ; {
		select {
		case frame := <-r.mic.Frames:
			if u := detector.Add(frame); u != nil {
				return u, nil
			}
		case <-patience:
			if !detector.Speaking() {
				return nil, r.dead(0)
			}
		case <-finish:
			finished = time.After(inFlight)
		case <-finished:
			for len(r.mic.Frames) > 0 {
				if u := detector.Add(<-r.mic.Frames); u != nil {
					return u, nil
				}
			}
			return detector.End(), r.dead(deadTime)
		case <-ctx.Done():
			return detector.End(), ctx.Err()
		}
	}
}

// FinishDictation stops listening, and transcribes what was said.
func (s *Service) FinishDictation() {
	if j := s.running(dictating, trying); j != nil {
		j.nudged.Raise()
	}
}

// CancelDictation stops listening, and drops what was said.
func (s *Service) CancelDictation() { s.end(dictating) }

// Read reads Markdown aloud. While it does, the state names it by id.
func (s *Service) Read(ctx context.Context, keys map[string]string, id, markdown string) error {
	cfg, err := s.settings()
	if err != nil {
		return err
	}
	if len(markdown) > maxReading {
		return fmt.Errorf("the text is longer than %d KiB, which is an hour of speech", maxReading>>10)
	}
	n := newNarrator()
	for _, sentence := range new(speech.Script).Write(markdown + "\n") {
		n.add(sentence.Spoken)
	}
	if n.finish(); len(n.waiting) == 0 {
		return errors.New("there is nothing to read aloud: code and tables are left out")
	}
	return s.do(s.claim(newJob(ctx, reading)), func(ctx context.Context) error {
		s.board.update(func(v *api.VoiceState) { v.Reading = cmp.Or(id, "text") })
		defer s.board.update(func(v *api.VoiceState) { v.Reading = "" })
		say, err := s.mouth(ctx, cfg.Voice, keys)
		if err != nil {
			return err
		}
		return s.withRig(ctx, cfg.Voice, needs{speak: true}, func(ctx context.Context, r *rig) error { return n.run(ctx, say, r.Player) })
	})
}

// StopReading falls silent.
func (s *Service) StopReading() { s.end(reading) }

// Test tries the microphone or the speech, and says what it found.
func (s *Service) Test(ctx context.Context, what string, keys map[string]string) (string, error) {
	cfg, err := s.settings()
	switch {
	case err != nil:
		return "", err
	case what == api.MicrophoneTest:
		words, err := s.takeDown(ctx, keys, trying, time.Duration(cfg.Voice.PauseMS)*time.Millisecond)
		if words.Text == "" {
			return "No speech was heard.", err
		}
		return "Heard: " + words.Text, err
	case what != api.SpeechTest:
		return "", fmt.Errorf("there is a test of the %s and one of the %s, but none of %.40q", api.MicrophoneTest, api.SpeechTest, what)
	case cfg.Voice.Engine != config.LiveVoice:
		return "Said: " + testSentence, s.Read(ctx, keys, "test", testSentence)
	}
	j := s.claim(newJob(ctx, trying))
	c := &conversation{service: s, job: j, cfg: cfg, caller: Caller{Keys: keys}, trial: true}
	return "GPT-Live has spoken.", s.do(j, func(ctx context.Context) error {
		return s.withRig(ctx, cfg.Voice, needs{speak: true, live: true}, func(ctx context.Context, r *rig) error {
			c.rig = r
			return s.Live.Test(ctx, c)
		})
	})
}
