package config

import (
	"fmt"
	"slices"
	"strings"

	"otomo/internal/sys/web"
)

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
	if !slices.Contains(SearchEngines(), strings.ToLower(w.Search)) {
		return "web.search", fmt.Sprintf("must be one of %s, not %q", strings.Join(SearchEngines(), ", "), w.Search)
	}
	if !slices.Contains(HandoffSites(), strings.ToLower(w.Handoff)) {
		return "web.handoff", fmt.Sprintf("must be one of %s, not %q", strings.Join(HandoffSites(), ", "), w.Handoff)
	}
	if _, err := web.ParseURL(w.SearXNGURL); w.SearXNGURL != "" && err != nil {
		return "web.searxng_url", "is wrong: " + err.Error()
	}
	return checkModelName("web.search_model", w.SearchModel)
}

// checkModelName checks a key that names a model, or is empty.
func checkModelName(key, name string) (string, string) {
	if _, id, _ := strings.Cut(name, "/"); name != "" && id == "" {
		return key, fmt.Sprintf("must be provider/model, not %q", name)
	}
	return "", ""
}
