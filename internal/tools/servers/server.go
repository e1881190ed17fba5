package servers

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/config"
	"otomo/internal/sys/await"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
)

const (
	idleTimeout    = 10 * time.Minute
	defaultTimeout = time.Minute
)

// A server is one entry of the config, running or not.
type server struct {
	set      *Set
	name     string
	settings config.MCPServer
	// life ends when the config no longer describes the server.
	life context.Context
	end  context.CancelFunc
	// switching is held while it starts or stops.
	switching await.Mutex

	mu      sync.Mutex
	conn    *connection
	users   int
	idle    *time.Timer
	offer   Offer
	problem error
}

func newServer(set *Set, name string, settings config.MCPServer) *server {
	s := &server{set: set, name: name, settings: settings, switching: await.NewMutex()}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

func (s *server) last() (Offer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.offer, s.problem
}

// bounded ends ctx at the server's time-out, or with its life.
func (s *server) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	timeout := cmp.Or(time.Duration(s.settings.TimeoutS)*time.Second, defaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it did not answer within %v", timeout))
	unlink := context.AfterFunc(s.life, cancel)
	return ctx, func() {
		unlink()
		cancel()
	}
}

// use returns a live connection, which stays open until release.
func (s *server) use(ctx context.Context) (_ *connection, release func(), _ error) {
	if err := s.switching.LockContext(ctx); err != nil {
		return nil, nil, err
	}
	defer s.switching.Unlock()
	if s.life.Err() != nil {
		return nil, nil, fmt.Errorf("the settings of the MCP server %s have changed; load its tools again", s.name)
	}
	if s.conn == nil || s.conn.over.Load() {
		s.disconnect()
		if err := s.start(ctx); err != nil {
			return nil, nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users++; s.idle != nil {
		s.idle.Stop()
	}
	return s.conn, s.release, nil
}

func (s *server) start(ctx context.Context) error {
	limited, cancel := s.bounded(ctx)
	defer cancel()
	var listed []*sdk.Tool
	conn, err := s.connect(limited)
	if err == nil {
		if listed, err = conn.list(limited); err != nil {
			err = conn.explain(limited, err)
			conn.close()
		}
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.problem = fmt.Errorf("the MCP server %s did not start: %s", s.name, s.quote(err))
		return s.problem
	}
	s.conn, s.offer, s.problem = conn, s.adopt(listed), nil
	return nil
}

// quote makes an error in the server's words fit to show.
func (s *server) quote(err error) string {
	said := err.Error()
	for _, secret := range (config.MCPServers{s.name: s.settings}).Secrets() {
		said = strings.ReplaceAll(said, secret, redact.Mark)
	}
	return text.Line(redact.Credentials(said), 500)
}

func (s *server) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users--; s.users == 0 && s.life.Err() == nil {
		s.idle = time.AfterFunc(idleTimeout, s.rest)
	}
}

// rest stops a server that nobody is using. Its tools stay known.
func (s *server) rest() {
	s.switching.Lock()
	defer s.switching.Unlock()
	s.mu.Lock()
	unused := s.users == 0
	s.mu.Unlock()
	if unused {
		s.disconnect()
	}
}

// retire stops the server for good.
func (s *server) retire() {
	s.end()
	s.switching.Lock()
	defer s.switching.Unlock()
	s.disconnect()
}

// disconnect is called with switching held.
func (s *server) disconnect() {
	s.mu.Lock()
	conn := s.conn
	if s.conn = nil; s.idle != nil {
		s.idle.Stop()
	}
	s.mu.Unlock()
	if conn != nil {
		conn.close()
	}
}
