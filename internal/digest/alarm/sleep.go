package alarm

import (
	"context"
	"log/slog"
	"time"
)

// Sleep waits for a poke, the end of ctx, or a time that is not zero. It may
// return early, when the clock jumps.
func Sleep(ctx context.Context, until time.Time, poked <-chan struct{}) {
	var rings <-chan struct{}
	if !until.IsZero() {
		bell, err := New()
		if err == nil {
			defer bell.Close()
			rings, err = bell.Rings(), bell.Set(until)
		}
		if err != nil {
			slog.Error("setting an alarm", "error", err)
		}
	}
	select {
	case <-rings:
	case <-poked:
	case <-ctx.Done():
	}
}
