package servers

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/web"
)

const (
	// maxMessage bounds one message from a server.
	maxMessage = 16 << 20
	// maxListed ends a list of tools that has no end.
	maxListed = 1000
	// grace is how long a program has to leave by itself.
	grace = time.Second
	// lastWords is how long one that has hung up has to exit, and so to say why.
	lastWords = 10 * time.Second
)

// A connection is one run of a server.
type connection struct {
	session *sdk.ClientSession
	// child is nil over HTTP.
	child *proc.Child
	// over is set once the session has ended.
	over atomic.Bool
}

func (s *server) connect(ctx context.Context) (_ *connection, err error) {
	c := &connection{}
	var transport sdk.Transport
	if s.settings.URL != "" {
		client := *web.Client() // which follows no redirect to another origin, so the headers stay with this one
		client.Transport = headers(s.settings.Headers)
		transport = &sdk.StreamableClientTransport{
			Endpoint: s.settings.URL, HTTPClient: &client, MaxRetries: -1, DisableStandaloneSSE: true, MaxEventSize: maxMessage,
		}
	} else {
		runner, cmd := s.command()
		if c.child, err = runner.Start(context.Background(), cmd); err != nil {
			return nil, err
		}
		transport = &sdk.IOTransport{Reader: c.child.Stdout, Writer: c.child.Stdin, MaxLineLength: maxMessage}
	}
	// With no capabilities, a server can ask neither the model nor the user for anything.
	client := sdk.NewClient(&sdk.Implementation{Name: "otomo", Version: otomo.Version()}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	if c.session, err = client.Connect(ctx, transport, nil); err != nil {
		err = c.explain(ctx, err)
		if c.child != nil {
			c.child.Stop()
		}
		return nil, err
	}
	go func() {
		_ = c.session.Wait() // the next call says why
		c.over.Store(true)
	}()
	return c, nil
}

func (s *server) command() (*proc.Runner, proc.Cmd) {
	guard, environ := s.set.box.Guard, s.set.environ()
	for _, name := range slices.Sorted(maps.Keys(s.settings.Env)) {
		environ = append(environ, name+"="+s.settings.Env[name])
	}
	runner := proc.NewRunner(func() []string { return environ })
	cmd := proc.Cmd{Argv: []string{s.settings.Command}}
	// A runner starts only what is on its PATH, and the user may name a program anywhere.
	if filepath.Base(s.settings.Command) != s.settings.Command {
		cmd.Argv[0] = filepath.Clean(guard.Spelled("", s.settings.Command))
		environ = append(environ, "PATH="+strings.Join(append(runner.Path(), filepath.Dir(cmd.Argv[0])), ":"))
	}
	for _, arg := range s.settings.Args {
		if strings.HasPrefix(arg, "~/") {
			arg = guard.Spelled("", arg)
		}
		cmd.Argv = append(cmd.Argv, arg)
	}
	if s.settings.Cwd != "" {
		cmd.Dir = guard.Spelled("", s.settings.Cwd)
	}
	return runner, cmd
}

func (c *connection) list(ctx context.Context) (all []*sdk.Tool, _ error) {
	for tool, err := range c.session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		if all = append(all, tool); len(all) == maxListed {
			break
		}
	}
	return all, nil
}

// explain finds the cause behind a failed exchange. A program that died has said why.
func (c *connection) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err // without the URL, which may hold a token
	}
	if slices.ContainsFunc([]error{sdk.ErrConnectionClosed, sdk.ErrSessionMissing, io.EOF, syscall.EPIPE}, func(end error) bool { return errors.Is(err, end) }) {
		if c.over.Store(true); c.child != nil && c.leaves(lastWords) {
			return cmp.Or(c.child.Wait(), errors.New("it exited"))
		}
	}
	return err
}

// leaves gives the program a while to exit, and reports whether it did.
func (c *connection) leaves(within time.Duration) bool {
	select {
	case <-c.child.Done():
		return true
	case <-time.After(within):
		return false
	}
}

func (c *connection) close() {
	if c.child != nil {
		c.child.Stdin.Close() // which asks it to leave
		c.leaves(grace)
		c.child.Stop()
	}
	_ = c.session.Close() // it is of no further use either way
}

// headers adds the user's headers to each request, and bounds each answer.
type headers map[string]string

func (h headers) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	for name, value := range h {
		req.Header.Set(name, value)
	}
	res, err := http.DefaultTransport.RoundTrip(req)
	if err == nil {
		res.Body = http.MaxBytesReader(nil, res.Body, maxMessage)
	}
	return res, err
}
