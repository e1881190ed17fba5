package clients

import (
	"strings"
	"testing"

	"otomo/internal/desktop/omarchy/omarchytest"
	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
	"otomo/test/product"
)

func TestEachAgentDrivesTheDesktopWithThePrintedSetUp(t *testing.T) {
	for _, transport := range []string{"--http=false", "--http"} {
		t.Run(transport, func(t *testing.T) {
			Each(t, func(t testing.TB, agent *Agent) {
				omarchy := omarchytest.Install(agent.Bin)
				o := product.New(t, Otomo(t), agent.Bin.Env)
				o.ServeMCP()
				agent.DriveDesktop(o, transport, "Nord")
				if omarchy.Theme() != "nord" || omarchy.Ran("omarchy-system-reboot") {
					t.Errorf("the theme is %s, after %q", omarchy.Theme(), omarchy.Started())
				}
			}, Claude, Codex, OpenCode, OMP)
		})
	}
}

func TestClaudeCodeTakesThePrintedCommandAndCarriesAYes(t *testing.T) {
	Each(t, func(t testing.TB, agent *Agent) {
		omarchy := omarchytest.Install(agent.Bin)
		o := product.New(t, Otomo(t), agent.Bin.Env)
		o.ServeMCP()
		_, err := agent.Bin.Runner().Output(t.Context(), proc.Cmd{
			Timeout: patience,
			Argv:    []string{"sh", "-c", o.OK("mcp", "config", "claude")},
			Env:     []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1"},
		})
		testenv.Must(t, err)
		agent.Args = []string{"--allowedTools=mcp__omarchy"}
		// A hook answers the form, in the user's place.
		answer := agent.Bin.Write("answer.json", `{"hookSpecificOutput":{"hookEventName":"Elicitation","action":"accept","content":{"allow":"once"}}}`)
		agent.Bin.Write(".claude/settings.json", `{"hooks":{"Elicitation":[{"hooks":[{"type":"command","command":"cat `+answer+`"}]}]}}`)
		// No daemon runs yet, so the bridge has to start one.
		session := agent.Run("reboot", MCP("omarchy_run", `{"route":"omarchy system reboot"}`))
		if !omarchy.Ran("omarchy-system-reboot") || !strings.Contains(o.OK("activity", "--json"), `"accepted"`) {
			t.Error(session.Results)
		}
	}, Claude)
}
