package api

import (
	"cmp"
	"encoding/json"
	"strings"
)

// The methods of asking.
const (
	Ask     Method[Question, Answer]    = "ask"
	Cancel  Method[None, None]          = "cancel"
	Suggest Method[Query, []Suggestion] = "suggest"
)

// The limits on a [Question], in bytes.
const (
	MaxQuestion   = 256 << 10
	MaxAttachment = 1 << 20
	MaxImage      = 20 << 20
)

// CodeNoModel is the error code of an [Ask] that has no model to answer it.
const CodeNoModel = 1001

// A Question starts a turn.
type Question struct {
	Keys
	// Text is what the user typed.
	Text string `json:"text"`
	// Attachment is outside text that goes with it, and Images are pictures.
	Attachment string   `json:"attachment,omitempty"`
	Images     [][]byte `json:"images,omitempty"`
	// Attached names them for a reader. It is saved, and never sent to a model.
	Attached string `json:"attached,omitempty"`
	// Conversation is the one to carry on, or Continue the latest; else a new one starts.
	Conversation string `json:"conversation,omitempty"`
	Continue     bool   `json:"continue,omitempty"`
	// Model is provider/model. The default is the conversation's, then the config's.
	Model string `json:"model,omitempty"`
}

// Attach adds attachments. They are never the question itself, as a pipe can be.
func (q *Question) Attach(a Attached) {
	if len(a.Names) > 0 {
		q.Text = cmp.Or(strings.TrimSpace(q.Text), Bare)
		q.Attachment = strings.Trim(q.Attachment+"\n\n"+a.Text, "\n")
		q.Images = append(q.Images, a.Images...)
		q.Attached = strings.TrimPrefix(q.Attached+" · "+strings.Join(a.Names, " · "), " · ")
	}
}

// An Answer ends a turn. One that failed part-way has both Text and Error.
type Answer struct {
	Conversation string `json:"conversation"`
	Turn         string `json:"turn"`
	Model        string `json:"model"`
	Text         string `json:"answer"`
	Steps        []Step `json:"steps"`
	InputTokens  int    `json:"input_tokens"`
	OutputTokens int    `json:"output_tokens"`
	Error        string `json:"error,omitempty"`
}

// A Step is one tool call, for a person to follow.
type Step struct {
	ID       string `json:"id"`
	Tool     string `json:"tool"`
	Summary  string `json:"summary"`
	Problem  string `json:"problem,omitempty"`
	Refused  bool   `json:"refused,omitempty"`
	Undoable bool   `json:"undoable,omitempty"`
	// RunYourself is a command that needs root, which only the user can run.
	RunYourself string `json:"run_yourself,omitempty"`
}

// A Suggestion is something that matches a question and runs with no model.
type Suggestion struct {
	Kind   string `json:"kind"` // command, app or theme
	Title  string `json:"title"`
	Detail string `json:"detail,omitempty"`
	// Usage is set when a command takes arguments, which go in Args as "args".
	Usage string          `json:"usage,omitempty"`
	Tool  string          `json:"tool"`
	Args  json.RawMessage `json:"args"`
}
