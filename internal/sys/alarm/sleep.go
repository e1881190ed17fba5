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
	const shortest = 5 * time.Second
	last := Suspended()
	return func() bool {
		before := last
		last = Suspended()
		return last-before > shortest
	}
}

// Suspended returns how long the machine has been suspended since it started.
func Suspended() time.Duration {
	for {
		// The two clocks cannot be read at once, so a reading counts only if nothing delayed it.
		awake, all := readClock(unix.CLOCK_MONOTONIC), readClock(unix.CLOCK_BOOTTIME)
		if readClock(unix.CLOCK_MONOTONIC)-awake < 100*time.Millisecond {
			return all - awake
		}
	}
}

func readClock(id int32) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(id, &now) // every Linux has these clocks
	return time.Duration(now.Nano())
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
