package assistant

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"otomo/internal/assistant/history"
	"otomo/internal/model"
)

// A message is a [model.Message] with the parts that are kept apart from its text.
// Pictures, reasoning and context are never saved.
type message struct {
	model.Message
	id         int64
	turn       string
	attachment string
	attached   string // the names of the attachments
	context    string
	piped      bool // Text is not the user's own
	pictured   bool // it came with pictures
}

// extras is how a message's other parts are stored. The names are a file format.
type extras struct {
	Calls      []model.Call `json:"calls,omitempty"`
	CallID     string       `json:"call_id,omitempty"`
	Attachment string       `json:"attachment,omitempty"`
	Piped      bool         `json:"piped,omitempty"`
	Attached   string       `json:"attached,omitempty"`
	Pictured   bool         `json:"pictured,omitempty"`
}

// messageOf is the inverse of [conversation.row].
func messageOf(row history.Message) (*message, error) {
	var x extras
	if len(row.Data) > 0 {
		if err := json.Unmarshal(row.Data, &x); err != nil {
			return nil, fmt.Errorf("message %d of the history is damaged: %w", row.ID, err)
		}
	}
	return &message{
		Message: model.Message{Role: model.Role(row.Role), Text: row.Text, Calls: x.Calls, CallID: x.CallID},
		id:      row.ID, turn: row.Turn, attachment: x.Attachment, piped: x.Piped, attached: x.Attached, pictured: x.Pictured,
	}, nil
}

func (m *message) wire() model.Message {
	wire := m.Message
	if m.attachment != "" {
		wire.Text += "\n\n" + fence("attachment", m.attachment)
	}
	if m.pictured && m.Images == nil { // or a model would make up what it showed
		wire.Text += "\n[A picture came with this, and is no longer kept.]"
	}
	wire.Text += m.context
	return wire
}

// retries reports whether m asks what the message before it did.
func (m *message) retries(last *message) bool {
	return m.Role == model.User && last.Role == model.User && m.Text == last.Text && m.attachment == last.attachment
}

func (m *message) size() int {
	n := len(m.Text) + len(m.attachment) + len(m.context)
	for _, call := range m.Calls {
		n += len(call.Name) + len(call.Args)
	}
	return n
}

// A conversation is the part of one that a model sees, during one turn.
type conversation struct {
	store    *history.Store
	id, turn string
	isNew    bool

	state    history.State
	summary  string
	messages []*message
	// question is the index of this turn's first message.
	question int
}

func (c *conversation) load(ctx context.Context) (err error) {
	if c.isNew {
		return nil
	}
	if c.state, err = c.store.State(ctx, c.id); err != nil {
		return err
	}
	summary, rows, err := c.store.Context(ctx, c.id)
	c.summary = summary
	var unanswered []model.Call
	for _, row := range rows {
		m, err := messageOf(row)
		if err != nil {
			return err
		}
		if row.Role == history.Tool {
			unanswered = slices.DeleteFunc(unanswered, func(call model.Call) bool { return call.ID == m.CallID })
		} else {
			c.close(unanswered)
			unanswered = slices.Clone(m.Calls)
		}
		c.messages = append(c.messages, m)
	}
	c.close(unanswered)
	return err
}

// illustrate gives earlier questions the pictures that are still kept.
func (c *conversation) illustrate(pictures *album) {
	for _, m := range c.messages {
		if m.pictured {
			m.Images = pictures.of(m.turn)
		}
	}
}

// close answers the calls that a crash or a cancel left open, as providers insist.
func (c *conversation) close(calls []model.Call) {
	for _, call := range calls {
		c.messages = append(c.messages, &message{Message: model.Message{
			Role: model.Tool, CallID: call.ID, Text: `{"error":"interrupted: this may or may not have happened"}`,
		}})
	}
}

func (c *conversation) row(m *message) *history.Message {
	row := &history.Message{ID: m.id, Role: string(m.Role), Turn: c.turn, Text: m.Text}
	if m.Calls != nil || m.CallID != "" || m.attachment != "" || m.piped || m.attached != "" || m.pictured {
		row.Data, _ = json.Marshal(extras{m.Calls, m.CallID, m.attachment, m.piped, m.attached, m.pictured}) // of strings only
	}
	return row
}

// ask saves the question that opens this turn.
func (c *conversation) ask(ctx context.Context, m *message, keep int) (err error) {
	row := c.row(m)
	if c.isNew {
		err = c.store.Start(ctx, c.id, c.state.Model, row, keep)
	} else {
		err = c.store.Append(ctx, c.id, row)
	}
	m.id, c.question, c.messages = row.ID, len(c.messages), append(c.messages, m)
	if err == nil && (m.attachment != "" || m.piped || m.pictured) {
		err = c.expose(ctx)
	}
	return err
}

// addResult saves what a tool returned, with its step as a person reads it.
func (c *conversation) addResult(ctx context.Context, m *message, summary, problem string) error {
	row := c.row(m)
	row.Summary, row.Problem = summary, problem
	err := c.store.Append(ctx, c.id, row)
	m.id, c.messages = row.ID, append(c.messages, m)
	return err
}

// expose records that outside text has come in, at once, so that no crash forgets it.
func (c *conversation) expose(ctx context.Context) error {
	if c.state.Exposed {
		return nil
	}
	c.state.Exposed = true
	return c.saveState(ctx)
}

func (c *conversation) saveState(ctx context.Context) error {
	return c.store.SetState(ctx, c.id, c.state)
}

// said returns the user's own words.
func (c *conversation) said() string {
	var b strings.Builder
	for _, m := range c.messages {
		if m.Role == model.User && !m.piped {
			b.WriteString(m.Text + "\n")
		}
	}
	return b.String()
}

// wire returns the messages for a request.
func (c *conversation) wire() []model.Message {
	messages := make([]model.Message, 0, len(c.messages))
	for i, m := range c.messages {
		if i+1 < len(c.messages) && c.messages[i+1].retries(m) {
			continue
		}
		next := m.wire()
		// A question that got no answer joins the next: some chat templates refuse two in a row.
		if last := len(messages) - 1; last >= 0 && next.Role == model.User && messages[last].Role == model.User {
			next.Images = slices.Concat(messages[last].Images, next.Images)
			next.Text, messages = messages[last].Text+"\n\n"+next.Text, messages[:last]
		}
		messages = append(messages, next)
	}
	if c.summary != "" {
		messages[0].Text = fence("summary_of_earlier_conversation", c.summary) + "\n\n" + messages[0].Text
	}
	return messages
}
