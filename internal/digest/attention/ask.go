package attention

import (
	"context"
	_ "embed" // the prompts
	"errors"
	"fmt"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/consult"
	"otomo/internal/digest/template"
	"otomo/internal/model"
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

// ask is [consult.Ask] within the time limit.
func ask[T any](ctx context.Context, m *model.Model, instructions, question string, read func(answer string) (T, error)) (result T, err error) {
	ctx, cancel := limited(ctx)
	defer cancel()
	err = consult.Ask(ctx, m, instructions, question, func(answer string, _ bool) (err error) {
		result, err = read(answer)
		return err
	})
	return result, err
}

// DraftRule asks a model for a rule. It sees the user's words and nothing more.
func DraftRule(ctx context.Context, m *model.Model, words string) (api.Rule, error) {
	return ask(ctx, m, rulePrompt, words, func(answer string) (api.Rule, error) {
		r := api.Rule{Priority: DefaultPriority}
		if err := consult.Decode(answer, &r); err != nil {
			return r, err
		} else if r.Action == "unrelated" {
			return r, consult.ErrUnrelated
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
			return nil, consult.ErrUnrelated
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

// TemplateFormat shows every field of a template's file.
func TemplateFormat() string {
	_, format, _ := strings.Cut(templatePrompt, "\n\n")
	return format
}
