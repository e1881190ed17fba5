package config

import (
	"slices"
	"strings"
)

// Harness holds the [harness] keys.
type Harness struct {
	KeepWarmS  int    `toml:"keep_warm_s"`
	LendTools  bool   `toml:"lend_tools"`
	HerdrAgent string `toml:"herdr_agent"`
}

func defaultHarness() Harness { return Harness{KeepWarmS: 600, LendTools: true} }

func (h Harness) validate() (key, problem string) {
	return outOfBounds(bound{"harness.keep_warm_s", h.KeepWarmS, 0, 86_400})
}

// Harnesses names the coding agents that can answer in place of a provider.
func Harnesses() []string { return []string{"claude", "codex", "gemini", "opencode"} }

// IsHarness reports whether a provider's or a model's name is a harness's.
func IsHarness(name string) bool {
	provider, _, _ := strings.Cut(name, "/")
	return slices.Contains(Harnesses(), provider)
}
