package assistant

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"otomo/internal/api"
	"otomo/internal/model"
	"otomo/internal/tools"
)

const (
	maxParallel = 8
	// maxRepeats is how often a turn may make one call and get one result.
	maxRepeats = 5
)

// callAll makes a reply's calls in order. Neighbours that only read run at once.
func (t *turn) callAll(ctx context.Context, calls []model.Call) error {
	for len(calls) > 0 && ctx.Err() == nil {
		batch := t.nextBatch(calls)
		calls = calls[len(batch):]
		for _, call := range batch {
			if err := t.repeats.check(call); err != nil {
				return err
			}
		}
		replies := make([]*tools.Reply, len(batch))
		var wg sync.WaitGroup
		for i, call := range batch {
			wg.Go(func() { replies[i] = t.call(ctx, call) })
		}
		wg.Wait()
		for i, call := range batch {
			if err := t.record(ctx, call, replies[i]); err != nil {
				return fmt.Errorf("saving a result: %w", err)
			}
		}
	}
	return ctx.Err()
}

func (t *turn) nextBatch(calls []model.Call) []model.Call {
	n := 1
	for n < min(len(calls), maxParallel) && t.onlyReads(calls[0]) && t.onlyReads(calls[n]) &&
		// A twin waits for the next batch, where the loop guard has seen the first.
		!slices.ContainsFunc(calls[:n], func(c model.Call) bool { return identity(c) == identity(calls[n]) }) {
		n++
	}
	return calls[:n]
}

func (t *turn) onlyReads(call model.Call) bool {
	tool := t.Box.Find(call.Name)
	return tool != nil && tool.Hints&tools.ReadOnly != 0
}

func (t *turn) call(ctx context.Context, call model.Call) *tools.Reply {
	if call.Name == loadTools {
		return t.load(ctx, call.Args)
	}
	return t.callAs(context.WithValue(ctx, turnKey{}, t), "", call)
}

// callAs makes a call, and shows it as a step whose summary begins with by.
func (t *turn) callAs(ctx context.Context, by string, call model.Call) *tools.Reply {
	reply := t.Box.Call(ctx, t.caller, call.Name, json.RawMessage(call.Args), func(summary string) {
		t.emit(api.Event{Type: api.StepStarted, Step: &api.Step{ID: call.ID, Tool: call.Name, Summary: by + summary}})
	})
	reply.Summary = by + reply.Summary
	t.ended(call, reply)
	return reply
}

func (t *turn) ended(call model.Call, reply *tools.Reply) {
	t.emit(api.Event{Type: api.StepEnded, Step: new(reply.Step(call.ID, call.Name))})
}

func (t *turn) record(ctx context.Context, call model.Call, reply *tools.Reply) error {
	t.repeats.note(call, reply)
	if call.Name != loadTools {
		t.answer.Steps = append(t.answer.Steps, reply.Step(call.ID, call.Name))
	}
	// A model that knows a tool's name need not have loaded it.
	if tool := t.Box.Find(call.Name); tool != nil {
		t.addFamily(tool.Family)
	} else if family, shelved := t.Box.Shelved(call.Name); shelved {
		t.addFamily(family)
	}
	if t.caller.Exposed.Load() {
		if err := t.conv.expose(ctx); err != nil {
			return err
		}
	}
	return t.conv.addResult(ctx, &message{Message: t.result(call, reply)}, reply.Summary, reply.Problem)
}

// result is a reply as a model gets it.
func (t *turn) result(call model.Call, reply *tools.Reply) model.Message {
	result := model.Message{Role: model.Tool, CallID: call.ID, Text: shorten(string(reply.JSON), t.room()/4)}
	if reply.PNG != nil {
		result.Images = []model.Image{{MIME: "image/png", Data: reply.PNG}}
	}
	return result
}

type hash = [sha256.Size]byte

// repeats counts, for each call, how often each result came back.
type repeats map[hash]map[hash]int

func (r *repeats) note(call model.Call, reply *tools.Reply) {
	if *r == nil {
		*r = repeats{}
	}
	id := identity(call)
	if (*r)[id] == nil {
		(*r)[id] = map[hash]int{}
	}
	(*r)[id][sha256.Sum256(append(canonical(reply.JSON), reply.PNG...))]++
}

func (r *repeats) check(call model.Call) error {
	for _, n := range (*r)[identity(call)] {
		if n >= maxRepeats {
			return fmt.Errorf("stopped: the model called %.60s %d times with the same result", call.Name, maxRepeats)
		}
	}
	return nil
}

func identity(call model.Call) hash {
	return sha256.Sum256(append(canonical([]byte(call.Args)), call.Name...))
}

// canonical drops what differs between equal calls or results: spacing, the
// order of fields, and the id of the process that ran.
func canonical(doc []byte) []byte {
	var fields map[string]any
	if json.Unmarshal(doc, &fields) != nil {
		return doc
	}
	if fields["command"] != nil {
		delete(fields, "pid")
	}
	encoded, _ := json.Marshal(fields) // it came from JSON
	return encoded
}
