package kit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/gate"
	"otomo/internal/gate/activity"
	"otomo/internal/gate/shell"
	"otomo/internal/kit/clients"
	"otomo/internal/kit/snapshot"
	"otomo/internal/sys/text"
)

// The names under which decisions are logged.
const (
	GuardTool    = "destructive"
	snapshotTool = "snapshot"
	stopTool     = "hard_stop"
	readOnlyTool = "read_only"
)

// before judges a tool call that is about to run.
func (c *call) before(ctx context.Context) {
	var v shell.Verdict
	if c.isShell() {
		v = c.analyse()
	} else if v.Writes = c.editedFiles(c.Dirs.Home); len(v.Writes) > 0 {
		v.Effect, v.Reason = shell.Change, "This tool writes a file."
	} else {
		return
	}
	if c.readOnly() && v.Effect != shell.Read {
		c.block(readOnlyTool, v, "Otomo blocked this, because the session is read-only. "+v.Reason+
			" Use commands that only read, and tell the user what you would change.")
		return
	}
	if c.Config.Kit.HardStop {
		if stop := c.session().Stop; stop != nil && c.tampers(v) {
			c.block(stopTool, v, stop.refusal())
			return
		}
	}
	if c.Config.Kit.Guard && len(v.Losses)+len(v.Risks) > 0 {
		c.guard(ctx, v)
	}
}

// readOnly reports whether the call may only read. A client in its read-only
// mode sees to its own editing tools, which may still write a plan.
func (c *call) readOnly() bool {
	cannotEdit := c.ActiveTools != nil && !slices.Contains(c.ActiveTools, "edit") && !slices.Contains(c.ActiveTools, "write")
	return c.mode() == "read-only" || c.Config.Kit.ReadOnly && c.isShell() && (c.Mode == "plan" || cannotEdit)
}

func (c *call) block(tool string, v shell.Verdict, why string) {
	c.reply.Block = why
	c.log(activity.Entry{Tool: tool, Effect: string(v.Effect), Outcome: activity.Refused})
}

// guard saves what a destructive command reaches, and asks about the rest.
func (c *call) guard(ctx context.Context, v shell.Verdict) {
	saving, cancel := context.WithTimeout(ctx, c.Client.Patience/3)
	defer cancel()
	losses := slices.Concat(v.Losses, v.Risks)
	if len(v.Losses) == 0 {
		v.Reason = v.Risks[0].Reason
	}
	taken, gaps := c.snapshots().Take(saving, losses)
	g, err := c.record(ctx, taken)
	if !c.check(err) {
		taken, gaps = nil, append(gaps, snapshot.Gap{Loss: losses[0], Why: err})
	}
	if len(gaps) > 0 {
		c.ask(ctx, fmt.Sprintf("%s No snapshot can cover it: %s.", gaps[0].Loss.Reason, text.Line(gaps[0].Why.Error(), 300)))
	}
	refused := c.reply.Block != "" && c.reply.Ask == ""
	switch {
	case refused && len(taken) > 0:
		c.discard(ctx, g)
	case len(taken) > 0:
		c.tell(fmt.Sprintf("Otomo: %s A snapshot was taken first. If this loses work that was wanted, tell the user: `otomo undo %s` brings it back.", v.Reason, g.Turn))
		c.log(activity.Entry{Tool: snapshotTool, Turn: g.Turn, Effect: string(v.Effect), Outcome: activity.OK})
		// What runs on in the background may do its harm after the call has ended.
		if !v.Lingers && !c.Input.Background && !c.Input.Async {
			c.await(g)
		}
	case len(gaps) == 0 && len(v.Losses) > 0:
		c.tell("Otomo: " + v.Reason + " Nothing there is unsaved now, so no snapshot was needed.")
		c.log(activity.Entry{Tool: GuardTool, Effect: string(v.Effect), Outcome: activity.OK})
	}
}

// ask puts the command to the user: in the client if it has a prompt, else on the desktop.
func (c *call) ask(ctx context.Context, risk string) {
	wait := time.Duration(c.Config.Policy.AskTimeoutS) * time.Second
	refusal := func(why string) string {
		return "Otomo blocked this command. " + risk + " Not approved: " + why + ". Do not reach the same end another way; the user can run it themselves."
	}
	if c.Client.Name == clients.Claude || c.Client.Hooks == nil && c.CanAsk {
		c.reply.Ask, c.reply.AskMS, c.reply.Block = "Otomo: "+risk, wait.Milliseconds(), refusal("the user did not say yes")
		if c.Client.Name != clients.Claude { // which shows the command by itself
			c.reply.Ask += "\n\nIn " + text.VisibleLine(c.workDir(c.Dirs.Home)) + ":\n" + text.Visible(c.script())
		}
		c.log(activity.Entry{Tool: GuardTool, Effect: string(shell.Destroy), Outcome: activity.Asked})
		return
	}
	// A client's clock stands still for its own dialog, but not for a card.
	deadline, _ := ctx.Deadline()
	wait = min(wait, time.Until(deadline)-time.Second)
	err := c.askDesktop(ctx, api.AgentCommand{Agent: c.Client.Name, Line: c.script(), Reason: risk, WaitMS: wait.Milliseconds()})
	if no, logged := errors.AsType[*api.Error](err); logged {
		why, _, _ := strings.Cut(no.Message, ": Let ")
		c.reply.Block = refusal(why)
	} else if err != nil {
		c.reply.Block = refusal("there is no prompt or desktop to ask on")
		c.log(activity.Entry{Tool: GuardTool, Effect: string(shell.Destroy), Consent: string(gate.Unreachable), Outcome: activity.Refused})
	}
}

// askDesktop starts no daemon: a panel would have started one, and without a panel nobody is there to ask.
func (c *call) askDesktop(ctx context.Context, command api.AgentCommand) error {
	daemon, err := api.Dial(c.Dirs.Socket(), nil)
	if err != nil {
		return err
	}
	defer daemon.Close()
	_, err = api.Hello.CallPromptly(ctx, daemon, api.Greeting{Protocol: api.Protocol, Role: api.Script, Dir: c.workDir(c.Dirs.Home)})
	if err == nil {
		_, err = api.ConfirmCommand.Call(ctx, daemon, command)
	}
	return cmp.Or(ctx.Err(), err)
}

func (c *call) logAnswer() {
	e := activity.Entry{Tool: GuardTool, Effect: string(shell.Destroy), Consent: string(gate.Declined), Outcome: activity.Refused}
	if c.Approved {
		e.Consent, e.Outcome = string(gate.Accepted), activity.OK
	}
	c.log(e)
}
