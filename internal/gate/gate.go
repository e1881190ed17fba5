// Package gate decides whether an action runs. Everything that a model or an
// MCP client asks for passes [Gate.Run], which judges it, asks the user if
// need be, and logs how it ended.
package gate

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"otomo/internal/config"
	"otomo/internal/gate/activity"
	"otomo/internal/gate/paths"
	"otomo/internal/store"
	"otomo/internal/sys/proc"
)

const wholeKeyboard = 1 << 30

// A Gate judges actions under the user's policy.
type Gate struct {
	config *config.File
	db     *store.DB
	log    *activity.Log
	guard  *paths.Guard
	locked func(context.Context) bool

	// Each open card holds one unit of keyboard, and input takes them all, so
	// that no keystroke of ours can land on a card.
	keyboard *semaphore.Weighted

	mu      sync.Mutex
	outside map[string]*refusals // by caller, since theirs outlast a turn
	prompts []time.Time          // recent cards of outside callers
}

// New returns a Gate. locked reports whether the screen is locked.
func New(cfg *config.File, db *store.DB, log *activity.Log, guard *paths.Guard, locked func(context.Context) bool) *Gate {
	return &Gate{
		config: cfg, db: db, log: log, guard: guard, locked: locked,
		keyboard: semaphore.NewWeighted(wholeKeyboard), outside: map[string]*refusals{},
	}
}

// An Ending is what the log keeps of an action that ran.
type Ending struct {
	Failed, TimedOut, Detached bool
	Exit                       *int
}

// Run calls do if the action may run. Otherwise it returns a [*Refusal].
// do learns whether a person saw this very action and said yes.
func (g *Gate) Run(ctx context.Context, c *Caller, a Action, do func(seen bool) (Ending, error)) error {
	start := time.Now()
	a = g.raise(c, a)
	consent, err := g.admit(ctx, c, a)
	var end Ending
	if err == nil && (a.Effect == Input || a.Types) {
		if err = g.takeKeyboard(ctx, a); err == nil {
			defer g.keyboard.Release(wholeKeyboard)
		}
	}
	if err == nil {
		end, err = do(consent == Accepted)
	}
	g.record(start, c, a, consent, end, err)
	return err
}

// takeKeyboard waits until no card is open, and keeps new ones from opening.
func (g *Gate) takeKeyboard(ctx context.Context, a Action) error {
	if err := g.keyboard.Acquire(ctx, wholeKeyboard); err != nil {
		return err
	}
	if g.locked(ctx) {
		g.keyboard.Release(wholeKeyboard)
		refusal := refuse(a, "the screen is locked, and the keys would go to its password prompt")
		refusal.Consent = Locked
		return refusal
	}
	return nil
}

// Reject logs a call that failed before it became an action.
func (g *Gate) Reject(c *Caller, a Action, err error) {
	var consent Consent
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		consent = refusal.Consent
	}
	g.record(time.Now(), c, a, consent, Ending{}, err)
}

func (g *Gate) admit(ctx context.Context, c *Caller, a Action) (Consent, error) {
	policy, refusal := g.check(a)
	switch {
	case refusal != nil:
		return "", refusal
	case a.Effect.Safe():
		return "", nil
	case c.Picked:
		return Accepted, nil
	case allows(policy, a):
		return Allowed, nil
	}
	if granted, err := g.granted(ctx, c, a); err != nil {
		return "", err
	} else if granted {
		return Granted, nil
	}
	if policy.DangerousAutoApprove && a.Effect != Sends {
		return AutoApproved, nil
	}
	if !policy.Ask {
		return "", refuse(a, "this needs approval, and policy.ask is off: "+a.Reason)
	}
	consent, err := g.ask(ctx, c, a, time.Duration(policy.AskTimeoutS)*time.Second)
	if err != nil {
		return consent, err
	}
	// The policy may have been tightened while the card was open.
	if _, refusal := g.check(a); refusal != nil {
		return consent, refusal
	}
	return consent, nil
}

// A Forecast says what would become of an action, without grants or a card.
type Forecast struct {
	Asks    bool
	Refusal *Refusal
}

// Forecast tells how the policy treats an action.
func (g *Gate) Forecast(a Action) Forecast { return g.Forecaster()(a) }

// Forecaster is [Gate.Forecast] for many actions, under the policy as it is now.
func (g *Gate) Forecaster() func(Action) Forecast {
	cfg, err := g.config.Policy()
	return func(a Action) Forecast {
		if err != nil {
			return Forecast{Refusal: refuse(a, err.Error())}
		}
		return forecast(cfg.Policy, a)
	}
}

func forecast(policy config.Policy, a Action) Forecast {
	switch refusal := bar(policy, a); {
	case refusal != nil:
		return Forecast{Refusal: refusal}
	case a.Effect.Safe() || allows(policy, a) || policy.DangerousAutoApprove && a.Effect != Sends:
		return Forecast{}
	case !policy.Ask:
		return Forecast{Refusal: refuse(a, "this needs approval, and policy.ask is off")}
	}
	return Forecast{Asks: true}
}

func (g *Gate) record(start time.Time, c *Caller, a Action, consent Consent, end Ending, err error) {
	e := activity.Entry{
		Time: start, Caller: c.Name, Turn: c.Turn,
		Tool: a.Tool, Route: a.Route, Args: a.Args, Target: a.Target,
		Effect: string(a.Effect), Consent: string(consent), Outcome: activity.OK,
		Exit: end.Exit, Detached: end.Detached, Millis: time.Since(start).Milliseconds(),
	}
	_, refused := errors.AsType[*Refusal](err)
	_, missing := errors.AsType[*proc.MissingError](err)
	switch {
	case refused:
		e.Outcome = activity.Refused
	case missing:
		e.Outcome = activity.NotInstalled
	case errors.Is(err, context.Canceled):
		e.Outcome = activity.Cancelled
	case end.TimedOut:
		e.Outcome = activity.TimedOut
	case err != nil:
		e.Outcome = activity.Error
	case end.Failed:
		e.Outcome = activity.Failed
	}
	g.log.Append(e)
}
