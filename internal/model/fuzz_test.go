package model

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzStream(f *testing.F) {
	for _, events := range [][]string{
		{delta(`"content":"<think>a</think>Hi","reasoning":"b"`), delta(`"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{}"},"extra_content":{}}]`), chatStop, "[DONE]"},
		{`{"type":"response.output_text.delta","delta":"Hi"}`, `{"type":"response.output_item.done","item":{"type":"reasoning","encrypted_content":"e","summary":[]}}`,
			`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"a","name":"f","arguments":"{"}}`, completed},
	} {
		f.Add("data: " + strings.Join(events, "\n\ndata: "))
	}
	f.Fuzz(func(t *testing.T, stream string) {
		for _, api := range apis {
			var shown strings.Builder
			d := newDraft("acme/m", func(s string) { shown.WriteString(s) })
			for events := newDecoder(strings.NewReader(stream)); !d.ended && events.Next(); {
				if d.add(dialectOf(api), events.Event(), false) != nil {
					break
				}
			}
			reply, ids := d.reply(), map[string]bool{"": true}
			equal(t, reply.Text, shown.String())
			for _, call := range reply.Calls {
				if ids[call.ID] || call.Name == "" {
					t.Errorf("a provider would refuse %+v", reply.Calls)
				}
				ids[call.ID] = true
			}
			if body, err := marshal(dialectOf(api).encode(Request{Messages: []Message{reply.Message}}, encoding{source: "acme/m"})); !json.Valid(body) {
				t.Errorf("the reply cannot be sent back: %v", err)
			}
		}
	})
}

func FuzzFailure(f *testing.F) {
	f.Add(429, `{"error":{"code":"rate_limit_exceeded","message":"Request too large: Limit 1, Requested 2. Try again in 1m2.5s","metadata":{"raw":"<p>x"}}}`)
	f.Add(0, `{"data":[{"id":"m","created":1},"n"],"detail":[{"loc":["a"],"msg":"b"}]}`)
	f.Fuzz(func(t *testing.T, status int, body string) {
		failure := (&Client{name: "acme", key: testKey}).explain(parseError(status, []byte(body)))
		if said := failure.Message; !utf8.ValidString(said) || strings.ContainsAny(said, "\x1b\n") || failure.wait < 0 || failure.full && failure.transient {
			t.Errorf("%#v", failure)
		}
		models, _ := parseModels([]byte(body))
		if all := strings.Join(models, " "); strings.ContainsAny(all, "\x1b\n") {
			t.Errorf("the models are %q", all)
		}
	})
}
