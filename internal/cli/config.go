package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"otomo/internal/config"
	"otomo/internal/sys/text"
)

func (a *app) configCommand() *cobra.Command {
	show := command("show", "Print every setting in force", 0, 0, func(context.Context, []string) error {
		cfg, err := a.loadConfig()
		if err != nil {
			return err
		}
		settings := map[string]any{}
		for _, key := range cfg.Keys() {
			if settings[key], err = cfg.Get(key); err != nil {
				return err
			}
		}
		return a.show(settings, func() {
			stdout.Println("#", a.dirs.ConfigFile())
			for _, key := range cfg.Keys() {
				stdout.Println(key, "=", config.Literal(settings[key]))
			}
		})
	})
	path := command("path", "Print the file's path", 0, 0, func(context.Context, []string) error {
		if err := a.createConfig(); err != nil {
			return err
		}
		return a.show(map[string]string{"path": a.dirs.ConfigFile()}, func() { stdout.Println(a.dirs.ConfigFile()) })
	})
	get := command("get KEY", "Print one setting", 1, 1, func(_ context.Context, args []string) error {
		cfg, err := a.loadConfig()
		if err != nil {
			return err
		}
		value, err := cfg.Get(args[0])
		if err != nil {
			return err
		}
		return a.show(value, func() {
			if s, ok := value.(string); ok {
				stdout.Println(text.Clean(s))
			} else {
				stdout.Println(config.Literal(value))
			}
		})
	})
	set := command("set KEY VALUE", "Change one setting, and keep the file's comments", 2, 2, func(_ context.Context, args []string) error {
		return a.setConfig(args[0], args[1])
	})
	set.Example = "  otomo config set history.keep 200\n  otomo config set policy.deny '[\"omarchy system\"]'"
	get.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return a.localConfig().Keys(), cobra.ShellCompDirectiveNoFileComp
	}
	set.ValidArgsFunction = get.ValidArgsFunction
	check := command("check [FILE]", "Look for mistakes in the config, or in another file", 0, 1, a.checkConfig)
	check.ValidArgsFunction = nil
	return family("config", "Show, check and change the settings", show, path, get, set, check)
}

func (a *app) checkConfig(_ context.Context, args []string) (problem error) {
	if len(args) > 0 {
		_, problem = config.Load(args[0])
	} else {
		_, problem = a.loadConfig()
	}
	verdict := map[string]any{"ok": problem == nil}
	if problem != nil {
		verdict["error"] = problem.Error()
	}
	return errors.Join(problem, a.show(verdict, func() {
		if problem == nil {
			stdout.Println("No mistakes found.")
		}
	}))
}

func (a *app) createConfig() error {
	if err := a.dirs.Create(); err != nil {
		return err
	}
	return config.Create(a.dirs.ConfigFile())
}

func (a *app) loadConfig() (*config.Config, error) {
	if err := a.createConfig(); err != nil {
		return nil, err
	}
	return config.Load(a.dirs.ConfigFile())
}

func (a *app) setConfig(key, value string) error {
	if err := a.createConfig(); err != nil {
		return err
	}
	return config.Set(a.dirs.ConfigFile(), key, value)
}
