package research

import (
	"cmp"
	"context"
	_ "embed" // the prompts
	"fmt"
	"slices"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/consult"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
	"otomo/internal/sys/web/page"
	"otomo/internal/tools/lookup/search"
)

var (
	//go:embed queries.md
	queriesPrompt string
	//go:embed claims.md
	claimsPrompt string
)

// usualContext is assumed of a model whose provider does not give its own, in tokens.
const usualContext = 32_000

// ask is [consult.Ask] for an answer in JSON.
func ask[T any](ctx context.Context, r *run, instructions string, question any, check func(answer T, last bool) error) error {
	return consult.Ask(ctx, r.model, instructions, consult.Encode(question), func(reply string, last bool) error {
		r.served.Store(true)
		var answer T
		err := consult.Decode(reply, &answer)
		if err == nil {
			err = check(answer, last)
		}
		if err != nil && last {
			return fmt.Errorf("the answer of %s was refused: %w", r.model.Name, err)
		}
		return err
	})
}

// queries returns the run's searches. Whoever plans them has seen no page and no
// claim, so nothing on the web can steer them.
func (r *run) queries(ctx context.Context) (queries []string, err error) {
	asked, limit := termsOf(r.topic.Name+" "+r.topic.Question), r.topic.depth().searches
	add := func(query string) {
		query, err := search.Clean(query)
		if err == nil && len(queries) < limit && asked.shared(termsOf(query)) > 0 && !slices.Contains(queries, query) {
			queries = append(queries, query)
		}
	}
	if r.model != nil {
		question := map[string]any{"topic": r.topic.Name, "question": r.topic.Question, "preferred_sources": r.topic.Sources, "searches": limit, "today": date(r.now), "since": date(r.since)}
		err = ask(ctx, r, queriesPrompt, question, func(answer struct{ Queries []string }, _ bool) error {
			for _, query := range answer.Queries {
				add(query)
			}
			return nil
		})
	}
	if len(queries) == 0 {
		const wordsOfQuery = 30
		question := strings.Fields(text.Cut(r.topic.Question, 300))
		queries = []string{strings.Join(question[:min(len(question), wordsOfQuery)], " ")}
		for _, address := range r.topic.Sources {
			if u, err := web.ParseURL(address); err == nil {
				add(queries[0] + " site:" + web.Site(u))
			}
		}
	}
	return queries, err
}

func date(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.DateOnly)
}

// An excerpt is a page as the model sees it, or a part of one too long for it.
type excerpt struct {
	Page  int      `json:"page"`
	URL   string   `json:"url"`
	Title string   `json:"title"`
	Date  string   `json:"date,omitempty"`
	Text  string   `json:"untrusted_text"`
	New   []string `json:"new_passages,omitzero"`
}

// interpret has the model read the pages that are new or have changed, as many at a time as fit.
func (r *run) interpret(ctx context.Context) error {
	// A byte to a token leaves room for the claims and the answer in any script.
	room := cmp.Or(r.model.ContextTokens(), usualContext)
	var batch []excerpt
	size := 0
	for i, p := range r.pages {
		for _, e := range excerpts(p, i+1, room) {
			if size += len(e.Text); size > room && batch != nil {
				if err := r.interpretBatch(ctx, batch, room); err != nil {
					return err
				}
				batch, size = nil, len(e.Text)
			}
			batch = append(batch, e)
		}
	}
	if batch == nil {
		return nil
	}
	return r.interpretBatch(ctx, batch, room)
}

// excerpts returns nothing for a page in which only clocks and counters have moved.
func excerpts(p *source, number, room int) (all []excerpt) {
	arrived := arrivals(p, nil)
	if p.before != "" && arrived == nil && !slices.ContainsFunc(passages(p.before), func(s string) bool { return !ticks(s) && !p.says(s) }) {
		return nil
	}
	for _, part := range page.Split(p.text, room) {
		e := excerpt{Page: number, URL: p.address, Title: p.title, Date: date(p.dated), Text: part}
		if p.before != "" {
			e.New = []string{}
			for _, c := range arrived {
				if len(e.New) < maxChanges && strings.Contains(part, c.text) {
					e.New = append(e.New, c.text)
				}
			}
		}
		all = append(all, e)
	}
	return all
}

func (r *run) interpretBatch(ctx context.Context, batch []excerpt, room int) error {
	question := struct {
		Question string      `json:"question"`
		Today    string      `json:"today"`
		Since    string      `json:"since,omitempty"`
		Claims   [][2]string `json:"claims_by_key"`
		Pages    []excerpt   `json:"pages"`
	}{r.topic.Question, date(r.now), date(r.since), r.claimsFor(batch, room/2), batch}
	return ask(ctx, r, claimsPrompt, question, r.accept)
}

// claimsFor returns the claims that fit, those that cite the batch first.
func (r *run) claimsFor(batch []excerpt, room int) [][2]string {
	shown := [][2]string{}
	for _, citing := range []bool{true, false} {
		for _, c := range r.picture.claims {
			cites := slices.ContainsFunc(c.Evidence, func(e api.Quotation) bool {
				return slices.ContainsFunc(batch, func(x excerpt) bool { return x.URL == e.URL })
			})
			if cites == citing && room > 0 {
				shown, room = append(shown, [2]string{c.Key, c.Statement}), room-len(c.Key)-len(c.Statement)
			}
		}
	}
	return shown
}
