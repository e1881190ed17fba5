// Package livetest is a stand-in for GPT-Live in client mode, at the wire.
//
// Like the service, it has a clock that only the client's sound advances. It
// answers every 100 ms of that with 100 ms of its own, silence included, and now
// and then 97 ms late. It speaks commentary after 850 ms and an instruction's
// quoted words after 2,050 ms, and yields when the user talks.
package livetest

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	sdk "github.com/openai/openai-go/v3/live"
	"github.com/openai/openai-go/v3/option"
)

// Key is the only key that a Server accepts.
const Key = "live-test-key-0123456789"

// WordTime is how long either side takes over a word.
const WordTime = 200 * time.Millisecond

// A Command is an append that the client sent.
type Command struct {
	// Kind is "instructions", "thinking" or "commentary".
	Kind                string
	Content, Delegation string
}

// Faults are ways in which a Server misbehaves.
type Faults struct {
	// Reject is a kind of command that gets an error.
	Reject string
	// Dumb says nothing that it is told to. Frozen sends nothing at all.
	Dumb, Frozen bool
}

// A Log is what a Server has seen.
type Log struct {
	// Sessions counts those that started, Closed those that the client closed
	// with session.close, and Open the sockets that are open.
	Sessions, Closed, Open int
	// Config is the latest session's, as JSON.
	Config   string
	Commands []Command
	// Heard and Spoke are the lengths of the sound received, and of the speech sent.
	Heard, Spoke time.Duration
}

// Said joins the content of the commands of one kind, a line each.
func (l Log) Said(kind string) (content string) {
	for _, c := range l.Commands {
		if c.Kind == kind {
			content += c.Content + "\n"
		}
	}
	return content
}

// A Server serves one session at a time. A breach of the protocol fails the test.
type Server struct {
	// URL is the provider's base URL.
	URL string

	t      testing.TB
	client *http.Client

	mu      sync.Mutex
	log     Log
	faults  Faults
	session *session
}

// Start serves on a loopback port until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{t: t}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL, s.client = server.URL+"/v1", server.Client()
	return s
}

// InMemory serves only through [Server.Dial], and so works under testing/synctest.
func InMemory(t testing.TB) *Server {
	pipes := make(pipes)
	s := &Server{t: t, URL: "http://live.test/v1", client: &http.Client{Transport: &http.Transport{DialContext: pipes.dial}}}
	go http.Serve(pipes, s) //nolint:errcheck // it ends with the test
	t.Cleanup(func() { close(pipes) })
	return s
}

// pipes is a listener with no socket.
type pipes chan net.Conn

func (p pipes) dial(context.Context, string, string) (net.Conn, error) {
	ours, theirs := net.Pipe()
	p <- ours
	return theirs, nil
}

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (pipes) Close() error   { return nil }
func (pipes) Addr() net.Addr { return &net.UnixAddr{} }

// Dial connects with the SDK.
func (s *Server) Dial(ctx context.Context) (*sdk.LiveConnection, error) {
	service := sdk.NewLiveService(option.WithBaseURL(s.URL), option.WithAPIKey(Key), option.WithHTTPClient(s.client))
	return service.Connect(ctx, sdk.LiveConnectionOptions{})
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if key := r.Header.Get("Authorization"); key != "Bearer "+Key {
		http.Error(w, `{"error":{"message":"Incorrect API key provided: `+strings.TrimPrefix(key, "Bearer ")+`","code":"invalid_api_key"}}`, http.StatusUnauthorized)
		return
	}
	if r.URL.String() != "/v1/live/sessions" {
		http.NotFound(w, r)
		return
	}
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		s.t.Errorf("livetest: %v", err)
		return
	}
	(&session{Server: s, conn: conn, out: make(chan frame, 1<<14)}).serve()
}

// Log returns what has happened so far.
func (s *Server) Log() Log {
	s.mu.Lock()
	defer s.mu.Unlock()
	log := s.log
	log.Commands = slices.Clone(log.Commands)
	return log
}

// Break sets the faults from now on.
func (s *Server) Break(f Faults) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = f
}

func (s *Server) inSession(act func(*session)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.session == nil {
		s.t.Error("livetest: no session is open")
		return
	}
	act(s.session)
}

// Hear transcribes the user's words, one every [WordTime].
func (s *Server) Hear(words string) { s.inSession(func(n *session) { n.hear(words) }) }

// Request is Hear with a delegation, which comes ahead of the last word.
func (s *Server) Request(id, words string) {
	s.inSession(func(n *session) { n.at(n.hear(words)-WordTime, func() { n.delegate(id) }) })
}

// Delegate sends a delegation at once.
func (s *Server) Delegate(id string) { s.inSession(func(n *session) { n.delegate(id) }) }

// Speak has the model say something of its own accord.
func (s *Server) Speak(words string) { s.inSession(func(n *session) { n.say(words) }) }

// Send sends any event.
func (s *Server) Send(event map[string]any) { s.inSession(func(n *session) { n.send(event) }) }

// End closes the session from the service's side, with a reason such as "expired".
func (s *Server) End(reason string) { s.inSession(func(n *session) { n.end(reason) }) }

// Drop cuts the connection without a word.
func (s *Server) Drop() { s.inSession(func(n *session) { n.out <- frame{} }) }
