package daemon

import (
	"context"
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/assistant"
	"otomo/internal/assistant/history"
	"otomo/internal/config"
	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/notify"
	"otomo/internal/desktop/omarchy"
	"otomo/internal/desktop/screen"
	"otomo/internal/desktop/session"
	"otomo/internal/gate"
	"otomo/internal/gate/activity"
	"otomo/internal/gate/paths"
	"otomo/internal/gate/undo"
	"otomo/internal/memory"
	"otomo/internal/model"
	"otomo/internal/panel/release"
	"otomo/internal/store"
	"otomo/internal/sys/keys"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/web"
	"otomo/internal/sys/xdg"
	"otomo/internal/tools"
	"otomo/internal/tools/capture"
	"otomo/internal/tools/commands"
	"otomo/internal/tools/facts"
	"otomo/internal/tools/files"
	"otomo/internal/tools/lookup/search"
	"otomo/internal/tools/runshell"
	"otomo/internal/tools/windows"
	"otomo/internal/voice"
)

// parts are the long-lived pieces of a daemon. Making them opens the config and
// the database, and nothing else: the desktop is first touched when it is needed.
type parts struct {
	dirs     xdg.Dirs
	config   *config.File
	db       *store.DB
	activity *activity.Log
	// setAside is the damaged database that db has just replaced, if any.
	setAside string
	keys     *keys.Store

	session  *session.Session
	hypr     *hypr.Client
	omarchy  *omarchy.Omarchy
	notifier *notify.Notifier

	box       *tools.Box
	desk      *windows.Desk
	hands     *capture.Hands
	commands  *commands.Commands
	providers *model.Providers
	search    *search.Service
	history   *history.Store
	memory    *memory.Store
	assistant *assistant.Assistant
	suggester *assistant.Suggester
	// releases is set by its feature, for the panel.
	releases *release.Checker
	// voice is set by its feature, for those that come after it.
	voice *voice.Service
}

func assemble(ctx context.Context, opts Options) (p *parts, err error) {
	p = &parts{dirs: opts.Dirs, session: session.New(opts.Environ)}
	if p.config, err = config.Open(p.dirs.ConfigFile()); err != nil {
		return nil, err
	}
	if p.db, p.setAside, err = store.OpenOrReplace(ctx, p.dirs.Database()); err != nil {
		return nil, p.explain(err)
	}
	p.activity = activity.New(p.dirs.State, func() config.Log { return p.config.Current().Log })
	p.history = history.New(p.db)
	p.memory = memory.New(p.db, p.purge)
	ownEnv := proc.NewRunner(func() []string { return opts.Environ }).Getenv
	p.keys = keys.New(p.session.Bus, p.dirs.KeyFile())
	p.providers = model.NewProviders(p.config, p.keys, ownEnv)
	p.search = &search.Service{Config: p.config, Providers: p.providers, Keys: p.keys, Public: web.NewPublic()}

	runner := proc.NewRunner(func() []string { return WithoutKeys(p.session.Environ(), p.config.Current()) })
	p.hypr, p.omarchy = hypr.New(proc.NewRunner(p.session.Environ).Getenv), omarchy.New(runner)
	p.notifier = notify.New(p.session.Bus, runner)
	catalog, guard := apps.New(runner), paths.NewGuard(p.dirs)

	p.box = tools.NewBox(tools.Deps{
		Config:  p.config,
		Gate:    gate.New(p.config, p.db, p.activity, guard, p.locked),
		Guard:   guard,
		Journal: undo.NewJournal(p.db),
		Runner:  runner,
		Keys:    p.providers.Keys,
	})
	p.activity.Keys = func() []string { return p.box.Keys() } // to which features add theirs
	p.desk = windows.NewDesk(p.box, p.hypr, catalog)
	p.commands = commands.Register(p.box, p.omarchy, p.desk)
	windows.Register(p.box, p.desk)
	p.hands = capture.Register(p.box, p.hypr, catalog, screen.New(runner), p.desk)
	files.Register(p.box)
	runshell.Register(p.box, p.commands.Judge)
	facts.Register(p.box, p.memory)

	p.suggester = &assistant.Suggester{Omarchy: p.omarchy, Apps: catalog, Hypr: p.hypr}
	p.assistant = assistant.New(assistant.Deps{
		Box: p.box, Providers: p.providers, History: p.history, Memory: p.memory,
		Desktop: assistant.Glance(p.hypr, p.session.Bus),
	})
	return p, nil
}

func (p *parts) close() {
	p.session.Close()
	p.db.Close()
}

// WithoutKeys returns an environment without the providers' keys.
func WithoutKeys(environ []string, cfg *config.Config) []string {
	names := cfg.KeyVariables()
	return slices.DeleteFunc(slices.Clone(environ), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(names, name)
	})
}

// locked asks the compositor, or without one the shell. With neither there is no screen to lock.
func (p *parts) locked(ctx context.Context) bool {
	if locked, err := p.hypr.Locked(ctx); err == nil {
		return locked
	}
	return p.omarchy.Locked(ctx)
}

// purge erases a forgotten fact from wherever else it may be.
func (p *parts) purge(ctx context.Context, fact api.Fact) error {
	if err := p.box.Journal.Purge(ctx, fact.Turn, fact.Text); err != nil {
		return err
	}
	if err := p.history.Purge(ctx, fact); err != nil {
		return err
	}
	// The log cuts arguments short, so the fact's start is what it would hold.
	start := strings.ToLower(string([]rune(fact.Text)[:min(len([]rune(fact.Text)), 40)]))
	return p.activity.Purge(func(e activity.Entry) bool {
		return fact.Turn != "" && e.Turn == fact.Turn || strings.Contains(strings.ToLower(e.Target+" "+strings.Join(e.Args, " ")), start)
	})
}
