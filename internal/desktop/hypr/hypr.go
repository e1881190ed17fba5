// Package hypr talks to Hyprland over its sockets.
package hypr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"net"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"otomo/internal/sys/await"
	"otomo/internal/sys/text"
	"otomo/internal/sys/xdg"
)

const (
	requestTimeout = 15 * time.Second
	maxReply       = 16 << 20
)

// ErrAbsent says that there is no Hyprland to talk to.
var ErrAbsent = errors.New("this needs Hyprland, which is not running")

// A Client reaches the Hyprland that its environment names at the time of each call.
type Client struct {
	getenv func(string) string
}

// New returns a Client. It holds no connection.
func New(getenv func(string) string) *Client { return &Client{getenv: getenv} }

func (c *Client) dial(socket string) (*net.UnixConn, error) {
	login, instance := xdg.LoginDir(c.getenv), c.getenv("HYPRLAND_INSTANCE_SIGNATURE")
	if login == "" || instance == "" {
		return nil, ErrAbsent
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: filepath.Join(login, "hypr", instance, socket)})
	switch {
	case errors.Is(err, syscall.ENOENT), errors.Is(err, syscall.ECONNREFUSED):
		return nil, ErrAbsent
	case err != nil:
		return nil, fmt.Errorf("cannot reach Hyprland: %w", err)
	}
	return conn, nil
}

func (c *Client) request(ctx context.Context, request string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	conn, err := c.dial(".socket.sock")
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(requestTimeout)) // sockets support deadlines
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	// The whole compositor stands still until it has read to the end.
	var reply []byte
	if _, err = io.WriteString(conn, request); err == nil {
		_ = conn.CloseWrite() // the read reports a broken connection
		reply, err = io.ReadAll(io.LimitReader(conn, maxReply))
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("no answer from Hyprland: %w", err)
	case len(reply) == 0:
		return nil, errors.New("no answer from Hyprland, which may have exited")
	}
	return reply, nil
}

func query[T any](ctx context.Context, c *Client, what string) (value T, err error) {
	reply, err := c.request(ctx, "j/"+what)
	if err != nil {
		return value, err
	}
	// The reply is not quoted, because it may hold titles.
	if err := json.Unmarshal(reply, &value); err != nil {
		return value, fmt.Errorf("cannot read Hyprland's %s: %w", what, err)
	}
	return value, nil
}

// Do carries out commands in order, and stops at the first that is refused.
// Hyprland also accepts commands that change nothing, so read the state back.
func (c *Client) Do(ctx context.Context, commands ...Command) error {
	for _, command := range commands {
		if command.err != nil {
			return command.err
		}
		reply, err := c.request(ctx, "dispatch "+command.lua)
		if err != nil {
			return err
		}
		if said := text.Line(string(reply), 300); said != "ok" {
			return fmt.Errorf("refused by Hyprland: %s", said)
		}
	}
	return nil
}

// Until waits for done to report true. It asks once it is listening for events,
// so that nothing is missed, then after each burst of them, and a last time when
// the time is up, since not every change has an event.
func (c *Client) Until(ctx context.Context, limit time.Duration, done func() (bool, error)) (bool, error) {
	events, err := c.dial(".socket2.sock")
	if err != nil {
		return false, err
	}
	defer events.Close()
	changed := await.NewSignal()
	go func() {
		// Hyprland drops a listener that falls behind, so this never waits for done.
		defer close(changed)
		for buf := make([]byte, 4096); ; {
			if _, err := events.Read(buf); err != nil {
				return
			}
			changed.Raise()
		}
	}()
	for deadline := time.After(limit); ; {
		if ok, err := done(); ok || err != nil {
			return ok, err
		}
		select {
		case _, open := <-changed:
			if !open {
				return false, ErrAbsent
			}
		case <-deadline:
			return done()
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}

// Follow calls changed after each burst of events, and when Hyprland comes or goes,
// until ctx ends. It returns once it is listening, or has found no Hyprland.
func (c *Client) Follow(ctx context.Context, changed func()) {
	// Nothing announces a new Hyprland, so it is looked for, ever more seldom.
	const firstRetry, lastRetry = 100 * time.Millisecond, 10 * time.Second
	started := make(chan struct{})
	start := sync.OnceFunc(func() { close(started) })
	go func() {
		for retry, first := firstRetry, true; ; retry = min(2*retry, lastRetry) {
			listened := false
			_, _ = c.Until(ctx, math.MaxInt64, func() (bool, error) { // it ends only with Hyprland or ctx
				if start(); !first {
					changed()
				}
				first, listened, retry = false, true, firstRetry
				return false, nil
			})
			first = false
			if start(); listened && ctx.Err() == nil {
				changed()
			}
			if await.Sleep(ctx, retry) != nil {
				return
			}
		}
	}()
	<-started
}

// MoveCursor puts the cursor at a point in screen coordinates, and checks that it is there.
func (c *Client) MoveCursor(ctx context.Context, to image.Point) error {
	if err := c.Do(ctx, call("cursor.move", pair([2]int{to.X, to.Y}))); err != nil {
		return err
	}
	at, err := query[image.Point](ctx, c, "cursorpos")
	if err == nil && !at.Sub(to).In(image.Rect(-1, -1, 2, 2)) {
		return errors.New("the cursor did not stay where it was put; the user may be moving the mouse")
	}
	return err
}
