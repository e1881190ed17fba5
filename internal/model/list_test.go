package model

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"otomo/internal/config"
	"otomo/internal/testenv"
)

func listing(t *testing.T, status int, body string) ([]string, error) {
	return serve(t, config.ChatCompletions, time.Minute, func(w http.ResponseWriter, r *http.Request) {
		equal(t, r.URL.Path+" "+r.Header.Get("Authorization"), "/v1/models Bearer "+testKey)
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}).Models(t.Context())
}

func TestModelsAreChatModelsNewestFirst(t *testing.T) {
	for _, tt := range []struct {
		name, body string
		want       []string
	}{
		{"OpenAI", `{"data":[{"id":"gpt-4o","created":1},{"id":"text-embedding-3-small"},{"id":"whisper-1"},{"id":"dall-e-3"},{"id":"gpt-4o-mini-tts"},
			{"id":"gpt-image-1"},{"id":"gpt-realtime"},{"id":"omni-moderation-latest"},{"id":"gpt-5","created":2}]}`, []string{"gpt-5", "gpt-4o"}},
		{"ChatGPT", `{"models":[{"slug":"a","visibility":"list","context_window":9},{"slug":"b","visibility":"hide"}]}`, []string{"a"}},
		{"llama.cpp", `{"models":[{"name":"x"}],"data":[{"id":"/audio/q.gguf","meta":{"n_ctx":4096,"n_ctx_train":8192}},{"id":"r","meta":{"n_ctx_train":8192}}]}`,
			[]string{"/audio/q.gguf", "r"}},
		{"Ollama", `{"models":[{"name":"a:1b","modified_at":"2025-01-01T00:00:00.5+01:00"},{"name":"nomic-embed-text"},{"name":"b","modified_at":"2026-01-01T00:00:00Z"}]}`,
			[]string{"b", "a:1b"}},
		{"Ollama with nothing pulled", `{"object":"list","data":null}`, []string{}},
		{"OpenRouter", `{"data":[{"id":"g/flash-image","context_length":7,"architecture":{"output_modalities":["image","text"]}},{"id":"f/flux","architecture":{"output_modalities":["image"]}}]}`,
			[]string{"g/flash-image"}},
		{"xAI", `{"data":[{"id":"grok-4.3"},{"id":"grok-imagine-video"},{"id":"grok-2-image-1212"}]}`, []string{"grok-4.3"}},
		{"a bare list with oddities", `[{"id":"a","max_model_len":5},{"id":"a"},{"id":"b","type":"embedding"},{"id":"c\u001b"},null,{},"d"]`, []string{"a", "d"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got, err := listing(t, http.StatusOK, tt.body)
			testenv.Must(t, err)
			equal(t, got, tt.want)
		})
	}
}

func TestAFailedListingNamesTheFix(t *testing.T) {
	_, err := listing(t, http.StatusUnauthorized, `{"error":"Bad key"}`)
	fails(t, err, "Bad key; run `otomo login acme`")
	_, err = listing(t, http.StatusOK, `<p>Welcome</p>`)
	fails(t, err, "not a list of models: Welcome; check providers.acme.base_url")
}
