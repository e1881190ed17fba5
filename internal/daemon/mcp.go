package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/desktop/onpath"
	"otomo/internal/desktop/screen"
	"otomo/internal/mcp"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
	"otomo/internal/sys/xdg"
)

func (d *daemon) mcpFeature() feature {
	server := mcp.New(mcp.Deps{
		Dirs: d.dirs, Box: d.box, Commands: d.commands, Omarchy: d.omarchy, Hypr: d.hypr,
		Desktop: approver{cards: &d.cards}, Changed: func() { d.changed(api.MCPTopic) }, Worked: d.clients.changed.Raise,
		Begin: d.clients.beginOwn,
	})
	keys := d.box.Keys
	d.box.Keys = func() []string { return slices.Concat(keys(), server.Secrets()) }
	// Before the API answers, since a bridge takes that for the sign to connect.
	socket, socketErr := listen(mcp.Socket(d.dirs))
	if socketErr != nil {
		slog.Warn("MCP is not served over stdio", "error", socketErr)
	}
	return feature{
		methods: func(t methodTable) { d.mcpMethods(t, server) },
		run:     func(ctx context.Context) { server.Run(ctx, socket) },
		saved:   server.Saved,
		needed: func() bool {
			status := server.Status()
			return status.Address != "" || len(status.Clients) > 0
		},
		probes:   func(api.Keys) []probe { return d.mcpProbes(server, socketErr) },
		settings: mcpSettings,
	}
}

func mcpSettings(context.Context) []api.Section {
	rows := []api.Row{
		{Label: "Read-only", Help: "Other agents may look, and change nothing", Key: "mcp.read_only"},
		{Label: "Ask inside the client", Help: "Where it can show a form; else approvals come here", Key: "mcp.ask_in_client"},
		{Label: "Listen for HTTP", Help: "On 127.0.0.1 only; stdio clients work without it", Key: "mcp.http"},
		{Label: "Port", Key: "server.port"},
		{Label: "HTTP token", Button: "Replace", Method: string(api.RotateMCPToken), Confirm: "Every HTTP client will need its set-up again."},
	}
	for _, app := range mcp.Apps() {
		rows = append(rows, api.Row{
			Label: app.Title + " over HTTP", Button: "Copy set-up", Method: string(api.CopyMCPSetup), Params: api.MCPSetup{Client: app.ID, HTTP: true},
		})
	}
	return []api.Section{{Title: "MCP", Rows: rows}}
}

func (d *daemon) mcpMethods(t methodTable, server *mcp.Server) {
	for method, act := range map[api.Method[api.None, api.MCPStatus]]func() error{
		api.GetMCP: func() error { return nil }, api.StartMCP: server.Start, api.StopMCP: server.Stop,
		api.RestartMCP: server.Restart, api.RotateMCPToken: server.Rotate,
	} {
		handleGet(t, method, func(context.Context) (api.MCPStatus, error) {
			err := act()
			return server.Status(), err
		})
	}
	handle(t, api.CopyMCPSetup, d.copyMCPSetup)
}

// MCPHost describes this machine for a client's set-up.
func MCPHost(dirs xdg.Dirs, runner *proc.Runner, cfg *config.Config) (mcp.Host, error) {
	// The name on the path outlasts an update, which this very file may not.
	program, err := runner.Find("otomo")
	if err != nil {
		program, err = onpath.Binary(dirs.Home, "")
	}
	return mcp.Host{Dirs: dirs, Program: program, Getenv: runner.Getenv, Port: cfg.Server.Port}, err
}

func (d *daemon) copyMCPSetup(ctx context.Context, _ *client, want api.MCPSetup) (api.MCPCopied, error) {
	host, err := MCPHost(d.dirs, d.box.Runner, d.config.Current())
	if err != nil {
		return api.MCPCopied{}, err
	}
	setup, err := host.Setup(want)
	if err != nil {
		return api.MCPCopied{}, err
	}
	content, use := setup.Text()
	if clipboard := screen.New(d.box.Runner); want.HTTP {
		err = clipboard.CopySecret(ctx, content)
	} else {
		err = clipboard.Copy(ctx, screen.PlainText, []byte(content))
	}
	return api.MCPCopied{Message: "The set-up for " + setup.Client + " is on the clipboard. " + use}, err
}

func (d *daemon) mcpProbes(server *mcp.Server, socketErr error) []probe {
	probes := []probe{{"mcp", api.Missing, "", func(context.Context) (string, error) {
		switch status := server.Status(); {
		case socketErr != nil:
			return "", socketErr
		case status.Problem != "":
			return "", errors.New(status.Problem)
		case !status.Serving:
			return "stopped; `otomo mcp start` starts it", nil
		case status.Address == "":
			return "serving on stdio", nil
		default:
			return "serving on stdio and at " + status.Address, nil
		}
	}}}
	im, err := d.config.Current().PlanImport(config.ImportDir(d.dirs.Config))
	if errors.Is(err, config.ErrNothingToImport) {
		return probes
	}
	return append(probes, probe{"mcp import", api.Missing, "`otomo mcp import` brings them over", func(context.Context) (string, error) {
		if err == nil && len(im.Deny)+len(im.Disabled) > 0 {
			err = fmt.Errorf("%s has %s and %s that are not in force here",
				im.From, text.Count(len(im.Deny), "deny rule"), text.Count(len(im.Disabled), "disabled tool"))
		}
		return "nothing is left to import", err
	}})
}
