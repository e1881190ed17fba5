package assistant

import (
	"context"
	"log/slog"
)

// EraseOrphans has coding agents erase their copies of whatever is erased from
// the history, until ctx ends. What is left by then is taken up by the next call.
func (a *Assistant) EraseOrphans(ctx context.Context) {
	for {
		if err := a.eraseOrphans(ctx); err != nil && ctx.Err() == nil {
			slog.Error("erasing coding agents' sessions", "error", err)
		}
		select {
		case <-a.History.Erased():
		case <-ctx.Done():
			return
		}
	}
}

// eraseOrphans tries each once, since an agent also fails on a session that is gone already.
func (a *Assistant) eraseOrphans(ctx context.Context) error {
	orphans, err := a.History.Orphans(ctx)
	for _, session := range orphans {
		if !session.HandedOver {
			if err := a.Harnesses.Erase(ctx, session.Harness, session.ID); ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil {
				slog.Warn("a coding agent may have kept an erased session", "agent", session.Harness, "session", session.ID, "error", err)
			} else {
				slog.Info("a coding agent erased a session", "agent", session.Harness)
			}
		}
		if err := a.History.DropOrphan(ctx, session); err != nil {
			return err
		}
	}
	return err
}
