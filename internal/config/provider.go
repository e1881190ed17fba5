package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"otomo/internal/sys/web"
)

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
		p.BaseURL = cmp.Or(p.BaseURL, builtIn.BaseURL)
		p.APIKeyEnv = cmp.Or(p.APIKeyEnv, builtIn.APIKeyEnv)
		p.Issuer = cmp.Or(p.Issuer, builtIn.Issuer)
		p.DeviceURL = cmp.Or(p.DeviceURL, builtIn.DeviceURL)
		p.TokenURL = cmp.Or(p.TokenURL, builtIn.TokenURL)
		p.Scope = cmp.Or(p.Scope, builtIn.Scope)
		p.API = strings.ToLower(cmp.Or(p.API, builtIn.API, ChatCompletions))
		all[name] = p
	}
	c.Providers = all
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
