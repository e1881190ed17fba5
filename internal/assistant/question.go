package assistant

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"otomo/internal/api"
	"otomo/internal/desktop/screen"
	"otomo/internal/model"
	"otomo/internal/sys/text"
)

func newQuestion(q api.Question) (*message, error) {
	m := &message{Message: model.Message{Role: model.User, Text: strings.TrimSpace(q.Text)}, attachment: q.Attachment}
	m.attached, m.pictured = text.Line(q.Attached, 600), len(q.Images) > 0
	switch {
	case len(q.Text) > api.MaxQuestion:
		return nil, fmt.Errorf("the question is longer than %d KiB; pipe long text in instead", api.MaxQuestion>>10)
	case len(q.Attachment) > api.MaxAttachment:
		return nil, fmt.Errorf("the attachment is larger than %d MiB", api.MaxAttachment>>20)
	case m.Text == "" && q.Attachment == "" && len(q.Images) == 0:
		return nil, errors.New("the question is empty")
	case m.Text == "":
		// With nothing typed, the pipe is the question, though not in the user's own words.
		m.Text, m.attachment, m.piped = cmp.Or(q.Attachment, api.Bare), "", true
	}
	for _, file := range q.Images {
		picture, _, err := screen.Load(bytes.NewReader(file))
		if err != nil {
			return nil, fmt.Errorf("the attached picture: %w", err)
		}
		m.Images = append(m.Images, model.Image{MIME: "image/png", Data: picture.PNG()})
	}
	return m, nil
}

// Recall returns the question of a saved turn, to be asked again.
func (a *Assistant) Recall(ctx context.Context, turn string) (api.Question, error) {
	row, err := a.History.Question(ctx, turn)
	if err != nil {
		return api.Question{}, err
	}
	m, err := messageOf(row)
	if err != nil {
		return api.Question{}, err
	}
	q := api.Question{Text: m.Text, Attachment: m.attachment, Attached: m.attached}
	if m.piped {
		q.Text, q.Attachment = "", m.Text
	}
	for _, picture := range a.pictures.of(turn) {
		q.Images = append(q.Images, picture.Data)
	}
	if m.pictured && q.Images == nil {
		return api.Question{}, errors.New("that question's picture is no longer kept; attach it again, and ask")
	}
	return q, nil
}
