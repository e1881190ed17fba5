package commands

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"otomo/internal/desktop/omarchy"
	"otomo/internal/gate"
	"otomo/internal/gate/routes"
	"otomo/internal/gate/undo"
	"otomo/internal/tools"
)

// The kinds of undo step.
const (
	undoSettings = "omarchy.settings"
	undoReminder = "omarchy.reminder"
	// Going back to a font restarts the shell, as leaving it did.
	undoFont = tools.UndoAsks + "omarchy.font"
)

// A reading is a setting's value at one time.
type reading struct {
	Setting string `json:"setting"`
	Value   string `json:"value"`
	// Monitor is the one that had the focus, for a setting that follows it.
	Monitor string `json:"monitor,omitempty"`
}

// monitorOf returns the monitor that a setting belongs to now, or "".
func (cs *Commands) monitorOf(ctx context.Context, setting string) string {
	if setting != "brightness" {
		return ""
	}
	name, _ := cs.omarchy.FocusedMonitor(ctx) // without a compositor there is only the one backlight
	return name
}

// change runs a call between two readings of what it changes. It returns the
// way back from whatever did change, even if the call failed or was cancelled.
func (cs *Commands) change(ctx context.Context, k *call, e *execution) (*undo.Step, error) {
	cs.changing.Lock()
	defer cs.changing.Unlock()
	var before []reading
	for _, change := range k.verdict.Changes {
		value, err := cs.omarchy.Setting(change.Setting).Read(ctx)
		if err != nil {
			return nil, fmt.Errorf("cannot read the %s setting, so nothing was changed: %w", inWords(change.Setting), err)
		}
		before = append(before, reading{change.Setting, value, cs.monitorOf(ctx, change.Setting)})
	}
	runErr := cs.execute(ctx, k, e)
	ctx = context.WithoutCancel(ctx)
	e.State = map[string]string{}
	var earlier []reading
	for i, change := range k.verdict.Changes {
		setting, was := cs.omarchy.Setting(change.Setting), before[i].Value
		done := func(now string) bool { return runErr != nil || e.failed() || reached(change.Want, k.args, was, now) }
		now, err := setting.Await(ctx, done)
		switch {
		case err != nil:
			e.Error = fmt.Sprintf("it ran, but the %s setting cannot be read back: %v", inWords(change.Setting), err)
		case !done(now):
			e.Error = fmt.Sprintf("it did not take effect: the %s setting is %q", inWords(change.Setting), now)
		}
		if err == nil && now != "" {
			e.State[change.Setting] = now
		}
		// Restoring one setting can move the next, as a theme does its wallpaper.
		if setting.Restorable() && (err != nil || now != was || earlier != nil) {
			earlier = append(earlier, before[i])
		}
	}
	if !e.failed() {
		e.Stderr = "" // it worked, and a model would take the warnings for a failure
	}
	if earlier == nil {
		return nil, runErr
	}
	first := earlier[0]
	step := &undo.Step{Kind: undoSettings, Summary: fmt.Sprintf("Set %s back to %s", inWords(first.Setting), cs.box.Guard.Short(first.Value)), Data: earlier}
	if first.Value == "" {
		step.Summary = "Unset " + inWords(first.Setting)
	}
	if first.Setting == "font" {
		step.Kind = undoFont
	}
	return step, runErr
}

// reached reports whether a setting has become what the review says it should.
func reached(want string, args []string, was, now string) bool {
	switch want {
	case "":
		return true
	case routes.Other:
		return now != was
	case routes.LastArg:
		return now == args[len(args)-1]
	case routes.Step:
		// Hardware has coarse steps, so any move the right way counts.
		from, to := percent(was), percent(now)
		goal := max(0, min(100, aim(from, args[len(args)-1])))
		return (to-from)*(goal-from) > 0 || max(to-goal, goal-to) <= 1
	}
	return now == want
}

// aim returns the percentage that an argument asks for.
func aim(from int, arg string) int {
	const usualStep = 5
	switch amount := percent(arg); {
	case arg == "raise" || arg == "up":
		return from + usualStep
	case arg == "lower" || arg == "down":
		return from - usualStep
	case strings.HasPrefix(arg, "+"):
		return from + amount
	case strings.Contains(arg, "-"):
		return from - amount
	default:
		return amount
	}
}

// percent reads "40%", "+5" or "5%-" without its sign. A word, such as "off", is 0.
func percent(s string) int {
	n, _ := strconv.Atoi(strings.Trim(s, "+-%"))
	return n
}

func inWords(setting string) string { return strings.ReplaceAll(setting, "_", " ") }

func (cs *Commands) restore(ctx context.Context, _ undo.Request, earlier []reading) error {
	cs.changing.Lock()
	defer cs.changing.Unlock()
	for _, r := range earlier {
		setting := cs.omarchy.Setting(r.Setting)
		if setting == nil {
			return fmt.Errorf("a newer Otomo changed %s: update Otomo", inWords(r.Setting))
		}
		if r.Monitor != "" && r.Monitor != cs.monitorOf(ctx, r.Setting) {
			return fmt.Errorf("that was the %s of %s: focus that monitor first", inWords(r.Setting), r.Monitor)
		}
		if err := setting.Restore(ctx, r.Value); err != nil {
			return fmt.Errorf("cannot restore the %s setting: %w", inWords(r.Setting), err)
		}
	}
	return nil
}

// remind sets a reminder, and finds its timer so that undo cancels no other.
func (cs *Commands) remind(ctx context.Context, k *call, e *execution) (*undo.Step, error) {
	cs.changing.Lock()
	defer cs.changing.Unlock()
	before, err := cs.omarchy.Reminders(ctx)
	if err != nil {
		return nil, err
	}
	runErr := cs.execute(ctx, k, e)
	after, err := cs.omarchy.Reminders(context.WithoutCancel(ctx))
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(after, func(r omarchy.Reminder) bool { return !slices.Contains(before, r) })
	if i < 0 {
		e.Error = "no reminder was set"
		return nil, runErr
	}
	e.State = map[string]string{"reminder_at": after[i].At}
	return &undo.Step{Kind: undoReminder, Summary: "Cancel the reminder for " + after[i].At, Data: after[i].Timer}, runErr
}

// planReading plans a call that only reports settings.
func (cs *Commands) planReading(settings ...string) *tools.Step {
	return &tools.Step{
		Action: gate.Action{Effect: gate.Read, Summary: "Read the " + inWords(settings[0]) + " setting"},
		Run: func(ctx context.Context) (*tools.Result, error) {
			e := &execution{ExitCode: new(0), State: map[string]string{}}
			for i, name := range settings {
				value, err := cs.omarchy.Setting(name).Read(ctx)
				if err == nil {
					e.State[name] = value
				} else if i == 0 {
					return nil, err
				}
			}
			e.Stdout = e.State[settings[0]] + "\n"
			return &tools.Result{Data: e}, nil
		},
	}
}

// planSwitch reaches on or off with a route that can only toggle.
func (cs *Commands) planSwitch(ctx context.Context, c *gate.Caller, setting, want, route string, args ...string) (*tools.Step, error) {
	if want != omarchy.On && want != omarchy.Off {
		return cs.planRoute(ctx, c, "Toggle "+inWords(setting), route, args...)
	}
	now, err := cs.omarchy.Setting(setting).Read(ctx)
	if err != nil {
		return nil, err
	}
	if now == want {
		return cs.planReading(setting), nil
	}
	return cs.planRoute(ctx, c, "Turn "+inWords(setting)+" "+want, route, args...)
}
