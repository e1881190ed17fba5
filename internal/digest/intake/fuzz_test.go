package intake

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"otomo/internal/testenv"
)

func FuzzClassify(f *testing.F) {
	f.Add("Chromium", "Mira (#help, Support)", "<a href=\"https://web.whatsapp.com/\">web.whatsapp.com</a>\n\ncode: 583 204 \u202e")
	f.Add("KDE Connect", "Bank", "Tumia 40917 kukamilisha https://a.example/?token=x &amp; password is b")
	f.Fuzz(func(t *testing.T, app, summary, body string) {
		it := Classify(Notification{App: app, Summary: summary, Body: body})
		if shown := it.Title + it.Body + it.Conversation + it.Sender; it.Source == "" || !utf8.ValidString(shown) || strings.ContainsAny(shown, "\x1b\u202e\u2068") {
			t.Errorf("%+v", it)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add(`{"app_name":"a","summary":"b","hints":{"urgency":{"type":"y","data":2}},"time":"2027-01-12 09:30"}` + "\n" + `["a",7,"","b","c",[],{},-1]`)
	f.Fuzz(func(t *testing.T, content string) {
		for n, err := range Read(strings.NewReader(content)) {
			if err == nil && n.ID == "" {
				t.Errorf("%+v has no line", n)
			}
		}
	})
}

func FuzzWire(f *testing.F) {
	var call bytes.Buffer
	hints := map[string]any{"urgency": byte(2), "nested": map[string]any{"a": []int64{1}}}
	testenv.Must(f, appendCall(&call, 1, service, "Notify", "app", uint32(0), "", "summary", "body", []string{"default", "Open"}, hints, int32(-1)))
	f.Add(call.Bytes())
	f.Fuzz(func(t *testing.T, stream []byte) {
		var c chains
		w := newWire(bytes.NewReader(stream))
		for h, err := w.next(); err == nil; h, err = w.next() {
			if n := c.read(h, w); n != nil && (len(n.Body) > maxText || len(n.Hints) > maxHints) {
				t.Errorf("%+v is past a limit", n)
			}
		}
	})
}
