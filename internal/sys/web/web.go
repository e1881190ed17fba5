// Package web is the one way Otomo speaks HTTP, and its one reading of a URL.
package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"unicode"

	"otomo/internal/sys/text"
)

const maxURL = 8192

// Client returns the client for endpoints that the user configured. It follows
// no redirect to another origin, because a request carries a key and a conversation.
var Client = sync.OnceValue(func() *http.Client {
	return &http.Client{CheckRedirect: func(req *http.Request, via []*http.Request) error {
		if first := via[0].URL; req.URL.Scheme != first.Scheme || req.URL.Host != first.Host {
			return fmt.Errorf("refusing a redirect to %s://%s", req.URL.Scheme, req.URL.Host)
		}
		if len(via) > maxRedirects {
			return errors.New("too many redirects")
		}
		return nil
	}}
})

// ParseURL accepts only an http or https URL that a browser reads as we do.
func ParseURL(raw string) (*url.URL, error) {
	if len(raw) > maxURL {
		return nil, fmt.Errorf("the URL is longer than %d characters", maxURL)
	}
	shown := text.Line(raw, 200)
	if strings.ContainsFunc(raw, func(r rune) bool { return r == '\\' || unicode.IsSpace(r) || !unicode.IsPrint(r) }) {
		return nil, fmt.Errorf("%q is not a URL: percent-encode its spaces, backslashes and control characters", shown)
	}
	u, err := url.Parse(raw)
	if err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, fmt.Errorf("%q is not an http or https URL", shown)
	}
	if u.User != nil {
		return nil, fmt.Errorf("the URL for %s holds a user name, which can disguise its host", u.Host)
	}
	u.Host = strings.ToLower(u.Host)
	return u, nil
}

// IsLocal reports whether an address is on this machine.
func IsLocal(address string) bool {
	u, err := ParseURL(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname()) // a name is no loopback address
	return ip.IsLoopback() || u.Hostname() == "localhost"
}

// IsFrontPage reports whether u names a site and nothing more.
func IsFrontPage(u *url.URL) bool {
	return (u.Path == "" || u.Path == "/") && u.RawQuery == "" && u.Fragment == ""
}

// Mentions reports whether s holds u as a word of its own. People leave out the
// scheme, "www." and a final slash, so those do not count.
func Mentions(s string, u *url.URL) bool {
	want := Essence(u)
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("<>\"`", r) }) {
		word = strings.TrimLeft(word, "(['")
		bare := strings.TrimRight(word, ".,;:!?'")
		for _, form := range []string{word, bare, strings.TrimSuffix(bare, ")"), strings.TrimRight(bare, ".!?)]")} {
			if !strings.Contains(form, "://") {
				form = "https://" + form
			}
			if given, err := ParseURL(form); err == nil && Essence(given) == want {
				return true
			}
		}
	}
	return false
}

// Site returns u's host without "www.".
func Site(u *url.URL) string { return strings.TrimPrefix(u.Host, "www.") }

// Essence is equal for the ways in which people write one address.
func Essence(u *url.URL) string {
	return Site(u) + strings.TrimSuffix(u.EscapedPath(), "/") + "?" + u.RawQuery + "#" + u.Fragment
}
