package history

import (
	"context"

	"otomo/internal/store"
)

// A Session is where a coding agent holds a conversation.
type Session struct {
	Harness, ID string
	// Fingerprint is of the conversation as the session knows it.
	Fingerprint string
}

// Session returns a conversation's session, which is zero if it has none.
func (s *Store) Session(ctx context.Context, conversation string) (Session, error) {
	found, err := store.All(ctx, s.db, func(r *Session) []any { return []any{&r.Harness, &r.ID, &r.Fingerprint} },
		`SELECT harness, session, fingerprint FROM harness_sessions WHERE conversation = ?`, conversation)
	return append(found, Session{})[0], err
}

// SetSession replaces a conversation's session, even when ctx has ended.
func (s *Store) SetSession(ctx context.Context, conversation string, session Session) error {
	_, err := s.db.ExecContext(context.WithoutCancel(ctx), `REPLACE INTO harness_sessions SELECT id, ?, ?, ? FROM conversations WHERE id = ?`,
		session.Harness, session.ID, session.Fingerprint, conversation)
	return err
}
