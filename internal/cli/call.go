package cli

import (
	"context"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/sys/text"
)

// call makes one call on a connection of its own.
func call[P, R any](ctx context.Context, a *app, method api.Method[P, R], params P) (result R, err error) {
	l, err := a.connect(ctx, api.Script, nil)
	if err != nil {
		return result, err
	}
	defer l.Close()
	return method.Call(ctx, l.Client, params)
}

// callWithKeys is [call] for a method that may reach a model. keys is a field of params.
func callWithKeys[P, R any](ctx context.Context, a *app, method api.Method[P, R], params *P, keys *api.Keys) (result R, err error) {
	l, err := a.connect(ctx, api.Script, nil)
	if err != nil {
		return result, err
	}
	defer l.Close()
	*keys = l.keys
	return method.Call(ctx, l.Client, *params)
}

// sendKeys is [callWithKeys] for a method that takes nothing else.
func sendKeys[R any](ctx context.Context, a *app, method api.Method[api.Keys, R]) (R, error) {
	var keys api.Keys
	return callWithKeys(ctx, a, method, &keys, &keys)
}

// intent returns a subcommand that makes one call, and prints nothing.
func intent[P any](a *app, use, short string, method api.Method[P, api.None], params P) *cobra.Command {
	return command(use, short, 0, 0, func(ctx context.Context, _ []string) error {
		_, err := call(ctx, a, method, params)
		return err
	})
}

func (a *app) showMessage(m api.Message, err error) error {
	if err != nil {
		return err
	}
	return a.show(m, func() { stdout.Println(text.Clean(m.Message)) })
}

// tellDone makes a call that returns nothing, and says that it is done.
func tellDone[P any](ctx context.Context, a *app, method api.Method[P, api.None], params P, done string) error {
	if _, err := call(ctx, a, method, params); err != nil {
		return err
	}
	return a.showMessage(api.Message{Message: done}, nil)
}
