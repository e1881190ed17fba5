package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/cli/term"
	"otomo/internal/sys/text"
)

// modelsOffered keeps a provider's hundreds of models from burying its newest.
const modelsOffered = 15

func (a *app) loginCommand() *cobra.Command {
	var baseURL string
	cmd := command("login [PROVIDER]", "Connect a model: store a provider's key, and pick one of its models", 0, 1, func(ctx context.Context, args []string) error {
		keyboard := term.OpenKeyboard()
		provider, err := a.chooseProvider(ctx, keyboard, args)
		if err != nil {
			return err
		}
		if baseURL != "" {
			if err := a.setConfig("providers."+provider+".base_url", baseURL); err != nil {
				return err
			}
		}
		return a.login(ctx, keyboard, provider)
	})
	cmd.Long = cmd.Short + ".\n\nThe key is asked for, or read from stdin, and checked with the provider."
	cmd.Example = "  otomo login openai\n  pass show xai | otomo login xai\n  otomo login local --url http://127.0.0.1:8080/v1"
	cmd.Flags().StringVar(&baseURL, "url", "", "add PROVIDER as an OpenAI-compatible endpoint at this `URL`")
	cmd.ValidArgsFunction = a.completeProviders
	return cmd
}

func (a *app) providers() []string { return slices.Sorted(maps.Keys(a.localConfig().Providers)) }

func (a *app) completeProviders(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return a.providers(), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) chooseProvider(ctx context.Context, keyboard *term.Keyboard, args []string) (string, error) {
	if len(args) > 0 {
		return args[0], nil
	}
	names := a.providers()
	if keyboard != nil {
		hint("For a local or any other OpenAI-compatible server: otomo login NAME --url URL")
		if name, err := choose(ctx, keyboard, "Connect", names); name != "" || err != nil {
			return name, err
		}
	}
	return "", fmt.Errorf("name a provider: %s", strings.Join(names, ", "))
}

func (a *app) login(ctx context.Context, keyboard *term.Keyboard, provider string) error {
	l, err := a.connect(ctx, api.Script, nil)
	if err != nil {
		return err
	}
	defer l.Close()
	// An unknown name should fail before a key is typed for it.
	if names := a.providers(); !slices.Contains(names, provider) {
		return fmt.Errorf("there is no provider %q, only %s; add one with --url", provider, strings.Join(names, ", "))
	}
	key, err := readKey(ctx, keyboard, provider)
	if err != nil {
		return err
	}
	done, err := api.Login.Call(ctx, l.Client, api.Credential{Keys: l.keys, Provider: provider, Key: key})
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(done)
	}
	if done.StoredIn != "" {
		fmt.Println("The key works, and is stored in", done.StoredIn+".")
	}
	var model string
	if len(done.Models) == 1 && a.localConfig().Model == "" {
		model = done.Models[0]
	} else if keyboard != nil && len(done.Models) > 0 {
		if model, err = choose(ctx, keyboard, "Use", done.Models[:min(len(done.Models), modelsOffered)]); err != nil {
			return err
		}
	}
	if model == "" {
		fmt.Printf("`otomo models %s` lists its %s; `otomo config set model NAME` picks one.\n", provider, text.Count(len(done.Models), "model"))
		return nil
	}
	if err := a.setConfig("model", model); err != nil {
		return err
	}
	fmt.Printf("Otomo now answers with %s.\n", text.Line(model, 200))
	return nil
}

func readKey(ctx context.Context, keyboard *term.Keyboard, provider string) (string, error) {
	if keyboard != nil && term.Is(os.Stdin) {
		return keyboard.Secret(ctx, "API key for "+provider+" (Enter if it has one already, or needs none): ")
	}
	piped, err := io.ReadAll(io.LimitReader(os.Stdin, 64<<10))
	// Password managers print notes after the first line.
	key, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(string(piped), "\ufeff")), "\n")
	return strings.TrimSpace(key), err
}

// choose returns the option that the user picks, or "".
func choose(ctx context.Context, keyboard *term.Keyboard, verb string, options []string) (string, error) {
	for i, option := range options {
		fmt.Fprintf(os.Stderr, "%3d  %s\n", i+1, text.Line(option, 200))
	}
	i, err := keyboard.Choose(ctx, verb, len(options))
	if i < 0 {
		return "", err
	}
	return options[i], nil
}

func (a *app) logoutCommand() *cobra.Command {
	cmd := command("logout PROVIDER", "Erase a provider's stored key", 1, 1, func(ctx context.Context, args []string) error {
		_, err := call(ctx, a, api.Logout, api.Credential{Provider: args[0]})
		return err
	})
	cmd.ValidArgsFunction = a.completeProviders
	return cmd
}

func (a *app) modelsCommand() *cobra.Command {
	cmd := command("models [PROVIDER]", "List the models that the connected providers offer", 0, 1, func(ctx context.Context, args []string) error {
		l, err := a.connect(ctx, api.Script, nil)
		if err != nil {
			return err
		}
		defer l.Close()
		list, err := api.ListModels.Call(ctx, l.Client, api.ModelQuery{Keys: l.keys, Provider: strings.Join(args, "")})
		if err != nil {
			return err
		}
		err = showList(a, list.Models, "No models; `otomo login` connects a provider.", func(model string) []string { return []string{model} })
		if len(list.Problems) > 0 {
			return errors.New(strings.Join(list.Problems, "\n"))
		}
		return err
	})
	cmd.ValidArgsFunction = a.completeProviders
	return cmd
}
