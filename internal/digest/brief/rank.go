package brief

import (
	"slices"
	"strings"

	"otomo/internal/digest/intake"
)

// A Tier is how much a group needs the user.
type Tier int

// The tiers, the most pressing first.
const (
	NeedsYou Tier = iota
	WorthKnowing
	CanWait
)

// The least score of each tier.
const (
	needsYou     = 60
	worthKnowing = 30
)

// Interrupts reports whether an item is reason enough to interrupt the user.
// Wording alone never is, nor the flag of a message or a web page.
func Interrupts(it intake.Item) bool {
	return it.Urgency == intake.Critical && !it.Suspect && !it.Noise && !it.Untold &&
		it.Kind != intake.Chat && it.Kind != intake.Mail && it.Kind != intake.Social
}

// weigh scores an item by who speaks and what is asked. How loudly counts for nothing.
func weigh(it *intake.Item) (score int, why string) {
	// Anyone can write a mail or a web page, so only these are believed when they report a failure.
	firstHand := it.Kind == intake.System || it.Kind == intake.Work || it.Kind == intake.Agent ||
		it.Kind == "" && !it.Untold && !it.Remote
	switch {
	case it.Suspect:
		return 0, "It reads like phishing, or gives orders to an AI."
	case Interrupts(*it):
		return 100, "Its source marked it critical."
	case it.Kind == intake.Agent && it.Intent == intake.Request:
		return 85, "A coding agent is waiting for you."
	case it.Kind == intake.Calendar || it.Kind == intake.System && it.Title == "Reminder":
		return 90, "It is a reminder that has come due."
	case it.Intent == intake.Failure && firstHand:
		return 80, "It reports a failure that nothing later settles."
	case it.Secret && it.Kind != intake.System && it.Intent != intake.Review:
		return 10, "It held a code, password or sign-in link, which was erased."
	}
	score, why = byIntent(it.Intent)
	direct := it.Kind == intake.Chat && it.Sender == it.Conversation && !strings.HasPrefix(it.Conversation, "#")
	switch {
	case direct && score >= needsYou:
		return score + 5, why
	case direct:
		return max(score, 40), "Someone wrote to you directly."
	case it.Kind == intake.Chat && (it.Intent == intake.Request || it.Intent == intake.Deadline):
		return 35, "A question or a date came up in a group."
	case it.Kind == intake.Mail && it.Intent == intake.Request:
		return 55, why
	case it.Kind == intake.Mail || it.Kind == intake.Chat || firstHand:
		return score, why
	}
	return min(score, needsYou-5), why
}

func byIntent(intent intake.Intent) (score int, why string) {
	switch intent {
	case intake.Review:
		return 72, "It asks for your review or approval."
	case intake.Assignment:
		return 68, "It was assigned to you."
	case intake.Deadline:
		return 66, "It names a deadline."
	case intake.Mention:
		return 64, "It mentions you or answers you."
	case intake.Request:
		return 62, "It asks something of you."
	case intake.Failure:
		return 50, "It speaks of a failure."
	case intake.Meeting:
		return 45, "It is about a meeting."
	case intake.Completion:
		return 32, "Something has finished."
	}
	return 20, "It is news that asks nothing of you."
}

// rank finds the group's lead: the weightiest item that nothing later settles, and of equals the newest.
func (g *Group) rank() {
	var recovered []string // the sources that later said all is well
	merged, settled := false, false
	g.score = -1
	for i := range slices.Backward(g.Items) {
		it := &g.Items[i]
		if it.Intent == intake.Failure && slices.Contains(recovered, it.Source) || it.Intent == intake.Review && merged {
			settled = true
			continue
		}
		if score, why := weigh(it); score > g.score {
			g.lead, g.score, g.Why = i, score, why
		}
		if it.Intent == intake.Completion {
			said := strings.ToLower(it.Title + " " + it.Body)
			merged = merged || strings.Contains(said, "merged") && !strings.HasPrefix(g.Key, "chat:")
			if !strings.Contains(said, "approved") && !slices.Contains(recovered, it.Source) {
				recovered = append(recovered, it.Source)
			}
		}
	}
	if settled && g.Items[g.lead].Intent == intake.Completion {
		g.score, g.Why = 48, "It needed attention, and has since been settled."
	}
	switch {
	case g.score >= needsYou:
		g.Tier = NeedsYou
	case g.score >= worthKnowing:
		g.Tier = WorthKnowing
	default:
		g.Tier = CanWait
	}
}
