package modeltest

import (
	"encoding/json"
	"fmt"
	"strings"
)

// A block is a part of a message in Anthropic's API.
type block struct {
	Type, ID, Name, Thinking string
	Input                    json.RawMessage
	Content                  content
	ToolUseID                string `json:"tool_use_id"`
	Source                   struct {
		MediaType string `json:"media_type"`
		Data      string
	}
}

// addBlocks makes a message of each tool result, and one of the rest.
func (r *Request) addBlocks(e entry) error {
	m := Message{Role: e.Role, Text: e.Content.text, Images: e.Content.images}
	for _, b := range e.Content.blocks {
		switch b.Type {
		case "thinking":
			m.Thought += b.Thinking
		case "tool_use":
			m.Calls = append(m.Calls, ToolCall{ID: b.ID, Name: b.Name, Args: string(b.Input)})
		case "tool_result":
			r.Messages = append(r.Messages, Message{Role: "tool", Text: b.Content.text, Images: b.Content.images, CallID: b.ToolUseID})
		}
	}
	if e.Role != "user" || m.Text != "" || m.Images != nil {
		r.Messages = append(r.Messages, m)
	}
	return nil
}

func (x *exchange) messageEvent(kind, fields string) {
	x.send(kind, fmt.Sprintf(`{"type":%q%s}`, kind, fields))
}

func (x *exchange) block(start string, deltas ...string) {
	index := fmt.Sprintf(`,"index":%d`, x.blocks)
	x.blocks++
	x.messageEvent("content_block_start", index+`,"content_block":{`+start+`}`)
	for _, delta := range deltas {
		x.messageEvent("content_block_delta", index+`,"delta":{`+delta+`}`)
	}
	x.messageEvent("content_block_stop", index)
}

func deltas(prefix string, pieces []string) []string {
	for i, piece := range pieces {
		pieces[i] = prefix + quote(piece)
	}
	return pieces
}

func (x *exchange) beginMessage(a Answer) {
	x.messageEvent("message_start", fmt.Sprintf(`,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],`+
		`"stop_reason":null,"stop_sequence":null,"usage":{"input_tokens":%d,"output_tokens":0}}`, x.serial, quote(x.req.Model), x.inputTokens(a)))
	if a.Thought != "" {
		x.block(`"type":"thinking","thinking":""`, `"type":"thinking_delta","thinking":`+quote(a.Thought), `"type":"signature_delta","signature":"bW9jaw=="`)
	}
	if a.Text != "" {
		x.block(`"type":"text","text":""`, deltas(`"type":"text_delta","text":`, strings.SplitAfter(a.Text, " "))...)
	}
}

func (x *exchange) finishMessage(a Answer, output int) {
	reason := "end_turn"
	for i, c := range a.Calls {
		reason = "tool_use"
		x.block(fmt.Sprintf(`"type":"tool_use","id":%s,"name":%s,"input":{}`, x.callID(i, c), quote(c.Name)),
			deltas(`"type":"input_json_delta","partial_json":`, halves(c.Args))...)
	}
	if a.Cut {
		reason = "max_tokens"
	}
	x.messageEvent("message_delta", fmt.Sprintf(`,"delta":{"stop_reason":%q,"stop_sequence":null},"usage":{"output_tokens":%d}`, reason, output))
	x.messageEvent("message_stop", "")
}
