package assistant

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"otomo/internal/assistant/acp"
	"otomo/internal/gate"
	"otomo/internal/sys/text"
)

// maxReviewed is the most that a card is asked to show.
const maxReviewed = 120 << 10

// Permit puts a coding agent's request through the gate, as if it were a tool's.
func (h *harnessTurn) Permit(ctx context.Context, call acp.ToolCall, lasting bool) bool {
	h.mu.Lock()
	h.beginStep(call)
	h.mu.Unlock()
	action := h.actionOf(ctx, call)
	if !lasting {
		action.Scope = nil
	}
	if len(action.Detail) > maxReviewed {
		action.Forbidden = "this is too long to review"
	}
	// The agent runs it, so the log cannot tell how it ended.
	err := h.Box.Gate.Run(ctx, h.caller, action, func(bool) (gate.Ending, error) { return gate.Ending{Detached: true}, nil })
	if err == nil {
		return true
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok && h.open[call.ID] != nil {
		h.open[call.ID].Refused, h.open[call.ID].RunYourself = true, refusal.Command
	}
	h.endStep(call.ID, text.Line(err.Error(), 500))
	return false
}

func (h *harnessTurn) actionOf(ctx context.Context, call acp.ToolCall) gate.Action {
	if line := call.Command(); line != "" && len(line) <= maxReviewed {
		return h.commandAction(ctx, line, gjson.ParseBytes(call.Input))
	}
	action := gate.Action{Tool: "write_file", Effect: gate.Consequential, Reason: "it changes files", IsDiff: true}
	var names []string
	whole := call.Kind == "edit"
	for _, part := range call.Content {
		if part.Type == "diff" {
			whole = whole && filepath.IsAbs(part.Path)
			name := h.Box.Guard.Short(filepath.Clean(part.Path))
			action.Touches, names = append(action.Touches, filepath.Clean(part.Path)), append(names, name)
			action.Detail += udiff.Unified(name, name, part.Old, part.New)
		}
	}
	// Codex sends no diff for a large change, or for the file that it moves.
	for _, location := range call.Locations {
		whole = whole && slices.Contains(action.Touches, filepath.Clean(location.Path))
	}
	if action.Detail == "" || !whole {
		return gate.Action{
			Tool: agentStep, Effect: gate.Unknown, Target: text.Line(call.Title, 200),
			Forbidden: "only a command or a change of files that can be shown whole may be approved",
		}
	}
	action.Target = strings.Join(slices.Compact(names), ", ")
	action.Summary = "Change " + action.Target
	if !slices.Contains(h.Box.Offered(false), h.Box.Find(action.Tool)) {
		action.Forbidden = action.Tool + " is switched off in tools.disabled"
	}
	return action
}

func (h *harnessTurn) commandAction(ctx context.Context, line string, input gjson.Result) gate.Action {
	dir := cmp.Or(input.Get("cwd").Str, input.Get("workdir").Str)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(h.Harnesses.Dir(), dir)
	}
	action := h.Review(ctx, filepath.Clean(dir), line)
	// Any other argument may widen what the command can do, so it is shown, and no grant covers it.
	plain := []string{"command", "cwd", "workdir", "description", "timeout"}
	for name, value := range input.ForEach {
		if !slices.Contains(plain, name.Str) {
			action.Detail += "\n# " + text.VisibleLine(name.Str+": "+value.Raw)
			action.Scope = nil
		}
	}
	return action
}
