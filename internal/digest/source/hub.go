package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest"
	"otomo/internal/digest/say"
	"otomo/internal/store"
	"otomo/internal/sys/await"
	"otomo/internal/sys/keys"
	"otomo/internal/sys/text"
)

// Deps are what a [Hub] works with.
type Deps struct {
	DB     *store.DB
	Keys   *keys.Store
	Digest *digest.Service
	Home   string
	Now    func() time.Time
	// Sources is called once, when they are first needed.
	Sources func() []Source
	// Changed tells panels to read again.
	Changed func()
	// Worked is called after each sync, whose garbage an idle daemon would hold for minutes.
	Worked func()
}

// A Hub holds every source.
type Hub struct {
	deps  Deps
	poked await.Signal

	// mu guards the entries. It is never held while the digest or a source is called.
	mu      sync.Mutex
	entries []*entry // nil until loaded
}

// An entry is a source with its state.
type entry struct {
	name string
	// busy is held for the length of a sync or a change.
	busy await.Mutex

	source Source
	setup  setup
	// interrupt ends the sync under way. It is nil when there is none.
	interrupt context.CancelFunc
	health
}

// health is how the syncs since the daemon started went.
type health struct {
	status   string
	err      error
	failures int
	synced   time.Time
	// deaf says why changes are not heard.
	deaf error
}

// setup is what is stored of a source. The names are a file format.
type setup struct {
	Enabled    bool                `json:",omitempty"`
	Categories map[string]bool     `json:",omitempty"`
	Values     map[string]string   `json:",omitempty"`
	Addresses  []api.ListedAddress `json:",omitempty"`
	// Secrets names the fields and addresses that are in the keyring.
	Secrets []string        `json:",omitempty"`
	Cursor  json.RawMessage `json:",omitempty"`
}

func (s setup) clone() setup {
	categories, values := map[string]bool{}, map[string]string{}
	maps.Copy(categories, s.Categories)
	maps.Copy(values, s.Values)
	s.Categories, s.Values, s.Addresses, s.Secrets = categories, values, slices.Clone(s.Addresses), slices.Clone(s.Secrets)
	return s
}

// New returns a Hub that feeds the digest. It does no I/O.
func New(deps Deps) *Hub {
	h := &Hub{deps: deps, poked: await.NewSignal()}
	deps.Digest.AddSources(h.due)
	deps.Digest.OnErase(digest.ConnectorsKind, h.deleteAll)
	return h
}

func newEntry(source Source) *entry {
	return &entry{name: source.Name, busy: await.NewMutex(), source: source}
}

// lock takes mu, with the entries loaded. On an error it is not held.
func (h *Hub) lock(ctx context.Context) error {
	h.mu.Lock()
	if h.entries != nil {
		return nil
	}
	var setups map[string]setup
	if err := h.deps.DB.QueryRowContext(ctx, `SELECT json_group_object(name, json(setup)) FROM digest_sources`).Scan(store.JSON{V: &setups}); err != nil {
		h.mu.Unlock()
		return err
	}
	h.entries = []*entry{}
	add := func(source Source) {
		e := newEntry(source)
		e.setup, h.entries = setups[source.Name], append(h.entries, e)
		delete(setups, source.Name)
	}
	for _, source := range h.deps.Sources() {
		add(source)
	}
	for _, name := range slices.Sorted(maps.Keys(setups)) { // listed, so that their secrets can be deleted
		add(Broken(name, errors.New("its files are gone"), func() error { return nil }))
	}
	return nil
}

// Broken returns a custom source that can only be deleted.
func Broken(name string, cause error, remove func() error) Source {
	cause = fmt.Errorf("%w; install it again, or delete it", cause)
	return Source{
		Name: name, Title: name, Description: "Broken: " + cause.Error() + ".", Group: api.CustomSource, Every: time.Hour, Remove: remove,
		Read: func(context.Context, Query) (Reading, error) { return Reading{}, cause },
	}
}

func (h *Hub) find(ctx context.Context, name string) (*entry, error) {
	if err := h.lock(ctx); err != nil {
		return nil, err
	}
	defer h.mu.Unlock()
	var names []string
	for _, e := range h.entries {
		if names = append(names, e.name); strings.EqualFold(e.name, name) {
			return e, nil
		}
	}
	return nil, say.OneOf("source", []string{name}, names)
}

// state returns a copy of what an entry holds now.
func (h *Hub) state(e *entry) (Source, setup) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return e.source, e.setup.clone()
}

// save stores an entry's setup. Its busy is held.
func (h *Hub) save(ctx context.Context, e *entry, s setup) error {
	if _, err := h.deps.DB.ExecContext(ctx, `REPLACE INTO digest_sources VALUES (?, ?)`, e.name, store.JSON{V: s}); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	e.setup = s.clone()
	return nil
}

// all returns the entries that pass a test, which is made with mu held.
func (h *Hub) all(ctx context.Context, test func(*entry) bool) ([]*entry, error) {
	if err := h.lock(ctx); err != nil {
		return nil, err
	}
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(h.entries), func(e *entry) bool { return !test(e) }), nil
}

// List describes every source.
func (h *Hub) List(ctx context.Context) (list []api.Source, err error) {
	entries, err := h.all(ctx, func(*entry) bool { return true })
	for _, e := range entries {
		list = append(list, h.view(ctx, e))
	}
	return list, err
}

// Get describes one source.
func (h *Hub) Get(ctx context.Context, which api.SourceName) (api.Source, error) {
	e, err := h.find(ctx, which.Name)
	if err != nil {
		return api.Source{}, err
	}
	return h.view(ctx, e), nil
}

func (h *Hub) view(ctx context.Context, e *entry) api.Source {
	source, s := h.state(e)
	h.mu.Lock()
	health := e.health
	h.mu.Unlock()
	v := api.Source{
		Name: e.name, Title: source.Title, Description: source.Description, Group: source.Group, Enabled: s.Enabled, Synced: health.synced,
		Categories: categories(source, s), Permissions: append([]string{}, source.Permissions...), Takes: source.Takes, Addresses: s.Addresses,
	}
	for _, f := range source.Fields {
		f.Value = s.Values[f.ID]
		f.Set = s.has(f)
		v.Fields = append(v.Fields, f)
	}
	switch lack := missing(source, s); {
	case !s.Enabled:
		if v.Health = api.SourceOff; lack != nil {
			v.Status = lack.Error()
		}
	case !h.deps.Digest.Enabled():
		v.Health, v.Status = api.SourceOff, "the whole digest is off; set digest.enabled to true"
	case health.err != nil:
		v.Health, v.Status = api.SourceFailed, health.err.Error()
	case health.synced.IsZero():
		v.Health = api.SourceChecking
	case !h.deps.Digest.Keeps(ctx, e.name):
		v.Health, v.Status = api.SourceFailed, fmt.Sprintf("its privacy mode keeps no text; `otomo digest privacy %s digest` lets it in", e.name)
	case health.deaf != nil:
		v.Health, v.Status = api.SourceOK, health.status+"; changes are noticed late: "+text.Line(health.deaf.Error(), 200)
	default:
		v.Health, v.Status = api.SourceOK, health.status
	}
	return v
}

func (s setup) has(f api.SourceField) bool {
	return s.Values[f.ID] != "" || slices.Contains(s.Secrets, f.ID)
}

func categories(source Source, s setup) []api.SourceCategory {
	list := append([]api.SourceCategory{}, source.Categories...)
	for i, c := range list {
		if on, chosen := s.Categories[c.ID]; chosen {
			list[i].On = on
		}
	}
	return list
}

// missing says what setup a source still lacks.
func missing(source Source, s setup) error {
	if source.Takes != "" && len(s.Addresses) == 0 {
		return fmt.Errorf("no %s is added yet", source.Takes)
	}
	var labels []string
	for _, f := range source.Fields {
		if !f.Optional && !s.has(f) {
			labels = append(labels, f.Label)
		}
	}
	if len(labels) > 0 {
		return errors.New("it needs a value for " + text.List(labels, "and"))
	}
	return nil
}
