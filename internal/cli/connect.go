package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/daemon"
	"otomo/internal/sys/proc"
)

// startTimeout allows for a migration on a slow disk.
const startTimeout = 30 * time.Second

// A link is an open, greeted connection.
type link struct {
	*api.Client
	keys api.Keys
}

// connect reaches the daemon, starting it if need be.
func (a *app) connect(ctx context.Context, role api.Role, onEvent func(api.Event)) (*link, error) {
	client, welcome, err := a.greet(ctx, role, onEvent)
	// A daemon that was killed a moment ago may still take a connection.
	for try := 0; try < 2 && errors.Is(err, api.ErrGone); try++ {
		client, welcome, err = a.greet(ctx, role, onEvent)
	}
	if err != nil {
		return nil, err
	}
	for _, problem := range []string{welcome.ConfigProblem, welcome.Notice} {
		if problem != "" {
			warn(problem)
		}
	}
	l := &link{Client: client, keys: api.Keys{Keys: map[string]string{}}}
	for _, name := range welcome.KeyVariables {
		if key := os.Getenv(name); key != "" {
			l.keys.Keys[name] = key
		}
	}
	return l, nil
}

func (a *app) greet(ctx context.Context, role api.Role, onEvent func(api.Event)) (client *api.Client, welcome api.Welcome, err error) {
	if client, err = api.Dial(a.dirs.Socket(), onEvent); err != nil {
		if client, err = a.startDaemon(ctx, onEvent); err != nil {
			return nil, welcome, err
		}
	}
	dir, _ := os.Getwd() // from a deleted folder, the daemon works in home
	if welcome, err = api.Hello.CallPromptly(ctx, client, api.Greeting{Protocol: api.Protocol, Role: role, Dir: dir}); err != nil {
		client.Close()
	}
	return client, welcome, err
}

func (a *app) startDaemon(ctx context.Context, onEvent func(api.Event)) (*api.Client, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := a.dirs.Create(); err != nil {
		return nil, err
	}
	os.Remove(a.dirs.LastWords())
	// This client's keys are its own: the next may have others, or none.
	env := daemon.WithoutKeys(os.Environ(), a.localConfig())
	runner := proc.NewRunner(func() []string { return append(env, "PATH="+filepath.Dir(self)) })
	child, err := runner.Detach(proc.Cmd{Argv: []string{self, "daemon", "--on-demand"}, Dir: "/", Env: []string{"PATH=" + os.Getenv("PATH")}})
	if err != nil {
		return nil, fmt.Errorf("starting the daemon: %w", err)
	}
	for deadline := time.After(startTimeout); ; {
		select {
		case <-time.After(time.Millisecond):
			if client, err := api.Dial(a.dirs.Socket(), onEvent); err == nil {
				return client, nil
			}
		case <-child.Exit:
			// It may have lost the race to another client's daemon.
			if client, err := api.Dial(a.dirs.Socket(), onEvent); err == nil {
				return client, nil
			}
			return nil, fmt.Errorf("the daemon did not start: %s", a.lastWords())
		case <-deadline:
			return nil, errors.New("the daemon is not answering; see " + a.dirs.DaemonLog())
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (a *app) lastWords() string {
	words, _ := os.ReadFile(a.dirs.LastWords()) // a crash leaves none
	return cmp.Or(string(words), "run `otomo daemon` to see why")
}

// localConfig reads the config with no daemon. For what it is used for, the
// defaults will do while the file is missing or broken.
func (a *app) localConfig() *config.Config {
	if cfg, err := config.Load(a.dirs.ConfigFile()); err == nil {
		return cfg
	}
	return config.Default()
}
