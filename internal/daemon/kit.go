package daemon

import (
	"context"
	"errors"
	"fmt"
	"time"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/kit"
	agents "otomo/internal/kit/clients"
	"otomo/internal/kit/setup"
	"otomo/internal/kit/snapshot"
	"otomo/internal/store"
	"otomo/internal/sys/ledger"
	"otomo/internal/sys/text"
)

func (d *daemon) kitFeature() feature {
	snapshots := func() snapshot.Store { return kit.Snapshots(d.dirs, d.config.Current().Kit, d.box.Runner) }
	kit.HandleUndo(d.box.Journal, snapshots)
	return feature{
		methods:  func(t methodTable) { handle(t, api.ConfirmCommand, d.confirmCommand) },
		run:      func(context.Context) { snapshots().Expire(time.Now()) },
		settings: kitSettings,
		probes:   d.kitProbes,
	}
}

// confirmCommand only asks. The agent runs the command itself, under its own rules.
func (d *daemon) confirmCommand(ctx context.Context, c *client, command api.AgentCommand) (api.None, error) {
	agent, ok := agents.Find(command.Agent)
	if !ok {
		return api.None{}, fmt.Errorf("there is no coding agent %.40q", command.Agent)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(command.WaitMS)*time.Millisecond)
	defer cancel()
	caller := &gate.Caller{Name: kit.Caller(agent), Outside: true, Turn: store.NewID(), Dir: c.dir(), Approver: approver{cards: &d.cards}}
	action := gate.Action{
		Tool: kit.GuardTool, Effect: gate.RunsAnything, Spellings: []string{command.Line},
		Summary: "Let " + agent.Title + " run a command that cannot be undone, in " + d.box.Guard.Short(c.dir()),
		Reason:  command.Reason, Detail: command.Line, Target: text.Line(command.Line, 500),
	}
	return api.None{}, d.box.Gate.Run(ctx, caller, action, func(bool) (gate.Ending, error) { return gate.Ending{}, nil })
}

// kitProbes has a line for each agent that is installed, has the kit or has ever
// called. A hook can be registered and never run, so only a real call counts.
func (d *daemon) kitProbes(api.Keys) (probes []probe) {
	machine := setup.Machine{Ledger: ledger.New(d.dirs.Data)}
	for _, agent := range agents.All() {
		event, call := kit.LastFired(d.dirs, agent)
		if _, err := d.box.Runner.Find(agent.Name); err != nil && event.IsZero() && !machine.Has(agent) {
			continue
		}
		fix := "run `otomo install kit`, then have " + agent.Title + " run a command"
		if agent.Name == agents.Codex {
			fix = "run `otomo install kit`, approve its hooks with /hooks in Codex, then have it run a command"
		}
		probes = append(probes, probe{agent.Name + " hook", api.Missing, fix, func(context.Context) (string, error) {
			const layout = "2006-01-02 15:04"
			switch {
			case event.IsZero():
				return "", errors.New("it has never fired")
			case call.IsZero():
				return "", fmt.Errorf("last fired %s, but never yet before a tool call", event.Format(layout))
			}
			return fmt.Sprintf("last fired %s; last checked a tool call %s", event.Format(layout), call.Format(layout)), nil
		}})
	}
	return probes
}

func kitSettings(context.Context) []api.Section {
	return []api.Section{{Title: "Coding agents", Rows: []api.Row{
		{Key: "kit.guard", Label: "Guard destructive commands", Help: "Take a snapshot first, or ask where none can cover the loss."},
		{Key: "kit.snapshot_limit_mb", Label: "Largest snapshot, in MiB"},
		{Key: "kit.hard_stop", Label: "Stop when GPG or SSH fails", Help: "The agent asks you, and may not repair or bypass it."},
		{Key: "kit.read_only", Label: "Keep plan mode read-only", Help: "Block shell commands that may change something."},
		{Key: "kit.trim", Label: "Shorten noisy output"},
		{Key: "kit.lint", Label: "Lint after an edit"},
		{Key: "kit.remember", Label: "Remember what agents change"},
		{Key: "kit.recall", Label: "Give agents the project's memory", Options: []string{config.RecallOff, config.RecallOnce, config.RecallEveryTurn}},
	}}}
}
