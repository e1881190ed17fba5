package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"otomo/internal/model"
	"otomo/internal/tools"
)

// cancelTime is how long an agent has to stop when told, before its process is ended.
const cancelTime = 5 * time.Second

// maxAnswer ends the turn of an agent that talks without end.
const maxAnswer = 8 << 20

// A Listener follows a turn, and decides for it. No call outlasts [Pool.Ask].
type Listener interface {
	// Prompt returns what to say. With fresh, the agent knows nothing of the conversation.
	Prompt(fresh bool) model.Message
	// Notice says why the turn is taking a while.
	Notice(string)
	// Text and Step come one at a time, in the agent's order. A step comes again whenever it changes.
	Text(string)
	Step(ToolCall)
	// Permit reports whether a call may run. lasting says that the agent offers more than once.
	Permit(ctx context.Context, call ToolCall, lasting bool) bool
	// Call runs a lent tool.
	Call(ctx context.Context, name string, args json.RawMessage) *tools.Reply
}

// running is a turn under way.
type running struct {
	listener Listener
	session  string
	ctx      context.Context
	giveUp   context.CancelCauseFunc
	// silence gives up on the agent, unless it is waiting for a step, the user or a tool.
	silence *time.Timer
	stall   time.Duration
	// waits counts the listener's calls that block.
	waits sync.WaitGroup

	mu      sync.Mutex
	calls   map[string]ToolCall
	written int
	blocked int
	refused bool
	over    bool
}

func (a *agent) prompt(ctx context.Context, l Listener, fresh bool, stall time.Duration) (model.Usage, error) {
	question := l.Prompt(fresh)
	blocks := []object{{"type": "text", "text": question.Text}}
	for _, image := range question.Images {
		if !a.can.Get("promptCapabilities.image").Bool() {
			return model.Usage{}, errors.New("it takes no pictures")
		}
		blocks = append(blocks, object{"type": "image", "mimeType": image.MIME, "data": image.Data})
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	t := &running{listener: l, session: a.session, ctx: ctx, giveUp: giveUp, stall: stall, calls: map[string]ToolCall{}}
	t.silence = time.AfterFunc(stall, func() { giveUp(fmt.Errorf("it was silent for %v", stall)) })
	a.turn.Store(t)
	defer func() {
		a.turn.Store(nil)
		giveUp(nil)
		t.end()
		a.voidTickets()
	}()

	// The call outlives ctx, so that a session is used again only once the agent has really stopped.
	answered := make(chan struct{})
	defer context.AfterFunc(ctx, func() {
		kill := time.AfterFunc(cancelTime, a.child.Stop)
		defer kill.Stop()
		_ = a.rpc.Notify(context.Background(), "session/cancel", object{"sessionId": t.session}) // the call reports a closed pipe
		<-answered
	})()
	result, err := a.call(context.WithoutCancel(ctx), "session/prompt", object{"sessionId": t.session, "prompt": blocks})
	close(answered)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if err == nil {
		err = t.stopped(result.Get("stopReason").Str)
	}
	return usageOf(result), err
}

func (t *running) stopped(reason string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case reason == "end_turn", reason == "cancelled" && t.refused: // to some agents, a no ends the turn
		return nil
	case reason == "max_tokens", reason == "max_turn_requests":
		return errors.New("it cut the answer short; ask it to go on with --continue")
	case reason == "refusal":
		return errors.New("its model refused to answer")
	}
	return fmt.Errorf("it stopped early (%s)", said(reason))
}

func (t *running) end() {
	t.mu.Lock()
	t.over = true
	t.silence.Stop()
	t.mu.Unlock()
	t.waits.Wait()
}

// heard starts the silence anew. It needs the lock.
func (t *running) heard() {
	t.silence.Stop()
	for _, call := range t.calls {
		if call.Status == "in_progress" {
			return
		}
	}
	if t.blocked == 0 && !t.over {
		t.silence.Reset(t.stall)
	}
}

func (t *running) update(params gjson.Result) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.over || params.Get("sessionId").Str != t.session {
		return
	}
	defer t.heard()
	switch update := params.Get("update"); update.Get("sessionUpdate").Str {
	case "agent_message_chunk":
		piece := update.Get("content.text").Str
		if t.written += len(piece); t.written > maxAnswer {
			t.giveUp(fmt.Errorf("its answer was stopped at the limit of %d MiB", maxAnswer>>20))
		} else if piece != "" {
			t.listener.Text(piece)
		}
	case "tool_call", "tool_call_update":
		var change ToolCall
		if json.Unmarshal([]byte(update.Raw), &change) != nil {
			return
		}
		call := t.calls[change.ID].with(change)
		if t.calls[call.ID] = call; call.Ended() {
			delete(t.calls, call.ID)
		}
		if !call.lent() {
			t.listener.Step(call)
		}
	}
}

// wait runs something that the agent waits for, unless the turn is over.
func (t *running) wait(do func()) {
	t.mu.Lock()
	if t.over {
		t.mu.Unlock()
		return
	}
	t.waits.Add(1)
	defer t.waits.Done()
	t.blocked++
	t.heard()
	t.mu.Unlock()
	do()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.blocked--
	t.heard()
}

// permit returns the option that answers a request, or "". admit has the last word on a yes.
func (t *running) permit(asked permissionRequest, admit func(ToolCall) bool) string {
	t.mu.Lock()
	call := t.calls[asked.ToolCall.ID].with(asked.ToolCall)
	t.mu.Unlock()
	allowed := false
	if asked.option(allowOnce) != "" {
		t.wait(func() { allowed = t.listener.Permit(t.ctx, call, asked.option(allowAlways) != "") && admit(call) })
	}
	if t.ctx.Err() != nil {
		return ""
	} else if allowed {
		return asked.option(allowOnce)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.refused = true
	return asked.option(rejectOnce)
}

// lend runs one of Otomo's tools for the turn under way. Between turns it returns nil.
func (a *agent) lend(name string, args json.RawMessage) (reply *tools.Reply) {
	if t := a.turn.Load(); t != nil {
		t.wait(func() { reply = t.listener.Call(t.ctx, name, args) })
	}
	return reply
}
