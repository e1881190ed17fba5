package undo

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"strings"

	"otomo/internal/store"
)

// Purge drops the steps of a turn, if one is named, and every step that holds a
// text. The caller scrubs the database afterwards.
func (j *Journal) Purge(ctx context.Context, turn, text string) error {
	rows, err := j.db.QueryContext(ctx, `SELECT id, turn, summary, data FROM undo_steps`)
	if err != nil {
		return err
	}
	defer rows.Close()
	text = strings.ToLower(strings.TrimRight(text, ".。"))
	ids := []int64{}
	for rows.Next() {
		var step Stored
		var raw []byte
		if err := rows.Scan(&step.id, &step.turn, &step.Summary, &raw); err != nil {
			return err
		}
		var data any
		if err := json.Unmarshal(raw, &data); err != nil {
			return err
		}
		if turn != "" && step.turn == turn || holds(data, text) || holds(step.Summary, text) {
			ids = append(ids, step.id)
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	_, err = j.db.ExecContext(ctx, `DELETE FROM undo_steps WHERE id IN (SELECT value FROM json_each(?))`, store.List(ids))
	return err
}

// holds reports whether a lower-case text is in decoded JSON, where bytes are
// base64. A text of a word or two would match by chance, and cost the user the
// way back from changes that have nothing to do with it.
func holds(value any, text string) bool {
	const shortest = 12
	switch v := value.(type) {
	case string:
		decoded, _ := base64.StdEncoding.DecodeString(v) // most strings are not
		return len(text) >= shortest && strings.Contains(strings.ToLower(v+"\x00"+string(decoded)), text)
	case []any:
		for _, item := range v {
			if holds(item, text) {
				return true
			}
		}
	case map[string]any:
		for _, item := range v {
			if holds(item, text) {
				return true
			}
		}
	}
	return false
}
