package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/testenv"
	"otomo/test/product"
)

// The clients here write bytes, so that the figures are Otomo's and not a client library's.
// They make the cheapest real call, which answers from memory.
const (
	mcpMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}},` +
		`"io.modelcontextprotocol/clientInfo":{"name":"bench","version":"1"}}`
	mcpTool       = "omarchy_shell_targets"
	mcpParams     = `"name":"` + mcpTool + `","arguments":{"target":"nightlight"}`
	statelessCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{` + mcpParams + `,` + mcpMeta + `}}`
	statefulCall  = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{` + mcpParams + `}}`
	mcpInitialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`
	mcpListen     = `{"jsonrpc":"2.0","id":9,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},` + mcpMeta + `}}`
)

func checkCall(b *testing.B, answer []byte, err error) {
	if err != nil || !bytes.Contains(answer, []byte("signature")) {
		b.Errorf("%s, %v", answer, err)
	}
}

// stdioCaller starts a bridge, sends an opening line, and returns a function that makes one call.
func stdioCaller(b *testing.B, o *product.Otomo, opening, call string) func(int) {
	cmd := o.Command("mcp")
	stdin, err := cmd.StdinPipe()
	testenv.Must(b, err)
	stdout, err := cmd.StdoutPipe()
	testenv.Must(b, err)
	testenv.Must(b, cmd.Start())
	b.Cleanup(func() {
		stdin.Close()
		_ = cmd.Wait() // the calls are what is measured
	})
	lines := bufio.NewReader(stdout)
	exchange := func(line string) ([]byte, error) {
		fmt.Fprintln(stdin, line)
		return lines.ReadBytes('\n')
	}
	_, err = exchange(opening)
	testenv.Must(b, err)
	return func(int) {
		answer, err := exchange(call)
		checkCall(b, answer, err)
	}
}

// poster opens a connection, and returns a function that posts on it.
func poster(b *testing.B, o *product.Otomo) func(headers, body string) *http.Response {
	address := fmt.Sprint("127.0.0.1:", product.JSON[int](o, "config", "get", "server.port"))
	conn, err := net.Dial("tcp", address)
	testenv.Must(b, err)
	b.Cleanup(func() { conn.Close() })
	answers, token := bufio.NewReader(conn), o.MCPToken()
	return func(headers, body string) *http.Response {
		fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\n"+
			"Accept: application/json, text/event-stream\r\nContent-Length: %d\r\n%s\r\n%s", address, token, len(body), headers, body)
		response, err := http.ReadResponse(answers, nil)
		testenv.Must(b, err)
		return response
	}
}

func httpCaller(b *testing.B, o *product.Otomo, stateless bool) func(int) {
	post := poster(b, o) //nolint:bodyclose // it returns a function, whose responses are closed
	headers, call := "Mcp-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\nMcp-Name: "+mcpTool+"\r\n", statelessCall
	if !stateless {
		response := post("", mcpInitialize)
		response.Body.Close()
		headers, call = "Mcp-Protocol-Version: 2025-11-25\r\nMcp-Session-Id: "+response.Header.Get("Mcp-Session-Id")+"\r\n", statefulCall
	}
	return func(int) {
		response := post(headers, call)
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		checkCall(b, answer, err)
	}
}

func BenchmarkBudgetsMCP(b *testing.B) {
	o := newOtomo(b)
	o.OK("mcp", "status")
	ways := []struct {
		name   string
		attach func() func(int)
	}{
		{"HTTP, 2026-07-28", func() func(int) { return httpCaller(b, o, true) }},
		{"HTTP, 2025-11-25", func() func(int) { return httpCaller(b, o, false) }},
		{"stdio, 2026-07-28", func() func(int) { return stdioCaller(b, o, mcpListen, statelessCall) }},
		{"stdio, 2025-11-25", func() func(int) { return stdioCaller(b, o, mcpInitialize, statefulCall) }},
	}
	for _, way := range ways {
		median("MCP overhead (a cached read, with gate and log): "+way.name, 0.5, 2001, timed(way.attach()))
	}

	const clients, calls = 32, 10_016
	var callers []func(int)
	for i := range clients {
		callers = append(callers, ways[i%len(ways)].attach())
	}
	var running sync.WaitGroup
	start := time.Now()
	for _, call := range callers {
		running.Go(func() {
			for i := range calls / clients {
				call(i)
			}
		})
	}
	running.Wait()
	report("MCP calls a second, from 32 clients", calls/time.Since(start).Seconds(), 0, "")
	report("Daemon after 10,000 MCP calls, the 32 clients still attached", residentMiB(b, idle(o)), 40, "MiB")

	for range 8 {
		stream := poster(b, o)("Mcp-Protocol-Version: 2026-07-28\r\nMcp-Method: subscriptions/listen\r\n", mcpListen)
		defer stream.Body.Close()
		if stream.StatusCode != http.StatusOK {
			b.Fatal(stream.Status)
		}
	}
	if len(product.JSON[api.MCPStatus](o, "mcp", "status").Clients) == 0 {
		b.Fatal("no client is attached")
	}
	median("Shutdown with open MCP streams", 1000, 1, timed(func(int) { o.OK("stop") }))
}
