package assistant

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/gate"
	"otomo/internal/model"
)

// maxRounds ends a turn that keeps calling tools without ever repeating itself.
const maxRounds = 100

// A turn is one question, and the rounds of replies and tool calls that answer it.
type turn struct {
	*Assistant
	conv   *conversation
	model  *model.Model // nil when a coding agent answers
	caller *gate.Caller
	emit   func(api.Event)

	answer  api.Answer
	repeats repeats
}

func (t *turn) run(ctx context.Context) error {
	if t.model == nil {
		return t.delegate(ctx)
	}
	instructions, err := t.instructions(ctx)
	if err != nil {
		return err
	}
	for range maxRounds {
		reply, err := t.reply(ctx, instructions)
		switch {
		case err != nil:
			return err
		case len(reply.Calls) > 0:
			if err := t.callAll(ctx, reply.Calls); err != nil {
				return err
			}
		case reply.Cut:
			return errors.New("the provider cut the answer short; ask it to go on with --continue")
		case t.answer.Text == "" && len(t.answer.Steps) == 0:
			return fmt.Errorf("%s gave an empty answer", t.model.Name)
		default:
			return nil
		}
	}
	return fmt.Errorf("stopped after %d rounds of tool calls; ask it to go on with --continue", maxRounds)
}

// reply gets the model's next message, making room for it as often as that helps.
func (t *turn) reply(ctx context.Context, instructions string) (model.Reply, error) {
	if err := t.fit(ctx); err != nil {
		return model.Reply{}, err
	}
	for {
		reply, err := t.stream(ctx, model.Request{Model: t.model.ID, Instructions: instructions, Tools: t.tools(), Messages: t.conv.wire()})
		if !errors.Is(err, model.ErrContextFull) || reply.Text != "" {
			return reply, err
		}
		if shrunk, compactErr := t.compact(ctx); compactErr != nil {
			return reply, compactErr
		} else if !shrunk {
			return reply, err
		}
	}
}

func (t *turn) stream(ctx context.Context, request model.Request) (model.Reply, error) {
	draft, known := t.conv.newDraft(ctx), t.model.ContextTokens()
	reply, err := t.model.Stream(ctx, request, model.Observer{Retry: t.retrying, Text: func(piece string) {
		t.emit(api.Event{Type: api.TextEvent, Text: piece})
		draft.write(piece)
	}})
	if tokens := t.model.ContextTokens(); tokens != known && tokens < ampleContext {
		t.notice(fmt.Sprintf("Ollama gives %s only %d tokens, so long results are cut; OLLAMA_CONTEXT_LENGTH raises that", t.model.Name, tokens))
	}
	t.addText(reply.Text)
	t.count(reply.Usage)
	if saveErr := draft.finish(ctx, reply.Message, err != nil || reply.Cut); saveErr != nil {
		err = errors.Join(err, fmt.Errorf("saving the answer: %w", saveErr))
	}
	return reply, err
}

// addText adds a reply to the answer, on a line of its own.
func (t *turn) addText(reply string) {
	if reply != "" && t.answer.Text != "" && !strings.HasSuffix(t.answer.Text, "\n") {
		t.answer.Text += "\n"
	}
	t.answer.Text += reply
}

func (t *turn) retrying(wait time.Duration, cause error) {
	t.notice(fmt.Sprintf("%v; trying again in %v", cause, wait.Round(100*time.Millisecond)))
}

func (t *turn) notice(text string) { t.emit(api.Event{Type: api.NoticeEvent, Text: text}) }

func (t *turn) count(usage model.Usage) {
	t.answer.InputTokens += usage.Input
	t.answer.OutputTokens += usage.Output
	t.conv.state.InputTokens += int64(usage.Input)
	t.conv.state.OutputTokens += int64(usage.Output)
}
