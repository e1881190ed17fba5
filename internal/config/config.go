// Package config reads, watches and edits the user's config.toml.
package config

import "time"

// A Config is a whole, valid set of settings. It is never changed once made.
// The template explains each key.
type Config struct {
	Model      string              `toml:"model"`
	Providers  map[string]Provider `toml:"providers"`
	Assistant  Assistant           `toml:"assistant"`
	History    History             `toml:"history"`
	Policy     Policy              `toml:"policy"`
	Tools      Tools               `toml:"tools"`
	Server     Server              `toml:"server"`
	Log        Log                 `toml:"log"`
	MCP        MCP                 `toml:"mcp"`
	Panel      Panel               `toml:"panel"`
	Digest     Digest              `toml:"digest"`
	Kit        Kit                 `toml:"kit"`
	Voice      Voice               `toml:"voice"`
	Harness    Harness             `toml:"harness"`
	Packs      Packs               `toml:"packs"`
	Web        Web                 `toml:"web"`
	Sources    Sources             `toml:"sources"`
	Research   Research            `toml:"research"`
	Release    Release             `toml:"release"`
	MCPServers MCPServers          `toml:"mcp_servers"`
}

// Assistant holds the [assistant] keys.
type Assistant struct {
	DesktopContext bool     `toml:"desktop_context"`
	StallTimeoutS  int      `toml:"stall_timeout_s"`
	LocalServers   []string `toml:"local_servers"`
}

// History holds the [history] keys.
type History struct {
	Keep int `toml:"keep"`
}

// Policy holds the [policy] keys.
type Policy struct {
	Allow                []string `toml:"allow"`
	AllowGroups          []string `toml:"allow_groups"`
	Deny                 []string `toml:"deny"`
	Ask                  bool     `toml:"ask"`
	AskTimeoutS          int      `toml:"ask_timeout_s"`
	DangerousAutoApprove bool     `toml:"dangerous_auto_approve"`
}

// Tools holds the [tools] keys.
type Tools struct {
	Disabled []string `toml:"disabled"`
}

// Server holds the [server] keys.
type Server struct {
	Port       int `toml:"port"`
	TimeoutMS  int `toml:"timeout_ms"`
	MaxOutputB int `toml:"max_output_b"`
}

// Timeout is how long a command may run unless its caller says otherwise.
func (s Server) Timeout() time.Duration { return time.Duration(s.TimeoutMS) * time.Millisecond }

// MCP holds the [mcp] keys.
type MCP struct {
	HTTP        bool `toml:"http"`
	ReadOnly    bool `toml:"read_only"`
	AskInClient bool `toml:"ask_in_client"`
}

// Panel holds the [panel] keys.
type Panel struct {
	ReducedMotion bool `toml:"reduced_motion"`
}

// Log holds the [log] keys.
type Log struct {
	Level            string `toml:"level"`
	Activity         bool   `toml:"activity"`
	ActivityMaxBytes int    `toml:"activity_max_bytes"`
	ActivityFile     string `toml:"activity_file"`
}

// Default returns the settings of an empty file.
func Default() *Config {
	c := &Config{
		Assistant: Assistant{DesktopContext: true, StallTimeoutS: 120, LocalServers: []string{
			"http://127.0.0.1:11434/v1", "http://127.0.0.1:8080/v1", "http://127.0.0.1:1234/v1",
		}},
		History:  History{Keep: 1000},
		Policy:   Policy{Ask: true, AskTimeoutS: 60},
		Server:   Server{Port: 8765, TimeoutMS: 30_000, MaxOutputB: 256 << 10},
		Log:      Log{Level: "info", Activity: true, ActivityMaxBytes: 1 << 20, ActivityFile: "activity.jsonl"},
		MCP:      MCP{HTTP: true, AskInClient: true},
		Digest:   defaultDigest(),
		Kit:      defaultKit(),
		Voice:    defaultVoice(),
		Harness:  defaultHarness(),
		Packs:    defaultPacks(),
		Web:      defaultWeb(),
		Sources:  defaultSources(),
		Research: defaultResearch(),
	}
	c.completeProviders()
	return c
}
