package gate

import (
	"context"
	"fmt"
	"time"

	"otomo/internal/api"
	"otomo/internal/store"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
)

func (a Action) grantable() bool { return a.Scope != nil && a.Effect != Sends }

func (g *Gate) granted(ctx context.Context, c *Caller, a Action) (found bool, err error) {
	if !a.grantable() {
		return false, nil
	}
	err = g.db.QueryRowContext(ctx,
		`SELECT EXISTS (SELECT 1 FROM grants WHERE caller = ? AND scope = ? AND within IN ('', ?, ?))`,
		c.Name, a.Scope.Key, c.Conversation, c.Turn).Scan(&found)
	return found, err
}

func (g *Gate) grant(ctx context.Context, c *Caller, a Action, choice api.Choice) error {
	if choice == api.Once {
		return nil
	}
	within := map[api.Choice]string{api.ThisTurn: c.Turn, api.ThisConversation: c.Conversation}[choice]
	_, err := g.db.ExecContext(ctx,
		`INSERT OR IGNORE INTO grants (caller, scope, within, words, created) VALUES (?, ?, ?, ?, ?)`,
		c.Name, a.Scope.Key, within, text.VisibleLine(redact.Secrets(a.Scope.Words)), time.Now().UnixMilli())
	return err
}

// Grants lists the standing approvals, oldest first.
func (g *Gate) Grants(ctx context.Context) ([]api.Grant, error) {
	return store.All(ctx, g.db, func(r *api.Grant) []any {
		return []any{&r.ID, &r.Caller, &r.Words, &r.Within, store.Time(&r.Created)}
	}, `SELECT id, caller, words, within, created FROM grants ORDER BY id`)
}

// Revoke ends one grant.
func (g *Gate) Revoke(ctx context.Context, id int64) error {
	result, err := g.db.ExecContext(ctx, `DELETE FROM grants WHERE id = ?`, id)
	if err != nil {
		return err
	}
	if n, _ := result.RowsAffected(); n == 0 {
		return fmt.Errorf("there is no grant %d; `otomo grants` lists them", id)
	}
	return nil
}

// ExpireGrants ends the grants for a turn or conversation that were given before a
// time, and forgets what searches had returned by then.
func (g *Gate) ExpireGrants(ctx context.Context, before time.Time) error {
	_, err := g.db.ExecContext(ctx, `DELETE FROM grants WHERE within != '' AND created < ?1; DELETE FROM found WHERE created < ?1`, before.UnixMilli())
	return err
}
