package attention

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"otomo/internal/digest/brief"
	"otomo/internal/digest/consult"
	"otomo/internal/digest/episode"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/say"
	"otomo/internal/model"
	"otomo/internal/sys/text"
)

// An Agent is a model at work on one review. Everything that the model reads
// passes through it, so it can say which sources its words may come from.
type Agent struct {
	model  *model.Model
	memory *episode.Store
	now    time.Time
	saw    map[string]bool
}

// NewAgent returns an Agent for a review that happens now.
func NewAgent(m *model.Model, memory *episode.Store, now time.Time) *Agent {
	return &Agent{model: m, memory: memory.ForModel(), now: now, saw: map[string]bool{}}
}

// Name is the model's name.
func (a *Agent) Name() string { return a.model.Name }

// Saw lists the sources whose text the model has read.
func (a *Agent) Saw() []string { return slices.Sorted(maps.Keys(a.saw)) }

func (a *Agent) note(sources ...string) {
	for _, source := range sources {
		a.saw[source] = true
	}
}

// ForModel reports whether a model may read a record. One whose source cannot be
// told might be protected, and one that is suspect may be written to steer it.
func ForModel(r evidence.Record) bool { return !r.Untold && !r.Suspect }

// MayInterrupt reports whether a record is reason enough for an alert.
func MayInterrupt(r evidence.Record, now time.Time) bool {
	const late = 5 * time.Minute
	if away := r.Starts.Sub(now); !r.Starts.IsZero() {
		return -late < away && away <= evidence.Notice
	}
	return !r.Suspect && brief.Interrupts(r.Item)
}

// An exhibit is the evidence as a model sees it: whole groups, the most pressing
// first, under short ids that it can copy.
type exhibit struct {
	shown []shownGroup
	// items are what it sees, under those ids.
	items []intake.Item
	// groups holds the whole group of each id, with what was too old to show.
	groups map[string][]evidence.Record
}

type shownGroup struct {
	Subject string      `json:"subject"`
	Items   []shownItem `json:"items"`
}

type shownItem struct {
	ID           string `json:"id"`
	Source       string `json:"source"`
	Time         string `json:"time"`
	Starts       string `json:"starts,omitempty"`
	Conversation string `json:"conversation,omitempty"`
	Sender       string `json:"sender,omitempty"`
	Title        string `json:"title,omitempty"`
	Body         string `json:"body,omitempty"`
	Held         int    `json:"times_held,omitempty"`
	MayInterrupt bool   `json:"may_interrupt,omitempty"`
}

// room is how many bytes of evidence, or of memory, fit beside the rest of a request.
func (a *Agent) room() int {
	const most = 48 << 10
	if tokens := a.model.ContextTokens(); tokens > 0 {
		return min(tokens, most)
	}
	return most
}

func (a *Agent) exhibit(records []evidence.Record, maxItems int) exhibit {
	const perGroup, maxBody = 20, 600
	records = slices.DeleteFunc(slices.Clone(records), func(r evidence.Record) bool { return !ForModel(r) })
	x, room := exhibit{groups: map[string][]evidence.Record{}}, a.room()
	for _, g := range evidence.Correlate(records) {
		newest := g.Records[max(0, len(g.Records)-min(perGroup, maxItems)):]
		shown := shownGroup{Subject: g.Key}
		for i, r := range newest {
			item := shownItem{
				ID: fmt.Sprint("e", len(x.items)+i+1), Source: r.Name, Time: say.When(r.Time, a.now), Conversation: r.Conversation, Sender: r.Sender,
				Title: r.Title, Body: text.Cut(r.Body, maxBody), Held: max(r.Holds, 0), MayInterrupt: MayInterrupt(r, a.now),
			}
			if !r.Starts.IsZero() {
				item.Starts = say.When(r.Starts, a.now)
			}
			shown.Items = append(shown.Items, item)
		}
		if room -= len(consult.Encode(shown)); len(x.shown) > 0 && (room < 0 || len(x.items)+len(newest) > maxItems) {
			break
		}
		x.shown = append(x.shown, shown)
		for i, r := range newest {
			r.ID = shown.Items[i].ID
			r.Body += "\n" + shown.Items[i].Starts // so that it may be quoted
			x.items, x.groups[r.ID] = append(x.items, r.Item), g.Records
		}
		for _, r := range g.Records {
			a.note(r.Source)
		}
	}
	return x
}

// cited returns the whole groups of some ids, but for the records in taken, to which it adds them.
func (x exhibit) cited(ids []string, taken map[string]bool) (records []evidence.Record, err error) {
	for _, id := range ids {
		if x.groups[id] == nil {
			return nil, fmt.Errorf("there is no evidence %.20q", id)
		}
		for _, r := range x.groups[id] {
			if !taken[r.ID] {
				taken[r.ID], records = true, append(records, r)
			}
		}
	}
	return records, nil
}
