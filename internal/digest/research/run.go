package research

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"otomo/internal/api"
	"otomo/internal/model"
	"otomo/internal/sys/text"
	"otomo/internal/tools/lookup/search"
)

const (
	// modelTime bounds all that a model does in one run.
	modelTime = 15 * time.Minute
	maxNotes  = 8
)

// A run is one attempt at a topic.
type run struct {
	*Service
	topic topic
	now   time.Time
	keys  model.Env

	since time.Time
	// model is nil when there is none.
	model    *model.Model
	searches int
	pages    []*source
	picture  picture
	notes    []string
	// served is set once an engine or the model has answered, which may have cost something.
	served atomic.Bool
}

func (r *run) do(ctx context.Context, claims []api.Claim) error {
	r.picture = picture{now: r.now, baseline: r.topic.Good.IsZero() || r.topic.Rebuild}
	if r.since = r.topic.since(r.now, r.picture.baseline); !r.picture.baseline {
		r.picture.claims = slices.Clone(claims)
	}
	engine, noEngine := r.deps.Search.Engine(r.modelName())
	if noEngine != nil && (len(r.topic.Sources) == 0 || !errors.Is(noEngine, search.ErrNone)) {
		return noEngine
	}
	ctx, cancel := context.WithTimeoutCause(ctx, modelTime+r.topic.depth().time, errors.New("the model took too long"))
	defer cancel()
	var queries []string
	err := r.openModel(ctx)
	if err == nil {
		err = r.readPreferred(ctx)
	}
	if err == nil && noEngine == nil {
		queries, err = r.queries(ctx)
	}
	if err == nil {
		err = r.crawl(ctx, engine, queries)
	}
	if err != nil {
		return err
	}
	if r.model == nil {
		r.compare()
		return nil
	}
	return r.interpret(ctx)
}

func (r *run) openModel(ctx context.Context) (err error) {
	if name := r.modelName(); name != "" {
		if r.model, err = r.deps.Search.Providers.Open(ctx, name, r.keys); err != nil {
			return fmt.Errorf("%w; research.model names another, and research.use_model = false does without", err)
		}
	}
	return nil
}

func (r *run) note(what string) {
	if len(r.notes) < maxNotes {
		r.notes = append(r.notes, text.Line(what, 300))
	}
}

func (r *run) result() api.ResearchRun {
	result := api.ResearchRun{Time: r.now, Status: api.CompleteRun, Searches: r.searches, Pages: len(r.pages), Changes: r.picture.changes(), Notes: r.notes}
	var counts []string
	for _, kind := range []string{api.NewClaim, api.ChangedClaim, api.RetiredClaim} {
		if n := len(slices.DeleteFunc(slices.Clone(result.Changes), func(c api.Change) bool { return c.Kind != kind })); n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", kind))
		}
	}
	switch result.Summary = strings.Join(counts, ", "); {
	case r.picture.baseline:
		result.Status, result.Summary = api.BaselineRun, "A baseline of "+text.Count(len(r.picture.claims), "claim")
	case counts == nil:
		result.Summary = "No change"
	}
	result.Summary += ", from " + text.Count(len(r.pages), "page")
	return result
}
