package packs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
)

const (
	// maxReply bounds what one read gives the model, in bytes.
	maxReply = 48 << 10
	maxRows  = 100
	maxDepth = 6
)

// A shape says what of a program's data a model needs. The programs print whole
// API records, most of which is avatars and addresses.
type shape struct {
	// keys are the fields to keep at any depth, with spaces between them.
	keys string
	// longest bounds each string, in characters.
	longest int
	// latest keeps the end of a list that is too long, not its start.
	latest bool
	// skip names a field: a row that has it is left out.
	skip string
	// days says that every time stands for a whole day.
	days bool
}

type reply struct {
	Done string `json:"done,omitempty"`
	Data any    `json:"data,omitempty"`
	Note string `json:"note,omitempty"`
}

// A pruning is one use of a shape.
type pruning struct {
	shape
	keep    []string
	room    int
	leftOut int
}

func (s shape) reply(data json.RawMessage, notice string) reply {
	var whole any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()        // ids do not survive as floats
	_ = decoder.Decode(&whole) // it was part of valid JSON, or is missing
	p := &pruning{shape: s, keep: strings.Fields(s.keys), room: maxReply}
	r := reply{Data: p.value(whole, 0), Note: text.Line(notice, maxLine)}
	if p.leftOut > 0 {
		r.Note = strings.TrimSpace(fmt.Sprintf("%s %d more were left out, for lack of room.", r.Note, p.leftOut))
	}
	return r
}

func (p *pruning) value(v any, depth int) any {
	if depth > maxDepth {
		return nil
	}
	switch v := v.(type) {
	case map[string]any:
		return p.object(v, depth)
	case []any:
		return p.list(v, depth)
	case string:
		// Cut in two, a credential would no longer be known as one.
		v = text.Cut(redact.Credentials(text.Clean(text.Cut(v, 2*p.longest))), max(min(p.longest, p.room/2), 100))
		p.room -= len(v) + len(`"",`)
		return v
	}
	p.room -= len(fmt.Sprint(v, ","))
	return v
}

func (p *pruning) object(whole map[string]any, depth int) map[string]any {
	kept := map[string]any{}
	p.room -= len("{},")
	for _, key := range p.keep {
		if v := whole[key]; !isEmpty(v) && (p.room > 0 || isScalar(v)) {
			if stamp, ok := v.(string); ok && strings.HasSuffix(key, "_at") {
				v = localTime(stamp, p.days || whole["all_day"] == true)
			}
			if v = p.value(v, depth+1); !isEmpty(v) {
				kept[key], p.room = v, p.room-len(key)-len(`"":`)
			}
		}
	}
	return kept
}

func (p *pruning) list(whole []any, depth int) []any {
	rows := slices.DeleteFunc(whole, func(row any) bool {
		fields, _ := row.(map[string]any)
		return !isEmpty(fields[p.skip])
	})
	if p.latest {
		slices.Reverse(rows)
	}
	kept := []any{}
	for i, row := range rows {
		if i == maxRows || p.room <= 0 {
			p.leftOut += len(rows) - i
			break
		}
		kept = append(kept, p.value(row, depth+1))
	}
	if p.latest {
		slices.Reverse(kept)
	}
	return kept
}

func isScalar(v any) bool {
	switch v.(type) {
	case map[string]any, []any:
		return false
	}
	return true
}

func isEmpty(v any) bool {
	switch v := v.(type) {
	case map[string]any:
		return len(v) == 0
	case []any:
		return len(v) == 0
	case string:
		return v == "" || strings.HasPrefix(v, "0001-01-01") // how Go writes no time
	}
	return v == nil || v == false
}

// localTime puts a time on the user's clock, which models get wrong. A whole day
// is stamped midnight UTC, and must not shift.
func localTime(stamp string, allDay bool) string {
	at, err := time.Parse(time.RFC3339, stamp)
	switch {
	case err != nil:
		return stamp
	case allDay:
		return at.UTC().Format("Mon 2006-01-02")
	}
	return at.Local().Format("Mon 2006-01-02 15:04")
}
