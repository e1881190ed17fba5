package memory

import (
	"context"

	"otomo/internal/api"
)

// HookCaller begins the caller's name of each note that a coding agent's hook saves.
// Nobody has reviewed those, so they are found by searching, and never in [Store.Recent].
const HookCaller = "hook:"

// KeepNotes drops all but a project's newest n notes from hooks.
func (s *Store) KeepNotes(ctx context.Context, project string, n int) error {
	_, err := s.db.ExecContext(ctx, `DELETE FROM facts WHERE id IN (
		SELECT id FROM facts WHERE scope = ? AND project = ? AND caller GLOB ? ORDER BY id DESC LIMIT -1 OFFSET ?)`,
		api.ProjectFact, project, HookCaller+"*", n)
	return err
}

// Stated returns a project's newest facts that no hook saved.
func (s *Store) Stated(ctx context.Context, project string, limit int) ([]api.Fact, error) {
	return s.query(ctx, `WHERE scope = ? AND project = ? AND caller NOT GLOB ? ORDER BY id DESC LIMIT ?`,
		api.ProjectFact, project, HookCaller+"*", limit)
}
