package history

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"otomo/internal/api"
	"otomo/internal/store"
	"otomo/internal/sys/text"
)

var errEmpty = errors.New("there is no earlier conversation")

func (s *Store) ids(ctx context.Context, clauses string, args ...any) ([]string, error) {
	return store.All(ctx, s.db, func(id *string) []any { return []any{id} }, `SELECT id FROM conversations `+clauses, args...)
}

// Latest returns the id of the conversation that was used last.
func (s *Store) Latest(ctx context.Context) (string, error) {
	ids, err := s.ids(ctx, `ORDER BY recency DESC LIMIT 1`)
	if err != nil {
		return "", err
	} else if len(ids) == 0 {
		return "", errEmpty
	}
	return ids[0], nil
}

// Find returns the one id that begins with prefix.
func (s *Store) Find(ctx context.Context, prefix string) (string, error) {
	prefix = strings.ToLower(strings.TrimSpace(prefix))
	ids, err := s.ids(ctx, `WHERE id >= ?1 AND id < ?1 || char(0x10FFFF) ORDER BY id LIMIT 2`, prefix)
	switch {
	case err != nil:
		return "", err
	case len(ids) == 0 || prefix == "":
		return "", missing(prefix)
	case len(ids) > 1 && ids[0] != prefix:
		return "", fmt.Errorf("%q begins both %s and %s: type more of the id", prefix, ids[0], ids[1])
	}
	return ids[0], nil
}

func (s *Store) conversations(ctx context.Context, clauses string, args ...any) ([]api.Conversation, error) {
	return store.All(ctx, s.db, func(c *api.Conversation) []any {
		return []any{&c.ID, &c.Title, &c.Model, store.Time(&c.Created), store.Time(&c.Used), &c.InputTokens, &c.OutputTokens, &c.Questions}
	}, `SELECT id, title, state ->> 'model', created, used, coalesce(state ->> 'input_tokens', 0), coalesce(state ->> 'output_tokens', 0),
	      (SELECT count(*) FROM messages WHERE conversation = c.id AND role = 'user')
	    FROM conversations c `+clauses, args...)
}

// List returns conversations, the last used first. A limit of 0 is none.
func (s *Store) List(ctx context.Context, limit int) ([]api.Conversation, error) {
	return s.conversations(ctx, `ORDER BY recency DESC LIMIT ?`, store.Limit(limit))
}

// Search returns the questions and answers that best match a query. A limit of 0 is none.
func (s *Store) Search(ctx context.Context, query string, limit int) ([]api.Match, error) {
	q, err := store.ParseQuery(query)
	if err != nil {
		return nil, err
	}
	ids, err := s.index.Search(ctx, q, store.Limit(limit))
	if err != nil {
		return nil, err
	}
	matches, err := store.All(ctx, s.db, func(m *api.Match) []any {
		return []any{&m.Conversation, &m.Title, &m.Role, &m.Snippet, store.Time(&m.Time)}
	}, `SELECT c.id, c.title, m.role, m.text, m.created FROM json_each(?) hit
	    JOIN messages m ON m.id = hit.value JOIN conversations c ON c.id = m.conversation ORDER BY hit.key`, store.List(ids))
	for i, m := range matches {
		matches[i].Snippet = q.Snippet(m.Snippet)
	}
	return matches, err
}

// Show returns a conversation as a person reads it.
func (s *Store) Show(ctx context.Context, id string) (api.Transcript, error) {
	found, err := s.conversations(ctx, `WHERE id = ?`, id)
	if err != nil {
		return api.Transcript{}, err
	} else if len(found) == 0 {
		return api.Transcript{}, missing(id)
	}
	entries, err := store.All(ctx, s.db, func(e *api.TranscriptEntry) []any {
		return []any{&e.Role, &e.Turn, &e.Text, &e.Attached, &e.Problem, &e.Partial, store.Time(&e.Time)}
	}, `SELECT role, turn, iif(role = 'tool', summary, text) AS shown,
	    CASE WHEN role = 'user' AND json_valid(CAST(data AS TEXT)) THEN coalesce(CAST(data AS TEXT) ->> 'attached', '') ELSE '' END,
	    problem, partial, created FROM messages
	    WHERE conversation = ? AND role != 'summary' AND shown != '' ORDER BY id`, id)
	for i, e := range entries {
		entries[i].Text, entries[i].Problem = text.Clean(e.Text), text.Clean(e.Problem)
	}
	return api.Transcript{Conversation: found[0], Entries: entries}, err
}
