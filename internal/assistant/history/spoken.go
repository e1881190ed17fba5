package history

import (
	"cmp"
	"context"
	"errors"
	"strings"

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

// Answer returns all that the assistant wrote in a turn.
func (s *Store) Answer(ctx context.Context, turn string) (string, error) {
	parts, err := store.All(ctx, s.db, func(part *string) []any { return []any{part} },
		`SELECT text FROM messages WHERE turn = ? AND role = 'assistant' AND text != '' ORDER BY id`, turn)
	if err == nil && len(parts) == 0 {
		err = errors.New("that answer is not in history")
	}
	return strings.Join(parts, "\n"), err
}
