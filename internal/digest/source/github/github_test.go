package github

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"otomo/internal/digest/intake"
	"otomo/internal/digest/source/sourcetest"
	"otomo/internal/testenv"
)

// A forge is GitHub's API, which the real gh reaches over a socket.
type forge struct {
	mu      sync.Mutex
	threads []map[string]any
	// refusals are statuses, by page.
	refusals map[string]int
}

func (f *forge) add(at time.Time, reason, kind, path, title string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	subject := map[string]any{"title": title, "type": kind, "url": nil}
	if path != "" {
		subject["url"] = "https://api.github.com/repos/Tarn/ledger/" + path
	}
	f.threads = append(f.threads, map[string]any{
		"id": strconv.Itoa(len(f.threads)), "reason": reason, "updated_at": at, "subject": subject,
		"repository": map[string]any{"full_name": "Tarn/ledger", "html_url": "https://github.com/Tarn/ledger"},
	})
}

func (f *forge) refuse(page string, status int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.refusals = map[string]int{page: status}
}

func (f *forge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	since, _ := time.Parse(time.RFC3339, r.FormValue("since"))
	page, _ := strconv.Atoi(r.FormValue("page"))
	recent := []map[string]any{}
	for _, t := range f.threads {
		if t["updated_at"].(time.Time).After(since) {
			recent = append(recent, t)
		}
	}
	const size = pageSize - 1 // a page need not be full
	var answer any = recent[min(len(recent), max(0, page-1)*size):min(len(recent), page*size)]
	if len(recent) > page*size {
		w.Header().Set("Link", fmt.Sprintf(`<https://api.github.com/notifications?page=%d>; rel="next"`, page+1))
	}
	if status := f.refusals[r.FormValue("page")]; status != 0 || r.Method != http.MethodGet {
		w.WriteHeader(status)
		answer = map[string]string{"message": http.StatusText(status)}
	} else if r.URL.Path == "/user" {
		answer = map[string]string{"login": "ama"}
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func newForge(t *testing.T) (*forge, *sourcetest.Reader, *testenv.Bin) {
	t.Parallel()
	bin, f := testenv.NewBin(t), &forge{}
	bin.Script("gh", `echo "mise ~/.config/mise/config.toml tools: gh@2"; exec `+testenv.Need(t, "gh")+` "$@"`) // as Omarchy wraps it
	listener, err := net.Listen("unix", filepath.Join(bin.Runtime, "api"))
	testenv.Must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: f}}
	server.Start()
	t.Cleanup(server.Close)
	bin.Env = append(bin.Env, "GH_TELEMETRY=false", "DBUS_SESSION_BUS_ADDRESS=unix:path="+bin.Runtime+"/no-keyring")
	bin.Write(".config/gh/config.yml", "version: \"1\"\nhttp_unix_socket: "+listener.Addr().String()+"\n")
	bin.Write(".config/gh/hosts.yml", "github.com:\n  user: ama\n  oauth_token: made-up\n")
	return f, sourcetest.New(t, New(bin.Runner())), bin
}

func TestEachReasonHasItsCategoryAndItsPage(t *testing.T) {
	f, r, _ := newForge(t)
	f.add(r.Now, "review_requested", "PullRequest", "pulls/318", "Import")
	f.add(r.Now, "team_mention", "Issue", "issues/7", "Docs")
	f.add(r.Now, "ci_activity", "CheckSuite", "", "CI workflow run failed for main branch")
	f.add(r.Now, "subscribed", "Release", "releases/991", "v2")
	f.add(r.Now, "something_new", "Discussion", "", "Plans")
	f.add(r.Now.AddDate(0, 0, -2), "assign", "Issue", "issues/1", "From before it was switched on")
	found := r.Yields("Import", "Docs", "CI workflow run failed for main branch", "v2", "Plans")
	for i, want := range []string{
		"reviews review /pull/318", "mentions mention /issues/7", "ci-security failure /actions", "watching update /releases", "participating update /discussions",
	} {
		if it := found.Items[i]; fmt.Sprint(it.Category, " ", it.Intent, " ", it.Open.URL[len("https://github.com/Tarn/ledger"):]) != want {
			t.Errorf("%+v, want %s", it, want)
		}
	}
	if got := intake.Describe(found.Items[0].Item).Entities; len(got) != 1 || got[0].Key != "ref:tarn/ledger#318" {
		t.Errorf("it would not be grouped with what others say of it: %v", got)
	}
}

func TestEveryPageIsReadAndAFailedOneIsAskedForAgain(t *testing.T) {
	f, r, _ := newForge(t)
	for i := range 120 {
		f.add(r.Now.Add(-time.Duration(i)*time.Minute), "mention", "Issue", "issues/1", "Hello")
	}
	f.refuse("2", http.StatusBadGateway)
	r.Fails("Bad Gateway")
	f.refuse("", 0)
	for _, want := range []int{120, 10} {
		if found, err := r.Sync(); len(found.Items) != want || err != nil {
			t.Errorf("%d items, want %d: %v", len(found.Items), want, err)
		}
	}
}

func TestTheCheckNamesTheAccountAndEachFailureItsOwnCause(t *testing.T) {
	f, r, bin := newForge(t)
	if r.Check = true; r.Yields().Status != "signed in as ama" {
		t.Error("the check names no account")
	}
	f.refuse("", http.StatusForbidden)
	r.Fails("Forbidden (HTTP 403)")
	f.refuse("", http.StatusUnauthorized)
	r.Fails("gh auth login")
	testenv.Must(t, os.Remove(filepath.Join(bin.Home, ".config/gh/hosts.yml")))
	r.Fails("gh auth login")
	testenv.Must(t, os.Remove(filepath.Join(bin.Dir, "gh")))
	r.Fails("gh is not installed")
}
