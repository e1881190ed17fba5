package history

import (
	"context"

	"otomo/internal/api"
	"otomo/internal/store"
)

// Usage returns the token use of every conversation, by its id.
func (s *Store) Usage(ctx context.Context) (map[string]api.Usage, error) {
	rows, err := store.All(ctx, s.db, func(c *api.Conversation) []any { return []any{&c.ID, &c.InputTokens, &c.OutputTokens} },
		`SELECT id, coalesce(state ->> 'input_tokens', 0), coalesce(state ->> 'output_tokens', 0) FROM conversations`)
	usage := make(map[string]api.Usage, len(rows))
	for _, c := range rows {
		usage[c.ID] = c.Usage
	}
	return usage, err
}
