package intake

import (
	"strings"
	"testing"
	"unicode/utf8"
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
