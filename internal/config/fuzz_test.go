package config

import (
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add([]byte(template))
	f.Add([]byte("\ufeffPolicy.Deny = [\"a\"]\r\n[providers.x]\nbase_url = 1\n[[history]]\nvoice = { wake = { enabled = true } }"))
	f.Fuzz(func(t *testing.T, source []byte) {
		if cfg, err := parse("config.toml", source); err != nil && !strings.Contains(err.Error(), "config.toml") {
			t.Errorf("the error does not name the file: %v", err)
		} else if err == nil {
			if key, problem := cfg.validate(); problem != "" {
				t.Errorf("it was accepted, though %s %s", key, problem)
			}
		}
	})
}
