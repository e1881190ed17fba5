package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"otomo/internal/digest/intake"
	"otomo/internal/sys/text"
)

// entry folds a group into one line and its explanation.
func (g Group) entry() Entry {
	e := cite(g.Items)
	e.Subject, e.Why = g.Key, g.Why
	lead := g.Items[g.lead]
	if lead.Suspect {
		// Its words are not repeated, so that a digest never lends them its voice.
		e.Headline = "Possible phishing in " + lead.Name
		if who := cmp.Or(lead.Sender, lead.Conversation); len(g.Items) > 1 {
			e.Headline += ": " + text.Count(len(g.Items), "notification")
		} else if who != "" {
			e.Headline += ", from “" + text.Cut(who, 40) + "”"
		}
		e.Headline, e.Explanation = text.Line(e.Headline, MaxHeadline), "It presses for money or a sign-in, or gives orders to an AI, so it is not quoted."
		return e
	}
	if n := len(g.Items); n > 3 && g.Tier == CanWait && strings.HasPrefix(g.Key, "chat:") {
		first, _ := split(said(g.Items[0]), MaxExplanation/2-10)
		last, _ := split(said(g.Items[n-1]), MaxExplanation/2-10)
		e.Headline = text.Cut(g.Label, MaxHeadline/2) + ": " + g.size()
		e.Explanation = first + " … " + last
		return e
	}
	headline, detail := gist(lead)
	headline, overflow := split(headline, MaxHeadline)
	var parts []string
	if overflow != "" {
		parts = append(parts, "…"+overflow)
	}
	if detail != "" {
		parts = append(parts, detail)
	}
	if len(g.Items) > 1 {
		// The lead's own detail leaves room for the others.
		if own, _ := split(strings.Join(parts, separator), MaxExplanation/2); own != "" {
			parts = []string{own}
		}
		parts = append(parts, g.others()...)
	}
	e.Headline = headline
	e.Explanation, _ = split(strings.Join(parts, separator), MaxExplanation)
	return e
}

const separator = " · "

// cite returns an entry that rests on items.
func cite(items []intake.Item) Entry {
	const maxSources = 8
	e := Entry{Evidence: make([]string, len(items))}
	for i := range items {
		e.Evidence[i] = items[i].ID
		if len(e.Sources) < maxSources && !slices.Contains(e.Sources, items[i].Name) {
			e.Sources = append(e.Sources, items[i].Name)
		}
	}
	return e
}

// others says what the rest of a group adds: how long a conversation was, and the weightiest other lines.
func (g Group) others() []string {
	const quoted = 2
	lead := g.Items[g.lead]
	leadHeadline, leadDetail := gist(lead)
	scores, order := make([]int, len(g.Items)), make([]int, len(g.Items))
	for i := range g.Items {
		scores[i], _ = weigh(&g.Items[i])
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(scores[b]-scores[a], b-a) })

	var lines []string
	isChat := strings.HasPrefix(g.Key, "chat:")
	for _, i := range order {
		it := g.Items[i]
		// Small talk is counted, not quoted.
		if len(lines) == quoted || len(lines) > 0 && isChat && scores[i] < needsYou {
			break
		}
		line, detail := gist(it)
		switch {
		case line == leadHeadline && detail == leadDetail:
			continue
		case line == leadHeadline:
			line = detail
		case isChat:
			line = said(it)
		case it.Intent == intake.Failure && lead.Intent == intake.Completion:
			line = "Earlier: " + cmp.Or(detail, line)
		}
		if line, _ = split(line, MaxExplanation/2); line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	switch {
	case isChat && len(g.Items) > len(lines)+1:
		return append([]string{g.size()}, lines...)
	case len(lines) == 0:
		return []string{fmt.Sprint(len(g.Items), " times")}
	}
	return lines
}

// said quotes a message within its conversation.
func said(it intake.Item) string {
	if it.Sender == it.Conversation {
		return flat(it.Body)
	}
	return it.Sender + ": " + flat(it.Body)
}

// size says how long a conversation was, and how many took part.
func (g Group) size() string {
	names := map[string]bool{}
	for i := range g.Items {
		names[g.Items[i].Sender] = true
	}
	if len(names) == 1 {
		return text.Count(len(g.Items), "message")
	}
	return fmt.Sprint(len(g.Items), " messages from ", len(names), " people")
}

// gist returns what one item says, in its own words.
func gist(it intake.Item) (headline, detail string) {
	body := flat(it.Body)
	switch {
	case it.Conversation != "":
		who := it.Conversation
		if it.Sender != "" && it.Sender != who {
			who = it.Sender + " in " + who
		}
		return strings.TrimSuffix(who+": "+body, ": "), ""
	case it.Kind == intake.Mail:
		var parts []string
		if it.Sender != "" {
			parts = append(parts, "From "+it.Sender)
		}
		if body != "" {
			parts = append(parts, body)
		}
		if it.Others > 0 {
			parts = append(parts, text.Count(it.Others, "other mail")+" came with it")
		}
		return cmp.Or(it.Title, it.Name), strings.Join(parts, separator)
	case it.Title == "Reminder" && body != "":
		return "Reminder: " + body, ""
	case it.Title == "" || strings.EqualFold(it.Title, it.Name):
		return cmp.Or(body, it.Name), ""
	case body == it.Title:
		return body, ""
	}
	return it.Title, body
}

func flat(s string) string {
	return text.Line(text.Cut(s, 2*(MaxHeadline+MaxExplanation)), MaxHeadline+MaxExplanation)
}

// split cuts s to at most n characters, between words where it can, and returns what is left over.
func split(s string, n int) (head, rest string) {
	if utf8.RuneCountInString(s) <= n {
		return s, ""
	}
	head = strings.TrimSuffix(text.Cut(s, n), "…")
	// Half a number or a link would say something else.
	if i := strings.LastIndexByte(s[:len(head)+1], ' '); i > len(head)/3 {
		head = head[:i]
	}
	return strings.TrimRight(head, " ·") + "…", strings.TrimSpace(s[len(head):])
}
