package signin

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"otomo/internal/config"
	"otomo/internal/model/signin/signintest"
	"otomo/internal/sys/keys"
	"otomo/internal/sys/web"
	"otomo/internal/testenv"
)

type (
	state  = signintest.State
	object = map[string]any
)

type world struct {
	*Accounts
	t      *testing.T
	server *signintest.Server
	file   string
	// elapsed moves the clock.
	elapsed atomic.Int64
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, server: signintest.Start(t, http.NotFoundHandler()), file: filepath.Join(t.TempDir(), "keys.json")}
	w.restart()
	return w
}

func (w *world) restart() {
	noBus := func() (*dbus.Conn, error) { return nil, errors.New("no bus") }
	w.Accounts = New(keys.New(noBus, w.file), func() time.Time { return time.Now().Add(time.Duration(w.elapsed.Load())) })
}

func (w *world) signIn(p config.Provider) error {
	var browser sync.WaitGroup
	defer browser.Wait()
	return w.SignIn(w.t.Context(), "p", p, func(prompt Prompt) { browser.Go(func() { w.server.Visit(prompt.URL) }) })
}

func (w *world) signedIn() *world {
	testenv.Must(w.t, w.signIn(w.server.ChatGPT()))
	return w
}

func (w *world) token() string {
	w.t.Helper()
	token, err := w.Token(w.t.Context(), "p", "")
	if err != nil {
		w.t.Error(err)
	}
	return token
}

func TestASignInOutlastsARestartAndItsRegistrationASignOut(t *testing.T) {
	w := newWorld(t).signedIn()
	w.restart()
	if who, err := w.Who(t.Context(), "p"); who != signintest.Email || err != nil || w.token() != w.server.Seen().Issued[0] {
		t.Errorf("signed in as %q, %v", who, err)
	}
	if revoked, err := w.SignOut(t.Context(), "p"); !revoked || err != nil || w.server.Seen().Revoked != 1 {
		t.Errorf("revoked: %v, %v", revoked, err)
	}
	w.restart()
	if _, err := w.Token(t.Context(), "p", ""); !errors.Is(err, ErrSignedOut) {
		t.Errorf("after signing out: %v", err)
	}
	asked := w.signedIn().server.Seen().Authorizations
	if asked[1].Get("client_id") != signintest.ClientID || asked[1].Get("ext_agent_host_id") != asked[0].Get("ext_agent_host_id") || asked[1].Get("state") == asked[0].Get("state") {
		t.Errorf("the authorisations were %v", asked)
	}
}

func TestARegistrationThatFailsAgainMakesWayForAnotherAccount(t *testing.T) {
	w := newWorld(t)
	w.server.With(func(s *state) { s.Refusal = "invalid_grant" })
	var ids []string
	for range 3 {
		if w.signIn(w.server.ChatGPT()) == nil {
			t.Fatal("a free plan signed in")
		}
		ids = append(ids, w.server.Seen().Authorizations[len(ids)].Get("client_id"))
	}
	if !slices.Equal(ids, []string{newClient, signintest.ClientID, newClient}) {
		t.Errorf("it asked as %q", ids)
	}
}

func TestAfterThePlanWasDeclinedTheUserIsAskedAgain(t *testing.T) {
	w := newWorld(t)
	w.server.With(func(s *state) { s.Answer = object{"scope": "openid"} })
	if w.signIn(w.server.ChatGPT()) == nil {
		t.Fatal("it signed in without the plan")
	}
	w.server.With(func(s *state) { s.Answer = nil })
	asked := w.signedIn().signedIn().server.Seen().Authorizations
	if asked[0].Has("prompt") || asked[1].Get("prompt") != "consent" || asked[1].Get("client_id") != signintest.ClientID || asked[2].Has("prompt") {
		t.Errorf("the authorisations were %v", asked)
	}
}

func TestAWrongAnswerSignsNobodyIn(t *testing.T) {
	for want, wrong := range map[string]state{
		"declined":        {Callback: url.Values{"error": {"access_denied"}}},
		"incomplete":      {Callback: url.Values{"client_id": {""}}},
		"Plus or Pro":     {Refusal: "invalid_grant"},
		"invalid_client":  {Refusal: "invalid_client"},
		"not allowed":     {Answer: object{"scope": "openid"}},
		"no ID token":     {Answer: object{"id_token": ""}},
		"not signed by":   {Answer: object{"id_token": "eyJhbGciOiJub25lIn0.e30."}},
		"another issuer":  {Claims: object{"iss": "https://example.com"}},
		"another app":     {Claims: object{"aud": "other"}},
		"another sign-in": {Claims: object{"nonce": "old"}},
		"has expired":     {Claims: object{"exp": 1}},
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t)
			w.server.With(func(s *state) { *s = wrong })
			if err := w.signIn(w.server.ChatGPT()); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
			if _, err := w.Who(t.Context(), "p"); !errors.Is(err, ErrSignedOut) {
				t.Errorf("afterwards: %v", err)
			}
		})
	}
}

func TestAStrayRequestEndsNothingAndACancelClosesThePort(t *testing.T) {
	w := newWorld(t).signedIn()
	before := w.token()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var stray string
	err := w.SignIn(ctx, "p", w.server.ChatGPT(), func(p Prompt) {
		link, _ := url.Parse(p.URL)
		go func() {
			stray = w.server.Visit(link.Query().Get("redirect_uri") + "?state=guess&error=access_denied")
			cancel()
		}()
	})
	if !errors.Is(err, context.Canceled) || !strings.Contains(stray, "not the sign-in") || w.token() != before {
		t.Errorf("got %v, and the stray request %q", err, stray)
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	_ = awaitBrowser(ctx, listener, "state", nil)
	if _, err := listener.Accept(); !errors.Is(err, net.ErrClosed) {
		t.Errorf("the port is left: %v", err)
	}
}

func TestConcurrentRequestsShareOneRefresh(t *testing.T) {
	w := newWorld(t).signedIn()
	for round, rejects := range []bool{false, true} {
		old, rejected := w.token(), ""
		if rejects {
			rejected = old
		} else {
			w.elapsed.Add(int64(56 * time.Minute))
		}
		tokens := make([]string, 50)
		var wg sync.WaitGroup
		for i := range tokens {
			wg.Go(func() { tokens[i], _ = w.Token(t.Context(), "p", rejected) })
		}
		wg.Wait()
		if got := slices.Compact(tokens); len(got) != 1 || got[0] == old || got[0] == "" || w.server.Seen().Refreshes != round+1 {
			t.Fatalf("%d refreshes gave %q", w.server.Seen().Refreshes, got)
		}
		w.restart()
	}
}

func TestARefreshIsKeptThoughItsCallerLeaves(t *testing.T) {
	w := newWorld(t).signedIn()
	ctx, leave := context.WithCancel(t.Context())
	left := make(chan struct{})
	w.server.With(func(s *state) {
		s.Renewing = func() {
			leave()
			<-left
		}
	})
	w.elapsed.Add(int64(2 * time.Hour))
	_, err := w.Token(ctx, "p", "")
	close(left)
	if token := w.token(); !errors.Is(err, context.Canceled) || token != w.server.Seen().Issued[2] || w.server.Seen().Refreshes != 1 {
		t.Errorf("got %v, and %d refreshes", err, w.server.Seen().Refreshes)
	}
}

func TestOnlyAnEndedSessionSignsOut(t *testing.T) {
	w := newWorld(t).signedIn()
	first := w.token()
	w.server.With(func(s *state) { s.Down = true })
	w.elapsed.Add(int64(57 * time.Minute))
	if w.token() != first {
		t.Error("a token that still works was dropped")
	}
	w.elapsed.Add(int64(time.Hour))
	if _, err := w.Token(t.Context(), "p", ""); err == nil || errors.Is(err, ErrSignedOut) || strings.Contains(err.Error(), w.server.Seen().Issued[1]) {
		t.Errorf("while the server is down: %v", err)
	}
	w.server.With(func(s *state) { s.Down, s.Refusal = false, "refresh_token_expired" })
	if _, err := w.Token(t.Context(), "p", ""); !errors.Is(err, ErrSignedOut) || !strings.Contains(err.Error(), "otomo login p") {
		t.Errorf("once the session has ended: %v", err)
	}
}

func TestADeviceCodeSignsInAndKeepsARefreshTokenThatIsNotReplaced(t *testing.T) {
	w := newWorld(t)
	testenv.Must(t, w.signIn(w.server.Device()))
	w.server.With(func(s *state) { s.Answer = object{"refresh_token": ""} })
	for range 2 {
		before := w.token()
		if w.elapsed.Add(int64(time.Hour)); w.token() == before {
			t.Error("the token was not renewed")
		}
	}
	if revoked, err := w.SignOut(t.Context(), "p"); revoked || err != nil {
		t.Errorf("with no endpoint, revoked: %v, %v", revoked, err)
	}
}

func TestADeviceCodeEndsAsTheServerSays(t *testing.T) {
	for refusal, want := range map[string]string{"access_denied": "declined", "expired_token": "not finished in time"} {
		t.Run(refusal, func(t *testing.T) {
			w := newWorld(t)
			w.server.With(func(s *state) { s.Refusal = refusal })
			if err := w.signIn(w.server.Device()); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

// signedToken returns a good ID token, with its keys and what it says.
func signedToken(t testing.TB) (string, []publicKey, expected) {
	server := signintest.Start(t, http.NotFoundHandler())
	server.Visit(server.URL + "/activate")
	var answer struct {
		Token string `json:"id_token"`
	}
	testenv.Must(t, post(t.Context(), server.Device().TokenURL, url.Values{"client_id": {signintest.ClientID}}, &answer))
	var set struct{ Keys []publicKey }
	testenv.Must(t, do(t.Context(), web.Request{URL: server.URL + "/.well-known/jwks.json"}, &set))
	return answer.Token, set.Keys, expected{issuer: server.URL, audience: signintest.ClientID, now: time.Now()}
}

func TestNoAlteredIDTokenPasses(t *testing.T) {
	token, keys, want := signedToken(t)
	_, err := verify(token, keys, want)
	testenv.Must(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		altered := []byte(token)
		altered[random.IntN(len(token)-1)] ^= byte(1 + random.IntN(127)) // the last character has spare bits
		if _, err := verify(string(altered), keys, want); err == nil {
			t.Fatalf("%q passed", altered)
		}
	}
}

func FuzzVerify(f *testing.F) {
	token, keys, want := signedToken(f)
	f.Add(token)
	f.Add("..")
	signed := token[:strings.LastIndex(token, ".")+1]
	f.Fuzz(func(t *testing.T, other string) {
		if _, err := verify(other, keys, want); err == nil && !strings.HasPrefix(other, signed) {
			t.Errorf("%q passed", other)
		}
	})
}
