package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"reflect"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/gate"
)

const (
	approvalKey = "approval"
	// parkTime is past the longest wait for approval, so that a late answer still
	// learns that it was late.
	parkTime = 15 * time.Minute
)

var errStaleState = errors.New("that answer belongs to no open request for approval, so nothing was done; make the call afresh")

// A trip is a call that may outlive its request. From the stateless revision on
// a server asks by ending the request with a form, and the client repeats it
// with the answer. The call waits at the gate meanwhile, so what is approved is
// the very step that was shown.
type trip struct {
	caller string
	call   *sdk.CallToolParamsRaw
	cancel context.CancelFunc
	asks   chan *sdk.ElicitParams
	answer chan *sdk.ElicitResult
	done   chan struct{}
	// result is set before done is closed.
	result *sdk.CallToolResult
}

func (s *Server) begin(ctx context.Context, caller *gate.Caller, a *asker, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	detached, cancel := context.WithCancel(context.WithoutCancel(ctx))
	t := &trip{
		caller: caller.Name, call: req.Params, cancel: cancel,
		asks: make(chan *sdk.ElicitParams, 1), answer: make(chan *sdk.ElicitResult, 1), done: make(chan struct{}),
	}
	a.elicit = t.elicit
	if doorOf(ctx).transport == overHTTP { // where the form ends the request, but not the waiting
		a.waiting = detached
	}
	go func() {
		defer cancel()
		t.result = s.run(detached, caller, req.Params)
		close(t.done)
	}()
	return s.follow(ctx, t)
}

func (t *trip) elicit(ctx context.Context, form *sdk.ElicitParams) (*sdk.ElicitResult, error) {
	t.asks <- form
	select {
	case answer := <-t.answer:
		return answer, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// follow waits until a trip ends, or has a question.
func (s *Server) follow(ctx context.Context, t *trip) (*sdk.CallToolResult, error) {
	select {
	case <-t.done:
		return t.result, nil
	case form := <-t.asks:
		state := rand.Text()
		s.parked.Store(state, t)
		time.AfterFunc(parkTime, func() { s.parked.Delete(state) })
		return &sdk.CallToolResult{RequestState: state, InputRequests: sdk.InputRequestMap{approvalKey: form}}, nil
	case <-ctx.Done():
		t.cancel()
		return nil, ctx.Err()
	}
}

// resume hands an answer to its trip. A state works once, and only for the
// client and the call that it was made for.
func (s *Server) resume(ctx context.Context, caller *gate.Caller, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	parked, found := s.parked.LoadAndDelete(req.Params.RequestState)
	if found {
		t := parked.(*trip)
		if t.caller == caller.Name && t.call.Name == req.Params.Name && sameArguments(t.call.Arguments, req.Params.Arguments) {
			answer, _ := req.Params.InputResponses[approvalKey].(*sdk.ElicitResult)
			t.answer <- answer
			return s.follow(ctx, t)
		}
		t.cancel()
	}
	s.Box.Gate.Reject(caller, gate.Action{Tool: req.Params.Name}, &gate.Refusal{Message: errStaleState.Error()})
	return failure(errStaleState), nil
}

// sameArguments allows for a client that encodes them anew.
func sameArguments(a, b json.RawMessage) bool {
	var first, second map[string]any
	_, _ = json.Unmarshal(a, &first), json.Unmarshal(b, &second) // none at all is as good as {}
	return len(first)+len(second) == 0 || reflect.DeepEqual(first, second)
}
