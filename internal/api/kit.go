package api

// ConfirmCommand asks on the desktop whether a coding agent may run a command
// in the client's folder. The error says why not.
const ConfirmCommand Method[AgentCommand, None] = "kit.confirm"

// An AgentCommand is a destructive command that no snapshot covers.
type AgentCommand struct {
	// Agent is the name that `otomo hook` takes.
	Agent  string `json:"agent"`
	Line   string `json:"line"`
	Reason string `json:"reason"`
	// WaitMS is how long the agent can wait for the answer.
	WaitMS int64 `json:"wait_ms"`
}
