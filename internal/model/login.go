package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"otomo/internal/api"
	"otomo/internal/model/signin"
	"otomo/internal/sys/text"
)

// Login tries a key by listing the provider's models, and if it works stores it,
// in place of any sign-in. With no key it tries what would be used, and stores nothing.
func (p *Providers) Login(ctx context.Context, provider, key string, env Env) (storedIn string, models []string, err error) {
	settings := p.config.Current().Providers[provider]
	if key != "" && settings.Issuer != "" {
		return "", nil, fmt.Errorf("%s takes a sign-in; for an API key, run `otomo login openai`", provider)
	}
	if models, err = p.models(ctx, provider, key, env); err != nil || key == "" {
		return "", models, err
	}
	if storedIn, err = p.store.Set(ctx, provider, key); err == nil && settings.SignsIn() {
		if _, err = p.Accounts.SignOut(ctx, provider); errors.Is(err, signin.ErrSignedOut) {
			err = nil
		}
	}
	return storedIn, models, err
}

// SignIn signs in to a provider, in the way that its settings give.
func (p *Providers) SignIn(ctx context.Context, provider string, show func(signin.Prompt)) error {
	cfg := p.config.Current()
	settings, ok := cfg.Providers[provider]
	if !ok {
		return unknown(cfg, provider)
	}
	return p.Accounts.SignIn(ctx, provider, settings, show)
}

// Logout erases a provider's sign-in and its stored key, and says how that went.
func (p *Providers) Logout(ctx context.Context, provider string) (string, error) {
	revoked, err := p.Accounts.SignOut(ctx, provider)
	said := "Signed out here. The provider did not confirm it, so also disconnect Otomo in your account's settings."
	switch {
	case revoked:
		said = "Signed out."
	case errors.Is(err, signin.ErrSignedOut):
		if key, err := p.store.Get(ctx, provider); err == nil && key == "" {
			return "", fmt.Errorf("no key is stored for %q", provider)
		}
		said = "The key is erased."
	case err != nil:
		return "", err
	}
	return said, p.store.Delete(ctx, provider)
}

// Describe lists all that can be connected: providers first, then harnesses.
func (p *Providers) Describe(ctx context.Context) (list []api.Provider) {
	providers := p.config.Current().Providers
	for _, name := range slices.Sorted(maps.Keys(providers)) {
		settings := providers[name]
		title := map[string]string{"chatgpt": "ChatGPT", "openai": "OpenAI", "xai": "xAI"}[name]
		entry := api.Provider{Name: name, Title: cmp.Or(title, text.Line(name, 24)), Detail: settings.BaseURL, Way: api.ByKey}
		if settings.Issuer != "" {
			entry.Way, entry.Detail = api.ByBrowser, "Your Plus or Pro plan"
		} else if settings.SignsIn() {
			entry.Way = api.ByCode
		}
		// A keyring that stays locked shows its error when the provider is used.
		if who, err := p.Accounts.Who(ctx, name); err == nil {
			entry.Stored, entry.Detail = true, cmp.Or(who, entry.Detail)
		} else if key, _ := p.store.Get(ctx, name); key != "" {
			entry.Stored = true
		}
		list = append(list, entry)
	}
	if p.Harnesses != nil {
		list = append(list, p.Harnesses.Installed()...)
	}
	return list
}
