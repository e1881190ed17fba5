// Package input presses keys and mouse buttons as a person would. It checks
// nothing about where they land.
package input

import (
	"context"
	"image"
)

// Devices are a virtual mouse and keyboard.
type Devices struct {
	getenv func(string) string
}

// New returns the devices of the desktop that an environment names at the time of each call.
func New(getenv func(string) string) *Devices { return &Devices{getenv: getenv} }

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

func (d *Devices) point(ctx context.Context, events func(send func(opcode uint16, args ...uint32))) error {
	return d.send(ctx, func(w *wire) error {
		pointer, err := w.device("zwlr_virtual_pointer_manager_v1")
		send := func(opcode uint16, args ...uint32) {
			w.event(pointer, opcode, args...)
			w.request(pointer, frame)
		}
		// An app learns where a cursor was put only when it moves.
		const nudge = 128
		send(motion, nudge, nudge)
		events(send)
		return err
	})
}
