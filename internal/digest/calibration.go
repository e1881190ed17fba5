package digest

import (
	"context"
	"fmt"
	"time"

	"otomo/internal/api"
	"otomo/internal/sys/text"
)

// What the user does that is no mark.
const (
	readAction = "read"
	sentAction = "sent"
)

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
