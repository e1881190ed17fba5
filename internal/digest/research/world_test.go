package research

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"otomo/internal/api"
	"otomo/internal/digest/evidence"
	"otomo/internal/model"
	"otomo/internal/model/modeltest"
	"otomo/internal/sys/keys"
	"otomo/internal/sys/web/webtest"
	"otomo/internal/testenv"
	"otomo/internal/tools/lookup/search"
	"otomo/internal/tools/toolstest"
)

const site = "https://ferry.example"

// A world is research with a clock, a site, a search engine and a digest of the test's own.
type world struct {
	*Service
	t      *testing.T
	bench  *toolstest.Bench
	net    *webtest.Internet
	engine string

	guard    sync.Mutex
	clock    time.Time
	pages    map[string]string
	results  string
	searches []url.Values
	reported []string
	health   error
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, bench: toolstest.New(t), net: webtest.New(t), clock: time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC), pages: map[string]string{}}
	w.net.Serve("ferry.example", func(out http.ResponseWriter, r *http.Request) {
		w.guard.Lock()
		defer w.guard.Unlock()
		if w.pages[r.URL.Path] == "" {
			out.WriteHeader(http.StatusServiceUnavailable)
		}
		// The menu, the clock and the footer differ at every visit.
		fmt.Fprintf(out, "<!doctype html><title>Ferry</title><nav>Visit %[1]d of many</nav><p>Last updated %[2]s</p>%[3]s<footer>Page %[1]d served</footer>",
			len(w.net.Requests()), w.clock.Format(time.DateTime), w.pages[r.URL.Path])
	})
	searxng := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.guard.Lock()
		defer w.guard.Unlock()
		w.searches = append(w.searches, r.URL.Query())
		fmt.Fprint(out, w.results)
	}))
	t.Cleanup(searxng.Close)
	w.engine = "web.searxng_url = '" + searxng.URL + "'\n"
	cfg := w.bench.Box.Config
	store := keys.New(func() (*dbus.Conn, error) { return nil, errors.New("no bus") }, w.bench.Own.KeyFile())
	w.Service = New(Deps{
		Config: cfg, DB: w.bench.DB, Digest: w, Begin: context.WithCancel, Changed: func() {}, Now: func() time.Time { return w.pass(0) },
		Search: &search.Service{Config: cfg, Providers: model.NewProviders(cfg, store, w.bench.Box.Runner.Getenv), Keys: store, Public: w.net.Public()},
	})
	return w
}

func (w *world) Start(context.Context) error { return nil }

func (w *world) SetHealth(_ string, err error) { w.health = err }

func (w *world) Report(_ context.Context, _ string, records ...evidence.Record) error {
	for _, r := range records {
		w.reported = append(w.reported, r.Title)
	}
	return nil
}

func (w *world) pass(span time.Duration) time.Time {
	w.guard.Lock()
	defer w.guard.Unlock()
	w.clock = w.clock.Add(span)
	return w.clock
}

// publish sets a page's paragraphs. With none, it is down.
func (w *world) publish(path string, paragraphs ...string) {
	w.guard.Lock()
	defer w.guard.Unlock()
	w.pages[path] = strings.Join(paragraphs, "<p>")
}

func (w *world) finds(results string) {
	w.guard.Lock()
	defer w.guard.Unlock()
	w.results, w.searches = results, nil
}

func (w *world) useModel(more string) *modeltest.Server {
	server := modeltest.Start(w.t)
	w.bench.Configure(more + "model = 'local/mock'\nproviders.local.base_url = '" + server.URL + "'")
	return server
}

func (w *world) add(spec api.TopicSpec) {
	w.t.Helper()
	spec.Question = "When does the island ferry sail, and what is its fare?"
	_, err := w.Save(w.t.Context(), spec)
	testenv.Must(w.t, err)
}

func (w *world) show() api.Topic {
	w.t.Helper()
	topic, err := w.Show(w.t.Context(), "1")
	testenv.Must(w.t, err)
	return topic
}

func (w *world) statements() (all []string) {
	for _, g := range w.show().Picture {
		for _, c := range g.Claims {
			all = append(all, c.Statement)
		}
	}
	slices.Sort(all)
	return all
}

// next lets the first topic fall due, and checks how its run ends, and that the digest hears of just those changes.
func (w *world) next(status string, changes ...string) api.ResearchRun {
	w.t.Helper()
	w.pass(w.show().Next.Sub(w.pass(0)))
	w.reported = nil
	_, err := w.step(w.t.Context())
	testenv.Must(w.t, err)
	run := w.show().Runs[0]
	var got []string
	for _, c := range run.Changes {
		got = append(got, c.Kind+": "+c.Statement)
	}
	if run.Status != status || !slices.Equal(got, changes) || !run.Time.Equal(w.pass(0)) || status != api.BaselineRun && len(w.reported) != len(changes) {
		w.t.Fatalf("%s (%s) with %q, reporting %q; want %s with %q", run.Status, run.Summary, got, w.reported, status, changes)
	}
	return run
}

// claims is a model's answer: for each claim a key, a statement and a quotation of page 1.
func claims(retire string, all ...[3]string) modeltest.Step {
	list := []map[string]any{}
	for _, c := range all {
		list = append(list, map[string]any{"key": c[0], "statement": c[1], "evidence": []any{map[string]any{"page": 1, "quote": c[2]}}})
	}
	encoded, _ := json.Marshal(list)
	return modeltest.Say(fmt.Sprintf("```json\n{\"claims\": %s, \"retire\": [%s]}\n```", encoded, retire))
}
