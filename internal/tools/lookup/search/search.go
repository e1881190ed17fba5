// Package search asks the engine that the user chose: their provider's hosted
// search, SearXNG or Brave. The assistant and recurring research share it.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/model"
	"otomo/internal/sys/keys"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

// The limits on a query are Brave's, the strictest.
const (
	maxQuery   = 400
	maxWords   = 50
	maxResults = 8
)

// ErrNone says that no engine is set up.
var ErrNone = errors.New("no search engine is set up: choose one under Settings, Web, or with `otomo config set web.search`")

// A Service finds the engine for each search.
type Service struct {
	Config    *config.File
	Providers *model.Providers
	Keys      *keys.Store
	Public    web.Public

	// braveTurn has searches go one at a time, as Brave's smallest plan demands.
	braveTurn sync.Mutex
}

// A Query is one search.
type Query struct {
	Text string
	// Since and Until, if not zero, bound the dates of results. One with no date passes.
	Since, Until time.Time
	// IndexOnly keeps an engine that can be [Engine.Sealed] from visiting any site.
	IndexOnly bool
	// Keys are the asker's, for a hosted search.
	Keys model.Env
}

// An Engine answers queries.
type Engine struct {
	// Name is for people.
	Name string
	// Hosted says that a model reads the query, and may visit what it names.
	// Sealed says that it can be kept from that.
	Hosted, Sealed bool

	ask func(context.Context, Query) (api.Findings, error)
	// check finds what would stop a search, at no cost to the user.
	check func(context.Context, model.Env) error
}

// Engine returns the engine for a model that asks, or with "" for the default one. It does no I/O.
func (s *Service) Engine(asking string) (Engine, error) {
	cfg := s.Config.Current()
	name := cmp.Or(cfg.Web.SearchModel, asking, cfg.Model)
	provider, _, _ := strings.Cut(name, "/")
	at := func(host string) bool { return strings.HasPrefix(cfg.Providers[provider].BaseURL, "https://"+host+"/") }
	isOpenAI := provider == "openai" || at("api.openai.com")
	hosts := isOpenAI || provider == "xai" || at("api.x.ai") || cfg.Web.SearchModel != ""
	switch choice := cfg.Web.Search; {
	case choice == config.Brave:
		return Engine{Name: "Brave", ask: s.brave, check: func(ctx context.Context, _ model.Env) error {
			_, err := s.braveKey(ctx)
			return err
		}}, nil
	case choice == config.SearXNG && cfg.Web.SearXNGURL == "":
		return Engine{}, errors.New("SearXNG has no address: set web.searxng_url")
	case choice == config.SearXNG || choice == config.AutoSearch && cfg.Web.SearXNGURL != "":
		instance := searxng(cfg.Web.SearXNGURL)
		return Engine{Name: "SearXNG", ask: instance.search, check: func(ctx context.Context, _ model.Env) error {
			_, err := instance.search(ctx, Query{Text: trial})
			return err
		}}, nil
	case choice == config.ProviderSearch && name != "" || choice == config.AutoSearch && hosts:
		return Engine{Name: provider, Hosted: true, Sealed: isOpenAI, ask: func(ctx context.Context, q Query) (api.Findings, error) {
			q.IndexOnly = q.IndexOnly && isOpenAI
			return s.hosted(ctx, name, q)
		}, check: func(ctx context.Context, env model.Env) error {
			_, err := s.Providers.Open(ctx, name, env)
			return err
		}}, nil
	}
	return Engine{}, ErrNone
}

// Check names the default engine, or says why it cannot search.
func (s *Service) Check(ctx context.Context, env model.Env) (string, error) {
	engine, err := s.Engine("")
	if err != nil {
		return "", err
	}
	if err := engine.check(ctx, env); err != nil {
		return "", fmt.Errorf("%s: %w", engine.Name, err)
	}
	return engine.Name, nil
}

// Clean puts a query on one line, or says why it cannot be sent.
func Clean(query string) (string, error) {
	words := strings.Fields(text.Clean(query))
	switch query = strings.Join(words, " "); {
	case query == "":
		return "", errors.New("the query is empty")
	case len(words) > maxWords || utf8.RuneCountInString(query) > maxQuery:
		return "", fmt.Errorf("a query may have %d words and %d characters; keep to its key words", maxWords, maxQuery)
	}
	return query, nil
}

// Search returns up to eight results, best first, each with a valid address of its own.
func (e Engine) Search(ctx context.Context, q Query) (found api.Findings, err error) {
	if q.Text, err = Clean(q.Text); err != nil {
		return found, err
	}
	raw, err := e.ask(ctx, q)
	if err != nil {
		return found, fmt.Errorf("searching with %s: %w", e.Name, err)
	}
	found = api.Findings{Answer: text.Cut(text.Clean(raw.Answer), 6000), Results: []api.Hit{}}
	listed := map[string]bool{}
	for _, hit := range raw.Results {
		u, err := web.ParseURL(strings.ReplaceAll(hit.URL, " ", "%20"))
		if err != nil || listed[web.Essence(u)] || !q.covers(hit.Dated) || len(found.Results) == maxResults {
			continue
		}
		listed[web.Essence(u)] = true
		found.Results = append(found.Results, api.Hit{
			URL: u.String(), Title: cmp.Or(text.Line(hit.Title, 200), u.Host), Snippet: text.Line(hit.Snippet, 400), Dated: hit.Dated,
		})
	}
	return found, nil
}

// covers leaves a day at each end, since dates come without hours and zones.
func (q Query) covers(t time.Time) bool {
	return t.IsZero() || !t.Before(q.Since.AddDate(0, 0, -1)) && (q.Until.IsZero() || !t.After(q.Until.AddDate(0, 0, 1)))
}

func (s *Service) hosted(ctx context.Context, name string, q Query) (found api.Findings, err error) {
	m, err := s.Providers.Open(ctx, name, q.Keys)
	if err != nil {
		return found, err
	}
	if !q.Since.IsZero() {
		q.Text += fmt.Sprintf("\n(published from %s to %s)", q.Since.Format(time.DateOnly), q.Until.Format(time.DateOnly))
	}
	finding, err := m.Search(ctx, q.Text, q.IndexOnly)
	if len(finding.Sources) > 0 { // or else the model spoke from memory
		found.Answer = finding.Text
	}
	for _, source := range finding.Sources {
		found.Results = append(found.Results, api.Hit{URL: source.URL, Title: source.Title})
	}
	return found, err
}
