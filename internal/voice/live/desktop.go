package live

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"otomo/internal/sys/await"
)

const (
	// lookGap keeps a title that ticks from filling the model's context.
	lookGap = 2 * time.Second
	// labelRoom is left in each command for the words that mark it as data.
	labelRoom = 100
)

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
			_ = await.Sleep(ctx, lookGap) // what follows notices the end of ctx
		}
		select {
		case <-c.desktopChanged:
		case <-ctx.Done():
			return
		}
	}
}
