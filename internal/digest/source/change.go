package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/digest/say"
	"otomo/internal/store"
	"otomo/internal/sys/fspath"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

const (
	maxAddresses = 200
	maxValue     = 8 << 10
	maxLabel     = 60
)

// hold ends an entry's sync, and calls do while no other can start.
func (h *Hub) hold(ctx context.Context, e *entry, do func(Source, setup) error) error {
	h.mu.Lock()
	if e.interrupt != nil {
		e.interrupt()
	}
	h.mu.Unlock()
	if err := e.busy.LockContext(ctx); err != nil {
		return err
	}
	defer e.busy.Unlock()
	defer h.deps.Changed()
	defer h.deps.Digest.Saved()
	defer h.poked.Raise()
	return do(h.state(e))
}

// change edits the setup of a source, and then syncs it if it is on.
func (h *Hub) change(ctx context.Context, name string, edit func(*entry, Source, *setup) error) (api.Source, error) {
	e, err := h.find(ctx, name)
	if err != nil {
		return api.Source{}, err
	}
	err = h.hold(ctx, e, func(source Source, s setup) error {
		if err := edit(e, source, &s); err != nil {
			return err
		}
		if missing(source, s) != nil || !s.Enabled {
			return h.switchOff(ctx, e, s)
		}
		return h.save(ctx, e, s)
	})
	if err != nil {
		return api.Source{}, err
	}
	return h.refresh(ctx, e), nil
}

// switchOff saves a setup as off, and takes back what the source has waiting. Its turn is held.
func (h *Hub) switchOff(ctx context.Context, e *entry, s setup) error {
	s.Enabled, s.Cursor = false, nil
	if err := h.save(ctx, e, s); err != nil {
		return err
	}
	h.mu.Lock()
	e.health = health{}
	h.mu.Unlock()
	h.deps.Digest.SetHealth(e.name, nil)
	return h.deps.Digest.Retract(ctx, e.name, func(string) bool { return true })
}

// Switch switches a source or one of its categories. A custom source must pass its check first.
func (h *Hub) Switch(ctx context.Context, to api.SourceSwitch) (api.Source, error) {
	return h.change(ctx, to.Name, func(_ *entry, source Source, s *setup) error {
		if to.Category != "" {
			var ids []string
			for _, c := range source.Categories {
				ids = append(ids, c.ID)
			}
			s.Categories[to.Category] = to.On
			return say.OneOf("category of "+source.Name, []string{to.Category}, ids)
		}
		if s.Enabled = to.On; !to.On {
			return nil
		}
		err := missing(source, *s)
		if source.Group == api.CustomSource {
			_, err = h.read(ctx, source, s.clone(), true)
		}
		if err != nil {
			return fmt.Errorf("%s was not switched on: %w", source.Name, err)
		}
		return h.deps.Digest.Start(ctx)
	})
}

// Set gives a field its value. Reading starts afresh, since it may name another account.
func (h *Hub) Set(ctx context.Context, v api.SourceValue) (api.Source, error) {
	value := strings.TrimSpace(v.Value)
	return h.change(ctx, v.Name, func(e *entry, source Source, s *setup) (err error) {
		var ids []string
		for _, f := range source.Fields {
			ids = append(ids, f.ID)
		}
		i := slices.Index(ids, v.Field)
		switch s.Cursor = nil; {
		case len(ids) == 0:
			return fmt.Errorf("%s has no fields to set", source.Name)
		case i < 0:
			return say.OneOf("field of "+source.Name, []string{v.Field}, ids)
		case len(value) > maxValue:
			return fmt.Errorf("the value is longer than %d KiB", maxValue>>10)
		case value == "":
			delete(s.Values, v.Field)
			return h.dropSecrets(ctx, e, s, v.Field)
		case source.Fields[i].Secret:
			return h.putSecret(ctx, e, s, v.Field, value)
		case source.Fields[i].Host:
			value, err = Host(value)
		}
		s.Values[v.Field] = value
		return err
	})
}

// Host returns the host, with any port but 443, of a name or an https address.
func Host(given string) (string, error) {
	if !strings.Contains(given, "://") {
		given = "https://" + given
	}
	u, err := web.ParseHTTPS(given)
	if err != nil {
		return "", err
	}
	return strings.TrimSuffix(u.Host, ":443"), nil
}

// Add adds a feed or a calendar, once it has been read.
func (h *Hub) Add(ctx context.Context, a api.SourceAddress) (api.Source, error) {
	return h.change(ctx, a.Name, func(e *entry, source Source, s *setup) error {
		if source.Takes == "" {
			return fmt.Errorf("%s takes no address; feeds and calendar do", source.Name)
		} else if len(s.Addresses) >= maxAddresses {
			return fmt.Errorf("there are %d already; remove one first", maxAddresses)
		}
		address, err := h.locate(a.Address)
		if err != nil {
			return err
		}
		q, err := h.query(ctx, source, s.clone())
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(q.Addresses, func(old Address) bool { return old.Location == address.Location }); i >= 0 {
			return fmt.Errorf("that %s is there already, as %s", source.Takes, q.Addresses[i].Label)
		}
		q.Addresses, q.Check, q.Cursor = []Address{address}, true, nil
		found, err := ask(ctx, source, q)
		if err != nil {
			return err
		}
		if !filepath.IsAbs(address.Location) {
			if err := h.putSecret(ctx, e, s, address.ID, address.Location); err != nil {
				return err
			}
		}
		address.Label = cmp.Or(text.Line(found.Titles[address.ID], maxLabel), address.Label)
		s.Addresses = append(s.Addresses, address.ListedAddress)
		return nil
	})
}

// locate reads an address as people paste it. Its errors never quote a URL.
func (h *Hub) locate(given string) (a Address, err error) {
	given = strings.Trim(given, " \t\r\n\ufeff<>\"'")
	a.ID = store.NewID()[:6]
	given = fspath.Expand(h.deps.Home, given)
	if !filepath.IsAbs(given) {
		if !strings.Contains(given, "://") {
			given = "https://" + given
		}
		u, err := url.Parse(given)
		if err == nil && (u.Scheme == "webcal" || u.Scheme == "webcals" || u.Scheme == "feed") {
			u.Scheme = "https"
		}
		switch {
		case err == nil && u.Scheme == "file":
			given = u.Path
		case err != nil || len(given) > maxValue || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
			return a, errors.New("give an https, http or webcal address, or the whole path of a file")
		default:
			u.Host, u.Fragment, u.RawQuery = strings.ToLower(u.Host), "", strings.ReplaceAll(u.RawQuery, " ", "%20")
			a.Location, a.Where, a.Label = u.String(), u.Host, u.Host
			return a, nil
		}
	}
	a.Location = filepath.Clean(given)
	a.Where, a.Label = a.Location, text.Line(filepath.Base(given), maxLabel)
	return a, nil
}

// Drop removes a feed or a calendar, named by its id, label or place, and its secret.
func (h *Hub) Drop(ctx context.Context, a api.SourceAddress) (api.Source, error) {
	return h.change(ctx, a.Name, func(e *entry, source Source, s *setup) error {
		named := func(old api.ListedAddress) bool {
			return old.ID == a.Address || old.Where == a.Address || strings.EqualFold(old.Label, a.Address)
		}
		i := slices.IndexFunc(s.Addresses, named)
		if i < 0 || slices.ContainsFunc(s.Addresses[i+1:], named) {
			return fmt.Errorf("name one address by its id; `otomo source show %s` lists them", source.Name)
		}
		id := s.Addresses[i].ID
		s.Addresses = slices.Delete(s.Addresses, i, i+1)
		return h.dropSecrets(ctx, e, s, id)
	})
}
