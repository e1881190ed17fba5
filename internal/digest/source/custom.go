package source

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"otomo/internal/api"
)

// Free returns an error if a custom source may not have a name.
func (h *Hub) Free(ctx context.Context, name string) error {
	taken, err := h.all(ctx, func(e *entry) bool { return e.name == name && e.source.Remove == nil })
	if len(taken) > 0 || name == "research" {
		return fmt.Errorf("%q is the name of a built-in source; choose another id", name)
	}
	return err
}

// Put adds a custom source, or replaces the one of its name, and leaves it off.
// place puts its files where they belong. The old setup carries over only if the
// new source asks for the same, so that no secret reaches a host it was not given for.
func (h *Hub) Put(ctx context.Context, next Source, place func() error) error {
	if err := h.Free(ctx, next.Name); err != nil {
		return err
	}
	h.mu.Lock()
	i := slices.IndexFunc(h.entries, func(e *entry) bool { return e.name == next.Name })
	if i < 0 {
		i, h.entries = len(h.entries), append(h.entries, newEntry(Broken(next.Name, errors.New("it is not fully installed"), next.Remove)))
	}
	e := h.entries[i]
	h.mu.Unlock()
	return h.hold(ctx, e, func(old Source, s setup) error {
		if !slices.Equal(old.Permissions, next.Permissions) || !slices.Equal(old.Fields, next.Fields) {
			if err := h.dropSecrets(ctx, e, &s, s.Secrets...); err != nil {
				return err
			}
			s.Values = nil
		}
		if err := h.switchOff(ctx, e, s); err != nil {
			return err
		}
		if err := place(); err != nil {
			return err
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		e.source = next
		return nil
	})
}

// Delete deletes a custom source with its setup and its secrets.
func (h *Hub) Delete(ctx context.Context, which api.SourceName) (api.Message, error) {
	e, err := h.find(ctx, which.Name)
	if err != nil {
		return api.Message{}, err
	}
	if source, _ := h.state(e); source.Remove == nil {
		return api.Message{}, fmt.Errorf("%s is built in; `otomo source disable %[1]s` switches it off", e.name)
	}
	return api.Message{Message: "Deleted " + e.name + " and its secrets."}, h.hold(ctx, e, func(source Source, s setup) error {
		// The secrets go before the row that lists them.
		kept := h.dropSecrets(ctx, e, &s, s.Secrets...)
		if err := errors.Join(kept, h.switchOff(ctx, e, s)); err != nil {
			return err
		}
		if err := source.Remove(); err != nil {
			return err
		}
		if _, err := h.deps.DB.ExecContext(ctx, `DELETE FROM digest_sources WHERE name = ?`, e.name); err != nil {
			return err
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		h.entries = slices.DeleteFunc(h.entries, func(other *entry) bool { return other == e })
		return nil
	})
}

func (h *Hub) deleteAll(ctx context.Context) error {
	custom, err := h.all(ctx, func(e *entry) bool { return e.source.Remove != nil })
	for _, e := range custom {
		_, failed := h.Delete(ctx, api.SourceName{Name: e.name})
		err = errors.Join(err, failed)
	}
	return err
}
