package assistant

import (
	"context"
	"strings"
	"sync"
	"time"

	"otomo/internal/assistant/history"
	"otomo/internal/model"
	"otomo/internal/sys/await"
)

// A draft keeps an answer on disk while it streams, off the path that shows it.
type draft struct {
	conv  *conversation
	grown await.Signal
	done  chan struct{}
	saver sync.WaitGroup
	id    int64 // the saver's, until it has ended

	mu   sync.Mutex
	text strings.Builder
}

func (c *conversation) newDraft(ctx context.Context) *draft {
	d := &draft{conv: c, grown: await.NewSignal(), done: make(chan struct{})}
	d.saver.Go(func() {
		for {
			select {
			case <-d.grown:
			case <-d.done:
				return
			}
			d.mu.Lock()
			text := d.text.String()
			d.mu.Unlock()
			// A failure here shows when the whole answer is saved.
			_ = d.save(ctx, &history.Message{Role: history.Assistant, Turn: c.turn, Text: text, Partial: true})
			// Each save rewrites the answer, so a longer one is saved less often.
			select {
			case <-time.After(10*time.Millisecond + time.Duration(len(text))*5*time.Microsecond):
			case <-d.done:
				return
			}
		}
	})
	return d
}

func (d *draft) write(piece string) {
	d.mu.Lock()
	d.text.WriteString(piece)
	d.mu.Unlock()
	d.grown.Raise()
}

// finish saves the reply as it ended, and adds it to the conversation.
func (d *draft) finish(ctx context.Context, reply model.Message, cutShort bool) error {
	close(d.done)
	d.saver.Wait()
	if reply.Text == "" && len(reply.Calls) == 0 {
		return nil
	}
	reply.Role = model.Assistant
	m := &message{Message: reply}
	row := d.conv.row(m)
	row.Partial = cutShort
	err := d.save(ctx, row)
	m.id, d.conv.messages = d.id, append(d.conv.messages, m)
	return err
}

func (d *draft) save(ctx context.Context, row *history.Message) error {
	if row.ID = d.id; d.id != 0 {
		return d.conv.store.Update(ctx, row)
	}
	err := d.conv.store.Append(ctx, d.conv.id, row)
	if err == nil {
		d.id = row.ID
	}
	return err
}
