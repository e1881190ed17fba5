package voice

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"otomo/internal/api"
)

// noticeGap spaces out the news of changes, since captions grow with every token.
const noticeGap = 50 * time.Millisecond

// A board holds the state that panels draw, and tells them when it changes.
type board struct {
	changed func()

	mu    sync.Mutex
	state api.VoiceState
	// moved is closed and replaced at each change.
	moved chan struct{}
	// resting is set for a moment after the panels were told.
	resting bool
}

func newBoard(changed func()) *board {
	return &board{changed: changed, moved: make(chan struct{}), state: api.VoiceState{
		Revision: 1, Phase: api.VoiceIdle, Dictation: api.VoiceIdle, View: api.NormalView, Wake: wakeOff, Captions: []api.Caption{},
	}}
}

// update changes the state. change may edit the captions in place.
func (b *board) update(change func(*api.VoiceState)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	next := b.state
	next.Captions = slices.Clone(next.Captions)
	if change(&next); reflect.DeepEqual(next, b.state) {
		return
	}
	next.Revision++
	b.state = next
	close(b.moved)
	b.moved = make(chan struct{})
	if !b.resting {
		b.tell()
	}
}

func (b *board) tell() {
	b.changed()
	b.resting = true
	told := b.state.Revision
	time.AfterFunc(noticeGap, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.resting = false; b.state.Revision != told {
			b.tell()
		}
	})
}

// read returns the state once its revision is past after.
func (b *board) read(ctx context.Context, after int) (api.VoiceState, error) {
	for {
		b.mu.Lock()
		state, moved := b.state, b.moved
		b.mu.Unlock()
		if state.Revision > after {
			if state.Phase == api.VoiceApproval || state.Phase == api.VoiceFailed {
				state.View = api.NormalView
			}
			return state, nil
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return api.VoiceState{}, ctx.Err()
		}
	}
}
