package daemon

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/creachadair/jrpc2"

	"otomo/internal/api"
)

// A client is one connection.
type client struct {
	rpc      *jrpc2.Server
	greeting atomic.Pointer[api.Greeting]
	// life ends with the connection.
	life context.Context
}

func (c *client) role() api.Role {
	if g := c.greeting.Load(); g != nil {
		return g.Role
	}
	return api.Script
}

func (c *client) dir() string { return c.greeting.Load().Dir }

func (c *client) emit(e api.Event) {
	_ = c.rpc.Notify(c.life, api.EventMethod, e) // a client that left ends its own calls
}

// clients is the set of open connections, and of their long calls.
type clients struct {
	// changed is signalled when one comes, goes or finishes a call.
	changed chan struct{}

	mu   sync.Mutex
	work map[*client]map[*context.CancelFunc]bool
}

func (cs *clients) signal() {
	select {
	case cs.changed <- struct{}{}:
	default:
	}
}

func (cs *clients) add(c *client) (remove func()) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.work == nil {
		cs.work = map[*client]map[*context.CancelFunc]bool{}
	}
	cs.work[c] = map[*context.CancelFunc]bool{}
	return func() {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		delete(cs.work, c)
		cs.signal()
	}
}

func (cs *clients) count() int {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return len(cs.work)
}

// begin registers a call that [api.Cancel] can end.
func (cs *clients) begin(ctx context.Context, c *client) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancel(ctx)
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.work[c][&cancel] = true
	return ctx, func() {
		cancel()
		cs.mu.Lock()
		defer cs.mu.Unlock()
		delete(cs.work[c], &cancel)
	}
}

func (cs *clients) cancel(c *client) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for cancel := range cs.work[c] {
		(*cancel)()
	}
}

func (cs *clients) working() (n int) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, calls := range cs.work {
		n += len(calls)
	}
	return n
}
