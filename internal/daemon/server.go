package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"time"

	"github.com/creachadair/jrpc2"

	"otomo"
	"otomo/internal/api"
	"otomo/internal/sys/rescue"
)

const (
	// maxCalls bounds the calls that one client has under way. Further ones wait.
	maxCalls = 64
	// farewellTime is how long a stalled panel may delay the daemon's exit.
	farewellTime = 100 * time.Millisecond
)

// A dispatcher serves one client's calls.
type dispatcher struct {
	client  *client
	methods methodTable
	done    func()
	explain func(error) error
}

func (d dispatcher) Assign(_ context.Context, method string) jrpc2.Handler {
	handler := d.methods[method]
	if handler == nil {
		return nil
	}
	return func(ctx context.Context, request *jrpc2.Request) (_ any, err error) {
		defer d.done()
		defer rescue.Into(&err)
		open := method == string(api.Hello) || method == string(api.GetStatus) || method == string(api.Stop)
		if !open && d.client.greeting.Load() == nil {
			return nil, errors.New("a connection opens with hello")
		}
		result, err := handler(ctx, d.client, request)
		return result, d.explain(err)
	}
}

func (d *daemon) serve(ctx context.Context, conn net.Conn, methods methodTable) {
	life, leave := context.WithCancel(ctx)
	defer leave()
	c := &client{life: life, outbox: newOutbox()}
	defer d.clients.add()()
	c.rpc = jrpc2.NewServer(dispatcher{c, methods, d.clients.changed.Raise, d.explain}, &jrpc2.ServerOptions{
		AllowPush:      true,
		DisableBuiltin: true,
		Concurrency:    maxCalls,
		NewContext:     func() context.Context { return life },
	})
	c.rpc.Start(api.NewChannel(conn))
	context.AfterFunc(life, func() {
		// A panel starts a daemon again, unless it knows that this end was meant.
		if c.role() == api.Panel && errors.Is(context.Cause(ctx), errStopped) && conn.SetWriteDeadline(time.Now().Add(farewellTime)) == nil {
			c.emit(api.Event{Type: api.Changed, Text: api.StoppedTopic})
		}
		conn.Close()
	})
	_ = c.rpc.Wait() // how a client left is its own affair
}

func (d *daemon) hello(_ context.Context, c *client, g api.Greeting) (api.Welcome, error) {
	if g.Protocol != api.Protocol {
		return api.Welcome{}, fmt.Errorf("the running daemon (%s) speaks protocol %d, not %d; `otomo stop` lets the right one start",
			otomo.Version(), api.Protocol, g.Protocol)
	}
	if !filepath.IsAbs(g.Dir) {
		g.Dir = d.dirs.Home
	}
	g.Dir = filepath.Clean(g.Dir)
	c.greeting.Store(&g)
	welcome := api.Welcome{Version: otomo.Version(), KeyVariables: d.config.Current().KeyVariables(), ConfigProblem: d.configProblem()}
	if g.Role == api.Panel {
		d.cards.addPanel(c)
	} else if notice := d.untold.Swap(nil); notice != nil {
		welcome.Notice = *notice
	}
	return welcome, nil
}

func (d *daemon) configProblem() string {
	problem := d.config.Problem()
	if problem == nil {
		return ""
	}
	if _, err := d.config.Policy(); err != nil {
		return problem.Error()
	}
	return problem.Error() + "; the last good settings stay in force"
}
