package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"otomo/internal/api"
	"otomo/internal/store"
	"otomo/internal/sys/text"
)

// The limits on nagging.
const (
	firstCooldown = 5 * time.Minute
	lastCooldown  = time.Hour
	// A turn that has been told no this often gets no more cards.
	maxTurnRefusals = 3
	// All outside callers together get maxPrompts cards per promptWindow.
	maxPrompts   = 12
	promptWindow = 10 * time.Minute
)

// refusals remembers what a caller was told no to. The Gate's mutex guards it.
type refusals struct {
	silenced map[string]cooldown
	open     bool // a card of this caller's is showing
}

type cooldown struct {
	length time.Duration
	until  time.Time
}

// ask shows a card, and stores the grant if the user gives one.
func (g *Gate) ask(ctx context.Context, c *Caller, a Action, timeout time.Duration) (Consent, error) {
	consent, choice := g.consent(ctx, c, a, timeout)
	if consent == Accepted {
		return consent, g.grant(ctx, c, a, choice)
	}
	refusal := refuse(a, explain(consent)+": "+text.Line(a.Summary, 200))
	refusal.Consent = consent
	return consent, refusal
}

func (g *Gate) consent(ctx context.Context, c *Caller, a Action, timeout time.Duration) (consent Consent, choice api.Choice) {
	if c.Approver == nil {
		return Unreachable, ""
	}
	if g.locked(ctx) {
		return Locked, ""
	}
	settle, ok := g.reserve(c, a)
	if !ok {
		return NotAskedAgain, ""
	}
	defer func() { settle(consent) }()

	if g.keyboard.Acquire(ctx, 1) != nil {
		return Cancelled, ""
	}
	defer g.keyboard.Release(1)
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	card := newCard(c, a, time.Now().Add(timeout))
	choice, err := c.Approver.Approve(waiting, card)
	switch {
	case errors.Is(err, ErrUnreachable):
		return Unreachable, ""
	case ctx.Err() != nil || choice == api.Dismiss:
		return Cancelled, ""
	case errors.Is(err, context.DeadlineExceeded):
		return TimedOut, ""
	case err != nil:
		return Cancelled, ""
	case !slices.Contains(card.Choices, choice):
		return Declined, ""
	case g.locked(ctx):
		return Locked, ""
	}
	return Accepted, choice
}

// reserve takes the caller's one place for a card, unless it would be nagging.
func (g *Gate) reserve(c *Caller, a Action) (settle func(Consent), ok bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	r := &c.refusals
	if c.Outside {
		g.prompts = slices.DeleteFunc(g.prompts, func(t time.Time) bool { return now.Sub(t) > promptWindow })
		if len(g.prompts) >= maxPrompts {
			return nil, false
		}
		if g.outside[c.Name] == nil {
			g.outside[c.Name] = &refusals{}
		}
		r = g.outside[c.Name]
	}
	subject := a.Route
	if subject == "" {
		subject = a.Tool + " " + a.Target
	}
	last, refused := r.silenced[subject]
	if c.Outside && (r.open || now.Before(last.until)) || !c.Outside && (refused || len(r.silenced) >= maxTurnRefusals) {
		return nil, false
	}
	if r.open = true; c.Outside {
		g.prompts = append(g.prompts, now)
	}
	return func(consent Consent) {
		g.mu.Lock()
		defer g.mu.Unlock()
		r.open = false
		switch consent {
		case Accepted:
			delete(r.silenced, subject)
		case Unreachable: // nobody was disturbed
			if i := slices.Index(g.prompts, now); i >= 0 {
				g.prompts = slices.Delete(g.prompts, i, i+1)
			}
		default:
			if r.silenced == nil {
				r.silenced = map[string]cooldown{}
			}
			length := min(max(2*last.length, firstCooldown), lastCooldown)
			r.silenced[subject] = cooldown{length, time.Now().Add(length)}
		}
	}, true
}

func newCard(c *Caller, a Action, expires time.Time) api.Card {
	card := api.Card{
		ID:      store.NewID(),
		Caller:  text.VisibleLine(c.Name),
		Effect:  string(a.Effect),
		Summary: text.VisibleLine(a.Summary),
		Reason:  text.VisibleLine(a.Reason),
		Target:  text.VisibleLine(a.Target),
		Detail:  text.Visible(a.Detail),
		IsDiff:  a.IsDiff,
		Choices: []api.Choice{api.Once},
		Expires: expires,
	}
	if !a.grantable() {
		return card
	}
	card.Covers = text.VisibleLine(a.Scope.Words)
	switch {
	case a.Effect == Input:
		card.Choices = append(card.Choices, api.ThisTurn)
	case c.Conversation == "":
		card.Choices = append(card.Choices, api.Always)
	default:
		card.Choices = append(card.Choices, api.ThisConversation, api.Always)
	}
	return card
}

func explain(consent Consent) string {
	switch consent {
	case Declined:
		return "the user declined, so do not try another way"
	case TimedOut:
		return "nobody answered the request for approval in time"
	case Unreachable:
		return "this needs approval, and there is no terminal or panel to ask in"
	case Locked:
		return "this needs approval, and the screen is locked"
	case NotAskedAgain:
		return "the user was asked a moment ago, and is not asked again"
	}
	return "the request for approval was closed unanswered"
}
