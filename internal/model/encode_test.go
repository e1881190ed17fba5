package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"

	"otomo/internal/config"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
)

// typical returns 8 KB of instructions and tools, and a history of n messages.
func typical(n int) Request {
	req := Request{Model: "m", Instructions: strings.Repeat("Do as asked. ", 150)}
	for i := range 18 {
		req.Tools = append(req.Tools, ToolSpec{Name: fmt.Sprint("tool", i), Description: strings.Repeat("Does a thing. ", 8),
			Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string","description":"The file"},"mode":{"type":"string","enum":["a","b"]}},"required":["path"]}`)})
	}
	for i := range n / 4 {
		id := fmt.Sprint("call", i)
		req.Messages = append(req.Messages,
			Message{Role: Assistant, Calls: []Call{{id, "tool1", `{"path":"notes.txt"}`}}},
			Message{Role: Tool, CallID: id, Text: strings.Repeat("a line\n", 40)},
			Message{Role: Assistant, Text: strings.Repeat("An answer. ", 20)},
			Message{Role: User, Text: "And what about the next one?"})
	}
	return req
}

func encoded(t *testing.T, api string, req Request) []byte {
	body, err := marshal(dialectOf(api).encode(req, encoding{source: "acme/m"}))
	testenv.Must(t, err)
	return body
}

func TestALongerConversationKeepsEveryByteOfAShorterOne(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		short := bytes.TrimSuffix(encoded(t, api, typical(4)), []byte("]}"))
		if long := encoded(t, api, typical(8)); !bytes.HasPrefix(long, short) {
			t.Errorf("%s\ndoes not start with\n%s", long, short)
		}
	})
}

// The SDK's types drop a field that they do not know, so a request that
// passes through them unchanged is one that the SDK could have sent.
func TestRequestsFitTheSDKsTypes(t *testing.T) {
	images := []Image{{MIME: "image/png", Data: []byte("png")}}
	req := typical(4)
	req.Messages[0].Reasoning = json.RawMessage(`{"source":"acme/m","items":[{"type":"reasoning","id":"rs","summary":[],"encrypted_content":"x"}]}`)
	req.Messages[2].Reasoning = json.RawMessage(`{"source":"acme/m","phase":"final_answer"}`)
	req.Messages[1].Images, req.Messages[3].Images = images, images
	for api, params := range map[string]any{config.ChatCompletions: &openai.ChatCompletionNewParams{}, config.Responses: &responses.ResponseNewParams{}} {
		ours := encoded(t, api, req)
		testenv.Must(t, json.Unmarshal(ours, params))
		theirs, err := json.Marshal(params)
		testenv.Must(t, err)
		var got, want map[string]any
		testenv.Must(t, json.Unmarshal(ours, &got))
		testenv.Must(t, json.Unmarshal(theirs, &want))
		want["stream"] = true // The SDK adds it when it sends.
		for field := range got {
			equal(t, got[field], want[field])
		}
		equal(t, len(got), len(want))
	}
}

// BenchmarkStream includes the loopback trip, to a server that replays one answer.
func BenchmarkStream(b *testing.B) {
	for _, api := range apis {
		wire := dialectOf(api)
		body, err := marshal(wire.encode(question, encoding{}))
		testenv.Must(b, err)
		answer := httptest.NewRecorder()
		modeltest.Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/v1/"+wire.path, bytes.NewReader(body)))
		c := serve(b, api, time.Minute, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			_, _ = w.Write(answer.Body.Bytes())
		})
		for _, n := range []int{20, 200, 2000} {
			b.Run(fmt.Sprintf("%s/%d messages", api, n), func(b *testing.B) {
				req := typical(n)
				b.ReportAllocs()
				for b.Loop() {
					_, err := c.Stream(b.Context(), req, Observer{})
					testenv.Must(b, err)
				}
			})
		}
	}
}
