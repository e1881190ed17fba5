// Package mcp serves the toolbox to other programs' agents, over the Model
// Context Protocol: by HTTP on the loopback, and on a Unix socket that
// [Bridge] joins to a client's stdio. Every call passes the gate.
package mcp

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/omarchy"
	"otomo/internal/gate"
	"otomo/internal/sys/xdg"
	"otomo/internal/tools"
	"otomo/internal/tools/commands"
)

// maxCalls bounds the calls that run at once. Further ones wait.
const maxCalls = 64

var errStopped = errors.New("the MCP server is stopped; `otomo mcp start` starts it")

// Deps is what a [Server] works with.
type Deps struct {
	Dirs     xdg.Dirs
	Box      *tools.Box
	Commands *commands.Commands
	Omarchy  *omarchy.Omarchy
	Hypr     *hypr.Client
	// Desktop shows a card to the user when their client cannot.
	Desktop gate.Approver
	// Changed is called when [Server.Status] has changed, and Worked after each request.
	Changed, Worked func()
	// Begin registers a call, so that the user can stop it.
	Begin func(context.Context) (context.Context, context.CancelFunc)
}

// A Server is the MCP server of one daemon.
type Server struct {
	Deps

	// protocol is made for the first client, since most daemons never have one.
	protocol  func() *sdk.Server
	offer     offer
	clients   clients
	followers followers
	// parked holds the trips that wait for an answer, by their request state. The
	// gate's limit on questions bounds it.
	parked sync.Map
	slots  chan struct{}
	token  atomic.Pointer[string]
	// running counts bridges and calls, so that none outlives the daemon's database.
	running sync.WaitGroup

	mu sync.Mutex
	// life ends at a Stop, and is nil until the next Start.
	life    context.Context
	end     context.CancelFunc
	closed  bool
	web     *webServer
	problem error
}

// StoppedFile exists while the user has the server stopped.
func StoppedFile(dirs xdg.Dirs) string { return filepath.Join(dirs.State, "mcp-stopped") }

// New returns a Server that listens for HTTP already, unless it was left stopped.
func New(deps Deps) *Server {
	s := &Server{Deps: deps, slots: make(chan struct{}, maxCalls)}
	s.protocol = sync.OnceValue(s.newProtocol)
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := os.Lstat(StoppedFile(s.Dirs)); errors.Is(err, fs.ErrNotExist) {
		s.start()
	}
	return s
}

// Run serves the bridges that connect to socket, which may be nil, until ctx
// ends. Then it drops every client.
func (s *Server) Run(ctx context.Context, socket net.Listener) {
	if socket != nil {
		context.AfterFunc(ctx, func() { socket.Close() })
		s.acceptBridges(socket)
	}
	<-ctx.Done()
	s.mu.Lock()
	s.closed = true
	s.stop()
	s.mu.Unlock()
	s.running.Wait()
}

// Start serves clients, from now on and after a restart.
func (s *Server) Start() error {
	return s.control(func() error {
		if err := os.Remove(StoppedFile(s.Dirs)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		s.start()
		return nil
	})
}

// Stop drops every client, and serves none until a [Server.Start].
func (s *Server) Stop() error {
	return s.control(func() error {
		s.stop()
		return os.WriteFile(StoppedFile(s.Dirs), nil, 0o600)
	})
}

// Restart drops every client, and starts.
func (s *Server) Restart() error {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	return s.Start()
}

// Rotate replaces the token, and drops the clients that came with the old one.
func (s *Server) Rotate() error {
	return s.control(func() error {
		if err := replaceToken(s.Dirs); err != nil {
			return err
		}
		s.token.Store(nil)
		s.closeWeb()
		s.listen()
		return nil
	})
}

// Saved applies a save of the config to the listener and to attached clients.
func (s *Server) Saved() {
	_ = s.control(func() error { // it cannot fail
		s.listen()
		return nil
	})
	if s.offer.made() {
		s.announce()
	}
}

func (s *Server) control(change func() error) error {
	defer s.Changed()
	s.mu.Lock()
	defer s.mu.Unlock()
	return change()
}

func (s *Server) start() {
	if s.life == nil && !s.closed {
		s.life, s.end = context.WithCancel(context.Background())
	}
	s.listen()
}

func (s *Server) stop() {
	if s.life != nil {
		s.end()
	}
	s.life, s.problem = nil, nil
	s.closeWeb()
}

// listen makes the HTTP listener agree with the config.
func (s *Server) listen() {
	if s.life == nil {
		return
	}
	cfg, err := s.Box.Config.Policy()
	wanted := err == nil && cfg.MCP.HTTP
	if wanted && s.web != nil && s.web.port == cfg.Server.Port {
		return
	}
	s.closeWeb()
	if wanted {
		s.web, err = s.openWeb(cfg.Server.Port)
	}
	if err != nil && s.problem == nil {
		slog.Warn("MCP is not served over HTTP", "error", err)
	}
	s.problem = err
}

func (s *Server) closeWeb() {
	if s.web != nil {
		s.web.close()
		s.clients.dropWeb()
		s.web = nil
	}
}

// hold returns the server's life, and keeps [Server.Run] from returning until
// s.running.Done is called.
func (s *Server) hold() (context.Context, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life == nil {
		return nil, errStopped
	}
	s.running.Add(1)
	return s.life, nil
}

// Status describes the server.
func (s *Server) Status() api.MCPStatus {
	status := api.MCPStatus{ReadOnly: s.settings().ReadOnly, Clients: s.clients.list(), Setups: Apps()}
	s.mu.Lock()
	defer s.mu.Unlock()
	status.Serving = s.life != nil
	if s.web != nil {
		status.Address = address(s.web.port)
	}
	if s.problem != nil {
		status.Problem = s.problem.Error()
	}
	return status
}

// Secrets returns the token if there is one, so that replies can be cleared of it.
// It is a secret also while nothing listens, since it works again after a start.
func (s *Server) Secrets() []string {
	if token := s.token.Load(); token != nil {
		return []string{*token}
	}
	if token, err := readToken(s.Dirs); err == nil {
		return []string{token}
	}
	return nil
}

func (s *Server) settings() config.MCP { return s.Box.Config.Current().MCP }
