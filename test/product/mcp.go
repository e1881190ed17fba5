package product

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/mcp"
	"otomo/internal/testenv"
)

// ServeMCP lets the next daemon serve MCP, on a free port that every later
// config keeps. Call it once; it returns the port.
func (o *Otomo) ServeMCP() (port int) {
	o.t.Helper()
	for {
		// Below the ports that the kernel hands out, so that none is taken meanwhile.
		port = 10_000 + rand.IntN(20_000)
		if listener, err := net.Listen("tcp4", fmt.Sprintf("127.0.0.1:%d", port)); err == nil {
			listener.Close()
			break
		}
	}
	source, err := os.ReadFile(o.Dirs.ConfigFile())
	if !errors.Is(err, fs.ErrNotExist) {
		testenv.Must(o.t, err)
	}
	o.preamble = fmt.Sprintf("server.port = %d\n", port)
	o.Configure(string(source))
	testenv.Must(o.t, os.Remove(mcp.StoppedFile(o.Dirs)))
	return port
}

// MCPToken returns the bearer token.
func (o *Otomo) MCPToken() string {
	o.t.Helper()
	token, err := mcp.Token(o.Dirs)
	testenv.Must(o.t, err)
	return token
}

// MCPOverStdio returns a transport through `otomo mcp`.
func (o *Otomo) MCPOverStdio() sdk.Transport { return &sdk.CommandTransport{Command: o.Command("mcp")} }

// MCPOverHTTP starts the daemon, and returns a transport to its port.
func (o *Otomo) MCPOverHTTP(port int) sdk.Transport {
	o.t.Helper()
	o.OK("mcp", "status")
	wire := &http.Transport{}
	o.t.Cleanup(wire.CloseIdleConnections)
	return &sdk.StreamableClientTransport{
		Endpoint: fmt.Sprintf("http://127.0.0.1:%d/mcp", port), MaxRetries: -1,
		HTTPClient: &http.Client{Transport: bearer{o.MCPToken(), wire}},
	}
}

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(r)
}
