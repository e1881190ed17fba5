package audio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"otomo/internal/sys/proc"
	"otomo/internal/voice/pcm"
)

const (
	// backlog is how much sound waits for a reader. Later sound is dropped.
	backlog = 15 * time.Second
	// stallTime is the watchdog's patience. A Bluetooth headset takes seconds to switch over.
	stallTime = 5 * time.Second
)

// A Recording says what to record.
type Recording struct {
	Microphone Microphone
	// Through, if not nil, is the canceller on that microphone.
	Through *Canceller
	// Opening is sound from before the recording, which is delivered first.
	Opening []int16
	// Deaf, if not nil, is asked for each frame whether to deliver silence instead.
	Deaf func() bool
}

// A Recorder is an open microphone.
type Recorder struct {
	// Frames delivers one [pcm.Frame] at a time. It is never closed.
	Frames <-chan []int16

	child *proc.Child
	done  chan struct{}
	err   error
	// loudness is the last frame's RMS, and blank counts the latest frames that held only zeros.
	loudness, blank atomic.Int64
	heard           atomic.Bool
}

// Record opens a microphone, and returns once it delivers. The caller must close it.
func (p *PipeWire) Record(ctx context.Context, what Recording) (*Recorder, error) {
	target := what.Microphone.Name
	if what.Through != nil {
		target = what.Through.Source
	}
	child, err := p.stream(ctx, "pw-record", target)
	if err != nil {
		return nil, err
	}
	frames, flowing := make(chan []int16, backlog/pcm.FrameTime), make(chan struct{})
	r := &Recorder{Frames: frames, child: child, done: make(chan struct{})}
	deliver := func(frame []int16) {
		select {
		case frames <- frame:
		default:
		}
	}
	for frame := range slices.Chunk(what.Opening, pcm.Frame) {
		deliver(frame)
	}
	go func() {
		defer close(r.done)
		for buf, first := make([]byte, 2*pcm.Frame), true; ; first = false {
			frame, err := r.read(buf)
			if err != nil {
				r.err = r.explain(ctx, err, what.Microphone, first)
				return
			}
			if first {
				close(flowing)
			}
			if what.Deaf != nil && what.Deaf() {
				clear(frame)
			}
			r.loudness.Store(int64(pcm.RMS(frame)))
			deliver(frame)
		}
	}()
	select {
	case <-flowing:
		return r, nil
	case <-r.done:
		r.Close()
		return nil, r.err
	}
}

func (r *Recorder) read(buf []byte) ([]int16, error) {
	_ = r.child.Stdout.SetReadDeadline(time.Now().Add(stallTime)) // fails only when closed, as the read then does
	if _, err := io.ReadFull(r.child.Stdout, buf); err != nil {
		return nil, err
	}
	frame := pcm.Decode(buf)
	if r.blank.Add(1); pcm.RMS(frame) > 0 {
		r.blank.Store(0)
		r.heard.Store(true)
	}
	return frame, nil
}

func (r *Recorder) explain(ctx context.Context, err error, mic Microphone, first bool) error {
	device := fmt.Sprintf("the microphone %q", mic.Title)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errors.New(device + " delivers nothing; plug it in again, or choose another (`otomo voice microphones`)")
	case first && r.child.Wait() != nil:
		return fmt.Errorf("cannot open %s: %w", device, r.child.Wait())
	}
	return gone(device, r.child)
}

// Level is how loud the microphone is now, from 0 to 1.
func (r *Recorder) Level() float64 { return min(1, math.Sqrt(float64(r.loudness.Load()))/90) }

// Blank is how long the microphone has delivered nothing but zeros, as a muted or
// dead one does, and ever says that it has delivered nothing else at all.
func (r *Recorder) Blank() (lately time.Duration, ever bool) {
	return time.Duration(r.blank.Load()) * pcm.FrameTime, !r.heard.Load()
}

// Done is closed when the recording has ended.
func (r *Recorder) Done() <-chan struct{} { return r.done }

// Err says why, once it has.
func (r *Recorder) Err() error { return r.err }

// Close releases the microphone.
func (r *Recorder) Close() {
	r.child.Stop()
	<-r.done
}
