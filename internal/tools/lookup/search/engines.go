package search

import (
	"context"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"otomo/internal/api"
	"otomo/internal/sys/await"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
	"otomo/internal/sys/web/page"
)

const (
	maxAnswer = 4 << 20
	// trial is the query that tries an engine.
	trial    = "Omarchy"
	braveURL = "https://api.search.brave.com/res/v1/web/search"
	// BraveKey is the name of Brave's key in the key store. No provider's has a slash.
	BraveKey = "search/brave"
)

// hits reads a list of results, given the names of its snippet and date fields.
func hits(list gjson.Result, snippet, date string) (found api.Findings) {
	plain := strings.NewReplacer("<strong>", "", "</strong>", "")
	for _, r := range list.Array() {
		found.Results = append(found.Results, api.Hit{
			URL: r.Get("url").Str, Title: html.UnescapeString(r.Get("title").Str),
			Snippet: html.UnescapeString(plain.Replace(r.Get(snippet).Str)), Dated: page.ParseTime(r.Get(date).Str),
		})
	}
	return found
}

// A searxng is an instance's address. The user configured it, so it may be on their own network.
type searxng string

// span returns the shortest of SearXNG's ranges that covers the query's, or "".
func (q Query) span() string {
	switch days := q.Until.Sub(q.Since).Hours() / 24; {
	case q.Since.IsZero() || days > 366:
		return ""
	case days > 31:
		return "year"
	case days > 7:
		return "month"
	case days > 1:
		return "week"
	}
	return "day"
}

func (address searxng) search(ctx context.Context, q Query) (api.Findings, error) {
	form := url.Values{"q": {q.Text}, "format": {"json"}}
	if span := q.span(); span != "" {
		form.Set("time_range", span)
	}
	base := strings.TrimSuffix(strings.TrimRight(string(address), "/"), "/search")
	res, err := web.Do(ctx, web.Request{URL: base + "/search?" + form.Encode(), Limit: maxAnswer})
	switch {
	case err != nil:
		return api.Findings{}, err
	case res.Status == http.StatusForbidden:
		return api.Findings{}, errors.New("it refuses JSON; add json to search.formats in its settings.yml")
	case res.Status == http.StatusTooManyRequests:
		return api.Findings{}, errors.New("its limiter turns programs away; use an instance of your own, or add your address to pass_ip in its limiter.toml")
	case res.Err() != nil:
		return api.Findings{}, res.Err()
	}
	answer := gjson.ParseBytes(res.Body)
	if !answer.Get("results").IsArray() {
		return api.Findings{}, fmt.Errorf("%s did not answer as SearXNG does; check web.searxng_url", res.URL.Host)
	}
	found := hits(answer.Get("results"), "content", "publishedDate")
	// When its engines fail it still answers 200, as if nothing matched.
	if failed := answer.Get("unresponsive_engines.0").Array(); len(found.Results) == 0 && len(failed) == 2 {
		return found, fmt.Errorf("its engines failed (%s)", text.Line(failed[0].Str+": "+failed[1].Str, 100))
	}
	return found, nil
}

func (s *Service) braveKey(ctx context.Context) (string, error) {
	key, err := s.Keys.Get(ctx, BraveKey)
	if err == nil && key == "" {
		err = errors.New("it has no key: run `otomo web key`")
	}
	return key, err
}

func (s *Service) brave(ctx context.Context, q Query) (api.Findings, error) {
	key, err := s.braveKey(ctx)
	if err != nil {
		return api.Findings{}, err
	}
	return s.askBrave(ctx, key, q)
}

// UseBraveKey tries a key with one search, and stores it if it works.
func (s *Service) UseBraveKey(ctx context.Context, key string) (storedIn string, err error) {
	if _, err := s.askBrave(ctx, strings.TrimSpace(key), Query{Text: trial}); err != nil {
		return "", fmt.Errorf("trying the key with Brave: %w", err)
	}
	return s.Keys.Set(ctx, BraveKey, key)
}

func (s *Service) askBrave(ctx context.Context, key string, q Query) (api.Findings, error) {
	form := url.Values{"q": {q.Text}, "count": {"10"}, "text_decorations": {"false"}, "result_filter": {"web"}}
	if !q.Since.IsZero() {
		form.Set("freshness", q.Since.UTC().Format(time.DateOnly)+"to"+q.Until.UTC().Format(time.DateOnly))
	}
	request := web.Request{
		URL: braveURL + "?" + form.Encode(), Header: http.Header{"Accept": {"application/json"}, "X-Subscription-Token": {key}},
		Limit: maxAnswer, Follow: web.Stay,
	}
	s.braveTurn.Lock()
	defer s.braveTurn.Unlock()
	res, err := s.Public.Do(ctx, request)
	if err == nil && res.Status == http.StatusTooManyRequests { // its limit is by the second
		_ = await.Sleep(ctx, time.Second) // what follows notices the end of ctx
		res, err = s.Public.Do(ctx, request)
	}
	if err != nil {
		return api.Findings{}, err
	}
	answer := gjson.ParseBytes(res.Body)
	if err := res.Err(); err != nil {
		if detail := answer.Get("error.detail").Str; detail != "" {
			err = fmt.Errorf("%w: %s", err, text.Line(strings.ReplaceAll(detail, key, ""), 200))
		}
		return api.Findings{}, err
	} else if answer.Get("type").Str != "search" {
		return api.Findings{}, errors.New("its answer holds no search")
	}
	return hits(answer.Get("web.results"), "description", "page_age"), nil
}
