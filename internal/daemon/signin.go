package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/desktop/screen"
	"otomo/internal/model"
	"otomo/internal/model/signin"
	"otomo/internal/sys/proc"
)

// A signInHost runs one sign-in at a time. The daemon holds it, since the panel
// closes as soon as the browser takes the focus.
type signInHost struct {
	*daemon

	mu     sync.Mutex
	latest *attempt
}

// An attempt is one sign-in. Its host's mutex guards state.
type attempt struct {
	state  api.SignIn
	cancel context.CancelFunc
	done   chan struct{}
}

func noAttempt() *attempt {
	a := &attempt{cancel: func() {}, done: make(chan struct{})}
	close(a.done)
	return a
}

func (d *daemon) signInFeature() feature {
	h := &signInHost{daemon: d, latest: noAttempt()}
	return feature{
		methods: h.methods,
		run: func(ctx context.Context) {
			<-ctx.Done()
			h.end()
		},
		needed:   func() bool { return h.stateOf(h.current()).Waiting },
		settings: h.settings,
		probes:   h.probes,
	}
}

func (h *signInHost) methods(t methodTable) {
	handle(t, api.StartSignIn, h.start)
	handleGet(t, api.GetSignIn, func(context.Context) (api.SignIn, error) { return h.stateOf(h.current()), nil })
	handleGet(t, api.AwaitSignIn, func(ctx context.Context) (api.SignIn, error) {
		a := h.current()
		select {
		case <-a.done:
			return h.stateOf(a), nil
		case <-ctx.Done():
			return api.SignIn{}, ctx.Err()
		}
	})
	handleIntent(t, api.CancelSignIn, func(context.Context, api.None) error {
		h.end()
		return nil
	})
	handleGet(t, api.CopySignIn, func(ctx context.Context) (api.Message, error) {
		link := h.stateOf(h.current()).URL
		if link == "" {
			return api.Message{}, errors.New("no sign-in is waiting")
		}
		return api.Message{Message: "The link is on the clipboard."}, screen.New(h.box.Runner).Copy(ctx, screen.PlainText, []byte(link))
	})
	handlePlain(t, api.Login, func(ctx context.Context, c api.Credential) (done api.LoggedIn, err error) {
		defer h.changed(api.SettingsTopic)
		done.StoredIn, done.Models, err = h.providers.Login(ctx, c.Provider, c.Key, c.Keys.Keys)
		return done, err
	})
	handlePlain(t, api.Logout, func(ctx context.Context, c api.Credential) (api.Message, error) {
		if h.stateOf(h.current()).Provider == c.Provider {
			h.end()
		}
		defer h.changed(api.SettingsTopic)
		said, err := h.providers.Logout(ctx, c.Provider)
		return api.Message{Message: said}, err
	})
	handleGet(t, api.ListProviders, func(ctx context.Context) ([]api.Provider, error) {
		return h.providers.Describe(ctx), nil
	})
	handleGet(t, api.FindServers, func(ctx context.Context) ([]api.LocalServer, error) {
		addresses := h.config.Current().Assistant.LocalServers
		if found := model.FindServers(ctx, addresses); len(found) > 0 {
			return found, nil
		}
		return nil, fmt.Errorf("no server answers at %s; start one, or give its address", strings.Join(addresses, ", "))
	})
	handle(t, api.ListModels, h.listModels)
}

func (h *signInHost) listModels(ctx context.Context, _ *client, q api.ModelQuery) (list api.ModelList, _ error) {
	const lately = 50
	var problems []error
	list.Models, problems = h.providers.List(ctx, q.Provider, q.Keys.Keys)
	for _, problem := range problems {
		list.Problems = append(list.Problems, problem.Error())
	}
	conversations, err := h.history.List(ctx, lately)
	used := []string{h.config.Current().Model}
	for _, c := range conversations {
		used = append(used, c.Model)
	}
	list.Shortlist = model.Shortlist(list.Models, used)
	return list, err
}

func (h *signInHost) current() *attempt {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.latest
}

func (h *signInHost) stateOf(a *attempt) api.SignIn {
	h.mu.Lock()
	defer h.mu.Unlock()
	return a.state
}

func (h *signInHost) report(a *attempt, state api.SignIn) {
	h.mu.Lock()
	a.state = state
	h.mu.Unlock()
	h.changed(api.SettingsTopic)
}

// replace makes an attempt the latest, cancels the one before, and returns it.
func (h *signInHost) replace(a *attempt) (last *attempt) {
	h.mu.Lock()
	defer h.mu.Unlock()
	last, h.latest = h.latest, a
	last.cancel()
	return last
}

// end stops any sign-in, and forgets how it went.
func (h *signInHost) end() {
	<-h.replace(noAttempt()).done
	h.changed(api.SettingsTopic)
}

func (h *signInHost) start(_ context.Context, c *client, request api.SignInRequest) (api.SignIn, error) {
	life := c.life
	if c.role() == api.Panel {
		life = context.WithoutCancel(life)
	}
	ctx, cancel := h.clients.beginOwn(life)
	name, prompted := request.Provider, make(chan struct{})
	a := &attempt{cancel: cancel, done: make(chan struct{}), state: api.SignIn{Provider: name, Waiting: true, Progress: "Starting…"}}
	last := h.replace(a)
	go func() {
		defer close(a.done)
		defer cancel()
		<-last.done
		err := h.providers.SignIn(ctx, name, func(p signin.Prompt) {
			h.report(a, api.SignIn{Provider: name, Waiting: true, URL: p.URL, Code: p.Code, Progress: h.prompt(p, request.NoBrowser)})
			close(prompted)
		})
		h.report(a, h.outcome(ctx, name, c.role() == api.Panel, err))
	}()
	select {
	case <-prompted:
	case <-a.done:
	}
	return h.stateOf(a), nil
}

// prompt opens the page where it can, and says what the user is to do.
func (h *signInHost) prompt(p signin.Prompt, noBrowser bool) string {
	const grace = 500 * time.Millisecond
	where := "Open the link"
	if !noBrowser && h.box.Runner.Launch(proc.Cmd{Argv: []string{"xdg-open", p.URL}}, grace) == nil {
		where = "Go to your browser"
	}
	if p.Code != "" {
		return where + ", and enter the code " + p.Code + "."
	}
	return where + ", and finish signing in there."
}

// outcome ends a sign-in. A panel may be closed by now, so with adopt a first model is chosen for it.
func (h *signInHost) outcome(ctx context.Context, name string, adopt bool, err error) api.SignIn {
	state := api.SignIn{Provider: name}
	if errors.Is(err, context.Canceled) {
		state.Error = "the sign-in was cancelled"
		return state
	} else if err == nil {
		_, state.Models, err = h.providers.Login(ctx, name, "", nil)
	}
	if err == nil && adopt && len(state.Models) > 0 && h.config.Current().Model == "" {
		err = config.Set(h.dirs.ConfigFile(), "model", state.Models[0])
		h.changed(api.StatusTopic)
	}
	if err != nil {
		state.Error = err.Error()
	} else if state.Progress = "Signed in."; h.config.Current().Providers[name].Issuer != "" {
		state.Progress += " Answers count against your ChatGPT plan: " + model.PlanUsage
	}
	return state
}

func (h *signInHost) settings(context.Context) []api.Section {
	state := h.stateOf(h.current())
	if !state.Waiting && state.Error == "" {
		return nil
	}
	row := api.Row{Label: "Sign-in", Help: state.Provider + ": " + cmp.Or(state.Error, state.Progress), Page: "connect"}
	return []api.Section{{Title: "Assistant", Rows: []api.Row{row}}}
}

// probes has a line only for the sign-in that the model depends on.
func (h *signInHost) probes(api.Keys) []probe {
	cfg := h.config.Current()
	name, _, _ := strings.Cut(cfg.Model, "/")
	if cfg.Providers[name].Issuer == "" {
		return nil
	}
	return []probe{{"sign-in", api.Broken, "", func(ctx context.Context) (string, error) {
		who, err := h.providers.Accounts.Who(ctx, name)
		return strings.TrimSuffix(name+", as "+who, ", as "), err
	}}}
}
