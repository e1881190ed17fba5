package attention_test

import (
	"testing"

	"otomo/internal/digest/attention"
)

func FuzzParseRule(f *testing.F) {
	f.Add(`hold slack from Ana unless it mentions "deploy" between 6pm and 08:30 on weekdays`)
	f.Fuzz(func(t *testing.T, words string) {
		if rule, err := attention.ParseRule(words, map[string]string{"slack": "Slack"}); err == nil && attention.Words(rule) == "" {
			t.Errorf("%+v cannot be said", rule)
		}
	})
}
