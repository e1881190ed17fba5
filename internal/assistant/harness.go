package assistant

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"otomo/internal/api"
	"otomo/internal/assistant/acp"
	"otomo/internal/assistant/history"
	"otomo/internal/gate"
	"otomo/internal/model"
	"otomo/internal/store"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

//go:embed harness.md
var harnessInstructions string

const (
	// agentStep is the tool that a coding agent's own steps are saved under.
	agentStep = "agent_step"
	// maxRetold bounds the earlier conversation that a new session is told.
	maxRetold = 128 << 10
)

// A harnessTurn is a turn that a coding agent answers. It is an [acp.Listener].
type harnessTurn struct {
	*turn
	ctx context.Context

	mu    sync.Mutex
	draft *draft
	said  strings.Builder // since the last step
	open  map[string]*api.Step
	// unsaved is the first failure to save.
	unsaved error
}

// delegate has a coding agent answer, in the session that already holds the conversation if there is one.
func (t *turn) delegate(ctx context.Context) error {
	c := t.conv
	session, err := c.session(ctx, c.messages[:c.question])
	if err == nil {
		err = c.expose(ctx) // what the agent reads, Otomo does not see
	}
	if err != nil {
		return err
	}
	t.caller.Name, _, _ = strings.Cut(c.state.Model, "/")
	t.caller.Exposed.Store(true)
	h := &harnessTurn{turn: t, ctx: ctx, draft: c.newDraft(ctx), open: map[string]*api.Step{}}
	took, usage, err := t.Harnesses.Ask(ctx, c.state.Model, session.ID, h)
	t.count(usage)
	for _, id := range slices.Sorted(maps.Keys(h.open)) {
		h.endStep(id, "it did not finish")
	}
	h.save(nil, err != nil)
	if err == nil && t.answer.Text == "" && len(t.answer.Steps) == 0 {
		err = fmt.Errorf("%s gave an empty answer", c.state.Model)
	}
	// A turn that the agent never answered may not have reached it, and is then retold.
	knows := ""
	if len(c.messages) > c.question+1 {
		knows = c.fingerprint(c.messages)
	}
	if took != "" {
		h.failed(c.store.SetSession(ctx, c.id, knows, history.Session{Harness: t.caller.Name, ID: took}))
	}
	return errors.Join(err, h.unsaved)
}

// session returns the session that knows exactly these messages, or the zero one. So
// a session is left behind once another model has answered, or something was erased.
func (c *conversation) session(ctx context.Context, messages []*message) (history.Session, error) {
	return c.store.Session(ctx, c.id, c.fingerprint(messages))
}

func (c *conversation) fingerprint(messages []*message) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q%q", c.state.Model, c.summary)
	for _, m := range messages {
		if m.Role != model.Tool { // results expire
			fmt.Fprintf(sum, "%q%q", m.Text, m.attachment)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// Prompt never begins with the question, which an agent would take for its own command if it began with a slash.
func (h *harnessTurn) Prompt(fresh bool) model.Message {
	c, opening := h.conv, "The user says:\n"
	if fresh {
		var earlier strings.Builder
		earlier.WriteString(c.summary)
		for _, m := range c.messages[:c.question] {
			if m.Role != model.Tool && m.Text != "" {
				fmt.Fprintf(&earlier, "\n%s: %s\n", m.Role, m.wire().Text)
			}
		}
		if earlier.Len() > 0 {
			opening = fence("earlier_conversation", shorten(earlier.String(), maxRetold)) + "\n\n" + opening
		}
		opening = harnessInstructions + h.catalogues(h.Harnesses.Lent(h.caller.Name)) + "\n" + opening
	}
	question := c.messages[c.question].wire()
	question.Text = opening + question.Text
	return question
}

func (h *harnessTurn) Notice(text string) { h.notice(text) }

func (h *harnessTurn) Text(piece string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.said.WriteString(piece)
	h.draft.write(piece)
	h.emit(api.Event{Type: api.TextEvent, Text: piece})
}

func (h *harnessTurn) Step(call acp.ToolCall) {
	h.mu.Lock()
	defer h.mu.Unlock()
	// Until it runs, a call's arguments may still be arriving.
	if call.Status == "pending" || call.Status == "" {
		return
	}
	// Gemini titles a lent tool's call as name(arguments), and Call shows that step.
	if name, _, called := strings.Cut(call.Title, "("); called && call.Kind != "execute" && h.Box.Find(name) != nil {
		return
	}
	h.beginStep(call)
	if call.Failed() {
		h.endStep(call.ID, "it failed")
	} else if call.Ended() {
		h.endStep(call.ID, "")
	}
}

// beginStep shows a step once. It needs the lock.
func (h *harnessTurn) beginStep(call acp.ToolCall) {
	if _, known := h.open[call.ID]; known {
		return
	}
	summary := cmp.Or(call.Title, "Use a tool")
	if line := call.Command(); line != "" {
		summary = "Run " + line
	}
	step := api.Step{ID: store.NewID(), Tool: agentStep, Summary: text.Line(redact.Credentials(summary), 200)}
	h.open[call.ID] = &step
	h.emit(api.Event{Type: api.StepStarted, Step: new(step)})
}

// endStep keeps the id as nil, since the agent reports a refused step once more. It needs the lock.
func (h *harnessTurn) endStep(id, problem string) {
	step := h.open[id]
	if step == nil {
		return
	}
	h.open[id], step.Problem = nil, problem
	result, _ := json.Marshal(map[string]string{"step": step.Summary, "outcome": cmp.Or(problem, "done")}) // of strings only
	h.keep(*step, model.Call{ID: step.ID, Name: agentStep, Args: "{}"}, string(result))
}

// keep ends a step, and saves it as a call and its result, so that any model can carry the conversation on.
func (h *harnessTurn) keep(step api.Step, call model.Call, result string) {
	h.emit(api.Event{Type: api.StepEnded, Step: &step})
	h.answer.Steps = append(h.answer.Steps, step)
	h.save([]model.Call{call}, false)
	h.failed(h.conv.addResult(h.ctx, &message{Message: model.Message{Role: model.Tool, CallID: call.ID, Text: result}}, step.Summary, step.Problem))
	h.draft = h.conv.newDraft(h.ctx)
}

func (h *harnessTurn) save(calls []model.Call, cutShort bool) {
	h.addText(h.said.String())
	h.failed(h.draft.finish(h.ctx, model.Message{Text: h.said.String(), Calls: calls}, cutShort))
	h.said.Reset()
}

func (h *harnessTurn) failed(err error) {
	if err != nil && h.unsaved == nil {
		h.unsaved = fmt.Errorf("saving the answer: %w", err)
	}
}

// Call runs a lent tool for a caller who can only read, and is never asked for.
func (h *harnessTurn) Call(ctx context.Context, name string, args json.RawMessage) *tools.Reply {
	c, id := h.caller, store.NewID()
	// What other programs' agents may call, this one calls as they do: without personal memory.
	reader := &gate.Caller{Name: c.Name, Outside: !h.Box.Find(name).Private, ReadOnly: true, Conversation: c.Conversation, Turn: c.Turn, Model: c.Model, Dir: c.Dir}
	reader.Exposed.Store(true)
	reply := h.Box.Call(ctx, reader, name, args, func(summary string) {
		h.emit(api.Event{Type: api.StepStarted, Step: &api.Step{ID: id, Tool: name, Summary: summary}})
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	h.keep(reply.Step(id, name), model.Call{ID: id, Name: name, Args: cmp.Or(string(args), "{}")}, shorten(string(reply.JSON), maxRetold))
	return reply
}
