package history

import (
	"context"

	"otomo/internal/store"
)

// A Session is where a coding agent holds a conversation.
type Session struct {
	Harness, ID string
	// HandedOver says that the user has taken it up in the agent's own program.
	HandedOver bool
}

func (s *Store) sessions(ctx context.Context, where string, args ...any) ([]Session, error) {
	return store.All(ctx, s.db, func(r *Session) []any { return []any{&r.Harness, &r.ID, &r.HandedOver} },
		`SELECT harness, session, handed_over FROM harness_sessions WHERE `+where, args...)
}

// Session returns the session that knows a conversation by a fingerprint, or the zero one.
func (s *Store) Session(ctx context.Context, conversation, fingerprint string) (Session, error) {
	found, err := s.sessions(ctx, `conversation = ? AND fingerprint = ?`, conversation, fingerprint)
	return append(found, Session{})[0], err
}

// SetSession records what a session knows of a conversation, even when ctx has ended.
func (s *Store) SetSession(ctx context.Context, conversation, fingerprint string, session Session) error {
	var orphaned bool
	err := s.db.QueryRowContext(context.WithoutCancel(ctx), `INSERT INTO harness_sessions (harness, session, conversation, fingerprint)
		VALUES (?, ?, (SELECT id FROM conversations WHERE id = ?), ?)
		ON CONFLICT DO UPDATE SET conversation = excluded.conversation, fingerprint = excluded.fingerprint
		RETURNING conversation IS NULL`, session.Harness, session.ID, conversation, fingerprint).Scan(&orphaned)
	if orphaned {
		s.erased.Raise()
	}
	return err
}

// HandOver marks a session as the user's own.
func (s *Store) HandOver(ctx context.Context, session Session) error {
	_, err := s.db.ExecContext(ctx, `UPDATE harness_sessions SET handed_over = 1 WHERE harness = ? AND session = ?`, session.Harness, session.ID)
	return err
}

// Orphans lists the sessions that hold something that has been erased here.
func (s *Store) Orphans(ctx context.Context) ([]Session, error) {
	return s.sessions(ctx, `conversation IS NULL`)
}

// DropOrphan takes a session off the list of [Store.Orphans].
func (s *Store) DropOrphan(ctx context.Context, session Session) error {
	_, err := s.db.ExecContext(ctx, `DELETE FROM harness_sessions WHERE harness = ? AND session = ?`, session.Harness, session.ID)
	return err
}

// Erased tells its one reader that there may be new [Store.Orphans].
func (s *Store) Erased() <-chan struct{} { return s.erased }
