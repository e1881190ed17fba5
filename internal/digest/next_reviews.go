package digest

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/say"
	"otomo/internal/sys/text"
)

// Reviews lists the next reviews of the coming day, hidden ones too.
func (s *Service) Reviews(ctx context.Context) ([]api.NextReview, error) {
	watches, err := s.evidence.Watches(ctx)
	now, reviews := s.deps.Now(), []api.NextReview{}
	for _, w := range watches {
		if w.Due.Sub(now) > 24*time.Hour {
			break
		}
		wakes := []string{"At " + say.When(w.Due, now)}
		if w.OnRelated {
			wakes = append(wakes, "when more comes")
		}
		if w.OnChange {
			wakes = append(wakes, "when it changes")
		}
		label, do := "Hide", "hide"
		if w.Hidden {
			label, do = "Restore", "restore"
		}
		reviews = append(reviews, api.NextReview{
			ID: w.ID, Subject: cmp.Or(w.Label, holding(w.Held)), Reason: w.Reason, Due: w.Due, Wakes: text.List(wakes, "or"), Hidden: w.Hidden, Actions: []api.Row{
				say.Button(label, api.DigestChangeReview, api.ReviewChange{ID: w.ID, Do: do}, ""),
				say.Button("Cancel", api.DigestChangeReview, api.ReviewChange{ID: w.ID, Do: "cancel"}, "Cancel this review? What it holds goes into the next digest."),
			},
		})
	}
	return reviews, err
}

// holding says what a next review holds: "3 items from GitHub and Slack".
func holding(held map[string]int) string {
	const named = 3
	total, names := 0, slices.Sorted(maps.Keys(held))
	for _, n := range held {
		total += n
	}
	if len(names) > named {
		names = append(names[:named], "elsewhere")
	}
	return text.Count(total, "item") + " from " + text.List(names, "and")
}

// ChangeReview hides, restores or cancels a next review.
func (s *Service) ChangeReview(ctx context.Context, c api.ReviewChange) error {
	if err := say.OneOf("change", []string{c.Do}, []string{"hide", "restore", "cancel"}); err != nil {
		return err
	}
	return s.update(ctx, func(tx *sql.Tx, _ *state) error {
		if c.Do == "cancel" {
			return evidence.Cancel(tx, c.ID)
		}
		return evidence.Hide(tx, c.ID, c.Do == "hide")
	})
}
