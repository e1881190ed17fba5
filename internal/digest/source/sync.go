package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest"
	"otomo/internal/digest/evidence"
	"otomo/internal/sys/rescue"
)

const (
	readTimeout = 90 * time.Second
	// firstRetry doubles with each failure in a row, up to the source's own interval.
	firstRetry = time.Minute
)

// A feeder is an entry as the digest's scheduler sees it.
type feeder struct {
	hub *Hub
	*entry
}

func (h *Hub) due() (on []digest.Source) {
	entries, err := h.all(context.Background(), func(e *entry) bool { return e.setup.Enabled })
	if err != nil {
		slog.Error("loading the digest's sources", "error", err)
	}
	for _, e := range entries {
		on = append(on, feeder{h, e})
	}
	return on
}

func (f feeder) Name() string { return f.name }

func (f feeder) Every() time.Duration {
	f.hub.mu.Lock()
	defer f.hub.mu.Unlock()
	switch {
	case f.interrupt != nil: // syncs must not pile up behind a slow one
		return max(f.source.Every, 2*readTimeout)
	case f.failures > 0:
		return min(f.source.Every, firstRetry<<min(f.failures-1, 10))
	}
	return f.source.Every
}

func (f feeder) Sync(ctx context.Context, report func([]evidence.Record) error) error {
	h, e := f.hub, f.entry
	if err := e.busy.LockContext(ctx); err != nil {
		return err
	}
	defer e.busy.Unlock()
	source, s := h.state(e)
	if !s.Enabled {
		return nil
	}
	if source.Group == api.NativeSource {
		report = func(records []evidence.Record) error { return h.deps.Digest.Event(ctx, e.name, records...) }
	}
	defer h.deps.Worked()
	reading, cancel := context.WithCancel(ctx)
	defer cancel()
	h.mu.Lock()
	e.interrupt = cancel
	h.mu.Unlock()

	found, err := h.read(reading, source, s, false)
	ended := reading.Err() != nil
	if !ended {
		err = cmp.Or(h.keep(ctx, e, s, found, report), err)
	}
	h.mu.Lock()
	before := e.health
	switch e.interrupt = nil; {
	case ended:
	case err != nil:
		e.err, e.failures = err, e.failures+1
	default:
		e.health = health{status: found.Status, synced: h.deps.Now(), deaf: e.deaf}
	}
	after := e.health
	h.mu.Unlock()
	if after.status != before.status || before.synced.IsZero() || before.err != nil || after.err != nil {
		h.deps.Changed()
	}
	return after.err
}

// read reads a source. It returns only the categories that are on, and no secret.
func (h *Hub) read(ctx context.Context, source Source, s setup, check bool) (Reading, error) {
	if err := missing(source, s); err != nil {
		return Reading{}, err
	}
	q, err := h.query(ctx, source, s)
	if err != nil {
		return Reading{}, err
	}
	q.Check = check
	return ask(ctx, source, q)
}

func ask(ctx context.Context, source Source, q Query) (found Reading, err error) {
	defer rescue.Into(&err)
	ctx, cancel := context.WithTimeoutCause(ctx, readTimeout, fmt.Errorf("it did not finish within %.0f seconds", readTimeout.Seconds()))
	defer cancel()
	found, err = source.Read(ctx, q)
	if errors.Is(err, context.DeadlineExceeded) {
		err = cmp.Or(context.Cause(ctx), err)
	}
	found.Items = slices.DeleteFunc(found.Items, func(it Item) bool { return !slices.Contains(q.Categories, it.Category) })
	for i := range found.Items {
		found.Items[i].Name = cmp.Or(found.Items[i].Name, source.Title)
	}
	return conceal(secretsOf(source, q), found, err)
}

// keep stores what a sync found. The cursor moves last, so a crash repeats and never skips.
func (h *Hub) keep(ctx context.Context, e *entry, s setup, found Reading, report func([]evidence.Record) error) error {
	if found.Gone != nil {
		if err := h.deps.Digest.Retract(ctx, e.name, found.Gone); err != nil {
			return err
		}
	}
	records := make([]evidence.Record, len(found.Items))
	for i, it := range found.Items {
		records[i] = it.record()
	}
	if err := report(records); err != nil || found.Cursor == nil {
		return err
	}
	cursor, err := json.Marshal(found.Cursor)
	if err != nil || slices.Equal(cursor, s.Cursor) {
		return err
	}
	s.Cursor = cursor
	return h.save(ctx, e, s)
}

// Check tries a source, whether it is on or off, and keeps nothing of what it finds.
func (h *Hub) Check(ctx context.Context, which api.SourceName) (api.Message, error) {
	e, err := h.find(ctx, which.Name)
	if err != nil {
		return api.Message{}, err
	}
	source, s := h.state(e)
	s.Cursor = nil
	found, err := h.read(ctx, source, s, true)
	return api.Message{Message: cmp.Or(found.Status, "It works.")}, err
}

// Sync syncs a source now.
func (h *Hub) Sync(ctx context.Context, which api.SourceName) (api.Source, error) {
	e, err := h.find(ctx, which.Name)
	if err != nil {
		return api.Source{}, err
	}
	if _, s := h.state(e); !s.Enabled {
		return api.Source{}, fmt.Errorf("%s is off; `otomo source enable %[1]s` switches it on", e.name)
	}
	return h.refresh(ctx, e), nil
}

// refresh syncs an entry if it is on, and describes it.
func (h *Hub) refresh(ctx context.Context, e *entry) api.Source {
	if _, s := h.state(e); s.Enabled && h.deps.Digest.Enabled() {
		h.deps.Digest.Sync(ctx, feeder{h, e})
	}
	return h.view(ctx, e)
}
