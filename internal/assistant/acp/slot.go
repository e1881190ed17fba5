package acp

import (
	"context"
	"slices"
	"sync"
	"time"

	"otomo/internal/sys/await"
)

type slot struct {
	// busy is held by whoever uses agent and cooling.
	busy    await.Mutex
	agent   *agent
	cooling *time.Timer

	mu     sync.Mutex
	models []string
}

func (s *slot) take(ctx context.Context) error {
	if err := s.busy.LockContext(ctx); err != nil {
		return err
	}
	if s.cooling != nil {
		s.cooling.Stop()
		s.cooling = nil
	}
	return nil
}

func (s *slot) leave() { s.busy.Unlock() }

func (s *slot) stop() {
	if s.agent != nil {
		s.agent.stop()
		s.agent = nil
	}
}

func (s *slot) coolAfter(warm time.Duration) {
	var timer *time.Timer
	timer = time.AfterFunc(warm, func() {
		s.busy.Lock()
		defer s.leave()
		if s.cooling == timer { // else it was used meanwhile
			s.stop()
		}
	})
	s.cooling = timer
}

func (s *slot) known() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.models)
}
