package source

import (
	"context"
	"slices"
	"sync"
	"time"

	"otomo/internal/sys/await"
)

// lastRewatch is the longest pause before a Watch that failed is started again.
const lastRewatch = 5 * time.Minute

// Saved applies a change of the config.
func (h *Hub) Saved() { h.poked.Raise() }

// Run listens for the changes of the sources that are on, until ctx ends.
func (h *Hub) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	watching := map[*entry]context.CancelFunc{}
	for {
		enabled := h.deps.Digest.Enabled()
		// The syncs report a database that cannot be read.
		wanted, _ := h.all(ctx, func(e *entry) bool { return enabled && e.setup.Enabled && e.source.Watch != nil })
		for e, stop := range watching {
			if !slices.Contains(wanted, e) {
				stop()
				delete(watching, e)
			}
		}
		for _, e := range wanted {
			if watching[e] == nil {
				ctx, stop := context.WithCancel(ctx)
				source, _ := h.state(e)
				changes := await.NewSignal()
				watching[e] = stop
				running.Go(func() { h.watch(ctx, e, source, changes) })
				running.Go(func() { h.follow(ctx, e, source.Settle, changes) })
			}
		}
		select {
		case <-h.poked:
		case <-ctx.Done():
			return
		}
	}
}

// watch keeps a source's Watch going.
func (h *Hub) watch(ctx context.Context, e *entry, source Source, changes await.Signal) {
	setDeaf := func(err error) (before error) {
		h.mu.Lock()
		defer h.mu.Unlock()
		before, e.deaf = e.deaf, err
		return before
	}
	for pause := time.Second; ; pause = min(2*pause, lastRewatch) {
		began := time.Now()
		err := source.Watch(ctx, func() {
			if setDeaf(nil) != nil {
				h.deps.Changed()
			}
			changes.Raise()
		})
		if ctx.Err() != nil {
			return
		}
		if setDeaf(err) == nil { // a sync tells whether the source has gone too
			h.deps.Changed()
			changes.Raise()
		}
		if time.Since(began) > firstRetry {
			pause = time.Second
		}
		if await.Sleep(ctx, pause) != nil {
			return
		}
	}
}

// follow makes one sync of each burst of changes.
func (h *Hub) follow(ctx context.Context, e *entry, settle time.Duration, changes <-chan struct{}) {
	var settled <-chan time.Time
	for {
		select {
		case <-changes:
			if settled == nil {
				settled = time.After(settle)
			}
		case <-settled:
			settled = nil
			h.refresh(ctx, e)
		case <-ctx.Done():
			return
		}
	}
}
