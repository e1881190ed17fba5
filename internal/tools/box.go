package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/gate/paths"
	"otomo/internal/gate/undo"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/rescue"
	"otomo/internal/sys/text"
)

// MaxArguments bounds one call's arguments, and so the largest file that a call can write.
const MaxArguments = 4 << 20

// ErrTooLarge refuses arguments past [MaxArguments].
var ErrTooLarge = errors.New("the arguments are larger than 4 MiB")

// Deps is what every family of tools works with.
type Deps struct {
	Config  *config.File
	Gate    *gate.Gate
	Guard   *paths.Guard
	Journal *undo.Journal
	Runner  *proc.Runner
	// Keys returns Otomo's own keys, which are erased from every reply.
	Keys func() []string
}

// A Box holds the tools. Add them all before the first call.
type Box struct {
	Deps
	// Shelf, if not nil, holds further tools.
	Shelf Shelf
	// Guide, if not nil, returns the instructions that come with a family, or "".
	Guide func(Family) string

	all    []*Tool
	byName map[string]*Tool
}

// NewBox returns a Box that holds only the undo tool.
func NewBox(deps Deps) *Box {
	b := &Box{Deps: deps, byName: map[string]*Tool{}}
	b.addUndo()
	return b
}

// All lists every tool in the order they were added, switched off or not.
func (b *Box) All() []*Tool { return b.all }

// Find returns the tool of a name, or nil.
func (b *Box) Find(name string) *Tool { return b.byName[name] }

// Offered lists the tools that a caller may use now.
func (b *Box) Offered(outside bool) []*Tool {
	cfg := b.Config.Current()
	return slices.DeleteFunc(slices.Clone(b.all), func(t *Tool) bool { return outside && t.Private || !offers(cfg, t) })
}

// Offers reports whether one tool is switched on and ready.
func (b *Box) Offers(t *Tool) bool { return offers(b.Config.Current(), t) }

func offers(cfg *config.Config, t *Tool) bool {
	return t != nil && !disabled(cfg, t) && t.unready(cfg) == nil
}

func disabled(cfg *config.Config, t *Tool) bool {
	return slices.ContainsFunc(cfg.Tools.Disabled, func(name string) bool {
		return strings.EqualFold(name, t.Name) || strings.EqualFold("omarchy_"+name, t.Name)
	})
}

// Call plans a call, puts it through the gate and runs it. Every failure is a
// reply, so that a model can read it. started, if not nil, gets the step's summary.
func (b *Box) Call(ctx context.Context, c *gate.Caller, name string, args json.RawMessage, started func(summary string)) *Reply {
	step, err := b.plan(ctx, c, name, args)
	if err != nil {
		// Which route was meant is worth logging even when it came to nothing.
		var named struct{ Route string }
		_ = json.Unmarshal(args, &named)
		b.Gate.Reject(c, gate.Action{Tool: name, Route: named.Route}, err)
		return b.reply(c, name, nil, err, false)
	}
	step.Tool = name
	if started != nil {
		started(text.Line(step.Summary, 200))
	}
	return b.Run(ctx, c, step)
}

// Run puts a planned step through the gate and runs it.
func (b *Box) Run(ctx context.Context, c *gate.Caller, step *Step) *Reply {
	var result *Result
	var reveal bool
	err := b.Gate.Run(ctx, c, step.Action, func(seen bool) (_ gate.Ending, err error) {
		defer rescue.Into(&err)
		if result, err = step.Run(ctx); result == nil {
			return gate.Ending{}, err
		}
		if result.Undo != nil {
			if lost := b.Journal.Record(ctx, c.Name, c.Turn, *result.Undo); lost != nil {
				result.Undo = nil
				err = errors.Join(err, fmt.Errorf("it was done, but cannot be undone: %w", lost))
			}
		}
		reveal = seen && b.readsSecret(step)
		return result.Ending, err
	})
	return b.reply(c, step.Summary, result, err, reveal)
}

// readsSecret reports whether the card for a step named a secret.
func (b *Box) readsSecret(step *Step) bool {
	view := b.Guard.Now()
	return slices.ContainsFunc(step.Reads, func(path string) bool { return view.Classify(path) == paths.Secret })
}

// Borrow plans a step of one tool for another that builds on it, and that alone needs to be switched on.
func (b *Box) Borrow(ctx context.Context, c *gate.Caller, name string, params map[string]any) (*Step, error) {
	args, err := json.Marshal(params)
	if err != nil {
		return nil, err
	}
	return b.byName[name].plan(ctx, c, args)
}

func (b *Box) plan(ctx context.Context, c *gate.Caller, name string, args json.RawMessage) (_ *Step, err error) {
	defer rescue.Into(&err)
	cfg, err := b.Config.Policy()
	if err != nil {
		return nil, &gate.Refusal{Message: err.Error(), Tier: gate.Root.Tier()}
	}
	t := b.byName[name]
	if family, ok := b.Shelved(name); t == nil && ok && !c.Outside {
		if t, err = b.unshelve(ctx, c, family, name); err != nil {
			return nil, err
		}
	}
	switch {
	case t == nil || c.Outside && t.Private:
		var names []string
		for _, t := range b.Offered(c.Outside) {
			names = append(names, t.Name)
		}
		return nil, NotFound("tool", name, names)
	case disabled(cfg, t):
		return nil, &gate.Refusal{Message: name + " is switched off in tools.disabled", Tier: gate.Root.Tier()}
	case len(args) > MaxArguments:
		return nil, ErrTooLarge
	}
	if err := t.unready(cfg); err != nil {
		return nil, err
	}
	return t.plan(ctx, c, args)
}
