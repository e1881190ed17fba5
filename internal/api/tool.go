package api

import "encoding/json"

// The methods of the toolbox.
const (
	ListTools Method[None, []Tool]        = "tool.list"
	CallTool  Method[ToolCall, ToolReply] = "tool.call"
	// TypeCommand opens a terminal with a command typed in, for the user to confirm.
	TypeCommand Method[Command, None] = "terminal.type"
)

// A Tool describes one tool.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	ReadOnly    bool            `json:"read_only"`
	Parameters  json.RawMessage `json:"parameters"`
}

// A ToolCall calls a tool through the gate.
type ToolCall struct {
	Keys
	Name string          `json:"name"`
	Args json.RawMessage `json:"args,omitempty"`
	// Picked says that the user chose this very call, which is its own approval.
	Picked bool `json:"picked,omitempty"`
}

// A ToolReply is how a [ToolCall] ended.
type ToolReply struct {
	Step   Step            `json:"step"`
	Result json.RawMessage `json:"result"`
	PNG    []byte          `json:"png,omitempty"`
}

// A Command is a shell command line.
type Command struct {
	Line string `json:"line"`
}
