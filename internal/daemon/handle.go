package daemon

import (
	"context"

	"github.com/creachadair/jrpc2"

	"otomo/internal/api"
)

// A methodTable holds the handlers, by method.
type methodTable map[string]func(context.Context, *client, *jrpc2.Request) (any, error)

// handle serves a method.
func handle[P, R any](table methodTable, method api.Method[P, R], handler func(context.Context, *client, P) (R, error)) {
	table[string(method)] = func(ctx context.Context, c *client, request *jrpc2.Request) (any, error) {
		var params P
		if err := request.UnmarshalParams(&params); err != nil {
			return nil, err
		}
		return handler(ctx, c, params)
	}
}

// handlePlain serves a method that need not know its client.
func handlePlain[P, R any](t methodTable, method api.Method[P, R], serve func(context.Context, P) (R, error)) {
	handle(t, method, func(ctx context.Context, _ *client, params P) (R, error) { return serve(ctx, params) })
}

// handleGet is [handlePlain] for a method without parameters.
func handleGet[R any](t methodTable, method api.Method[api.None, R], serve func(context.Context) (R, error)) {
	handlePlain(t, method, func(ctx context.Context, _ api.None) (R, error) { return serve(ctx) })
}

// handleSlow serves a method that may wait for a model, and that [api.Cancel] ends.
func handleSlow[P, R any](t methodTable, cs *clients, method api.Method[P, R], serve func(context.Context, P) (R, error)) {
	handle(t, method, func(ctx context.Context, c *client, params P) (R, error) {
		ctx, end := cs.begin(ctx, c)
		defer end()
		return serve(ctx, params)
	})
}

func handleIntent[P any](t methodTable, method api.Method[P, api.None], do func(context.Context, P) error) {
	handle(t, method, func(ctx context.Context, _ *client, params P) (api.None, error) { return api.None{}, do(ctx, params) })
}

// message turns a method's own words into its result.
func message(said string, err error) (api.Message, error) { return api.Message{Message: said}, err }
