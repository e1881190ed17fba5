// Package api is the daemon's interface: JSON-RPC 2.0, one message a line, on a
// Unix socket. It holds the methods, their types, and a client.
//
// A connection opens with [Hello]. From then on the daemon may push an [Event]
// at any time, and those of a call arrive before its result.
package api

import (
	"time"
)

// Protocol changes when an older client could no longer work.
const Protocol = 1

// A Method names a call that takes P and returns R.
type Method[P, R any] string

// None stands for no parameters, or no result.
type None struct{}

// The daemon's own methods. GetStatus and Stop work before Hello, and so across versions.
const (
	Hello     Method[Greeting, Welcome] = "hello"
	GetStatus Method[None, Status]      = "status"
	Stop      Method[None, None]        = "stop"
	Doctor    Method[Keys, []Check]     = "doctor"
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
