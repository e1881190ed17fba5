package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo"
	"otomo/internal/tools"
)

// Lend serves some tools to one agent that Otomo has started, on a loopback port
// and under a token of their own, until end is called. It is apart from the
// [Server], and so works while that is stopped. call returns nil to refuse.
func Lend(offered func() []*tools.Tool, call func(name string, args json.RawMessage) *tools.Reply) (address, token string, end func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", "", nil, err
	}
	var handle sdk.ToolHandler = func(_ context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		if reply := call(req.Params.Name, req.Params.Arguments); reply != nil {
			return resultOf(reply), nil
		}
		return failure(errors.New("these tools work only while you answer a question from Otomo")), nil
	}
	protocol := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server {
		server := sdk.NewServer(&sdk.Implementation{Name: "otomo", Version: otomo.Version()}, &sdk.ServerOptions{
			Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
		})
		for _, t := range offered() {
			server.AddTool(describe(t), handle)
		}
		return server
	}, &sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxMessage})
	token = rand.Text()
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if bears(r, []byte(token)) {
			protocol.ServeHTTP(w, r)
		} else {
			refuse(w, http.StatusUnauthorized, "unauthorized")
		}
	})}
	go func() { _ = server.Serve(listener) }() // it ends with Close
	return "http://" + listener.Addr().String() + "/mcp", token, func() { server.Close() }, nil
}
