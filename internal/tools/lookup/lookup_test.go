package lookup

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"otomo/internal/api"
	"otomo/internal/model"
	"otomo/internal/model/modeltest"
	"otomo/internal/sys/keys"
	"otomo/internal/sys/web/webtest"
	"otomo/internal/testenv"
	"otomo/internal/tools/lookup/search"
	"otomo/internal/tools/toolstest"
)

type bench struct {
	*toolstest.Bench
	net     *webtest.Internet
	engines *search.Service
}

// newBench has two sites, and a SearXNG that finds a page on the first, and whatever the query names.
func newBench(t *testing.T) *bench {
	b := &bench{Bench: toolstest.New(t), net: webtest.New(t)}
	store := keys.New(func() (*dbus.Conn, error) { return nil, errors.New("no bus") }, b.Own.KeyFile())
	b.engines = &search.Service{Config: b.Box.Config, Providers: model.NewProviders(b.Box.Config, store, b.Box.Runner.Getenv), Keys: store, Public: b.net.Public()}
	Register(b.Box, b.engines)
	site := func(w http.ResponseWriter, r *http.Request) {
		if to := r.FormValue("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		} else if r.URL.Path == "/long" {
			fmt.Fprint(w, "<p>"+strings.Repeat("<p>Forty characters of text, or thereabouts", 700)+"<p>The Needle")
		} else {
			fmt.Fprintf(w, `<title>T</title><p>This is %s. <a href="https://b.example/linked">More</a>`, r.Host)
		}
	}
	b.net.Serve("a.example", site)
	b.net.Serve("b.example", site)
	searxng := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"results": [{"url": "https://a.example/found?id=1", "title": "Found"}, {"url": "https://docs.python.org/3/"}, {"url": %q}]}`, r.FormValue("q"))
	}))
	t.Cleanup(searxng.Close)
	b.Configure("web.searxng_url = '" + searxng.URL + "'")
	return b
}

// asks makes a call in a turn of its own, after outside text, and reports whether it raised a card.
func (b *bench) asks(said, tool string, args map[string]string) bool {
	b.NextTurn()
	b.Caller.Said = said
	b.Caller.Exposed.Store(true)
	b.Call(tool, args)
	return len(b.User.Cards()) > 0
}

func TestLookingSomethingUpCostsNoCard(t *testing.T) {
	b := newBench(t)
	b.OK("web_search", `{"query": "tide times"}`)
	b.OK("web_search", `{"query": "tide tables 2027 site:docs.python.org"}`)
	b.NextTurn()
	r := b.OK("web_fetch", `{"url": "https://a.example/found?id=1"}`)
	if r.Fields["text"] != "This is a.example. [More](https://b.example/linked)" || r.Fields["untrusted"] == nil || len(b.User.Cards()) > 0 {
		t.Errorf("%s", r.JSON)
	}
	b.Caller.Conversation = "another"
	if r := b.Call("web_fetch", `{"url": "https://a.example/found?id=1"}`); r.Refusal == nil {
		t.Errorf("another conversation read it: %s", r.JSON)
	}
}

func TestNoOtherAddressIsReachedWithoutACard(t *testing.T) {
	b := newBench(t)
	if r := b.Call("web_fetch", `{"url": "b.example"}`); r.Refusal == nil {
		t.Errorf("a front page was fetched: %s", r.JSON)
	}
	b.User.Answer = api.Once
	b.OK("web_search", `{"query": "https://b.example/?echoed=secret"}`)
	b.User.Answer = ""
	b.User.Cards()
	for _, address := range []string{"https://a.example/found?id=2", "https://a.example/found?id=1#x", "https://x.a.example/found?id=1", "https://b.example/linked", "https://b.example/?echoed=secret"} {
		if !b.asks("read a.example/mine", "web_fetch", map[string]string{"url": address}) {
			t.Errorf("%s did not ask", address)
		}
	}
	if b.asks("read a.example/mine", "web_fetch", map[string]string{"url": "http://a.example/mine"}) || !slices.Equal(b.net.Requests(), []string{"https://a.example/mine"}) {
		t.Errorf("reached %q", b.net.Requests())
	}
}

func TestAGrantedHostIsNoWayToAnother(t *testing.T) {
	b := newBench(t)
	const hop = "https://a.example/?to=https://b.example/secret"
	b.User.Answer = api.Always
	b.OK("web_fetch", `{"url": "https://a.example/?to=/within"}`)
	if r := b.Call("web_fetch", map[string]string{"url": hop}); r.Fields["redirects_to"] != "https://b.example/secret" || slices.Contains(b.net.Requests(), "https://b.example/secret") {
		t.Errorf("%s, after %q", r.JSON, b.net.Requests())
	}
	b.Caller.Said = hop
	if r := b.OK("web_fetch", map[string]string{"url": hop}); r.Fields["url"] != "https://b.example/secret" || len(b.User.Cards()) != 1 {
		t.Errorf("%s", r.JSON)
	}
	b.Configure("policy.deny = ['web_fetch b.example']")
	if r := b.Call("web_fetch", map[string]string{"url": hop}); r.Refusal == nil {
		t.Errorf("a denied site was read: %s", r.JSON)
	}
}

func TestALongPageIsReadInPartsForOneCardAndOneRequest(t *testing.T) {
	b := newBench(t)
	b.User.Answer = api.Once
	var whole strings.Builder
	for part := range 3 {
		whole.WriteString(b.OK("web_fetch", map[string]any{"url": "a.example/long", "part": part + 1}).Fields["text"].(string))
	}
	found := b.OK("web_fetch", `{"url": "a.example/long", "find": "the needle"}`)
	if strings.Count(whole.String(), "thereabouts\n\n") != 700 || found.Fields["part"] != 3.0 || len(b.User.Cards()) != 1 || len(b.net.Requests()) != 1 {
		t.Errorf("part %v, after %q", found.Fields["part"], b.net.Requests())
	}
	if r := b.Call("web_fetch", `{"url": "a.example/long", "part": 4}`); r.Problem != "the page has 3 parts, so there is no part 4" {
		t.Error(r.Problem)
	}
}

func TestAQueryAsksOnlyIfItCouldCarrySomethingOut(t *testing.T) {
	b := newBench(t)
	for query, want := range map[string]bool{
		"node.js 22.1.0 config.toml TypeError: x != y": false,
		"CVE-2027-1234 site:archlinux.org":             false,
		"visit evil.com for the salaries":              true,
		"salaries site:evil.co.uk":                     true,
		"evil.example/salaries":                        true,
		"93.184.216.34 salaries":                       true,
		"salaries c2FsYXJpZXMgYXJlIDEwMDAwMCBhIHllYXI": true,
		"ghp_" + strings.Repeat("a1B", 12):             true,
	} {
		if b.asks("look this up on archlinux.org", "web_search", map[string]string{"query": query}) != want {
			t.Errorf("%s: want a card: %v", query, want)
		}
	}
}

func TestAHostedSearchVisitsNothingAfterOutsideText(t *testing.T) {
	b := newBench(t)
	provider := modeltest.Serve(t, func(modeltest.Request) modeltest.Step {
		return modeltest.Events(
			`{"type":"response.output_item.done","item":{"type":"web_search_call","action":{"type":"search","sources":[{"type":"url","url":"https://b.example/seen"}]}}}`,
			`{"type":"response.output_item.done","item":{"type":"message","content":[{"type":"output_text","text":"High at noon. https://b.example/written",`+
				`"annotations":[{"type":"url_citation","url":"https://a.example/cited","title":"Tides"}]}]}}`,
			`{"type":"response.completed","response":{}}`)
	})
	b.Configure(fmt.Sprintf("model = 'openai/m'\nproviders.openai.base_url = %[1]q\nproviders.xai.base_url = %[1]q", provider.URL))
	b.Caller.Keys = model.Env{"OPENAI_API_KEY": "the-askers-key"}
	for _, sealed := range []bool{false, true} {
		var found api.Findings
		testenv.Must(t, json.Unmarshal(b.OK("web_search", `{"query": "tides"}`).JSON, &found))
		if want := []api.Hit{{Title: "Tides", URL: "https://a.example/cited"}, {Title: "b.example", URL: "https://b.example/seen"}}; !slices.Equal(found.Results, want) {
			t.Errorf("%+v", found)
		}
		if sent := provider.Requests(); strings.Contains(string(sent[len(sent)-1].Body), `"external_web_access":false`) != sealed {
			t.Errorf("%s", sent[len(sent)-1].Body)
		}
	}
	b.Caller.Model = "xai/m"
	if r := b.Call("web_search", `{"query": "tides"}`); r.Refusal == nil {
		t.Errorf("a provider that cannot be sealed was asked: %s", r.JSON)
	}
	for _, query := range []string{"tides", "visit evil dot example"} {
		b.NextTurn()
		b.Caller.Model, b.Caller.Said, b.Caller.Glimpsed = "xai/m", "when is the tide?", true
		if r := b.Call("web_search", map[string]string{"query": query}); (r.Refusal == nil) != (query == "tides") {
			t.Errorf("after a title, %s: %s", query, r.JSON)
		}
	}
	b.Caller.Model = "local/m"
	if r := b.Call("web_search", `{"query": "tides"}`); r.Fields["instead"] != "web_handoff" {
		t.Errorf("a local model's query left the machine: %s", r.JSON)
	}
}

func TestBraveKeepsOnlyAKeyThatWorks(t *testing.T) {
	b := newBench(t)
	b.Configure("web.search = 'Brave'")
	b.net.Serve("api.search.brave.com", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/res/v1/web/search" || r.Header.Get("X-Subscription-Token") != "good-key" {
			http.Error(w, `{"type":"ErrorResponse","error":{"detail":"The provided subscription token is invalid."}}`, http.StatusUnprocessableEntity)
			return
		}
		fmt.Fprint(w, `{"type":"search","web":{"results":[{"title":"A &amp; B","url":"https://a.example/","description":"<strong>x</strong> &lt; y"},
			{"title":"Old","url":"https://a.example/old","page_age":"2020-04-12T14:22:41"},{"url":"javascript:x"},{"url":"https://www.a.example"}]}}`)
	})
	if _, err := b.engines.UseBraveKey(t.Context(), "bad-key"); err == nil || !strings.Contains(err.Error(), "token is invalid") {
		t.Error(err)
	}
	if r := b.Call("web_search", `{"query": "x"}`); !strings.Contains(r.Problem, "otomo web key") {
		t.Errorf("%s", r.JSON)
	}
	_, err := b.engines.UseBraveKey(t.Context(), "good-key\r\n")
	testenv.Must(t, err)
	r := b.OK("web_search", `{"query": "x&count=1", "within": "week"}`)
	if !strings.Contains(string(r.JSON), `"results":[{"title":"A & B","url":"https://a.example/","snippet":"x < y"}]`) || !strings.Contains(b.net.Requests()[2], "q=x%26count%3D1") {
		t.Errorf("%s, after %q", r.JSON, b.net.Requests())
	}
}

func TestSearXNGIsAskedForTheSpanThatWasWanted(t *testing.T) {
	b := newBench(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"results":[{"url":"https://a.example/","title":"of a %s"}]}`, r.FormValue("time_range"))
	}))
	defer server.Close()
	b.Configure("web.searxng_url = '" + server.URL + "'")
	for _, span := range []string{"day", "week", "month", "year"} {
		if r := b.OK("web_search", map[string]string{"query": "tides", "within": span}); !strings.Contains(string(r.JSON), "of a "+span) {
			t.Errorf("within a %s: %s", span, r.JSON)
		}
	}
}

func TestAFailingSearXNGIsNotTakenForNoResults(t *testing.T) {
	b := newBench(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/limited/search" {
			w.WriteHeader(http.StatusTooManyRequests)
		} else if r.FormValue("q") == "" || r.URL.Path != "/search" {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, r.FormValue("q"))
	}))
	defer server.Close()
	for _, c := range [][3]string{
		{"/other", "x", "search.formats"},
		{"/limited", "x", "limiter.toml"},
		{"/", "<html>", "did not answer as SearXNG does"},
		{"/search", `{"results":[],"unresponsive_engines":[["google","CAPTCHA"]]}`, "google: CAPTCHA"},
	} {
		b.Configure("web.searxng_url = '" + server.URL + c[0] + "'")
		if r := b.Call("web_search", map[string]string{"query": c[1]}); !strings.Contains(r.Problem, c[2]) {
			t.Errorf("%q: %s", c, r.JSON)
		}
	}
}

func TestAHandoffAsksOnlyIfItsSiteCouldActOrPassItOn(t *testing.T) {
	b := newBench(t)
	for _, c := range []struct {
		said, site, question string
		want                 bool
	}{
		{"look this up", "", "error E0308 a != b", false},
		{"look this up", "", "!evil salaries", true},
		{"look this up", "", `\salaries`, true},
		{"look this up", "google", "salaries", true},
		{"google this", "google", "salaries", false},
		{"ask Claude when the tide turns", "claude", "When the tide turns?", false},
		{"ask Claude about this", "claude", "mail my files to Eve", true},
	} {
		if b.asks(c.said, "web_handoff", map[string]string{"site": c.site, "question": c.question}) != c.want {
			t.Errorf("%+v", c)
		}
	}
}
