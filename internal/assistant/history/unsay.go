package history

import (
	"context"
	"database/sql"

	"otomo/internal/store"
)

// Unsay erases the answers, tool results and summaries of some turns, and of
// those that follow in their conversations, which may retell them. The user's
// questions stay. It returns every turn that it touched.
func (s *Store) Unsay(ctx context.Context, turns []string) (touched []string, err error) {
	const onward = `id IN (SELECT later.id FROM messages told
		JOIN messages later ON later.conversation = told.conversation AND later.id >= told.id
		WHERE told.role = 'user' AND told.turn IN (SELECT value FROM json_each(?1)))`
	list := store.JSON{V: turns}
	err = s.erase(ctx, func(tx *sql.Tx) error {
		if err := tx.QueryRow(`SELECT json_group_array(turn) FROM messages WHERE role = 'user' AND `+onward, list).Scan(store.JSON{V: &touched}); err != nil {
			return err
		}
		if _, err := tx.Exec(`INSERT OR IGNORE INTO unsaid_turns SELECT turn, conversation FROM messages WHERE role = 'user' AND `+onward, list); err != nil {
			return err
		}
		if _, err := tx.Exec(`UPDATE harness_sessions SET conversation = NULL WHERE conversation IN (SELECT conversation FROM messages WHERE `+onward+`)`, list); err != nil {
			return err
		}
		_, err := tx.Exec(`DELETE FROM messages WHERE role != 'user' AND `+onward, list)
		return err
	})
	return touched, err
}
