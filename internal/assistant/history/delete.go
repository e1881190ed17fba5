package history

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"otomo/internal/api"
	"otomo/internal/store"
)

// erase makes a change, and leaves nothing on the disk of what it removed.
func (s *Store) erase(ctx context.Context, change func(*sql.Tx) error) error {
	if err := s.db.Write(ctx, change); err != nil {
		return err
	}
	s.erased.Raise()
	return s.index.Scrub(context.WithoutCancel(ctx))
}

// Delete erases conversations and their grants. If one is unknown, all stay.
func (s *Store) Delete(ctx context.Context, ids ...string) error {
	return s.erase(ctx, func(tx *sql.Tx) error {
		for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
			result, err := tx.Exec(`DELETE FROM conversations WHERE id = ?`, id)
			if err != nil {
				return err
			}
			if n, _ := result.RowsAffected(); n == 0 {
				return missing(id)
			}
		}
		return nil
	})
}

// DeleteAll erases every conversation and its grants.
func (s *Store) DeleteAll(ctx context.Context) error {
	return s.erase(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM conversations`)
		return err
	})
}

// expired stands for a tool's result that is no longer kept.
const expired = `{"expired":"this result is no longer kept; call the tool again if you need it"}`

// ExpireResults erases the tool results from before a time. Their summaries stay.
func (s *Store) ExpireResults(ctx context.Context, before time.Time) error {
	result, err := s.db.ExecContext(ctx, `UPDATE messages SET text = ?1 WHERE role = 'tool' AND created < ?2 AND text != ?1`, expired, before.UnixMilli())
	if err != nil {
		return err
	}
	if n, _ := result.RowsAffected(); n == 0 {
		return nil
	}
	return s.db.Scrub(ctx)
}

// Purge erases the turn that saved a fact, and every other copy of its text.
// A summary that may retell that turn goes too; compaction makes a new one.
func (s *Store) Purge(ctx context.Context, fact api.Fact) error {
	e := newEraser(fact.Text)
	return s.erase(ctx, func(tx *sql.Tx) error {
		touched := map[string]bool{}
		if err := dropTurn(tx, fact.Turn, touched); err != nil {
			return err
		}
		if err := e.eraseCopies(tx, touched); err != nil {
			return err
		}
		for id := range touched {
			question := forgotten
			err := tx.QueryRow(`SELECT text FROM messages WHERE conversation = ? AND role = 'user' ORDER BY id LIMIT 1`, id).Scan(&question)
			if err != nil && !errors.Is(err, sql.ErrNoRows) {
				return err
			}
			if _, err := tx.Exec(`UPDATE conversations SET title = ? WHERE id = ?`, title(question), id); err != nil {
				return err
			}
			if _, err := tx.Exec(`UPDATE harness_sessions SET conversation = NULL WHERE conversation = ?`, id); err != nil {
				return err
			}
		}
		return nil
	})
}

func dropTurn(tx *sql.Tx, turn string, touched map[string]bool) error {
	if turn == "" {
		return nil
	}
	var conversation string
	var first int64
	err := tx.QueryRow(`SELECT conversation, id FROM messages WHERE turn = ? ORDER BY id LIMIT 1`, turn).Scan(&conversation, &first)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	touched[conversation] = true
	_, err = tx.Exec(`DELETE FROM messages WHERE conversation = ? AND (turn = ? OR up_to >= ?)`, conversation, turn, first)
	return err
}

func (e *eraser) eraseCopies(tx *sql.Tx, touched map[string]bool) error {
	rows, err := tx.Query(`SELECT id, conversation, text, summary, problem, coalesce(data, '') FROM messages
		WHERE concat(text, summary, problem, data) LIKE '%' || ? || '%'`, e.hint)
	if err != nil {
		return err
	}
	defer rows.Close()
	changed := map[int64][4]string{}
	for rows.Next() {
		var id int64
		var conversation string
		var old, erased [4]string
		if err := rows.Scan(&id, &conversation, &old[0], &old[1], &old[2], &old[3]); err != nil {
			return err
		}
		for i, field := range old {
			erased[i] = e.erase(field)
		}
		if erased != old {
			changed[id], touched[conversation] = erased, true
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	for id, fields := range changed {
		if _, err := tx.Exec(`UPDATE messages SET text = ?, summary = ?, problem = ?, data = CAST(nullif(?, '') AS BLOB) WHERE id = ?`,
			fields[0], fields[1], fields[2], fields[3], id); err != nil {
			return err
		}
	}
	return nil
}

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
