// Package servers offers the tools of the user's own MCP servers. A server is
// started when its tools are first wanted, and stopped once it has been idle a while.
package servers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"otomo/internal/config"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

// prefix keeps a server's family apart from ours.
const prefix = "mcp_"

// Family returns the family of a server's tools.
func Family(name string) tools.Family { return tools.Family(prefix + name) }

// A Set is the [tools.Shelf] of the servers in the config.
type Set struct {
	box     *tools.Box
	environ func() []string
	// closing counts the servers that are on their way out.
	closing sync.WaitGroup

	mu      sync.Mutex
	servers map[string]*server
	closed  bool
}

// Register puts the servers on the box's shelf. They get the variables that environ returns.
func Register(box *tools.Box, environ func() []string) *Set {
	s := &Set{box: box, environ: environ, servers: map[string]*server{}}
	box.Shelf = s
	return s
}

// Labels implements [tools.Shelf]. The words are the user's, never the server's.
func (s *Set) Labels() (labels []tools.Label) {
	all := s.box.Config.Current().MCPServers
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !all[name].Disabled {
			about := strings.TrimSuffix(text.Line(all[name].Description, 200), ".")
			labels = append(labels, tools.Label{Family: Family(name), About: cmp.Or(about, "the user's "+name+" server")})
		}
	}
	return labels
}

// Open implements [tools.Shelf].
func (s *Set) Open(ctx context.Context, family tools.Family) ([]*tools.Tool, error) {
	if known := s.Known(family); known != nil {
		return known, nil
	}
	found, err := s.Check(ctx, strings.TrimPrefix(string(family), prefix))
	return found.Tools, err
}

// Known implements [tools.Shelf].
func (s *Set) Known(family tools.Family) []*tools.Tool {
	name, ours := strings.CutPrefix(string(family), prefix)
	if !ours {
		return nil
	}
	srv, err := s.server(name)
	if err != nil {
		return nil
	}
	last, _ := srv.last() // a server that failed to start again still has its tools
	return last.Tools
}

// An Offer is what a server was found to have.
type Offer struct {
	// Tools is nil until the server has answered.
	Tools []*tools.Tool
	// LeftOut names the tools that are past a limit, or that no model would accept.
	LeftOut []string
}

// Check starts a server if need be, and returns what it offers.
func (s *Set) Check(ctx context.Context, name string) (Offer, error) {
	srv, err := s.server(name)
	if err != nil {
		return Offer{}, err
	}
	_, release, err := srv.use(ctx)
	if err != nil {
		return Offer{}, err
	}
	release()
	return srv.last()
}

// Last returns what a server offered when it last ran, or why it cannot start. It starts nothing.
func (s *Set) Last(name string) (Offer, error) {
	srv, err := s.server(name)
	if err == nil && srv.settings.Command != "" {
		runner, cmd := srv.command()
		_, err = runner.Find(cmd.Argv[0])
	}
	if err != nil {
		return Offer{}, err
	}
	return srv.last()
}

func (s *Set) server(name string) (*server, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := s.follow()
	settings, found := all[name]
	switch {
	case !found:
		return nil, tools.NotFound("MCP server", name, slices.Sorted(maps.Keys(all)))
	case settings.Disabled || s.closed:
		return nil, fmt.Errorf("the MCP server %s is switched off", name)
	case s.servers[name] == nil:
		s.servers[name] = newServer(s, name, settings)
	}
	return s.servers[name], nil
}

// Saved stops the servers whose settings a save of the config has changed.
func (s *Set) Saved() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.follow()
}

// follow drops the servers that the config no longer describes. The caller holds the lock.
func (s *Set) follow() config.MCPServers {
	all := s.box.Config.Current().MCPServers
	for name, srv := range s.servers {
		if s.closed || !reflect.DeepEqual(srv.settings, all[name]) {
			delete(s.servers, name)
			s.closing.Go(srv.retire)
		}
	}
	return all
}

// Close stops every server, and waits until they have gone.
func (s *Set) Close() {
	s.mu.Lock()
	s.closed = true
	s.follow()
	s.mu.Unlock()
	s.closing.Wait()
}
