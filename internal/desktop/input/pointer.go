// Package input presses keys and mouse buttons as a person would. It checks
// nothing about where they land.
package input

import (
	"context"
	"image"
	"time"

	"golang.org/x/sys/unix"

	"otomo/internal/sys/proc"
)

// Devices are a virtual mouse and keyboard.
type Devices struct {
	runner *proc.Runner
}

// New returns the devices of a runner's desktop.
func New(runner *proc.Runner) *Devices { return &Devices{runner: runner} }

// A Button is a mouse button, by Linux's number for it.
type Button uint32

// The buttons.
const (
	Left Button = 0x110 + iota
	Right
	Middle
)

// The requests of zwlr_virtual_pointer_v1.
const (
	motion       = 0
	button       = 2
	frame        = 4
	axisDiscrete = 7
)

// Click presses and releases a button where the cursor is, count times.
func (d *Devices) Click(ctx context.Context, b Button, count int) error {
	return d.point(ctx, func(send func(uint16, ...uint32)) {
		for range count {
			send(button, uint32(b), 1)
			send(button, uint32(b), 0)
		}
	})
}

// Scroll turns the wheel by some notches, which are positive to the right and down.
func (d *Devices) Scroll(ctx context.Context, notches image.Point) error {
	const degreesPerNotch, fixedOne = 15, 256
	return d.point(ctx, func(send func(uint16, ...uint32)) {
		for axis, n := range []int{notches.Y, notches.X} {
			step := int32(max(-1, min(n, 1)))
			for range max(n, -n) {
				send(axisDiscrete, uint32(axis), uint32(step*degreesPerNotch*fixedOne), uint32(step))
			}
		}
	})
}

// point sends some pointer events in one write, so that nothing can leave a button held down.
func (d *Devices) point(ctx context.Context, events func(send func(opcode uint16, args ...uint32))) error {
	w, err := dialWayland(ctx, d.runner.Getenv)
	if err != nil {
		return err
	}
	defer w.conn.Close()
	defer context.AfterFunc(ctx, func() { w.conn.Close() })()
	if err := w.bind("zwlr_virtual_pointer_manager_v1"); err != nil {
		return err
	}
	const create, defaultSeat = 0, 0
	w.request(managerID, create, defaultSeat, pointerID)
	// Apps tell a double click by comparing these times with a real mouse's.
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // Linux has this clock
	millis := uint32(time.Duration(now.Nano()).Milliseconds())
	send := func(opcode uint16, args ...uint32) {
		millis++
		w.request(pointerID, opcode, append([]uint32{millis}, args...)...)
		w.request(pointerID, frame)
	}
	// An app learns where a cursor was put only when it moves.
	const nudge = 128
	send(motion, nudge, nudge)
	events(send)
	return w.roundTrip(deliveredID, nil)
}
