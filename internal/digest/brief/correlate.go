package brief

import (
	"cmp"
	"slices"
	"strings"

	"otomo/internal/digest/intake"
	"otomo/internal/sys/phrase"
)

// A Group is the items of one conversation, or about one thing.
type Group struct {
	// Key is the same whenever this subject comes up, and Label names it.
	Key, Label string
	// Items are oldest first.
	Items []intake.Item
	Tier  Tier
	// Why gives the reason for the tier.
	Why string

	lead, score int // the item that matters most, and how much
	last        int // where the newest item stands among all
}

// Subject returns the Key and Label of the group that an item forms by itself.
func Subject(it intake.Item) (key, label string) {
	switch {
	case it.Suspect: // it must not ride on a real conversation or incident
		return "suspect:" + it.Source, "Suspect notifications from " + it.Name
	case it.Conversation != "":
		return "chat:" + it.Source + ":" + nameKey(it.Conversation), it.Conversation
	case len(it.Entities) > 0:
		return it.Entities[0].Key, it.Entities[0].Label
	}
	label, _ = gist(it)
	key = nameKey(label)
	for again := it.Kind == intake.Mail; again; {
		word, rest, _ := strings.Cut(key, " ")
		if again = slices.Contains([]string{"re", "fw", "fwd", "aw", "wg", "sv", "tr"}, word); again {
			key = rest
		}
	}
	return "title:" + it.Source + ":" + key, label
}

// nameKey is [phrase.Key], but tells apart a channel and a person, and names that are all emoji.
func nameKey(name string) string {
	if key := phrase.Key(name); key != "" && name[0] != '#' {
		return key
	}
	return strings.ToLower(name)
}

// Correlate groups items by conversation and by entity, the most pressing
// group first. It leaves out noise and every version of an item but the last.
func Correlate(items []intake.Item) []Group {
	current := latest(items)
	subjects := subjectsOf(current)
	var groups []Group
	index := make(map[string]int, len(current))
	for i, it := range current {
		at, ok := index[subjects[i].Key]
		if !ok {
			at = len(groups)
			index[subjects[i].Key] = at
			groups = append(groups, Group{Key: subjects[i].Key, Label: subjects[i].Label})
		}
		groups[at].Items, groups[at].last = append(groups[at].Items, *it), i
	}
	for i := range groups {
		groups[i].rank()
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(b.score-a.score, b.last-a.last) })
	return groups
}

// latest returns the last version of each item that is not noise, oldest first.
func latest(items []intake.Item) []*intake.Item {
	kept := make([]*intake.Item, 0, len(items))
	seen := make(map[string]bool, len(items))
	for i := range slices.Backward(items) {
		// Noise replaces nothing: a new progress bar must not hide the last failure.
		if it := &items[i]; !it.Noise && (it.ID == "" || !seen[it.ID]) {
			seen[it.ID], kept = true, append(kept, it)
		}
	}
	slices.Reverse(kept)
	slices.SortStableFunc(kept, func(a, b *intake.Item) int { return a.Time.Compare(b.Time) })
	return kept
}

// subjectsOf returns the subject of each item. An item leaves its conversation
// only for an entity that is also spoken of elsewhere. Groups are never chained,
// so a channel that names two pull requests does not make them one.
func subjectsOf(items []*intake.Item) []intake.Entity {
	entities := entitiesOf(items)
	subjects := make([]intake.Entity, len(items))
	home, shared := map[string]string{}, map[string]bool{} // by entity
	for i, it := range items {
		subjects[i].Key, subjects[i].Label = Subject(*it)
		for _, e := range entities[i] {
			if first, ok := home[e.Key]; !ok {
				home[e.Key] = subjects[i].Key
			} else if first != subjects[i].Key {
				shared[e.Key] = true
			}
		}
	}
	// The rest of a conversation follows, if it was about one thing and asks nothing more.
	topic, stays := map[string]intake.Entity{}, map[string]bool{}
	for i, it := range items {
		own := subjects[i].Key
		if at := slices.IndexFunc(entities[i], func(e intake.Entity) bool { return shared[e.Key] }); at >= 0 {
			subjects[i] = entities[i][at]
			if old, ok := topic[own]; ok && old.Key != subjects[i].Key {
				stays[own] = true
			}
			topic[own] = subjects[i]
		} else if score, _ := weigh(it); score >= needsYou || it.Conversation == "" {
			stays[own] = true
		}
	}
	for i, own := range subjects {
		if e, ok := topic[own.Key]; ok && !stays[own.Key] && strings.HasPrefix(own.Key, "chat:") {
			subjects[i] = e
		}
	}
	return subjects
}

// entitiesOf adds what only the other items can tell: which repository a bare
// number is in, and which words are the name of a meeting.
func entitiesOf(items []*intake.Item) [][]intake.Entity {
	inRepo := map[string]intake.Entity{} // by bare key; empty if there are several
	meetings := map[string]intake.Entity{}
	for _, it := range items {
		for _, e := range it.Entities {
			if _, number, ok := strings.Cut(e.Key, "#"); ok && strings.HasPrefix(e.Key, "ref:") && e.Key[4] != '#' {
				if old, ok := inRepo["ref:#"+number]; ok && old.Key != e.Key {
					e = intake.Entity{}
				}
				inRepo["ref:#"+number] = e
			} else if name, ok := strings.CutPrefix(e.Key, "meeting:"); ok && strings.Contains(name, " ") {
				meetings[name] = e // one word, such as "Lunch", would match too much
			}
		}
	}
	var names strings.Builder
	for name := range meetings {
		names.WriteString("[" + name + "]\n" + name + "\n")
	}
	list := phrase.Parse(names.String())
	all := make([][]intake.Entity, len(items))
	for i, it := range items {
		if it.Suspect {
			continue
		}
		for _, e := range it.Entities {
			all[i] = append(all[i], cmp.Or(inRepo[e.Key], e))
		}
		if len(meetings) > 0 && it.Kind != intake.Calendar {
			for _, m := range list.Find(phrase.Split(it.Title + "\n" + it.Body)) {
				all[i] = append(all[i], meetings[m.Tag])
			}
		}
	}
	return all
}
