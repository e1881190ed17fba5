package daemon

import (
	"context"
	"errors"
	"slices"
	"sync"

	"otomo/internal/api"
	"otomo/internal/gate"
	"otomo/internal/sys/await"
)

// cards takes each request for approval to the user, and their answer back. A
// terminal is asked about its own calls; the panels are asked about all others.
type cards struct {
	mu     sync.Mutex
	open   []*openCard
	panels []*client
	// stirred is signalled when a card or a panel comes or goes, or a panel opens or closes.
	stirred await.Signal
}

type openCard struct {
	api.Card
	terminal *client // nil for the panels
	answer   chan api.Choice
}

// An approver is the [gate.Approver] for one terminal, or with nil for the panels.
type approver struct {
	cards    *cards
	terminal *client
	// patient waits for a panel to come back, as one does after a restart of the shell.
	patient bool
}

func (cs *cards) approverFor(c *client) gate.Approver {
	if c.role() == api.Terminal {
		return approver{cards: cs, terminal: c}
	}
	return approver{cards: cs}
}

func (a approver) Approve(ctx context.Context, card api.Card) (api.Choice, error) {
	cs, open := a.cards, &openCard{Card: card, terminal: a.terminal, answer: make(chan api.Choice, 1)}
	cs.mu.Lock()
	audience := cs.audience(open)
	if len(audience) == 0 && !a.patient {
		cs.mu.Unlock()
		return "", gate.ErrUnreachable
	}
	cs.open = append(cs.open, open)
	cs.mu.Unlock()
	tell(audience, api.Event{Type: api.CardOpened, Card: &card})
	cs.stirred.Raise()

	defer func() {
		cs.mu.Lock()
		cs.open = slices.DeleteFunc(cs.open, func(o *openCard) bool { return o == open })
		audience := cs.audience(open)
		cs.mu.Unlock()
		tell(audience, api.Event{Type: api.CardClosed, Card: &api.Card{ID: card.ID}})
		cs.stirred.Raise()
	}()
	select {
	case choice := <-open.answer:
		return choice, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (cs *cards) audience(card *openCard) []*client {
	if card.terminal != nil {
		return []*client{card.terminal}
	}
	cs.panels = slices.DeleteFunc(cs.panels, func(c *client) bool { return c.life.Err() != nil })
	return slices.Clone(cs.panels)
}

// changed tells the panels to read a topic again.
func (d *daemon) changed(topic string) {
	tell(d.cards.allPanels(), api.Event{Type: api.Changed, Text: topic})
}

func (cs *cards) allPanels() []*client {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.audience(&openCard{})
}

// showing reports whether any panel is open.
func (cs *cards) showing() bool {
	return slices.ContainsFunc(cs.allPanels(), func(c *client) bool { return c.presence().Open })
}

// first returns the card that the panels have on top.
func (cs *cards) first() (_ api.Card, ok bool) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if i := slices.IndexFunc(cs.open, func(o *openCard) bool { return o.terminal == nil }); i >= 0 {
		return cs.open[i].Card, true
	}
	return api.Card{}, false
}

func tell(audience []*client, e api.Event) {
	for _, c := range audience {
		if c.role() == api.Panel {
			c.outbox.post(e)
		} else {
			c.emit(e)
		}
	}
}

// addPanel shows a panel the open cards too, so that they survive a restart of the shell.
func (cs *cards) addPanel(c *client) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if slices.Contains(cs.panels, c) {
		return
	}
	cs.panels = append(cs.panels, c)
	go func() {
		cs.stirred.Raise()
		c.outbox.drain(c.life, c.emit)
		cs.stirred.Raise()
	}()
	for _, card := range cs.open {
		if card.terminal == nil {
			c.outbox.post(api.Event{Type: api.CardOpened, Card: &card.Card})
		}
	}
}

// answer settles a card, if it was put to this client. Only the first answer counts.
func (cs *cards) answer(_ context.Context, c *client, a api.CardAnswer) (api.None, error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	i := slices.IndexFunc(cs.open, func(o *openCard) bool { return o.ID == a.ID && slices.Contains(cs.audience(o), c) })
	if i < 0 {
		return api.None{}, errors.New("that request is no longer open")
	}
	cs.open[i].answer <- a.Choice
	cs.open = slices.Delete(cs.open, i, i+1)
	return api.None{}, nil
}

// dismissAll refuses every open card.
func (cs *cards) dismissAll() {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, card := range cs.open {
		card.answer <- api.Dismiss
	}
	cs.open = nil
}

func (cs *cards) waiting() int {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return len(cs.open)
}
