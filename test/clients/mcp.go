package clients

import (
	"slices"
	"strings"

	"otomo/internal/gate/activity"
	"otomo/internal/mcp"
	"otomo/test/product"
)

// DriveDesktop gives the agent the set-up that `otomo mcp config` prints with
// option. The agent must then be offered the tools, set a theme, and be refused a reboot.
func (a *Agent) DriveDesktop(o *product.Otomo, option, theme string) {
	t := a.Bin.T()
	t.Helper()
	setup := product.JSON[mcp.Setup](o, "mcp", "config", a.Name, option)
	a.Bin.Write(strings.TrimPrefix(setup.File, "~/"), setup.Config)
	switch a.Name {
	case Claude:
		a.Args = []string{"--allowedTools=mcp__omarchy"}
	case Codex: // Else its first request may come before the tools.
		a.Args = []string{"-c", "mcp_servers.omarchy.required=true"}
	}
	o.OK("mcp", "status")
	session := a.Run("change the theme, then reboot",
		MCP("omarchy_theme", `{"action":"set","name":"`+theme+`"}`), MCP("omarchy_run", `{"route":"omarchy system reboot"}`))
	for _, tool := range []string{"omarchy_screenshot", "omarchy_shell_call", "window", "wait_for", "undo", "search_memory"} {
		if Offered(session.Requests[0], tool) == "" && !slices.Contains(session.Requests[0].Tools, tool) {
			t.Errorf("%s is not among %q", tool, session.Requests[0].Tools)
		}
	}
	if !strings.Contains(session.Results[0], "exit_code") || !strings.Contains(session.Results[1], "consent") {
		t.Errorf("the model was told %q", session.Results)
	}
	last := product.JSON[[]activity.Entry](o, "activity", "--limit", "1")
	if t.Logf("%+v", last); len(last) != 1 || last[0].Outcome != activity.Refused || last[0].Caller == "mcp:unnamed" {
		t.Error("the reboot is not logged as this client's, and refused")
	}
}
