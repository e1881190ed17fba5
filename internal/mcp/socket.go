package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/store"
	"otomo/internal/sys/xdg"
)

// On the socket a bridge sends a greeting and the daemon a welcome, a line each.
// MCP follows, as on stdio. An empty line from the bridge says that its client
// will send no more.
type (
	greeting struct {
		Dir string `json:"dir"`
	}
	welcome struct {
		Error string `json:"error,omitempty"`
	}
)

var errTooLarge = fmt.Errorf("the message is larger than %d MiB", maxMessage>>20)

// Socket is where the daemon listens for bridges.
func Socket(dirs xdg.Dirs) string { return filepath.Join(dirs.Runtime, "mcp.sock") }

// signpost is a file that names the socket, for a bridge that was not told the runtime folder.
func signpost(dirs xdg.Dirs) string { return filepath.Join(dirs.State, "mcp-socket") }

// Dial connects to a running daemon's socket.
func Dial(dirs xdg.Dirs) (net.Conn, error) {
	conn, err := net.Dial("unix", Socket(dirs))
	if err != nil {
		if socket, unknown := os.ReadFile(signpost(dirs)); unknown == nil {
			return net.Dial("unix", string(socket))
		}
	}
	return conn, err
}

func (s *Server) acceptBridges(socket net.Listener) {
	if err := os.WriteFile(signpost(s.Dirs), []byte(Socket(s.Dirs)), 0o600); err != nil {
		slog.Warn("a client with no environment may not find this daemon", "error", err)
	}
	defer os.Remove(signpost(s.Dirs))
	for {
		conn, err := impatient{socket}.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			slog.Warn("cannot accept an MCP client", "error", err)
			time.Sleep(time.Second) // out of descriptors, which passes
			continue
		}
		go s.serveBridge(conn)
	}
}

func (s *Server) serveBridge(conn net.Conn) {
	defer conn.Close()
	lines := bufio.NewReader(conn)
	var hello greeting
	if line, err := readLine(lines, maxMessage); err != nil || json.Unmarshal(line, &hello) != nil {
		return
	}
	server, err := s.hold()
	if err != nil {
		_ = json.NewEncoder(conn).Encode(welcome{Error: err.Error()}) // it is being closed anyway
		return
	}
	defer s.running.Done()
	if json.NewEncoder(conn).Encode(welcome{}) != nil {
		return
	}
	if !filepath.IsAbs(hello.Dir) {
		hello.Dir = s.Dirs.Home
	}
	// The socket closes before calls are cancelled, so that the bridge sees a lost
	// daemon and not a finished subscription.
	life, end := context.WithCancel(context.Background())
	defer end()
	defer context.AfterFunc(server, func() {
		conn.Close()
		end()
	})()
	waiting, leave := context.WithCancel(life)
	defer leave()
	d := &door{
		transport: overStdio, dir: filepath.Clean(hello.Dir), conversation: store.NewID(),
		life: life, waiting: func(sdk.Request) context.Context { return waiting },
	}
	if session, err := s.protocol().Connect(withDoor(life, d), &lineConn{conn, lines, leave}, nil); err == nil {
		_ = session.Wait() // how it left is its own affair
	}
}

// A lineConn is the daemon's end of the socket, as the SDK's transport.
type lineConn struct {
	conn  net.Conn
	lines *bufio.Reader
	leave func()
}

func (c *lineConn) Connect(context.Context) (sdk.Connection, error) { return c, nil }
func (c *lineConn) SessionID() string                               { return "" }
func (c *lineConn) Close() error                                    { return c.conn.Close() }

func (c *lineConn) Read(context.Context) (jsonrpc.Message, error) {
	for {
		line, err := readLine(c.lines, maxMessage)
		if err != nil {
			return nil, err
		} else if len(line) > 0 {
			return jsonrpc.DecodeMessage(line)
		}
		c.leave()
	}
}

func (c *lineConn) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	_, err = c.conn.Write(append(line, '\n'))
	return err
}

// readLine returns a line without the space around it. One past the limit is
// read to its end without being kept, and gives [errTooLarge].
func readLine(r *bufio.Reader, limit int) (line []byte, err error) {
	overflowed := false
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = r.ReadSlice('\n')
		if overflowed = overflowed || len(line)+len(part)-len("\r\n") > limit; !overflowed {
			line = append(line, part...)
		}
	}
	switch {
	case err != nil && (!errors.Is(err, io.EOF) || len(line) == 0 && !overflowed):
		return nil, err
	case overflowed || len(bytes.TrimRight(line, "\r\n")) > limit:
		return nil, errTooLarge
	}
	return bytes.TrimSpace(line), nil
}
