// Package model talks to language models over the Responses and Chat
// Completions APIs, and hides the difference between them.
//
// A [Client] is bound to one provider. It retries what is worth retrying, and
// otherwise fails in the provider's words. It never tries another model.
package model

import (
	"encoding/base64"
	"encoding/json"
	"time"
)

// A Role says who wrote a [Message].
type Role string

// The roles of a conversation.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// An Image is an encoded picture, such as a PNG file's content.
type Image struct {
	MIME string `json:"mime"`
	Data []byte `json:"data"`
}

func (i Image) url() string {
	return "data:" + i.MIME + ";base64," + base64.StdEncoding.EncodeToString(i.Data)
}

// A Call is a model's request to run a tool.
type Call struct {
	// ID is never empty in a [Reply], and differs from those of the reply's other calls.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Args is what the model wrote, which may not be valid JSON.
	Args string `json:"args"`
}

// A Message is one entry of a conversation. An Assistant message with Calls
// must be followed by one Tool message for each of them.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitempty"`
	// Images go with a User or Tool message.
	Images []Image `json:"images,omitempty"`
	Calls  []Call  `json:"calls,omitempty"`
	// CallID names the call that a Tool message answers.
	CallID string `json:"call_id,omitempty"`
	// Reasoning is opaque. It is sent back only to the model that wrote it.
	Reasoning json.RawMessage `json:"reasoning,omitempty"`
}

// A ToolSpec offers a tool to the model.
type ToolSpec struct {
	Name, Description string
	// Schema is the JSON Schema of the arguments.
	Schema json.RawMessage
}

// A Request asks for the next message of a conversation. Equal requests are
// sent as equal bytes, and a longer conversation keeps a shorter one's prefix.
type Request struct {
	// Model is the provider's id for the model.
	Model, Instructions string
	Tools               []ToolSpec
	Messages            []Message
}

// Usage counts tokens. It is zero if the provider does not say.
type Usage struct {
	Input  int `json:"input"`
	Output int `json:"output"`
}

// A Reply is the model's message.
type Reply struct {
	Message
	Usage Usage
	// Cut reports that a length limit or a filter stopped the reply. A call
	// that it stopped halfway is left out.
	Cut bool

	ollama bool
}

// An Observer follows a reply as it arrives, on the caller's goroutine. Either
// function may be nil.
type Observer struct {
	// Text receives the pieces of [Reply.Text], as the model wrote them.
	Text func(string)
	// Retry is told of each wait before another attempt. None follows any text.
	Retry func(wait time.Duration, cause error)
}
