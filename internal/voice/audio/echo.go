package audio

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"slices"
	"time"

	"otomo/internal/sys/proc"
)

// echoStart is how long the canceller's nodes have to appear.
const echoStart = 3 * time.Second

// A Canceller takes what is played into Sink out of what is recorded from Source.
type Canceller struct {
	Source, Sink string

	child *proc.Child
}

// CancelEcho loads PipeWire's WebRTC echo canceller between a microphone and the
// default output. It lives in a child, so nothing of it outlasts Otomo.
func (p *PipeWire) CancelEcho(ctx context.Context, mic Microphone) (*Canceller, error) {
	name := ownPrefix + rand.Text()[:8]
	c := &Canceller{Source: name + "-source", Sink: name + "-sink"}
	// The lowest priority keeps the two from becoming anyone's default.
	args := props{
		"library.name": "aec/libspa-aec-webrtc", "audio.channels": 1, "audio.position": []string{"MONO"},
		"capture.props":  props{"node.name": name + "-capture", "node.passive": true, "target.object": mic.Name}.pinned(),
		"source.props":   props{"node.name": c.Source, "node.description": "Otomo's microphone", "priority.session": 0},
		"sink.props":     props{"node.name": c.Sink, "node.description": "Otomo's voice", "priority.session": 0},
		"playback.props": props{"node.name": name + "-playback", "node.passive": true},
	}
	var err error
	c.child, err = p.runner.Start(ctx, proc.Cmd{Argv: []string{"pw-cli", "-m", "load-module", "libpipewire-module-echo-cancel", args.String()}})
	if err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(io.Discard, c.child.Stdout) }() // it reports every change, and would stall on a full pipe
	if err := p.await(ctx, c); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (p *PipeWire) await(ctx context.Context, c *Canceller) error {
	absent := errors.New("PipeWire's echo canceller did not start")
	for deadline := time.Now().Add(echoStart); time.Now().Before(deadline); {
		select {
		case <-c.child.Done():
			return cmp.Or(c.child.Wait(), absent)
		case <-time.After(20 * time.Millisecond):
		}
		if g, err := p.graph(ctx); err != nil || slices.Contains(g.own, c.Source) && slices.Contains(g.own, c.Sink) {
			return err
		}
	}
	return absent
}

// Close removes the canceller.
func (c *Canceller) Close() { c.child.Stop() }
