package clients

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const (
	// scratchVariable names the run's own folder, and marks the inner run.
	scratchVariable = "TEST_CLIENTS_SCRATCH"
	// freshVariable marks a namespace whose loopback is still down.
	freshVariable = "TEST_CLIENTS_FRESH_NETWORK"
)

var errNoMain = errors.New("TestMain must call clients.Main")

// Main runs the tests and returns their exit status. Where the kernel allows
// it, they run in a network namespace with only loopback, so that an agent
// reaches the tests' servers and nothing else.
func Main(m *testing.M) int {
	var err error
	switch {
	case os.Getenv(freshVariable) != "":
		err = enterNetwork()
	case os.Getenv(scratchVariable) != "":
		return m.Run()
	default:
		err = runAgain()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "clients:", err)
		return 1
	}
	return 0
}

// runAgain runs this binary in the first kind of namespace that can be made.
func runAgain() error {
	scratch, err := os.MkdirTemp("", "otomo-clients")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	self, err := os.Executable()
	if err != nil {
		return err
	}
	same := func(id int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
	runtime.LockOSThread() // Pdeathsig follows the thread.
	for _, attr := range []*syscall.SysProcAttr{
		{Cloneflags: unix.CLONE_NEWNET},
		{
			Cloneflags:  unix.CLONE_NEWNET | unix.CLONE_NEWUSER,
			UidMappings: same(os.Getuid()), GidMappings: same(os.Getgid()),
			AmbientCaps: []uintptr{unix.CAP_NET_ADMIN},
		},
		{},
	} {
		attr.Pdeathsig = syscall.SIGKILL
		cmd := exec.Command(self, os.Args[1:]...)
		cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = os.Stdout, os.Stderr, attr
		cmd.Env = append(os.Environ(), scratchVariable+"="+scratch)
		if attr.Cloneflags != 0 {
			cmd.Env = append(cmd.Env, freshVariable+"=1")
		}
		if err = cmd.Start(); err == nil {
			return cmd.Wait()
		}
	}
	return err
}

// enterNetwork raises loopback, and starts over without the right to do so,
// since bubblewrap refuses to run with it.
func enterNetwork() error {
	runtime.LockOSThread() // Capabilities belong to the thread.
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP)
	if err := errors.Join(
		unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback),
		unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0),
		os.Unsetenv(freshVariable),
	); err != nil {
		return fmt.Errorf("raising loopback: %w", err)
	}
	return syscall.Exec(os.Args[0], os.Args, os.Environ())
}
