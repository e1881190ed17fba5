package hypr

import (
	"context"
	"slices"
	"strings"
)

// A Bind is a key binding.
type Bind struct {
	// Mods holds a bit for each modifier: 1 SHIFT, 4 CTRL, 8 ALT, 64 SUPER.
	Mods int `json:"modmask"`
	// Key is empty if the key is given by its Code.
	Key         string `json:"key"`
	Code        int    `json:"keycode"`
	Submap      string `json:"submap"`
	Description string `json:"description"`
}

// Binds lists the key bindings.
func (c *Client) Binds(ctx context.Context) ([]Bind, error) { return query[[]Bind](ctx, c, "binds") }

// Reload reads the config again, and returns the errors in it.
func (c *Client) Reload(ctx context.Context) ([]string, error) {
	if _, err := c.request(ctx, "reload config-only"); err != nil {
		return nil, err
	}
	problems, err := query[[]string](ctx, c, "configerrors")
	return slices.DeleteFunc(problems, func(line string) bool { return strings.TrimSpace(line) == "" }), err
}
