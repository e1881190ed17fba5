package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// FuzzSession passes lines both ways through a bridge, and then loses the daemon.
func FuzzSession(f *testing.F) {
	f.Add([]byte(`{"jsonrpc":"2.0","id":1,"method":"initialize"}
{"jsonrpc":"2.0","id":1,"result":{}}
{"jsonrpc":"2.0","id":"a","method":"subscriptions/listen","params":{}}
{"jsonrpc":"2.0","id":1,"method":"elicitation/create"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":null}
{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`))
	f.Fuzz(func(t *testing.T, stream []byte) {
		s, lines := newSession(), bufio.NewReaderSize(bytes.NewReader(stream), 16)
		var written [][]byte
		for turn := 0; ; turn++ {
			line, err := readLine(lines, 200)
			if err != nil {
				break
			}
			if message, err := jsonrpc.DecodeMessage(line); err == nil && json.Valid(line) {
				written = append(written, []func(jsonrpc.Message, []byte) []byte{s.outbound, s.inbound}[turn%2](message, line))
			}
		}
		open := len(s.pending) + len(s.questions)
		settled := s.lost()
		if len(settled) != open || len(s.pending)+len(s.questions) > 0 {
			t.Fatalf("%d of %d open requests were settled", len(settled), open)
		}
		replay, _ := s.resume()
		for _, line := range append(append(written, settled...), bytes.Split(replay, []byte("\n"))...) {
			if len(line) > 0 && (!json.Valid(line) || bytes.Contains(line, []byte("\n"))) {
				t.Fatalf("%q is not one line of JSON", line)
			}
		}
	})
}
