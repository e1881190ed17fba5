package digest

import (
	"context"
	"slices"
	"time"

	"otomo/internal/desktop/notify"
	"otomo/internal/sys/proc"
)

const (
	// alertPrefix starts every alert, so that it can be dismissed with none of its text on a command line.
	alertPrefix = "Digest alert: "
	// maxAlerts bounds those that are remembered. An older one is withdrawn.
	maxAlerts = 100
	// dismissTimeout is how long a stalled shell may hold up an erasure.
	dismissTimeout = 3 * time.Second
)

// An alert is a notification that quotes evidence.
type alert struct {
	notify.Notification
	// sources are all that its words may come from.
	sources []string
	id      notify.ID
}

func newAlert(headline, body string, sources []string) *alert {
	return &alert{Notification: notify.Notification{Summary: alertPrefix + headline, Body: body, Urgent: true}, sources: sources}
}

// raise shows an alert. mu is held meanwhile, so an erasure either ends ctx first or finds it.
func (s *Service) raise(ctx context.Context, a alert) {
	s.doing(alerting)
	if s.deps.Locked(ctx) { // some servers show notifications over the lock
		a.Summary, a.Body = "Something needs you", "It is in your digest."
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	s.alerts = append(s.alerts, alert{id: s.announce(context.WithoutCancel(ctx), a.Notification), sources: a.sources})
	if len(s.alerts) > maxAlerts {
		s.deps.Withdraw(ctx, s.alerts[0].id)
		s.alerts = s.alerts[1:]
	}
}

// withdraw takes the alerts that tell of a source off the screen, or with "" all. mu is held.
func (s *Service) withdraw(ctx context.Context, source string) {
	before := len(s.alerts)
	s.alerts = slices.DeleteFunc(s.alerts, func(a alert) bool {
		tells := source == "" || slices.Contains(a.sources, source)
		if tells {
			s.deps.Withdraw(ctx, a.id)
		}
		return tells
	})
	if len(s.alerts) < before {
		// Omarchy's server keeps the popup of a closed notification. Other servers need no more.
		_, _ = s.deps.Runner.Run(ctx, proc.Cmd{Argv: []string{"omarchy-notification-dismiss", alertPrefix}, Timeout: dismissTimeout})
	}
}
