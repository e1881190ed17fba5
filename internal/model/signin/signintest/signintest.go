// Package signintest is an OAuth server on loopback, for tests. It speaks Sign in
// with ChatGPT and device codes, and refuses what the real services document
// that they refuse.
package signintest

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"otomo/internal/config"
)

// What the server calls the user, their code and the client that it registers.
const (
	Email    = "ada@example.com"
	UserCode = "WDJB-MJHT"
	ClientID = "oaiapp_issued"
)

type object = map[string]any

var signingKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

// A Server knows one user. Each refresh token works once, and a second use ends the session.
type Server struct {
	URL string

	t testing.TB

	mu sync.Mutex
	// State is read and changed through [Server.With].
	state           State
	asked           url.Values
	approved        bool
	access, refresh string
}

// State is how a [Server] behaves, and what it has seen.
type State struct {
	// Callback, Claims and Answer replace fields of the redirect, the ID token and the token answer.
	Callback       url.Values
	Claims, Answer object
	// Refusal, if set, is the error of every token request, and Down fails them with 503.
	Refusal string
	Down    bool
	// Renewing, if not nil, is called before a refresh is answered.
	Renewing func()

	Authorizations     []url.Values
	Refreshes, Revoked int
	// Issued holds every token that was given out.
	Issued []string
}

// Start serves until the test ends. Under /v1 it passes the requests that carry
// the current token to api.
func Start(t testing.TB, api http.Handler) *Server {
	s := &Server{t: t}
	mux := http.NewServeMux()
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /api/accounts/authorize": s.authorize, "POST /api/accounts/oauth/token": s.token, "POST /api/accounts/oauth/revoke": s.revoke,
		"GET /.well-known/jwks.json": s.keys, "POST /device": s.device, "GET /activate": func(http.ResponseWriter, *http.Request) { s.approved = true },
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			handler(w, r)
		})
	}
	mux.HandleFunc("/v1/", func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		current := s.access != "" && r.Header.Get("Authorization") == "Bearer "+s.access
		s.mu.Unlock()
		if current {
			api.ServeHTTP(w, r)
		} else {
			respond(w, http.StatusUnauthorized, object{"detail": "not accepted: " + r.Header.Get("Authorization")})
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// ChatGPT returns a provider that signs in here in a browser.
func (s *Server) ChatGPT() config.Provider {
	return config.Provider{BaseURL: s.URL + "/v1", API: config.Responses, Issuer: s.URL}
}

// Device returns a provider that signs in here with a code.
func (s *Server) Device() config.Provider {
	return config.Provider{
		BaseURL: s.URL + "/v1", API: config.Responses, ClientID: ClientID,
		DeviceURL: s.URL + "/device", TokenURL: s.URL + "/api/accounts/oauth/token",
	}
}

// With reads or changes the state.
func (s *Server) With(use func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	use(&s.state)
}

// Seen returns a copy of the state.
func (s *Server) Seen() (state State) {
	s.With(func(now *State) { state = *now })
	return state
}

// Expire ends the current access token.
func (s *Server) Expire() { s.With(func(*State) { s.access = "" }) }

// Visit plays the browser of a user who agrees, and returns the page that it ends on.
func (s *Server) Visit(address string) string {
	res, err := http.Get(address)
	if err != nil {
		return err.Error()
	}
	defer res.Body.Close()
	page, _ := io.ReadAll(res.Body)
	return string(page)
}

func respond(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	q := r.URL.Query()
	s.asked, s.state.Authorizations = q, append(s.state.Authorizations, q)
	registers := q.Get("client_id") == "dynamic_agent_client"
	if q.Get("response_type") != "code" || q.Get("code_challenge_method") != "S256" || q.Get("resource") != s.URL+"/v1" ||
		!strings.HasPrefix(q.Get("ext_agent_host_id"), "urn:uuid:") || !strings.HasPrefix(q.Get("redirect_uri"), "http://127.0.0.1:") ||
		!strings.HasSuffix(q.Get("redirect_uri"), "/auth/callback") || registers != q.Has("agent_name_hint") || !registers && q.Get("client_id") != ClientID {
		s.t.Errorf("a malformed authorisation: %v", q)
	}
	back := url.Values{"code": {"the-code"}, "state": {q.Get("state")}}
	if registers {
		back.Set("client_id", ClientID)
	}
	maps.Copy(back, s.state.Callback)
	http.Redirect(w, r, q.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func (s *Server) device(w http.ResponseWriter, _ *http.Request) {
	s.approved, s.asked = false, nil
	respond(w, http.StatusOK, object{"device_code": "the-device", "user_code": UserCode, "verification_uri": s.URL + "/activate", "interval": 1, "expires_in": 900})
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	if s.state.Down {
		respond(w, http.StatusServiceUnavailable, object{"error_description": "down, for " + r.FormValue("refresh_token")})
		return
	} else if refusal := s.judge(r); refusal != "" {
		respond(w, http.StatusBadRequest, object{"error": refusal})
		return
	}
	answer := object{
		"access_token": "access" + rand.Text(), "refresh_token": "refresh" + rand.Text(), "token_type": "Bearer",
		"expires_in": 3600, "scope": s.asked.Get("scope"), "id_token": s.idToken(),
	}
	maps.Copy(answer, s.state.Answer)
	s.access = answer["access_token"].(string)
	if next := answer["refresh_token"].(string); next != "" {
		s.refresh = next
	}
	s.state.Issued = append(s.state.Issued, s.access, s.refresh)
	respond(w, http.StatusOK, answer)
}

// judge returns why a token request is refused, or "".
func (s *Server) judge(r *http.Request) string {
	challenge := sha256.Sum256([]byte(r.FormValue("code_verifier")))
	switch grant := r.FormValue("grant_type"); {
	case s.state.Refusal != "":
		return s.state.Refusal
	case r.FormValue("client_id") != ClientID || r.FormValue("resource") != s.asked.Get("resource"):
		return "invalid_client"
	case grant == "authorization_code":
		if r.FormValue("code") != "the-code" || r.FormValue("redirect_uri") != s.asked.Get("redirect_uri") || encode(challenge[:]) != s.asked.Get("code_challenge") {
			return "invalid_grant"
		}
	case grant == "refresh_token":
		if s.state.Refreshes++; r.FormValue("refresh_token") != s.refresh {
			s.access, s.refresh = "", ""
			return "refresh_token_reused"
		} else if s.state.Renewing != nil {
			s.state.Renewing()
		}
	case !s.approved:
		return "authorization_pending"
	}
	return ""
}

func (s *Server) revoke(_ http.ResponseWriter, r *http.Request) {
	if r.FormValue("client_id") == ClientID && slices.Contains([]string{s.access, s.refresh}, r.FormValue("token")) {
		s.access, s.refresh = "", ""
		s.state.Revoked++
	}
}

func encode(b []byte) string { return base64.RawURLEncoding.EncodeToString(b) }

func (s *Server) keys(w http.ResponseWriter, _ *http.Request) {
	respond(w, http.StatusOK, object{"keys": []object{{"kty": "RSA", "kid": "one", "n": encode(signingKey().N.Bytes()), "e": "AQAB"}}})
}

func (s *Server) idToken() string {
	claims := object{"iss": s.URL, "aud": []string{ClientID}, "sub": "user", "email": Email, "nonce": s.asked.Get("nonce"), "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, s.state.Claims)
	body, _ := json.Marshal(claims)
	signed := fmt.Sprintf("%s.%s", encode([]byte(`{"alg":"RS256","kid":"one"}`)), encode(body))
	sum := sha256.Sum256([]byte(signed))
	signature, _ := rsa.SignPKCS1v15(nil, signingKey(), crypto.SHA256, sum[:])
	return signed + "." + encode(signature)
}
