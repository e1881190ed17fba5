// Package config reads, watches and edits the user's config.toml.
package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"otomo/internal/sys/web"
)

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

// The wire formats that a provider may speak.
const (
	ChatCompletions = "chat"
	Responses       = "responses"
)

// A Provider is an OpenAI-compatible endpoint.
type Provider struct {
	BaseURL       string `toml:"base_url"`
	API           string `toml:"api"`
	APIKeyEnv     string `toml:"api_key_env"`
	ContextTokens int    `toml:"context_tokens"`
	// Issuer is where to sign in with ChatGPT. It also selects that route's rules for requests.
	Issuer string `toml:"issuer"`
	// ClientID turns on signing in with a device code, at the endpoints that follow.
	ClientID  string `toml:"client_id"`
	DeviceURL string `toml:"device_url"`
	TokenURL  string `toml:"token_url"`
	RevokeURL string `toml:"revoke_url"`
	Scope     string `toml:"scope"`
}

// SignsIn reports whether the provider is connected by signing in.
func (p Provider) SignsIn() bool { return p.Issuer != "" || p.ClientID != "" }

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
		MCP:      defaultMCP(),
		Panel:    defaultPanel(),
		Digest:   defaultDigest(),
		Kit:      defaultKit(),
		Voice:    defaultVoice(),
		Harness:  defaultHarness(),
		Packs:    defaultPacks(),
		Web:      defaultWeb(),
		Sources:  defaultSources(),
		Research: defaultResearch(),
		Release:  defaultRelease(),
	}
	c.completeProviders()
	return c
}

func (c *Config) completeProviders() {
	all := map[string]Provider{
		"openai":  {BaseURL: "https://api.openai.com/v1", API: Responses, APIKeyEnv: "OPENAI_API_KEY"},
		"chatgpt": {BaseURL: "https://api.openai.com/v1", API: Responses, Issuer: "https://auth.openai.com"},
		"xai": {
			BaseURL: "https://api.x.ai/v1", API: Responses, APIKeyEnv: "XAI_API_KEY",
			DeviceURL: "https://auth.x.ai/oauth2/device/code", TokenURL: "https://auth.x.ai/oauth2/token",
			Scope: "openid profile email offline_access grok-cli:access api:access",
		},
	}
	for name, p := range c.Providers {
		builtIn := all[name]
		fill(&p.BaseURL, builtIn.BaseURL)
		fill(&p.APIKeyEnv, builtIn.APIKeyEnv)
		fill(&p.Issuer, builtIn.Issuer)
		fill(&p.DeviceURL, builtIn.DeviceURL)
		fill(&p.TokenURL, builtIn.TokenURL)
		fill(&p.Scope, builtIn.Scope)
		fill(&p.API, builtIn.API)
		fill(&p.API, ChatCompletions)
		p.API = strings.ToLower(p.API)
		all[name] = p
	}
	c.Providers = all
}

func fill(field *string, value string) {
	if *field == "" {
		*field = value
	}
}

// KeyVariables lists the environment variables that hold providers' keys.
func (c *Config) KeyVariables() (names []string) {
	for _, p := range c.Providers {
		if p.APIKeyEnv != "" {
			names = append(names, p.APIKeyEnv)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A bound is the range of a number.
type bound struct {
	key              string
	value, low, high int
}

func outOfBounds(bounds ...bound) (key, problem string) {
	for _, b := range bounds {
		if b.value < b.low || b.value > b.high {
			return b.key, fmt.Sprintf("must be from %d to %d, not %d", b.low, b.high, b.value)
		}
	}
	return "", ""
}

// validate returns the first key whose value cannot be used, and why.
func (c *Config) validate() (key, problem string) {
	for _, check := range []func() (string, string){
		c.validateNumbers, c.validateNames, c.Digest.validate, c.Kit.validate, c.Voice.validate, c.Harness.validate,
		c.Packs.validate, c.Web.validate, c.Sources.validate, c.Research.validate, c.Release.validate, c.MCPServers.validate,
	} {
		if key, problem = check(); problem != "" {
			break
		}
	}
	return key, problem
}

func (c *Config) validateNumbers() (key, problem string) {
	return outOfBounds(
		bound{"assistant.stall_timeout_s", c.Assistant.StallTimeoutS, 1, 3600},
		bound{"history.keep", c.History.Keep, 1, 1_000_000},
		bound{"policy.ask_timeout_s", c.Policy.AskTimeoutS, 1, 600},
		bound{"server.port", c.Server.Port, 1024, 65535},
		bound{"server.timeout_ms", c.Server.TimeoutMS, 100, 600_000},
		bound{"server.max_output_b", c.Server.MaxOutputB, 1 << 10, 16 << 20},
		bound{"log.activity_max_bytes", c.Log.ActivityMaxBytes, 64 << 10, 64 << 20},
	)
}

func (c *Config) validateNames() (key, problem string) {
	if !slices.Contains([]string{"debug", "info", "warn", "error"}, c.Log.Level) {
		return "log.level", fmt.Sprintf("must be debug, info, warn or error, not %q", c.Log.Level)
	}
	if name := c.Log.ActivityFile; !filepath.IsLocal(name) || name == "." || strings.Contains(name, "/") {
		return "log.activity_file", fmt.Sprintf("must be a bare file name, not %q", name)
	}
	names := slices.Sorted(maps.Keys(c.Providers))
	for _, address := range c.Assistant.LocalServers {
		if _, err := web.ParseURL(address); err != nil {
			return "assistant.local_servers", "is wrong: " + err.Error()
		}
	}
	for _, name := range names {
		if IsHarness(name) {
			return "providers." + name + ".base_url", fmt.Sprintf("needs another provider name, such as %s-api: %s is a coding agent's", name, name)
		}
		if key, problem := c.Providers[name].validate(); problem != "" {
			return "providers." + name + "." + key, problem
		}
	}
	names = append(names, Harnesses()...)
	provider, id, _ := strings.Cut(c.Model, "/")
	if c.Model != "" && (id == "" || !slices.Contains(names, provider)) {
		return "model", fmt.Sprintf("must be provider/model, not %q; the providers are %s", c.Model, strings.Join(names, ", "))
	}
	return "", ""
}

// checkSignInURL keeps tokens from crossing a network in the clear.
func checkSignInURL(address string) (problem string) {
	if address == "" {
		return ""
	}
	u, err := web.ParseURL(address)
	if err != nil {
		return "is wrong: " + err.Error()
	}
	if u.Scheme != "https" && !web.IsLocal(address) {
		return "must begin with https://, unless it is on this machine"
	}
	return ""
}

func (p Provider) validate() (key, problem string) {
	if p.BaseURL == "" {
		return "base_url", `is missing; it looks like "http://127.0.0.1:8080/v1"`
	}
	if _, err := web.ParseURL(p.BaseURL); err != nil {
		return "base_url", "is wrong: " + err.Error()
	}
	for _, endpoint := range [][2]string{{"issuer", p.Issuer}, {"device_url", p.DeviceURL}, {"token_url", p.TokenURL}, {"revoke_url", p.RevokeURL}} {
		if problem := checkSignInURL(endpoint[1]); problem != "" {
			return endpoint[0], problem
		}
	}
	if p.API != ChatCompletions && p.API != Responses {
		return "api", fmt.Sprintf("must be %q or %q, not %q", ChatCompletions, Responses, p.API)
	}
	if strings.ContainsAny(p.APIKeyEnv, "-=$ ") {
		return "api_key_env", "must be the name of a variable, not a key; store a key with `otomo login`"
	}
	if p.ContextTokens != 0 && p.ContextTokens < 2048 {
		return "context_tokens", "must be at least 2048"
	}
	return "", ""
}
