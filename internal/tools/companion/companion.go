// Package companion holds the tools with which the assistant handles its own
// voice surface, and keeps that surface docked beside an app.
package companion

import (
	"context"
	"errors"
	"fmt"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/gate/undo"
	"otomo/internal/tools"
	"otomo/internal/tools/windows"
)

// Family holds the voice surface's tools, which are offered only during a conversation.
const Family tools.Family = "voice"

// The kinds of undo step.
const (
	undoView = "voice.view"
	undoDock = "voice.dock"
)

var errNoConversation = errors.New("there is no voice conversation")

// A Voice is the conversation whose surface this is.
type Voice interface {
	// State returns the state once its revision is past after, which for zero is at once.
	State(ctx context.Context, after int) (api.VoiceState, error)
	SetView(api.VoiceView) error
	// SetDocked makes the surface a window, or lets it float again.
	SetDocked(bool)
	// EndAfterReply reports whether there is a conversation to end.
	EndAfterReply() bool
}

// Register adds the tools to a box.
func Register(box *tools.Box, desk *windows.Desk, voice Voice) *Companion {
	c := &Companion{desk: desk, voice: voice}
	tool := func(name, description string) tools.Tool {
		return tools.Tool{Name: name, Description: description, Family: Family, Private: true, Ready: func(*config.Config) error {
			_, err := c.conversation(context.Background())
			return err
		}}
	}
	tools.Add(box, tool("voice_view", "Show yourself as the face alone (mini) or with captions (normal)."), c.planView)
	tools.Add(box, tool("voice_dock", "Tile your own voice window beside an app."), c.planDock)
	tools.Add(box, tool("voice_float", "Undock your own voice window."), c.planFloat)
	tools.Add(box, tool("voice_end_conversation", "End this voice conversation after your reply. It closes no app."), c.planEnd)
	undo.Handle(box.Journal, undoView, func(ctx context.Context, _ undo.Request, view api.VoiceView) error {
		return c.revert(ctx, func() error { return voice.SetView(view) })
	})
	undo.Handle(box.Journal, undoDock, func(ctx context.Context, _ undo.Request, address string) error {
		return c.revert(ctx, func() error {
			if address == "" {
				return c.Float(ctx)
			}
			return c.Dock(ctx, address)
		})
	})
	return c
}

func (c *Companion) conversation(ctx context.Context) (api.VoiceState, error) {
	state, err := c.voice.State(ctx, 0)
	if err == nil && (state.Phase == api.VoiceIdle || state.Phase == api.VoiceFailed) {
		err = errNoConversation
	}
	return state, err
}

func (c *Companion) revert(ctx context.Context, do func() error) error {
	if _, err := c.conversation(ctx); err != nil {
		return fmt.Errorf("%w: %w", undo.ErrObsolete, err)
	}
	return do()
}

func step(summary string, run func(context.Context) (*tools.Result, error)) (*tools.Step, error) {
	return &tools.Step{Action: gate.Action{Effect: gate.Reversible, Summary: summary}, Run: run}, nil
}

type viewParams struct {
	View string `json:"view" enum:"mini,normal"`
}

func (c *Companion) planView(_ context.Context, _ *gate.Caller, p viewParams) (*tools.Step, error) {
	return step("Switch to the "+p.View+" view", func(ctx context.Context) (*tools.Result, error) {
		before, err := c.conversation(ctx)
		if err != nil {
			return nil, err
		}
		result := &tools.Result{Data: map[string]any{"view": p.View}}
		if string(before.View) != p.View {
			result.Undo = &undo.Step{Kind: undoView, Summary: "Go back to the " + string(before.View) + " view", Data: before.View}
		}
		return result, c.voice.SetView(api.VoiceView(p.View))
	})
}

type dockParams struct {
	Window string `json:"window,omitempty" desc:"App name or address. Default: active"`
}

func (c *Companion) planDock(ctx context.Context, _ *gate.Caller, p dockParams) (*tools.Step, error) {
	app, err := c.desk.Neighbour(ctx, p.Window)
	if err != nil {
		return nil, err
	}
	return step("Dock beside "+app.Name, func(ctx context.Context) (*tools.Result, error) {
		return c.move(map[string]any{"docked_beside": app.Name}, func() error { return c.dock(ctx, app) })
	})
}

func (c *Companion) planFloat(context.Context, *gate.Caller, struct{}) (*tools.Step, error) {
	return step("Float the voice window", func(ctx context.Context) (*tools.Result, error) {
		return c.move(map[string]any{"floating": true}, func() error { return c.Float(ctx) })
	})
}

// move docks or floats, and returns the way back.
func (c *Companion) move(reply map[string]any, do func() error) (*tools.Result, error) {
	before := c.beside()
	result, err := &tools.Result{Data: reply}, do()
	if c.beside() != before {
		result.Undo = &undo.Step{Kind: undoDock, Summary: "Put the voice window back", Data: before}
	}
	return result, err
}

func (c *Companion) planEnd(context.Context, *gate.Caller, struct{}) (*tools.Step, error) {
	return step("End the conversation", func(context.Context) (*tools.Result, error) {
		if !c.voice.EndAfterReply() {
			return nil, errNoConversation
		}
		return &tools.Result{Data: map[string]any{"ends_after_your_reply": true}}, nil
	})
}
