package assistant

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"otomo/internal/model"
)

//go:embed summary.md
var summaryInstructions string

const (
	// assumedContext stands in for a context size that is not known.
	// A smaller model says so by refusing a request, and that compacts too.
	assumedContext = 128_000
	// Below ampleContext, the instructions and tools leave little room.
	ampleContext  = 16_000
	bytesPerToken = 3
	// fixedBytes is about what the instructions and tools take.
	fixedBytes = 8 << 10
	// shortest is the size below which nothing is shortened further.
	shortest = 1 << 10
)

// room is how many bytes of messages fit, with a fifth of the context left for the reply.
func (t *turn) room() int {
	return max(cmp.Or(t.model.ContextTokens(), assumedContext)*bytesPerToken*4/5-fixedBytes, 4*shortest)
}

func sizeOf(messages []*message) (n int) {
	for _, m := range messages {
		n += m.size()
	}
	return n
}

// fit makes room before a request, since some servers cut a long one without a word.
// On a mere assumption, nothing of this turn is left out.
func (t *turn) fit(ctx context.Context) error {
	crowded := func() bool { return sizeOf(t.conv.messages) > t.room() }
	if t.conv.question > 0 && crowded() {
		if _, err := t.compact(ctx); err != nil {
			return err
		}
	}
	if t.model.ContextTokens() > 0 && crowded() {
		t.shortenLongest(t.room())
	}
	return nil
}

// compact makes the next request smaller, and reports whether it could. Earlier
// turns become a summary; when none is left, this turn's longest parts are cut.
func (t *turn) compact(ctx context.Context) (bool, error) {
	c := t.conv
	if c.question == 0 {
		return t.shortenLongest(sizeOf(c.messages) - 1), nil
	}
	// The latest turns stay word for word, as far as they fit in a quarter of the whole.
	end, kept, allowed := c.question, 0, min(sizeOf(c.messages), t.room())/4
	for i := c.question - 1; i > 0 && kept+c.messages[i].size() <= allowed; i-- {
		if kept += c.messages[i].size(); c.messages[i].Role == model.User {
			end = i
		}
	}
	t.notice("Summarising the earlier conversation, to make room")
	summary, err := t.summarise(ctx, c.summary, c.messages[:end])
	if err != nil {
		return false, fmt.Errorf("summarising the conversation: %w", err)
	}
	if err := c.store.Summarise(ctx, c.id, summary, c.messages[end].id-1); err != nil {
		return false, err
	}
	c.summary, c.messages, c.question = summary, c.messages[end:], c.question-end
	return true, nil
}

// summarise folds messages into a summary, in as many pieces as the model needs.
func (t *turn) summarise(ctx context.Context, summary string, messages []*message) (string, error) {
	var b strings.Builder
	for _, m := range messages {
		if m.Role == model.Tool {
			fmt.Fprintf(&b, "result: %s\n", shorten(m.Text, shortest))
			continue
		}
		fmt.Fprintf(&b, "%s: %s\n", m.Role, m.wire().Text)
		for _, call := range m.Calls {
			fmt.Fprintf(&b, "call: %s %s\n", call.Name, shorten(call.Args, shortest))
		}
	}
	for rest, size := b.String(), t.room(); rest != ""; {
		piece := rest[:min(size, len(rest))]
		prompt := fence("conversation", strings.ToValidUTF8(piece, ""))
		if summary != "" {
			prompt = fence("summary_so_far", summary) + "\n" + prompt
		}
		reply, err := t.model.Stream(ctx, model.Request{
			Model: t.model.ID, Instructions: summaryInstructions, Messages: []model.Message{{Role: model.User, Text: prompt}},
		}, model.Observer{Retry: t.retrying})
		t.count(reply.Usage)
		switch {
		case errors.Is(err, model.ErrContextFull) && len(piece) > shortest:
			size = len(piece) / 2
		case err != nil:
			return "", err
		case strings.TrimSpace(reply.Text) == "":
			return "", errors.New("the model gave an empty summary")
		default:
			summary, rest = shorten(reply.Text, 4*shortest), rest[len(piece):]
		}
	}
	return summary, nil
}

// shortenLongest halves the longest results and attachments until the messages fit
// in room, and reports whether it cut any. What is saved stays whole.
func (t *turn) shortenLongest(room int) bool {
	var parts []*string
	for _, m := range t.conv.messages {
		if parts = append(parts, &m.attachment); m.Role == model.Tool || m.piped {
			parts = append(parts, &m.Text)
		}
	}
	longest := len(*slices.MaxFunc(parts, func(a, b *string) int { return len(*a) - len(*b) }))
	limit := longest
	for limit >= shortest && sizeOf(t.conv.messages) > room {
		limit /= 2
		for _, part := range parts {
			*part = shorten(*part, limit)
		}
	}
	if limit == longest {
		return false
	}
	t.notice(fmt.Sprintf("That is too much for %s, so the middle of anything over %d KB is left out", t.model.Name, limit/1000+1))
	return true
}

// shorten keeps the head and tail of a text that is longer than n bytes.
func shorten(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return strings.ToValidUTF8(s[:n/2]+"\n[the middle is left out, for lack of room]\n"+s[len(s)-n/2:], "")
}
