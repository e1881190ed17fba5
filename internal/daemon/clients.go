package daemon

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/creachadair/jrpc2"

	"otomo/internal/api"
	"otomo/internal/sys/await"
)

// A client is one connection.
type client struct {
	rpc      *jrpc2.Server
	greeting atomic.Pointer[api.Greeting]
	// life ends with the connection.
	life context.Context

	// These are a panel's alone.
	outbox  *outbox
	present atomic.Pointer[api.Presence]
}

func (c *client) role() api.Role {
	if g := c.greeting.Load(); g != nil {
		return g.Role
	}
	return api.Script
}

func (c *client) dir() string { return c.greeting.Load().Dir }

func (c *client) presence() api.Presence {
	if p := c.present.Load(); p != nil {
		return *p
	}
	return api.Presence{}
}

func (c *client) emit(e api.Event) {
	_ = c.rpc.Notify(c.life, api.EventMethod, e) // a client that left ends its own calls
}

// An outbox holds a panel's events, so that one that has stalled holds up nobody.
// It stays small: a topic or a level is in it once, and a card leaves when it closes.
type outbox struct {
	filled await.Signal

	mu     sync.Mutex
	events []api.Event
}

func newOutbox() *outbox { return &outbox{filled: await.NewSignal()} }

func (o *outbox) post(e api.Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if e.Type == api.VoiceLevels {
		o.events = slices.DeleteFunc(o.events, func(old api.Event) bool { return old.Type == e.Type })
	}
	opened := slices.IndexFunc(o.events, func(old api.Event) bool {
		return e.Type == api.CardClosed && old.Card != nil && old.Card.ID == e.Card.ID
	})
	if opened >= 0 {
		o.events = slices.Delete(o.events, opened, opened+1)
	} else if !slices.Contains(o.events, e) {
		o.events = append(o.events, e)
		o.filled.Raise()
	}
}

func (o *outbox) drain(ctx context.Context, send func(api.Event)) {
	for {
		select {
		case <-o.filled:
		case <-ctx.Done():
			return
		}
		o.mu.Lock()
		events := o.events
		o.events = nil
		o.mu.Unlock()
		for _, e := range events {
			send(e)
		}
	}
}

// clients counts the open connections, and holds the long calls.
type clients struct {
	// changed is signalled when one comes, goes or finishes a call.
	changed await.Signal

	mu        sync.Mutex
	connected int
	work      map[*context.CancelFunc]*client
}

func (cs *clients) add() (remove func()) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.connected++
	return func() {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		cs.connected--
		cs.changed.Raise()
	}
}

func (cs *clients) count() int {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.connected
}

// begin registers a call that [api.Cancel] can end.
func (cs *clients) begin(ctx context.Context, c *client) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancel(ctx)
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.work == nil {
		cs.work = map[*context.CancelFunc]*client{}
	}
	cs.work[&cancel] = c
	return ctx, func() {
		cancel()
		cs.mu.Lock()
		defer cs.mu.Unlock()
		delete(cs.work, &cancel)
		cs.changed.Raise()
	}
}

// beginOwn registers work that is no client's, which only [api.CancelAll] ends.
func (cs *clients) beginOwn(ctx context.Context) (context.Context, context.CancelFunc) {
	return cs.begin(ctx, nil)
}

// cancel ends a client's calls, or with nil everyone's.
func (cs *clients) cancel(c *client) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for cancel, owner := range cs.work {
		if c == nil || owner == c {
			(*cancel)()
		}
	}
}

func (cs *clients) working() int {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return len(cs.work)
}
