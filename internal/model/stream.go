package model

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"
)

const (
	// maxStream leaves room for a framing of some hundred bytes to each token.
	maxStream = 128 << 20
	// keepAlives is how many stall times a server may fill with signs of life,
	// as one does while a model thinks.
	keepAlives = 5
	// usageWait and closeWait bound the wait for the tail of a whole reply.
	usageWait = 5 * time.Second
	closeWait = 50 * time.Millisecond

	byteOrderMark = "\ufeff"
)

// attempt makes one request, and reads its events into d.
func (c *Client) attempt(ctx context.Context, api dialect, body []byte, d *draft) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(c.stall, func() { cancel(stalled("nothing", c.stall)) })
	defer silence.Stop()
	patience := keepAlives * c.stall
	progress := time.AfterFunc(patience, func() { cancel(stalled("only keep-alives", patience)) })
	defer progress.Stop()

	res, err := c.send(ctx, http.MethodPost, api.path, body)
	if err != nil {
		return causeOr(ctx, err)
	}
	defer res.Body.Close()
	silence.Reset(c.stall)
	wire := &meter{r: res.Body, onRead: func() { silence.Reset(c.stall) }}
	events := newDecoder(wire)
	deadline := time.Now().Add(patience)
	for !d.ended && ctx.Err() == nil && events.Next() {
		wire.sawEvent = true
		size, whole := d.size, d.whole
		// A slow observer is not a silent server.
		silence.Stop()
		progress.Stop()
		if err := d.add(api, events.Event(), wire.err != nil && wire.midLine); err != nil {
			if whole && !d.tooLarge() {
				break // Only the usage is lost.
			}
			return causeOr(ctx, err)
		}
		switch {
		case d.whole && !whole:
			deadline = time.Now().Add(usageWait)
		case !d.whole && d.size > size:
			deadline = time.Now().Add(patience)
		}
		silence.Reset(c.stall)
		progress.Reset(time.Until(deadline))
	}
	if !d.whole {
		return causeOr(ctx, wire.unfinished(events.Err()))
	}
	// Only a body that was read to its end leaves the connection for the next round.
	silence.Reset(closeWait)
	_, _ = io.CopyN(io.Discard, res.Body, maxErrorBody)
	return nil
}

// add takes in one event. torn says that the stream ended inside a line.
func (d *draft) add(api dialect, event ssestream.Event, torn bool) error {
	data := bytes.TrimSpace(event.Data)
	switch {
	case len(data) == 0 || event.Type == "ping":
		return nil
	case string(data) == "[DONE]":
		d.whole, d.ended = d.whole || (api.endsWithDone && d.size > 0), true
		return nil
	case event.Type == "error":
		return parseError(0, data)
	case !json.Valid(data):
		if torn {
			return dropped()
		}
		return unreadable(data)
	case reportsError(data):
		return parseError(0, data)
	}
	if err := api.decode(d, data); err != nil {
		return err
	}
	if d.tooLarge() {
		return errTooLarge
	}
	return nil
}

func reportsError(event []byte) bool {
	fields := gjson.GetManyBytes(event, "error", "type", "object")
	return fields[0].IsObject() || fields[0].Str != "" || fields[1].Str == "error" || fields[2].Str == "error"
}

// newDecoder reads server-sent events, also after a byte order mark, and with
// no blank line after the last one.
func newDecoder(r io.Reader) ssestream.Decoder {
	buffered := bufio.NewReader(r)
	if start, _ := buffered.Peek(len(byteOrderMark)); string(start) == byteOrderMark {
		_, _ = buffered.Discard(len(byteOrderMark))
	}
	return ssestream.NewDecoder(&http.Response{Body: io.NopCloser(io.MultiReader(buffered, strings.NewReader("\n\n")))})
}

// A meter watches a response's body go by.
type meter struct {
	r      io.Reader
	onRead func()
	total  int
	err    error
	// head is the start of the body, kept in case it turns out to be no stream.
	head     []byte
	sawEvent bool
	midLine  bool
}

func (m *meter) Read(p []byte) (n int, err error) {
	if m.total > maxStream {
		m.err = errTooLarge
	}
	if m.err != nil {
		return 0, m.err
	}
	n, m.err = m.r.Read(p)
	m.total += n
	if n > 0 {
		m.midLine = p[n-1] != '\n'
	}
	m.onRead()
	if !m.sawEvent && len(m.head) < maxErrorBody {
		m.head = append(m.head, p[:n]...)
	}
	return n, nil
}

// unfinished says why a stream ended before the reply did.
func (m *meter) unfinished(err error) error {
	head := bytes.TrimSpace(m.head)
	switch {
	case errors.Is(err, errTooLarge) || errors.Is(err, bufio.ErrTooLong):
		return errTooLarge
	case m.sawEvent || err != nil || beginsStream(head):
		return dropped()
	case json.Valid(head) && reportsError(head):
		return parseError(0, head)
	}
	return &Error{Message: "the answer is not an event stream: " + words(head), checkURL: true}
}

// beginsStream reports whether head could be the start of an event stream.
func beginsStream(head []byte) bool {
	field, _, _ := strings.Cut(string(head), ":")
	return slices.ContainsFunc([]string{"data", "event", "id", "retry"}, func(known string) bool { return strings.HasPrefix(known, field) })
}

func stalled(what string, d time.Duration) error {
	return &Error{Message: fmt.Sprintf("the reply stalled: %s came for %s; try again, or raise assistant.stall_timeout_s for a slow model", what, d)}
}

func dropped() *Error {
	return &Error{Message: "the connection ended before the reply was finished", transient: true}
}

func unreadable(event []byte) error {
	return &Error{Message: "the reply holds an event that cannot be read: " + string(event[:min(len(event), maxErrorBody)])}
}

// causeOr prefers the reason that ctx ended to the error that came of it.
func causeOr(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	return err
}
