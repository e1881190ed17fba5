package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/option"

	"otomo/internal/config"
	"otomo/internal/model/signin"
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
	// accounts is set if the key is a sign-in's token, which each request takes afresh.
	accounts *signin.Accounts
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
	if c.provider.Issuer != "" {
		enc.namespace = "otomo"
	}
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
	if c.accounts == nil {
		return c.sendWith(ctx, c.key, method, path, body)
	}
	for rejected := ""; ; {
		token, err := c.accounts.Token(ctx, c.name, rejected)
		if err != nil {
			return nil, err
		}
		res, err := c.sendWith(ctx, token, method, path, body)
		if failure, ok := errors.AsType[*Error](err); !ok || failure.Status != http.StatusUnauthorized || rejected != "" {
			return res, err
		}
		rejected = token
	}
}

func (c *Client) sendWith(ctx context.Context, key, method, path string, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.address(path), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = authorised(key, http.Header{"Accept": {"application/json"}, "User-Agent": {web.UserAgent}})
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	return catchFailure(req, web.Client().Do)
}

// address keeps any query of the base URL, which is where Azure takes its version.
func (c *Client) address(path string) string {
	base, err := url.Parse(c.provider.BaseURL)
	if err != nil {
		return c.provider.BaseURL // the request then fails, and says why
	}
	path, query, _ := strings.Cut(path, "?")
	u := base.JoinPath(path)
	u.RawQuery = strings.Trim(u.RawQuery+"&"+query, "&")
	return u.String()
}

func authorised(key string, header http.Header) http.Header {
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	return header
}

// catchFailure turns a failed response into an error. As the SDK's middleware, it keeps
// the SDK from reading one without a bound, and from understanding only OpenAI's shape.
func catchFailure(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	res, err := next(req)
	if err != nil || res.StatusCode < http.StatusMultipleChoices {
		return res, err
	}
	defer res.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(res.Body, maxErrorBody)) // The status says enough without it.
	return nil, refusal(res.StatusCode, res.Header, body)
}

// refusal reads an answer that is no success.
func refusal(status int, header http.Header, body []byte) *Error {
	failure := parseError(status, body)
	if wait, told := web.RetryAfter(header, time.Now()); told {
		failure.wait, failure.told = wait, true
	}
	if header.Get("X-Should-Retry") == "false" {
		failure.transient = false
	}
	return failure
}

// Warm pays the one-off cost of building the encoders and decoders, so that
// the first question does not. It does no I/O.
func Warm() {
	req := Request{Tools: []ToolSpec{{}}, Messages: []Message{{Role: User, Images: []Image{{}}}, {Role: Assistant, Calls: []Call{{}}}, {Role: Tool}}}
	for api, events := range map[string][]string{
		config.ChatCompletions: nil,
		config.Responses: {
			`{"type":"response.output_text.delta"}`,
			`{"type":"response.completed","response":{"output":[{"type":"function_call"}],"usage":{}}}`,
		},
	} {
		wire := dialectOf(api)
		_, err := marshal(wire.encode(req, encoding{}))
		for _, event := range events {
			err = errors.Join(err, wire.decode(newDraft("", nil), []byte(event)))
		}
		if err != nil {
			panic(err)
		}
	}
}
