package gate

import (
	"context"
	"slices"
	"time"
)

// A Chooser lets the user pick one of some options. The option counts only with
// [Accepted], and [Unreachable] says that nobody saw the question.
type Chooser func(ctx context.Context, question string, options []string) (string, Consent)

// Choose asks the user for a name that a call has left out, within the limits on
// nagging, and only if the action could run at all. It returns "" if nobody can
// be asked. A choice approves nothing: the finished action still passes [Gate.Run].
func (g *Gate) Choose(ctx context.Context, c *Caller, a Action, question string, options []string) (string, error) {
	policy, refusal := g.check(g.raise(c, a))
	if refusal != nil {
		return "", refusal
	} else if c.Chooser == nil || len(options) == 0 {
		return "", nil
	}
	option, consent := "", NotAskedAgain
	if settle, ok := g.reserve(c, a); ok {
		waiting, cancel := context.WithTimeout(ctx, time.Duration(policy.AskTimeoutS)*time.Second)
		defer cancel()
		option, consent = c.Chooser(waiting, question, options)
		switch {
		case ctx.Err() != nil:
			consent = Cancelled
		case waiting.Err() != nil:
			consent = TimedOut
		case consent == Accepted && !slices.Contains(options, option):
			consent = Cancelled
		}
		settle(consent)
	}
	switch consent {
	case Accepted:
		return option, nil
	case Unreachable:
		return "", nil
	}
	refusal = refuse(a, "the user chose nothing, so nothing was done: "+question)
	refusal.Consent = consent
	return "", refusal
}
