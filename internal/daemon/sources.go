package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/digest/source"
	"otomo/internal/digest/source/calendar"
	"otomo/internal/digest/source/connector"
	"otomo/internal/digest/source/feed"
	"otomo/internal/digest/source/github"
	"otomo/internal/digest/source/system"
	"otomo/internal/sys/alarm"
	"otomo/internal/sys/fspath"
	"otomo/internal/sys/keys"
	"otomo/internal/sys/ledger"
	"otomo/internal/sys/web"
)

func (d *daemon) sourcesFeature() feature {
	runner, public := d.box.Runner, web.NewPublic()
	shelf := &connector.Shelf{Dir: filepath.Join(d.dirs.Data, "connectors"), Runner: runner, Public: public, Timeout: connector.Timeout}
	machine := system.Machine{
		Runner: runner, Config: func() config.Sources { return d.config.Current().Sources },
		SessionBus: d.session.DialBus, SystemBus: d.session.DialSystemBus,
		Disks: []string{"/", d.dirs.Home}, Statfs: unix.Statfs, Cores: system.CoreFolder,
	}
	hub := source.New(source.Deps{
		DB: d.db, Digest: d.digest, Home: d.dirs.Home, Now: alarm.Clock(),
		Keys: keys.New(d.session.Bus, filepath.Join(d.dirs.Data, "source-keys.json")),
		Sources: func() []source.Source {
			return slices.Concat(machine.Sources(), []source.Source{github.New(runner), feed.New(public), calendar.New(public)}, shelf.Sources())
		},
		Changed: func() { d.changed(api.SourcesTopic) }, Worked: d.clients.changed.Raise,
	})
	known := d.box.Keys
	d.box.Keys = func() []string { return slices.Concat(known(), hub.Secrets()) }
	return feature{
		methods:  func(t methodTable) { d.sourceMethods(t, hub, shelf) },
		run:      hub.Run,
		saved:    hub.Saved,
		settings: sourceSettings,
		probes: func(api.Keys) []probe {
			return []probe{{"sources", api.Missing, "`otomo source check NAME` tries one again", func(ctx context.Context) (string, error) { return probeSources(ctx, hub) }}}
		},
	}
}

func (d *daemon) sourceMethods(t methodTable, hub *source.Hub, shelf *connector.Shelf) {
	handleGet(t, api.ListSources, hub.List)
	handlePlain(t, api.GetSource, hub.Get)
	handleSlow(t, &d.clients, api.CheckSource, hub.Check)
	handleSlow(t, &d.clients, api.SyncSource, hub.Sync)
	handlePlain(t, api.SwitchSource, hub.Switch)
	handlePlain(t, api.SetSourceField, hub.Set)
	handlePlain(t, api.AddSourceAddress, hub.Add)
	handlePlain(t, api.DropSourceAddress, hub.Drop)

	handlePlain(t, api.BuildConnector, d.buildConnector)
	handleSlow(t, &d.clients, api.ValidateConnector, func(ctx context.Context, folder api.ConnectorFolder) (api.ConnectorReport, error) {
		return shelf.Validate(ctx, hub, folder)
	})
	handlePlain(t, api.DeleteConnector, hub.Delete)
	handleGet(t, api.GetConnectorSkill, func(context.Context) (skill api.ConnectorSkill, err error) {
		skill.Installed, err = connector.SkillInstalled(ledger.New(d.dirs.Data))
		return skill, err
	})
	handlePlain(t, api.SetConnectorSkill, d.setConnectorSkill)
}

func (d *daemon) buildConnector(ctx context.Context, wish api.ConnectorWish) (api.Handoff, error) {
	self, err := os.Executable()
	if err != nil {
		return api.Handoff{}, err
	}
	prompt, err := connector.Prompt(self, wish.Text)
	if err != nil {
		return api.Handoff{}, err
	}
	return d.digest.OfferTask(ctx, prompt)
}

func (d *daemon) setConnectorSkill(_ context.Context, want api.ConnectorSkill) (api.Message, error) {
	plan, err := connector.PlanSkill(ledger.New(d.dirs.Data), d.dirs.Home, !want.Installed)
	if err == nil {
		err = plan.Apply()
	}
	if err != nil {
		return api.Message{}, err
	}
	d.changed(api.SourcesTopic)
	var folders []string
	for _, c := range plan.Changes {
		if c.Reason != "" {
			err = errors.Join(err, fmt.Errorf("%s was left alone: %s", c.Path, c.Reason))
		}
		folders = append(folders, fspath.Short(d.dirs.Home, filepath.Dir(filepath.Dir(c.Path))))
	}
	if !want.Installed {
		return api.Message{Message: "The skill is removed."}, err
	}
	return api.Message{Message: "The skill is in " + strings.Join(folders, ", ") + "."}, err
}

func sourceSettings(context.Context) []api.Section {
	return []api.Section{{Title: "Digest", Rows: []api.Row{{Label: "Sources", Help: "This machine, GitHub, feeds, calendars and connectors.", Page: "sources"}}}}
}

func probeSources(ctx context.Context, hub *source.Hub) (string, error) {
	all, err := hub.List(ctx)
	var on, failed []string
	for _, s := range all {
		if s.Health == api.SourceFailed {
			failed = append(failed, s.Name+": "+s.Status)
		} else if s.Health != api.SourceOff {
			on = append(on, s.Name)
		}
	}
	switch {
	case len(failed) > 0:
		return "", errors.New(strings.Join(failed, "; "))
	case len(on) == 0:
		return "all are off", err
	}
	return strings.Join(on, ", "), nil
}
