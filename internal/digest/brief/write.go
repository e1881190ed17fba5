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

// careTitle is the last section, for what reads like phishing.
const careTitle = "Treat with care"

// Options shape a digest. The zero value is the general one.
type Options struct {
	// Sections are the titles of the three tiers. With fewer, the last takes
	// the rest; of more, the first two and the last are used.
	Sections []string
	// MaxEntries, if zero, is DefaultEntries or as many as need the user.
	MaxEntries int
	// Counts are the sources whose content may not be shown.
	Counts []Count
}

// Write is the built-in writer. It ranks and quotes, and invents nothing. It
// shows whatever it is given, so privacy rules come first.
func Write(items []intake.Item, o Options) Digest {
	groups := Correlate(items)
	room := min(cmp.Or(max(o.MaxEntries, 0), max(DefaultEntries, inTier(groups, NeedsYou))), MaxEntries, len(groups))
	if len(o.Sections) == 0 {
		o.Sections = []string{"Needs you", "Worth knowing", "Can wait"}
	}
	d := Digest{Title: title(groups), Sections: []Section{}, More: tally(groups[room:]), Counts: sorted(slices.Clone(o.Counts))}
	for _, g := range groups[:room] {
		switch last := len(o.Sections) - 1; {
		case g.Items[0].Suspect:
			d.add(careTitle, g.entry())
		case g.Tier == CanWait:
			d.add(o.Sections[last], g.entry())
		default:
			d.add(o.Sections[min(int(g.Tier), last)], g.entry())
		}
	}
	return d
}

// add appends an entry to the last section, or to a new one if that has another title.
func (d *Digest) add(title string, e Entry) {
	title = text.Line(title, MaxTitle)
	if len(d.Sections) == 0 || d.Sections[len(d.Sections)-1].Title != title {
		d.Sections = append(d.Sections, Section{Title: title})
	}
	last := &d.Sections[len(d.Sections)-1]
	last.Entries = append(last.Entries, e)
}

func inTier(groups []Group, tier Tier) (n int) {
	for _, g := range groups {
		if g.Tier == tier {
			n++
		}
	}
	return n
}

func title(groups []Group) string {
	switch needs, worth := inTier(groups, NeedsYou), inTier(groups, WorthKnowing); {
	case needs == 1:
		return "1 thing needs you"
	case needs > 1:
		return fmt.Sprint(needs, " things need you")
	case worth > 0:
		return "Nothing needs you; " + text.Count(worth, "thing") + " worth knowing"
	}
	return "Nothing needs you"
}

// tally counts the items of groups by source.
func tally(groups []Group) []Count {
	var counts []Count
	index := map[string]int{}
	for _, g := range groups {
		for i := range g.Items {
			it := &g.Items[i]
			if _, ok := index[it.Source]; !ok {
				index[it.Source] = len(counts)
				counts = append(counts, Count{Source: it.Source, Name: it.Name})
			}
			counts[index[it.Source]].N++
		}
	}
	return sorted(counts)
}

func sorted(counts []Count) []Count {
	slices.SortStableFunc(counts, func(a, b Count) int { return b.N - a.N })
	return counts
}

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
		case isChat && it.Sender == it.Conversation:
			line = flat(it.Body)
		case isChat:
			line = it.Sender + ": " + flat(it.Body)
		}
		if line, _ = split(line, MaxExplanation/2); line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	switch {
	case isChat && len(g.Items) > len(lines)+1:
		return append([]string{text.Count(len(g.Items), "message") + g.speakers()}, lines...)
	case len(lines) == 0:
		return []string{fmt.Sprint(len(g.Items), " times")}
	}
	return lines
}

// speakers names who took part in a conversation, if several did.
func (g Group) speakers() string {
	names := map[string]bool{}
	for i := range g.Items {
		names[g.Items[i].Sender] = true
	}
	if len(names) == 1 {
		return ""
	}
	return fmt.Sprint(" from ", len(names), " people")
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
