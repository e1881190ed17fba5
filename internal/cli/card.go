package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/cli/term"
)

// An openCard is a card that is waiting for the keyboard.
type openCard struct {
	id       string
	withdraw context.CancelFunc
	read     chan struct{} // closed once the keyboard is free again
}

// answers are the ways to say yes: what to type, in short or in full, and how it is offered.
var answers = []struct {
	choice api.Choice
	typed  []string
	label  string
}{
	{api.Once, []string{"y", "yes", "once"}, "[y] once"},
	{api.ThisTurn, []string{"t", "turn"}, "[t] this turn"},
	{api.ThisConversation, []string{"c", "conversation"}, "[c] this conversation"},
	{api.Always, []string{"a", "always"}, "[a] always"},
}

func (c *console) openCard(ctx context.Context, card api.Card) {
	c.breakLine()
	fmt.Fprint(os.Stderr, drawCard(c.paint, card))
	asking, withdraw := context.WithCancel(ctx)
	open := &openCard{id: card.ID, withdraw: withdraw, read: make(chan struct{})}
	c.card = open
	go func() {
		choice := decide(asking, c.keyboard, card)
		close(open.read)
		// If the card closed meanwhile, the step's end says why.
		_, _ = api.AnswerCard.Call(asking, c.Client, api.CardAnswer{ID: card.ID, Choice: choice})
	}()
}

func (c *console) closeCard() {
	if c.card != nil {
		c.card.withdraw()
		<-c.card.read
		c.card = nil
	}
}

func decide(ctx context.Context, keyboard *term.Keyboard, card api.Card) api.Choice {
	offers := []string{"Allow?"}
	for _, a := range answers {
		if slices.Contains(card.Choices, a.choice) {
			offers = append(offers, a.label)
		}
	}
	for {
		typed, err := keyboard.Decide(ctx, strings.Join(offers, "  ")+"  [N] no: ")
		if err != nil {
			return api.Dismiss
		}
		if typed == "" || typed == "n" || typed == "no" {
			return api.Decline
		}
		for _, a := range answers {
			if slices.Contains(a.typed, typed) && slices.Contains(card.Choices, a.choice) {
				return a.choice
			}
		}
	}
}

// drawCard puts the detail first, so that however long it is, who asks and for
// what stays on screen, and behind a bar, so that no line of it can pose as ours.
func drawCard(paint term.Painter, card api.Card) string {
	var b strings.Builder
	bar := paint.Paint(term.Yellow, "│ ")
	lines := 0
	for line := range strings.Lines(card.Detail) {
		line, style := strings.TrimSuffix(line, "\n"), term.Cyan
		if card.IsDiff {
			style = diffStyle(line)
		}
		b.WriteString(bar + "  " + paint.Paint(style, line) + "\n")
		lines++
	}
	fmt.Fprintf(&b, "%s%s asks: %s\n", bar, card.Caller, paint.Paint(term.Bold, card.Summary))
	var facts [][2]string
	if lines > 15 {
		facts = append(facts, [2]string{"Above", fmt.Sprintf("%d lines; scroll up to read them all", lines)})
	}
	if !strings.Contains(card.Summary, card.Target) {
		facts = append(facts, [2]string{"Target", card.Target})
	}
	for _, fact := range append(facts, [2]string{"Why ask", card.Reason}, [2]string{"A grant lets it", card.Covers}) {
		if fact[1] != "" {
			b.WriteString(bar + paint.Paint(term.Dim, fact[0]+": ") + fact[1] + "\n")
		}
	}
	return b.String()
}

func diffStyle(line string) term.Style {
	switch {
	case strings.HasPrefix(line, "+"):
		return term.Green
	case strings.HasPrefix(line, "-"):
		return term.Red
	}
	return term.Dim
}
