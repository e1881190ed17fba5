package mcp

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"otomo/internal/api"
	"otomo/internal/sys/fspath"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
	"otomo/internal/sys/xdg"
)

const (
	// serverName is the name that clients file the server under.
	serverName = "omarchy"
	// clientTimeout, in seconds, outlasts the longest wait for approval.
	clientTimeout = 720
)

// Apps lists the clients whose set-up is known.
func Apps() []api.MCPApp {
	return []api.MCPApp{
		{ID: "claude", Title: "Claude Code"}, {ID: "codex", Title: "Codex"}, {ID: "opencode", Title: "OpenCode"},
		{ID: "gemini", Title: "Gemini CLI"}, {ID: "omp", Title: "omp"},
	}
}

// A Setup tells one client how to reach Otomo.
type Setup struct {
	Client string `json:"client"`
	// Config is to be merged into File.
	File   string `json:"file"`
	Config string `json:"config"`
	// Command does that, where the client has one and no token would be in its arguments.
	Command string `json:"command,omitempty"`
}

// Text is what the user needs of a set-up, and Use says what to do with it.
func (s Setup) Text() (content, use string) {
	if s.Command != "" {
		return s.Command + "\n", "Run it in a terminal."
	}
	return s.Config, "Merge it into " + s.File + "."
}

// A Host is the machine that a set-up is for.
type Host struct {
	Dirs xdg.Dirs
	// Program is the path that starts otomo.
	Program string
	Getenv  func(string) string
	Port    int
}

type object = map[string]any

// Setup returns a client's set-up. Only the one for HTTP holds the token.
func (h Host) Setup(want api.MCPSetup) (Setup, error) {
	app, err := findApp(want.Client)
	if err != nil {
		return Setup{}, err
	}
	entry := h.stdioEntry(app.ID)
	if want.HTTP {
		token, err := Token(h.Dirs)
		if err != nil {
			return Setup{}, err
		}
		entry = httpEntry(app.ID, address(h.Port), object{"Authorization": "Bearer " + token})
	}
	setup, table, encode := Setup{Client: app.Title}, "mcpServers", indentedJSON
	switch app.ID {
	case "claude":
		setup.File = h.folder("CLAUDE_CONFIG_DIR", "~") + "/.claude.json"
		if !want.HTTP {
			setup.Command = h.claudeCommand()
		}
	case "codex":
		setup.File = h.folder("CODEX_HOME", "~/.codex") + "/config.toml"
		table, encode, entry["tool_timeout_sec"] = "mcp_servers", toml.Marshal, clientTimeout
	case "opencode":
		setup.File = h.folder("XDG_CONFIG_HOME", "~/.config") + "/opencode/opencode.json"
		table, entry["timeout"] = "mcp", clientTimeout*1000
	case "gemini":
		setup.File, entry["timeout"] = h.folder("GEMINI_CLI_HOME", "~")+"/.gemini/settings.json", clientTimeout*1000
	case "omp":
		setup.File, entry["timeout"] = h.folder("PI_CODING_AGENT_DIR", "~/.omp/agent")+"/mcp.json", clientTimeout*1000
	}
	config, err := encode(object{table: object{serverName: entry}})
	// The file may have that table already, and TOML allows it only once.
	setup.Config = strings.TrimPrefix(strings.TrimSpace(string(config)), "[mcp_servers]\n") + "\n"
	return setup, err
}

// folder returns where a variable has moved a client's files, as Omarchy's accounts do.
func (h Host) folder(variable, usual string) string {
	dir := filepath.Clean(h.Getenv(variable))
	if !filepath.IsAbs(dir) {
		return usual
	}
	return fspath.Short(h.Dirs.Home, dir)
}

func indentedJSON(v any) ([]byte, error) { return json.MarshalIndent(v, "", "  ") }

func findApp(name string) (api.MCPApp, error) {
	var ids []string
	for _, app := range Apps() {
		if strings.EqualFold(name, app.ID) || strings.EqualFold(strings.ReplaceAll(name, "-", " "), app.Title) {
			return app, nil
		}
		ids = append(ids, app.ID)
	}
	return api.MCPApp{}, fmt.Errorf("there is no set-up for %q; the clients are %s, and any other can run `otomo mcp` as a stdio server",
		text.Line(name, 80), strings.Join(ids, ", "))
}

func (h Host) stdioEntry(client string) object {
	entry, envKey := object{"command": h.Program, "args": []string{"mcp"}}, "env"
	switch client {
	case "claude", "omp":
		entry["type"] = "stdio"
	case "opencode":
		entry, envKey = object{"type": "local", "command": []string{h.Program, "mcp"}}, "environment"
	}
	if env := h.unusualFolders(); len(env) > 0 {
		entry[envKey] = env
	}
	return entry
}

func httpEntry(client, url string, headers object) object {
	switch client {
	case "codex":
		return object{"url": url, "http_headers": headers}
	case "opencode":
		return object{"type": "remote", "url": url, "headers": headers, "oauth": false}
	case "gemini":
		return object{"httpUrl": url, "headers": headers}
	}
	return object{"type": "http", "url": url, "headers": headers}
}

func (h Host) claudeCommand() string {
	argv, env := []string{"claude", "mcp", "add", "--scope", "user", serverName}, h.unusualFolders()
	for _, name := range slices.Sorted(maps.Keys(env)) {
		argv = append(argv, "--env", name+"="+env[name])
	}
	return proc.Quote(append(argv, "--", h.Program, "mcp")...)
}

// unusualFolders returns the variables that a client must hand on, because a
// daemon started without them would read another config and keep other data.
func (h Host) unusualFolders() map[string]string {
	env := map[string]string{}
	usual, _ := xdg.Find(func(name string) string { return map[string]string{"HOME": h.Dirs.Home}[name] }) // it has a home
	for name, differs := range map[string]bool{
		"XDG_CONFIG_HOME": usual.Config != h.Dirs.Config, "XDG_DATA_HOME": usual.Data != h.Dirs.Data,
		"XDG_STATE_HOME": usual.State != h.Dirs.State, "XDG_RUNTIME_DIR": usual.Runtime != h.Dirs.Runtime,
	} {
		if value := h.Getenv(name); differs && value != "" {
			env[name] = value
		}
	}
	return env
}
