package web

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"
)

// internet is a Public whose every connection leads to the test's own server.
// It records the addresses that would have been dialled.
func internet(t *testing.T, names map[string][]string) (Public, *[]string) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch to := r.URL.Query().Get("to"); {
		case to != "":
			http.Redirect(w, r, to, http.StatusFound)
		case r.URL.Path == "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case r.URL.Path == "/gone":
			http.NotFound(w, r)
		default:
			_, _ = io.WriteString(w, r.URL.Path+r.Referer())
		}
	}))
	t.Cleanup(server.Close)
	var dialled []string
	roots := server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	return Public{
		Resolve: func(_ context.Context, _, host string) (addrs []netip.Addr, _ error) {
			for _, a := range names[host] {
				addrs = append(addrs, netip.MustParseAddr(a))
			}
			if addrs == nil {
				return nil, errors.New("no such host")
			}
			return addrs, nil
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			dialled = append(dialled, address)
			return net.Dial("tcp", server.Listener.Addr().String())
		},
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: "example.com"}},
	}, &dialled
}

func TestGetDialsTheAddressThatItChecked(t *testing.T) {
	p, dialled := internet(t, map[string][]string{"example.com": {"93.184.216.34"}})
	body, err := p.Get(t.Context(), "https://example.com/?to=/picture", 100)
	if string(body) != "/picture" || err != nil || !slices.Equal(*dialled, []string{"93.184.216.34:443", "93.184.216.34:443"}) {
		t.Errorf("%q, %v, after %q", body, err, *dialled)
	}
}

func TestGetDialsNothingThatIsNotPublic(t *testing.T) {
	for address := range strings.FieldsSeq(`127.0.0.1 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1
		255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00::1 ff02::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 2002:7f00:1:: 2001::1`) {
		p, dialled := internet(t, map[string][]string{"example.com": {"93.184.216.34", address}})
		if _, err := p.Get(t.Context(), "https://example.com/", 100); err == nil || len(*dialled) > 0 {
			t.Errorf("%s: %v, after %q", address, err, *dialled)
		}
	}
}

func TestGetSaysWhyItGaveUp(t *testing.T) {
	for address, want := range map[string]string{
		"http://example.com/":                              "not https",
		"https://example.com/?to=http://example.com/":      "not https",
		"https://example.com/?to=https://inside.test/":     "not on the public internet",
		"https://example.com/loop":                         "too many redirects",
		"https://example.com/gone":                         "404",
		"https://example.com/" + strings.Repeat("a", 1024): "larger than 1 KiB",
	} {
		p, _ := internet(t, map[string][]string{"example.com": {"2606:2800::1"}, "inside.test": {"10.0.0.1"}})
		if _, err := p.Get(t.Context(), address, 1024); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: %v", address, err)
		}
	}
}
