// Package proc is the one way Otomo starts a process: from an argument list,
// never a shell string, in a process group of its own.
//
// A [Runner] starts only programs that lie in a folder of its PATH, so a test
// that sets PATH cannot reach the real machine's programs.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	defaultTimeout   = 30 * time.Second
	defaultMaxOutput = 256 << 10
	// killDelay is how long a process has to act on SIGTERM.
	killDelay = 2 * time.Second
)

// A Runner starts processes in one environment.
type Runner struct {
	environ func() []string
}

// NewRunner returns a Runner whose children get the variables that environ
// returns at the time they start.
func NewRunner(environ func() []string) *Runner {
	return &Runner{environ: environ}
}

// A Cmd describes a process to start.
type Cmd struct {
	Argv []string
	// Dir is the working folder. The default is the home folder.
	Dir string
	// Env holds NAME=value pairs to add to the Runner's environment.
	Env   []string
	Stdin []byte
	// Timeout ends the whole process group. The default is 30 seconds.
	Timeout time.Duration
	// MaxOutput bounds each stream, keeping its head and tail. The default is 256 KiB.
	MaxOutput int
	// Sandbox, if not nil, confines the process with bubblewrap.
	Sandbox *Sandbox
}

// A Result is how a process ended.
type Result struct {
	Stdout, Stderr []byte
	// ExitCode is 128 plus the signal's number if a signal ended the process.
	ExitCode  int
	PID       int
	TimedOut  bool
	Truncated bool
}

// A MissingError reports a program that is not installed.
type MissingError struct {
	Program string
}

func (e *MissingError) Error() string { return e.Program + " is not installed" }

// Getenv returns a variable of the environment that children get.
func (r *Runner) Getenv(name string) string {
	for _, pair := range slices.Backward(r.environ()) {
		if len(pair) > len(name) && pair[len(name)] == '=' && strings.HasPrefix(pair, name) {
			return pair[len(name)+1:]
		}
	}
	return ""
}

// Path returns the absolute folders of PATH, in order.
func (r *Runner) Path() []string {
	var dirs []string
	for _, dir := range filepath.SplitList(r.Getenv("PATH")) {
		if filepath.IsAbs(dir) {
			dirs = append(dirs, filepath.Clean(dir))
		}
	}
	return dirs
}

// Find returns the file of a program, given by name or by its path in a folder
// of PATH. The error is a [*MissingError].
func (r *Runner) Find(program string) (string, error) {
	for _, dir := range r.Path() {
		file := filepath.Join(dir, filepath.Base(program))
		if strings.Contains(program, "/") && program != file {
			continue
		}
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return file, nil
		}
	}
	return "", &MissingError{Program: filepath.Base(program)}
}

// Run runs c to its end or its deadline. A non-zero exit and a time-out are
// results; the error says that c could not start, or that ctx ended.
// Whatever c leaves running in the background lives on, and is not waited for.
func (r *Runner) Run(ctx context.Context, c Cmd) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	cmd, release, err := r.command(c)
	if err != nil {
		return nil, err
	}
	defer release()
	if c.MaxOutput == 0 {
		c.MaxOutput = defaultMaxOutput
	}
	if c.Timeout == 0 {
		c.Timeout = defaultTimeout
	}
	stdout, err := newCapture(c.MaxOutput)
	if err != nil {
		return nil, err
	}
	stderr, err := newCapture(c.MaxOutput)
	if err != nil {
		stdout.finish()
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = stdout.w, stderr.w

	res := &Result{}
	if err = cmd.Start(); err == nil {
		res.PID = cmd.Process.Pid
		res.TimedOut = wait(ctx, cmd, c.Timeout)
		res.ExitCode = exitCode(cmd.ProcessState)
		err = ctx.Err()
	}
	res.Stdout, res.Stderr = stdout.finish(), stderr.finish()
	res.Truncated = stdout.dropped+stderr.dropped > 0
	if err != nil {
		return nil, err
	}
	return res, nil
}

// Output runs c and returns all that it printed. A failure, a time-out or
// output past the limit is an error, in the program's words where it gave any.
func (r *Runner) Output(ctx context.Context, c Cmd) ([]byte, error) {
	res, err := r.Run(ctx, c)
	if err != nil {
		return nil, err
	}
	name := filepath.Base(c.Argv[0])
	switch said := bytes.TrimSpace(res.Stderr); {
	case res.TimedOut:
		return nil, fmt.Errorf("%s did not finish in time", name)
	case res.ExitCode != 0 && len(said) > 0:
		return nil, fmt.Errorf("%s failed: %.500s", name, said)
	case res.ExitCode != 0:
		return nil, fmt.Errorf("%s failed with status %d", name, res.ExitCode)
	case res.Truncated:
		return nil, fmt.Errorf("%s printed more than was expected", name)
	}
	return res.Stdout, nil
}

// A Process is a detached child.
type Process struct {
	PID int
	// Exit receives the exit code, if the process ends while Otomo runs.
	Exit <-chan int
}

// Detach starts c with its output discarded and no deadline. It outlives Otomo.
func (r *Runner) Detach(c Cmd) (*Process, error) {
	cmd, release, err := r.command(c)
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		release()
		return nil, err
	}
	exit := make(chan int, 1)
	go func() {
		_ = cmd.Wait() // the exit code says how it went
		release()
		exit <- exitCode(cmd.ProcessState)
	}()
	return &Process{PID: cmd.Process.Pid, Exit: exit}, nil
}

func (r *Runner) command(c Cmd) (cmd *exec.Cmd, release func(), err error) {
	if len(c.Argv) == 0 {
		return nil, nil, errors.New("no program to run")
	}
	if slices.ContainsFunc(slices.Concat(c.Argv, c.Env), func(arg string) bool { return strings.Contains(arg, "\x00") }) {
		return nil, nil, errors.New("an argument holds a NUL byte, which no program can receive")
	}
	file, err := r.Find(c.Argv[0])
	if err != nil {
		return nil, nil, err
	}
	if c.Dir == "" {
		c.Dir = r.Getenv("HOME")
	}
	if _, err := os.Stat(c.Dir); c.Dir != "" && err != nil {
		return nil, nil, fmt.Errorf("the working folder is gone: %w", err)
	}
	cmd = &exec.Cmd{
		Path: file,
		Args: append([]string{file}, c.Argv[1:]...),
		Dir:  c.Dir,
		Env:  slices.Concat(r.environ(), []string{"PWD=" + c.Dir}, c.Env),
		// A session of its own also leaves it no terminal to prompt on.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
		WaitDelay:   killDelay,
	}
	if c.Stdin != nil {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	if c.Sandbox == nil {
		return cmd, func() {}, nil
	}
	bwrap, err := r.Find("bwrap")
	if err != nil {
		return nil, nil, err
	}
	release, err = c.Sandbox.wrap(cmd, bwrap)
	return cmd, release, err
}

// wait reaps cmd, and ends its group first if ctx or the deadline says so.
func wait(ctx context.Context, cmd *exec.Cmd, timeout time.Duration) (timedOut bool) {
	done := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the exit code says how it went
		close(done)
	}()
	select {
	case <-done:
		return false
	case <-time.After(timeout):
		timedOut = true
	case <-ctx.Done():
	}
	group := -cmd.Process.Pid
	_ = syscall.Kill(group, syscall.SIGTERM) // fails only if the group is gone
	select {
	case <-done:
	case <-time.After(killDelay):
	}
	_ = syscall.Kill(group, syscall.SIGKILL)
	<-done
	return timedOut
}

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
