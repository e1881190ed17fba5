package attention

import (
	"context"
	_ "embed" // the prompts
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/template"
	"otomo/internal/model"
	"otomo/internal/sys/text"
)

var (
	//go:embed decide.md
	decidePrompt string
	//go:embed write.md
	writePrompt string
	//go:embed rule.md
	rulePrompt string
	//go:embed template.md
	templatePrompt string
)

// timeLimit bounds each job of a model's, with its retries and recalls.
const timeLimit = 90 * time.Second

func limited(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeLimit, errors.New("it took longer than 90 seconds"))
}

func send(ctx context.Context, m *model.Model, req model.Request) (model.Reply, error) {
	req.Model = m.ID
	reply, err := m.Stream(ctx, req, model.Observer{})
	if ctx.Err() != nil {
		return reply, context.Cause(ctx)
	}
	return reply, err
}

// ask puts a question to a model that has no tools. An answer that read refuses gets one more try.
func ask[T any](ctx context.Context, m *model.Model, instructions, question string, read func(answer string) (T, error)) (result T, err error) {
	ctx, cancel := limited(ctx)
	defer cancel()
	req := model.Request{Instructions: instructions, Messages: []model.Message{{Role: model.User, Text: question}}}
	for range 2 {
		var reply model.Reply
		if reply, err = send(ctx, m, req); err != nil {
			break
		}
		if result, err = read(reply.Text); err == nil || errors.Is(err, ErrUnrelated) {
			break
		}
		req.Messages = append(req.Messages, model.Message{Role: model.Assistant, Text: text.Cut(reply.Text, 8000) + "\n"}, refusal(err))
	}
	return result, err
}

func refusal(err error) model.Message {
	return model.Message{Role: model.User, Text: "That was refused: " + text.Cut(err.Error(), 2000) + "\nAnswer again, in full."}
}

// decode reads the JSON object in an answer, which may stand in a fence or after a greeting.
func decode(answer string, v any) error {
	start := strings.Index(answer, "{")
	if start < 0 {
		return errors.New("the answer holds no JSON object")
	}
	return json.NewDecoder(strings.NewReader(answer[start:])).Decode(v)
}

func encode(v any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // of strings and numbers only
	return b.String()
}

// ErrUnrelated says that a request was about something else.
var ErrUnrelated = errors.New("that request is about something else")

// DraftRule asks a model for a rule. It sees the user's words and nothing more.
func DraftRule(ctx context.Context, m *model.Model, words string) (api.Rule, error) {
	return ask(ctx, m, rulePrompt, words, func(answer string) (api.Rule, error) {
		r := api.Rule{Priority: DefaultPriority}
		if err := decode(answer, &r); err != nil {
			return r, err
		} else if r.Action == "unrelated" {
			return r, ErrUnrelated
		}
		r.ID, r.Paused = 0, false
		return Check(r)
	})
}

// DraftTemplate asks a model for a new template, or for a revision of one. It
// sees the user's words and that template.
func DraftTemplate(ctx context.Context, m *model.Model, words string, revise *template.Template, taken func(id string) bool) (*template.Template, error) {
	if revise != nil {
		words = "Revise this template, and keep its id.\n\n" + revise.Text + "\nThe change: " + words
	}
	return ask(ctx, m, templatePrompt, words, func(answer string) (*template.Template, error) {
		start := strings.Index(answer, "+++")
		if start < 0 && strings.Contains(answer, "UNRELATED") {
			return nil, ErrUnrelated
		}
		file := answer[max(start, 0):]
		if end := strings.LastIndex(file, "```"); end >= 0 && strings.Contains(answer[:max(start, 0)], "```") {
			file = file[:end]
		}
		t, err := template.Parse(file)
		switch {
		case err != nil:
			return nil, err
		case revise != nil && t.ID != revise.ID:
			return nil, fmt.Errorf("the id must stay %q", revise.ID)
		case revise == nil && taken(t.ID):
			return nil, fmt.Errorf("the id %q is taken; choose another", t.ID)
		}
		return t, nil
	})
}
