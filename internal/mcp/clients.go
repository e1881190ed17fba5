package mcp

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/api"
)

const (
	overHTTP  = "http"
	overStdio = "stdio"

	unnamed       = "mcp:unnamed"
	maxNameLength = 40
	// maxWebClients bounds HTTP sessions, which clients seldom close. Past it the
	// one that has been quiet for longest goes.
	maxWebClients = 256
	// lately is how long an HTTP client is listed after its last request.
	lately = 10 * time.Minute
)

// A door is the way that a request came in: one bridge, or the HTTP listener.
type door struct {
	transport string
	// dir is the client's folder, and conversation lasts as long as a bridge.
	dir, conversation string
	// life ends when the door closes, and with it every call.
	life context.Context
	// waiting returns a context that ends when the client stops waiting for an answer.
	waiting func(sdk.Request) context.Context
}

type doorKey struct{}

func withDoor(ctx context.Context, d *door) context.Context {
	return context.WithValue(ctx, doorKey{}, d)
}

func doorOf(ctx context.Context) *door { return ctx.Value(doorKey{}).(*door) }

// callerName makes a name for cards and the log from the one that a client
// gives itself. The prefix keeps it from passing for one of Otomo's own callers.
func callerName(info *sdk.Implementation) string {
	var words []string
	if info != nil {
		words = strings.FieldsFunc(strings.ToLower(info.Name[:min(len(info.Name), 10*maxNameLength)]), func(r rune) bool {
			return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '.' && r != '_'
		})
	}
	if len(words) == 0 {
		return unnamed
	}
	name := strings.Join(words, "-")
	return "mcp:" + name[:min(len(name), maxNameLength)]
}

// clients knows who is attached.
type clients struct {
	mu   sync.Mutex
	seen map[clientKey]*sighting
}

// A clientKey is a session, or the name of a client that keeps none.
type clientKey struct {
	session *sdk.ServerSession
	name    string
}

type sighting struct {
	api.MCPClient
	last time.Time
}

// note records a request, and reports whether its client is new to the list.
func (cs *clients) note(key clientKey, name, transport string) (fresh bool) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	now := time.Now()
	if known := cs.seen[key]; known != nil {
		fresh, known.last, known.Name = !known.listed(now), now, name
		return fresh
	}
	if cs.seen == nil {
		cs.seen = map[clientKey]*sighting{}
	}
	cs.seen[key] = &sighting{api.MCPClient{Name: name, Transport: transport, Since: now}, now}
	if web := cs.onWeb(); len(web) > maxWebClients {
		cs.drop(slices.MinFunc(web, func(a, b clientKey) int { return cs.seen[a].last.Compare(cs.seen[b].last) }))
	}
	return true
}

// nameOf returns the name that a session has given, or else [unnamed].
func (cs *clients) nameOf(key clientKey) string {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if known := cs.seen[key]; known != nil {
		return known.Name
	}
	return unnamed
}

func (s *sighting) listed(now time.Time) bool {
	return s.Transport == overStdio || now.Sub(s.last) < lately
}

func (cs *clients) onWeb() []clientKey {
	return slices.DeleteFunc(slices.Collect(maps.Keys(cs.seen)), func(key clientKey) bool { return cs.seen[key].Transport != overHTTP })
}

func (cs *clients) drop(key clientKey) {
	delete(cs.seen, key)
	if key.session != nil {
		go key.session.Close() // it waits for the session's calls
	}
}

func (cs *clients) dropWeb() {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, key := range cs.onWeb() {
		cs.drop(key)
	}
}

func (cs *clients) forget(key clientKey) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	delete(cs.seen, key)
}

// list names each bridge, and each HTTP client once however many sessions it left open.
func (cs *clients) list() []api.MCPClient {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	list, now := []api.MCPClient{}, time.Now()
	for _, s := range cs.seen {
		if s.listed(now) {
			list = append(list, s.MCPClient)
		}
	}
	slices.SortFunc(list, func(a, b api.MCPClient) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Transport, b.Transport), a.Since.Compare(b.Since))
	})
	return slices.CompactFunc(list, func(a, b api.MCPClient) bool {
		return a.Name == b.Name && a.Transport == overHTTP && b.Transport == overHTTP
	})
}

func clientInfo(req sdk.Request) *sdk.Implementation {
	if hello, ok := req.GetParams().(*sdk.InitializeParams); ok && hello != nil {
		return hello.ClientInfo
	} else if named, ok := req.(interface{ ClientInfo() *sdk.Implementation }); ok {
		return named.ClientInfo()
	}
	return nil
}

// identify returns the name of a request's client, and keeps it on the list. A
// session keeps its first name, or another would bring other grants and no cooldown.
func (s *Server) identify(d *door, req sdk.Request) string {
	key := clientKey{session: req.GetSession().(*sdk.ServerSession)}
	name := s.clients.nameOf(key)
	if name == unnamed {
		name = callerName(clientInfo(req))
	}
	if d.transport == overHTTP && key.session.ID() == "" {
		key = clientKey{name: name}
	}
	if !s.clients.note(key, name, d.transport) {
		return name
	}
	s.Changed()
	if key.session != nil {
		go func() {
			_ = key.session.Wait() // how it left is its own affair
			s.clients.forget(key)
			s.Changed()
		}()
	}
	return name
}
