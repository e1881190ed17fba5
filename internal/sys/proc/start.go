package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// maxComplaint bounds what is kept of a [Child]'s stderr.
const maxComplaint = 4 << 10

// A Child is a process that is talked to while it runs. It ends with Otomo.
type Child struct {
	// Stdin and Stdout are our ends of its pipes.
	Stdin, Stdout *os.File
	PID           int

	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

// Start starts c, which runs until it exits, ctx ends or it is stopped. Its Stdin,
// Timeout and MaxOutput are not used. The caller must call [Child.Stop].
func (r *Runner) Start(ctx context.Context, c Cmd) (*Child, error) {
	cmd, release, err := r.command(c)
	if err != nil {
		return nil, err
	}
	child := &Child{done: make(chan struct{})}
	ctx, child.cancel = context.WithCancel(ctx)
	var inErr, outErr error
	var stdin, stdout *os.File
	stdin, child.Stdin, inErr = os.Pipe()
	child.Stdout, stdout, outErr = os.Pipe()
	defer func() { stdin.Close(); stdout.Close() }()
	stderr, captureErr := newCapture(maxComplaint)

	started := make(chan error)
	go func() {
		defer close(child.done)
		defer release()
		// The signal comes when the thread that started the child ends, so that thread is held.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := errors.Join(inErr, outErr, captureErr, ctx.Err())
		if err == nil {
			cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr.Pdeathsig = stdin, stdout, stderr.w, syscall.SIGTERM
			err = cmd.Start()
		}
		if started <- err; err == nil {
			wait(ctx, cmd, math.MaxInt64)
		}
		if stderr != nil {
			if said := stderr.finish(); err == nil && ctx.Err() == nil {
				child.err = ended(filepath.Base(c.Argv[0]), exitCode(cmd.ProcessState), said)
			}
		}
	}()
	if err := <-started; err != nil {
		child.Stop()
		return nil, err
	}
	child.PID = cmd.Process.Pid
	return child, nil
}

// ended explains an exit by the end of what was said, where a program puts its reason.
func ended(name string, code int, said []byte) error {
	switch said = bytes.TrimSpace(said); {
	case code == 0:
		return nil
	case len(said) == 0:
		return fmt.Errorf("%s failed with status %d", name, code)
	}
	return fmt.Errorf("%s failed: %s", name, bytes.ToValidUTF8(said[max(0, len(said)-500):], nil))
}

// Done is closed when the child has ended.
func (c *Child) Done() <-chan struct{} { return c.done }

// Wait waits for the child to end. The error is for a failure of its own, in its words.
func (c *Child) Wait() error {
	<-c.done
	return c.err
}

// Stop ends the child's process group if it still runs, waits for it, and closes the pipes.
func (c *Child) Stop() {
	c.cancel()
	c.Stdin.Close()
	<-c.done
	c.Stdout.Close()
}
