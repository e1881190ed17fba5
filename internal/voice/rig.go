package voice

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"otomo/internal/config"
	"otomo/internal/desktop/media"
	"otomo/internal/voice/audio"
	"otomo/internal/voice/effect"
	"otomo/internal/voice/pcm"
)

const (
	// meterTime is the pace of levels and lips.
	meterTime = 40 * time.Millisecond
	// echoTail is how long a room rings on, and so how long half duplex stays deaf.
	echoTail = 350 * time.Millisecond
	// liveVolume makes up for GPT-Live, which speaks softly.
	liveVolume = 3
)

// needs says what a job wants of the machine's sound.
type needs struct {
	listen, speak bool
	// live says that the speech is GPT-Live's.
	live bool
	// opening is speech from before the microphone was opened.
	opening []int16
	// tick, if not nil, is called with every reading of the meter.
	tick func(*rig)
}

// A rig is the microphone and the speaker of one job. Either may be nil.
type rig struct {
	*audio.Player
	mic     *audio.Recorder
	micName string
	// halfDuplex silences the microphone while Otomo speaks.
	halfDuplex atomic.Bool
	// paused waits for the media to pause and returns it, and resume starts it again, once.
	paused func() []media.Track
	resume func()
	// suspended reports whether the machine has been since the rig was opened.
	suspended func() bool
}

// withRig opens what a job needs, runs work, and puts everything back as it was.
// work's context ends if the microphone or the speaker fails, or after a suspend.
func (s *Service) withRig(ctx context.Context, settings config.Voice, n needs, work func(context.Context, *rig) error) error {
	// The devices outlive ctx, for the closing cue.
	life, release := context.WithCancel(context.WithoutCancel(ctx))
	defer release()
	abandon := context.AfterFunc(ctx, release)
	r := &rig{suspended: s.watchSuspend()}
	closeAll, err := s.open(life, r, settings, n)
	if err != nil {
		return err
	}
	defer closeAll()
	if !abandon() {
		return ctx.Err()
	}
	s.pauseMedia(ctx, r, settings.PauseMedia)
	defer r.resume()

	if n.listen && settings.Cues && r.Player != nil {
		r.Chime(audio.Rising())
		defer func() {
			r.Hush()
			r.Chime(audio.Falling())
			_ = r.Drain(life) // a speaker that failed has been told of
		}()
	}
	ctx, fail := context.WithCancelCause(ctx)
	var metering sync.WaitGroup
	metering.Go(func() { fail(s.meter(ctx, r, n.tick)) })
	defer metering.Wait()
	defer fail(errDone)
	return outcome(ctx, work(ctx, r))
}

// open tries with echo cancellation if that is wanted, and then without.
func (s *Service) open(ctx context.Context, r *rig, settings config.Voice, n needs) (closeAll func(), err error) {
	var mic audio.Microphone
	if n.listen {
		if mic, err = s.sound.Microphone(ctx, settings.Microphone); err != nil {
			return nil, err
		}
	}
	if n.listen && n.speak && settings.EchoCancel {
		if closeAll, err = s.openDevices(ctx, r, settings, n, mic, true); err == nil || ctx.Err() != nil {
			return closeAll, err
		}
		slog.Warn("no echo cancellation, so speaking cannot interrupt", "error", err)
	}
	return s.openDevices(ctx, r, settings, n, mic, false)
}

func (s *Service) openDevices(ctx context.Context, r *rig, settings config.Voice, n needs, mic audio.Microphone, cancelEcho bool) (_ func(), err error) {
	var closers []func()
	closeAll := func() {
		for _, closer := range slices.Backward(closers) {
			closer()
		}
	}
	defer func() {
		if err != nil {
			closeAll()
		}
	}()
	recording := audio.Recording{Microphone: mic, Opening: n.opening}
	if r.halfDuplex.Store(!cancelEcho); cancelEcho {
		if recording.Through, err = s.sound.CancelEcho(ctx, mic); err != nil {
			return nil, err
		}
		closers = append(closers, recording.Through.Close)
	}
	if n.speak || settings.Cues {
		volume := 1.0
		if n.live {
			volume = liveVolume
		}
		if r.Player, err = s.sound.Play(ctx, recording.Through, effect.New(pcm.Rate, volume, settings.Effect)); err == nil {
			closers = append(closers, r.Close)
		} else if n.speak {
			return nil, err
		}
	}
	if n.speak {
		// A player counts as having just spoken when it opens, which must not cost the user's first word.
		opened := time.Now()
		recording.Deaf = func() bool { return r.halfDuplex.Load() && r.Quiet() < min(echoTail, time.Since(opened)) }
	}
	if n.listen {
		if r.mic, err = s.sound.Record(ctx, recording); err != nil {
			return nil, err
		}
		r.micName, closers = mic.Title, append(closers, r.mic.Close)
	}
	return closeAll, nil
}

// pauseMedia does not wait for the players, one of which may hang.
func (s *Service) pauseMedia(ctx context.Context, r *rig, wanted bool) {
	pause := sync.OnceValues(func() ([]media.Track, func()) {
		if wanted {
			if bus, err := s.deps.Bus(); err == nil {
				return media.Pause(ctx, bus)
			}
		}
		return nil, func() {}
	})
	go pause()
	var resumed atomic.Bool
	r.paused = func() []media.Track {
		if tracks, _ := pause(); !resumed.Load() {
			return tracks
		}
		return nil
	}
	r.resume = sync.OnceFunc(func() {
		_, resume := pause()
		resumed.Store(true)
		resume()
	})
}

// meter shows levels and lips until ctx ends, or returns why the job cannot go on.
func (s *Service) meter(ctx context.Context, r *rig, tick func(*rig)) error {
	var micDone, speakerDone <-chan struct{}
	if r.mic != nil {
		micDone = r.mic.Done()
	}
	if r.Player != nil {
		speakerDone = r.Done()
	}
	const rest = "0 0 0 0"
	shown := rest
	show := func(levels string) {
		if levels != shown {
			s.deps.Levels(levels)
			shown = levels
		}
	}
	defer show(rest)
	for ticks := time.Tick(meterTime); ; {
		select {
		case <-micDone:
			return r.mic.Err()
		case <-speakerDone:
			return r.Err()
		case <-ctx.Done():
			return errDone
		case <-ticks:
		}
		// Whoever opens the lid may not be who closed it.
		if r.suspended() {
			return errSuspended
		}
		if show(r.levels()); tick != nil {
			tick(r)
		}
	}
}

func (r *rig) levels() string {
	var level float64
	var mouth effect.Mouth
	if r.mic != nil {
		level = r.mic.Level()
	}
	if r.Player != nil {
		mouth = r.Mouth()
	}
	percent := func(x float64) int { return int(math.Round(100 * x)) }
	return fmt.Sprint(percent(level), percent(mouth.Open), percent(mouth.Round), percent(mouth.Wide))
}

// dead returns an error if the microphone has given nothing but zeros, for at least some time.
func (r *rig) dead(least time.Duration) error {
	if blank, ever := r.mic.Blank(); ever && blank >= least {
		return fmt.Errorf("the microphone %q gives only silence; check its switch and its level, or choose another (`otomo voice microphones`)", r.micName)
	}
	return nil
}
