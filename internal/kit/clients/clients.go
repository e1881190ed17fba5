// Package clients lists the coding agents that the kit hooks into, and what each must register.
package clients

import (
	"embed"
	"encoding/json"
	"strings"
	"time"

	"otomo/internal/sys/proc"
)

// The clients' names, as `otomo hook` takes them.
const (
	Claude   = "claude"
	Codex    = "codex"
	OMP      = "omp"
	Pi       = "pi"
	OpenCode = "opencode"
)

// A Client is one coding agent. It has either Hooks or a shim.
type Client struct {
	// Name is also the name of its program.
	Name  string
	Title string
	// Hooks are the entries of its JSON settings, each of which runs [Client.Command].
	Hooks []Hook
	// ShimFile is where [Client.Shim] goes, under the client's own folder.
	ShimFile string
	// Patience is how long a hook may work and ask. It ends before the client's time-out.
	Patience time.Duration
	// MaxOutput, if not 0, is how many bytes of a replaced output reach the model uncut.
	MaxOutput int

	source string
}

// A Hook is one entry under "hooks" in Claude Code's settings.json or Codex's hooks.json.
type Hook struct {
	Event string
	// Matcher names the tools that it is for. An event without tools has none.
	Matcher string
	// Timeout is in seconds.
	Timeout int
}

// All lists the clients. Codex ties the user's trust to a hash of each hook, so
// any change to its entries makes every user approve them again.
func All() []Client {
	const claudeTools, codexTools = "Bash|Edit|Write|MultiEdit|NotebookEdit", "Bash|apply_patch"
	hooks := func(tools string) []Hook {
		return []Hook{
			{"SessionStart", "", 30},
			{"UserPromptSubmit", "", 30},
			{"PreToolUse", tools, 90},
			{"PostToolUse", tools, 90},
			{"PreCompact", "", 30},
			{"Stop", "", 30},
			{"SessionEnd", "", 3}, // the most that Codex allows
		}
	}
	return []Client{
		{Name: Claude, Title: "Claude Code", Patience: 80 * time.Second, MaxOutput: 30_000, Hooks: append(hooks(claudeTools), Hook{"PostToolUseFailure", "Bash", 90})},
		{Name: Codex, Title: "Codex", Patience: 80 * time.Second, MaxOutput: 10_000, Hooks: hooks(codexTools)},
		{Name: OMP, Title: "omp", Patience: 25 * time.Second, ShimFile: "extensions/otomo.js", source: "pi.js"},
		{Name: Pi, Title: "Pi", Patience: 80 * time.Second, ShimFile: "extensions/otomo.js", source: "pi.js"},
		{Name: OpenCode, Title: "OpenCode", Patience: 80 * time.Second, ShimFile: "plugins/otomo.js", source: "opencode.js"},
	}
}

// Names lists the clients' names.
func Names() (names []string) {
	for _, c := range All() {
		names = append(names, c.Name)
	}
	return names
}

// Find returns the client of a name.
func Find(name string) (Client, bool) {
	for _, c := range All() {
		if c.Name == name {
			return c, true
		}
	}
	return Client{}, false
}

// Command is the shell command of each of the client's Hooks.
func (c Client) Command(binary string) string { return proc.Quote(binary, "hook", c.Name) }

//go:embed shim/*.js
var shims embed.FS

// Shim returns the one JavaScript file that forwards the client's events to
// binary, or nil for a client that has Hooks.
func (c Client) Shim(binary string) []byte {
	if c.source == "" {
		return nil
	}
	// Embedded files always read, and strings and numbers always encode.
	send, _ := shims.ReadFile("shim/send.js")
	events, _ := shims.ReadFile("shim/" + c.source)
	hook, _ := json.Marshal(map[string]any{"binary": binary, "client": c.Name, "patience": c.Patience.Milliseconds()})
	// The two become one file, and OpenCode would take any further export for a plugin.
	head := strings.NewReplacer(`{ binary: "otomo", client: "pi", patience: 80000 }`, string(hook), "\nexport ", "\n").Replace(string(send))
	return []byte(head + strings.TrimPrefix(string(events), `import { send } from "./send.js";`+"\n"))
}
