// Package panel holds what the shell's panel shows, so that its QML only draws,
// and a restart of the shell loses nothing.
package panel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"otomo/internal/api"
	"otomo/internal/store"
	"otomo/internal/sys/text"
)

const (
	// maxUndoTurns is far more than a week's worth.
	maxUndoTurns = 1000
	maxOutput    = 4000
)

// Deps is what a [Chat] works with.
type Deps struct {
	State *State
	// Ask runs a turn, and calls began once its question is saved.
	Ask func(ctx context.Context, q api.Question, began func(conversation, turn string), emit func(api.Event)) (api.Answer, error)
	// Recall returns the question of a saved turn.
	Recall func(ctx context.Context, turn string) (api.Question, error)
	// Call makes a call for the user, as one turn.
	Call       func(ctx context.Context, turn string, call api.ToolCall, emit func(api.Event)) api.ToolReply
	Transcript func(ctx context.Context, id string) (api.Transcript, error)
	UndoTurns  func(ctx context.Context, caller string, limit int) ([]api.UndoTurn, error)
	// Go runs work that outlives the call that asked for it.
	Go      func(work func(context.Context))
	Changed func(topic string)
	// Answered is told how each question ended, unless it was stopped.
	Answered func(context.Context, api.Answer)
}

// A Chat is the conversation in the panel.
type Chat struct {
	deps Deps
	// intents keeps the user's requests in turn, while mu is let go to wait.
	intents sync.Mutex

	mu           sync.Mutex
	sheet        sheet
	restored     bool
	conversation string
	// saved is the transcript that the rows stand for.
	saved   []api.TranscriptEntry
	model   string
	waiting string
	// asked is the last question with its pictures, or nil if the rows came from history.
	asked *api.Question
	// stop ends the turn under way, and waits for it. It is nil if there is none.
	stop func()
}

var errBusy = errors.New("an answer is under way; stop it first")

// NewChat returns a Chat. It reads nothing until it is first used.
func NewChat(deps Deps) *Chat { return &Chat{deps: deps} }

// Status returns the chat's part of a panel's status. It has a Model only if the chat has its own.
func (c *Chat) Status(ctx context.Context) api.PanelStatus {
	c.lock(ctx)
	defer c.mu.Unlock()
	return api.PanelStatus{Model: c.model, Working: c.stop != nil, Chatting: len(c.sheet.rows) > 0}
}

// lock also brings back the conversation that was showing when the last daemon ended.
func (c *Chat) lock(ctx context.Context) {
	c.mu.Lock()
	if !c.restored {
		c.restored = true
		if id := c.deps.State.Conversation(ctx); id != "" {
			_ = c.show(ctx, id) // one that was deleted leaves a new chat
		}
	}
}

// change makes a change and tells the panels.
func (c *Chat) change(ctx context.Context, do func() error) error {
	defer c.deps.Changed(api.ChatTopic)
	defer c.deps.Changed(api.StatusTopic)
	c.lock(ctx)
	defer c.mu.Unlock()
	return do()
}

// Read returns what changed since a revision.
func (c *Chat) Read(ctx context.Context, revision int) api.ChatUpdate {
	c.lock(ctx)
	defer c.mu.Unlock()
	if revision == 0 {
		c.catchUp(ctx)
	}
	rows := c.sheet.since(revision)
	return api.ChatUpdate{Revision: c.sheet.revision, Conversation: c.conversation, Count: len(c.sheet.rows), Rows: rows, Waiting: c.waiting}
}

// catchUp follows what was done elsewhere: a conversation carried on, purged or
// deleted, or a turn undone.
func (c *Chat) catchUp(ctx context.Context) {
	if c.stop != nil {
		return
	}
	if c.conversation != "" {
		now, err := c.deps.Transcript(ctx, c.conversation)
		if err != nil && ctx.Err() == nil {
			_ = c.show(ctx, "") // a new chat reads nothing
		} else if err == nil && !slices.Equal(now.Entries, c.saved) {
			c.replay(now)
		}
	}
	c.markUndo(ctx)
}

func (c *Chat) markUndo(ctx context.Context) {
	if turns, err := c.deps.UndoTurns(ctx, "", maxUndoTurns); err == nil {
		c.sheet.markUndo(turns)
	}
}

func (c *Chat) show(ctx context.Context, id string) (err error) {
	var t api.Transcript
	if id != "" {
		if t, err = c.deps.Transcript(ctx, id); err != nil {
			return err
		}
	}
	c.replay(t)
	c.markUndo(ctx)
	return nil
}

func (c *Chat) replay(t api.Transcript) {
	c.conversation, c.model, c.saved, c.asked = t.ID, t.Model, t.Entries, nil
	c.sheet.clear()
	c.sheet.replay(t.Entries)
}

// Open shows a saved conversation, or with "" a new one. It stops any turn.
func (c *Chat) Open(ctx context.Context, id string) error {
	c.intents.Lock()
	defer c.intents.Unlock()
	c.Stop()
	return c.change(ctx, func() error {
		if err := c.show(ctx, id); err != nil {
			return err
		}
		return c.deps.State.set(ctx, conversationKey, id)
	})
}

// Stop ends the turn under way, if there is one.
func (c *Chat) Stop() {
	c.mu.Lock()
	stop := c.stop
	c.mu.Unlock()
	if stop != nil {
		stop()
	}
}

// UseModel has the next question go to a model.
func (c *Chat) UseModel(ctx context.Context, name string) error {
	return c.change(ctx, func() error {
		c.model = name
		return nil
	})
}

// begin starts a turn. work runs unlocked, and returns what closes the turn.
func (c *Chat) begin(work func(context.Context) (finish func())) {
	stopped, stop := context.WithCancel(context.Background())
	done := make(chan struct{})
	c.stop = func() {
		stop()
		<-done
	}
	c.deps.Go(func(ctx context.Context) {
		defer close(done)
		defer stop()
		turn, cancel := context.WithCancel(ctx)
		defer cancel()
		context.AfterFunc(stopped, cancel)
		finish := work(turn)
		ctx = context.WithoutCancel(ctx)
		_ = c.change(ctx, func() error {
			finish()
			if t, err := c.deps.Transcript(ctx, c.conversation); err == nil {
				c.saved = t.Entries
			}
			c.markUndo(ctx)
			c.stop, c.waiting = nil, ""
			return nil
		})
	})
}

// follow returns what lays out a turn's events.
func (c *Chat) follow(turn *string) func(api.Event) {
	return func(e api.Event) {
		defer c.deps.Changed(api.ChatTopic)
		c.mu.Lock()
		defer c.mu.Unlock()
		switch c.waiting = ""; e.Type {
		case api.TextEvent:
			c.sheet.write(e.Text)
		case api.NoticeEvent:
			c.waiting = text.Line(e.Text, 300)
		case api.StepStarted, api.StepEnded:
			if c.sheet.step(*turn, *e.Step, e.Type == api.StepEnded); e.Type == api.StepEnded {
				c.waiting = "Thinking"
			}
		}
	}
}

// Ask starts a turn. It calls attach only for a question that it takes.
func (c *Chat) Ask(ctx context.Context, q api.ChatQuestion, attach func() api.Attached) error {
	return c.ask(ctx, q.Keys, func() (api.Question, error) {
		if len(q.Text) > api.MaxQuestion {
			return api.Question{}, fmt.Errorf("the question is longer than %d KiB; save the text to a file, and ask about that", api.MaxQuestion>>10)
		}
		question := api.Question{Text: strings.TrimSpace(q.Text)}
		if question.Attach(attach()); question.Text == "" {
			return question, errors.New("the question is empty")
		}
		return question, nil
	})
}

// Retry asks the last question again, with what was attached to it.
func (c *Chat) Retry(ctx context.Context, keys api.Keys) error {
	return c.ask(ctx, keys, func() (api.Question, error) {
		if c.asked != nil {
			return *c.asked, nil
		}
		for _, e := range slices.Backward(c.saved) {
			if e.Role == "user" {
				return c.deps.Recall(ctx, e.Turn)
			}
		}
		return api.Question{}, errors.New("there is no question to ask again")
	})
}

// ask calls compose with the lock held.
func (c *Chat) ask(ctx context.Context, keys api.Keys, compose func() (api.Question, error)) error {
	c.intents.Lock()
	defer c.intents.Unlock()
	return c.change(ctx, func() error {
		if c.stop != nil {
			return errBusy
		}
		question, err := compose()
		if err != nil {
			return err
		}
		c.catchUp(ctx)
		question.Keys, question.Conversation, question.Model = keys, c.conversation, c.model
		c.sheet.forbidRetry()
		c.sheet.question(cmp.Or(question.Text, question.Attachment), question.Attached)
		c.waiting, c.asked = "Thinking", &question
		c.begin(func(ctx context.Context) func() { return c.answer(ctx, question) })
		return nil
	})
}

func (c *Chat) answer(ctx context.Context, q api.Question) (finish func()) {
	var turn string
	answer, err := c.deps.Ask(ctx, q, func(conversation, id string) {
		c.mu.Lock()
		c.conversation, turn = conversation, id
		c.mu.Unlock()
		if err := c.deps.State.set(context.WithoutCancel(ctx), conversationKey, conversation); err != nil {
			slog.Warn("the panel will not find its chat after a restart", "error", err)
		}
	}, c.follow(&turn))
	if err != nil {
		answer.Error = err.Error()
	}
	if ctx.Err() != nil {
		return func() { c.sheet.end(turn, "Stopped", true) }
	}
	c.deps.Answered(ctx, answer)
	return func() {
		if c.model = cmp.Or(c.model, answer.Model); answer.Error != "" {
			c.sheet.fail(strings.TrimSuffix(answer.Error, " with --continue"))
		}
		c.sheet.end(turn, "", true)
	}
}

// Pick runs a suggestion with no model. A list that shifts as one types is easy
// to slip on, so whatever is consequential still gets its card.
func (c *Chat) Pick(ctx context.Context, s api.Suggestion) error {
	c.intents.Lock()
	defer c.intents.Unlock()
	return c.change(ctx, func() error {
		if c.stop != nil {
			return errBusy
		}
		c.sheet.forbidRetry()
		c.begin(func(ctx context.Context) func() {
			turn := store.NewID()
			reply := c.deps.Call(ctx, turn, api.ToolCall{Name: s.Tool, Args: s.Args}, c.follow(&turn))
			var printed struct{ Stdout string }
			_ = json.Unmarshal(reply.Result, &printed) // most tools print nothing
			return func() {
				if out := strings.TrimSpace(text.Clean(printed.Stdout)); out != "" {
					c.sheet.add(block(api.CodeRow, text.Cut(out, maxOutput), "output"))
				}
				c.sheet.end(turn, "", false)
			}
		})
		return nil
	})
}

// Undo takes back a turn, of this chat or of anyone's.
func (c *Chat) Undo(ctx context.Context, turn string) error {
	args, _ := json.Marshal(map[string]string{"turn": turn}) // of strings only
	reply := c.deps.Call(ctx, store.NewID(), api.ToolCall{Name: "undo", Args: args, Picked: true}, func(api.Event) {})
	return c.change(ctx, func() error {
		c.markUndo(ctx)
		var report api.UndoReport
		_ = json.Unmarshal(reply.Result, &report) // a refusal has no steps
		for _, step := range report.Steps {
			if step.Error != "" {
				return fmt.Errorf("%s: %s", step.Summary, step.Error)
			}
		}
		if reply.Step.Problem != "" {
			return errors.New(reply.Step.Problem)
		}
		c.sheet.markUndone(turn)
		return nil
	})
}

// Text returns what a row's Copy button stands for.
func (c *Chat) Text(index int) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if index >= 0 && index < len(c.sheet.rows) {
		if whole := c.sheet.copyOf(index); whole != "" {
			return whole, nil
		}
	}
	return "", errors.New("there is nothing there to copy")
}
