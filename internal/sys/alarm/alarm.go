// Package alarm wakes a sleeping program at a time on the wall clock, and
// tells when the machine has been suspended.
//
// Go's timers stand still while the machine is suspended and ignore a clock that
// is set, so "at 09:00" would need polling. A CLOCK_REALTIME timerfd does neither.
package alarm

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"otomo/internal/sys/await"
)

// An Alarm rings at one time, and whenever the clock jumps, as it does on resuming.
type Alarm struct {
	fd    int
	file  *os.File
	rings await.Signal
}

// New returns an alarm that is not set.
func New() (*Alarm, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_REALTIME, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("timerfd_create", err)
	}
	a := &Alarm{fd: fd, file: os.NewFile(uintptr(fd), "alarm"), rings: await.NewSignal()}
	go a.listen()
	return a, nil
}

func (a *Alarm) listen() {
	var expirations [8]byte
	for {
		// ECANCELED is how the kernel says that the clock was set.
		if _, err := a.file.Read(expirations[:]); err != nil && !errors.Is(err, unix.ECANCELED) {
			return
		}
		a.rings.Raise()
	}
}

// Rings delivers each ring. The receiver looks at the clock to learn what is due.
func (a *Alarm) Rings() <-chan struct{} { return a.rings }

// Set replaces the time. One in the past rings at once, and the zero time never.
func (a *Alarm) Set(at time.Time) error {
	var spec unix.ItimerSpec
	if !at.IsZero() {
		spec.Value = unix.NsecToTimespec(max(at.UnixNano(), 1))
	}
	err := unix.TimerfdSettime(a.fd, unix.TFD_TIMER_ABSTIME|unix.TFD_TIMER_CANCEL_ON_SET, &spec, nil)
	if errors.Is(err, unix.ECANCELED) { // it is set all the same, but the caller's "now" was stale
		return a.Set(time.Unix(0, 1))
	}
	return os.NewSyscallError("timerfd_settime", err)
}

// Close frees the alarm.
func (a *Alarm) Close() { a.file.Close() }
