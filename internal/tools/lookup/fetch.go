package lookup

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/gate"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
	"otomo/internal/sys/web/page"
	"otomo/internal/tools"
)

const (
	partSize = 12 << 10
	// A long page is kept a while, so that its parts fit together and cost no second request.
	keptPages = 4
	keptFor   = 10 * time.Minute
)

type fetchParams struct {
	URL  string `json:"url"`
	Part int    `json:"part,omitempty" desc:"Of a long page, from 1"`
	Find string `json:"find,omitempty" desc:"Go to the part that has these words"`
}

func reading(u *url.URL) gate.Action {
	return gate.Action{
		Tool: "web_fetch", Effect: gate.Read, Summary: "Read " + strings.TrimPrefix(u.String(), "https://"), Target: u.Host,
		Detail: u.String(), Args: []string{u.String()}, Spellings: []string{"web_fetch " + web.Site(u)}, Opens: u, Unseen: true,
	}
}

func (l *lookup) planFetch(_ context.Context, c *gate.Caller, p fetchParams) (*tools.Step, error) {
	u, err := tools.Site(p.URL)
	if err != nil {
		return nil, err
	}
	u.Scheme = "https"
	step := &tools.Step{Action: reading(u)}
	var read *page.Page
	if p.Part > 1 || p.Find != "" {
		if read = l.recent.find(c, u); read != nil {
			step.Opens = nil
		}
	}
	step.Run = func(ctx context.Context) (_ *tools.Result, err error) {
		result := &tools.Result{Outside: true} // a failure may quote the site too
		if read == nil {
			if read, err = page.Fetch(ctx, l.search.Public, u.String(), l.follower(c, u)); err != nil {
				return result, err
			}
			l.recent.keep(c, u, read)
		}
		result.Data, err = p.pick(read)
		return result, err
	}
	return step, nil
}

// follower lets an address that the model composed redirect within its site alone.
// An open redirect would otherwise turn one granted host into a way to all.
func (l *lookup) follower(c *gate.Caller, from *url.URL) func(*url.URL) error {
	given := c.Picked || l.box.Gate.Given(c, from)
	return func(to *url.URL) error {
		if refusal := l.box.Gate.Forecast(reading(to)).Refusal; refusal != nil {
			return refusal
		}
		if given || web.Site(to) == web.Site(from) {
			return nil
		}
		return &tools.Error{
			Message: from.Host + " redirects to another site, " + to.Host + "; fetch that address if it is wanted",
			Fields:  map[string]any{"redirects_to": to.String()},
		}
	}
}

func (p fetchParams) pick(read *page.Page) (api.PagePart, error) {
	parts := page.Split(read.Markdown, partSize)
	f := api.PagePart{URL: read.URL.String(), Title: read.Title, Dated: read.Dated, Part: p.Part, Parts: len(parts), Cut: read.Cut}
	if words := strings.ToLower(text.Line(p.Find, 200)); words != "" {
		f.FoundIn = []int{}
		for i, part := range parts {
			if strings.Contains(strings.ToLower(part), words) {
				f.FoundIn, f.Part = append(f.FoundIn, i+1), cmp.Or(f.Part, i+1)
			}
		}
	}
	if f.Part = cmp.Or(f.Part, 1); f.Part < 1 || f.Part > len(parts) {
		return f, fmt.Errorf("the page has %s, so there is no part %d", text.Count(len(parts), "part"), f.Part)
	}
	f.Text = parts[f.Part-1]
	return f, nil
}

// recent holds the last pages read, each for the conversation that read it.
type recent struct {
	mu     sync.Mutex
	pages  []*keptPage
	expiry *time.Timer
}

type keptPage struct {
	page            *page.Page
	reader, address string
}

func readerOf(c *gate.Caller) string { return cmp.Or(c.Conversation, c.Name) }

func (r *recent) find(c *gate.Caller, u *url.URL) *page.Page {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, k := range slices.Backward(r.pages) {
		if address := web.Essence(u); k.reader == readerOf(c) && (k.address == address || web.Essence(k.page.URL) == address) {
			return k.page
		}
	}
	return nil
}

func (r *recent) keep(c *gate.Caller, u *url.URL, p *page.Page) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pages = append(slices.Delete(r.pages, 0, max(len(r.pages)+1-keptPages, 0)), &keptPage{p, readerOf(c), web.Essence(u)})
	if r.expiry == nil {
		r.expiry = time.AfterFunc(keptFor, r.clear)
	}
	r.expiry.Reset(keptFor)
}

func (r *recent) clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pages = nil
}
