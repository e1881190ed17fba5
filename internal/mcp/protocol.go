package mcp

import (
	"context"
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo"
	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/store"
	"otomo/internal/tools"
)

// statelessRevision is the first revision with no sessions, and no requests from the server.
const statelessRevision = "2026-07-28"

//go:embed instructions.md
var instructions string

func (s *Server) newProtocol() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "otomo", Title: "Otomo", Version: otomo.Version()}, &sdk.ServerOptions{
		Instructions: instructions,
		Capabilities: &sdk.ServerCapabilities{
			Tools:     &sdk.ToolCapabilities{ListChanged: true},
			Resources: &sdk.ResourceCapabilities{ListChanged: true, Subscribe: true},
			Prompts:   &sdk.PromptCapabilities{}, // none, but the SDK answers for them
		},
		CompletionHandler:  s.complete,
		SubscribeHandler:   s.subscribe,
		UnsubscribeHandler: s.unsubscribe,
		// Everything follows the user's config or desktop, so nothing may be shared or kept.
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { *c = sdk.Cacheable{CacheScope: "private"} },
	})
	server.AddReceivingMiddleware(s.receive)
	s.refresh(server)
	return server
}

type nameKey struct{}

// receive sees every request before the SDK's handlers do.
func (s *Server) receive(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if strings.HasPrefix(method, "notifications/") { // they name no client
			return next(ctx, method, req)
		}
		defer s.Worked()
		ctx = context.WithValue(ctx, nameKey{}, s.identify(doorOf(ctx), req))
		switch method {
		case "tools/call":
			// Also a tool that is not listed, so that the attempt is explained and logged.
			return s.callTool(ctx, req.(*sdk.CallToolRequest))
		case "resources/read":
			// People type a route with its spaces, which no template matches.
			read := req.(*sdk.ReadResourceRequest).Params
			read.URI = strings.ReplaceAll(read.URI, " ", "%20")
			s.announce()
		case "tools/list", "resources/list", "resources/templates/list":
			s.announce()
		}
		return next(ctx, method, req)
	}
}

// caller returns the caller for one request, which is one turn.
func (s *Server) caller(ctx context.Context) *gate.Caller {
	d := doorOf(ctx)
	return &gate.Caller{
		Name: ctx.Value(nameKey{}).(string), Outside: true, ReadOnly: s.settings().ReadOnly,
		Conversation: d.conversation, Turn: store.NewID(), Dir: d.dir,
	}
}

// An offer is what the SDK has been told to list.
type offer struct {
	mu        sync.Mutex
	config    *config.Config
	tools     map[string]bool
	resources map[string]bool
}

func (o *offer) made() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.config != nil
}

// announce tells clients what a new config has changed, if there is one.
func (s *Server) announce() {
	if s.refresh(s.protocol()) {
		s.updated(permissionsURI, commandsURI)
	}
}

// refresh makes the lists agree with the config, and reports whether that is new.
// The SDK notifies clients of each list that changes.
func (s *Server) refresh(server *sdk.Server) bool {
	o := &s.offer
	o.mu.Lock()
	defer o.mu.Unlock()
	cfg := s.Box.Config.Current()
	if cfg == o.config {
		return false
	}
	listed, readable := map[string]bool{}, map[string]bool{}
	for _, t := range s.Box.Offered(true) {
		if cfg.MCP.ReadOnly && t.Hints&tools.ReadOnly == 0 {
			continue
		}
		if listed[t.Name] = true; !o.tools[t.Name] {
			server.AddTool(describe(t), s.callTool)
		}
	}
	for _, r := range s.resources() {
		if r.tool != "" && !listed[r.tool] {
			continue
		}
		if readable[r.uri] = true; !o.resources[r.uri] {
			s.addResource(server, r)
		}
	}
	server.RemoveTools(gone(o.tools, listed)...)
	server.RemoveResources(gone(o.resources, readable)...)
	server.RemoveResourceTemplates(gone(o.resources, readable)...)
	o.config, o.tools, o.resources = cfg, listed, readable
	return true
}

func gone(before, now map[string]bool) []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(before)), func(name string) bool { return now[name] })
}

// describe states every hint, because a missing one means destructive and open-world.
func describe(t *tools.Tool) *sdk.Tool {
	has := func(hint tools.Hint) bool { return t.Hints&hint != 0 }
	return &sdk.Tool{
		Name: t.Name, Description: t.Description + note(t.Name), InputSchema: t.Schema().JSON(),
		Annotations: &sdk.ToolAnnotations{
			ReadOnlyHint: has(tools.ReadOnly), IdempotentHint: has(tools.Idempotent),
			DestructiveHint: new(has(tools.Destructive)), OpenWorldHint: new(has(tools.OpenWorld)),
		},
	}
}
