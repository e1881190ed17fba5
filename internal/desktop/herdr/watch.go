package herdr

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"slices"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sync/errgroup"

	"otomo/internal/sys/await"
)

type subscription struct {
	Type string `json:"type"`
	Pane string `json:"pane_id,omitempty"`
}

// socket returns where the server listens, as Herdr's command line works it out.
func (c *Client) socket() string {
	env := c.runner.Getenv
	dir := filepath.Join(cmp.Or(env("XDG_CONFIG_HOME"), filepath.Join(env("HOME"), ".config")), program)
	if session := env("HERDR_SESSION"); session != "" && session != "default" {
		dir = filepath.Join(dir, "sessions", session)
	}
	return cmp.Or(env("HERDR_SOCKET_PATH"), filepath.Join(dir, "herdr.sock"))
}

// Watch calls changed once it is listening, and whenever an agent may have come, gone or changed
// its state. It waits for a server that is not running, and returns when one stops or ctx ends.
func (c *Client) Watch(ctx context.Context, changed func()) error {
	socket := c.socket()
	if err := awaitServer(ctx, socket, changed); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	moved := await.NewSignal()
	group.Go(func() error {
		layout := []subscription{{Type: "pane.agent_detected"}, {Type: "pane.moved"}, {Type: "pane.closed"}, {Type: "tab.closed"}, {Type: "workspace.closed"}}
		return subscribe(ctx, socket, layout, moved.Raise)
	})
	group.Go(func() error { return followAgents(ctx, group, socket, moved, changed) })
	return group.Wait()
}

// awaitServer returns once a server may be listening. If there is none yet, it first calls waiting.
func awaitServer(ctx context.Context, socket string, waiting func()) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer watcher.Close()
	if err := watcher.Add(filepath.Dir(socket)); err != nil {
		return fmt.Errorf("cannot watch %s: %w", filepath.Dir(socket), err)
	}
	if conn, err := new(net.Dialer).DialContext(ctx, "unix", socket); err == nil {
		return conn.Close()
	}
	waiting()
	for {
		select {
		case event := <-watcher.Events:
			if event.Name == socket && event.Has(fsnotify.Create) {
				return nil
			}
		case err := <-watcher.Errors:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// followAgents keeps a subscription to the state of every agent. Herdr has one only for
// a named pane, and takes no more on an open connection, so it is made anew when the panes differ.
func followAgents(ctx context.Context, group *errgroup.Group, socket string, moved <-chan struct{}, changed func()) error {
	var following []subscription
	stop := func() {}
	for {
		select {
		case <-moved:
		case <-ctx.Done():
			return ctx.Err()
		}
		var list struct{ Agents []Agent }
		if err := request(ctx, socket, "agent.list", struct{}{}, &list, nil); err != nil {
			return err
		}
		states := []subscription{}
		for _, a := range list.Agents {
			states = append(states, subscription{"pane.agent_status_changed", a.Pane})
		}
		if following != nil && slices.Equal(states, following) {
			continue
		}
		stop()
		current, cancel := context.WithCancel(ctx)
		following, stop = states, cancel
		group.Go(func() error {
			defer cancel()
			if err := subscribe(current, socket, states, changed); current.Err() == nil {
				return err
			}
			return nil
		})
	}
}

// subscribe calls heard when the subscriptions start, and for each event.
func subscribe(ctx context.Context, socket string, to []subscription, heard func()) error {
	return request(ctx, socket, "events.subscribe", map[string]any{"subscriptions": to}, &struct{}{}, heard)
}

// request makes one request on a connection of its own. With heard, it then reads on until that fails.
func request(ctx context.Context, socket, method string, params, result any, heard func()) error {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotRunning, err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := json.NewEncoder(conn).Encode(map[string]any{"id": "otomo", "method": method, "params": params}); err != nil {
		return err
	}
	for lines := json.NewDecoder(conn); ; heard() {
		answer := struct {
			Result any
			Error  *Error
		}{Result: result}
		switch err := lines.Decode(&answer); {
		case errors.Is(err, io.EOF):
			return ErrNotRunning
		case err != nil:
			return err
		case answer.Error != nil:
			return answer.Error
		case heard == nil:
			return nil
		}
	}
}
