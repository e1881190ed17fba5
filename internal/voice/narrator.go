package voice

import (
	"context"
	"sync"
	"time"

	"otomo/internal/sys/await"
	"otomo/internal/voice/audio"
	"otomo/internal/voice/pcm"
	"otomo/internal/voice/speech"
)

const (
	// ahead bounds the sound that is made before it is needed, which an interruption would waste.
	ahead = 8 * time.Second
	// breath follows each sentence.
	breath = 150 * time.Millisecond
)

// A narrator speaks sentences in order, while more are still being written.
type narrator struct {
	added await.Signal

	mu       sync.Mutex
	waiting  []string
	finished bool
}

func newNarrator() *narrator { return &narrator{added: await.NewSignal()} }

// add queues a sentence, and never waits.
func (n *narrator) add(sentence string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if sentence != "" {
		n.waiting = append(n.waiting, sentence)
		n.added.Raise()
	}
}

// finish says that no more will come.
func (n *narrator) finish() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.finished = true
	n.added.Raise()
}

// run returns when the last sentence has been heard. If ctx ends first, it falls silent.
func (n *narrator) run(ctx context.Context, say speech.Say, player *audio.Player) error {
	defer func() {
		if ctx.Err() != nil {
			player.Hush()
		}
	}()
	for finished := false; !finished; {
		select {
		case <-n.added:
		case <-ctx.Done():
			return ctx.Err()
		}
		n.mu.Lock()
		sentences := n.waiting
		n.waiting, finished = nil, n.finished
		n.mu.Unlock()
		for _, sentence := range sentences {
			if err := player.DrainTo(ctx, ahead); err != nil {
				return err
			}
			sound, err := say(ctx, sentence)
			if err != nil {
				return err
			}
			for piece := range pcm.Resampled(sound.Samples, sound.Rate, pcm.Rate) {
				player.Play(piece)
			}
			player.Play(make([]int16, pcm.Count(breath)))
		}
	}
	return player.Drain(ctx)
}
