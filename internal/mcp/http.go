package mcp

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo"
)

const (
	// maxMessage bounds a client's message, on either transport.
	maxMessage = 4 << 20
	// maxRequests bounds the open HTTP requests, streams among them.
	maxRequests = 256
	// requestHeader carries our number for a request through the SDK to its handler.
	requestHeader = "Otomo-Request"
)

func address(port int) string { return fmt.Sprintf("http://127.0.0.1:%d/mcp", port) }

// A webServer is one spell of listening for HTTP, on one port with one token.
type webServer struct {
	port    int
	hosts   []string
	token   []byte
	started time.Time
	close   func()
	// The SDK serves the newest revision only without sessions, and older ones
	// fully only with them.
	stateless, stateful http.Handler

	open, numbered atomic.Int64
	requests       sync.Map // each open request's context, by its number
}

func (s *Server) openWeb(port int) (*webServer, error) {
	token, err := Token(s.Dirs)
	if err != nil {
		return nil, err
	}
	s.token.Store(&token)
	suffix := ":" + strconv.Itoa(port)
	listener, err := net.Listen("tcp4", "127.0.0.1"+suffix)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("another program has port %d, so only stdio clients are served; "+
			"close it and run `otomo mcp restart`, or choose another with `otomo config set server.port PORT`", port)
	} else if err != nil {
		return nil, err
	}
	protocol := func(*http.Request) *sdk.Server { return s.protocol() }
	w := &webServer{
		port: port, hosts: []string{"127.0.0.1" + suffix, "localhost" + suffix, "[::1]" + suffix}, token: []byte(token), started: time.Now(),
		stateless: sdk.NewStreamableHTTPHandler(protocol, &sdk.StreamableHTTPOptions{
			Stateless: true, PropagateRequestCancellation: true, MaxRequestBodyBytes: maxMessage,
		}),
		stateful: sdk.NewStreamableHTTPHandler(protocol, &sdk.StreamableHTTPOptions{MaxRequestBodyBytes: maxMessage}),
	}
	life, end := context.WithCancel(s.life)
	base := withDoor(life, &door{transport: overHTTP, dir: s.Dirs.Home, life: life, waiting: w.contextOf})
	server := &http.Server{
		Handler: w, BaseContext: func(net.Listener) context.Context { return base },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 10 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	w.close = func() {
		server.Close()
		listener.Close() // Serve may not have begun, and the port must be free now
		end()
	}
	go func() { _ = server.Serve(impatient{listener}) }() // it ends with close
	return w, nil
}

func (w *webServer) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	switch {
	case !slices.Contains(w.hosts, strings.ToLower(r.Host)):
		refuse(out, http.StatusMisdirectedRequest, "the Host must be "+w.hosts[0])
	case slices.ContainsFunc(r.Header.Values("Origin"), w.foreign):
		refuse(out, http.StatusForbidden, "web pages may not call this server")
	case r.URL.Path == "/health" && (r.Method == http.MethodGet || r.Method == http.MethodHead):
		respond(out, http.StatusOK, map[string]any{
			"ok": true, "server": "otomo", "version": otomo.Version(), "port": w.port, "uptime_s": int(time.Since(w.started).Seconds()),
		})
	case strings.TrimSuffix(r.URL.Path, "/") != "/mcp":
		refuse(out, http.StatusNotFound, "MCP is served at /mcp")
	case !bears(r, w.token):
		out.Header().Set("WWW-Authenticate", `Bearer realm="omarchy-mcp"`)
		refuse(out, http.StatusUnauthorized, "unauthorized")
	case r.ContentLength > maxMessage:
		refuse(out, http.StatusRequestEntityTooLarge, errTooLarge.Error())
	default:
		w.serveMCP(out, r)
	}
}

func (w *webServer) foreign(origin string) bool {
	host, isHTTP := strings.CutPrefix(strings.ToLower(origin), "http://")
	return !isHTTP || !slices.Contains(w.hosts, host)
}

func bears(r *http.Request, want []byte) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(strings.TrimSpace(token)), want) == 1
}

func (w *webServer) serveMCP(out http.ResponseWriter, r *http.Request) {
	defer w.open.Add(-1)
	if w.open.Add(1) > maxRequests {
		out.Header().Set("Retry-After", "1")
		refuse(out, http.StatusTooManyRequests, fmt.Sprintf("%d requests are open already", maxRequests))
		return
	}
	number := strconv.FormatInt(w.numbered.Add(1), 10)
	r.Header.Set(requestHeader, number)
	w.requests.Store(number, r.Context())
	defer w.requests.Delete(number)

	method := r.Header.Get("Mcp-Method")
	sessionless := method != "" && method != "initialize" && r.Header.Get("Mcp-Session-Id") == ""
	if sessionless || r.Header.Get("Mcp-Protocol-Version") >= statelessRevision {
		w.stateless.ServeHTTP(out, r)
	} else {
		w.stateful.ServeHTTP(out, r)
	}
}

// contextOf returns a context that ends when nobody is left to read a request's
// answer. Within a session the SDK does not tell.
func (w *webServer) contextOf(req sdk.Request) context.Context {
	if ctx, open := w.requests.Load(req.GetExtra().Header.Get(requestHeader)); open {
		return ctx.(context.Context)
	}
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	return ended
}

func refuse(out http.ResponseWriter, status int, why string) {
	respond(out, status, map[string]any{"error": why})
}

func respond(out http.ResponseWriter, status int, body map[string]any) {
	out.Header().Set("Content-Type", "application/json")
	out.Header().Set("Cache-Control", "no-store")
	out.WriteHeader(status)
	_ = json.NewEncoder(out).Encode(body) // a client that left needs no answer
}
