package model

import (
	"context"

	"github.com/openai/openai-go/v3/live"
	"github.com/openai/openai-go/v3/option"

	"otomo/internal/sys/web"
)

// Live opens the provider's GPT-Live socket. Nothing is billed until a session
// is started on it. ctx bounds only the opening.
func (c *Client) Live(ctx context.Context) (*live.LiveConnection, error) {
	service := live.LiveService{Options: []option.RequestOption{
		option.WithBaseURL(c.provider.BaseURL),
		option.WithAPIKey(c.key),
		option.WithHTTPClient(web.Client()),
		option.WithMiddleware(catchFailure),
	}}
	conn, err := service.Connect(ctx, live.LiveConnectionOptions{MaxMessageBytes: 4 << 20, MaxBufferedBytes: 16 << 20})
	if err != nil {
		return nil, c.explain(err)
	}
	return conn, nil
}
