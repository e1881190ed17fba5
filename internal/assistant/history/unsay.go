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
	const retellings = `role != 'user' AND id IN (SELECT later.id FROM messages told
		JOIN messages later ON later.conversation = told.conversation AND later.id >= told.id
		WHERE told.role = 'user' AND told.turn IN (SELECT value FROM json_each(?)))`
	err = s.erase(ctx, func(tx *sql.Tx) error {
		if err := tx.QueryRow(`SELECT json_group_array(DISTINCT turn) FROM messages WHERE turn != '' AND `+retellings, store.JSON{V: turns}).Scan(store.JSON{V: &touched}); err != nil {
			return err
		}
		_, err := tx.Exec(`DELETE FROM messages WHERE `+retellings, store.JSON{V: turns})
		return err
	})
	return touched, err
}
