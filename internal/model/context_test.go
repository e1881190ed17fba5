package model

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"otomo/internal/config"
	"otomo/internal/testenv"
)

func TestOllamasContextIsLearntUnlessTheConfigGivesOne(t *testing.T) {
	for _, c := range []struct {
		fingerprint, id  string
		configured, want int
	}{
		{"fp_ollama", "qwen3", 0, 4096},
		{"fp_ollama", "qwen3:8b", 0, 32768},
		{"fp_ollama", "unloaded", 0, 0},
		{"fp_ollama", "qwen3", 9000, 9000},
		{"other", "qwen3", 0, 0},
	} {
		client := serve(t, config.ChatCompletions, time.Minute, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/api/ps" {
				fmt.Fprint(w, `{"models":[{"name":"qwen3:8b","context_length":32768},{"name":"qwen3:latest","context_length":4096}]}`)
			} else {
				fmt.Fprintf(w, `data: {"system_fingerprint":%q,"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}`, c.fingerprint)
			}
		})
		client.provider.ContextTokens = c.configured
		m := &Model{client, "acme/" + c.id, c.id, new(sync.Map)}
		_, err := m.Stream(t.Context(), question, Observer{})
		testenv.Must(t, err)
		equal(t, m.ContextTokens(), c.want)
	}
}
