package api

// HandsTopic changes with the answer of [GetHands].
const HandsTopic = "hands"

// GetHands tells whether the assistant is using the mouse and keyboard.
const GetHands Method[None, Hands] = "hands.status"

// Hands is the state of the tools that click and type.
type Hands struct {
	Active bool `json:"active"`
}
