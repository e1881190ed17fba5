package cli

import (
	"context"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/sys/text"
)

func (a *app) packCommand() *cobra.Command {
	list := command("list", "List the packs and your MCP servers, and what each lacks", 0, 0, func(ctx context.Context, _ []string) error {
		all, err := call(ctx, a, api.ListPacks, api.None{})
		if err != nil {
			return err
		}
		return showList(a, all, "", func(p api.Pack) []string {
			switch {
			case !p.On:
				return []string{p.ID, "off", p.About}
			case p.Ready:
				return []string{p.ID, "ready", p.Status}
			}
			return []string{p.ID, "not ready", p.Status + "; " + p.Hint}
		})
	})
	names := complete(a, api.ListPacks, api.None{}, func(p api.Pack) string { return p.ID + "\t" + p.About })
	tools := command("tools NAME", "List the tools of a pack, or start an MCP server and list its own", 1, 1, func(ctx context.Context, args []string) error {
		all, err := call(ctx, a, api.ListPackTools, api.Named{ID: args[0]})
		if err != nil {
			return err
		}
		return showList(a, all, "It has no tools.", func(t api.Tool) []string { return []string{t.Name, text.Cut(t.Description, 100)} })
	})
	tools.ValidArgsFunction = names
	return family("pack", "Check and switch the personal apps, and your own MCP servers",
		append([]*cobra.Command{list, tools}, a.switches("a pack or an MCP server", api.SwitchPack, names)...)...)
}
