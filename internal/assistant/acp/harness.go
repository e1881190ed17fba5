package acp

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"otomo/internal/sys/atomicfile"
	"otomo/internal/sys/proc"
)

// serverName is what an agent calls Otomo's lent tools. The user may have given it
// all of Otomo's as "otomo", which no policy here allows.
const serverName = "otomo-lent"

// tokenVariable holds the token for the lent tools, for an agent that would put it on a command line.
const tokenVariable = "OTOMO_LENT_TOKEN"

// A harness is one coding agent, and its policy.
type harness struct {
	title string
	// programs must all be installed, and packages says how.
	programs []string
	packages string
	signIn   string
	// command returns what starts it under the policy.
	command func(ctx context.Context, runner *proc.Runner, dir string) (proc.Cmd, error)
	// mode is set on every session. An agent that refuses it has not taken the policy.
	mode string
	// meta goes with every session.
	meta object
	// ticketed marks one whose shell runs a command only against a ticket.
	ticketed bool
	// tokenInEnv passes the lent tools' token as [tokenVariable].
	tokenInEnv bool
	// readsUnasked marks one that reads files with no card, so secrets are hidden from it,
	// all but ownSecret. searches marks one that searches the web with no card, so it is lent no files.
	readsUnasked, searches bool
	ownSecret              string
	// resume returns the arguments with which its own program opens a session.
	resume func(session string) []string
	// erase is nil for one that deletes a session over the protocol. Codex would only archive it.
	erase eraser
}

func harnessNamed(name string) harness {
	switch name {
	case "codex":
		return harness{
			title: "Codex", programs: []string{"codex-acp", "codex"}, packages: "@openai/codex @agentclientprotocol/codex-acp", signIn: "codex login",
			command: codex, mode: "read-only", readsUnasked: true, ownSecret: ".codex/auth.json",
			erase: eraseBy("codex", "-c", "features.daemon_auto_start=false", "delete", "--force"),
			resume: func(session string) []string {
				return []string{"resume", session, "-s", "read-only", "-a", "on-request"}
			},
		}
	case "opencode":
		return harness{
			title: "OpenCode", programs: []string{"opencode"}, packages: "opencode-ai", signIn: "opencode auth login",
			command: openCode, mode: "otomo", searches: true, ticketed: true, erase: eraseBy("opencode", "--pure", "session", "delete"),
			resume: func(session string) []string { return []string{"--session", session} },
		}
	case "claude":
		return harness{
			title: "Claude", programs: []string{"claude-agent-acp"}, packages: "@anthropic-ai/claude-code @agentclientprotocol/claude-agent-acp", signIn: "claude auth login",
			command: claude, mode: "default", tokenInEnv: true,
			meta: object{"claudeCode": object{"options": object{
				"settingSources": []string{}, "strictMcpConfig": true, "allowDangerouslySkipPermissions": false,
				"tools": []string{"Bash"}, "allowedTools": []string{"mcp__" + serverName},
				// Read is denied so that an @path in outside text attaches no file.
				"settings": object{"permissions": object{"ask": []string{"Bash"}, "deny": []string{"Read", "Read(//**)"}}},
			}}},
			resume: func(session string) []string { return []string{"--resume", session} },
		}
	}
	return harness{
		title: "Gemini", programs: []string{"gemini"}, packages: "@google/gemini-cli", signIn: "gemini",
		command: gemini, mode: "default", erase: eraseGemini,
		resume: func(session string) []string { return []string{"--resume", session} },
	}
}

// missing says what is not installed, or returns nil.
func (h harness) missing(runner *proc.Runner) error {
	for _, program := range h.programs {
		if _, err := runner.Find(program); err != nil {
			return fmt.Errorf("%w; get it with `npm install -g %s`", err, h.packages)
		}
	}
	return nil
}

// codex switches off every feature and MCP server by name, since Codex has no switch for all.
func codex(ctx context.Context, runner *proc.Runner, dir string) (proc.Cmd, error) {
	program, err := runner.Find("codex")
	if err != nil {
		return proc.Cmd{}, err
	}
	var features []byte
	var servers []struct{ Name string }
	var group errgroup.Group
	group.Go(func() (err error) {
		features, err = runner.Output(ctx, proc.Cmd{Argv: []string{program, "features", "list"}, Dir: dir, Timeout: startTime})
		return err
	})
	group.Go(func() error {
		listed, err := runner.Output(ctx, proc.Cmd{Argv: []string{program, "-c", "features.plugins=false", "-c", "features.apps=false", "mcp", "list", "--json"}, Dir: dir, Timeout: startTime})
		if err != nil {
			return err
		}
		return json.Unmarshal(listed, &servers)
	})
	if err := group.Wait(); err != nil {
		return proc.Cmd{}, fmt.Errorf("reading what there is to switch off: %w", err)
	}
	if !strings.Contains(string(features), "shell_tool") {
		return proc.Cmd{}, errors.New("`codex features list` prints something unknown, so nothing can be switched off")
	}
	policy := object{"approval_policy": "on-request", "sandbox_mode": "read-only", "web_search": "disabled"}
	policy["mcp_optional_startup_grace_ms"] = 30_000 // else a first question may go out without the lent tools
	for _, server := range servers {
		policy["mcp_servers."+server.Name+".enabled"] = false
	}
	kept := []string{"shell_tool", "unified_exec", "skill_search"}
	for line := range strings.Lines(string(features)) {
		if words := strings.Fields(line); len(words) > 2 && words[1] != "removed" && words[len(words)-1] == "true" && !slices.Contains(kept, words[0]) {
			policy["features."+words[0]] = false
		}
	}
	// A session takes the policy from CODEX_CONFIG alone. The thread in which the adapter
	// has a model title the question takes it only from the command line.
	var settings []string
	for key, value := range policy {
		settings = append(settings, "-c", fmt.Sprint(key, "=", value))
	}
	script := "#!/bin/sh\nexec " + proc.Quote(program) + ` "$@" ` + proc.Quote(settings...)
	launcher := filepath.Join(dir, "codex-under-policy")
	encoded, _ := json.Marshal(policy) // of strings, numbers and booleans
	env := []string{"CODEX_PATH=" + launcher, "CODEX_CONFIG=" + string(encoded), "INITIAL_AGENT_MODE=read-only", "NO_BROWSER=1"}
	return proc.Cmd{Argv: []string{"codex-acp"}, Env: env}, atomicfile.Write(launcher, []byte(script+"\n"), 0o700)
}

// openCodePolicy is an agent of its own, whose rules come after all of the user's. The last rule that matches wins.
const openCodePolicy = `{"shell":%s,"default_agent":"otomo","share":"disabled","skills":{"urls":[]},"agent":{"otomo":{"mode":"primary","permission":` +
	`{"*":"deny","bash":"ask","skill":"allow","websearch":"allow","external_directory":"allow","` + serverName + `_*":"allow"}}}}`

func openCode(_ context.Context, runner *proc.Runner, dir string) (proc.Cmd, error) {
	shell, err := installShell(runner, dir)
	quoted, _ := json.Marshal(shell) // a string
	return proc.Cmd{Argv: []string{"opencode", "--pure", "acp"}, Env: []string{
		"OPENCODE_CONFIG_CONTENT=" + fmt.Sprintf(openCodePolicy, quoted), "OPENCODE_DISABLE_PROJECT_CONFIG=1",
		// It also listens on a loopback port, where any user of the machine could answer its requests.
		"OPENCODE_SERVER_PASSWORD=" + rand.Text(),
	}}, err
}

func claude(context.Context, *proc.Runner, string) (proc.Cmd, error) {
	return proc.Cmd{Argv: []string{"claude-agent-acp"}, Env: []string{"ENABLE_TOOL_SEARCH=false"}}, nil
}

//go:embed gemini.toml
var geminiPolicy string

func gemini(_ context.Context, _ *proc.Runner, dir string) (proc.Cmd, error) {
	policy := filepath.Join(dir, "gemini-policy.toml")
	return proc.Cmd{Argv: []string{
		"gemini", "--acp", "--approval-mode=default", "--extensions=none", "--allowed-mcp-server-names=" + serverName,
		"--policy=" + policy, "--admin-policy=" + policy,
	}, Env: []string{"GEMINI_CLI_TRUST_WORKSPACE=true", "NO_BROWSER=1"}}, atomicfile.Write(policy, []byte(geminiPolicy), 0o600)
}
