package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/cli/term"
	"otomo/internal/config"
	"otomo/internal/daemon"
	"otomo/internal/mcp"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

func (a *app) mcpCommands() []*cobra.Command {
	cmd := command("mcp", "Serve the desktop to an MCP client, on stdio", 0, 0, func(ctx context.Context, _ []string) error {
		if term.Is(os.Stdin) {
			hint("This speaks MCP on stdin and stdout, for a client to start. `otomo mcp config CLIENT` shows how; Ctrl-D leaves.")
		}
		dir, _ := os.Getwd() // from a deleted folder, the daemon works in home
		return (&mcp.Bridge{Connect: a.dialMCP, Dir: dir}).Run(ctx, os.Stdin, os.Stdout)
	})
	cmd.Example = "  otomo mcp config claude\n  otomo mcp status"
	cmd.AddCommand(
		a.mcpConfigCommand(),
		a.mcpControl("status", "Say whether MCP is served, and to whom; exit 1 if not", api.GetMCP),
		a.mcpControl("start", "Serve MCP clients, also after a restart", api.StartMCP),
		a.mcpControl("stop", "Drop every MCP client, and serve none until the next start", api.StopMCP),
		a.mcpControl("restart", "Drop every MCP client, and listen afresh", api.RestartMCP),
		a.mcpControl("rotate", "Replace the HTTP token; clients with the old one are dropped", api.RotateMCPToken),
		a.mcpImportCommand(),
	)
	return []*cobra.Command{cmd}
}

func (a *app) dialMCP(ctx context.Context) (net.Conn, error) {
	if conn, err := mcp.Dial(a.dirs); err == nil {
		return conn, nil
	}
	l, err := a.connect(ctx, api.Script, nil)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	conn, err := mcp.Dial(a.dirs)
	if err != nil {
		return nil, fmt.Errorf("the running daemon does not serve MCP; `otomo stop` lets a new one start: %w", err)
	}
	return conn, nil
}

func (a *app) mcpControl(name, short string, method api.Method[api.None, api.MCPStatus]) *cobra.Command {
	return command(name, short, 0, 0, func(ctx context.Context, _ []string) error {
		status, err := call(ctx, a, method, api.None{})
		if err == nil {
			err = a.show(status, func() { printMCPStatus(status) })
		}
		switch {
		case err != nil:
			return err
		case method == api.RotateMCPToken:
			hint("The token is new. `otomo mcp config CLIENT --http` has it; stdio clients need nothing.")
		case status.Problem != "":
			return errors.New(status.Problem)
		case method == api.GetMCP && !status.Serving:
			return errReported
		}
		return nil
	})
}

func printMCPStatus(s api.MCPStatus) {
	switch {
	case !s.Serving:
		stdout.Println("MCP is stopped. `otomo mcp start` starts it.")
		return
	case s.Address == "":
		stdout.Println("MCP is served on stdio.")
	default:
		stdout.Printf("MCP is served on stdio and at %s.\n", s.Address)
	}
	if s.ReadOnly {
		stdout.Println("Clients may only read.")
	}
	for _, c := range s.Clients {
		stdout.Printf("  %s, over %s, since %s\n", c.Name, c.Transport, when(c.Since))
	}
}

func (a *app) mcpConfigCommand() *cobra.Command {
	var want api.MCPSetup
	var toClipboard bool
	cmd := command("config CLIENT", "Print the set-up for claude, codex, opencode, gemini or omp", 1, 1, func(ctx context.Context, args []string) error {
		want.Client = args[0]
		if toClipboard || want.HTTP && term.Is(os.Stdout) { // the token stays off the screen
			copied, err := call(ctx, a, api.CopyMCPSetup, want)
			if err != nil {
				return err
			}
			return a.show(copied, func() { stdout.Println(copied.Message) })
		}
		host, err := daemon.MCPHost(a.dirs, proc.NewRunner(os.Environ), a.localConfig())
		if err = cmp.Or(err, a.dirs.Create()); err != nil {
			return err
		}
		setup, err := host.Setup(want)
		if err != nil {
			return err
		}
		return a.show(setup, func() {
			content, use := setup.Text()
			stdout.Print(content)
			hint(use)
		})
	})
	cmd.Flags().BoolVar(&want.HTTP, "http", false, "connect by HTTP; this holds the token, so a terminal gets it on the clipboard")
	cmd.Flags().BoolVar(&toClipboard, "copy", false, "put it on the clipboard")
	cmd.ValidArgsFunction = nil
	for _, app := range mcp.Apps() {
		cmd.ValidArgs = append(cmd.ValidArgs, app.ID+"\t"+app.Title)
	}
	return cmd
}

func (a *app) mcpImportCommand() *cobra.Command {
	var dryRun bool
	cmd := command("import [FOLDER]", "Bring over the deny rules and disabled tools of MCP Server for Omarchy", 0, 1, func(_ context.Context, args []string) error {
		from, path := append(args, config.ImportDir(a.dirs.Config))[0], a.dirs.ConfigFile()
		cfg, err := config.Load(path)
		if errors.Is(err, os.ErrNotExist) {
			cfg, err = config.Default(), nil
		}
		if err != nil {
			return err
		}
		im, err := cfg.PlanImport(from)
		if err == nil && !dryRun {
			err = cmp.Or(a.dirs.Create(), config.Create(path), im.Apply(path, cfg))
		}
		if err != nil {
			return err
		}
		return a.show(im, func() { printImport(im, dryRun) })
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what would be added, and change nothing")
	return cmd
}

func printImport(im *config.Import, dryRun bool) {
	added := "Added to"
	if dryRun {
		added = "Would add to"
	}
	if len(im.Deny)+len(im.Disabled) == 0 {
		stdout.Println("No deny rule or disabled tool is left to import.")
	}
	list := func(heading string, items []string) {
		if len(items) > 0 {
			stdout.Println(heading)
		}
		for _, item := range items {
			stdout.Println(" ", text.Line(item, 300))
		}
	}
	list(added+" policy.deny:", im.Deny)
	list(added+" tools.disabled:", im.Disabled)
	list("Not brought over:", im.Left)
}
