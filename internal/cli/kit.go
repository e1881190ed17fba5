package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/cli/term"
	"otomo/internal/daemon"
	"otomo/internal/kit"
	"otomo/internal/kit/clients"
	"otomo/internal/sys/xdg"
)

func (a *app) kitCommands() []*cobra.Command {
	hook := command("hook CLIENT", "Answer one event of a coding agent, on stdin and stdout", 1, 1, func(ctx context.Context, args []string) error {
		client, ok := clients.Find(strings.ToLower(args[0]))
		if !ok {
			return fmt.Errorf("there is no client %.40q; use one of %s", args[0], strings.Join(clients.Names(), ", "))
		} else if term.Is(os.Stdin) {
			return errors.New("a coding agent runs this, with an event on stdin; `otomo install kit` sets that up")
		}
		a.hook(ctx, client)
		return nil
	})
	hook.ValidArgs, hook.ValidArgsFunction = clients.Names(), nil
	return []*cobra.Command{hook, a.outputCommand()}
}

// quickHook answers a hook call as the agents make it, and reports whether args was
// one. It comes before every tool call, so it does without the tree of commands.
func quickHook(args []string) bool {
	if len(args) != 2 || args[0] != "hook" || term.Is(os.Stdin) {
		return false
	}
	client, ok := clients.Find(args[1])
	dirs, err := xdg.Find(os.Getenv)
	if !ok || err != nil {
		return false
	}
	(&app{dirs: dirs}).hook(context.Background(), client)
	return true
}

// hook never fails: to some agents, a failed hook means "block the call".
func (a *app) hook(ctx context.Context, client clients.Client) {
	defer func() {
		if fault := recover(); fault != nil {
			warn(fmt.Sprint("the hook crashed, so the call goes unchecked: ", fault))
		}
	}()
	cfg := a.localConfig()
	hook := kit.Hook{Client: client, Dirs: a.dirs, Config: cfg, Environ: daemon.WithoutKeys(os.Environ(), cfg)}
	if err := hook.Run(ctx, os.Stdin, os.Stdout); err != nil {
		warn(err.Error())
	}
}
