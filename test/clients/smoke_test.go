package clients

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestEachAgentTakesEveryKindOfStep(t *testing.T) {
	Each(t, func(t testing.TB, agent *Agent) {
		server := mcp.NewServer(&mcp.Implementation{Name: "otomo", Version: "1"}, nil)
		mcp.AddTool(server, &mcp.Tool{Name: "greet", Description: "Greets"},
			func(_ context.Context, _ *mcp.CallToolRequest, in struct {
				Who string `json:"who"`
			}) (*mcp.CallToolResult, any, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "hello " + in.Who}}}, nil, nil
			})
		web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
		defer web.Close()
		setUp := map[string][2]string{
			Claude:   {".claude.json", `{"mcpServers":{"otomo":{"type":"http","url":%q}}}`},
			Codex:    {".codex/config.toml", "[mcp_servers.otomo]\nurl = %q\nrequired = true"},
			OMP:      {".omp/agent/mcp.json", `{"mcpServers":{"otomo":{"type":"http","url":%q}}}`},
			Pi:       {".pi/agent/mcp.json", `{"mcpServers":{"otomo":{"url":%q,"exposure":"direct"}}}`},
			OpenCode: {".config/opencode/opencode.json", `{"mcp":{"otomo":{"type":"remote","url":%q,"oauth":false}}}`},
		}[agent.Name]
		agent.Bin.Write(setUp[0], fmt.Sprintf(setUp[1], web.URL))
		Link(agent.Bin, "otomo")

		session := agent.Run("take a look",
			Write("note.txt", "one\ntwo\n"), Shell("echo $((6*7))-ran; otomo --version"), MCP("greet", `{"who":"Ada"}`), Say("all well"))

		note, err := os.ReadFile(filepath.Join(agent.Dir, "note.txt"))
		testenv.Must(t, err)
		if string(note) != "one\ntwo\n" || !session.Sent("take a look") || !strings.Contains(session.Stdout, "all well") {
			t.Errorf("the note is %q, and the agent printed %q", note, session.Stdout)
		}
		if !strings.Contains(session.Results[1], "42-ran\notomo ") || !strings.Contains(session.Results[2], "hello Ada") {
			t.Errorf("the model was told %q", session.Results)
		}
	})
}

func TestAFailedAttemptIsCleanedUpAndTriedAgain(t *testing.T) {
	var steps []string
	Try(t, func(t testing.TB) {
		first := steps == nil
		t.Cleanup(func() { steps = append(steps, "clean") })
		if steps = append(steps, "start"); first {
			t.Fatal("the first attempt is meant to fail")
		}
		steps = append(steps, "end")
	})
	if got := strings.Join(steps, " "); got != "start clean start end clean" {
		t.Error(got)
	}
}
