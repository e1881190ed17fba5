package digest

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/say"
	"otomo/internal/sys/text"
)

// What the user does that is no mark.
const (
	readAction = "read"
	sentAction = "sent"
)

// Timeline returns a page of episodes.
func (s *Service) Timeline(ctx context.Context, q api.TimelineQuery) (api.Timeline, error) {
	const usual, most = 50, 500
	q.Limit = min(cmp.Or(max(q.Limit, 0), usual), most)
	found, err := s.memory.Find(ctx, s.deps.Now(), q)
	threads, threadsErr := s.memory.Threads(ctx)
	timeline := api.Timeline{Episodes: []api.Episode{}, Threads: threads}
	for _, e := range found {
		timeline.Episodes = append(timeline.Episodes, e.Episode)
	}
	if len(found) == q.Limit && q.Text == "" {
		timeline.Next = found[len(found)-1].ID
	}
	return timeline, errors.Join(err, threadsErr)
}

// Memory returns the cover of all memory, or the halves of one span.
func (s *Service) Memory(ctx context.Context, span string) ([]api.MemorySpan, error) {
	spans, err := s.memory.Cover(ctx, s.deps.Now(), span)
	views := []api.MemorySpan{}
	for _, span := range spans {
		views = append(views, span.MemorySpan)
	}
	return views, err
}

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
			ID: w.ID, Subject: cmp.Or(w.Label, holding(w.Held)), Reason: w.Reason, Due: w.Due, Wakes: say.List(wakes, "or"), Hidden: w.Hidden, Actions: []api.Row{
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
	return text.Count(total, "item") + " from " + say.List(names, "and")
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

// The directions of a calibration.
const (
	sooner = "sooner"
	steady = "steady"
	later  = "later"
)

// Calibration sums up what the user did in the last 30 days.
func (s *Service) Calibration(ctx context.Context) (api.Calibration, error) {
	const days, enough = 30, 4
	counts, err := s.memory.Outcomes(ctx, s.deps.Now().AddDate(0, 0, -days))
	c := api.Calibration{Read: counts[readAction], Sent: counts[sentAction], Useful: counts[string(api.MarkUseful)], NotUseful: counts[string(api.MarkNotUseful)], Direction: steady}
	effect := "The timing stays as it is set."
	switch good := c.Useful + c.Sent; {
	case good+c.NotUseful < enough:
		effect = fmt.Sprintf("The timing adapts after %d ratings.", enough)
	case c.NotUseful >= 2*good:
		c.Direction, effect = later, "Digests now wait half as long again for quiet."
	case good >= 3*c.NotUseful:
		c.Direction, effect = sooner, "Digests now wait a quarter less for quiet."
	}
	c.Text = fmt.Sprintf("In %d days you read %s, sent %d to an agent, and rated %d useful and %d not useful. %s",
		days, text.Count(c.Read, "digest"), c.Sent, c.Useful, c.NotUseful, effect)
	return c, err
}

// paced returns a quiet window as the calibration bends it.
func paced(c api.Calibration, seconds int) time.Duration {
	return time.Duration(seconds) * time.Second * map[string]time.Duration{sooner: 3, steady: 4, later: 6}[c.Direction] / 4
}
