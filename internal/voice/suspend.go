package voice

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

var errSuspended = errors.New("the computer was suspended; start again")

// timeAsleep is how long the machine has been suspended since it started.
func timeAsleep() time.Duration {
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

// watchSuspend returns a function that reports whether the machine has been suspended
// since. Go's timers stand still meanwhile, so nothing else would show it.
func (s *Service) watchSuspend() func() bool {
	before := s.asleep()
	return func() bool { return s.asleep()-before > time.Second }
}
