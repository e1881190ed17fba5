package model

import (
	"context"
	"fmt"
	"net/http"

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
	return c.persist(ctx, func() ([]byte, error) {
		res, err := web.Do(ctx, web.Request{
			Method: http.MethodPost, URL: c.address("audio/" + endpoint),
			Header: authorised(c.key, http.Header{"Content-Type": {contentType}}), Body: body, Limit: maxAudio, Timeout: c.stall,
		})
		if err != nil {
			return nil, err
		} else if res.Err() != nil {
			return nil, refusal(res.Status, res.Header, res.Body)
		}
		return res.Body, nil
	})
}

// persist tries again after a passing failure, as a question does: nobody can dictate the same twice.
func (c *Client) persist(ctx context.Context, attempt func() ([]byte, error)) ([]byte, error) {
	for retries := 0; ; retries++ {
		answer, err := attempt()
		if err == nil || ctx.Err() != nil {
			return answer, ctx.Err()
		}
		if err := pause(ctx, c.explain(err), retries, nil); err != nil {
			return nil, err
		}
	}
}
