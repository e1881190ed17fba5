package history

import (
	"context"
	"errors"
	"strings"

	"otomo/internal/store"
)

// Turns lists the turns of a conversation, with those that a summary stands for.
func (s *Store) Turns(ctx context.Context, id string) ([]string, error) {
	return store.All(ctx, s.db, func(turn *string) []any { return []any{turn} }, `SELECT turn FROM messages WHERE conversation = ? AND role = 'user'`, id)
}

// Question returns the message that opened a turn.
func (s *Store) Question(ctx context.Context, turn string) (Message, error) {
	found, err := s.messages(ctx, `turn = ? AND role = 'user'`, turn)
	if err == nil && len(found) == 0 {
		err = errors.New("that question is not in history")
	}
	return append(found, Message{})[0], err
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
