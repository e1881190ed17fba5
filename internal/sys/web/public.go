package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"
)

const (
	fetchTimeout = 30 * time.Second
	maxRedirects = 5
)

// A Public fetches URLs that someone else chose. It speaks only https, and only
// to the public internet: it dials the very addresses that it checked, and uses no proxy.
type Public struct {
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	// Transport holds the TLS settings. Its ways of dialling are replaced.
	Transport *http.Transport
}

// NewPublic returns a Public on the machine's own network.
func NewPublic() Public {
	return Public{net.DefaultResolver.LookupNetIP, (&net.Dialer{Timeout: fetchTimeout / 3}).DialContext, &http.Transport{}}
}

// Get returns the body at a URL, if it has at most limit bytes.
func (p Public) Get(ctx context.Context, raw string, limit int64) ([]byte, error) {
	u, err := parseHTTPS(raw)
	if err != nil {
		return nil, err
	}
	transport := p.Transport.Clone()
	transport.Proxy, transport.DialContext, transport.DialTLSContext, transport.DisableKeepAlives = nil, p.dial, nil, true
	client := http.Client{Transport: transport, Timeout: fetchTimeout, CheckRedirect: func(req *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return errors.New("too many redirects")
		}
		req.Header.Del("Referer")
		_, err := parseHTTPS(req.URL.String())
		return err
	}}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "Otomo")
	res, err := client.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err // without the URL, which may be long
	} else if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %d %s", u.Host, res.StatusCode, http.StatusText(res.StatusCode))
	}
	body, err := io.ReadAll(io.LimitReader(res.Body, limit+1))
	if int64(len(body)) > limit {
		return nil, fmt.Errorf("it is larger than %d KiB", limit>>10)
	}
	return body, err
}

func parseHTTPS(raw string) (*url.URL, error) {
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
