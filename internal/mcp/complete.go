package mcp

import (
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/desktop/omarchy"
)

// maxCompletions is the protocol's limit.
const maxCompletions = 100

// complete offers values for a template's variable: those that begin with what
// was typed, then those that hold it. What cannot be read offers nothing.
func (s *Server) complete(ctx context.Context, req *sdk.CompleteRequest) (*sdk.CompleteResult, error) {
	var known []string
	for _, r := range s.resources() {
		if r.values != nil && req.Params.Ref != nil && req.Params.Ref.URI == r.uri && s.readable(r) {
			known, _ = r.values(ctx) // a read says what is missing
		}
	}
	typed := strings.TrimPrefix(strings.ToLower(req.Params.Argument.Value), "omarchy ")
	values, inside := []string{}, []string{}
	for _, value := range known {
		if at := strings.Index(strings.ToLower(value), typed); at == 0 {
			values = append(values, value)
		} else if at > 0 {
			inside = append(inside, value)
		}
	}
	values = append(values, inside...)
	return &sdk.CompleteResult{Completion: sdk.CompletionResultDetails{
		Values: values[:min(len(values), maxCompletions)], Total: len(values), HasMore: len(values) > maxCompletions,
	}}, nil
}

func (s *Server) readable(r resource) bool {
	offered := r.tool == "" || s.Box.Offers(s.Box.Find(r.tool))
	return offered && s.Box.Gate.Forecast(r.action(r.uri)).Refusal == nil
}

func (s *Server) routes(ctx context.Context) ([]string, error) {
	return s.fromRegistry(ctx, func(c *omarchy.Command) string { return strings.TrimPrefix(c.Route, "omarchy ") })
}

func (s *Server) groups(ctx context.Context) ([]string, error) {
	return s.fromRegistry(ctx, func(c *omarchy.Command) string { return c.Group })
}

func (s *Server) fromRegistry(ctx context.Context, field func(*omarchy.Command) string) ([]string, error) {
	registry, err := s.Omarchy.Registry(ctx)
	if err != nil {
		return nil, err
	}
	return column(registry.Commands, field), nil
}

func (s *Server) targets(ctx context.Context) ([]string, error) {
	targets, err := s.Omarchy.Targets(ctx, false)
	return column(targets, func(t omarchy.Target) string { return t.Name }), err
}
