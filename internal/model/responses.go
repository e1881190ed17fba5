package model

import (
	"encoding/json"

	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"
)

type responsesRequest struct {
	Model        string   `json:"model"`
	Stream       bool     `json:"stream"`
	Store        bool     `json:"store"`
	Include      []string `json:"include,omitempty"`
	Instructions string   `json:"instructions,omitempty"`
	Tools        []any    `json:"tools,omitempty"`
	Input        []any    `json:"input"`
}

type responsesTool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
	// Strict is sent as false, or the service would make every argument required.
	Strict bool `json:"strict"`
}

type toolNamespace struct {
	Type        string `json:"type"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Tools       []any  `json:"tools"`
}

type messageItem struct {
	Type    string `json:"type"`
	Role    Role   `json:"role"`
	Content any    `json:"content"`
	Phase   string `json:"phase,omitempty"`
}

type callItem struct {
	Type      string `json:"type"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	Namespace string `json:"namespace,omitempty"`
}

type resultItem struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Output any    `json:"output"`
}

type reasoningItem struct {
	Type      string          `json:"type"`
	ID        string          `json:"id"`
	Summary   json.RawMessage `json:"summary"`
	Encrypted string          `json:"encrypted_content"`
}

type responsesPart struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
	Detail   string `json:"detail,omitempty"`
}

func encodeResponses(req Request, enc encoding) any {
	out := responsesRequest{Model: req.Model, Stream: true, Instructions: req.Instructions, Input: make([]any, 0, len(req.Messages))}
	if enc.plain {
		req.Messages = detachImages(req.Messages)
	} else {
		out.Include = []string{string(responses.ResponseIncludableReasoningEncryptedContent)}
	}
	for _, spec := range req.Tools {
		out.Tools = append(out.Tools, responsesTool{Type: "function", Name: spec.Name, Description: spec.Description, Parameters: spec.parameters()})
	}
	if enc.namespace != "" && out.Tools != nil {
		out.Tools = []any{toolNamespace{"namespace", enc.namespace, "The user's desktop", out.Tools}}
	}
	for _, m := range req.Messages {
		switch {
		case m.silent():
		case m.Role == Assistant:
			past := enc.reasoningOf(m)
			for _, item := range past.Items {
				out.Input = append(out.Input, item)
			}
			if m.Text != "" {
				out.Input = append(out.Input, messageItem{"message", Assistant, m.Text, past.Phase})
			}
			for _, c := range m.Calls {
				out.Input = append(out.Input, callItem{"function_call", c.ID, c.Name, c.arguments(), enc.namespace})
			}
		case m.Role == Tool:
			out.Input = append(out.Input, resultItem{"function_call_output", m.CallID, responsesContent(m)})
		default:
			out.Input = append(out.Input, messageItem{"message", m.Role, responsesContent(m), ""})
		}
	}
	return out
}

// responsesContent returns a string, or a list of parts.
func responsesContent(m Message) any {
	if len(m.Images) == 0 {
		return m.Text
	}
	var parts []responsesPart
	if m.Text != "" {
		parts = append(parts, responsesPart{Type: "input_text", Text: m.Text})
	}
	for _, image := range m.Images {
		parts = append(parts, responsesPart{Type: "input_image", ImageURL: image.url(), Detail: "auto"})
	}
	return parts
}

// decodeResponses picks events apart by their type. The SDK's union of all
// events would build a decoder for every one of them, and keep it in memory.
func decodeResponses(d *draft, event []byte) error {
	switch kind := gjson.GetBytes(event, "type").Str; kind {
	case "response.output_text.delta", "response.refusal.delta":
		var e responses.ResponseTextDeltaEvent
		if err := e.UnmarshalJSON(event); err != nil {
			return unreadable(event)
		}
		d.streamed = true
		d.say(e.Delta)
	case "response.output_item.done":
		d.itemized = true
		return d.addItem(gjson.GetBytes(event, "item"))
	case "response.completed", "response.incomplete", "response.failed":
		return d.complete(kind, gjson.GetBytes(event, "response"))
	default:
		d.size += len(gjson.GetBytes(event, "delta").Str)
	}
	return nil
}

func (d *draft) complete(kind string, response gjson.Result) error {
	status := response.Get("status").Str
	if kind == "response.failed" || status == "failed" {
		return parseError(0, []byte(response.Get("error").Raw))
	}
	if !d.itemized {
		for _, item := range response.Get("output").Array() {
			if d.streamed && item.Get("type").Str == "message" {
				continue
			}
			if err := d.addItem(item); err != nil {
				return err
			}
		}
	}
	var usage responses.ResponseUsage
	if raw := response.Get("usage"); raw.IsObject() && usage.UnmarshalJSON([]byte(raw.Raw)) == nil {
		d.usage = Usage{Input: int(usage.InputTokens), Output: int(usage.OutputTokens)}
	}
	d.whole, d.ended, d.cut = true, true, kind == "response.incomplete" || status == "incomplete"
	return nil
}

func (d *draft) addItem(item gjson.Result) error {
	switch item.Get("type").Str {
	case "message":
		if !d.streamed {
			for _, part := range item.Get("content").Array() {
				d.say(part.Get("text").Str + part.Get("refusal").Str)
			}
		}
		d.streamed, d.paragraph = false, d.text.Len() > 0
		d.past.Phase = item.Get("phase").Str
	case "function_call":
		var call responses.ResponseFunctionToolCall
		if err := call.UnmarshalJSON([]byte(item.Raw)); err != nil {
			return unreadable([]byte(item.Raw))
		}
		d.addCall(call.CallID, call.Name, call.Arguments)
	case "reasoning":
		// With nothing stored, an item without its content would name something unknown.
		if encrypted := item.Get("encrypted_content").Str; encrypted != "" {
			summary := json.RawMessage("[]")
			if given := item.Get("summary"); given.IsArray() {
				summary = json.RawMessage(given.Raw)
			}
			d.past.Items = append(d.past.Items, reasoningItem{"reasoning", item.Get("id").Str, summary, encrypted})
			d.size += len(item.Raw)
		}
	}
	return nil
}
