// Package acp runs coding agents over the Agent Client Protocol, version 1, each
// under a policy that makes it ask before it changes anything.
package acp

import (
	"cmp"
	"encoding/json"
	"math"
	"strings"

	"github.com/tidwall/gjson"

	"otomo/internal/model"
	"otomo/internal/sys/proc"
)

const protocolVersion = 1

type object = map[string]any

// A ToolCall is something that the agent does, or asks to do. All of it is outside text.
type ToolCall struct {
	ID string `json:"toolCallId"`
	// Kind is "execute", "edit", "read", "search" and the like.
	Kind    string          `json:"kind"`
	Title   string          `json:"title"`
	Status  string          `json:"status"`
	Input   json.RawMessage `json:"rawInput"`
	Content []Content       `json:"content"`
	// Locations are the files that it says it touches.
	Locations []struct{ Path string } `json:"locations"`
}

// Content is a part of a [ToolCall]. One of the type "diff" changes a file.
type Content struct {
	Type string `json:"type"`
	Path string `json:"path"`
	Old  string `json:"oldText"`
	New  string `json:"newText"`
	// Words are those of a part of the type "content".
	Words struct{ Text string } `json:"content"`
}

// Ended reports whether the call is over.
func (c ToolCall) Ended() bool { return c.Status == "completed" || c.Failed() }

// Failed reports whether the call is over, and went wrong.
func (c ToolCall) Failed() bool { return c.Status == "failed" }

// Command returns the command line that the call runs, or "".
func (c ToolCall) Command() string {
	command := gjson.GetBytes(c.Input, "command")
	if c.Kind != "execute" {
		return ""
	} else if !command.IsArray() {
		return command.Str
	}
	var argv []string
	for _, arg := range command.Array() {
		argv = append(argv, arg.String())
	}
	return proc.Quote(argv...)
}

// lent reports whether the call is to one of Otomo's tools. Only what is shown
// depends on it, since an agent words the title as it likes.
func (c ToolCall) lent() bool {
	return strings.Contains(c.Title, serverName) && c.Command() == ""
}

// with returns the call after an update, which names only what has changed.
func (c ToolCall) with(update ToolCall) ToolCall {
	c.ID, c.Kind = update.ID, cmp.Or(update.Kind, c.Kind)
	c.Title, c.Status = cmp.Or(update.Title, c.Title), cmp.Or(update.Status, c.Status)
	if gjson.ParseBytes(update.Input).IsObject() {
		c.Input = update.Input
	}
	if len(update.Content) > 0 {
		c.Content = update.Content
	}
	if len(update.Locations) > 0 {
		c.Locations = update.Locations
	}
	if c.Input == nil && c.Kind == "execute" && len(c.Content) == 1 {
		c.Input = geminiInput(c.Title, c.Content[0].Words.Text)
	}
	return c
}

// geminiInput makes up for the input that Gemini does not send. Its title is the
// whole command exactly when a note names the folder.
func geminiInput(title, note string) json.RawMessage {
	input := map[string]string{"command": title}
	if strings.HasPrefix(note, "[in ") {
		input["where"] = note
	} else if !strings.HasPrefix(note, "[current working directory ") {
		return nil
	}
	encoded, _ := json.Marshal(input) // of strings only
	return encoded
}

// The kinds of option that matter. Otomo keeps lasting approvals itself, exact
// and revocable, so the only yes that an agent hears is allowOnce.
const (
	allowOnce   = "allow_once"
	allowAlways = "allow_always"
	rejectOnce  = "reject_once"
)

type permissionRequest struct {
	Session  string   `json:"sessionId"`
	ToolCall ToolCall `json:"toolCall"`
	Options  []struct {
		ID   string `json:"optionId"`
		Kind string `json:"kind"`
	} `json:"options"`
}

// option returns the id of the first option of a kind, or "".
func (r permissionRequest) option(kind string) string {
	for _, o := range r.Options {
		if o.Kind == kind {
			return o.ID
		}
	}
	return ""
}

// selected answers a permission request with an option, or with "" withdraws from it.
func selected(option string) object {
	if option == "" {
		return object{"outcome": object{"outcome": "cancelled"}}
	}
	return object{"outcome": object{"outcome": "selected", "optionId": option}}
}

// A choice is the models that a session offers.
type choice struct {
	// option names the setting that holds the model. It is empty for an agent that has a method for it.
	option, current string
	all             []string
}

func choiceOf(session gjson.Result) (c choice) {
	setting := session.Get(`configOptions.#(category=="model")`)
	c.option, c.current = setting.Get("id").Str, cmp.Or(setting.Get("currentValue").Str, session.Get("models.currentModelId").Str)
	paths := []string{"options.#.value", "options.#.options.#.value|@flatten"}
	if !setting.Exists() {
		setting, paths = session, []string{"models.availableModels.#.modelId"}
	}
	for _, path := range paths {
		for _, id := range setting.Get(path).Array() {
			c.all = append(c.all, id.Str)
		}
	}
	return c
}

// usageOf reads a prompt's result. Cached tokens count as input, as they do for a provider.
func usageOf(result gjson.Result) model.Usage {
	count := func(paths ...string) (n int) {
		for _, path := range paths {
			n += int(min(max(result.Get(path).Int(), 0), math.MaxInt32))
		}
		return n
	}
	if result.Get("usage").IsObject() {
		return model.Usage{Input: count("usage.inputTokens", "usage.cachedReadTokens", "usage.cachedWriteTokens"), Output: count("usage.outputTokens")}
	}
	return model.Usage{Input: count("_meta.quota.token_count.input_tokens"), Output: count("_meta.quota.token_count.output_tokens")}
}
