package daemon

import (
	"context"
	"errors"
	"strings"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/tools/lookup"
	"otomo/internal/tools/lookup/search"
)

func (d *daemon) webFeature() feature {
	lookup.Register(d.box, d.search)
	return feature{
		methods:  func(t methodTable) { handle(t, api.SetSearchKey, d.setSearchKey) },
		settings: d.webSettings,
		probes: func(keys api.Keys) []probe {
			return []probe{{"web search", api.Missing, "until then questions go to the browser; docs/web.md has the choices", func(ctx context.Context) (string, error) {
				return d.search.Check(ctx, keys.Keys)
			}}}
		},
	}
}

func (d *daemon) webSettings(context.Context) []api.Section {
	now := "Now none, so questions go to the browser."
	if engine, err := d.search.Engine(""); err == nil {
		now = "Now " + engine.Name + "."
	} else if !errors.Is(err, search.ErrNone) {
		now = err.Error()
	}
	return []api.Section{{Title: "Web", Rows: []api.Row{
		{Label: "Search engine", Key: "web.search", Options: config.SearchEngines(), Help: now},
		{Label: "SearXNG address", Key: "web.searxng_url"},
		{Label: "Brave Search key", Page: "search-key"},
		{Label: "Model for hosted search", Key: "web.search_model", Help: "As provider/model. Empty means the one that asks."},
		{Label: "Questions for the browser", Key: "web.handoff", Options: config.HandoffSites()},
	}}}
}

func (d *daemon) setSearchKey(ctx context.Context, _ *client, k api.SearchKey) (api.Message, error) {
	defer d.changed(api.SettingsTopic)
	if strings.TrimSpace(k.Key) == "" {
		err := d.keys.Delete(ctx, search.BraveKey)
		if err == nil && d.config.Current().Web.Search == config.Brave {
			err = config.Set(d.dirs.ConfigFile(), "web.search", config.AutoSearch)
		}
		return api.Message{Message: "Brave's key is erased."}, err
	}
	storedIn, err := d.search.UseBraveKey(ctx, k.Key)
	if err != nil {
		return api.Message{}, err
	}
	return api.Message{Message: "Brave now answers searches. Its key is in " + storedIn + "."}, config.Set(d.dirs.ConfigFile(), "web.search", config.Brave)
}
