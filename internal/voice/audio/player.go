package audio

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"otomo/internal/sys/await"
	"otomo/internal/sys/proc"
	"otomo/internal/voice/effect"
	"otomo/internal/voice/pcm"
)

const (
	// lead is how far ahead of the ear samples are handed to PipeWire, and so how long a hush takes.
	lead = 120 * time.Millisecond
	// padFrames of silence follow a sound, to push its end through pw-play's buffers.
	padFrames = 10
	// latency is about how long PipeWire takes to play what it was handed.
	latency = 80 * time.Millisecond
	// audible is the least sample that counts as sound.
	audible = 48
)

// A chunk is at most one frame that waits to be played.
type chunk struct {
	samples []int16
	// voice is set for audible speech, and cue for a chime, which skips the effect.
	voice, cue bool
}

// A shape is the lips of one chunk, until it has been played.
type shape struct {
	until time.Time
	mouth effect.Mouth
}

// A Player plays sound in the order given. It is safe for concurrent use.
type Player struct {
	child *proc.Child
	chain *effect.Chain
	wake  await.Signal
	done  chan struct{}
	err   error

	mu    sync.Mutex
	queue []chunk
	// samples and voiced count what is in the queue.
	samples, voiced int
	held            bool
	// soundEnds is when all that was handed over will have been played, and voiceEnds its speech.
	soundEnds, voiceEnds time.Time
	shapes               []shape
}

// Play opens the default output, through a canceller if there is one. Speech passes chain.
// The caller must close the Player.
func (p *PipeWire) Play(ctx context.Context, through *Canceller, chain *effect.Chain) (*Player, error) {
	var target string
	if through != nil {
		target = through.Sink
	} else if g, err := p.graph(ctx); err != nil {
		return nil, err
	} else if g.speakers == 0 {
		return nil, errors.New("there is no speaker; plug one in")
	}
	child, err := p.stream(ctx, "pw-play", target)
	if err != nil {
		return nil, err
	}
	player := &Player{child: child, chain: chain, wake: await.NewSignal(), done: make(chan struct{}), voiceEnds: time.Now().Add(-latency)}
	go func() {
		defer close(player.done)
		player.err = player.feed()
	}()
	return player, nil
}

// feed hands over samples at the pace at which they are heard. With nothing to play it sleeps.
func (p *Player) feed() error {
	var (
		due = time.Now() // when the next sample will be heard
		pad int
		buf []byte
	)
	for {
		time.Sleep(time.Until(due) - lead)
		c, ok := p.take(later(due, time.Now()))
		if ok {
			pad = padFrames
		} else {
			var dry <-chan time.Time
			if pad > 0 {
				dry = time.After(time.Until(due) - 2*pcm.FrameTime)
			}
			select {
			case <-p.wake:
				continue
			case <-p.child.Done():
				return gone("the speaker", p.child)
			case <-dry:
				c.samples, pad = make([]int16, pcm.Frame), pad-1
			}
		}
		due = later(due, time.Now()).Add(pcm.Duration(len(c.samples)))
		buf = pcm.Encode(buf[:0], c.samples)
		_ = p.child.Stdin.SetWriteDeadline(time.Now().Add(stallTime)) // fails only when closed, as the write then does
		if _, err := p.child.Stdin.Write(buf); errors.Is(err, os.ErrDeadlineExceeded) {
			return errors.New("the speaker takes no sound; plug it in again, or restart PipeWire")
		} else if err != nil {
			return gone("the speaker", p.child)
		}
	}
}

// take returns the next chunk as it should sound, and notes that it is heard from start.
func (p *Player) take(start time.Time) (chunk, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.queue) == 0 || p.held {
		return chunk{}, false
	}
	c := p.queue[0]
	p.queue[0] = chunk{}
	p.queue, p.samples = p.queue[1:], p.samples-len(c.samples)
	p.soundEnds = start.Add(latency + pcm.Duration(len(c.samples)))
	if c.voice {
		p.voiced, p.voiceEnds = p.voiced-1, p.soundEnds
	}
	if !c.cue {
		p.chain.Process(c.samples)
		p.dropPlayedShapes()
		p.shapes = append(p.shapes, shape{p.soundEnds.Add(-latency / 2), effect.Lips(c.samples, pcm.Rate)})
	}
	return c, true
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (p *Player) dropPlayedShapes() {
	now := time.Now()
	p.shapes = slices.DeleteFunc(p.shapes, func(s shape) bool { return s.until.Before(now) })
}

// change edits what there is to play.
func (p *Player) change(edit func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit()
	p.wake.Raise()
}

func (p *Player) add(samples []int16, cue bool) {
	p.change(func() {
		for part := range slices.Chunk(slices.Clone(samples), pcm.Frame) {
			voice := !cue && slices.ContainsFunc(part, func(s int16) bool { return s > audible || s < -audible })
			if p.queue = append(p.queue, chunk{part, voice, cue}); voice {
				p.voiced++
			}
		}
		p.samples += len(samples)
	})
}

// Play queues speech, and never waits.
func (p *Player) Play(samples []int16) { p.add(samples, false) }

// Hush drops what is queued, and ends a hold.
func (p *Player) Hush() {
	p.change(func() { p.queue, p.samples, p.voiced, p.held = nil, 0, 0, false })
}

// Hold pauses playing, or lets it go on.
func (p *Player) Hold(held bool) { p.change(func() { p.held = held }) }

// Queued is how much has yet to be played.
func (p *Player) Queued() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return pcm.Duration(p.samples) + max(0, time.Until(p.soundEnds))
}

// Quiet is how long ago speech was last heard, or zero while some is playing or about to.
func (p *Player) Quiet() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.voiced > 0 && !p.held {
		return 0
	}
	return max(0, time.Since(p.voiceEnds))
}

// Mouth is the shape of the lips now.
func (p *Player) Mouth() effect.Mouth {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.dropPlayedShapes(); len(p.shapes) == 0 {
		return effect.Mouth{}
	}
	return p.shapes[0].mouth
}

// Drain waits until everything queued has been heard.
func (p *Player) Drain(ctx context.Context) error { return p.DrainTo(ctx, 0) }

// DrainTo waits until at most left has yet to be played.
func (p *Player) DrainTo(ctx context.Context, left time.Duration) error {
	for over := p.Queued() - left; over > 0; over = p.Queued() - left {
		select {
		case <-time.After(min(over, lead)): // a hush may come sooner
		case <-p.done:
			return cmp.Or(context.Cause(ctx), p.err)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Done is closed when playing has ended for good.
func (p *Player) Done() <-chan struct{} { return p.done }

// Err says why, once it has.
func (p *Player) Err() error { return p.err }

// Close releases the output at once.
func (p *Player) Close() {
	p.child.Stop()
	<-p.done
}
