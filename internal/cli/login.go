package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/cli/term"
	"otomo/internal/config"
	"otomo/internal/sys/text"
)

// modelsOffered keeps a provider's hundreds of models from burying its newest.
const modelsOffered = 15

// loginOptions are the flags of `otomo login`.
type loginOptions struct {
	url                  string
	find, key, noBrowser bool
}

func (a *app) loginCommand() *cobra.Command {
	var opts loginOptions
	cmd := command("login [PROVIDER]", "Connect a model: sign in or store a key, and pick one of its models", 0, 1, func(ctx context.Context, args []string) error {
		keyboard := term.OpenKeyboard()
		l, err := a.connect(ctx, api.Script, nil)
		if err != nil {
			return err
		}
		defer l.Close()
		var done api.LoggedIn
		if opts.find && (len(args) > 0 || opts.url != "") {
			return errors.New("--find takes no provider and no --url; it names the server itself")
		}
		if opts.find {
			done.Models, err = a.findServer(ctx, l, keyboard)
		} else {
			done, err = a.login(ctx, l, keyboard, args, opts)
		}
		if err != nil {
			return err
		} else if a.json {
			return printJSON(done)
		}
		if done.StoredIn != "" {
			stdout.Println("The key works, and is stored in", done.StoredIn+".")
		}
		return a.pickModel(ctx, keyboard, done.Models)
	})
	cmd.Long = cmd.Short + ".\n\nchatgpt signs in through the browser, and a provider with a client_id by a code.\n" +
		"For any other, the key is asked for or read from stdin, and checked.\nA coding agent (" +
		strings.Join(config.Harnesses(), ", ") + ") uses its own sign-in."
	cmd.Example = "  otomo login chatgpt\n  pass show xai | otomo login xai\n  otomo login --find\n  otomo login local --url http://127.0.0.1:8080/v1\n  otomo login codex"
	cmd.Flags().StringVar(&opts.url, "url", "", "add PROVIDER as an OpenAI-compatible endpoint at this `URL`")
	cmd.Flags().BoolVar(&opts.find, "find", false, "look for Ollama, llama.cpp and LM Studio on this machine")
	cmd.Flags().BoolVar(&opts.key, "key", false, "take an API key, even though the provider can sign in")
	cmd.Flags().BoolVar(&opts.noBrowser, "no-browser", false, "only print the link of a sign-in")
	cmd.ValidArgsFunction = a.completeProviders
	return cmd
}

func (a *app) completeProviders(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return append(slices.Sorted(maps.Keys(a.localConfig().Providers)), config.Harnesses()...), cobra.ShellCompDirectiveNoFileComp
}

func chooseProvider(ctx context.Context, l *link, keyboard *term.Keyboard, args []string) (string, error) {
	if len(args) > 0 {
		return args[0], nil
	}
	providers, err := api.ListProviders.Call(ctx, l.Client, api.None{})
	if err != nil {
		return "", err
	}
	var names []string
	for _, p := range providers {
		names = append(names, p.Name)
	}
	if keyboard != nil {
		hint("For a server on this machine: otomo login --find. For any other: otomo login NAME --url URL")
		if name, err := choose(ctx, keyboard, "Connect", names); name != "" || err != nil {
			return name, err
		}
	}
	return "", fmt.Errorf("name a provider: %s", strings.Join(names, ", "))
}

func (a *app) login(ctx context.Context, l *link, keyboard *term.Keyboard, args []string, opts loginOptions) (done api.LoggedIn, err error) {
	provider, err := chooseProvider(ctx, l, keyboard, args)
	if err != nil {
		return done, err
	}
	if opts.url != "" {
		var revert func() error
		if revert, err = config.Try(a.dirs.ConfigFile(), "providers."+provider+".base_url", opts.url); err != nil {
			return done, err
		}
		defer func() {
			if err != nil {
				err = errors.Join(err, revert())
			}
		}()
	}
	providers, credential := a.localConfig().Providers, api.Credential{Keys: l.keys, Provider: provider}
	switch settings, known := providers[provider]; {
	case config.IsHarness(provider):
	case !known: // it should fail before a key is typed for it
		err = fmt.Errorf("there is no provider %q, only %s; add one with --url", provider, strings.Join(slices.Sorted(maps.Keys(providers)), ", "))
	case settings.SignsIn() && !opts.key:
		done.Models, err = signIn(ctx, l, api.SignInRequest{Provider: provider, NoBrowser: opts.noBrowser})
		return done, err
	default:
		credential.Key, err = readKey(ctx, keyboard, provider)
	}
	if err != nil {
		return done, err
	}
	return api.Login.Call(ctx, l.Client, credential)
}

// signIn ends with the connection, so Ctrl-C cancels it.
func signIn(ctx context.Context, l *link, request api.SignInRequest) (models []string, err error) {
	state, err := api.StartSignIn.Call(ctx, l.Client, request)
	if err == nil && state.Waiting {
		fmt.Fprintf(os.Stderr, "%s\n\n  %s\n\n", state.Progress, state.URL)
		state, err = api.AwaitSignIn.Call(ctx, l.Client, api.None{})
	}
	switch {
	case err != nil:
		return nil, err
	case state.Error != "":
		return nil, errors.New(state.Error)
	case state.Provider != request.Provider:
		return nil, errors.New("the sign-in was cancelled")
	}
	fmt.Fprintln(os.Stderr, state.Progress)
	return state.Models, nil
}

// findServer connects the only server that is found, or the one that the user picks.
func (a *app) findServer(ctx context.Context, l *link, keyboard *term.Keyboard) (models []string, err error) {
	servers, err := api.FindServers.Call(ctx, l.Client, api.None{})
	if err != nil {
		return nil, err
	}
	var found []string
	for _, s := range servers {
		found = append(found, fmt.Sprintf("%s at %s, with %s", s.Title, s.URL, text.Count(len(s.Models), "model")))
	}
	picked := found[0]
	if len(found) > 1 && keyboard == nil {
		picked = ""
	} else if len(found) > 1 {
		if picked, err = choose(ctx, keyboard, "Connect", found); err != nil {
			return nil, err
		}
	}
	if picked == "" {
		return nil, fmt.Errorf("found %s; connect one with `otomo login local --url URL`", strings.Join(found, "; and "))
	}
	if !a.json {
		stdout.Println("Found " + picked + ".")
	}
	list, err := api.ConnectProvider.Call(ctx, l.Client, api.ProviderLogin{URL: servers[slices.Index(found, picked)].URL})
	return list.Models, err
}

func (a *app) pickModel(ctx context.Context, keyboard *term.Keyboard, models []string) (err error) {
	var model string
	if len(models) == 1 && a.localConfig().Model == "" {
		model = models[0]
	} else if keyboard != nil && len(models) > 0 {
		if model, err = choose(ctx, keyboard, "Use", models[:min(len(models), modelsOffered)]); err != nil {
			return err
		}
	}
	if model == "" {
		stdout.Printf("`otomo models` lists its %s; `otomo config set model NAME` picks one.\n", text.Count(len(models), "model"))
		return nil
	}
	if err := a.setConfig("model", model); err != nil {
		return err
	}
	stdout.Printf("Otomo now answers with %s.\n", text.Line(model, 200))
	return nil
}

func readKey(ctx context.Context, keyboard *term.Keyboard, provider string) (string, error) {
	return readSecret(ctx, keyboard, "API key for "+provider+" (Enter if it has one already, or needs none): ")
}

func (a *app) logoutCommand() *cobra.Command {
	cmd := command("logout PROVIDER", "Sign out of a provider, and erase its stored key", 1, 1, func(ctx context.Context, args []string) error {
		said, err := call(ctx, a, api.Logout, api.Credential{Provider: args[0]})
		if err != nil {
			return err
		}
		return a.show(said, func() { stdout.Println(said.Message) })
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
