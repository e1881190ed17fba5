package model

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
)

const (
	maxReply = 8 << 20
	maxCalls = 128
)

var errTooLarge = errors.New("the reply was stopped at its limit of 8 MiB or 128 tool calls; ask for less at a time")

// A draft is a reply while it arrives.
type draft struct {
	onText func(string)
	filter thinkFilter
	text   strings.Builder
	calls  []*draftCall
	past   reasoning
	usage  Usage
	// size counts all that the model has written, shown or not. Its growth is
	// what tells progress from a keep-alive.
	size int

	reasoningContent, reasoningText strings.Builder

	ollama bool // The server has named itself so.
	whole  bool // The model has finished, though usage may follow.
	ended  bool // No event will follow.
	cut    bool

	streamed  bool // The current message item came as deltas.
	itemized  bool // Items are announced one by one, not only at the end.
	paragraph bool // The next text starts another message item.
}

type draftCall struct {
	index    int64
	id, name string
	args     strings.Builder
	extra    json.RawMessage
}

func newDraft(source string, onText func(string)) *draft {
	return &draft{onText: onText, past: reasoning{Source: source}}
}

func (d *draft) tooLarge() bool { return d.size > maxReply || len(d.calls) > maxCalls }

func (d *draft) say(s string) {
	if d.size += len(s); !d.tooLarge() {
		d.show(d.filter.write(s))
	}
}

func (d *draft) show(s string) {
	if s == "" {
		return
	}
	if d.paragraph {
		s, d.paragraph = "\n\n"+s, false
	}
	d.text.WriteString(s)
	if d.onText != nil {
		d.onText(s)
	}
}

func (d *draft) think(field *strings.Builder, s string) {
	d.size += len(s)
	field.WriteString(s)
}

func (d *draft) addCall(id, name, args string) *draftCall {
	call := &draftCall{id: id, name: name}
	call.args.WriteString(args)
	d.calls = append(d.calls, call)
	d.size += len(id) + len(name) + len(args)
	return call
}

// reply finishes the draft.
func (d *draft) reply() Reply {
	d.show(d.filter.flush())
	r := Reply{Message: Message{Role: Assistant, Text: d.text.String()}, Usage: d.usage, Cut: d.cut, ollama: d.ollama}
	taken := map[string]bool{"": true}
	d.past.Extras = map[string]json.RawMessage{}
	for _, c := range d.calls {
		call := Call{ID: c.id, Name: c.name, Args: strings.TrimSpace(c.args.String())}
		if call.Name == "" || (d.cut && !json.Valid([]byte(call.Args))) {
			continue
		}
		if call.Args == "" || call.Args == "null" {
			call.Args = "{}"
		}
		if taken[call.ID] {
			call.ID = rand.Text()[:9] // Nine letters and digits suit the strictest provider.
		}
		taken[call.ID] = true
		if c.extra != nil {
			d.past.Extras[call.ID] = c.extra
		}
		r.Calls = append(r.Calls, call)
	}
	if len(r.Calls) > 0 {
		d.past.Content, d.past.Text = d.reasoningContent.String(), d.reasoningText.String()
	}
	if p := d.past; len(p.Items) > 0 || len(p.Extras) > 0 || p.Phase != "" || p.Content != "" || p.Text != "" {
		r.Reasoning, _ = marshal(p) // Its raw parts come from events that were valid JSON.
	}
	return r
}
