package api

import "time"

// The methods of memory.
const (
	ListFacts   Method[Query, []Fact]   = "memory.list"
	AddFact     Method[NewFact, Fact]   = "memory.add"
	ForgetFacts Method[Numbers, []Fact] = "memory.forget"
)

// A FactScope says who a fact is for.
type FactScope string

// The scopes of memory.
const (
	// PersonalFact is about the user, wherever they work.
	PersonalFact FactScope = "personal"
	// ProjectFact belongs to one repository or folder.
	ProjectFact FactScope = "project"
	// DigestFact steers the digest.
	DigestFact FactScope = "digest"
)

// A Fact is one thing that Otomo remembers.
type Fact struct {
	ID    int64     `json:"id"`
	Scope FactScope `json:"scope"`
	// Project is the folder that a project fact belongs to.
	Project string `json:"project,omitempty"`
	// Text is one clean line.
	Text string `json:"text"`
	// Caller and Turn say who saved it, and in which turn.
	Caller  string    `json:"caller"`
	Turn    string    `json:"turn,omitempty"`
	Created time.Time `json:"created"`
}

// A NewFact is a fact that the user states themselves.
type NewFact struct {
	Text string `json:"text"`
	// Project keeps it for the client's project alone.
	Project bool `json:"project,omitempty"`
}
