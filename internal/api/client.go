package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/creachadair/jrpc2"
	"golang.org/x/sys/unix"
)

// ErrGone says that the connection ended during a call.
var ErrGone = errors.New("the daemon went away; whatever it had answered is in `otomo history`")

// ErrStuck is in the error for a daemon that is there, and says nothing.
var ErrStuck = errors.New("does not answer")

// patience is how long a daemon has for a call that takes it no work.
const patience = 10 * time.Second

// An Error is the daemon's refusal of a call.
type Error struct {
	Code    int
	Message string
}

func (e *Error) Error() string { return e.Message }

// A Client is one connection to the daemon.
type Client struct {
	rpc  *jrpc2.Client
	conn *net.UnixConn
}

// Dial connects to the daemon's socket. onEvent, if not nil, gets the events one
// at a time and in order; while it runs, nothing more is read.
func Dial(socket string, onEvent func(Event)) (*Client, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return nil, err
	}
	return &Client{rpc: jrpc2.NewClient(&eventChannel{NewChannel(conn), onEvent}, nil), conn: conn}, nil
}

// Close ends the connection, and with it the client's calls.
func (c *Client) Close() { _ = c.rpc.Close() }

// Call calls the method.
func (m Method[P, R]) Call(ctx context.Context, c *Client, params P) (result R, err error) {
	err = c.rpc.CallResult(ctx, string(m), params, &result)
	refusal, refused := errors.AsType[*jrpc2.Error](err)
	switch {
	case err == nil || ctx.Err() != nil:
	case c.rpc.IsStopped(), errors.Is(err, unix.EPIPE), errors.Is(err, unix.ECONNRESET):
		err = ErrGone
	case refused:
		err = &Error{Code: int(refusal.Code), Message: refusal.Message}
	}
	return result, err
}

// CallPromptly is [Method.Call] for a method that takes the daemon no work. It gives up with [ErrStuck].
func (m Method[P, R]) CallPromptly(ctx context.Context, c *Client, params P) (R, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	result, err := m.Call(ctx, c, params)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = ErrStuck
		if pid := c.peer(); pid > 0 {
			err = fmt.Errorf("%w; if it was paused, `kill -CONT %d` resumes it, and after `kill -9 %[2]d` the next command starts another", err, pid)
		}
		err = fmt.Errorf("the daemon %w", err)
	}
	return result, err
}

// peer returns the daemon's process id, or 0 if that cannot be told.
func (c *Client) peer() (pid int32) {
	if raw, err := c.conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if credentials, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
				pid = credentials.Pid
			}
		})
	}
	return pid
}

// An eventChannel takes events out of the stream before jrpc2 sees them, since
// it hands each message to a goroutine of its own and would shuffle an answer.
type eventChannel struct {
	*Channel
	onEvent func(Event)
}

func (c *eventChannel) Recv() ([]byte, error) {
	for {
		line, err := c.Channel.Recv()
		if err != nil {
			return nil, err
		}
		var push struct {
			Method string `json:"method"`
			Params Event  `json:"params"`
		}
		if json.Unmarshal(line, &push) != nil || push.Method != EventMethod {
			return line, nil
		}
		if c.onEvent != nil {
			c.onEvent(push.Params)
		}
	}
}
