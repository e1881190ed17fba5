package daemon

import (
	"context"
	"errors"
	"strings"

	"otomo/internal/api"
	"otomo/internal/assistant/acp"
	"otomo/internal/desktop/herdr"
	"otomo/internal/mcp"
	"otomo/internal/tools/runshell"
)

func (d *daemon) harnessFeature() feature {
	// The folder lies beside Otomo's own, which are hidden from the agents.
	pool := acp.NewPool(d.box, d.dirs.Agents(), mcp.Lend)
	d.providers.Harnesses = pool
	d.assistant.Harnesses, d.assistant.Review = pool, runshell.NewReviewer(d.box, d.commands.Judge)
	h := &herdrHost{daemon: d, herdr: herdr.New(d.box.Runner), pool: pool}
	return feature{
		methods: h.methods,
		run: func(ctx context.Context) {
			d.assistant.EraseOrphans(ctx)
			pool.Close()
			h.dropBriefs()
		},
		settings: func(context.Context) []api.Section { return harnessSettings(pool, h.herdr) },
		probes: func(api.Keys) []probe {
			return []probe{
				{"harnesses", api.Missing, "to answer with one, install codex-acp, opencode, claude-agent-acp or gemini", func(context.Context) (string, error) {
					var names []string
					for _, installed := range pool.Installed() {
						names = append(names, installed.Name)
					}
					if names == nil {
						return "", errors.New("no coding agent that speaks ACP is installed")
					}
					return strings.Join(names, ", "), nil
				}},
				{"herdr", api.Missing, "Continue in Herdr needs it: https://herdr.dev", func(context.Context) (string, error) { return d.box.Runner.Find("herdr") }},
			}
		},
	}
}

func harnessSettings(pool *acp.Pool, client *herdr.Client) []api.Section {
	section := api.Section{Title: "Coding agents"}
	if len(pool.Installed()) > 0 {
		section.Rows = []api.Row{
			{Label: "Lend tools that read", Key: "harness.lend_tools", Help: "To an agent that answers here, such as codex/default"},
			{Label: "Seconds to stay running", Key: "harness.keep_warm_s", Help: "After an answer, so that the next begins at once"},
		}
	}
	if client.Installed() {
		section.Rows = append(section.Rows, api.Row{Label: "Agent in Herdr", Key: "harness.herdr_agent", Help: "Who gets a transcript. Empty means Omarchy's default agent."})
	}
	return []api.Section{section}
}
