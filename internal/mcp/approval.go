package mcp

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/api"
	"otomo/internal/gate"
)

// choiceField is the one field of the form. A form with none would be simpler,
// but some clients accept those without showing them.
const choiceField = "allow"

// readingTime is less than anyone needs to read a form. A quicker no is the
// client's own: unattended ones offer forms, and refuse each without showing it.
const readingTime = 500 * time.Millisecond

// An asker is the [gate.Approver] of one call. It asks in the client if that can
// show a form, and else on the desktop.
type asker struct {
	server *Server
	// waiting ends when the client stops waiting, which withdraws the question.
	waiting  context.Context
	progress *progress
	elicit   func(context.Context, *sdk.ElicitParams) (*sdk.ElicitResult, error)
	// granted is set by a yes that outlasts the call.
	granted bool
}

func (a *asker) Approve(ctx context.Context, card api.Card) (api.Choice, error) {
	ctx, cancel := within(ctx, a.waiting)
	defer cancel()
	a.progress.say("Waiting for the user's approval: " + card.Summary)
	choice, err := a.ask(ctx, card)
	if err != nil || !slices.Contains(card.Choices, choice) {
		return choice, err
	}
	if a.server.settings().ReadOnly { // switched on while the question was open
		return api.Dismiss, nil
	}
	a.granted = choice != api.Once
	a.progress.say(stillWorking)
	return choice, nil
}

func (a *asker) ask(ctx context.Context, card api.Card) (api.Choice, error) {
	if a.elicit == nil {
		return a.server.Desktop.Approve(ctx, card)
	}
	asked := time.Now()
	answer, failed := a.elicit(ctx, form(card))
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if failed == nil && (answer != nil && answer.Action == "accept" || time.Since(asked) >= readingTime) {
		return choiceOf(answer), nil
	}
	choice, err := a.server.Desktop.Approve(ctx, card)
	if failed == nil && errors.Is(err, gate.ErrUnreachable) {
		return choiceOf(answer), nil
	}
	return choice, err
}

// hasForms reports whether a client can show a form. One that names no mode can.
func hasForms(client *sdk.ClientCapabilities) bool {
	return client != nil && client.Elicitation != nil && (client.Elicitation.Form != nil || client.Elicitation.URL == nil)
}

// form words a card for a client, with all that the desktop would show.
func form(card api.Card) *sdk.ElicitParams {
	lines := []string{card.Caller + " asks: " + card.Summary}
	for _, part := range [][2]string{{"Target: ", card.Target}, {"Why it needs you: ", card.Reason}, {"\n", card.Detail}} {
		if part[1] != "" {
			lines = append(lines, part[0]+part[1])
		}
	}
	field := map[string]any{"type": "string", "title": "Allow", "enum": append(slices.Clone(card.Choices), api.Decline)}
	if card.Covers != "" {
		field["description"] = "With more than once, it may " + card.Covers
	}
	return &sdk.ElicitParams{
		Message:         strings.Join(lines, "\n"),
		RequestedSchema: map[string]any{"type": "object", "properties": map[string]any{choiceField: field}},
	}
}

// choiceOf reads an answer. The gate takes any choice that it did not offer for a no.
func choiceOf(answer *sdk.ElicitResult) api.Choice {
	switch {
	case answer == nil || answer.Action != "accept" && answer.Action != "decline":
		return api.Dismiss
	case answer.Action == "decline":
		return api.Decline
	case answer.Content[choiceField] == nil:
		return api.Once
	}
	choice, _ := answer.Content[choiceField].(string)
	return api.Choice(choice)
}
