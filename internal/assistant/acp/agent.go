package acp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/creachadair/jrpc2"
	"github.com/tidwall/gjson"

	"otomo"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
)

const (
	// maxMessage is above the largest picture that an agent might echo.
	maxMessage = 32 << 20
	// startTime allows for a first start, when an agent sets up its own database.
	startTime = 3 * time.Minute
	// authRequired is the protocol's error code for an agent that is signed out.
	authRequired = -32000
)

// An agent is one running process. It holds one session, and takes one turn at a time.
type agent struct {
	harness
	dir   string
	child *proc.Child
	lines *bufio.Scanner
	rpc   *jrpc2.Client
	// can is the capabilities that it named.
	can gjson.Result
	// servers names the lent tools, which endLoan withdraws.
	servers []object
	endLoan func()

	session string
	// opened lists every session that it has held.
	opened []string
	// unclosed counts the sessions that it was unable to let go.
	unclosed int
	turn     atomic.Pointer[running]
}

func (a *agent) connect(ctx context.Context, child *proc.Child) error {
	a.child, a.lines = child, bufio.NewScanner(child.Stdout)
	a.lines.Buffer(nil, maxMessage)
	a.rpc = jrpc2.NewClient(a, &jrpc2.ClientOptions{OnCallback: a.answer})
	hello, err := a.setUp(ctx, "initialize", object{
		"protocolVersion": protocolVersion, "clientCapabilities": object{}, "clientInfo": object{"name": "otomo", "version": otomo.Version()},
	})
	if version := hello.Get("protocolVersion").Int(); err == nil && version != protocolVersion {
		err = fmt.Errorf("it speaks version %d of the Agent Client Protocol, not %d", version, protocolVersion)
	}
	if a.can = hello.Get("agentCapabilities"); !a.can.Get("mcpCapabilities.http").Bool() {
		a.servers = []object{}
	}
	return err
}

// Send implements jrpc2's channel.
func (a *agent) Send(message []byte) error {
	_, err := a.child.Stdin.Write(append(message, '\n'))
	return err
}

// Recv implements jrpc2's channel. It handles updates itself, since jrpc2 would
// pass them on in any order, and skips what an agent prints that is no message.
func (a *agent) Recv() ([]byte, error) {
	for a.lines.Scan() {
		if line := a.lines.Bytes(); !json.Valid(line) || !gjson.GetBytes(line, "jsonrpc").Exists() {
			continue
		} else if gjson.GetBytes(line, "method").Str != "session/update" {
			return bytes.Clone(line), nil
		} else if t := a.turn.Load(); t != nil {
			t.update(gjson.GetBytes(line, "params"))
		}
	}
	return nil, cmp.Or(a.lines.Err(), io.EOF)
}

// Close implements jrpc2's channel.
func (a *agent) Close() error { return a.child.Stdin.Close() }

func (a *agent) stop() {
	if a.child != nil {
		a.child.Stop()
		_ = a.rpc.Close() // it reports the closed pipe
	}
	a.endLoan()
}

func (a *agent) alive() bool {
	select {
	case <-a.child.Done():
		return false
	default:
		return !a.rpc.IsStopped()
	}
}

// answer serves the one request that an agent may make: Otomo offers it no files and no terminals.
func (a *agent) answer(_ context.Context, request *jrpc2.Request) (any, error) {
	if request.Method() != "session/request_permission" {
		return nil, &jrpc2.Error{Code: jrpc2.MethodNotFound, Message: "method not found"}
	}
	var asked permissionRequest
	if t := a.turn.Load(); t != nil && request.UnmarshalParams(&asked) == nil && asked.Session == t.session {
		return selected(t.permit(asked, a.admit)), nil
	}
	return selected(""), nil
}

// setUp makes a call that involves no model, and so has a deadline.
func (a *agent) setUp(ctx context.Context, method string, params object) (gjson.Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTime, fmt.Errorf("it did not answer within %v", startTime))
	defer cancel()
	return a.call(ctx, method, params)
}

func (a *agent) call(ctx context.Context, method string, params object) (gjson.Result, error) {
	var result json.RawMessage
	err := a.rpc.CallResult(ctx, method, params, &result)
	refusal, refused := errors.AsType[*jrpc2.Error](err)
	switch {
	case err == nil:
		return gjson.ParseBytes(result), nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case !refused || a.rpc.IsStopped():
		err = a.lastWords()
	case refusal.Code == authRequired:
		err = fmt.Errorf("%s; run `%s` in a terminal to sign in", strings.TrimRight(said(refusal.Message), "."), a.signIn)
	default:
		data := gjson.ParseBytes(refusal.Data)
		err = errors.New(said(strings.TrimSuffix(refusal.Message+": "+cmp.Or(data.Get("details").Str, data.Get("message").Str, data.Str), ": ")))
	}
	return gjson.Result{}, err
}

// lastWords says why the connection ended.
func (a *agent) lastWords() error {
	select {
	case <-a.child.Done():
		if err := a.child.Wait(); err != nil {
			return errors.New(said(err.Error()))
		}
	case <-time.After(cancelTime):
	}
	return errors.New("it stopped without a word")
}

func said(words string) string { return text.Line(redact.Credentials(words), 600) }
