package packs

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzShape(f *testing.F) {
	f.Add(`[{"id":1,"title":"a\u001b","created_at":"2026-01-02T03:04:05Z","all_day":true,"creator":{"name":"b"},"comments":[[{"completed":true}]]}]`)
	f.Fuzz(func(t *testing.T, data string) {
		kept, err := json.Marshal(shape{keys: itemKeys, longest: 300, skip: "completed", latest: true}.reply(json.RawMessage(data), ""))
		if err != nil || strings.Contains(strings.ReplaceAll(string(kept), `\\`, ""), `\u001b`) {
			t.Errorf("%s, %v", kept, err)
		}
	})
}
