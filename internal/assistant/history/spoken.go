package history

import (
	"cmp"
	"context"

	"otomo/internal/store"
)

// Record saves a line that was spoken with no turn of the agent's, and returns its
// conversation. With none given, the user's line starts one for a model, and the
// assistant's, which is a greeting, is dropped.
func (s *Store) Record(ctx context.Context, conversation, model, role, line string, keep int) (string, error) {
	m := &Message{Role: role, Turn: store.NewID(), Text: line}
	switch {
	case conversation == "" && role != User:
		return "", nil
	case conversation == "":
		conversation = store.NewID()
		if err := s.Start(context.WithoutCancel(ctx), conversation, model, m, keep); err != nil {
			return "", err
		}
		return conversation, nil
	case role != User:
		turns, err := store.All(context.WithoutCancel(ctx), s.db, func(turn *string) []any { return []any{turn} },
			`SELECT turn FROM messages WHERE conversation = ? AND role = 'user' ORDER BY id DESC LIMIT 1`, conversation)
		if err != nil {
			return conversation, err
		}
		m.Turn = cmp.Or(append(turns, m.Turn)...)
	}
	return conversation, s.Append(ctx, conversation, m)
}
