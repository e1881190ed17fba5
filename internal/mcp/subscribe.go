package mcp

import (
	"context"
	"math"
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
	mu       sync.Mutex
	sessions map[*sdk.ServerSession]map[string]bool
	// deafen stops listening to Hyprland, and is nil while nobody follows the desktop.
	deafen context.CancelFunc
}

func (s *Server) subscribe(_ context.Context, req *sdk.SubscribeRequest) error {
	uri, session, f := req.Params.URI, req.Session, &s.followers
	if !slices.ContainsFunc(s.resources(), func(r resource) bool {
		prefix, _, isTemplate := strings.Cut(r.uri, "{")
		return (uri == r.uri || isTemplate && strings.HasPrefix(uri, prefix)) && s.readable(r)
	}) {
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

// changeFollowers makes a change, and then listens to Hyprland only if someone needs it.
func (s *Server) changeFollowers(change func()) {
	f := &s.followers
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
	wanted := false
	for _, uris := range f.sessions {
		wanted = wanted || uris[stateURI]
	}
	switch {
	case wanted && f.deafen == nil:
		f.deafen = s.followDesktop()
	case !wanted && f.deafen != nil:
		f.deafen()
		f.deafen = nil
	}
}

// followDesktop returns once it is listening, so that no later change is missed.
func (s *Server) followDesktop() context.CancelFunc {
	ctx, stop := context.WithCancel(context.Background())
	started := make(chan struct{}, 1)
	go func() {
		defer close(started)
		listening := false
		// Without Hyprland nothing changes, and a read says why.
		_, _ = s.Hypr.Until(ctx, math.MaxInt64, func() (bool, error) {
			if listening {
				s.updated(stateURI)
				time.Sleep(stateInterval)
			} else {
				listening = true
				started <- struct{}{}
			}
			return false, nil
		})
	}()
	<-started
	return stop
}

// updated tells subscribers that resources have changed. The list of commands
// stands for every part of it too.
func (s *Server) updated(uris ...string) {
	var changed []string
	s.followers.mu.Lock()
	for _, followed := range s.followers.sessions {
		for uri := range followed {
			if slices.Contains(uris, uri) || slices.Contains(uris, commandsURI) && strings.HasPrefix(uri, "omarchy://command") {
				changed = append(changed, uri)
			}
		}
	}
	s.followers.mu.Unlock()
	slices.Sort(changed)
	for _, uri := range slices.Compact(changed) {
		// In the background, since a client that has stopped reading must not hold up a call.
		go func() {
			_ = s.protocol().ResourceUpdated(context.Background(), &sdk.ResourceUpdatedNotificationParams{URI: uri})
		}()
	}
}
