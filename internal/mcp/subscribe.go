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

// followers are the sessions that have subscribed to resources. Hyprland's
// events are listened to only for those that follow the desktop's state.
type followers struct {
	mu       sync.Mutex
	sessions map[*sdk.ServerSession]map[string]context.CancelFunc
}

func (s *Server) subscribe(_ context.Context, req *sdk.SubscribeRequest) error {
	uri, session := req.Params.URI, req.Session
	if !slices.ContainsFunc(s.resources(), func(r resource) bool {
		prefix, _, isTemplate := strings.Cut(r.uri, "{")
		return (uri == r.uri || isTemplate && strings.HasPrefix(uri, prefix)) && s.readable(r)
	}) {
		return sdk.ResourceNotFoundError(uri)
	}
	f := &s.followers
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.sessions == nil {
		f.sessions = map[*sdk.ServerSession]map[string]context.CancelFunc{}
	}
	if f.sessions[session] == nil {
		f.sessions[session] = map[string]context.CancelFunc{}
		go f.outlive(session)
	}
	if f.sessions[session][uri] == nil {
		ctx, cancel := context.WithCancel(context.Background())
		if f.sessions[session][uri] = cancel; uri == stateURI {
			listening := make(chan struct{})
			go s.followDesktop(ctx, session, sync.OnceFunc(func() { close(listening) }))
			<-listening
		}
	}
	return nil
}

func (s *Server) unsubscribe(_ context.Context, req *sdk.UnsubscribeRequest) error {
	f := &s.followers
	f.mu.Lock()
	defer f.mu.Unlock()
	if cancel := f.sessions[req.Session][req.Params.URI]; cancel != nil {
		cancel()
		delete(f.sessions[req.Session], req.Params.URI)
	}
	return nil
}

// outlive ends a session's subscriptions with it.
func (f *followers) outlive(session *sdk.ServerSession) {
	_ = session.Wait() // how it left is its own affair
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, cancel := range f.sessions[session] {
		cancel()
	}
	delete(f.sessions, session)
}

func (s *Server) followDesktop(ctx context.Context, session *sdk.ServerSession, listening func()) {
	defer listening()
	first := true
	// Without Hyprland nothing changes, and a read says why.
	_, _ = s.Hypr.Until(ctx, math.MaxInt64, func() (bool, error) {
		if first {
			first = false
			listening()
			return false, nil
		}
		// A client with no stream open misses this one, and may get the next.
		_ = session.NotifyResourceUpdated(ctx, &sdk.ResourceUpdatedNotificationParams{URI: stateURI})
		time.Sleep(stateInterval)
		return false, nil
	})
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
