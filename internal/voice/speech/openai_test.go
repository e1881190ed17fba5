package speech

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"otomo/internal/config"
	"otomo/internal/model"
	"otomo/internal/voice/host"
	"otomo/internal/voice/pcm"
)

func openAIAt(t *testing.T, provider, key string, serve http.HandlerFunc) Say {
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	return openAI{Env{Settings: config.VoiceSpeech{Provider: provider}, Host: host.Host{
		Client: func(context.Context, string) (*model.Client, error) {
			return model.New(provider, config.Provider{BaseURL: server.URL + "/v1"}, key, 0), nil
		},
	}}}.Open(t.Context())
}

// realtime is OpenAI with no audio/speech. It answers a sentence with the events that reply gives.
func realtime(t *testing.T, reply func(sentence string) []string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if key := r.Header.Get("Authorization"); key != "Bearer the-right-key" {
			http.Error(w, `{"error":{"message":"Incorrect API key provided: `+key+`","code":"invalid_api_key"}}`, http.StatusUnauthorized)
			return
		} else if r.URL.String() != "/v1/realtime?model=gpt-realtime-2.1-mini" {
			http.NotFound(w, r)
			return
		}
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			t.Error(err)
			return
		}
		defer conn.Close(websocket.StatusNormalClosure, "")
		_ = conn.Write(r.Context(), websocket.MessageText, []byte(`{"type":"session.created","session":{}}`))
		_, request, _ := conn.Read(r.Context())
		const want = `["response.create","none",["audio"],{"format":{"rate":24000,"type":"audio/pcm"},"voice":"alloy"}]`
		if got := gjson.GetBytes(request, "[type,response.conversation,response.output_modalities,response.audio.output]").Raw; got != want {
			t.Errorf("%s", request)
		}
		for _, event := range reply(gjson.GetBytes(request, "response.input.0.content.0.text").Str) {
			_ = conn.Write(r.Context(), websocket.MessageText, []byte(event))
		}
	}
}

func TestOpenAISpeaksThroughRealtime(t *testing.T) {
	const (
		seven, eight = `{"type":"response.output_audio.delta","delta":"BwA="}`, `{"type":"response.output_audio.delta","delta":"CAA="}`
		done         = `{"type":"response.done","response":{"status":"completed","status_details":null}}`
	)
	var dropped atomic.Bool
	serve := realtime(t, func(sentence string) []string {
		if !dropped.Swap(true) {
			return []string{eight}
		}
		return map[string][]string{
			`Say "hi".`: {seven, `{"type":"response.output_audio_transcript.delta","delta":"Say"}`, eight, done},
			"filtered":  {seven, `{"type":"response.done","response":{"status":"incomplete","status_details":{"reason":"content_filter"}}}`},
			"unpaid":    {`{"type":"response.done","response":{"status":"failed","status_details":{"error":{"code":"insufficient_quota","message":"No credit"}}}}`},
			"rejected":  {`{"type":"error","error":{"type":"invalid_request_error","code":"invalid_value","message":"Invalid voice"}}`},
			"mute":      {done},
		}[sentence]
	})
	say := openAIAt(t, "openai", "the-right-key", serve)
	says(t, say, `Say "hi".`, 7, 8)
	for sentence, want := range map[string]string{"filtered": "content_filter", "unpaid": "No credit", "rejected": "Invalid voice", "mute": "no sound"} {
		if _, err := say(t.Context(), sentence); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", sentence, err)
		}
	}
	_, err := openAIAt(t, "openai", "a-key-that-is-wrong", serve)(t.Context(), "Hi.")
	if got := fmt.Sprint(err); !strings.Contains(got, "otomo login openai") || strings.Contains(got, "a-key-that-is-wrong") {
		t.Error(err)
	}
}

func TestACompatibleServerSpeaksThroughItsSpeechEndpointAtItsOwnRate(t *testing.T) {
	say := openAIAt(t, "local", "", func(w http.ResponseWriter, r *http.Request) {
		var got map[string]string
		if err := json.NewDecoder(r.Body).Decode(&got); r.URL.Path != "/v1/audio/speech" || fmt.Sprint(got) != "map[input:Hi. model:tts-1 response_format:wav voice:alloy]" {
			t.Errorf("%s: %v, %v", r.URL, got, err)
		}
		_, _ = w.Write(pcm.EncodeWAV([]int16{7}, 22050))
	})
	if sound, err := say(t.Context(), "Hi."); fmt.Sprint(sound) != "{[7] 22050}" {
		t.Errorf("%v, %v", sound, err)
	}
}
