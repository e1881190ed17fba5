package digest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/archive"
	"otomo/internal/digest/attention"
	"otomo/internal/digest/brief"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/say"
	"otomo/internal/gate"
	"otomo/internal/store"
	"otomo/internal/tools"
)

type missedParams struct {
	Hours  int    `json:"hours,omitempty" default:"24" desc:"how far back, up to 168"`
	Search string `json:"search,omitempty" desc:"words to look for in older notifications and digests"`
}

// missed is the tool's reply.
type missed struct {
	Items  []missedItem `json:"items"`
	Memory []string     `json:"memory,omitempty"`
	// Withheld counts what the user's privacy settings keep from every model.
	Withheld int    `json:"withheld_by_privacy_settings,omitempty"`
	Note     string `json:"note,omitempty"`

	sources []string
}

type missedItem struct {
	Section     string   `json:"section"`
	Headline    string   `json:"headline"`
	Explanation string   `json:"explanation,omitempty"`
	Sources     []string `json:"sources"`
	When        string   `json:"when"`
}

// Register adds the tool with which the assistant answers "what did I miss?".
func (s *Service) Register(box *tools.Box) {
	tools.Add(box, tools.Tool{
		Name:        "missed",
		Description: "What the user missed: their recent notifications and digests, most pressing first.",
		Family:      tools.Memory,
		Hints:       tools.ReadOnly,
		Private:     true,
	}, func(_ context.Context, c *gate.Caller, p missedParams) (*tools.Step, error) {
		step := &tools.Step{Action: gate.Action{Effect: gate.Read, Summary: "Read what you missed"}}
		approved := ""
		// Outside a conversation, the reply goes to whoever ran `otomo tool call`.
		if name := cmp.Or(c.Model, "the assistant's model"); c.Conversation != "" && !s.mayRead(name) {
			step.Effect, step.Target, step.Summary = gate.Consequential, name, "Show your recent notifications to "+name
			approved = name
			step.Reason = "digest.use_model does not let this model read notifications"
			step.Scope = &gate.Scope{Key: "digest:read:" + name, Words: "show your permitted notifications to " + name}
		}
		step.Run = func(ctx context.Context) (*tools.Result, error) {
			reply, err := s.missed(ctx, c.Turn, approved, p)
			if err != nil {
				return nil, err
			}
			return &tools.Result{Data: reply, Outside: len(reply.sources) > 0}, nil
		}
		return step, nil
	})
}

// missed changes nothing but the record of what a turn was told. approved
// names the model if it took the user's yes.
func (s *Service) missed(ctx context.Context, turn, approved string, p missedParams) (*missed, error) {
	const maxHours, maxFound = 168, 20
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	now, m := s.deps.Now(), &missed{Items: []missedItem{}}
	if !s.state.Opened || !s.settings().Enabled {
		m.Note = "Otomo is not listening to notifications. It starts when the user runs `otomo digest`, if digest.enabled is true."
	}
	if p.Search == "" {
		if err := s.recent(ctx, m, now, now.Add(-time.Duration(min(max(p.Hours, 1), maxHours))*time.Hour)); err != nil {
			return nil, err
		}
	} else {
		found, err := s.memory.ForModel().Find(ctx, now, api.TimelineQuery{Text: p.Search, Limit: maxFound})
		if err != nil {
			return nil, err
		}
		for _, e := range found {
			m.Memory, m.sources = append(m.Memory, e.When+": "+e.Summary), append(m.sources, e.Sources...)
		}
	}
	_, err := s.deps.DB.ExecContext(ctx, `INSERT OR IGNORE INTO digest_disclosures SELECT value, ?, ? FROM json_each(?)`, turn, approved, store.JSON{V: evidence.SourcesOf(nil, m.sources...)})
	return m, err
}

// Vet refuses a model that may not read notifications a conversation whose turns
// were told of some, unless the user approved that very model for them.
func (s *Service) Vet(ctx context.Context, model string, turns []string) error {
	if s.mayRead(model) {
		return nil
	}
	var told bool
	err := s.deps.DB.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM digest_disclosures WHERE approved_for != ? AND turn IN (SELECT value FROM json_each(?)))`,
		model, store.JSON{V: turns}).Scan(&told)
	if err != nil || !told {
		return err
	}
	return fmt.Errorf(`this conversation holds your notifications, which %s may not read; start a new one, or set digest.use_model to "any"`, model)
}

// recent adds the backlog, then the open entries of recent digests.
func (s *Service) recent(ctx context.Context, m *missed, now, since time.Time) error {
	const maxItems = 30
	batch, err := s.evidence.Pending(ctx, now, evidence.Everything)
	if err != nil {
		return err
	}
	all, err := s.archive.List(ctx)
	if err != nil {
		return err
	}
	readable, withheld := evidence.Split(batch.Records, attention.ForModel)
	backlog := &archive.Digest{Head: archive.Head{Counts: countsOf(batch.Counted)}}
	backlog.Entries = entriesOf(brief.Write(evidence.Items(readable), brief.Options{}), readable, true)
	digests := []*archive.Digest{backlog}
	for _, d := range slices.DeleteFunc(all, func(d archive.Digest) bool { return d.Updated.Before(since) }) {
		if err := s.archive.Fill(ctx, &d); err != nil {
			return err
		}
		digests = append(digests, &d)
	}
	m.Withheld = len(withheld)
	for _, d := range digests {
		for _, c := range d.Counts {
			m.Withheld += c.N
		}
		for _, e := range d.Entries {
			if e.Untold || e.Suspect {
				m.Withheld += len(e.Evidence)
			} else if !e.Done && e.Snoozed == 0 && len(m.Items) < maxItems {
				m.Items = append(m.Items, missedItem{e.Section, e.Headline, e.Explanation, e.Sources, say.When(e.Cited[0].Time, now)})
				m.sources = append(m.sources, d.SourcesOf(e)...)
			}
		}
	}
	return nil
}
