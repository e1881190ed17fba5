package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// greetTimeout is how long a daemon has to welcome a bridge.
const greetTimeout = 30 * time.Second

var errLost = errors.New("the connection to Otomo ended during this request, which may or may not have been carried out; check before you repeat it")

// A Bridge joins a client's stdio to the daemon. It connects when there is
// something to send, so a daemon that was stopped stays so until the next
// request, and then picks the session up where it was.
type Bridge struct {
	// Connect reaches the daemon's socket, starting the daemon if need be.
	Connect func(context.Context) (net.Conn, error)
	// Dir is the client's folder.
	Dir string

	output sync.Mutex
	stdout io.Writer
	done   chan error

	mu      sync.Mutex
	conn    net.Conn
	session session
	ended   bool // whether stdin has
	writing int  // answers that are no longer pending, and not yet written
}

// Run carries messages until stdin has ended and its requests are answered, or
// ctx ends. A read of stdin cannot be interrupted, so exit afterwards.
func (b *Bridge) Run(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
	b.stdout, b.done, b.session = stdout, make(chan error, 1), newSession()
	go b.readClient(ctx, bufio.NewReader(stdin))
	select {
	case err := <-b.done:
		return err
	case <-ctx.Done():
		return nil
	}
}

// settle ends the run if nothing is left to do. It needs the lock.
func (b *Bridge) settle(err error) {
	if err != nil || b.ended && len(b.session.pending)+b.writing == 0 {
		select {
		case b.done <- err:
		default:
		}
	}
}

func (b *Bridge) readClient(ctx context.Context, lines *bufio.Reader) {
	for {
		line, err := readLine(lines, maxMessage)
		switch {
		case errors.Is(err, errTooLarge):
			b.reject(jsonrpc.CodeInvalidRequest, err.Error())
		case errors.Is(err, io.EOF):
			b.end(nil)
			return
		case err != nil:
			b.end(err)
			return
		case len(line) > 0:
			b.fromClient(ctx, bytes.TrimPrefix(line, []byte("\ufeff")))
		}
	}
}

// end notes that the client will send no more, and tells the daemon.
func (b *Bridge) end(err error) {
	b.mu.Lock()
	conn := b.conn
	b.ended = true
	b.settle(err)
	b.mu.Unlock()
	if conn != nil {
		_, _ = conn.Write([]byte("\n")) // its reader notices a lost daemon
	}
}

func (b *Bridge) fromClient(ctx context.Context, line []byte) {
	if !json.Valid(line) {
		b.reject(jsonrpc.CodeParseError, "the line is not JSON")
		return
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		b.reject(jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
		return
	}
	request, _ := message.(*jsonrpc.Request)
	isCall := request != nil && request.IsCall()
	b.mu.Lock()
	for isCall && b.conn == nil {
		b.mu.Unlock()
		if err := b.attach(ctx); err != nil {
			b.write(failed(request, err))
			return
		}
		b.mu.Lock()
	}
	conn := b.conn
	line = b.session.outbound(message, line)
	b.mu.Unlock()
	if conn != nil && line != nil {
		_, _ = conn.Write(append(line, '\n')) // its reader notices a lost daemon
	}
}

// attach connects, and says again what an earlier daemon was told.
func (b *Bridge) attach(ctx context.Context) error {
	conn, err := b.Connect(ctx)
	if err != nil {
		return err
	}
	lines := bufio.NewReader(conn)
	if err := b.greet(conn, lines); err != nil {
		conn.Close()
		return err
	}
	b.mu.Lock()
	b.conn = conn
	replay, notices := b.session.resume()
	b.mu.Unlock()
	go b.readDaemon(conn, lines)
	_, _ = conn.Write(replay) // its reader notices a lost daemon
	b.write(notices...)
	return nil
}

func (b *Bridge) greet(conn net.Conn, lines *bufio.Reader) error {
	_ = conn.SetDeadline(time.Now().Add(greetTimeout)) // the write reports a closed socket
	var answer welcome
	var line []byte
	err := json.NewEncoder(conn).Encode(greeting{Dir: b.Dir})
	if err == nil {
		line, err = readLine(lines, maxMessage)
	}
	if err == nil {
		err = json.Unmarshal(line, &answer)
	}
	if err != nil {
		return fmt.Errorf("the daemon did not answer; `otomo doctor` says why: %w", err)
	} else if answer.Error != "" {
		return errors.New(answer.Error)
	}
	return conn.SetDeadline(time.Time{})
}

func (b *Bridge) readDaemon(conn net.Conn, lines *bufio.Reader) {
	defer conn.Close()
	for {
		line, err := readLine(lines, math.MaxInt)
		var message jsonrpc.Message
		if err == nil {
			message, err = jsonrpc.DecodeMessage(line)
		}
		var out [][]byte
		b.mu.Lock()
		if b.writing++; err != nil {
			b.conn, out = nil, b.session.lost()
		} else if line = b.session.inbound(message, line); line != nil {
			out = append(out, line)
		}
		b.mu.Unlock()
		// Without the lock, since a client may send on before it reads.
		b.write(out...)
		b.mu.Lock()
		b.writing--
		b.settle(nil)
		b.mu.Unlock()
		if err != nil {
			return
		}
	}
}

// reject answers a line that is no request, and so has no id.
func (b *Bridge) reject(code int, why string) {
	b.write(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`, code, why))
}

func (b *Bridge) write(lines ...[]byte) {
	b.output.Lock()
	defer b.output.Unlock()
	for _, line := range lines {
		_, _ = b.stdout.Write(append(line, '\n')) // a client that has left also ends stdin
	}
}
