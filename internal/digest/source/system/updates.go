package system

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/source"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

const updateCheck = "omarchy-update-available"

func (m Machine) updates() source.Source {
	return source.Source{
		Name: "updates", Title: "Updates", Description: "A new version of Omarchy.",
		Permissions: []string{"Runs `" + updateCheck + "` and `checkupdates`, which ask your package mirror. It installs nothing."},
		Categories:  []api.SourceCategory{source.Category("omarchy", "Omarchy", "")},
		Every:       6 * time.Hour,
		Read:        m.readUpdates,
	}
}

func (m Machine) readUpdates(ctx context.Context, q source.Query) (r source.Reading, _ error) {
	res, err := m.Runner.Run(ctx, proc.Cmd{Argv: []string{updateCheck}, Timeout: time.Minute})
	switch {
	case err != nil:
		return r, err
	case res.TimedOut:
		return r, errors.New(updateCheck + " did not finish in time")
	case res.ExitCode == 1 && bytes.Contains(res.Stdout, []byte("up to date")):
		if err := m.reachMirror(ctx); err != nil {
			return r, err
		}
		r.Status = "Omarchy is up to date"
	case res.ExitCode != 0:
		return r, fmt.Errorf("%s failed with status %d: %s", updateCheck, res.ExitCode, res.Stderr)
	default:
		for line := range strings.Lines(string(res.Stdout)) {
			if line = text.Line(line, intake.MaxTitle); line != "" {
				r.Items = append(r.Items, item("omarchy", line, q.Now, intake.Update, "An Omarchy update is available", line))
			}
		}
		r.Status = text.Count(len(r.Items), "update") + " available"
	}
	r.Gone = source.Absent(r.Items)
	return r, nil
}

// reachMirror fails where Omarchy's own check would say "up to date" for want of an answer.
func (m Machine) reachMirror(ctx context.Context) error {
	const noUpdates = 2
	res, err := m.Runner.Run(ctx, proc.Cmd{Argv: []string{"checkupdates"}, Timeout: time.Minute})
	if err == nil && (res.TimedOut || res.ExitCode != 0 && res.ExitCode != noUpdates) {
		return fmt.Errorf("the package mirror did not answer: %s", text.Line(string(res.Stderr), 200))
	}
	return err
}
