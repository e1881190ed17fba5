package digest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/archive"
	"otomo/internal/digest/attention"
	"otomo/internal/digest/brief"
	"otomo/internal/digest/episode"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/template"
	"otomo/internal/store"
	"otomo/internal/sys/text"
)

const (
	// maxWatches bounds the next reviews that a model can open.
	maxWatches = 16
	// A digest of one conversation is refreshed this long after it was made, or after it was read.
	refreshUnread, refreshRead = time.Hour, 15 * time.Minute
)

// decide works out what to do with the batch.
func (r *review) decide(ctx context.Context) (err error) {
	over, records := evidence.Split(r.batch.Records, func(e evidence.Record) bool { return !e.Starts.IsZero() && r.now.Sub(e.Starts) > time.Hour })
	r.seen = evidence.Seqs(over)
	scheduled := r.demanded
	if r.trigger != manualTrigger {
		if records, err = r.applyRules(ctx, records); err != nil {
			return err
		}
	}
	if len(records) == 0 {
		return nil
	}
	if r.overBudget && !scheduled && r.alert == nil {
		r.postponed = true
		return nil
	}
	if !r.demanded {
		if records, err = r.refresh(ctx, records); err != nil {
			return err
		}
	}
	if !r.worth(records) {
		return nil
	}
	records, t, err := r.consult(ctx, records)
	if err != nil || !r.worth(records) {
		return err
	}
	d := r.compose(ctx, t, records)
	chat := records[0].Chat()
	if !r.demanded && !slices.ContainsFunc(records, func(e evidence.Record) bool { return e.Chat() != chat }) {
		d.Conversation = chat
	}
	if d.Conversation == "" {
		r.count(d)
	}
	r.digests, r.news = append(r.digests, d), true
	return nil
}

// worth reports whether records make a digest. One chat message never does by its wording.
func (r *review) worth(records []evidence.Record) bool {
	if len(records) == 0 || r.demanded || len(records) >= r.prefs.MinimumItems {
		return len(records) > 0
	}
	if slices.ContainsFunc(records, func(e evidence.Record) bool { return e.Holds > 0 || !e.Starts.IsZero() }) {
		return true
	}
	_, others := evidence.Split(records, func(e evidence.Record) bool { return e.Kind == intake.Chat })
	groups := evidence.Correlate(others)
	return len(groups) > 0 && groups[0].Tier == brief.NeedsYou
}

// applyRules returns the records that no rule ignores or holds, and raises the alert if one is called for.
func (r *review) applyRules(ctx context.Context, records []evidence.Record) (rest []evidence.Record, err error) {
	rules, err := r.rules(ctx)
	if err != nil {
		return nil, err
	}
	won := map[int64][]evidence.Record{}
	var alarming []evidence.Record
	for _, e := range records {
		var action api.RuleAction
		// An appointment has its own time, and what was held once is not held for ever.
		if rule := attention.Winner(rules, e.Item, r.now.Location()); rule != nil && (rule.Action != api.RuleHold || e.Holds == 0 && e.Starts.IsZero()) {
			action, won[rule.ID] = rule.Action, append(won[rule.ID], e)
		}
		if action != api.RuleIgnore && action != api.RuleHold {
			rest = append(rest, e)
		}
		// A notification has been on the screen already; what a source reports has not.
		if action == api.RuleNotify || action == "" && e.Fed && attention.MayInterrupt(e, r.now) {
			alarming = append(alarming, e)
		}
	}
	for _, rule := range rules {
		if matched := won[rule.ID]; len(matched) > 0 {
			r.obey(rule, matched)
		}
	}
	if len(alarming) > 0 {
		first := brief.Write(evidence.Items(alarming), brief.Options{MaxEntries: 1}).Sections[0].Entries[0]
		r.demanded, r.alert = true, newAlert(first.Headline, first.Explanation, evidence.SourcesOf(alarming))
		r.remember(episode.Decision, alarming, "Raised an alert.")
	}
	return rest, nil
}

func (r *review) obey(rule api.Rule, matched []evidence.Record) {
	by := fmt.Sprintf(" by rule %d.", rule.ID)
	switch rule.Action {
	case api.RuleIgnore:
		r.seen = append(r.seen, evidence.Seqs(matched)...)
		r.remember(episode.Decision, matched, "Ignored"+by)
	case api.RuleHold:
		span := time.Duration(rule.HoldMinutes) * time.Minute
		r.holds = append(r.holds, hold{evidence.Watch{
			Key: fmt.Sprint("rule:", rule.ID), Reason: fmt.Sprintf("Held by rule %d: %s", rule.ID, rule.Name), Due: r.now.Add(span), Span: span, Sources: []string{},
		}, matched})
		r.remember(episode.Decision, matched, "Held"+by)
	case api.RuleDigest:
		r.demanded, r.wanted = true, cmp.Or(r.wanted, rule.Template)
	}
}

// refresh rewrites the recent digests of conversations that have gone on, and returns the other records.
func (r *review) refresh(ctx context.Context, records []evidence.Record) ([]evidence.Record, error) {
	all, err := r.archive.List(ctx)
	if err != nil {
		return nil, err
	}
	for _, old := range all {
		open := old.Read == 0 && r.now.Sub(old.Created) <= refreshUnread || old.Read != 0 && r.now.Sub(time.UnixMilli(old.Read)) <= refreshRead
		if old.Conversation == "" || !open {
			continue
		}
		more, rest := evidence.Split(records, func(e evidence.Record) bool { return e.Chat() == old.Conversation })
		if len(more) == 0 {
			continue
		}
		if err := r.archive.Fill(ctx, &old); err != nil {
			return nil, err
		} else if slices.ContainsFunc(old.Entries, archive.Entry.Marked) {
			continue
		}
		ids := append(old.Evidence(), evidence.IDs(more)...)
		whole, err := r.evidence.Get(ctx, ids)
		if err != nil {
			return nil, err
		} else if len(whole) < len(ids) { // the digest is all that is left of some
			continue
		}
		d := r.compose(ctx, r.templateOr(old.Template), whole[max(0, len(whole)-evidence.MaxReviewed):])
		d.ID, d.Conversation = old.ID, old.Conversation
		if old.Read == 0 {
			d.Created = old.Created
		}
		records, r.digests, r.news = rest, append(r.digests, d), r.news || old.Read != 0
	}
	return records, nil
}

// templateOr returns the template with an id, or one that always applies if that is gone.
func (s *Service) templateOr(id string) *template.Template {
	if t, err := s.deps.Templates.Get(id); err == nil && t.Usable() {
		return t
	}
	return template.Eligible(nil, template.Situation{})[0]
}

func (r *review) eligible(records []evidence.Record) []*template.Template {
	if r.wanted != "" {
		return []*template.Template{r.templateOr(r.wanted)}
	}
	return template.Eligible(r.deps.Templates.All(), template.Situation{Trigger: r.trigger, Focus: r.focus, Items: evidence.Items(records)})
}

// consult asks the attention agent, if there is one and it has a choice. It returns what to digest, and how.
func (r *review) consult(ctx context.Context, records []evidence.Record) ([]evidence.Record, *template.Template, error) {
	eligible := r.eligible(records)
	if r.demanded && len(eligible) == 1 || !r.hasAgent(ctx, records) {
		return records, eligible[0], nil
	}
	watches, err := r.evidence.Watches(ctx)
	if err != nil {
		return nil, nil, err
	}
	calibration, err := r.Calibration(ctx)
	if err != nil {
		return nil, nil, err
	}
	r.doing(weighing)
	holding := len(slices.DeleteFunc(watches, func(w evidence.Watch) bool { return w.Span == 0 }))
	p, err := r.agent.Decide(ctx, attention.Case{
		Trigger: r.trigger, Records: records, Templates: eligible, MayHold: !r.demanded && holding < maxWatches, Direction: calibration.Direction,
	})
	switch {
	case err != nil:
		r.giveUp(err)
	case p.Action == api.RuleHold:
		span := time.Duration(p.Minutes) * time.Minute
		r.holds = append(r.holds, hold{evidence.Watch{
			Key: store.NewID(), Label: p.Subject, Reason: p.Reason, Due: r.now.Add(span), Span: span, Sources: r.agent.Saw(),
			OnRelated: slices.Contains(p.WakeOn, attention.NewEvidence), OnChange: slices.Contains(p.WakeOn, attention.SourceChange),
		}, p.Records})
		r.remember(episode.Decision, p.Records, "Held. "+p.Reason, r.agent.Saw()...)
		held := evidence.ByID(p.Records)
		_, records = evidence.Split(records, func(e evidence.Record) bool { return held[e.ID].ID != "" })
		eligible = r.eligible(records)
	case p.Action == api.RuleNotify:
		r.demanded, r.alert = true, cmp.Or(r.alert, newAlert(p.Headline, p.Body, r.agent.Saw()))
		r.remember(episode.Decision, p.Records, "Raised an alert. "+p.Reason, r.agent.Saw()...)
	default:
		return records, r.templateOr(p.Template), nil
	}
	return records, eligible[0], nil
}

// hasAgent reports whether a model can work on records, and opens it the first time.
func (r *review) hasAgent(ctx context.Context, records []evidence.Record) bool {
	if r.modelName == "" || !slices.ContainsFunc(records, attention.ForModel) {
		return false
	}
	if !r.triedModel {
		r.triedModel = true
		if r.overBudget {
			r.giveUp(errors.New("today's automatic reviews are used up"))
		} else if m, err := r.deps.Providers.Open(ctx, r.modelName, r.keys); err != nil {
			r.giveUp(err)
		} else {
			r.agent = attention.NewAgent(m, r.memory, r.now)
		}
	}
	return r.agent != nil
}

// giveUp leaves the rest of the review to the built-in writer. The cause may quote evidence, so it is never logged.
func (r *review) giveUp(cause error) {
	r.notes = append(r.notes, "The built-in writer took over from "+r.modelName+": "+text.Line(cause.Error(), 200))
	if r.agent != nil {
		r.tainted, r.agent = r.agent.Saw(), nil
	}
}
