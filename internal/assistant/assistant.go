// Package assistant answers questions: it runs the loop between a model and the
// toolbox, and keeps the conversation safe on disk as it goes.
package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"otomo/internal/api"
	"otomo/internal/assistant/acp"
	"otomo/internal/assistant/history"
	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/memory"
	"otomo/internal/model"
	"otomo/internal/store"
	"otomo/internal/tools"
	"otomo/internal/tools/runshell"
)

// CallerName is the assistant's name on cards, in grants and in the activity log.
const CallerName = "assistant"

// ErrNoModel says that nothing has been set up to answer.
var ErrNoModel = errors.New("no model is connected: run `otomo login`, or for a local server `otomo login --find`")

// Deps is what an [Assistant] works with.
type Deps struct {
	Box       *tools.Box
	Providers *model.Providers
	History   *history.Store
	Memory    *memory.Store
	// Harnesses runs the coding agents, and Review judges the commands that they ask to run.
	Harnesses *acp.Pool
	Review    runshell.Reviewer
	// Desktop describes what is on the desktop now, or returns "".
	Desktop func(context.Context) string
	// Vet, if not nil, says why a model may not read some earlier turns.
	Vet func(ctx context.Context, model string, turns []string) error
}

// An Assistant answers any number of questions at once, one per conversation.
type Assistant struct {
	Deps
	specs func() map[string]model.ToolSpec

	pictures album
	busy     sync.Map // the conversations with a turn under way
}

// New returns an Assistant.
func New(deps Deps) *Assistant {
	return &Assistant{Deps: deps, specs: sync.OnceValue(func() map[string]model.ToolSpec { return specsOf(deps.Box) })}
}

// Warm does the work that would otherwise slow the first question.
func (a *Assistant) Warm() {
	model.Warm()
	a.specs()
}

// An Asker is the client behind a question.
type Asker struct {
	Dir      string
	Approver gate.Approver
	// Emit passes on the turn's events. It may be called from several goroutines.
	Emit func(api.Event)
	// Manner, if any, tells the model how to answer this one question, such as aloud.
	Manner string
	// Began, if not nil, is called once the question is saved.
	Began func(conversation, turn string)
}

// Ask runs one turn. An error means that the turn never began; once the question
// is saved, what goes wrong is told in the Answer.
func (a *Assistant) Ask(ctx context.Context, asker Asker, q api.Question) (api.Answer, error) {
	cfg, err := a.Box.Config.Policy()
	if err != nil {
		return api.Answer{}, err
	}
	question, err := newQuestion(q)
	if err != nil {
		return api.Answer{}, err
	}
	// The desktop is read while the question is being saved.
	desktop := make(chan string, 1)
	if cfg.Assistant.DesktopContext {
		go func() { desktop <- a.Desktop(ctx) }()
	} else {
		close(desktop)
	}

	id, isNew, err := a.whichConversation(ctx, q)
	if err != nil {
		return api.Answer{}, err
	}
	if _, taken := a.busy.LoadOrStore(id, true); taken {
		return api.Answer{}, fmt.Errorf("conversation %s is still answering; wait for it, or start a new one", id)
	}
	defer a.busy.Delete(id)
	conv := &conversation{store: a.History, id: id, turn: store.NewID(), isNew: isNew}
	if err := conv.load(ctx); err != nil {
		return api.Answer{}, err
	}
	if conv.state.Model = cmp.Or(q.Model, conv.state.Model, cfg.Model); conv.state.Model == "" {
		return api.Answer{}, ErrNoModel
	}
	if err := a.vet(ctx, conv); err != nil {
		return api.Answer{}, err
	}
	m, err := a.open(ctx, conv.state.Model, q.Keys.Keys)
	if err != nil {
		return api.Answer{}, err
	}
	if m != nil { // a coding agent keeps what it was shown
		conv.illustrate(&a.pictures)
	}
	if err := conv.ask(ctx, question, cfg.History.Keep); err != nil {
		return api.Answer{}, fmt.Errorf("saving the question: %w", err)
	}
	a.pictures.add(conv.turn, question.Images)
	if asker.Began != nil {
		asker.Began(id, conv.turn)
	}

	t := &turn{
		Assistant: a, conv: conv, model: m, emit: asker.Emit,
		caller: &gate.Caller{Name: CallerName, Conversation: id, Turn: conv.turn, Model: conv.state.Model, Dir: asker.Dir, Keys: q.Keys.Keys, Said: conv.said(), Approver: asker.Approver},
		answer: api.Answer{Conversation: id, Turn: conv.turn, Model: conv.state.Model, Steps: []api.Step{}},
	}
	t.caller.Exposed.Store(conv.state.Exposed)
	seen := <-desktop
	question.context = situation(asker.Dir, seen) + asker.Manner
	// An answer can repeat a title, and so carry it into later turns.
	conv.state.Glimpsed = conv.state.Glimpsed || seen != ""
	t.caller.Glimpsed = conv.state.Glimpsed
	if err := errors.Join(t.run(ctx), conv.saveState(ctx)); errors.Is(err, context.Canceled) {
		t.answer.Error = "cancelled"
	} else if err != nil {
		t.answer.Error = err.Error()
	}
	return t.answer, nil
}

// open returns a provider's model, or nil for a coding agent that is ready.
func (a *Assistant) open(ctx context.Context, name string, keys model.Env) (*model.Model, error) {
	if config.IsHarness(name) {
		return nil, a.Harnesses.Check(name)
	}
	return a.Providers.Open(ctx, name, keys)
}

// vet asks about every turn, since a summary may retell any of them.
func (a *Assistant) vet(ctx context.Context, conv *conversation) error {
	if a.Vet == nil || conv.isNew {
		return nil
	}
	turns, err := a.History.Turns(ctx, conv.id)
	if err != nil {
		return err
	}
	return a.Vet(ctx, conv.state.Model, turns)
}

func (a *Assistant) whichConversation(ctx context.Context, q api.Question) (id string, isNew bool, err error) {
	switch {
	case q.Conversation != "":
		id, err = a.History.Find(ctx, q.Conversation)
	case q.Continue:
		id, err = a.History.Latest(ctx)
	default:
		id, isNew = store.NewID(), true
	}
	return id, isNew, err
}
