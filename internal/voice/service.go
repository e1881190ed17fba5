package voice

import (
	"context"
	"fmt"
	"sync"

	"otomo/internal/api"
)

// Deps is what a [Service] works with.
type Deps struct {
	// Changed tells the panels to read the state again. It must not wait.
	Changed func()
}

// A Service is Voice. Until something asks it to listen or speak, it runs nothing.
type Service struct {
	// Live is the engine for voice.engine = "live". Set it before the daemon serves.
	Live Engine

	board *board

	mu     sync.Mutex
	ending bool
}

// New returns a Service. It does no I/O.
func New(deps Deps) *Service { return &Service{board: newBoard(deps.Changed)} }

// State returns the state once its revision is past after, which for zero is at once.
func (s *Service) State(ctx context.Context, after int) (api.VoiceState, error) {
	return s.board.read(ctx, after)
}

// SetView chooses how much of the voice surface shows.
func (s *Service) SetView(view api.VoiceView) error {
	if view != api.NormalView && view != api.MiniView {
		return fmt.Errorf("the view must be %q or %q, not %q", api.NormalView, api.MiniView, view)
	}
	s.board.update(func(v *api.VoiceState) { v.View = view })
	return nil
}

// SetDocked says whether the surface is tiled beside an app.
func (s *Service) SetDocked(docked bool) {
	s.board.update(func(v *api.VoiceState) { v.Docked = docked })
}

// SetCamera shows or hides the camera's indicator.
func (s *Service) SetCamera(on bool) { s.board.update(func(v *api.VoiceState) { v.Camera = on }) }

// EndAfterReply ends the conversation once the turn under way is over and its
// reply has been heard. It reports whether there is a conversation.
func (s *Service) EndAfterReply() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ending
}
