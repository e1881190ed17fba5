package modeltest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"otomo/internal/config"
)

// A Request is what a client sent. Its decoded part reads the same for every
// API, except that Chat Completions has a tool's images in a user's message.
type Request struct {
	// API is config.Responses, config.ChatCompletions or [Messages].
	API    string
	Body   []byte
	Header http.Header

	Model, Instructions string
	// Tools holds the names of the tools on offer, as NAMESPACE.NAME for one
	// in a Responses namespace.
	Tools    []string
	Messages []Message

	wantsReasoning, foreign bool
}

// A Message is one entry of a request's conversation.
type Message struct {
	// Role is "user", "assistant" or "tool".
	Role, Text string
	// Images holds data URLs.
	Images []string
	Calls  []ToolCall
	CallID string
	// Thought is an [Answer.Thought] that came back.
	Thought string
}

// Last returns the newest message.
func (r Request) Last() Message {
	if len(r.Messages) == 0 {
		return Message{}
	}
	return r.Messages[len(r.Messages)-1]
}

type function struct {
	Name, Arguments string
}

// An entry is a message, or a Responses item.
type entry struct {
	Type, Role, Name, Arguments string
	Namespace, Input            string
	Content, Output             content
	CallID                      string `json:"call_id"`
	Encrypted                   string `json:"encrypted_content"`
	Reasoning                   string `json:"reasoning_content"`
	ToolCallID                  string `json:"tool_call_id"`
	ToolCalls                   []struct {
		ID       string
		Function function
	} `json:"tool_calls"`
}

type content struct {
	text   string
	images []string
	blocks []block
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct {
		block
		Text  string
		Image any `json:"image_url"`
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	for _, part := range parts {
		switch part.Type {
		case "text", "input_text", "output_text":
			c.text += part.Text
			continue
		case "thinking", "tool_use", "tool_result":
			c.blocks = append(c.blocks, part.block)
			continue
		case "image":
			part.Image = "data:" + part.Source.MediaType + ";base64," + part.Source.Data
		case "image_url":
			holder, _ := part.Image.(map[string]any)
			part.Image = holder["url"]
		}
		url, _ := part.Image.(string)
		if !strings.HasPrefix(url, "data:image/") {
			return fmt.Errorf("a part of type %q is neither text nor an image", part.Type)
		}
		c.images = append(c.images, url)
	}
	return nil
}

// decode fills r from its body, and says what a real service would refuse.
func (r *Request) decode() error {
	var body struct {
		Model, Instructions string
		System              content
		Stream              bool
		Include             []string
		Messages, Input     []entry
		Tools               []struct {
			Type, Name string
			Function   function
			Tools      []function
		}
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.Instructions = body.Model, body.Instructions+body.System.text
	r.wantsReasoning = slices.Contains(body.Include, "reasoning.encrypted_content")
	for _, tool := range body.Tools {
		name := cmp.Or(tool.Name, tool.Function.Name)
		if name == "" && (r.foreign || tool.Type == "web_search") {
			name = tool.Type // One that the service runs, such as web_search.
		}
		if !validName(name) || slices.Contains(r.Tools, name) {
			return fmt.Errorf("the tool name %q is invalid or given twice", name)
		}
		if tool.Type != "namespace" {
			r.Tools = append(r.Tools, name)
		}
		for _, member := range tool.Tools {
			r.Tools = append(r.Tools, name+"."+member.Name)
		}
	}
	add, entries := r.addMessage, body.Messages
	switch r.API {
	case config.Responses:
		add, entries = r.addItem, body.Input
	case Messages:
		add = r.addBlocks
	}
	for _, e := range entries {
		if r.foreign && (e.Role == "system" || e.Role == "developer") {
			r.Instructions += "\n" + e.Content.text
			continue
		}
		if err := add(e); err != nil {
			return err
		}
	}
	if r.Model == "" || !body.Stream || len(r.Messages) == 0 {
		return errors.New("a request needs a model, a message and stream:true")
	}
	return checkOrder(r.Messages)
}

func validName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return name != "" && len(name) <= 64 && strings.Trim(name, allowed) == ""
}

func (r *Request) addMessage(e entry) error {
	switch {
	case e.Role == "system" && len(r.Messages) == 0:
		r.Instructions = e.Content.text
		return nil
	case e.Role != "user" && len(e.Content.images) > 0:
		return errors.New("images are only allowed in messages with the role user")
	}
	m := Message{Role: e.Role, Text: e.Content.text, Images: e.Content.images, CallID: e.ToolCallID, Thought: e.Reasoning}
	for _, c := range e.ToolCalls {
		m.Calls = append(m.Calls, ToolCall{ID: c.ID, Name: c.Function.Name, Args: c.Function.Arguments})
	}
	r.Messages = append(r.Messages, m)
	return nil
}

// addItem gathers the reasoning, text and calls of one reply into one message.
func (r *Request) addItem(e entry) error {
	switch e.Type {
	case "reasoning":
		thought, err := base64.StdEncoding.DecodeString(e.Encrypted)
		if err != nil || len(thought) == 0 {
			return errors.New("a reasoning item was not found: items are not kept when store is false")
		}
		r.Messages = append(r.Messages, Message{Role: "assistant", Thought: string(thought)})
	case "message", "":
		if last := r.Last(); e.Role == "assistant" && last.Thought != "" && last.Text == "" && last.Calls == nil {
			r.Messages[len(r.Messages)-1].Text = e.Content.text
			break
		}
		r.Messages = append(r.Messages, Message{Role: e.Role, Text: e.Content.text, Images: e.Content.images})
	case "function_call", "custom_tool_call":
		if r.Last().Role != "assistant" {
			r.Messages = append(r.Messages, Message{Role: "assistant"})
		}
		last := &r.Messages[len(r.Messages)-1]
		if e.Namespace != "" {
			e.Name = e.Namespace + "." + e.Name
		}
		last.Calls = append(last.Calls, ToolCall{ID: e.CallID, Name: e.Name, Args: e.Arguments + e.Input})
	case "function_call_output", "custom_tool_call_output":
		r.Messages = append(r.Messages, Message{Role: "tool", Text: e.Output.text, Images: e.Output.images, CallID: e.CallID})
	default:
		return fmt.Errorf("unknown item type %q", e.Type)
	}
	return nil
}

func checkOrder(messages []Message) error {
	var open []string
	for _, m := range messages {
		switch {
		case m.Role == "tool":
			i := slices.Index(open, m.CallID)
			if i < 0 {
				return fmt.Errorf("no tool call found for the result with id %q", m.CallID)
			}
			open = slices.Delete(open, i, i+1)
		case m.Role != "user" && m.Role != "assistant":
			return fmt.Errorf("unexpected role %q", m.Role)
		case len(open) > 0:
			return fmt.Errorf("no result found for the tool call %q", open[0])
		case m.Role == "assistant" && m.Text == "" && len(m.Calls) == 0:
			return errors.New("an assistant's message needs text or a tool call")
		}
		for _, c := range m.Calls {
			if c.ID == "" || slices.Contains(open, c.ID) {
				return fmt.Errorf("the tool call id %q is empty or given twice", c.ID)
			}
			open = append(open, c.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("no result found for the tool call %q", open[0])
	}
	return nil
}
