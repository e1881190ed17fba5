package daemon

import (
	"context"
	"errors"
	"slices"
	"sync"

	"otomo/internal/api"
	"otomo/internal/gate"
)

// cards takes each request for approval to the user, and their answer back. A
// terminal is asked about its own calls; the panels are asked about all others.
type cards struct {
	mu     sync.Mutex
	open   []*openCard
	panels []*client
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
}

func (cs *cards) approverFor(c *client) gate.Approver {
	if c.role() == api.Terminal {
		return approver{cs, c}
	}
	return approver{cards: cs}
}

func (a approver) Approve(ctx context.Context, card api.Card) (api.Choice, error) {
	cs, open := a.cards, &openCard{Card: card, terminal: a.terminal, answer: make(chan api.Choice, 1)}
	cs.mu.Lock()
	audience := cs.audience(open)
	if len(audience) == 0 {
		cs.mu.Unlock()
		return "", gate.ErrUnreachable
	}
	cs.open = append(cs.open, open)
	cs.mu.Unlock()
	tell(audience, api.Event{Type: api.CardOpened, Card: &card})

	defer func() {
		cs.mu.Lock()
		cs.open = slices.DeleteFunc(cs.open, func(o *openCard) bool { return o == open })
		audience := cs.audience(open)
		cs.mu.Unlock()
		tell(audience, api.Event{Type: api.CardClosed, Card: &api.Card{ID: card.ID}})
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
	d.cards.mu.Lock()
	panels := d.cards.audience(&openCard{})
	d.cards.mu.Unlock()
	tell(panels, api.Event{Type: api.Changed, Text: topic})
}

func tell(audience []*client, e api.Event) {
	for _, c := range audience {
		c.emit(e)
	}
}

// addPanel shows a panel the open cards too, so that they survive a restart of the shell.
func (cs *cards) addPanel(c *client) {
	cs.mu.Lock()
	cs.panels = append(cs.panels, c)
	open := slices.Clone(cs.open)
	cs.mu.Unlock()
	for _, card := range open {
		if card.terminal == nil {
			c.emit(api.Event{Type: api.CardOpened, Card: &card.Card})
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

func (cs *cards) waiting() int {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return len(cs.open)
}
