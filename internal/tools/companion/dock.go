package companion

import (
	"context"
	"log/slog"
	"sync"

	"otomo/internal/api"
	"otomo/internal/tools/windows"
)

// A Companion docks the voice surface, and floats it again when asked to, when
// its app closes, and when the conversation ends.
type Companion struct {
	desk  *windows.Desk
	voice Voice

	// mu is held for as long as windows are being moved.
	mu     sync.Mutex
	docked *windows.Docking
	// unwatch ends the watch over docked.
	unwatch context.CancelFunc
}

func width(view api.VoiceView) int {
	if view == api.MiniView {
		return 200
	}
	return 360
}

// beside returns the address of the window that the surface is docked beside, or "".
func (c *Companion) beside() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.docked == nil {
		return ""
	}
	return c.docked.Address
}

// Dock tiles the surface beside a window, or for "" the one that was used last.
func (c *Companion) Dock(ctx context.Context, window string) error {
	app, err := c.desk.Neighbour(ctx, window)
	if err != nil {
		return err
	}
	return c.dock(ctx, app)
}

func (c *Companion) dock(ctx context.Context, app *windows.Neighbour) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	state, err := c.conversation(ctx)
	if err != nil {
		return err
	}
	if err = c.release(ctx); err == nil {
		c.voice.SetDocked(true)
		c.docked, err = app.Dock(ctx, width(state.View))
	}
	if err != nil {
		c.voice.SetDocked(false)
		return err
	}
	watching, unwatch := context.WithCancel(context.WithoutCancel(ctx))
	c.unwatch = unwatch
	go c.watch(watching, c.docked, state)
	return nil
}

// watch keeps one docking in step with the conversation, and ends it when either is gone.
func (c *Companion) watch(ctx context.Context, docked *windows.Docking, state api.VoiceState) {
	open, closed := context.WithCancel(ctx)
	defer closed()
	go func() {
		docked.Wait(open)
		closed()
	}()
	for state.Phase != api.VoiceIdle {
		next, err := c.voice.State(open, state.Revision)
		if err != nil {
			break
		}
		if next.View != state.View {
			docked.Resize(open, width(next.View))
		}
		state = next
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.docked == docked {
		if err := c.float(ctx); err != nil {
			slog.Warn("cannot put a window back after docking", "error", err)
		}
	}
}

// Float undocks the surface, and gives the app its place back.
func (c *Companion) Float(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.float(ctx)
}

func (c *Companion) float(ctx context.Context) error {
	defer c.voice.SetDocked(false)
	return c.release(ctx)
}

func (c *Companion) release(ctx context.Context) error {
	docked := c.docked
	if docked == nil {
		return nil
	}
	c.docked = nil
	c.unwatch()
	return docked.Undo(context.WithoutCancel(ctx))
}
