// Package lookup holds the tools that search the web, read a page, and hand a
// question to the browser.
package lookup

import (
	"context"
	"errors"
	"net/url"
	"time"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/sys/web"
	"otomo/internal/tools"
	"otomo/internal/tools/lookup/search"
)

// Family holds these tools.
const Family tools.Family = "web"

type lookup struct {
	box    *tools.Box
	search *search.Service
	recent recent
}

// Register adds the tools to a box.
func Register(box *tools.Box, engines *search.Service) {
	l := &lookup{box: box, search: engines}
	tools.Add(box, tools.Tool{
		Name:        "web_search",
		Description: "Search the web for current or unknown facts. Read a result with web_fetch if its snippet is not enough. Cite what you use as [title](url).",
		Family:      Family, Hints: tools.ReadOnly | tools.OpenWorld, Private: true,
		Ready: func(cfg *config.Config) error {
			if cfg.Web.Search == config.NoSearch {
				return search.ErrNone
			}
			return nil
		},
	}, l.planSearch)
	tools.Add(box, tools.Tool{
		Name:        "web_fetch",
		Description: "Read a public web page as text. Copy its address exactly from the user or a search.",
		Family:      Family, Hints: tools.ReadOnly | tools.OpenWorld, Private: true,
	}, l.planFetch)
	tools.Add(box, tools.Tool{
		Name:        "web_handoff",
		Description: "Open a question in the user's browser, when they ask for that or web_search is not set up. You will not see the answer.",
		Family:      Family, Hints: tools.OpenWorld, Private: true,
	}, l.planHandoff)
}

type searchParams struct {
	Query  string `json:"query"`
	Within string `json:"within,omitempty" enum:"day,week,month,year"`
}

func (l *lookup) planSearch(_ context.Context, c *gate.Caller, p searchParams) (*tools.Step, error) {
	engine, err := l.search.Engine(c.Model)
	if errors.Is(err, search.ErrNone) {
		return nil, &tools.Error{Message: err.Error(), Fields: map[string]any{"instead": "web_handoff"}}
	} else if err != nil {
		return nil, err
	}
	q := search.Query{Keys: c.Keys}
	if q.Text, err = search.Clean(p.Query); err != nil {
		return nil, err
	}
	q.IndexOnly = !c.Vouches(q.Text)
	if days := map[string]int{"day": 1, "week": 7, "month": 31, "year": 365}[p.Within]; days > 0 {
		q.Until = time.Now().UTC()
		q.Since = q.Until.AddDate(0, 0, -days)
	}
	action := gate.Action{
		Effect: gate.Read, Summary: "Search the web for " + q.Text, Target: engine.Name, Args: []string{q.Text}, Detail: q.Text,
		Query: &gate.Query{Text: q.Text, Service: engine.Name, Obeys: engine.Hosted && !engine.Sealed && q.IndexOnly},
	}
	return &tools.Step{Action: action, Run: func(ctx context.Context) (*tools.Result, error) {
		found, err := engine.Search(ctx, q)
		if err != nil {
			return nil, err
		}
		return &tools.Result{Data: found, Outside: true}, l.box.Gate.Found(ctx, c, addresses(found.Results, q.Text))
	}}, nil
}

// addresses leaves out any that an engine only made from the query, as some do
// with what looks like one: a search must not vouch for what the model composed.
func addresses(hits []api.Hit, query string) (found []*url.URL) {
	for _, hit := range hits {
		if u, err := web.ParseURL(hit.URL); err == nil && (web.IsFrontPage(u) || !web.Mentions(query, u)) {
			found = append(found, u)
		}
	}
	return found
}
