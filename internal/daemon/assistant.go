package daemon

import (
	"context"
	"errors"
	"slices"

	"github.com/creachadair/jrpc2"

	"otomo/internal/api"
	"otomo/internal/assistant"
	"otomo/internal/gate/paths"
)

func (d *daemon) assistantMethods(t methodTable) {
	handle(t, api.Ask, d.ask)
	handlePlain(t, api.Suggest, func(ctx context.Context, q api.Query) ([]api.Suggestion, error) {
		return d.suggester.Suggest(ctx, q.Text), nil
	})
	d.historyMethods(t)
	d.memoryMethods(t)
}

func (d *daemon) ask(ctx context.Context, c *client, q api.Question) (api.Answer, error) {
	ctx, end := d.clients.begin(ctx, c)
	defer end()
	answer, err := d.assistant.Ask(ctx, assistant.Asker{Dir: c.dir(), Approver: d.cards.approverFor(c), Emit: c.emit}, q)
	if errors.Is(err, assistant.ErrNoModel) {
		err = &jrpc2.Error{Code: api.CodeNoModel, Message: err.Error()}
	}
	return answer, err
}

func (d *daemon) historyMethods(t methodTable) {
	handlePlain(t, api.ListHistory, func(ctx context.Context, q api.Query) ([]api.Conversation, error) {
		return d.history.List(ctx, q.Limit)
	})
	handleGet(t, api.ListUsage, func(ctx context.Context) (map[string]string, error) {
		all, err := d.history.List(ctx, 0)
		words := make(map[string]string, len(all))
		for _, c := range all {
			words[c.ID] = c.Words()
		}
		return words, err
	})
	handlePlain(t, api.SearchHistory, func(ctx context.Context, q api.Query) ([]api.Match, error) {
		return d.history.Search(ctx, q.Text, q.Limit)
	})
	handlePlain(t, api.ShowHistory, func(ctx context.Context, s api.Selection) (api.Transcript, error) {
		id, err := d.history.Latest(ctx)
		if len(s.IDs) > 0 {
			id, err = d.history.Find(ctx, s.IDs[0])
		}
		if err != nil {
			return api.Transcript{}, err
		}
		return d.history.Show(ctx, id)
	})
	handlePlain(t, api.DeleteHistory, func(ctx context.Context, s api.Selection) (_ api.None, err error) {
		if s.All {
			return api.None{}, d.history.DeleteAll(ctx)
		}
		for i, prefix := range s.IDs {
			if s.IDs[i], err = d.history.Find(ctx, prefix); err != nil {
				return api.None{}, err
			}
		}
		return api.None{}, d.history.Delete(ctx, s.IDs...)
	})
}

func (d *daemon) memoryMethods(t methodTable) {
	handlePlain(t, api.ListFacts, func(ctx context.Context, q api.Query) ([]api.Fact, error) {
		if q.Text == "" {
			return d.memory.List(ctx, q.Limit)
		}
		return d.memory.Search(ctx, q.Text, q.Limit)
	})
	handle(t, api.AddFact, func(ctx context.Context, c *client, n api.NewFact) (api.Fact, error) {
		fact := api.Fact{Scope: api.PersonalFact, Text: n.Text, Caller: userCaller}
		if n.Project {
			fact.Scope, fact.Project = api.ProjectFact, paths.Project(c.dir())
		}
		fact, _, err := d.memory.Remember(ctx, fact)
		return fact, err
	})
	handlePlain(t, api.ForgetFacts, func(ctx context.Context, n api.Numbers) (facts []api.Fact, _ error) {
		// One mistyped id should forget nothing.
		for _, id := range n.IDs {
			if _, err := d.memory.Get(ctx, id); err != nil {
				return nil, err
			}
		}
		for _, id := range slices.Compact(slices.Sorted(slices.Values(n.IDs))) {
			fact, err := d.memory.Forget(ctx, id)
			if err != nil {
				return nil, err
			}
			facts = append(facts, fact)
		}
		return facts, nil
	})
}
