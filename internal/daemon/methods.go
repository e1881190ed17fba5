package daemon

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"

	"otomo"
	"otomo/internal/api"
	"otomo/internal/gate"
	"otomo/internal/store"
	"otomo/internal/tools"
)

// The callers that are no model: what the user picked, and `otomo tool call`.
const (
	userCaller = "you"
	cliCaller  = "otomo tool"
)

func (d *daemon) coreMethods(t methodTable) {
	handle(t, api.Hello, d.hello)
	handle(t, api.GetStatus, d.status)
	handleGet(t, api.Stop, func(context.Context) (api.None, error) {
		d.stop(errStopped)
		return api.None{}, nil
	})
	handle(t, api.Doctor, d.doctor)

	handle(t, api.Cancel, func(_ context.Context, c *client, _ api.None) (api.None, error) {
		d.clients.cancel(c)
		return api.None{}, nil
	})

	handle(t, api.ListTools, d.listTools)
	handle(t, api.CallTool, d.callTool)
	handle(t, api.TypeCommand, d.typeCommand)
	handle(t, api.AnswerCard, d.cards.answer)
	handleGet(t, api.ListGrants, d.box.Gate.Grants)
	handlePlain(t, api.RevokeGrant, func(ctx context.Context, n api.Numbers) (_ api.None, err error) {
		for _, id := range n.IDs {
			err = errors.Join(err, d.box.Gate.Revoke(ctx, id))
		}
		return api.None{}, err
	})
	handlePlain(t, api.ListUndo, func(ctx context.Context, q api.Query) ([]api.UndoTurn, error) {
		return d.box.Journal.Turns(ctx, "", cmp.Or(q.Limit, 50))
	})
}

func (d *daemon) status(context.Context, *client, api.None) (api.Status, error) {
	return api.Status{
		Serving: true, Version: otomo.Version(), PID: os.Getpid(), Started: d.started, Model: d.config.Current().Model,
		Working: d.clients.working(), Waiting: d.cards.waiting(), Goroutines: runtime.NumGoroutine(), ConfigProblem: d.configProblem(),
	}, nil
}

func (d *daemon) listTools(context.Context, *client, api.None) (list []api.Tool, _ error) {
	for _, t := range d.box.Offered(false) {
		list = append(list, describeTool(t))
	}
	return list, nil
}

func describeTool(t *tools.Tool) api.Tool {
	return api.Tool{Name: t.Name, Description: t.Description, ReadOnly: t.Hints&tools.ReadOnly != 0, Parameters: t.Schema().JSON()}
}

func (d *daemon) callTool(ctx context.Context, c *client, call api.ToolCall) (api.ToolReply, error) {
	ctx, end := d.clients.begin(ctx, c)
	defer end()
	caller := &gate.Caller{Name: cliCaller, Turn: store.NewID(), Dir: c.dir(), Keys: call.Keys.Keys, Approver: d.cards.approverFor(c)}
	if call.Picked {
		caller.Name, caller.Picked = userCaller, true
	}
	reply := d.box.Call(ctx, caller, call.Name, call.Args, func(summary string) {
		c.emit(api.Event{Type: api.StepStarted, Step: &api.Step{ID: caller.Turn, Tool: call.Name, Summary: summary}})
	})
	return api.ToolReply{Step: reply.Step(caller.Turn, call.Name), Result: reply.JSON, PNG: reply.PNG}, nil
}
