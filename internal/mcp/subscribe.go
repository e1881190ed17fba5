package mcp

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// stateInterval is the least time between two notices that the desktop has changed.
const stateInterval = 250 * time.Millisecond

// followers are the sessions that have subscribed to resources, with their URIs.
type followers struct {
	mu               sync.Mutex
	sessions         map[*sdk.ServerSession]map[string]bool
	desktop, omarchy source
}

func (s *Server) subscribe(_ context.Context, req *sdk.SubscribeRequest) error {
	uri, session, f := req.Params.URI, req.Session, &s.followers
	if !s.followable(uri) {
		return sdk.ResourceNotFoundError(uri)
	}
	s.changeFollowers(func() {
		if f.sessions == nil {
			f.sessions = map[*sdk.ServerSession]map[string]bool{}
		}
		if f.sessions[session] == nil {
			f.sessions[session] = map[string]bool{}
			go func() {
				_ = session.Wait() // how it left is its own affair
				s.changeFollowers(func() { delete(f.sessions, session) })
			}()
		}
		f.sessions[session][uri] = true
	})
	return nil
}

func (s *Server) unsubscribe(_ context.Context, req *sdk.UnsubscribeRequest) error {
	s.changeFollowers(func() { delete(s.followers.sessions[req.Session], req.Params.URI) })
	return nil
}

// followable reports whether a URI names a resource that may be read now.
func (s *Server) followable(uri string) bool {
	return slices.ContainsFunc(s.resources(), func(r resource) bool {
		prefix, _, isTemplate := strings.Cut(r.uri, "{")
		return (uri == r.uri || isTemplate && strings.HasPrefix(uri, prefix)) && s.readable(r)
	})
}

// whole returns the list that a resource is a part of, or the resource itself.
func whole(uri string) string {
	for _, list := range []string{commandsURI, targetsURI} {
		if strings.HasPrefix(uri, strings.TrimSuffix(list, "s")) {
			return list
		}
	}
	return uri
}

// changeFollowers makes a change, and then listens only to what someone follows.
func (s *Server) changeFollowers(change func()) {
	f := &s.followers
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
	followed := map[string]bool{}
	for _, uris := range f.sessions {
		for uri := range uris {
			followed[whole(uri)] = true
		}
	}
	f.desktop.set(followed[stateURI], s.followDesktop)
	f.omarchy.set(followed[commandsURI] || followed[targetsURI], s.followOmarchy)
}

// A source of changes is listened to on demand. stop is nil while it is not.
type source struct{ stop context.CancelFunc }

// set needs a listen that returns once it is listening, so that no later change is missed.
func (src *source) set(wanted bool, listen func(context.Context)) {
	switch {
	case wanted && src.stop == nil:
		ctx, stop := context.WithCancel(context.Background())
		src.stop = stop
		listen(ctx)
	case !wanted && src.stop != nil:
		src.stop()
		src.stop = nil
	}
}

func (s *Server) followOmarchy(ctx context.Context) {
	if err := s.Omarchy.Watch(ctx, func() { s.updated(commandsURI) }, func() { s.updated(targetsURI) }); err != nil {
		slog.Warn("MCP clients are not told when Omarchy changes", "error", err)
	}
}

func (s *Server) followDesktop(ctx context.Context) {
	s.Hypr.Follow(ctx, func() {
		s.updated(stateURI)
		time.Sleep(stateInterval)
	})
}

// updated tells subscribers that resources have changed. A list stands for its
// parts too. What may no longer be read is not reported on either.
func (s *Server) updated(uris ...string) {
	var changed []string
	s.followers.mu.Lock()
	for _, followed := range s.followers.sessions {
		for uri := range followed {
			if slices.Contains(uris, whole(uri)) {
				changed = append(changed, uri)
			}
		}
	}
	s.followers.mu.Unlock()
	slices.Sort(changed)
	for _, uri := range slices.Compact(changed) {
		if !s.followable(uri) {
			continue
		}
		// In the background, since a client that has stopped reading must not hold up a call.
		go func() {
			_ = s.protocol().ResourceUpdated(context.Background(), &sdk.ResourceUpdatedNotificationParams{URI: uri})
		}()
	}
}
