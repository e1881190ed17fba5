// Package tools is the one toolbox, which serves the assistant, MCP clients and
// `otomo tool`. Its subpackages hold the tools, a family each.
//
// A tool is a typed parameter struct and a function that plans a [Step]. To plan
// is to resolve every name and say what will happen, while changing nothing.
// The [Box] then puts the step through the gate, and runs it.
package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"sync"

	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/gate/undo"
	"otomo/internal/sys/text"
)

// A Family is a set of tools that the assistant loads together. It chooses one by
// its name and its tools' names alone, so those must say what they are for.
type Family string

// The families. Core is in every request, so each of its bytes counts.
const (
	Core    Family = "core"
	Screen  Family = "screen"
	Desktop Family = "desktop"
	Memory  Family = "memory"
)

// A Hint is a fact about a tool that clients may act on.
type Hint int

// The hints, as MCP defines them. Only ReadOnly tools run in parallel.
const (
	ReadOnly Hint = 1 << iota
	Idempotent
	Destructive
	OpenWorld
)

// A Tool describes itself to a model.
type Tool struct {
	Name        string
	Description string
	Family      Family
	Hints       Hint
	// Private tools are not offered to outside callers, who have their own.
	Private bool
	// Ready, if not nil, says why the tool cannot be used now, and how to mend that.
	// Until then it is not offered, and a call is refused in those words. It is
	// asked before every model request, so it may stat a file but never wait.
	Ready func(*config.Config) error
	// Catalogue, if not nil, lists for the assistant's instructions what a caller can
	// name with this tool. While that is nothing, the tool is left out of its requests.
	Catalogue func(*gate.Caller) string

	params func() *Schema
	plan   func(context.Context, *gate.Caller, json.RawMessage) (*Step, error)
}

// Schema describes the tool's parameters.
func (t *Tool) Schema() *Schema { return t.params() }

func (t *Tool) unready(cfg *config.Config) error {
	if t.Ready == nil {
		return nil
	}
	return t.Ready(cfg)
}

// Add defines a tool whose parameters are the fields of P. Their tags are:
//
//	json     the name; without omitempty the parameter is required
//	desc     a description for the model
//	enum     the accepted values, separated by commas
//	default  the value of a parameter that is missing, null or ""
//	rare     "true" for a parameter that is accepted, but left out of [Schema.Brief]
//
// Fields are strings, booleans, ints, string slices, or pointers to those.
func Add[P any](b *Box, t Tool, plan func(context.Context, *gate.Caller, P) (*Step, error)) {
	t.params = sync.OnceValue(func() *Schema { return schemaOf(reflect.TypeFor[P]()) })
	t.plan = func(ctx context.Context, c *gate.Caller, raw json.RawMessage) (*Step, error) {
		var params P
		if err := t.params().Decode(raw, &params); err != nil {
			return nil, err
		}
		return plan(ctx, c, params)
	}
	if b.byName[t.Name] != nil {
		panic("tools: " + t.Name + " is defined twice")
	}
	b.byName[t.Name] = &t
	b.all = append(b.all, &t)
}

// A Step is a planned call.
type Step struct {
	gate.Action
	// Run does it, and reads the state back. If it fails after changing
	// something, it returns a Result that holds the Undo beside the error.
	Run func(context.Context) (*Result, error)
}

// A Result is what a step did.
type Result struct {
	// Data is encoded as a JSON object.
	Data any
	// PNG is a picture for the model.
	PNG []byte
	// Outside marks text that neither the user nor Otomo wrote: from the screen,
	// a window title, the clipboard, a file, a program. The Box labels it, erases
	// credentials from it, and treats the caller as exposed from then on.
	Outside bool
	// Undo takes the step back.
	Undo *undo.Step
	// Ending says how a command ended. Failed or TimedOut fail the call, with Data as its reply.
	gate.Ending
}

// An Error is a failure with facts that help the caller to try better.
type Error struct {
	Message string
	// Fields join "error" in the reply.
	Fields map[string]any
}

func (e *Error) Error() string { return e.Message }

// NotFound refuses a name, and offers the near misses among the known ones.
// kind is what was looked for: "theme", "monitor", "app", "path".
func NotFound(kind, name string, known []string) *Error {
	e := &Error{
		Message: fmt.Sprintf("there is no %s named %q", kind, text.Cut(name, 200)),
		Fields:  map[string]any{"unresolved": kind, "reason": "not_found"},
	}
	if near := text.Nearest(name, known); len(near) > 0 {
		e.Fields["did_you_mean"] = near
	}
	return e
}

// Unavailable refuses a name that could not be checked, so a retry will not help.
func Unavailable(kind string, cause error) *Error {
	return &Error{
		Message: fmt.Sprintf("cannot look up the %s: %v", kind, cause),
		Fields:  map[string]any{"unresolved": kind, "reason": "source_unavailable"},
	}
}
