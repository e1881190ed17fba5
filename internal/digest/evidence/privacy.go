package evidence

import (
	"context"
	"database/sql"

	"otomo/internal/api"
	"otomo/internal/digest/intake"
	"otomo/internal/store"
)

// A Policy holds the modes that the user chose, by source.
type Policy map[string]api.PrivacyMode

// Mode returns the mode in force. To switch a fed source on is to allow it.
func (p Policy) Mode(source string, fed, protected bool) api.PrivacyMode {
	switch mode, chosen := p[source]; {
	case protected && !intake.Protected(source): // the user's choice was not about this
		return api.IgnoreMode
	case chosen:
		return mode
	case fed:
		return api.AgentMode
	case intake.Protected(source):
		return api.IgnoreMode
	}
	return api.CountMode
}

// Readable reports whether a mode keeps content.
func Readable(mode api.PrivacyMode) bool { return mode == api.DigestMode || mode == api.AgentMode }

// Policy returns the user's choices.
func (s *Store) Policy(ctx context.Context) (Policy, error) {
	rows, err := store.All(ctx, s.db, func(c *api.PrivacyChange) []any { return []any{&c.Source, &c.Mode} }, `SELECT source, mode FROM digest_privacy`)
	policy := Policy{}
	for _, c := range rows {
		policy[c.Source] = c.Mode
	}
	return policy, err
}

// Choose saves the user's mode for a source.
func Choose(tx *sql.Tx, c api.PrivacyChange) error {
	if c.Mode == api.DefaultMode {
		_, err := tx.Exec(`DELETE FROM digest_privacy WHERE source = ?`, c.Source)
		return err
	}
	_, err := tx.Exec(`REPLACE INTO digest_privacy VALUES (?, ?)`, c.Source, c.Mode)
	return err
}

// Erase removes a source's content, and unless it is still counted its records too.
func Erase(tx *sql.Tx, source string, counted bool) error {
	change := `DELETE FROM digest_evidence WHERE source = ?1`
	if counted {
		change = `UPDATE digest_evidence SET item = NULL, lane = '', subject = '', tier = 0, starts = 0, watch = NULL WHERE source = ?1 AND item NOT NULL`
	}
	if _, err := tx.Exec(change, source); err != nil {
		return err
	}
	// What else such a watch holds still gets its review.
	if _, err := tx.Exec(`UPDATE digest_watches SET label = 'Held items', reason = '' WHERE ? IN (SELECT value FROM json_each(sources))`, source); err != nil {
		return err
	}
	return dropIdle(tx)
}

// A Seen is a source that has records.
type Seen struct {
	Source, Name string
	Count        int
	Fed, Untold  bool
}

// Sources lists the sources that have records, the busiest first.
func (s *Store) Sources(ctx context.Context) ([]Seen, error) {
	const most = 500
	return store.All(ctx, s.db, func(v *Seen) []any { return []any{&v.Source, &v.Name, &v.Count, &v.Fed, &v.Untold} },
		`SELECT source, max(name), count(*), min(fed), max(untold) FROM digest_evidence GROUP BY source ORDER BY 3 DESC, 1 LIMIT ?`, most)
}
