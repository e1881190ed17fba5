package kit

import (
	"encoding/json"
	"io"

	"otomo/internal/kit/clients"
)

// A reply is the hook's decision, in the form that the shims read.
type reply struct {
	// Block is why the call must not run. With Ask, it holds unless the user says yes.
	Block string `json:"block,omitempty"`
	Ask   string `json:"ask,omitempty"`
	AskMS int64  `json:"ask_ms,omitempty"`
	// Context is text for the model.
	Context string `json:"context,omitempty"`
	// Output replaces the tool's output, and fields is the rest of Claude Code's result.
	Output string `json:"output,omitempty"`
	fields map[string]any
}

func (c *call) tell(text string) { c.reply.Context = joinTexts("\n\n", c.reply.Context, text) }

func (c *call) write(out io.Writer) error {
	r, message := c.reply, any(c.reply)
	switch {
	case r.Block+r.Context+r.Output == "":
		return nil
	case c.Client.Hooks == nil:
	case c.Name != compacting:
		message = c.native()
	case c.Client.Name == clients.Claude: // plain text reaches the summary
		_, err := io.WriteString(out, r.Context)
		return err
	default:
		return nil
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(message)
}

// native puts the reply as Claude Code and Codex read it. Codex runs the
// command if it meets one key that it does not know.
func (c *call) native() map[string]any {
	r := c.reply
	specific := map[string]any{"hookEventName": c.Name}
	message := map[string]any{"hookSpecificOutput": specific}
	if r.Context != "" {
		specific["additionalContext"] = r.Context
	}
	switch {
	case r.Ask != "":
		specific["permissionDecision"], specific["permissionDecisionReason"] = "ask", r.Ask
	case r.Block != "":
		specific["permissionDecision"], specific["permissionDecisionReason"] = "deny", r.Block
	case r.Output == "":
	case c.Client.Name == clients.Codex: // despite its name, this replaces the result and the turn goes on
		message["continue"], message["stopReason"] = false, r.Output
	default:
		r.fields["stdout"], r.fields["stderr"] = r.Output, ""
		specific["updatedToolOutput"] = r.fields
	}
	return message
}
