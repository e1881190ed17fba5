// Package signin signs in to a provider with OAuth, and keeps its tokens fresh.
package signin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/oauth2"

	"otomo/internal/config"
	"otomo/internal/sys/await"
	"otomo/internal/sys/keys"
)

const (
	// Patience is how long the user has to finish a sign-in.
	Patience = 15 * time.Minute
	// renewEarly lets a long request begin with a token that outlasts it.
	renewEarly = 5 * time.Minute
	// maxSecrets covers the current tokens of several providers, and those just replaced.
	maxSecrets = 32
)

// ErrSignedOut says that there are no tokens for a provider, or no longer any that work.
var ErrSignedOut = errors.New("not signed in")

// A record is what the key store holds for one provider. The names are a file format.
type record struct {
	// Host names this installation to ChatGPT. It and ClientID outlast a sign-out.
	Host     string `json:"host,omitempty"`
	ClientID string `json:"client_id,omitempty"`
	// Declined says that the registration was not allowed to use the plan.
	Declined bool `json:"declined,omitempty"`
	// The endpoints are those that gave the tokens, so no change of config sends them elsewhere.
	TokenURL  string `json:"token_url,omitempty"`
	RevokeURL string `json:"revoke_url,omitempty"`
	Resource  string `json:"resource,omitempty"`
	Email     string `json:"email,omitempty"`

	Access  string `json:"access,omitempty"`
	Refresh string `json:"refresh,omitempty"`
	// Renew and Expires are zero for a token that names no end.
	Renew   time.Time `json:"renew,omitzero"`
	Expires time.Time `json:"expires,omitzero"`
}

func (r record) signedOut() record { return record{Host: r.Host, ClientID: r.ClientID} }

func (r record) with(token *oauth2.Token, now time.Time) record {
	r.Access, r.Renew, r.Expires = token.AccessToken, time.Time{}, time.Time{}
	if token.RefreshToken != "" {
		r.Refresh = token.RefreshToken
	}
	if life := time.Duration(min(token.ExpiresIn, 1<<31)) * time.Second; life > 0 {
		r.Expires = now.Round(0).Add(life) // the monotonic clock stands still during a suspend
		r.Renew = r.Expires.Add(-min(renewEarly, life/2))
	}
	return r
}

func past(moment, now time.Time) bool { return !moment.IsZero() && !now.Before(moment) }

// Accounts holds the sign-ins, by provider. It is safe for concurrent use.
type Accounts struct {
	store *keys.Store
	now   func() time.Time
	// busy is held while tokens are replaced: a refresh token works only once.
	busy await.Mutex

	mu      sync.Mutex
	records map[string]record
	secrets []string
}

// New returns the Accounts in a key store. It does no I/O.
func New(store *keys.Store, now func() time.Time) *Accounts {
	return &Accounts{store: store, now: now, busy: await.NewMutex(), records: map[string]record{}}
}

// A Prompt tells the user where to go on.
type Prompt struct {
	URL string
	// Code is what they enter there, if anything.
	Code string
}

// SignIn runs a provider's flow to its end. It calls show once, when the user is needed.
func (a *Accounts) SignIn(ctx context.Context, name string, p config.Provider, show func(Prompt)) error {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	flow := a.byDeviceCode
	if p.Issuer != "" {
		flow = a.inBrowser
	}
	signedIn, err := flow(withClient(ctx), name, p, show)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return errors.New("the sign-in was not finished in time; start it again")
	case err != nil:
		return err
	}
	return a.change(ctx, name, func(record) record { return signedIn })
}

// Who returns the address of the account, where the provider gave one, or [ErrSignedOut].
func (a *Accounts) Who(ctx context.Context, name string) (string, error) {
	r, err := a.load(ctx, name)
	if err == nil && r.Access == "" {
		err = signedOut(name)
	}
	return r.Email, err
}

func signedOut(name string) error {
	return fmt.Errorf("%w; run `otomo login %s`", ErrSignedOut, name)
}

// Token returns an access token, renewed if it is about to expire or is the one
// that the provider has just rejected.
func (a *Accounts) Token(ctx context.Context, name, rejected string) (string, error) {
	serves := func(r record) bool { return r.Access != "" && r.Access != rejected && !past(r.Renew, a.now()) }
	if r, err := a.load(ctx, name); err != nil || serves(r) {
		return r.Access, err
	}
	if err := a.busy.LockContext(ctx); err != nil {
		return "", err
	}
	var r record
	done := make(chan error, 1)
	// A caller may leave, but the refresh goes on: its answer holds the only token that still works.
	go func() {
		defer a.busy.Unlock()
		ctx := context.WithoutCancel(ctx)
		var err error
		if r, err = a.load(ctx, name); err == nil && !serves(r) {
			r, err = a.renew(ctx, name, r, r.Access == rejected)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return r.Access, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (a *Accounts) renew(ctx context.Context, name string, r record, rejected bool) (record, error) {
	if r.Access == "" {
		return r, signedOut(name)
	}
	var token oauth2.Token
	err := ErrSignedOut
	if r.Refresh != "" {
		form := url.Values{"grant_type": {"refresh_token"}, "client_id": {r.ClientID}, "refresh_token": {r.Refresh}}
		if r.Resource != "" {
			form.Set("resource", r.Resource)
		}
		if err = post(ctx, r.TokenURL, form, &token); err == nil && token.AccessToken == "" {
			err = errors.New("the answer holds no token")
		}
	}
	stillGood := !rejected && !past(r.Expires, a.now())
	switch {
	case err == nil:
		r = r.with(&token, a.now())
	case spent(err) || r.Refresh == "" && !stillGood:
		r, err = r.signedOut(), fmt.Errorf("the session has ended, so you are %w", signedOut(name))
	case stillGood:
		return r, nil
	default:
		return record{}, fmt.Errorf("cannot renew the sign-in: %w", explain(err, r.Refresh))
	}
	if lost := a.save(ctx, name, r); lost != nil {
		slog.Warn("a sign-in will not outlast this daemon", "provider", name, "error", lost)
	}
	return r, err
}

// SignOut erases a provider's tokens, and has it revoke them. It reports whether
// the provider confirmed that. With no tokens the error is [ErrSignedOut].
func (a *Accounts) SignOut(ctx context.Context, name string) (revoked bool, err error) {
	if _, err := a.Who(ctx, name); err != nil {
		return false, err
	}
	var old record
	if err := a.change(ctx, name, func(r record) record {
		old = r
		return r.signedOut()
	}); err != nil || old.RevokeURL == "" {
		return false, err
	}
	form := url.Values{"client_id": {old.ClientID}, "token": {old.Refresh}, "token_type_hint": {"refresh_token"}}
	if old.Refresh == "" {
		form = url.Values{"client_id": {old.ClientID}, "token": {old.Access}}
	}
	return post(ctx, old.RevokeURL, form, nil) == nil, nil
}

// Secrets returns the tokens seen lately, for erasing them from text.
func (a *Accounts) Secrets() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.secrets)
}

func (a *Accounts) change(ctx context.Context, name string, edit func(record) record) error {
	if err := a.busy.LockContext(ctx); err != nil {
		return err
	}
	defer a.busy.Unlock()
	r, err := a.load(ctx, name)
	if err != nil {
		return err
	}
	return a.save(ctx, name, edit(r))
}

func entry(name string) string { return name + " sign-in" }

func (a *Accounts) load(ctx context.Context, name string) (record, error) {
	a.mu.Lock()
	r, known := a.records[name]
	a.mu.Unlock()
	if known {
		return r, nil
	}
	stored, err := a.store.Get(ctx, entry(name))
	// A damaged record counts as none, so that a new sign-in can replace it.
	if err != nil || json.Unmarshal([]byte(stored), &r) != nil {
		return record{}, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, known := a.records[name]; !known {
		a.remember(name, r)
	}
	return a.records[name], nil
}

// save keeps the record in memory even if the store fails.
func (a *Accounts) save(ctx context.Context, name string, r record) error {
	a.mu.Lock()
	a.remember(name, r)
	a.mu.Unlock()
	encoded, _ := json.Marshal(r) // of strings and times
	_, err := a.store.Set(ctx, entry(name), string(encoded))
	return err
}

func (a *Accounts) remember(name string, r record) {
	a.records[name] = r
	for _, r := range a.records {
		a.secrets = slices.DeleteFunc(a.secrets, func(s string) bool { return s == r.Access || s == r.Refresh })
		a.secrets = append(a.secrets, r.Access, r.Refresh)
	}
	a.secrets = slices.DeleteFunc(a.secrets[max(0, len(a.secrets)-maxSecrets):], func(s string) bool { return s == "" })
}
