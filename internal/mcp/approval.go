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

// nameField is the one field of the form that asks for a name.
const nameField = "name"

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
	if card.Caller == unnamed { // a lasting grant would go to every other client with no name
		card.Choices = slices.DeleteFunc(slices.Clone(card.Choices), func(c api.Choice) bool { return c == api.Always })
	}
	a.progress.say("Waiting for the user's approval: " + card.Summary)
	choice, err := a.ask(ctx, card)
	if err != nil || choice == api.Dismiss {
		return choice, err
	} else if !slices.Contains(card.Choices, choice) {
		return api.Decline, nil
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
	if failed == nil && seen(answer, asked) {
		return choiceOf(answer), nil
	}
	choice, err := a.server.Desktop.Approve(ctx, card)
	if failed == nil && errors.Is(err, gate.ErrUnreachable) {
		return choiceOf(answer), nil
	}
	return choice, err
}

// choose is the [gate.Chooser] of a client that can show a form.
func (a *asker) choose(ctx context.Context, question string, options []string) (string, gate.Consent) {
	ctx, cancel := within(ctx, a.waiting)
	defer cancel()
	a.progress.say("Waiting for the user: " + question)
	defer a.progress.say(stillWorking)
	asked := time.Now()
	answer, err := a.elicit(ctx, &sdk.ElicitParams{Message: question, RequestedSchema: map[string]any{
		"type": "object", "required": []string{nameField},
		"properties": map[string]any{nameField: map[string]any{"type": "string", "title": "Name", "enum": options}},
	}})
	switch {
	case ctx.Err() != nil:
		return "", gate.Cancelled
	case err != nil || !seen(answer, asked):
		return "", gate.Unreachable
	case answer.Action == "accept":
		name, _ := answer.Content[nameField].(string)
		return name, gate.Accepted
	case answer.Action == "decline":
		return "", gate.Declined
	}
	return "", gate.Cancelled
}

// seen reports whether a person may have given an answer.
func seen(answer *sdk.ElicitResult, asked time.Time) bool {
	return answer != nil && (answer.Action == "accept" || time.Since(asked) >= readingTime)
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

// choiceOf reads an answer. A choice that was not offered counts as a no.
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
