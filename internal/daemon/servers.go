package daemon

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/sys/text"
	"otomo/internal/tools/servers"
)

// shelveServers gives the toolbox the user's MCP servers, and their credentials to erase.
func (d *daemon) shelveServers() *servers.Set {
	keys := d.box.Keys
	d.box.Keys = func() []string { return slices.Concat(keys(), d.config.Current().MCPServers.Secrets()) }
	return servers.Register(d.box, func() []string { return WithoutKeys(d.session.Environ(), d.config.Current()) })
}

func serverHint(name string) string { return "see [mcp_servers." + name + "] in config.toml" }

// describeServer starts nothing.
func (h packsHost) describeServer(name string, s config.MCPServer) api.Pack {
	shown := api.Pack{
		ID: string(servers.Family(name)), Title: name, About: cmp.Or(text.Line(s.Description, 200), "Your MCP server"),
		Server: true, On: !s.Disabled, Status: "off",
	}
	switch offer, err := h.servers.Last(name); {
	case s.Disabled:
	case err != nil:
		shown.Status, shown.Hint = err.Error(), serverHint(name)
	case offer.Tools == nil:
		shown.Ready, shown.Status = true, "starts when it is first used"
	default:
		shown.Ready, shown.Status = true, describeOffer(offer)
	}
	return shown
}

func describeOffer(offer servers.Offer) string {
	status := text.Count(len(offer.Tools), "tool")
	if len(offer.LeftOut) > 0 {
		status += "; too many or too large, and left out: " + text.Cut(strings.Join(offer.LeftOut, ", "), 200)
	}
	return status
}

// serverProbes start nothing, since a server may download and run anything, and take minutes.
func (h packsHost) serverProbes() (probes []probe) {
	all := h.config.Current().MCPServers
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !all[name].Disabled {
			probes = append(probes, probe{name + " MCP server", api.Broken, serverHint(name), func(context.Context) (string, error) {
				offer, err := h.servers.Last(name)
				if offer.Tools == nil {
					return "not started yet; `otomo pack tools " + name + "` tries it", err
				}
				return describeOffer(offer), err
			}})
		}
	}
	return probes
}
