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
		Permissions: []string{"Runs `" + updateCheck + "`, which asks your package mirror. It installs nothing."},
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
		r.Status = "Omarchy knows of no update"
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
