package research

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"otomo/internal/api"
	"otomo/internal/sys/rescue"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
	"otomo/internal/sys/web/page"
	"otomo/internal/tools/lookup/search"
)

const (
	// maxPage is how many characters of a page are read, and cutMark ends one that goes on.
	maxPage = 24_000
	cutMark = "\n[…]"
	atOnce  = 4
	// maxDoubts is how many runs take a gutted page for an outage.
	maxDoubts = 3
)

var errGutted = errors.New("has lost nearly all its text, as a page does in an outage")

// A source is a page that a run has read.
type source struct {
	// address is the one asked for, which stays the same wherever it redirects.
	address, title string
	dated          time.Time
	text           string
	// before is its text at the last complete run, if that read it.
	before    string
	cut       bool
	preferred bool
	// stale says that a page not read before holds no news all the same.
	stale bool

	// The words of text and before, as [words] gives them.
	words, wordsBefore string
}

func (p *source) says(quote string) bool { return strings.Contains(p.words, words(quote)) }

// isNews reports whether a quotation has come to the web since the last complete run.
func (p *source) isNews(quote string) bool {
	return !p.stale && !strings.Contains(p.wordsBefore, words(quote))
}

func (p *source) cite(quote string, now time.Time) api.Quotation {
	return api.Quotation{URL: p.address, Title: p.title, Quote: quote, Read: now, Dated: p.dated}
}

func (r *run) page(address string) *source {
	if i := slices.IndexFunc(r.pages, func(p *source) bool { return p.address == address }); i >= 0 {
		return r.pages[i]
	}
	return nil
}

func (r *run) read(ctx context.Context, hit api.Hit) (_ *source, err error) {
	defer rescue.Into(&err)
	got, err := page.Fetch(ctx, r.deps.Search.Public, hit.URL, nil)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", hit.URL, err)
	}
	p := &source{
		address: hit.URL, title: text.Line(cmp.Or(got.Title, hit.Title, got.URL.Host), 120), dated: cmp.Or(got.Dated, hit.Dated),
		text: text.Cut(got.Text, min(maxPage, r.topic.depth().corpus/max(len(r.topic.Sources), 1))), preferred: slices.Contains(r.topic.Sources, hit.URL),
	}
	if p.cut = got.Cut || p.text != got.Text; p.cut { // its last line may be torn
		if end := strings.LastIndexByte(p.text, '\n'); end > len(p.text)/2 {
			p.text = p.text[:end]
		}
		p.text += cutMark
	}
	if !r.picture.baseline {
		p.before, err = r.earlierText(ctx, r.topic.ID, p.address)
		p.before += p.uncovered()
		p.stale = p.before == "" && (p.preferred || !p.dated.IsZero() && p.dated.Before(r.since.Add(-day)))
	}
	p.words, p.wordsBefore = words(p.text), words(p.before)
	return p, err
}

// uncovered returns the text that lay past the end of the last reading, and so is no news.
func (p *source) uncovered() string {
	before, wasCut := strings.CutSuffix(p.before, cutMark)
	if !wasCut {
		return ""
	}
	_, after, _ := strings.Cut(p.text, before[strings.LastIndexByte(before, '\n')+1:])
	return after
}

// readAll reads pages a few at a time, and returns them and the failures in order.
func (r *run) readAll(ctx context.Context, hits []api.Hit) (pages []*source, failures []error) {
	pages, failures = make([]*source, len(hits)), make([]error, len(hits))
	var g errgroup.Group
	g.SetLimit(atOnce)
	for i, hit := range hits {
		g.Go(func() error {
			pages[i], failures[i] = r.read(ctx, hit)
			return nil
		})
	}
	_ = g.Wait() // each has its own
	return slices.DeleteFunc(pages, func(p *source) bool { return p == nil }), slices.DeleteFunc(failures, func(err error) bool { return err == nil })
}

func (r *run) readPreferred(ctx context.Context) error {
	var hits []api.Hit
	for _, address := range r.topic.Sources {
		hits = append(hits, api.Hit{URL: address})
	}
	pages, failures := r.readAll(ctx, hits)
	if len(failures) > 0 {
		return failures[0]
	}
	for _, p := range pages {
		if p.cut {
			r.note("only the start of " + p.address + " was read")
		}
		if p.gutted() && r.topic.Doubts < maxDoubts {
			return fmt.Errorf("%s %w", p.address, errGutted)
		}
	}
	r.pages = pages
	return nil
}

// gutted reports whether a short notice seems to stand where the page was.
func (p *source) gutted() bool {
	const fewest = 3
	old := passages(p.before)
	return len(old) >= fewest && len(p.text) < len(p.before)*2/3 && !slices.ContainsFunc(old, p.says)
}

// crawl searches, and reads what was found and what the claims cite.
func (r *run) crawl(ctx context.Context, engine search.Engine, queries []string) error {
	limits := r.topic.depth()
	ctx, cancel := context.WithTimeoutCause(ctx, limits.time, fmt.Errorf("searching and reading took longer than %v", limits.time))
	defer cancel()
	found, err := r.searchAll(ctx, engine, queries)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	hits := r.choose(found, limits.pages-len(r.pages))
	pages, failures := r.readAll(ctx, hits)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case len(hits) >= atOnce && len(pages) < (len(hits)+2)/3 || len(hits) > 0 && len(pages)+len(r.pages) == 0:
		return fmt.Errorf("only %d of %d pages could be read: %w", len(pages), len(hits), failures[0])
	}
	for _, failure := range failures {
		r.note(failure.Error())
	}
	corpus := 0
	for _, p := range r.pages {
		corpus += utf8.RuneCountInString(p.text)
	}
	for _, p := range pages {
		switch size := utf8.RuneCountInString(p.text); {
		case p.gutted():
			r.note(p.address + " has lost nearly all its text, and was passed over")
		case p.dated.After(r.now.Add(day)):
			r.note(p.address + " is dated in the future, and was passed over")
		case corpus+size <= limits.corpus:
			r.pages, corpus = append(r.pages, p), corpus+size
		}
	}
	return nil
}

// searchAll returns each query's best result, then each one's second, and so on.
func (r *run) searchAll(ctx context.Context, engine search.Engine, queries []string) (hits []api.Hit, err error) {
	r.searches = len(queries)
	lists := make([][]api.Hit, len(queries))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(atOnce)
	for i, query := range queries {
		g.Go(func() error {
			found, err := engine.Search(ctx, search.Query{Text: query, Since: r.since, Until: r.now, Keys: r.keys})
			if lists[i] = found.Results; err == nil {
				r.served.Store(true)
			}
			return err
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	for rank := 0; slices.ContainsFunc(lists, func(l []api.Hit) bool { return rank < len(l) }); rank++ {
		for _, list := range lists {
			hits = append(hits, list[min(rank, len(list)):min(rank+1, len(list))]...)
		}
	}
	return hits, nil
}

// choose fills the room with pages not yet read, up to half of it with those that claims cite.
func (r *run) choose(found []api.Hit, room int) (chosen []api.Hit) {
	taken := map[string]bool{}
	take := func(hit api.Hit, limit int) {
		u, err := web.ParseURL(hit.URL)
		if err != nil {
			return
		}
		u.Scheme, u.Fragment = "https", ""
		if hit.URL = u.String(); !taken[web.Essence(u)] && len(chosen) < limit {
			chosen = append(chosen, hit)
		}
		taken[web.Essence(u)] = true
	}
	for _, p := range r.pages {
		take(api.Hit{URL: p.address}, 0)
	}
	for _, c := range r.picture.claims {
		for _, e := range c.Evidence {
			if r.searches > 0 && len(chosen) < room/2 { // with no engine, only the preferred sources are read
				take(api.Hit{URL: e.URL, Title: e.Title}, room)
			}
		}
	}
	for _, hit := range found {
		take(hit, room)
	}
	return chosen
}
