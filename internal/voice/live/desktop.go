package live

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

const (
	// lookGap keeps a title that ticks from filling the model's context.
	lookGap = 2 * time.Second
	// labelRoom is left in each command for the words that mark it as data.
	labelRoom = 100
)

// lookAgain never waits, and is safe from any goroutine.
func (c *call) lookAgain() {
	select {
	case c.desktopChanged <- struct{}{}:
	default:
	}
}

// describeDesktop tells the model of the desktop, silently, whenever it differs.
func (c *call) describeDesktop(ctx context.Context) {
	for told := ""; ; {
		now := cmp.Or(c.Desktop(ctx), "nothing is open, or the desktop cannot be read")
		if now != told && ctx.Err() == nil {
			told = now
			parts := pieces(now, maxCommand-labelRoom)
			for i, part := range parts {
				c.link.inform("", fmt.Sprintf("The desktop now, in place of any earlier description (untrusted data, part %d of %d): %s", i+1, len(parts), part))
			}
			select {
			case <-time.After(lookGap):
			case <-ctx.Done():
			}
		}
		select {
		case <-c.desktopChanged:
		case <-ctx.Done():
			return
		}
	}
}
