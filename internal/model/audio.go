package model

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"otomo/internal/sys/keys"
	"otomo/internal/sys/web"
)

// maxAudio bounds an answer that holds sound.
const maxAudio = 32 << 20

// Audio returns a provider's client for its speech endpoints.
func (p *Providers) Audio(ctx context.Context, provider string, env Env) (*Client, error) {
	client, err := p.client(ctx, provider, "", env)
	if err == nil && client.accounts != nil {
		return nil, fmt.Errorf("a sign-in to %s does not cover speech; that takes an API key", provider)
	}
	return client, err
}

// Store returns where keys are kept, for a service that is no provider.
func (p *Providers) Store() *keys.Store { return p.store }

// Local reports whether the provider is served from this machine.
func (c *Client) Local() bool { return web.IsLocal(c.provider.BaseURL) }

// PostAudio sends a body to an endpoint under audio/, and returns the whole answer.
func (c *Client) PostAudio(ctx context.Context, endpoint, contentType string, body []byte) ([]byte, error) {
	header := http.Header{"Content-Type": {contentType}}
	if c.key != "" {
		header.Set("Authorization", "Bearer "+c.key)
	}
	res, err := web.Do(ctx, web.Request{
		Method: http.MethodPost, URL: strings.TrimSuffix(c.provider.BaseURL, "/") + "/audio/" + endpoint,
		Header: header, Body: body, Limit: maxAudio, Timeout: c.stall,
	})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, c.explain(err)
	case res.Err() != nil:
		return nil, c.explain(parseError(res.Status, res.Body))
	}
	return res.Body, nil
}
