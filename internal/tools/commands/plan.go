package commands

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"otomo/internal/desktop/omarchy"
	"otomo/internal/gate"
	"otomo/internal/gate/routes"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
	"otomo/internal/tools/windows"
)

// Limits on one call.
const (
	maxWords               = 256
	maxBytes               = 64 << 10
	minTimeout, maxTimeout = 100, 600_000
)

// A call is a command on its way to being run.
type call struct {
	command *omarchy.Command
	args    []string
	dir     string
	// target is what the arguments were understood to name.
	target  string
	verdict routes.Verdict
	// recipient is the window that the call types into, if that is known.
	recipient *windows.Recipient
	options
}

// options are what a caller may choose about a call. Zero means the default.
type options struct {
	summary   string
	timeoutMS int
	detach    *bool
}

type runParams struct {
	Route     string   `json:"route" desc:"e.g. omarchy toggle nightlight"`
	Args      []string `json:"args,omitempty"`
	TimeoutMS int      `json:"timeout_ms,omitempty" rare:"true"`
	Detach    *bool    `json:"detach,omitempty" rare:"true"`
}

var routeWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`) })

// splitWords splits a line at spaces outside quotes. It expands nothing, and
// stops once there are more words than a command may have.
func splitWords(line string) (words []string) {
	for _, m := range routeWord().FindAllStringSubmatch(line, maxWords+2) {
		words = append(words, m[1]+m[2]+m[3])
	}
	return words
}

func (cs *Commands) planRun(ctx context.Context, c *gate.Caller, p runParams) (*tools.Step, error) {
	words := splitWords(p.Route)
	if len(words) > 0 && words[0] == "omarchy" {
		words = words[1:]
	} else if len(words) > 0 {
		words[0] = strings.TrimPrefix(words[0], "omarchy-")
	}
	if len(p.Args) == 1 && p.Args[0] == "" { // a model's way to say none
		p.Args = nil
	}
	return cs.plan(ctx, c, append(words, p.Args...), options{timeoutMS: p.TimeoutMS, detach: p.Detach})
}

// plan plans whatever the router would make of words.
func (cs *Commands) plan(ctx context.Context, c *gate.Caller, words []string, opts options) (*tools.Step, error) {
	if err := checkSize(words); err != nil {
		return nil, err
	}
	registry, err := cs.omarchy.Registry(ctx)
	if err != nil {
		return nil, err
	}
	switch found := registry.Resolve(words); {
	case found.Command == nil:
		return nil, unknownRoute(registry, words)
	case found.Help:
		return answer("Describe "+found.Command.Route, rowOf(found.Command, cs.box.Gate.Forecast)), nil
	case found.Incomplete:
		return nil, &tools.Error{
			Message: found.Command.Route + " needs arguments: " + found.Command.Args,
			Fields:  map[string]any{"accepts": found.Command.Args, "examples": found.Command.Examples},
		}
	default:
		if p, ok := directed(found); ok {
			return cs.planToggle(ctx, c, p)
		}
		return cs.planCall(ctx, c, registry, &call{command: found.Command, args: found.Args, options: opts})
	}
}

// planRoute plans a curated tool's route. Its arguments cannot change the command.
func (cs *Commands) planRoute(ctx context.Context, c *gate.Caller, summary, route string, args ...string) (*tools.Step, error) {
	if err := checkSize(args); err != nil {
		return nil, err
	}
	registry, err := cs.omarchy.Registry(ctx)
	if err != nil {
		return nil, err
	}
	found := registry.Resolve(strings.Fields(route))
	if found.Command == nil || len(found.Args) > 0 {
		return nil, unknownRoute(registry, strings.Fields(route))
	}
	return cs.planCall(ctx, c, registry, &call{command: found.Command, args: args, options: options{summary: summary}})
}

func (cs *Commands) planCall(ctx context.Context, c *gate.Caller, registry *omarchy.Registry, k *call) (*tools.Step, error) {
	if k.timeoutMS != 0 && (k.timeoutMS < minTimeout || k.timeoutMS > maxTimeout) {
		return nil, fmt.Errorf("timeout_ms must be from %d to %d", minTimeout, maxTimeout)
	}
	at := cs.place(c.Dir)
	k.dir = at.Dir
	// What is closed is refused as such, whether or not its names resolve.
	if k.verdict = routes.Judge(registry, at, k.command, k.args); k.verdict.Forbidden == "" {
		if err := cs.resolveNames(ctx, k); err != nil {
			return nil, err
		}
		if k.verdict.Types {
			// With no window known, the call is judged as if it typed into a terminal.
			if k.recipient, _ = cs.desk.Recipient(ctx); k.recipient != nil {
				at.Typing, k.target = k.recipient.Scope, k.recipient.Name
			}
		}
		asWritten := k.verdict.Spellings
		k.verdict = routes.Judge(registry, at, k.command, k.args)
		k.verdict.Spellings = append(k.verdict.Spellings, asWritten...)
	}
	step := &tools.Step{Action: k.verdict.Action, Run: func(ctx context.Context) (*tools.Result, error) { return cs.run(ctx, k) }}
	step.Target, step.Summary = k.target, cmp.Or(k.summary, step.Summary)
	return step, nil
}

func (cs *Commands) place(dir string) routes.Place {
	home := cs.box.Runner.Getenv("HOME")
	return routes.Place{Dir: cmp.Or(dir, home), Home: home}
}

func (cs *Commands) timeout(k *call) time.Duration {
	return cmp.Or(time.Duration(k.timeoutMS)*time.Millisecond, cs.box.Config.Current().Server.Timeout())
}

func checkSize(words []string) error {
	size := 0
	for _, word := range words {
		size += len(word)
	}
	if len(words) > maxWords || size > maxBytes {
		return fmt.Errorf("a command takes at most %d arguments, and %d KiB in all", maxWords, maxBytes>>10)
	}
	return nil
}

func unknownRoute(registry *omarchy.Registry, words []string) error {
	return &tools.Error{
		Message: fmt.Sprintf("there is no command %q; omarchy_search_commands finds them", text.Line("omarchy "+strings.Join(words, " "), 100)),
		Fields:  map[string]any{"did_you_mean": registry.Suggest(words)},
	}
}

// answer is a step that only hands over what planning has found out.
func answer(summary string, data any) *tools.Step {
	return &tools.Step{
		Action: gate.Action{Effect: gate.Read, Summary: summary},
		Run:    func(context.Context) (*tools.Result, error) { return &tools.Result{Data: data}, nil },
	}
}
