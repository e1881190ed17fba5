package hypr

import (
	"context"
	"errors"
	"image"
)

// MoveCursor puts the cursor at a point in screen coordinates, and checks that it is there.
func (c *Client) MoveCursor(ctx context.Context, to image.Point) error {
	if err := c.Do(ctx, call("cursor.move", pair([2]int{to.X, to.Y}))); err != nil {
		return err
	}
	at, err := query[image.Point](ctx, c, "cursorpos")
	if err == nil && !at.Sub(to).In(image.Rect(-1, -1, 2, 2)) {
		return errors.New("the cursor did not stay where it was put; the user may be moving the mouse")
	}
	return err
}
