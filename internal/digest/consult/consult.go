// Package consult puts questions to a model whose answers code will check.
package consult

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"otomo/internal/model"
	"otomo/internal/sys/text"
)

// ErrUnrelated says that a request was about something else, so that asking again will not help.
var ErrUnrelated = errors.New("that request is about something else")

// Send makes one request. If ctx ends it, the error is the cause of that.
func Send(ctx context.Context, m *model.Model, req model.Request) (model.Reply, error) {
	req.Model = m.ID
	reply, err := m.Stream(ctx, req, model.Observer{})
	if ctx.Err() != nil {
		return reply, context.Cause(ctx)
	}
	return reply, err
}

// Ask puts a question to a model that has no tools. An answer that read refuses
// gets one more try; read learns whether this one is the last.
func Ask(ctx context.Context, m *model.Model, instructions, question string, read func(answer string, last bool) error) error {
	req := model.Request{Instructions: instructions, Messages: []model.Message{{Role: model.User, Text: question}}}
	for last := false; ; last = true {
		reply, err := Send(ctx, m, req)
		if err != nil {
			return err
		}
		if err = read(reply.Text, last); err == nil || last || errors.Is(err, ErrUnrelated) {
			return err
		}
		req.Messages = append(req.Messages, model.Message{Role: model.Assistant, Text: text.Cut(reply.Text, 8000) + "\n"}, Refusal(err))
	}
}

// Refusal tells a model why its answer was not taken.
func Refusal(err error) model.Message {
	return model.Message{Role: model.User, Text: "That was refused: " + text.Cut(err.Error(), 2000) + "\nAnswer again, in full."}
}

// Decode reads the JSON object in an answer, which may stand in a fence or after a greeting.
func Decode(answer string, v any) error {
	start := strings.Index(answer, "{")
	if start < 0 {
		return errors.New("the answer holds no JSON object")
	}
	return json.NewDecoder(strings.NewReader(answer[start:])).Decode(v)
}

// Encode writes strings and numbers as JSON for a model.
func Encode(v any) string {
	encoded, _ := text.JSON(v) // those cannot fail
	return string(encoded) + "\n"
}
