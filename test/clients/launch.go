package clients

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"otomo/internal/testenv"
)

// launch returns the options and variables that make the agent answer one prompt
// through the model at url, with no update check, telemetry or probing of ports.
func (a *Agent) launch(url string) (args, env []string) {
	models := fmt.Sprintf(`{"providers":{"test":{"baseUrl":%q,"api":"openai-completions","apiKey":"none","models":[{"id":"mock"}]}}}`, url)
	switch a.Name {
	case Claude:
		// Not bypassPermissions, which root may not use, and under which "ask" means something else.
		return []string{"--allowedTools=Bash,Read,Edit,Write,mcp__otomo", "--permission-mode=default", "-p"}, []string{
			"ANTHROPIC_BASE_URL=" + strings.TrimSuffix(url, "/v1"), "ANTHROPIC_API_KEY=none",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1",
			"ENABLE_TOOL_SEARCH=false", // Else MCP tools are offered only after a search.
		}
	case Codex:
		args = []string{"exec", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox", "--dangerously-bypass-hook-trust"}
		for _, setting := range []string{
			`model="mock"`, `model_provider="test"`, fmt.Sprintf(`model_providers.test={name="test",base_url=%q,wire_api="responses"}`, url),
			"check_for_update_on_startup=false", "analytics.enabled=false", "feedback.enabled=false", "allow_login_shell=false",
			"features.apps=false", "features.plugins=false", "features.daemon_auto_start=false",
		} {
			args = append(args, "-c", setting)
		}
		return args, nil
	case OMP:
		a.Bin.Write(".omp/agent/models.yml", models)
		settings := a.Bin.Write(".omp/test.yml", `{"startup":{"checkUpdate":false},"dev":{"autoqa":false},"marketplace":{"autoUpdate":"off"},`+
			`"tools":{"xdev":false},"disabledProviders":[`+a.ompProviders()+`]}`)
		return []string{"-p", "--model", "test/mock", "--no-title", "--no-lsp"}, []string{"PI_CONFIG_FILES=" + settings}
	case Pi:
		a.Bin.Write(".pi/agent/models.json", models)
		return []string{"-p", "--model", "test/mock"}, []string{"PI_OFFLINE=1", "PI_TELEMETRY=0"}
	}
	return []string{"run"}, []string{
		fmt.Sprintf(`OPENCODE_CONFIG_CONTENT={"model":"test/mock","enabled_providers":["test"],"share":"disabled","permission":{"external_directory":"allow"},`+
			`"provider":{"test":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":%q},"models":{"mock":{}}}}}`, url),
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
	}
}

// ompProviders lists, quoted, every provider that omp would ask for its models.
func (a *Agent) ompProviders() string {
	t := a.Bin.T()
	source, err := os.ReadFile(filepath.Join(filepath.Dir(Program(t, OMP)), "../node_modules/@oh-my-pi/pi-catalog/src/compat/rules.json"))
	testenv.Must(t, err)
	var catalogue struct{ Providers map[string]struct{} }
	testenv.Must(t, json.Unmarshal(source, &catalogue))
	if _, ok := catalogue.Providers["ollama"]; !ok {
		t.Fatal("omp's list of providers has moved, and it would probe their ports")
	}
	ids := []string{`"llama.cpp"`}
	for id := range catalogue.Providers {
		ids = append(ids, `"`+id+`"`)
	}
	return strings.Join(ids, ",")
}
