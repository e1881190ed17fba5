package research

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/store"
	"otomo/internal/sys/text"
)

const (
	keptRuns  = 12
	keptFor   = 90 * day
	keptPages = 120
)

// A topic is a row without its ledger.
type topic struct {
	api.TopicSpec
	state
}

// The names of state and ledger are a file format.
type state struct {
	// Good is when the last complete run began, and Tried the last of any kind.
	Good  time.Time `json:"good,omitzero"`
	Tried time.Time `json:"tried,omitzero"`
	// Failures counts the partial runs since, and Problem is why the last one stopped.
	Failures int    `json:"failures,omitempty"`
	Problem  string `json:"problem,omitempty"`
	// Doubts counts those of them that found a source emptied.
	Doubts int `json:"doubts,omitempty"`
	// Rebuild says that the next complete run replaces every claim.
	Rebuild bool `json:"rebuild,omitempty"`
	Claims  int  `json:"claims"`
}

type ledger struct {
	// Claims and Runs are newest first.
	Claims []api.Claim       `json:"claims"`
	Runs   []api.ResearchRun `json:"runs"`
}

func (s *Service) topics(ctx context.Context) ([]topic, error) {
	return store.All(ctx, s.deps.DB, func(t *topic) []any {
		return []any{store.JSON{V: &t.TopicSpec}, store.JSON{V: &t.state}, &t.ID}
	}, `SELECT spec, state, id FROM research_topics ORDER BY id`)
}

// find returns the topic with an id or a name.
func (s *Service) find(ctx context.Context, name string) (topic, error) {
	topics, err := s.topics(ctx)
	if err != nil {
		return topic{}, err
	}
	i := slices.IndexFunc(topics, func(t topic) bool { return strconv.FormatInt(t.ID, 10) == name })
	if i < 0 {
		i = slices.IndexFunc(topics, func(t topic) bool { return strings.EqualFold(t.Name, name) })
	}
	if i < 0 {
		return topic{}, fmt.Errorf("there is no topic %q; `otomo research` lists them", text.Line(name, maxName))
	}
	return topics[i], nil
}

func (s *Service) ledger(ctx context.Context, id int64) (l ledger, err error) {
	err = s.deps.DB.QueryRowContext(ctx, `SELECT ledger FROM research_topics WHERE id = ?`, id).Scan(store.JSON{V: &l})
	return l, err
}

// earlierText returns a page as the last complete run read it, or "".
func (s *Service) earlierText(ctx context.Context, id int64, address string) (before string, err error) {
	err = s.deps.DB.QueryRowContext(ctx, `SELECT coalesce(max(text), '') FROM research_pages WHERE topic = ? AND url = ?`, id, address).Scan(&before)
	return before, err
}

// save stores how a run ended. Only a complete one has pages.
func (s *Service) save(ctx context.Context, t topic, l ledger, run api.ResearchRun, pages []*source) error {
	l.Runs = slices.DeleteFunc(slices.Insert(l.Runs, 0, run), func(r api.ResearchRun) bool { return run.Time.Sub(r.Time) > keptFor })
	l.Runs = l.Runs[:min(len(l.Runs), keptRuns)]
	return s.deps.DB.Write(ctx, func(tx *sql.Tx) error {
		if run.Status == api.BaselineRun {
			if _, err := tx.Exec(`DELETE FROM research_pages WHERE topic = ?`, t.ID); err != nil {
				return err
			}
		}
		for _, p := range pages {
			if _, err := tx.Exec(`REPLACE INTO research_pages VALUES (?, ?, ?, ?)`, t.ID, p.address, run.Time.UnixMilli(), p.text); err != nil {
				return err
			}
		}
		_, err := tx.Exec(`UPDATE research_topics SET state = ?2, ledger = ?3 WHERE id = ?1;
			DELETE FROM research_pages WHERE rowid IN (SELECT rowid FROM research_pages WHERE topic = ?1 ORDER BY read DESC LIMIT -1 OFFSET ?4)`,
			t.ID, store.JSON{V: t.state}, store.JSON{V: l}, keptPages)
		return err
	})
}

// A spending is one run's share of the budget.
type spending struct {
	time   time.Time
	weight int
}

// A budget is the spending of the last 24 hours, oldest first, and its limits.
type budget struct {
	spent        []spending
	runs, weight int
}

func (s *Service) budget(ctx context.Context, now time.Time) (b budget, err error) {
	cfg := s.deps.Config.Current().Research
	b.runs, b.weight = cfg.RunsPerDay, cfg.WeightPerDay
	// A run from the future means that the clock was set back. It counts from now.
	if _, err := s.deps.DB.ExecContext(ctx, `UPDATE research_spent SET time = ?1 WHERE time > ?1`, now.UnixMilli()); err != nil {
		return b, err
	}
	b.spent, err = store.All(ctx, s.deps.DB, func(r *spending) []any { return []any{store.Time(&r.time), &r.weight} },
		`SELECT time, weight FROM research_spent WHERE time > ? ORDER BY time`, now.Add(-day).UnixMilli())
	return b, err
}

func (b budget) used() (weight int) {
	for _, r := range b.spent {
		weight += r.weight
	}
	return weight
}

// allows returns when a run of some weight fits, or zero for now.
func (b budget) allows(weight int) (at time.Time) {
	for len(b.spent) > 0 && (len(b.spent) >= b.runs || b.used()+weight > b.weight) {
		at, b.spent = b.spent[0].time.Add(day), b.spent[1:]
	}
	return at
}

func (s *Service) spend(ctx context.Context, now time.Time, weight int) error {
	_, err := s.deps.DB.ExecContext(ctx, `INSERT INTO research_spent VALUES (?1, ?2); DELETE FROM research_spent WHERE time <= ?3`,
		now.UnixMilli(), weight, now.Add(-day).UnixMilli())
	return err
}

// refund takes back the last spending.
func (s *Service) refund(ctx context.Context) error {
	_, err := s.deps.DB.ExecContext(ctx, `DELETE FROM research_spent WHERE rowid = (SELECT max(rowid) FROM research_spent)`)
	return err
}
