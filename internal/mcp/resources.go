package mcp

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/api"
	"otomo/internal/gate"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
	"otomo/internal/tools/commands"
)

const (
	commandsURI    = "omarchy://commands"
	targetsURI     = "omarchy://shell/targets"
	stateURI       = "omarchy://desktop/state"
	statusURI      = "omarchy://system/status"
	permissionsURI = "omarchy://permissions"

	targetsTool = "omarchy_shell_targets"
	jsonType    = "application/json"
)

// A resource shows what a tool would, and is as open or closed as that tool.
type resource struct {
	// uri is a template if it ends in a {variable}.
	uri, name, description string
	tool                   string
	// data makes the content. Without it the tool does, given the variable as its target.
	data func(ctx context.Context, c *gate.Caller, value string) (any, error)
	// values lists what the variable may be.
	values func(context.Context) ([]string, error)
}

func (s *Server) resources() []resource {
	const search = "omarchy_search_commands"
	return []resource{
		{commandsURI, "commands", "Every Omarchy command, and whether it runs, asks or is refused.", search, s.groupData, nil},
		{targetsURI, "shell_targets", "The shell's IPC targets, with every method's signature.", targetsTool, nil, nil},
		{stateURI, "desktop_state", "Monitors, workspaces, windows and focus.", "omarchy_desktop_state", nil, nil},
		{statusURI, "system_status", "CPU, memory, battery, network, theme, wallpaper, idle, font and monitors.", "omarchy_system_status", nil, nil},
		{permissionsURI, "permissions", "The user's rules, and what they have granted to this client.", "", s.permissions, nil},
		{"omarchy://command/{route}", "command", "One command, such as theme%20set.", search, s.commandData, s.routes},
		{"omarchy://commands/{group}", "command_group", "The commands of one group, such as theme.", search, s.groupData, s.groups},
		{"omarchy://shell/target/{name}", "shell_target", "One IPC target's methods.", targetsTool, nil, s.targets},
	}
}

func (s *Server) addResource(server *sdk.Server, r resource) {
	prefix, _, isTemplate := strings.Cut(r.uri, "{")
	read := func(ctx context.Context, req *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		value, err := url.PathUnescape(strings.TrimPrefix(req.Params.URI, prefix))
		if err != nil || isTemplate && value == "" {
			return nil, sdk.ResourceNotFoundError(req.Params.URI)
		}
		reply, err := s.work(ctx, func(ctx context.Context) *tools.Reply { return s.read(ctx, r, req.Params.URI, value) })
		if err != nil {
			return nil, err
		}
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: string(reply.JSON)}}}, nil
	}
	if isTemplate {
		server.AddResourceTemplate(&sdk.ResourceTemplate{URITemplate: r.uri, Name: r.name, Description: r.description, MIMEType: jsonType}, read)
	} else {
		server.AddResource(&sdk.Resource{URI: r.uri, Name: r.name, Description: r.description, MIMEType: jsonType}, read)
	}
}

// read goes through the toolbox, so that it is judged, logged, labelled and redacted as a call is.
func (s *Server) read(ctx context.Context, r resource, uri, value string) *tools.Reply {
	caller := s.caller(ctx)
	if r.data == nil {
		var args json.RawMessage
		if r.tool == targetsTool {
			args, _ = json.Marshal(map[string]any{"target": value, "refresh": true}) // of plain values
		}
		return s.Box.Call(ctx, caller, r.tool, args, nil)
	}
	return s.Box.Run(ctx, caller, &tools.Step{Action: r.action(uri), Run: func(ctx context.Context) (*tools.Result, error) {
		data, err := r.data(ctx, caller, value)
		return &tools.Result{Data: data}, err
	}})
}

func (r resource) action(uri string) gate.Action {
	return gate.Action{Tool: "resources/read", Effect: gate.Read, Target: uri, Spellings: []string{r.tool}}
}

func (s *Server) commandData(ctx context.Context, _ *gate.Caller, route string) (any, error) {
	rows, err := s.Commands.Rows(ctx)
	if err != nil {
		return nil, err
	}
	// "theme set", "omarchy-theme-set" and "Omarchy+theme+set" are one route.
	spell := func(route string) string {
		words := strings.FieldsFunc(strings.ToLower(route), func(r rune) bool { return strings.ContainsRune(" -+/", r) })
		return strings.TrimPrefix(strings.Join(words, " "), "omarchy ")
	}
	wanted := spell(route)
	if i := slices.IndexFunc(rows, func(row commands.Row) bool { return spell(row.Route) == wanted }); i >= 0 {
		return rows[i], nil
	}
	return nil, tools.NotFound("route", "omarchy "+text.Cut(wanted, 200), column(rows, func(row commands.Row) string { return row.Route }))
}

// groupData lists one group's commands, or all.
func (s *Server) groupData(ctx context.Context, _ *gate.Caller, group string) (any, error) {
	rows, err := s.Commands.Rows(ctx)
	if err != nil || group == "" {
		return map[string]any{"count": len(rows), "commands": rows}, err
	}
	groups := column(rows, func(row commands.Row) string { return row.Group })
	if rows = slices.DeleteFunc(rows, func(row commands.Row) bool { return !strings.EqualFold(row.Group, group) }); len(rows) == 0 {
		refusal := tools.NotFound("group", group, groups)
		refusal.Fields["groups"] = groups
		return nil, refusal
	}
	return map[string]any{"group": rows[0].Group, "count": len(rows), "commands": rows}, nil
}

func (s *Server) permissions(ctx context.Context, c *gate.Caller, _ string) (any, error) {
	grants, err := s.Box.Gate.Grants(ctx)
	mine := []string{}
	for _, g := range slices.DeleteFunc(grants, func(g api.Grant) bool { return g.Caller != c.Name || g.Within != "" && g.Within != c.Conversation }) {
		mine = append(mine, g.Words)
	}
	denied := map[string][]string{}
	rows, _ := s.Commands.Rows(ctx) // without Omarchy no rule covers a route
	for _, row := range rows {
		if row.Rule != "" {
			denied[row.Rule] = append(denied[row.Rule], row.Route)
		}
	}
	cfg := s.Box.Config.Current()
	list := func(items []string) []string { return append([]string{}, items...) }
	return map[string]any{
		"client": c.Name, "read_only": cfg.MCP.ReadOnly, "grants": mine, "disabled_tools": list(cfg.Tools.Disabled),
		"deny": list(cfg.Policy.Deny), "allow": list(cfg.Policy.Allow), "allow_groups": list(cfg.Policy.AllowGroups),
		"denied_routes": denied, "ask": cfg.Policy.Ask, "ask_timeout_s": cfg.Policy.AskTimeoutS, "dangerous_auto_approve": cfg.Policy.DangerousAutoApprove,
		"tiers": map[string]string{
			"safe":    "reads, and changes that can be undone: they run unless denied",
			"guarded": "everything else: it asks, unless denied, allowed or granted",
			"blocked": "needs root: it never runs",
		},
	}, err
}

// column returns one field's distinct values, sorted.
func column[T any](rows []T, field func(T) string) []string {
	values := make([]string, len(rows))
	for i, row := range rows {
		values[i] = field(row)
	}
	slices.Sort(values)
	return slices.Compact(values)
}
