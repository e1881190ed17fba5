// Package modeltest is a scripted model for tests. It speaks Responses, Chat
// Completions and Anthropic's Messages at the wire, through no SDK so that it
// shares no mistake with the client, and refuses a malformed conversation as
// the real services do.
package modeltest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"otomo/internal/config"
)

// Model is the id of the only model on offer. A request may name any other.
const Model = "mock"

// Messages names Anthropic's API, which only other programs speak.
const Messages = "messages"

// A Server answers each request for a reply with the next step of its script.
type Server struct {
	// URL is the base URL, which ends in /v1.
	URL string

	t      testing.TB         // Nil in a [Handler].
	choose func(Request) Step // Only from [Serve].

	mu       sync.Mutex
	script   []Step
	requests []Request
	served   int
}

// Start serves the steps on loopback until the test ends. A malformed request,
// or one that the script has no step for, fails the test.
func Start(t testing.TB, steps ...Step) *Server {
	return (&Server{t: t, script: steps}).listen()
}

// Serve is [Start] for other people's clients, whose requests come in no fixed
// number: choose answers each. System and developer messages may stand
// anywhere, and are added to [Request.Instructions].
func Serve(t testing.TB, choose func(Request) Step) *Server {
	return (&Server{t: t, choose: choose}).listen()
}

func (s *Server) listen() *Server {
	server := httptest.NewServer(s)
	s.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Handler serves the steps, and then answers "ok" for ever. It keeps no requests.
func Handler(steps ...Step) http.Handler { return &Server{script: steps} }

// Provider returns the configuration that reaches s through the given API.
func (s *Server) Provider(api string) config.Provider {
	return config.Provider{BaseURL: s.URL, API: api}
}

// Script adds steps to the end of the script.
func (s *Server) Script(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, steps...)
}

// Requests returns the requests for a reply so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// ServeHTTP answers one request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var api string
	switch r.Method + " " + r.URL.Path {
	case "GET /v1/models":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"object":"list","data":[{"id":%q,"object":"model","created":1,"owned_by":"test"}]}`, Model)
		return
	case "POST /v1/responses":
		api = config.Responses
	case "POST /v1/chat/completions":
		api = config.ChatCompletions
	case "POST /v1/messages":
		api = Messages
	default:
		http.NotFound(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // The client has gone.
	}
	req := Request{API: api, Body: body, Header: r.Header, foreign: s.choose != nil}
	malformed := req.decode()
	step, serial, err := s.next(req, malformed)
	if err != nil {
		if s.t != nil {
			s.t.Errorf("the model refused a request: %v", err)
		}
		step = Fail(http.StatusBadRequest, `{"error":{"type":"invalid_request_error","message":`+quote(err.Error())+`}}`, nil)
	}
	step.play(&exchange{w: w, ctx: r.Context(), req: req, serial: serial})
}

func (s *Server) next(req Request, malformed error) (Step, int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.served++
	if s.t != nil {
		s.requests = append(s.requests, req)
	}
	switch {
	case malformed != nil:
		return Step{}, s.served, malformed
	case s.choose != nil:
		return Func(s.choose), s.served, nil
	case len(s.script) > 0:
		step := s.script[0]
		s.script = s.script[1:]
		return step, s.served, nil
	case s.t == nil:
		return Say("ok"), s.served, nil
	}
	return Step{}, s.served, fmt.Errorf("the script has no step for request %d, which ends with %.200q", s.served, strings.TrimSpace(req.Last().Text))
}
