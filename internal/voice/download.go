package voice

import (
	"context"
	"errors"

	"otomo/internal/api"
	"otomo/internal/voice/models"
)

// Download fetches a model, or with no id the one that is missing, and says how that went.
func (s *Service) Download(ctx context.Context, id string) (string, error) {
	if id == "" {
		s.findMissing(ctx)
		state, _ := s.State(ctx, 0) // which does not wait
		if state.Missing == nil {
			return "", errors.New("no model is missing; `otomo voice engines` shows what each engine lacks")
		}
		id = state.Missing.ID
	}
	m, err := models.Find(id)
	if err != nil {
		return "", err
	}
	ctx, cancel := s.deps.Begin(ctx)
	defer cancel()
	s.mu.Lock()
	taken := s.cancelDownload != nil
	if !taken {
		s.cancelDownload = cancel
	}
	s.mu.Unlock()
	if taken {
		return "", errors.New("another model is being downloaded; wait for it")
	}
	progress := func(percent int) {
		s.board.update(func(v *api.VoiceState) { v.Download = &api.Download{Title: m.Title, Percent: percent} })
	}
	progress(0)
	err = s.shelf().Download(ctx, m, progress)
	s.findMissing(context.WithoutCancel(ctx))
	s.board.update(func(v *api.VoiceState) { v.Download = nil })
	s.mu.Lock()
	s.cancelDownload = nil
	s.mu.Unlock()
	s.stirred.Raise()
	if ctx.Err() != nil {
		return "The download was cancelled.", nil
	}
	return m.Title + " is ready.", err
}

// CancelDownload ends the download under way.
func (s *Service) CancelDownload() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cancelDownload != nil {
		s.cancelDownload()
	}
}
