package digest

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"otomo/internal/api"
	"otomo/internal/digest/attention"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/say"
	"otomo/internal/store"
	"otomo/internal/sys/text"
)

// rules returns the rules in the order in which they win.
func (s *Service) rules(ctx context.Context) ([]api.Rule, error) {
	rules, err := store.All(ctx, s.deps.DB, func(r *api.Rule) []any { return []any{store.JSON{V: r}, &r.ID} }, `SELECT rule, id FROM digest_rules`)
	attention.Sort(rules)
	return rules, err
}

// Rules lists the attention rules.
func (s *Service) Rules(ctx context.Context) ([]api.RuleView, error) {
	rules, err := s.rules(ctx)
	views := []api.RuleView{}
	for _, r := range rules {
		views = append(views, ruleView(r))
	}
	return views, err
}

func ruleView(r api.Rule) api.RuleView {
	toggled, label := r, "Pause"
	if toggled.Paused = !r.Paused; r.Paused {
		label = "Resume"
	}
	return api.RuleView{Rule: r, Words: attention.Words(r), Actions: []api.Row{
		say.Button(label, api.DigestSaveRule, toggled, ""),
		say.Button("Delete", api.DigestRemoveRule, api.DigestID{ID: r.ID}, "Delete the rule “"+r.Name+"”?"),
	}}
}

// RuleChoices returns what a form for rules can offer.
func (s *Service) RuleChoices(ctx context.Context) (api.RuleChoices, error) {
	choices := attention.Choices()
	known, err := s.known(ctx)
	for _, seen := range known {
		choices.Sources = append(choices.Sources, seen.Source)
	}
	for _, t := range s.deps.Templates.All() {
		if t.Usable() {
			choices.Templates = append(choices.Templates, t.ID)
		}
	}
	return choices, err
}

func (s *Service) checkRule(r api.Rule) (api.Rule, error) {
	r, err := attention.Check(r)
	// A rule whose template has gone can still be paused.
	if err == nil && r.Template != "" && !r.Paused {
		err = s.checkTemplate(r.Template)
	}
	return r, err
}

func checkRequest(words string) error {
	const longest = 4000
	if n := utf8.RuneCountInString(strings.TrimSpace(words)); n == 0 || n > longest {
		return fmt.Errorf("describe it in 1 to %d characters", longest)
	}
	return nil
}

// DraftRule previews the rule that some words describe. A model is asked only if they are not plain enough.
func (s *Service) DraftRule(ctx context.Context, request api.DraftRequest) (preview api.RulePreview, err error) {
	known, err := s.known(ctx)
	if err = errors.Join(err, checkRequest(request.Text)); err != nil {
		return preview, err
	}
	sources := map[string]string{}
	for _, seen := range known {
		sources[seen.Source], sources[strings.ToLower(seen.Name)] = seen.Source, seen.Source
	}
	rule, err := attention.ParseRule(request.Text, sources)
	if err != nil {
		m, noModel := s.draftingModel(ctx, request.Keys.Keys)
		if noModel != nil {
			return preview, err
		}
		var failed error
		if rule, failed = attention.DraftRule(ctx, m, request.Text); failed != nil {
			return preview, fmt.Errorf("%w (%s made no rule of it either: %w)", err, m.Name, failed)
		}
	}
	return s.PreviewRule(ctx, rule)
}

// PreviewRule says what a rule would do with the evidence that is kept, and which rules it meets.
func (s *Service) PreviewRule(ctx context.Context, rule api.Rule) (p api.RulePreview, err error) {
	const examples, overlaps = 3, 8
	if rule, err = s.checkRule(rule); err != nil {
		return p, err
	}
	others, rulesErr := s.rules(ctx)
	records, err := s.evidence.Recent(ctx, "", time.Time{}, evidence.MaxReviewed)
	if err = errors.Join(err, rulesErr, s.noteObstacles(ctx, rule, &p)); err != nil {
		return p, err
	}
	now := s.deps.Now()
	matching := func(r api.Rule, records []evidence.Record) []evidence.Record {
		matched, _ := evidence.Split(records, func(e evidence.Record) bool { return attention.Matches(r, e.Item, now.Location()) })
		return matched
	}
	matched := matching(rule, records)
	p.RuleView = api.RuleView{Rule: rule, Words: attention.Words(rule), Actions: []api.Row{say.Button("Save rule", api.DigestSaveRule, rule, "")}}
	p.Matches, p.Examples = len(matched), []api.Citation{}
	p.Summary = fmt.Sprintf("Matches %d of the last %s.", len(matched), text.Count(len(records), "kept item"))
	for _, e := range matched[:min(len(matched), examples)] {
		p.Examples = append(p.Examples, citationOf(e, now))
	}
	for _, other := range others {
		if other.ID == rule.ID || other.Paused || !attention.MayOverlap(rule, other) || len(p.Overlaps) == overlaps {
			continue
		}
		winner := "this one"
		if other.Priority > rule.Priority || other.Priority == rule.Priority && other.ID < cmp.Or(rule.ID, math.MaxInt64) {
			winner = "that one"
		}
		p.Overlaps = append(p.Overlaps, fmt.Sprintf("Rule %d, “%s” (priority %d), can match the same items (%d now); %s wins.",
			other.ID, other.Name, other.Priority, len(matching(other, matched)), winner))
	}
	return p, nil
}

// noteObstacles adds to a preview what would keep its rule from working.
func (s *Service) noteObstacles(ctx context.Context, rule api.Rule, p *api.RulePreview) error {
	known, err := s.known(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, source := range rule.Match.Sources {
		fed := slices.ContainsFunc(known, func(v evidence.Seen) bool { return v.Source == source && v.Fed })
		if mode := s.policy.Mode(source, fed, false); !evidence.Readable(mode) {
			p.Notes = append(p.Notes, fmt.Sprintf("%s is at %s, so no rule sees it until it is at Digest.", intake.Name(source), modeLabel(mode)))
		}
	}
	if !s.settings().Automatic {
		p.Notes = append(p.Notes, "Rules steer automatic reviews, and those are off.")
	}
	return err
}

// SaveRule adds a rule, or replaces the one with its id.
func (s *Service) SaveRule(ctx context.Context, rule api.Rule) (view api.RuleView, err error) {
	if rule, err = s.checkRule(rule); err != nil {
		return view, err
	}
	err = s.update(ctx, func(tx *sql.Tx, _ *state) error {
		if rule.ID != 0 {
			return ruleError(rule.ID, tx.QueryRow(`UPDATE digest_rules SET rule = ? WHERE id = ? RETURNING id`, store.JSON{V: rule}, rule.ID).Scan(&rule.ID))
		}
		err := tx.QueryRow(`INSERT INTO digest_rules (rule) SELECT ? WHERE (SELECT count(*) FROM digest_rules) < ? RETURNING id`,
			store.JSON{V: rule}, attention.MaxRules).Scan(&rule.ID)
		if errors.Is(err, sql.ErrNoRows) {
			return fmt.Errorf("there are %d rules already; delete one first", attention.MaxRules)
		}
		return err
	})
	return ruleView(rule), err
}

// RemoveRule deletes a rule.
func (s *Service) RemoveRule(ctx context.Context, id int64) error {
	return s.update(ctx, func(tx *sql.Tx, _ *state) error {
		return ruleError(id, tx.QueryRow(`DELETE FROM digest_rules WHERE id = ? RETURNING id`, id).Scan(new(int64)))
	})
}

func ruleError(id int64, err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("there is no rule %d; `otomo digest rule` lists them", id)
	}
	return err
}
