package tools

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func FuzzDecode(f *testing.F) {
	type params struct {
		Name  string   `json:"name"`
		Mode  string   `json:"mode,omitempty" enum:"on,off" default:"on"`
		Count *int     `json:"count,omitempty"`
		Force bool     `json:"force,omitempty"`
		Args  []string `json:"args,omitempty"`
	}
	f.Add(`{"name":7,"mode":"OFF","count":"3.0","force":"true","args":[1,"b"]}`)
	schema := schemaOf(reflect.TypeFor[params]())
	f.Fuzz(func(t *testing.T, raw string) {
		var p params
		if schema.Decode(json.RawMessage(raw), &p) == nil && !slices.Contains([]string{"on", "off"}, p.Mode) {
			t.Errorf("the mode is %q", p.Mode)
		}
	})
}

func FuzzKeysLeaveAReply(f *testing.F) {
	f.Add("a\"b\\", "\n\u2028<")
	f.Fuzz(func(t *testing.T, before, after string) {
		const key = "our-own-key"
		doc, err := encode([]string{before, before + key + after})
		var got []string
		if err == nil {
			err = json.Unmarshal(mapStrings(doc, func(s string) string { return withoutKeys(s, []string{key}) }), &got)
		}
		if err != nil || len(got) != 2 || strings.Contains(got[1], key) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
