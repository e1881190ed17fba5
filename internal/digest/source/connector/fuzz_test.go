package connector

import (
	"context"
	"io"
	"strings"
	"testing"

	"otomo/internal/sys/web"
)

func FuzzConverse(f *testing.F) {
	f.Add(`{"type":"request","url":"https://api.example/a","headers":{"Accept":"*/*"}}
{"type":"item","id":"1","category":"all","time":"2027-03-22T08:00:00Z","title":"Down","url":"https://a.example/"}
{"type":"done","cursor":"1"}`)
	f.Fuzz(func(t *testing.T, output string) {
		r := &run{manifest: manifest{Hosts: []string{"api.example"}, Categories: []category{{ID: "all"}}}}
		r.fetch = func(ctx context.Context, asked web.Request) (*web.Response, error) {
			if u, err := web.ParseHTTPS(asked.URL); err != nil || u.Hostname() != "api.example" {
				t.Errorf("it was let ask for %q", asked.URL)
			}
			return unavailable(ctx, asked)
		}
		found, _ := r.converse(t.Context(), io.Discard, strings.NewReader(output))
		for _, it := range found.Items {
			if it.ID == "" || it.Category != "all" {
				t.Errorf("%+v was taken", it)
			}
		}
	})
}
