// Package routes is the review of Omarchy's commands and of its shell's IPC
// methods. It says what a call would do, and starts nothing.
//
// A call runs unasked only if a line of the tables declares its very form.
// Whatever else is known about it can only raise its effect.
package routes

import (
	"slices"
	"strings"

	"otomo"
	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/omarchy"
	"otomo/internal/gate"
	"otomo/internal/sys/proc"
)

// plugin is Otomo's plugin id and IPC target.
const plugin = otomo.PluginID

// A Verdict is the review of one call.
type Verdict struct {
	gate.Action
	// Changes are the settings to read before and after.
	Changes []Change
	// Reminds marks a call that sets a reminder.
	Reminds bool
	// Launches is the role of the app whose window it opens, if any.
	Launches apps.Role
	// Outside marks output that may hold someone else's words.
	Outside bool
}

// A Place is where a call would run.
type Place struct {
	// Dir and Home are absolute.
	Dir, Home string
	// Typing is the scope of a grant to type into the focused window. It is nil
	// unless that window is known to be one where text cannot run as a command.
	Typing *gate.Scope
}

// Judge reviews a command with the arguments that its program would get.
func Judge(registry *omarchy.Registry, at Place, c *omarchy.Command, args []string) Verdict {
	name, rules, rest := lookUp(c, args)
	r, f := firstFit(rules, rest)
	if r.effect == gate.Input && at.Typing == nil {
		r = rules[len(rules)-1]
	}
	route := append(strings.Fields(c.Route), args...)
	v := Verdict{
		Action: gate.Action{
			Effect: r.effect, Reason: r.reason, Route: name, Args: rest, Group: c.Group, Opens: f.url, Types: r.types,
			Summary: "Run " + proc.Quote(route...), Detail: proc.Quote(route...),
			Spellings: append(spellings(c, args), r.as...),
		},
		Changes: r.changes, Reminds: r.reminder, Launches: r.opens,
	}
	if name != c.Route {
		call := name + " " + strings.Join(rest, " ")
		v.Spellings = append(v.Spellings, c.Route+" "+call, "qs ipc call "+call)
	}
	if f.file != "" {
		v.Reads = []string{f.file}
	}
	v.raiseForRoot(c, rules)
	if c.Binary == omarchy.ShellBinary && slices.ContainsFunc(args, omarchy.Splits) {
		v.raise(gate.RunsAnything, "the shell would split an argument in square brackets into another call")
	}
	if !r.effect.Safe() {
		// Arguments of no reviewed form may be anything: commands, or paths.
		v.followCommands(registry, rest)
		v.Reads = append(v.Reads, possiblePaths(at, rest)...)
		for _, sibling := range rules {
			v.Spellings = append(v.Spellings, sibling.amountsTo(rest)...)
		}
	}
	switch {
	case v.Effect == gate.Input:
		v.Scope = at.Typing
	case !v.Effect.Safe() && !v.Types: // the same keys do something else in another window
		v.Scope = gate.Exactly(at.Dir, append([]string{c.Binary}, args...)...)
	}
	v.Outside = r.outside || !r.effect.Safe() && r.changes == nil
	if name != plugin+".status" && strings.Contains(strings.ToLower(strings.Join(args, " ")), plugin) {
		v.Forbidden = "Otomo's own plugin is closed to every tool"
	}
	return v
}

// lookUp returns the name under which a call is reviewed, its rules, and the
// arguments that they apply to. `omarchy shell` counts as the call it carries.
func lookUp(c *omarchy.Command, args []string) (name string, rules []*rule, rest []string) {
	if c.Binary != omarchy.ShellBinary {
		return c.Route, routeRules()[strings.TrimPrefix(c.Binary, "omarchy-")], args
	}
	if len(args) > 0 && args[0] == "-q" {
		args = args[1:]
	}
	if len(args) < 2 || strings.Contains(args[1], ".") {
		return c.Route, nil, args
	}
	name = args[0] + "." + args[1]
	return name, ipcRules()[name], args[2:]
}

func firstFit(rules []*rule, args []string) (*rule, fit) {
	for _, r := range rules {
		if f, ok := r.shape.match(args); ok {
			return r, f
		}
	}
	if rules == nil {
		return &rule{effect: gate.Unknown, reason: "Otomo has not reviewed this command"}, fit{}
	}
	return &rule{effect: gate.Unknown, reason: "Otomo has not reviewed these arguments" + harmless(rules)}, fit{}
}

// amountsTo returns r's other spellings if args begin with its form. Scripts
// ignore extra arguments, which must not get around a deny rule.
func (r *rule) amountsTo(args []string) []string {
	const longestForm = 2
	for n := range min(len(args), longestForm+1) {
		if _, ok := r.shape.match(args[:n]); ok {
			return r.as
		}
	}
	return nil
}

// harmless words the forms that run unasked, to follow a reason.
func harmless(rules []*rule) string {
	var forms []string
	for _, r := range rules {
		switch {
		case !r.effect.Safe():
		case r.shape.source == "":
			forms = append(forms, "no arguments")
		default:
			forms = append(forms, "`"+r.shape.source+"`")
		}
	}
	if forms == nil {
		return ""
	}
	return "; it runs unasked with " + strings.Join(forms, " or ")
}

// Outline reviews a command before its arguments are known: by its last line,
// which is its worst. Reason names the forms that run unasked all the same.
func Outline(c *omarchy.Command) gate.Action {
	_, rules, _ := lookUp(c, nil)
	r, _ := firstFit(nil, nil)
	switch {
	case c.Binary == omarchy.ShellBinary:
		r.reason = "it is judged as the IPC call that it carries"
	case rules != nil:
		*r = *rules[len(rules)-1]
		if !r.effect.Safe() {
			r.reason += harmless(rules)
		}
	}
	v := Verdict{Action: gate.Action{
		Effect: r.effect, Reason: r.reason, Route: c.Route, Group: c.Group, Detail: c.Route,
		Spellings: append(spellings(c, nil), r.as...),
	}}
	v.raiseForRoot(c, rules)
	return v.Action
}

func (v *Verdict) raiseForRoot(c *omarchy.Command, rules []*rule) {
	knownToEscalate := slices.ContainsFunc(rules, func(r *rule) bool { return r.effect == gate.Root })
	switch {
	case c.RequiresSudo:
		v.raise(gate.Root, "Omarchy says that it needs sudo")
	case c.CallsSudo && !v.Effect.Safe():
		v.raise(gate.Root, "its script calls sudo or pkexec")
	case c.CallsSudo && !knownToEscalate:
		v.raise(gate.Unknown, "its script has begun to call sudo or pkexec since Otomo reviewed it")
	case c.CallsRootCommand && rules == nil && c.Binary != omarchy.ShellBinary:
		v.raise(gate.Root, "its script calls a command that needs root")
	}
}

func (v *Verdict) raise(effect gate.Effect, reason string) {
	order := []gate.Effect{gate.Read, gate.Reversible, gate.Consequential, gate.Input, gate.Unknown, gate.RunsAnything, gate.Sends, gate.Root}
	if slices.Index(order, effect) > slices.Index(order, v.Effect) {
		v.Effect, v.Reason = effect, reason
	}
}

func spellings(c *omarchy.Command, args []string) []string {
	all := append([]string{c.Binary}, c.Routes...)
	tail := " " + strings.Join(args, " ")
	for i := range all {
		all[i] += tail
	}
	return all
}
