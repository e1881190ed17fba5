package model

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/model/signin"
	"otomo/internal/sys/keys"
)

// shortestKey keeps a placeholder such as "none" from being erased from every text.
const shortestKey = 10

// An Env holds the key variables of whoever asks.
type Env = map[string]string

// Providers finds the client for a provider: its settings from the config, and
// its key from the asker's environment, the key store or the daemon's environment.
type Providers struct {
	// Accounts holds the sign-ins.
	Accounts *signin.Accounts
	// Harnesses, if not nil, adds the coding agents to the catalogue.
	Harnesses Harnesses

	config *config.File
	store  *keys.Store
	getenv func(string) string

	// measured holds the context sizes that servers have told, by provider/model.
	measured sync.Map

	mu   sync.Mutex
	seen []string // keys that askers sent
}

// Harnesses are the coding agents that can answer in place of a provider.
type Harnesses interface {
	// Installed describes those that are on this machine.
	Installed() []api.Provider
	// Models starts one, and returns its models as harness/model.
	Models(ctx context.Context, name string) ([]string, error)
	// Known returns the models of all that are installed, as far as is known without starting any.
	Known() []string
}

// NewProviders returns the providers of a config.
func NewProviders(cfg *config.File, store *keys.Store, getenv func(string) string) *Providers {
	return &Providers{Accounts: signin.New(store, time.Now), config: cfg, store: store, getenv: getenv}
}

// A Model is one provider's model, ready to be asked.
type Model struct {
	*Client
	// Name is provider/model, and ID the part that the provider knows.
	Name, ID string

	measured *sync.Map
}

// Open returns the model named provider/model.
func (p *Providers) Open(ctx context.Context, name string, env Env) (*Model, error) {
	provider, id, _ := strings.Cut(name, "/")
	if id == "" {
		return nil, fmt.Errorf("a model is named provider/model, not %q; `otomo models` lists them", name)
	}
	client, err := p.client(ctx, provider, "", env)
	if err != nil {
		return nil, err
	}
	return &Model{client, name, id, &p.measured}, nil
}

var errNoKey = errors.New("no key")

// client returns a provider's client, with the key given or else the one found.
func (p *Providers) client(ctx context.Context, name, key string, env Env) (*Client, error) {
	cfg := p.config.Current()
	settings, ok := cfg.Providers[name]
	if !ok {
		return nil, unknown(cfg, name)
	}
	stall := time.Duration(cfg.Assistant.StallTimeoutS) * time.Second
	if key == "" {
		key = strings.TrimSpace(env[settings.APIKeyEnv])
	}
	for _, sent := range env {
		p.saw(sent)
	}
	if key == "" && settings.SignsIn() {
		switch _, err := p.Accounts.Who(ctx, name); {
		case err == nil:
			client := New(name, settings, "", stall)
			client.accounts = p.Accounts
			return client, nil
		case !errors.Is(err, signin.ErrSignedOut) || settings.Issuer != "":
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if key == "" {
		var err error
		if key, err = p.store.Get(ctx, name); err != nil {
			return nil, fmt.Errorf("reading the key for %s: %w", name, err)
		}
	}
	if key == "" && settings.APIKeyEnv != "" {
		if key = strings.TrimSpace(p.getenv(settings.APIKeyEnv)); key == "" {
			return nil, fmt.Errorf("%w for %s: run `otomo login %s`, or set %s", errNoKey, name, name, settings.APIKeyEnv)
		}
	}
	return New(name, settings, key, stall), nil
}

func unknown(cfg *config.Config, name string) error {
	if config.IsHarness(name) {
		return fmt.Errorf("%s is a coding agent, which signs in by itself and answers only conversations; this needs a provider's model", name)
	}
	return fmt.Errorf("there is no provider %q, only %s", name, strings.Join(slices.Sorted(maps.Keys(cfg.Providers)), ", "))
}

// List returns the models of one provider, or with "" of all that have the key
// they need, as provider/model. A provider that fails leaves the rest listed.
func (p *Providers) List(ctx context.Context, only string, env Env) (names []string, problems []error) {
	providers := []string{only}
	if only == "" {
		providers = slices.Sorted(maps.Keys(p.config.Current().Providers))
	}
	lists, errs := make([][]string, len(providers)), make([]error, len(providers))
	var wg sync.WaitGroup
	for i, provider := range providers {
		wg.Go(func() { lists[i], errs[i] = p.models(ctx, provider, "", env) })
	}
	wg.Wait()
	if only == "" && p.Harnesses != nil {
		lists = append(lists, p.Harnesses.Known())
	}
	return slices.Concat(lists...), slices.DeleteFunc(errs, func(err error) bool {
		return err == nil || only == "" && (errors.Is(err, errNoKey) || errors.Is(err, signin.ErrSignedOut))
	})
}

func (p *Providers) models(ctx context.Context, provider, key string, env Env) ([]string, error) {
	if key == "" && p.Harnesses != nil && config.IsHarness(provider) {
		return p.Harnesses.Models(ctx, provider)
	}
	client, err := p.client(ctx, provider, key, env)
	if err != nil {
		return nil, err
	}
	models, err := client.Models(ctx)
	for i, id := range models {
		models[i] = provider + "/" + id
	}
	return models, err
}

func (p *Providers) saw(key string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if key != "" && !slices.Contains(p.seen, key) {
		p.seen = append(p.seen, key)
	}
}

// Keys returns every key that has been seen, for erasing from what tools return.
func (p *Providers) Keys() []string {
	p.mu.Lock()
	all := slices.Concat(p.seen, p.store.Known(), p.Accounts.Secrets())
	p.mu.Unlock()
	for _, name := range p.config.Current().KeyVariables() {
		all = append(all, p.getenv(name))
	}
	return slices.DeleteFunc(all, func(key string) bool { return len(key) < shortestKey })
}
