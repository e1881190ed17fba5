package research

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/say"
	"otomo/internal/sys/text"
)

// List returns the topics, and what they are researched with.
func (s *Service) List(ctx context.Context) (api.Research, error) {
	list := api.Research{Topics: []api.Topic{}, Means: s.means(), Defaults: defaults(), Cadences: cadences(), Depths: depths(), Windows: windows()}
	topics, err := s.topics(ctx)
	if err != nil {
		return list, err
	}
	now := s.deps.Now()
	b, err := s.budget(ctx, now)
	list.Budget = fmt.Sprintf("Used in the last 24 hours: %d of %d runs, weight %d of %d.", len(b.spent), b.runs, b.used(), b.weight)
	for _, t := range topics {
		list.Topics = append(list.Topics, s.describe(t, b, now))
	}
	return list, err
}

// Show returns a topic with its claims and runs.
func (s *Service) Show(ctx context.Context, name string) (api.Topic, error) {
	t, err := s.find(ctx, name)
	if err != nil {
		return api.Topic{}, err
	}
	now := s.deps.Now()
	b, err := s.budget(ctx, now)
	if err != nil {
		return api.Topic{}, err
	}
	l, err := s.ledger(ctx, t.ID)
	shown := s.describe(t, b, now)
	shown.Picture, shown.Runs = group(l.Claims), l.Runs
	return shown, err
}

func (s *Service) means() string {
	searches, reads := "With no search engine, only a topic's own sources are read.", "With no model, claims are quotations."
	if engine, err := s.deps.Search.Engine(s.modelName()); err == nil {
		searches = "Searches go to " + engine.Name + "."
	}
	if name := s.modelName(); name != "" {
		reads = "The question and the pages go to " + name + "."
	}
	return searches + " " + reads
}

func (s *Service) describe(t topic, b budget, now time.Time) api.Topic {
	s.mu.Lock()
	shown := api.Topic{TopicSpec: t.TopicSpec, Problem: t.Problem, Running: s.running == t.ID, Status: "No baseline yet"}
	s.mu.Unlock()
	if !t.Good.IsZero() {
		shown.Status = text.Count(t.Claims, "claim") + " as of " + say.When(t.Good, now)
	}
	due, fits := t.due(now), b.allows(t.depth().weight)
	switch {
	case shown.Running:
		shown.Status += " · researching"
	case t.Paused:
		shown.Status += " · paused"
	case fits.After(due):
		shown.Next, shown.Status = fits, shown.Status+" · waits for the budget until "+say.When(fits, now)
	case due.After(now):
		shown.Next, shown.Status = due, shown.Status+" · next "+say.When(due, now)
	default:
		shown.Next, shown.Status = now, shown.Status+" · due now"
	}
	return shown
}

// group puts together the claims that cite the same pages.
func group(claims []api.Claim) (groups []api.ClaimGroup) {
	at := map[string]int{}
	for _, c := range claims {
		var sources []api.Hit
		for _, e := range c.Evidence {
			sources = append(sources, api.Hit{Title: e.Title, URL: e.URL, Dated: e.Dated})
		}
		slices.SortFunc(sources, func(a, b api.Hit) int { return strings.Compare(a.URL, b.URL) })
		sources = slices.CompactFunc(sources, func(a, b api.Hit) bool { return a.URL == b.URL })
		var key strings.Builder
		for _, source := range sources {
			key.WriteString(source.URL + " ")
		}
		i, known := at[key.String()]
		if !known {
			i, groups = len(groups), append(groups, api.ClaimGroup{Sources: sources})
			at[key.String()] = i
		}
		groups[i].Claims = append(groups[i].Claims, c)
	}
	return groups
}

// records returns what the digest learns of a complete run. Their ids are the same
// for a run that is repeated because it could not be saved.
func records(t topic, run api.ResearchRun, claims []api.Claim) (all []evidence.Record) {
	add := func(id, title, body, address string) {
		all = append(all, evidence.Record{Item: intake.Item{
			ID: fmt.Sprint(t.ID, ":", t.Good.UnixMilli(), ":", id), Time: run.Time, Name: "Research", Remote: true,
			Title: t.Name + ": " + title, Body: strings.TrimSpace(body), Open: intake.Target{URL: address},
		}})
	}
	if run.Status == api.BaselineRun {
		for _, g := range group(claims) {
			var others []string
			for _, c := range g.Claims[1:] {
				others = append(others, c.Statement)
			}
			add(g.Claims[0].Key, g.Claims[0].Statement, strings.Join(others, "\n"), g.Sources[0].URL)
		}
	}
	for _, c := range run.Changes {
		title, body := c.Statement, c.Significance
		switch c.Kind {
		case api.ChangedClaim:
			body += " Before: " + c.Before
		case api.RetiredClaim:
			title = "no longer so: " + title
		}
		add(c.Key, title, body, c.Evidence[0].URL)
	}
	return all
}
