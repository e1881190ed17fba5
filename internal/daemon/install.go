package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/clip/companion"
	"otomo/internal/desktop/hotkeys"
	"otomo/internal/desktop/onpath"
	"otomo/internal/kit/setup"
	"otomo/internal/sys/ledger"
)

func (d *daemon) installFeature() feature {
	return feature{
		methods: func(t methodTable) {
			handleGet(t, api.GetInstalled, func(ctx context.Context) (api.Installed, error) {
				return d.installed(ctx), nil
			})
			handle(t, api.Install, d.install)
		},
		settings: d.installSettings,
		probes: func(api.Keys) []probe {
			return []probe{
				{"hotkeys", api.Missing, "`otomo install hotkeys` adds them, and with --force takes their chords over", d.probeHotkeys},
				{"kit files", api.Missing, "`otomo install kit`", d.probeKitFiles},
				{"command", api.Missing, "`otomo install path`, or the button in the panel's Settings", func(context.Context) (string, error) {
					if path := d.commandPath(); path != "" {
						return path, nil
					}
					return "", errors.New("this otomo is not on your PATH")
				}},
			}
		},
	}
}

func (d *daemon) hotkeys() *hotkeys.Hotkeys {
	return hotkeys.New(ledger.New(d.dirs.Data), d.dirs.Home, d.box.Runner.Getenv)
}

func (d *daemon) commandPath() string { return onpath.Find(d.dirs.Home, d.box.Runner.Getenv("PATH")) }

func (d *daemon) installed(ctx context.Context) api.Installed {
	state := api.Installed{Hotkeys: []hotkeys.Key{}, Command: d.commandPath()}
	if keys, err := d.hotkeys().Keys(ctx); err != nil {
		state.HotkeysProblem = err.Error()
	} else {
		state.Hotkeys = keys
	}
	state.HotkeysInstalled = slices.ContainsFunc(state.Hotkeys, isInPlace)
	return state
}

func (d *daemon) install(ctx context.Context, _ *client, request api.InstallRequest) (result api.InstallResult, err error) {
	opts := ledger.Options{Remove: request.Remove, Force: request.Force}
	var plan *ledger.Plan
	apply := (*ledger.Plan).Apply
	switch request.What {
	case hotkeys.Name:
		plan, result.Hotkeys, err = d.hotkeys().Plan(ctx, opts)
		apply = func(plan *ledger.Plan) error { return d.hotkeys().Apply(ctx, plan, result.Hotkeys) }
	case onpath.Name:
		plan, err = onpath.Plan(ledger.New(d.dirs.Data), d.dirs.Home, d.box.Runner.Getenv("PATH"), opts)
	case companion.Name:
		plan, err = d.browsers().Plan(opts)
	default:
		err = fmt.Errorf("cannot install %q here; choose %s, %s or %s", request.What, hotkeys.Name, onpath.Name, companion.Name)
	}
	if err != nil {
		return result, err
	}
	// A button must say what it left undone. One browser's trouble does not hold up the others.
	if i := slices.IndexFunc(plan.Changes, func(c ledger.Change) bool { return c.Reason != "" }); i >= 0 {
		if err = fmt.Errorf("%s was left alone: %s", plan.Changes[i].Path, plan.Changes[i].Reason); request.What != companion.Name {
			return result, err
		}
	}
	defer d.changed(api.InstallTopic)
	result.Changes, result.Applied = plan.Changes, true
	return result, cmp.Or(apply(plan), err)
}

func describeKeys(keys []hotkeys.Key, matches func(hotkeys.Key) bool) string {
	var lines []string
	for _, key := range keys {
		if matches(key) {
			lines = append(lines, key.String())
		}
	}
	return strings.Join(lines, "; ")
}

func isFree(k hotkeys.Key) bool    { return k.State == hotkeys.Free }
func collides(k hotkeys.Key) bool  { return k.TakenBy != "" }
func isInPlace(k hotkeys.Key) bool { return k.State == hotkeys.Bound || k.State == hotkeys.Custom }

func (d *daemon) installSettings(ctx context.Context) []api.Section {
	state := d.installed(ctx)
	var rows []api.Row
	add := func(label, help, button, confirm string, request api.InstallRequest) {
		if help != "" {
			rows = append(rows, api.Row{Label: label, Help: strings.ReplaceAll(help, "; ", "\n"), Button: button, Confirm: confirm, Method: string(api.Install), Params: request})
		}
	}
	add("Hotkeys", describeKeys(state.Hotkeys, isInPlace), "Remove", "", api.InstallRequest{What: hotkeys.Name, Remove: true})
	add("Add hotkeys", describeKeys(state.Hotkeys, isFree), "Install", "", api.InstallRequest{What: hotkeys.Name})
	add("Chords in use", describeKeys(state.Hotkeys, collides), "Take over",
		"Give every Otomo hotkey its default chord, in place of what has it now?", api.InstallRequest{What: hotkeys.Name, Force: true})
	// A release's own binary may lie where the link would.
	switch _, err := os.Readlink(state.Command); {
	case state.Command == "":
		add("Terminal command", "Link otomo into ~/.local/bin", "Install", "", api.InstallRequest{What: onpath.Name})
	case state.Command == onpath.Dir(d.dirs.Home)+"/otomo" && err == nil:
		add("Terminal command", "otomo is in ~/.local/bin", "Remove", "", api.InstallRequest{What: onpath.Name, Remove: true})
	}
	kit, err := d.probeKitFiles(ctx)
	if err != nil {
		kit = err.Error() + ": run `otomo install kit` in a terminal"
	}
	return []api.Section{
		{Title: "Hotkeys and terminal", Rows: rows},
		{Title: "Coding agents", Rows: []api.Row{{Label: "The kit", Help: "It is " + kit}}},
	}
}

func (d *daemon) probeHotkeys(ctx context.Context) (string, error) {
	state := d.installed(ctx)
	if !state.HotkeysInstalled {
		return "", errors.New(cmp.Or(state.HotkeysProblem, "not installed"))
	}
	if clashes := describeKeys(state.Hotkeys, collides); clashes != "" {
		return "", errors.New(clashes)
	}
	if missing := describeKeys(state.Hotkeys, isFree); missing != "" {
		return "", errors.New("not yet added: " + missing)
	}
	return describeKeys(state.Hotkeys, isInPlace), nil
}

func (d *daemon) probeKitFiles(context.Context) (string, error) {
	binary, err := onpath.Binary(d.dirs.Home, d.box.Runner.Getenv("PATH"))
	if err != nil {
		return "", err
	}
	installed, outdated, err := setup.Machine{Home: d.dirs.Home, Runner: d.box.Runner, Ledger: ledger.New(d.dirs.Data), Binary: binary}.Outdated()
	switch {
	case err != nil:
		return "", err
	case len(installed) == 0:
		return "", errors.New("not installed for any coding agent")
	case len(outdated) > 0:
		return "", errors.New("missing or out of date for " + strings.Join(outdated, ", "))
	}
	return "up to date for " + strings.Join(installed, ", "), nil
}
