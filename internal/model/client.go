package model

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"otomo/internal/config"
	"otomo/internal/sys/web"
)

const (
	defaultStall = 2 * time.Minute
	maxErrorBody = 64 << 10
)

// A Client speaks to one provider. It is safe for concurrent use.
type Client struct {
	name     string
	provider config.Provider
	key      string
	stall    time.Duration
}

// New returns a client for the provider that the configuration calls name. It
// does no I/O. The key may be empty. A request fails when the provider stays
// silent for stall, or for two minutes if that is zero.
func New(name string, p config.Provider, key string, stall time.Duration) *Client {
	return &Client{name: name, provider: p, key: strings.TrimSpace(key), stall: cmp.Or(stall, defaultStall)}
}

// A dialect is one of the two wire formats.
type dialect struct {
	path string
	// encode returns the request's body as a value for encoding/json.
	encode func(Request, encoding) any
	// decode adds one event to the draft.
	decode func(*draft, []byte) error
	// endsWithDone says that [DONE] may be the only sign that the model finished.
	endsWithDone bool
}

func dialectOf(api string) dialect {
	if api == config.Responses {
		return dialect{path: "responses", encode: encodeResponses, decode: decodeResponses}
	}
	return dialect{path: "chat/completions", encode: encodeChat, decode: decodeChat, endsWithDone: true}
}

// Stream asks for a reply. With an error, the Reply holds the text so far and
// no calls. The error is ctx's own if ctx ended, and otherwise an [*Error].
//
// A model that takes no images is told where one was left out, unless that is
// in the user's newest message: then the provider's refusal is the error.
func (c *Client) Stream(ctx context.Context, req Request, obs Observer) (Reply, error) {
	api := dialectOf(c.provider.API)
	enc := encoding{source: c.name + "/" + req.Model}
	for retries := 0; ; {
		body, err := marshal(api.encode(req, enc))
		if err != nil {
			return Reply{Message: Message{Role: Assistant}}, c.explain(err)
		}
		d := newDraft(enc.source, obs.Text)
		if err = c.attempt(ctx, api, body, d); err == nil {
			return d.reply(), nil
		}
		partial := Reply{Message: Message{Role: Assistant, Text: d.text.String()}}
		if ctx.Err() != nil {
			return partial, ctx.Err()
		}
		failure := c.explain(err)
		if partial.Text != "" {
			return partial, failure
		}
		if failure.refusesExtras() && !enc.plain {
			enc.plain = true
			continue
		}
		if failure.refusesImages() {
			if messages, ok := withoutImages(req.Messages); ok {
				req.Messages = messages
				continue
			}
		}
		if err := pause(ctx, failure, retries, obs.Retry); err != nil {
			return partial, err
		}
		retries++
	}
}

// send returns a successful response, whose body the caller closes.
func (c *Client) send(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	address, err := url.JoinPath(c.provider.BaseURL, path)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "Otomo")
	req.Header.Set("Accept", "application/json")
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if c.key != "" {
		req.Header.Set("Authorization", "Bearer "+c.key)
	}
	res, err := web.Client().Do(req)
	if err != nil || res.StatusCode < http.StatusMultipleChoices {
		return res, err
	}
	defer res.Body.Close()
	said, _ := io.ReadAll(io.LimitReader(res.Body, maxErrorBody)) // The status says enough without it.
	failure := parseError(res.StatusCode, said)
	failure.wait, failure.told = retryAfter(res.Header, time.Now())
	if res.Header.Get("X-Should-Retry") == "false" {
		failure.transient = false
	}
	return nil, failure
}

// Warm pays the one-off cost of building the encoders, so that the first
// question does not. It does no I/O.
func Warm() {
	req := Request{Tools: []ToolSpec{{}}, Messages: []Message{{Role: User, Images: []Image{{}}}, {Role: Assistant, Calls: []Call{{}}}, {Role: Tool}}}
	for _, api := range []string{config.ChatCompletions, config.Responses} {
		if _, err := marshal(dialectOf(api).encode(req, encoding{})); err != nil {
			panic(err)
		}
	}
}
