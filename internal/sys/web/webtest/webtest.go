// Package webtest is an internet for tests: sites with public-looking names and
// real certificates, all served on loopback.
package webtest

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"otomo/internal/sys/web"
)

// Address is what a site's name resolves to. It is never dialled.
const Address = "93.184.216.34"

// An Internet holds the sites that a test serves, and nothing else.
type Internet struct {
	server    *httptest.Server
	authority *x509.Certificate
	key       ed25519.PrivateKey

	mu       sync.Mutex
	sites    map[string]http.Handler
	names    map[string][]netip.Addr
	dialled  []string
	requests []string
}

// New returns an Internet with no sites, which ends with the test.
func New(t testing.TB) *Internet {
	t.Helper()
	n := &Internet{
		key:       ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)),
		authority: &x509.Certificate{IsCA: true, BasicConstraintsValid: true, NotAfter: time.Now().AddDate(1, 0, 0)},
		sites:     map[string]http.Handler{}, names: map[string][]netip.Addr{},
	}
	n.authority.Subject.CommonName = "webtest"
	der, err := x509.CreateCertificate(rand.Reader, n.authority, n.authority, n.key.Public(), n.key)
	if err == nil {
		n.authority, err = x509.ParseCertificate(der)
	}
	if err != nil {
		t.Fatal(err)
	}
	n.server = httptest.NewUnstartedServer(http.HandlerFunc(n.route))
	n.server.EnableHTTP2, n.server.TLS = true, &tls.Config{GetCertificate: n.certify}
	n.server.StartTLS()
	t.Cleanup(n.server.Close)
	return n
}

// Serve puts a site at https://host, in place of any that was there.
func (n *Internet) Serve(host string, site http.HandlerFunc) {
	n.Point(host, Address)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.sites[host] = site
}

// Point makes a name resolve to the addresses, such as a private one.
func (n *Internet) Point(host string, addresses ...string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.names[host] = nil
	for _, a := range addresses {
		n.names[host] = append(n.names[host], netip.MustParseAddr(a))
	}
}

// Public returns a fetcher whose every connection leads to the test's own server.
func (n *Internet) Public() web.Public {
	roots := x509.NewCertPool()
	roots.AddCert(n.authority)
	return web.Public{Resolve: n.resolve, Dial: n.dial, Roots: roots}
}

// Dialled returns the addresses that would have been dialled.
func (n *Internet) Dialled() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.dialled)
}

// Requests returns the URLs that were asked for.
func (n *Internet) Requests() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.requests)
}

func (n *Internet) resolve(_ context.Context, _, host string) ([]netip.Addr, error) {
	if literal, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{literal}, nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if addrs := n.names[host]; addrs != nil {
		return addrs, nil
	}
	return nil, fmt.Errorf("lookup %s: no such host", host)
}

func (n *Internet) dial(ctx context.Context, _, address string) (net.Conn, error) {
	n.mu.Lock()
	n.dialled = append(n.dialled, address)
	n.mu.Unlock()
	return new(net.Dialer).DialContext(ctx, "tcp", n.server.Listener.Addr().String())
}

func (n *Internet) certify(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	leaf := &x509.Certificate{DNSNames: []string{hello.ServerName}, NotAfter: n.authority.NotAfter}
	der, err := x509.CreateCertificate(rand.Reader, leaf, n.authority, n.key.Public(), n.key)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: n.key}, err
}

func (n *Internet) route(w http.ResponseWriter, r *http.Request) {
	n.mu.Lock()
	n.requests = append(n.requests, "https://"+r.Host+r.RequestURI)
	site := n.sites[r.TLS.ServerName]
	n.mu.Unlock()
	if site == nil {
		site = http.NotFoundHandler()
	}
	site.ServeHTTP(w, r)
}
