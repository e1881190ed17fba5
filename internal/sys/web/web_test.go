package web

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestParseURLRefusesWhatABrowserMightReadOtherwise(t *testing.T) {
	for _, raw := range []string{
		"", "example.com", "file:///etc/passwd", "javascript:alert(1)", "--load-extension=x", "https://",
		"https://bank.example@evil.example", `https://a.example\.b.example`, "https://a.example/ --flag", "https://a.example/\u202e",
	} {
		if u, err := ParseURL(raw); err == nil {
			t.Errorf("%q was read as %v", raw, u)
		}
	}
}

func TestMentions(t *testing.T) {
	const said = "Open GitHub.com/golang/go, then (https://en.wikipedia.org/wiki/Go_(game)) and <https://x.example/a?b=1>."
	for raw, want := range map[string]bool{
		"https://github.com/golang/go":            true,
		"https://www.github.com/golang/go/":       true,
		"https://x.example/a?b=1":                 true,
		"https://github.com/golang/go?q=secret":   false,
		"https://github.com/golang/go#secret":     false,
		"https://github.com/golang":               false,
		"https://hub.com/golang/go":               false,
		"https://secret.github.com/golang/go":     false,
		"https://en.wikipedia.org/wiki/Go_(game)": true,
	} {
		u, err := ParseURL(raw)
		if err != nil || Mentions(said, u) != want {
			t.Errorf("%s: want %v (%v)", raw, want, err)
		}
	}
}

func TestNoRedirectLeavesTheOrigin(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other origin was reached") }))
	defer other.Close()
	first := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer first.Close()
	if resp, err := Client().Get(first.URL); err == nil {
		resp.Body.Close()
		t.Error("no error")
	}
}

func FuzzParseURL(f *testing.F) {
	f.Add("https://WWW.a.example:8443/b_(c)/?d=%2F#e")
	f.Fuzz(func(t *testing.T, raw string) {
		u, err := ParseURL(raw)
		if err != nil || len(u.String()) > maxURL {
			return
		}
		// What is judged is u, and what a browser gets is its text.
		if again, err := ParseURL(u.String()); err != nil || Essence(again) != Essence(u) {
			t.Errorf("%q is written as %q, which reads as %v, %v", raw, u, again, err)
		}
		if Mentions("see other.example", u) != (Essence(u) == "other.example?#" || Essence(u) == "see?#") {
			t.Errorf("%q", raw)
		}
	})
}
