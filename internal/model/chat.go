package model

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

type chatRequest struct {
	Model         string          `json:"model"`
	Stream        bool            `json:"stream"`
	StreamOptions json.RawMessage `json:"stream_options,omitempty"`
	Tools         []chatTool      `json:"tools,omitempty"`
	Messages      []chatMessage   `json:"messages"`
}

type chatTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

type chatMessage struct {
	Role Role `json:"role"`
	// Content is a string or a list of parts.
	Content any `json:"content"`
	// Servers have two names for reasoning, and each gets back the one that it wrote.
	ReasoningContent string     `json:"reasoning_content,omitempty"`
	Reasoning        string     `json:"reasoning,omitempty"`
	Calls            []chatCall `json:"tool_calls,omitempty"`
	CallID           string     `json:"tool_call_id,omitempty"`
}

type chatPart struct {
	Type  string `json:"type"`
	Text  string `json:"text,omitempty"`
	Image struct {
		URL string `json:"url"`
	} `json:"image_url,omitzero"`
}

type chatCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

func encodeChat(req Request, enc encoding) any {
	out := chatRequest{Model: req.Model, Stream: true, Messages: make([]chatMessage, 0, len(req.Messages)+1)}
	if !enc.plain {
		out.StreamOptions = json.RawMessage(`{"include_usage":true}`)
	}
	for _, spec := range req.Tools {
		tool := chatTool{Type: "function"}
		tool.Function.Name, tool.Function.Description, tool.Function.Parameters = spec.Name, spec.Description, spec.parameters()
		out.Tools = append(out.Tools, tool)
	}
	if req.Instructions != "" {
		out.Messages = append(out.Messages, chatMessage{Role: "system", Content: req.Instructions})
	}
	for _, m := range detachImages(req.Messages) {
		if m.silent() {
			continue
		}
		msg := chatMessage{Role: m.Role, Content: m.Text, CallID: m.CallID}
		switch {
		case len(m.Calls) > 0:
			past := enc.reasoningOf(m)
			msg.ReasoningContent, msg.Reasoning = past.Content, past.Text
			for _, c := range m.Calls {
				call := chatCall{ID: c.ID, Type: "function", Extra: past.Extras[c.ID]}
				call.Function.Name, call.Function.Arguments = c.Name, c.arguments()
				msg.Calls = append(msg.Calls, call)
			}
		case len(m.Images) > 0 && m.Role == User:
			msg.Content = chatParts(m.Text, m.Images)
		}
		out.Messages = append(out.Messages, msg)
	}
	return out
}

func chatParts(text string, images []Image) (parts []chatPart) {
	if text != "" {
		parts = append(parts, chatPart{Type: "text", Text: text})
	}
	for _, image := range images {
		part := chatPart{Type: "image_url"}
		part.Image.URL = image.url()
		parts = append(parts, part)
	}
	return parts
}

// decodeChat does without the SDK's type for a chunk: compatible servers stray from it,
// and its package would add a third to the binary and to every start.
func decodeChat(d *draft, event []byte) error {
	chunk := gjson.ParseBytes(event)
	usage := chunk.Get("usage")
	if u := (Usage{Input: int(usage.Get("prompt_tokens").Int()), Output: int(usage.Get("completion_tokens").Int())}); u.Input > 0 || u.Output > 0 {
		d.usage = u
	}
	d.ollama = d.ollama || chunk.Get("system_fingerprint").Str == "fp_ollama"
	choice := chunk.Get("choices.0")
	delta := choice.Get("delta")
	d.think(&d.reasoningContent, delta.Get("reasoning_content").Str)
	d.think(&d.reasoningText, delta.Get("reasoning").Str)
	if content := delta.Get("content"); content.IsArray() {
		for _, part := range content.Array() { // Mistral sends parts, and its thinking among them.
			d.say(part.Get("text").Str)
			d.size += len(part.Get("thinking").Raw)
		}
	} else {
		d.say(content.String())
	}
	d.say(delta.Get("refusal").Str)
	for _, piece := range delta.Get("tool_calls").Array() {
		d.addPiece(piece)
		if len(d.calls) > maxCalls {
			return errTooLarge
		}
	}
	switch choice.Get("finish_reason").Str {
	case "":
	case "error":
		return parseError(0, []byte(choice.Raw))
	case "length", "model_length", "content_filter":
		d.whole, d.cut = true, true
	default:
		d.whole = true
	}
	return nil
}

// addPiece adds a piece of a call. Servers leave out ids or indexes, give every
// call the same one, or repeat the name with every piece.
func (d *draft) addPiece(piece gjson.Result) {
	id, index := piece.Get("id").String(), piece.Get("index")
	// String also takes arguments that come as an object, and not as text.
	name, args := piece.Get("function.name").Str, piece.Get("function.arguments").String()
	var call *draftCall
	for _, c := range d.calls {
		sameIndex := c.index == index.Int() || index.Type == gjson.Null
		sameID := c.id == id || c.id == "" || id == ""
		if sameIndex && (sameID || (name == "" && call == nil)) {
			call = c
		}
	}
	if call == nil || call.endsBefore(name, args) {
		call = d.addCall(id, "", "")
		call.index = index.Int()
	}
	if call.id == "" {
		call.id = id
	}
	if call.name == "" {
		call.name = name
	}
	call.args.WriteString(args)
	extra := piece.Get("extra_content").Raw // Gemini refuses a call that comes back without its signature.
	if strings.HasPrefix(extra, "{") {
		call.extra = json.RawMessage(extra)
	}
	d.size += len(name) + len(args) + len(extra)
}

// endsBefore reports whether a piece with this name and these arguments starts
// another call.
func (c *draftCall) endsBefore(name, args string) bool {
	if name == "" || c.name == "" {
		return false
	}
	sofar := strings.TrimSpace(c.args.String())
	return name != c.name || (strings.HasPrefix(args, "{") && strings.HasSuffix(sofar, "}") && json.Valid([]byte(sofar)))
}
