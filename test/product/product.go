// Package product runs the otomo binary as a user would: piped, or at a terminal.
package product

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"

	"otomo/internal/api"
	"otomo/internal/mcp"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/xdg"
	"otomo/internal/testenv"
)

// patience is generous, for emulated and busy machines. Nothing is timed by it.
const patience = 3 * time.Minute

// An Otomo is the binary in one environment.
type Otomo struct {
	Binary string
	Env    []string
	// Dir is the working folder, at first the home.
	Dir  string
	Dirs xdg.Dirs

	t testing.TB
	// preamble opens every config.toml.
	preamble string
}

// New returns an Otomo whose daemon is stopped when the test ends. Its MCP server
// is stopped, so that no test takes the real port; see [Otomo.ServeMCP].
func New(t testing.TB, binary string, env []string) *Otomo {
	dirs, err := xdg.Find(proc.NewRunner(func() []string { return env }).Getenv)
	testenv.Must(t, err)
	testenv.Must(t, dirs.Create())
	testenv.Must(t, os.WriteFile(mcp.StoppedFile(dirs), nil, 0o600))
	o := &Otomo{Binary: binary, Env: env, Dir: dirs.Home, Dirs: dirs, t: t}
	t.Cleanup(func() { o.OK("stop") })
	return o
}

// Configure replaces config.toml.
func (o *Otomo) Configure(source string) {
	o.t.Helper()
	testenv.Must(o.t, os.WriteFile(o.Dirs.ConfigFile(), []byte(o.preamble+source+"\n"), 0o600))
}

// UseModel replaces config.toml with one that answers through url, plus dotted keys.
func (o *Otomo) UseModel(url string, more ...string) {
	o.t.Helper()
	o.Configure("model = 'local/mock'\nproviders.local.base_url = '" + url + "'\n" + strings.Join(more, "\n"))
}

// Command returns a command that is killed if it hangs.
func (o *Otomo) Command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	o.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, o.Binary, args...)
	cmd.Env, cmd.Dir = o.Env, o.Dir
	return cmd
}

// A Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Pipe runs a command with no terminal, and with stdin piped in unless it is empty.
func (o *Otomo) Pipe(stdin string, args ...string) Result {
	o.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := o.Command(args...)
	if cmd.Stdout, cmd.Stderr = &stdout, &stderr; stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		testenv.Must(o.t, err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// OK runs a command that must succeed with nothing on stderr, and returns its stdout.
func (o *Otomo) OK(args ...string) string {
	o.t.Helper()
	r := o.Pipe("", args...)
	if r.Status != 0 || r.Stderr != "" {
		o.t.Fatalf("otomo %s: %+v", proc.Quote(args...), r)
	}
	return r.Stdout
}

// Fails runs a command that must fail, and say want on stderr.
func (o *Otomo) Fails(want string, args ...string) Result {
	o.t.Helper()
	r := o.Pipe("", args...)
	if r.Status == 0 || !strings.Contains(r.Stderr, want) {
		o.t.Fatalf("otomo %s should fail with %q: %+v", proc.Quote(args...), want, r)
	}
	return r
}

// JSON runs a command with --json, and decodes what it prints.
func JSON[T any](o *Otomo, args ...string) (v T) {
	o.t.Helper()
	testenv.Must(o.t, json.Unmarshal([]byte(o.OK(append([]string{"--json"}, args...)...)), &v))
	return v
}

// Connect starts the daemon if need be, and returns a greeted client.
func (o *Otomo) Connect(role api.Role, onEvent func(api.Event)) *api.Client {
	o.t.Helper()
	o.OK("grants")
	client, err := api.Dial(o.Dirs.Socket(), onEvent)
	testenv.Must(o.t, err)
	o.t.Cleanup(client.Close)
	_, err = api.Hello.Call(o.t.Context(), client, api.Greeting{Protocol: api.Protocol, Role: role, Dir: o.Dir})
	testenv.Must(o.t, err)
	return client
}

// Eventually waits until something holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened: " + what)
		}
	}
}

// A Terminal is a command running on a pseudo-terminal.
type Terminal struct {
	t      testing.TB
	cmd    *exec.Cmd
	pty    *os.File
	closed chan struct{}
	seen   int

	mu     sync.Mutex
	screen []byte
}

// Terminal starts a command at a terminal.
func (o *Otomo) Terminal(args ...string) *Terminal {
	o.t.Helper()
	term := &Terminal{t: o.t, cmd: o.Command(args...), closed: make(chan struct{})}
	var err error
	term.pty, err = pty.StartWithSize(term.cmd, &pty.Winsize{Rows: 40, Cols: 120})
	testenv.Must(o.t, err)
	o.t.Cleanup(func() { term.pty.Close() })
	go func() {
		defer close(term.closed)
		for buf := make([]byte, 4096); ; {
			n, err := term.pty.Read(buf)
			if err != nil {
				return
			}
			term.mu.Lock()
			term.screen = append(term.screen, buf[:n]...)
			term.mu.Unlock()
		}
	}()
	return term
}

// Screen returns all that was written, escape sequences included.
func (term *Terminal) Screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return string(term.screen)
}

// Expect waits for text to show, after whatever was expected before.
func (term *Terminal) Expect(text string) {
	term.t.Helper()
	for ended := false; ; {
		if i := strings.Index(term.Screen()[term.seen:], text); i >= 0 {
			term.seen += i + len(text)
			return
		}
		if ended {
			term.t.Fatalf("%q never showed in:\n%s", text, term.Screen())
		}
		select {
		case <-term.closed:
			ended = true
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// Type presses keys.
func (term *Terminal) Type(keys string) {
	term.t.Helper()
	_, err := term.pty.WriteString(keys)
	testenv.Must(term.t, err)
}

// Wait returns the exit status.
func (term *Terminal) Wait() int {
	_ = term.cmd.Wait() // the status says how it went
	<-term.closed
	return term.cmd.ProcessState.ExitCode()
}
