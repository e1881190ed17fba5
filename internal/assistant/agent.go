package assistant

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"otomo/internal/gate"
	"otomo/internal/model"
	"otomo/internal/store"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
	"otomo/internal/tools/skills"
)

//go:embed agent.md
var agentInstructions string

const maxAgentRounds = 40

// turnKey carries the turn to the agent tool, in the context of its call.
type turnKey struct{}

type agentParams struct {
	Name string `json:"name"`
	Task string `json:"task" desc:"All that it needs: it sees nothing else"`
}

// RegisterAgents adds the tool with which a turn hands a task to a named agent.
func RegisterAgents(box *tools.Box, library *skills.Library) {
	tools.Add(box, tools.Tool{
		Name:        skills.AgentTool,
		Description: "Give a task to a named agent, and get its report.",
		Family:      tools.Core,
		Private:     true,
		Catalogue:   library.Agents,
	}, func(ctx context.Context, c *gate.Caller, p agentParams) (*tools.Step, error) {
		t, inTurn := ctx.Value(turnKey{}).(*turn)
		if !inTurn {
			return nil, errors.New("a named agent works only for the assistant; name it in `otomo ask`")
		} else if strings.TrimSpace(p.Task) == "" {
			return nil, errors.New("the task is empty")
		}
		agent, err := library.Agent(c, p.Name)
		if err != nil {
			return nil, err
		}
		action := gate.Action{Effect: gate.Read, Summary: "Ask the agent " + agent.Name, Target: agent.Name}
		return &tools.Step{Action: action, Run: func(ctx context.Context) (*tools.Result, error) {
			report, err := (&errand{turn: t, agent: agent}).run(ctx, p.Task)
			if err != nil {
				return nil, fmt.Errorf("the agent %s did not finish: %w", agent.Name, err)
			}
			// It may be retelling outside text.
			return &tools.Result{Data: map[string]string{"report": report}, Outside: c.Exposed.Load()}, nil
		}}, nil
	})
}

// An errand is one task of a named agent. Its calls are made as the turn's own
// caller, so it shares the turn's grants, refusals, exposure and undo.
type errand struct {
	turn  *turn
	agent skills.Agent

	repeats repeats
}

func (e *errand) run(ctx context.Context, task string) (string, error) {
	t := e.turn
	m, err := e.open(ctx)
	if err != nil {
		return "", err
	}
	if m != t.model {
		// Two models now read the replies, so leave to read something that was given to one does not hold.
		t.caller.Model = ""
		defer func() { t.caller.Model = t.model.Name }()
	}
	if e.agent.FromProject {
		t.caller.Exposed.Store(true)
	}
	allowed, err := e.tools(ctx)
	if err != nil {
		return "", err
	}
	request := model.Request{
		Model: m.ID, Instructions: e.agent.Instructions + "\n\n" + agentInstructions + t.catalogues(allowed),
		Messages: []model.Message{{Role: model.User, Text: task + situation(t.caller.Dir, "")}},
	}
	for _, tool := range allowed {
		request.Tools = append(request.Tools, specOf(tool))
	}
	for range maxAgentRounds {
		reply, err := m.Stream(ctx, request, model.Observer{Retry: t.retrying})
		t.count(reply.Usage)
		switch {
		case err != nil:
			return "", err
		case len(reply.Calls) == 0 && strings.TrimSpace(reply.Text) == "":
			return "", fmt.Errorf("%s gave an empty answer", m.Name)
		case len(reply.Calls) == 0 && reply.Cut:
			return reply.Text + "\n[cut short]", nil
		case len(reply.Calls) == 0:
			return reply.Text, nil
		}
		reply.Role = model.Assistant
		request.Messages = append(request.Messages, reply.Message)
		for _, call := range reply.Calls {
			if err := errors.Join(ctx.Err(), e.repeats.check(call)); err != nil {
				return "", err
			}
			request.Messages = append(request.Messages, t.result(call, e.call(ctx, allowed, call)))
		}
	}
	return "", fmt.Errorf("it was stopped after %d rounds of tool calls", maxAgentRounds)
}

// open returns the agent's model. The task may retell anything in the conversation.
func (e *errand) open(ctx context.Context) (*model.Model, error) {
	t, name := e.turn, e.agent.Model
	if name == "" || name == t.model.Name {
		return t.model, nil
	}
	if t.Vet != nil {
		turns, err := t.History.Turns(ctx, t.conv.id)
		if err == nil {
			err = t.Vet(ctx, name, turns)
		}
		if err != nil {
			return nil, err
		}
	}
	return t.Providers.Open(ctx, name, t.caller.Keys)
}

// tools returns those of the turn's tools that the agent's file lists.
func (e *errand) tools(ctx context.Context) ([]*tools.Tool, error) {
	t := e.turn
	candidates := t.offered()
	for _, name := range e.agent.Tools {
		if err := t.unshelve(ctx, name); err != nil {
			return nil, err
		}
	}
	for _, label := range t.Box.Labels() {
		candidates = append(candidates, t.Box.Known(label.Family)...)
	}
	return slices.DeleteFunc(candidates, func(tool *tools.Tool) bool {
		return !slices.Contains(e.agent.Tools, tool.Name) && !slices.Contains(e.agent.Tools, string(tool.Family))
	}), nil
}

func (e *errand) call(ctx context.Context, allowed []*tools.Tool, call model.Call) (reply *tools.Reply) {
	t := e.turn
	// Its model numbers its calls with no regard to the turn's.
	step := model.Call{ID: store.NewID(), Name: call.Name, Args: call.Args}
	by := e.agent.Name + ": "
	if slices.ContainsFunc(allowed, func(tool *tools.Tool) bool { return tool.Name == call.Name }) {
		reply = t.callAs(ctx, by, step)
	} else {
		refusal := &gate.Refusal{Message: fmt.Sprintf("%.64s is not among the tools of the agent %s", call.Name, e.agent.Name), Tier: gate.Root.Tier()}
		t.Box.Gate.Reject(t.caller, gate.Action{Tool: call.Name, Target: "as the agent " + e.agent.Name}, refusal)
		reply = &tools.Reply{Summary: by + "call a tool that it was not given", Problem: text.Line(refusal.Message, 200), Refusal: refusal}
		reply.JSON, _ = json.Marshal(refusal) // of strings only
		t.ended(step, reply)
	}
	t.answer.Steps = append(t.answer.Steps, reply.Step(step.ID, call.Name))
	e.repeats.note(call, reply)
	return reply
}
