package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/sys/web"
)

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
		c.settleChoices, c.validateNumbers, c.validateNames, c.validateModels,
		c.Digest.validate, c.Kit.validate, c.Voice.validate, c.Harness.validate,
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
	if name := c.Log.ActivityFile; !filepath.IsLocal(name) || name == "." || strings.Contains(name, "/") {
		return "log.activity_file", fmt.Sprintf("must be a bare file name, not %q", name)
	}
	for _, address := range c.Assistant.LocalServers {
		if _, err := web.ParseURL(address); err != nil {
			return "assistant.local_servers", "is wrong: " + err.Error()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Providers)) {
		if IsHarness(name) {
			return "providers." + name + ".base_url", fmt.Sprintf("needs another provider name, such as %s-api: %s is a coding agent's", name, name)
		}
		if key, problem := c.Providers[name].validate(); problem != "" {
			return "providers." + name + "." + key, problem
		}
	}
	return "", ""
}

// settleChoices puts the values that are one of a few words in lower case, and checks them.
func (c *Config) settleChoices() (key, problem string) {
	for _, choice := range []struct {
		key   string
		value *string
		among []string
	}{
		{"log.level", &c.Log.Level, []string{"debug", "info", "warn", "error"}},
		{"digest.use_model", &c.Digest.UseModel, []string{NoModel, LocalModel, AnyModel}},
		{"kit.recall", &c.Kit.Recall, []string{RecallOff, RecallOnce, RecallEveryTurn}},
		{"voice.engine", &c.Voice.Engine, []string{LocalVoice, LiveVoice}},
		{"voice.dictation.engine", &c.Voice.Dictation.Engine, DictationEngines()},
		{"voice.speech.engine", &c.Voice.Speech.Engine, SpeechEngines()},
		{"web.search", &c.Web.Search, SearchEngines()},
		{"web.handoff", &c.Web.Handoff, HandoffSites()},
	} {
		written := *choice.value
		if *choice.value = strings.ToLower(written); !slices.Contains(choice.among, *choice.value) {
			return choice.key, fmt.Sprintf("must be one of %s, not %q", strings.Join(choice.among, ", "), written)
		}
	}
	return "", ""
}

// validateModels checks the keys that name a model. Each may be empty.
func (c *Config) validateModels() (key, problem string) {
	providers := append(slices.Sorted(maps.Keys(c.Providers)), Harnesses()...)
	for _, setting := range [][2]string{
		{"model", c.Model}, {"digest.model", c.Digest.Model}, {"research.model", c.Research.Model},
		{"voice.model", c.Voice.Model}, {"web.search_model", c.Web.SearchModel},
	} {
		key, name := setting[0], setting[1]
		if provider, id, _ := strings.Cut(name, "/"); name != "" && (id == "" || !slices.Contains(providers, provider)) {
			return key, fmt.Sprintf("must be provider/model, not %q; the providers are %s", name, strings.Join(providers, ", "))
		}
	}
	return "", ""
}
