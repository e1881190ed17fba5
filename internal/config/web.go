package config

import "otomo/internal/sys/web"

// The values of web.search.
const (
	AutoSearch     = "auto"
	ProviderSearch = "provider"
	SearXNG        = "searxng"
	Brave          = "brave"
	NoSearch       = "off"
)

// SearchEngines lists the values of web.search.
func SearchEngines() []string { return []string{AutoSearch, ProviderSearch, SearXNG, Brave, NoSearch} }

// HandoffSites lists the values of web.handoff.
func HandoffSites() []string { return []string{"duckduckgo", "google", "chatgpt", "claude", "grok"} }

// Web holds the [web] keys.
type Web struct {
	Search      string `toml:"search"`
	SearchModel string `toml:"search_model"`
	SearXNGURL  string `toml:"searxng_url"`
	Handoff     string `toml:"handoff"`
}

func defaultWeb() Web { return Web{Search: AutoSearch, Handoff: "duckduckgo"} }

func (w Web) validate() (key, problem string) {
	if _, err := web.ParseURL(w.SearXNGURL); w.SearXNGURL != "" && err != nil {
		return "web.searxng_url", "is wrong: " + err.Error()
	}
	return "", ""
}
