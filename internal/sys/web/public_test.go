package web_test

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"otomo/internal/sys/web"
	"otomo/internal/sys/web/webtest"
)

func internet(t *testing.T) *webtest.Internet {
	site := func(w http.ResponseWriter, r *http.Request) {
		switch to := r.URL.Query().Get("to"); {
		case to != "":
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
		case r.URL.Path == "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case r.URL.Path == "/gone":
			http.NotFound(w, r)
		case r.URL.Path == "/silent":
			<-r.Context().Done()
		case r.URL.Path == "/bomb":
			w.Header().Set("Content-Encoding", "gzip")
			z := gzip.NewWriter(w)
			_, _ = z.Write(make([]byte, 100<<10))
			_ = z.Close()
		case r.URL.Path == "/feed":
			w.Header().Set("ETag", `"1"`)
			http.ServeContent(w, r, "", time.Unix(1e9, 0), strings.NewReader("feed"))
		default:
			body, _ := io.ReadAll(r.Body)
			fmt.Fprint(w, r.Method, r.URL.Path, r.Referer(), r.Header.Get("X-Key"), string(body))
		}
	}
	n := webtest.New(t)
	n.Serve("a.example", site)
	n.Serve("b.example", site)
	n.Point("inside.example", "10.0.0.1")
	return n
}

func TestGetDialsTheAddressThatItChecked(t *testing.T) {
	n := internet(t)
	body, err := n.Public().Get(t.Context(), "https://a.example/?to=/picture", 100)
	if want := webtest.Address + ":443"; string(body) != "GET/picture" || err != nil || !slices.Equal(slices.Compact(n.Dialled()), []string{want}) {
		t.Errorf("%q, %v, after %q", body, err, n.Dialled())
	}
}

func TestGetDialsNothingThatIsNotPublic(t *testing.T) {
	n := internet(t)
	for address := range strings.FieldsSeq(`127.0.0.1 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1
		255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00::1 ff02::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 2002:7f00:1:: 2001::1`) {
		n.Point("a.example", webtest.Address, address)
		if _, err := n.Public().Get(t.Context(), "https://a.example/", 100); err == nil || len(n.Dialled()) > 0 {
			t.Errorf("%s: %v, after %q", address, err, n.Dialled())
		}
	}
}

func TestGetSaysWhyItGaveUp(t *testing.T) {
	p := internet(t).Public()
	for address, want := range map[string]string{
		"http://a.example/":                             "not https",
		"https://a.example/?to=http://a.example/":       "not https",
		"https://a.example/?to=https://inside.example/": "not on the public internet",
		"https://a.example/loop":                        "too many redirects",
		"https://a.example/gone":                        "404",
		"https://a.example/bomb":                        "larger than 1 KiB",
	} {
		if _, err := p.Get(t.Context(), address, 1024); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", address, err)
		}
	}
	if _, err := p.Do(t.Context(), web.Request{URL: "https://a.example/silent", Timeout: time.Millisecond}); err == nil || !strings.Contains(err.Error(), "did not answer") {
		t.Errorf("a silent server: %v", err)
	}
}

func TestHeadersAndBodyStayWithTheirHost(t *testing.T) {
	p := internet(t).Public()
	for _, c := range []struct{ to, body, want string }{
		{"/x", "body", "PUT/xkeybody"},
		{"https://b.example/x", "", "PUT/x"},
		{"https://b.example/?to=https://a.example/x", "", "PUT/x"},
		{"https://b.example/x", "body", "refusing to send the request's body on to b.example"},
	} {
		res, err := p.Do(t.Context(), web.Request{Method: http.MethodPut, URL: "https://a.example/?to=" + c.to, Header: http.Header{"x-key": {"key"}}, Body: []byte(c.body), Limit: 100})
		got := fmt.Sprint(err)
		if err == nil {
			got = string(res.Body)
		}
		if got != c.want {
			t.Errorf("to %s: %q, want %q", c.to, got, c.want)
		}
	}
}

func TestFollowIsAskedBeforeARedirectIsFollowed(t *testing.T) {
	n, refused := internet(t), errors.New("refused")
	r := web.Request{URL: "https://a.example/?to=https://b.example/x", Limit: 100, Follow: func(*url.URL) error { return refused }}
	if _, err := n.Public().Do(t.Context(), r); !errors.Is(err, refused) {
		t.Errorf("got %v", err)
	}
	r.Follow = web.Stay
	if res, err := n.Public().Do(t.Context(), r); err != nil || res.Header.Get("Location") != "https://b.example/x" || len(n.Requests()) != 2 {
		t.Errorf("%+v, %v, after %q", res, err, n.Requests())
	}
	r.Follow = nil
	if res, err := n.Public().Do(t.Context(), r); err != nil || res.URL.String() != "https://b.example/x" {
		t.Errorf("%+v, %v", res, err)
	}
}

func TestAVersionThatStillStandsIsNotSentAgain(t *testing.T) {
	p := internet(t).Public()
	r := web.Request{URL: "https://a.example/feed", Limit: 2, Cut: true}
	res, err := p.Do(t.Context(), r)
	if err != nil || string(res.Body) != "fe" || !res.Cut {
		t.Fatalf("%+v, %v", res, err)
	}
	r.Unless = res.Version()
	if res, err = p.Do(t.Context(), r); err != nil || res.Status != http.StatusNotModified {
		t.Errorf("%+v, %v", res, err)
	}
}
