package alarm

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/sys/unix"
)

// Reconnect is how long the network is given to come back after a suspend.
const Reconnect = 20 * time.Second

// Resumes returns a function that reports whether the machine was suspended since
// its last call. The kernel's clocks tell, so it needs neither a bus nor logind.
func Resumes() func() bool {
	const shortest = 5 * time.Second // the two clocks are not read at once
	last := suspended()
	return func() bool {
		before := last
		last = suspended()
		return last-before > shortest
	}
}

// suspended returns the time spent so since boot.
func suspended() time.Duration {
	var all, awake unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &all) // every kernel has both
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &awake)
	return time.Duration(all.Nano() - awake.Nano())
}

// Sleep waits for a poke, the end of ctx, or a time that is not zero. It may return
// early, when the clock jumps. After a suspend it leaves the network time to come back.
func Sleep(ctx context.Context, until time.Time, poked <-chan struct{}) {
	resumed := Resumes()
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
	var reconnected <-chan time.Time
	for {
		select {
		case <-rings:
			if resumed() {
				rings, reconnected = nil, time.After(Reconnect)
				continue
			}
		case <-reconnected:
		case <-poked:
		case <-ctx.Done():
		}
		return
	}
}
