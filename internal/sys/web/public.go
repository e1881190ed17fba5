package web

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"
)

const (
	dialTimeout    = 10 * time.Second
	maxRedirects   = 5
	maxHeaderBytes = 256 << 10
)

// A Public fetches URLs that someone else chose. It speaks only https, and only
// to the public internet: it dials the very addresses that it checked, and uses no proxy.
type Public struct {
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	// Roots are the authorities that it trusts. Nil means the system's.
	Roots *x509.CertPool
}

// NewPublic returns a Public on the machine's own network.
func NewPublic() Public {
	return Public{Resolve: net.DefaultResolver.LookupNetIP, Dial: (&net.Dialer{Timeout: dialTimeout}).DialContext}
}

// Get returns the body at a URL, if it has at most limit bytes.
func (p Public) Get(ctx context.Context, raw string, limit int64) ([]byte, error) {
	res, err := p.Do(ctx, Request{URL: raw, Limit: limit})
	if err != nil {
		return nil, err
	}
	return res.Body, res.Err()
}

// Do makes a request. Any answer is a Response, whatever its status. An error
// names the host but never the rest of the URL, which may be a secret.
func (p Public) Do(ctx context.Context, r Request) (*Response, error) {
	if _, err := ParseHTTPS(r.URL); err != nil {
		return nil, err
	}
	transport := &http.Transport{
		DialContext:            p.dial,
		TLSClientConfig:        &tls.Config{RootCAs: p.Roots},
		ForceAttemptHTTP2:      true,
		DisableKeepAlives:      true,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
	return r.send(ctx, &http.Client{Transport: transport, CheckRedirect: r.redirect})
}

// redirect decides whether the next request of a chain is made, and with what.
func (r Request) redirect(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return errors.New("too many redirects")
	}
	to, err := ParseHTTPS(next.URL.String())
	if err != nil {
		return err
	}
	if r.Follow != nil {
		if err := r.Follow(to); err != nil {
			return err
		}
	}
	next.Header.Del("Referer")
	if !slices.ContainsFunc(via, func(earlier *http.Request) bool { return earlier.URL.Host != next.URL.Host }) {
		return nil
	}
	if next.ContentLength != 0 {
		return fmt.Errorf("refusing to send the request's body on to %s", to.Host)
	}
	for name := range next.Header { // any other may hold a key
		if !slices.Contains([]string{"Accept", "Accept-Language", "User-Agent", "If-None-Match", "If-Modified-Since"}, name) {
			delete(next.Header, name)
		}
	}
	return nil
}

// ParseHTTPS is [ParseURL] for an address that a [Public] is to fetch.
func ParseHTTPS(raw string) (*url.URL, error) {
	u, err := ParseURL(raw)
	if err == nil && u.Scheme != "https" {
		return nil, fmt.Errorf("the address at %s is not https", u.Host)
	}
	return u, err
}

func (p Public) dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addrs, err := p.Resolve(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	if len(addrs) == 0 || slices.ContainsFunc(addrs, func(a netip.Addr) bool { return !isPublic(a) }) {
		return nil, fmt.Errorf("%s is not on the public internet", host)
	}
	for _, a := range addrs {
		if conn, err = p.Dial(ctx, network, net.JoinHostPort(a.Unmap().String(), port)); err == nil {
			break
		}
	}
	return conn, err
}

func isPublic(a netip.Addr) bool {
	a = a.Unmap()
	in := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(a) }
	if in("64:ff9b::/96") { // NAT64 leads to the IPv4 address at its end
		a = netip.AddrFrom4([4]byte(a.AsSlice()[12:]))
	}
	if !a.IsGlobalUnicast() || a.IsPrivate() || a.Is6() && !in("2000::/3") {
		return false
	}
	return !slices.ContainsFunc([]string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15", "198.51.100.0/24",
		"203.0.113.0/24", "240.0.0.0/4", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
	}, in)
}
