package model

import (
	"encoding/json"
	"fmt"

	"otomo/internal/sys/text"
)

// Requests are our own structs and not the SDK's, to fix the order of their
// fields: what stays the same from turn to turn comes first. The tests hold
// them to the SDK's types.

// An encoding is what shapes a request's body, apart from the request.
type encoding struct {
	// source is provider/model.
	source string
	// plain avoids the optional features that some servers refuse.
	plain bool
	// namespace, if any, holds the tools, as ChatGPT's route demands.
	namespace string
}

// reasoning is the content of [Message.Reasoning]: whatever a model wants back
// with its own message.
type reasoning struct {
	Source string `json:"source"`
	// Items and Phase come from Responses.
	Items []reasoningItem `json:"items,omitempty"`
	Phase string          `json:"phase,omitempty"`
	// Content, Text and Extras, by call id, come from Chat Completions.
	Content string                     `json:"content,omitempty"`
	Text    string                     `json:"text,omitempty"`
	Extras  map[string]json.RawMessage `json:"extras,omitempty"`
}

// reasoningOf returns nothing for another model's message, because a provider
// refuses reasoning that it cannot decrypt.
func (e encoding) reasoningOf(m Message) reasoning {
	var r reasoning
	if e.plain || len(m.Reasoning) == 0 || json.Unmarshal(m.Reasoning, &r) != nil || r.Source != e.source {
		return reasoning{}
	}
	return r
}

func marshal(v any) ([]byte, error) {
	encoded, err := text.JSON(v)
	if err != nil {
		return nil, fmt.Errorf("cannot encode the request: %w", err)
	}
	return encoded, nil
}

func (t ToolSpec) parameters() json.RawMessage {
	if len(t.Schema) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return t.Schema
}

// arguments replaces broken JSON. Local servers parse past calls, and would
// refuse the conversation from then on.
func (c Call) arguments() string {
	if !json.Valid([]byte(c.Args)) {
		return "{}"
	}
	return c.Args
}

// silent reports whether m is an assistant's message with nothing in it, which
// providers refuse.
func (m Message) silent() bool {
	return m.Role == Assistant && m.Text == "" && len(m.Calls) == 0
}
