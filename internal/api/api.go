// Package api is the daemon's interface: JSON-RPC 2.0, one message a line, on a
// Unix socket. It holds the methods, their types, and a client.
//
// A connection opens with [Hello]. From then on the daemon may push an [Event]
// at any time, and those of a call arrive before its result.
package api

import (
	"encoding/json"
	"time"
)

// Protocol changes when an older client could no longer work.
const Protocol = 1

// A Method names a call that takes P and returns R.
type Method[P, R any] string

// None stands for no parameters, or no result.
type None struct{}

// The methods. GetStatus and Stop work before Hello, and so across versions.
const (
	Hello     Method[Greeting, Welcome] = "hello"
	GetStatus Method[None, Status]      = "status"
	Stop      Method[None, None]        = "stop"
	Doctor    Method[Keys, []Check]     = "doctor"

	Ask     Method[Question, Answer]    = "ask"
	Cancel  Method[None, None]          = "cancel"
	Suggest Method[Query, []Suggestion] = "suggest"

	ListTools Method[None, []Tool]        = "tool.list"
	CallTool  Method[ToolCall, ToolReply] = "tool.call"
	// TypeCommand opens a terminal with a command typed in, for the user to confirm.
	TypeCommand Method[Command, None] = "terminal.type"

	AnswerCard  Method[CardAnswer, None]  = "card.answer"
	ListGrants  Method[None, []Grant]     = "grant.list"
	RevokeGrant Method[Numbers, None]     = "grant.revoke"
	ListUndo    Method[Query, []UndoTurn] = "undo.list"

	ListHistory   Method[Query, []Conversation] = "history.list"
	SearchHistory Method[Query, []Match]        = "history.search"
	ShowHistory   Method[Selection, Transcript] = "history.show"
	DeleteHistory Method[Selection, None]       = "history.delete"

	ListFacts   Method[Query, []Fact]   = "memory.list"
	AddFact     Method[NewFact, Fact]   = "memory.add"
	ForgetFacts Method[Numbers, []Fact] = "memory.forget"

	ListModels Method[ModelQuery, ModelList] = "model.list"
	Login      Method[Credential, LoggedIn]  = "login"
	Logout     Method[Credential, Message]   = "logout"
)

// A Role is what a client can show.
type Role string

// The roles. A terminal gets the cards of its own calls; a panel gets all others.
const (
	Script   Role = "script"
	Terminal Role = "terminal"
	Panel    Role = "panel"
)

// A Greeting opens a connection.
type Greeting struct {
	Protocol int  `json:"protocol"`
	Role     Role `json:"role"`
	// Dir is the client's working folder.
	Dir string `json:"dir,omitempty"`
}

// A Welcome answers a [Greeting].
type Welcome struct {
	Version string `json:"version"`
	// KeyVariables are the variables that the client should send as [Keys].
	KeyVariables []string `json:"key_variables"`
	// ConfigProblem is what is wrong with config.toml, if anything.
	ConfigProblem string `json:"config_problem,omitempty"`
	// Notice is news for the user, which only one client is given.
	Notice string `json:"notice,omitempty"`
}

// Keys carries provider keys from the client's environment, by variable.
type Keys struct {
	Keys map[string]string `json:"keys,omitempty"`
}

// Status describes the daemon.
type Status struct {
	Serving       bool      `json:"serving"`
	Version       string    `json:"version,omitempty"`
	PID           int       `json:"pid,omitempty"`
	Started       time.Time `json:"started,omitzero"`
	Model         string    `json:"model,omitempty"`
	Working       int       `json:"working"`
	Waiting       int       `json:"waiting"`
	Goroutines    int       `json:"goroutines,omitempty"`
	ConfigProblem string    `json:"config_problem,omitempty"`
}

// Health is how one [Check] came out.
type Health string

// Missing is something optional; Broken keeps Otomo from working.
const (
	Healthy Health = "ok"
	Missing Health = "missing"
	Broken  Health = "broken"
)

// A Check is one line of `otomo doctor`.
type Check struct {
	Name   string `json:"name"`
	Health Health `json:"health"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// A Query searches, or with no text lists.
type Query struct {
	Text  string `json:"text,omitempty"`
	Limit int    `json:"limit,omitempty"`
}

// Numbers selects grants or facts by id.
type Numbers struct {
	IDs []int64 `json:"ids"`
}

// A Selection names conversations by id, or the start of one.
type Selection struct {
	IDs []string `json:"ids,omitempty"`
	All bool     `json:"all,omitempty"`
}

// A NewFact is a fact that the user states themselves.
type NewFact struct {
	Text string `json:"text"`
	// Project keeps it for the client's project alone.
	Project bool `json:"project,omitempty"`
}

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

// A ModelQuery lists one provider's models, or those of all that are set up.
type ModelQuery struct {
	Keys
	Provider string `json:"provider,omitempty"`
}

// A ModelList holds models as provider/model, and why any provider gave none.
type ModelList struct {
	Models   []string `json:"models"`
	Problems []string `json:"problems,omitempty"`
	// Shortlist holds those that were used lately, and each provider's first few.
	Shortlist []string `json:"shortlist,omitempty"`
}

// A Credential is a provider's key. With none, [Login] tries the one it would use.
type Credential struct {
	Keys
	Provider string `json:"provider"`
	Key      string `json:"key,omitempty"`
}

// LoggedIn says where a key was stored, and what it gives access to.
type LoggedIn struct {
	StoredIn string   `json:"stored_in,omitempty"`
	Models   []string `json:"models"`
}
