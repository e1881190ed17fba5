package daemon

import (
	"context"
	"log/slog"
	"path/filepath"
	"time"

	"otomo"
	"otomo/internal/api"
	"otomo/internal/desktop/apps"
	"otomo/internal/panel/release"
	"otomo/internal/sys/alarm"
	"otomo/internal/sys/await"
)

func (d *daemon) releaseFeature() feature {
	d.releases = &release.Checker{Config: d.config, Public: d.search.Public, File: filepath.Join(d.dirs.State, "release.json"), Version: otomo.Version()}
	saved := await.NewSignal()
	return feature{
		methods: d.releaseMethods,
		saved:   func() { saved.Raise() },
		run: func(ctx context.Context) {
			for ctx.Err() == nil {
				next, err := d.releases.Check(ctx, time.Now())
				if !next.IsZero() {
					d.changed(api.StatusTopic)
					d.changed(api.SettingsTopic)
				}
				if err != nil && ctx.Err() == nil {
					slog.Warn("checking for a release", "error", err)
				}
				alarm.Sleep(ctx, next, saved)
			}
		},
		settings: func(context.Context) []api.Section {
			status, err := d.releases.Status()
			if err != nil {
				status = err.Error()
			}
			return []api.Section{{Title: "Updates", Rows: []api.Row{{Label: "Release address", Key: "release.url", Help: "Checked daily, never installed. Now: " + status + "."}}}}
		},
		probes: func(api.Keys) []probe {
			return []probe{{"releases", api.Missing, "check release.url; it is asked again a day later", func(context.Context) (string, error) { return d.releases.Status() }}}
		},
	}
}

func (d *daemon) releaseMethods(t methodTable) {
	handleIntent(t, api.OpenRelease, func(context.Context, api.None) error {
		page, err := d.releases.Page()
		if err != nil {
			return err
		}
		return apps.Browse(d.box.Runner, page)
	})
	handleIntent(t, api.DismissRelease, func(_ context.Context, version api.Named) error {
		defer d.changed(api.StatusTopic)
		return d.releases.Dismiss(version.ID)
	})
}
