package daemon

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
	"otomo/internal/tools/packs"
	"otomo/internal/tools/servers"
)

// A packsHost serves the packs, and beside them the user's MCP servers.
type packsHost struct {
	*daemon
	packs   []*packs.Pack
	servers *servers.Set
}

func (d *daemon) packsFeature() feature {
	h := packsHost{d, packs.Register(d.box), d.shelveServers()}
	return feature{
		methods: func(t methodTable) {
			handle(t, api.ListPacks, h.list)
			handleIntent(t, api.SwitchPack, h.turn)
			handle(t, api.ListPackTools, h.tools)
		},
		run: func(ctx context.Context) {
			<-ctx.Done()
			h.servers.Close()
		},
		saved: h.servers.Saved,
		settings: func(context.Context) []api.Section {
			return []api.Section{{Title: "Assistant", Rows: []api.Row{{Label: "Packs and MCP servers", Page: "packs"}}}}
		},
		probes: func(api.Keys) []probe { return append(h.packProbes(), h.serverProbes()...) },
	}
}

func (h packsHost) list(ctx context.Context, _ *client, _ api.None) ([]api.Pack, error) {
	cfg := h.config.Current()
	list := make([]api.Pack, len(h.packs))
	var wg sync.WaitGroup
	for i, p := range h.packs {
		wg.Go(func() { list[i] = describePack(ctx, cfg, p) })
	}
	wg.Wait()
	for _, name := range slices.Sorted(maps.Keys(cfg.MCPServers)) {
		list = append(list, h.describeServer(name, cfg.MCPServers[name]))
	}
	return list, nil
}

func describePack(ctx context.Context, cfg *config.Config, p *packs.Pack) api.Pack {
	shown := api.Pack{ID: p.ID, Title: p.Title, About: p.About, On: p.On(cfg), Status: "off"}
	if !shown.On {
		return shown
	}
	var err error
	if shown.Status, err = p.Check(ctx, cfg); err != nil {
		shown.Status, shown.Hint = err.Error(), p.Hint
	}
	shown.Ready = err == nil
	for _, row := range p.Settings {
		value, _ := cfg.Get(row.Key) // the pack names its own keys
		shown.Settings = append(shown.Settings, api.SettingsRow{Row: row, Control: "field", Value: fmt.Sprint(value)})
	}
	return shown
}

// find returns a pack, or else the name of a server.
func (h packsHost) find(id string) (_ *packs.Pack, server string, _ error) {
	var ids []string
	for _, p := range h.packs {
		if ids = append(ids, p.ID); strings.EqualFold(id, p.ID) || strings.EqualFold(id, string(p.Family)) {
			return p, "", nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(h.config.Current().MCPServers)) {
		if ids = append(ids, string(servers.Family(name))); id == name || id == string(servers.Family(name)) {
			return nil, name, nil
		}
	}
	return nil, "", fmt.Errorf("there is no pack or MCP server %q, only %s", text.Cut(id, 80), strings.Join(ids, ", "))
}

func (h packsHost) turn(_ context.Context, s api.Toggle) error {
	defer h.changed(api.SettingsTopic)
	switch pack, server, err := h.find(s.ID); {
	case err != nil:
		return err
	case pack != nil:
		return config.Set(h.dirs.ConfigFile(), "packs."+pack.ID, strconv.FormatBool(s.On))
	default:
		return config.Set(h.dirs.ConfigFile(), "mcp_servers."+server+".disabled", strconv.FormatBool(!s.On))
	}
}

func (h packsHost) tools(ctx context.Context, c *client, id api.Named) (list []api.Tool, _ error) {
	ctx, end := h.clients.begin(ctx, c)
	defer end()
	pack, server, err := h.find(id.ID)
	var offer servers.Offer
	if pack != nil {
		offer.Tools = slices.DeleteFunc(slices.Clone(h.box.All()), func(t *tools.Tool) bool { return t.Family != pack.Family })
	} else if err == nil {
		offer, err = h.servers.Check(ctx, server)
	}
	for _, t := range offer.Tools {
		list = append(list, describeTool(t))
	}
	return list, err
}

func (h packsHost) packProbes() (probes []probe) {
	cfg := h.config.Current()
	for _, p := range h.packs {
		if p.On(cfg) {
			look := func(ctx context.Context) (string, error) { return p.Check(ctx, cfg) }
			probes = append(probes, probe{p.ID + " pack", api.Missing, p.Hint + "; or `otomo pack disable " + p.ID + "`", look})
		}
	}
	return probes
}
