package api

import (
	"context"
	"encoding/json"
	"errors"
	"net"

	"github.com/creachadair/jrpc2"
)

// ErrGone says that the connection ended during a call.
var ErrGone = errors.New("the daemon went away; whatever it had answered is in `otomo history`")

// An Error is the daemon's refusal of a call.
type Error struct {
	Code    int
	Message string
}

func (e *Error) Error() string { return e.Message }

// A Client is one connection to the daemon.
type Client struct {
	rpc *jrpc2.Client
}

// Dial connects to the daemon's socket. onEvent, if not nil, gets the events one
// at a time and in order; while it runs, nothing more is read.
func Dial(socket string, onEvent func(Event)) (*Client, error) {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return nil, err
	}
	return &Client{rpc: jrpc2.NewClient(&eventChannel{NewChannel(conn), onEvent}, nil)}, nil
}

// Close ends the connection, and with it the client's calls.
func (c *Client) Close() { _ = c.rpc.Close() }

// Call calls the method.
func (m Method[P, R]) Call(ctx context.Context, c *Client, params P) (result R, err error) {
	err = c.rpc.CallResult(ctx, string(m), params, &result)
	refusal, refused := errors.AsType[*jrpc2.Error](err)
	switch {
	case err == nil || ctx.Err() != nil:
	case c.rpc.IsStopped():
		err = ErrGone
	case refused:
		err = &Error{Code: int(refusal.Code), Message: refusal.Message}
	}
	return result, err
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
