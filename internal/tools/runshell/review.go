package runshell

import (
	"cmp"
	"context"
	"slices"

	"otomo/internal/gate"
	"otomo/internal/gate/shell"
	"otomo/internal/tools"
)

// A Reviewer describes a command line that another program will run in a folder.
// It is judged as run_shell's are, but always asks: no sandbox of ours holds it to reading.
type Reviewer func(ctx context.Context, dir, line string) gate.Action

// NewReviewer returns the Reviewer for a Box that has run_shell.
func NewReviewer(box *tools.Box, judge Judge) Reviewer {
	t := &tool{Box: box, judge: judge}
	return func(ctx context.Context, dir, line string) gate.Action {
		action, verdict := t.describe(dir, line)
		action.Tool, action.Touches = name, slices.Concat(verdict.Paths, []string{dir})
		if action.Reason = "it runs outside the read-only sandbox"; verdict.Effect != shell.Read {
			action.Reason = cmp.Or(verdict.Reason, action.Reason)
		}
		_ = t.judgeEach(ctx, verdict, &action) // its only error recommends a tool that the other program lacks
		if action.Types {
			action.Scope = nil
		}
		if !box.Offers(box.Find(name)) {
			action.Forbidden = name + " is switched off in tools.disabled"
		}
		return action
	}
}
