// Package testenv keeps tests away from the real machine.
package testenv

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"otomo/internal/sys/proc"
	"otomo/internal/sys/xdg"
)

// Need returns the path of a real program. Without it the test is skipped, or
// fails in CI, where everything is meant to be installed.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Skip(t, program+" is not installed")
	}
	return path
}

// Skip skips a test that cannot run here, or fails it in CI.
func Skip(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// A Bin is an empty home and a PATH that holds only what the test puts there.
type Bin struct {
	// Dir is the only folder on PATH.
	Dir string
	// Home and Runtime are HOME and XDG_RUNTIME_DIR.
	Home, Runtime string
	// Env is the whole environment. Append to it before starting anything.
	Env []string

	t testing.TB
}

// NewBin returns a Bin that is removed when the test ends.
func NewBin(t testing.TB) *Bin {
	t.Helper()
	// Not t.TempDir, whose long names overflow a socket's address.
	root, err := os.MkdirTemp("", "ot")
	Must(t, err)
	t.Cleanup(func() { os.RemoveAll(root) })
	root, err = filepath.EvalSymlinks(root)
	Must(t, err)
	b := &Bin{t: t, Dir: root + "/bin", Home: root + "/home", Runtime: root + "/run"}
	for _, dir := range []string{b.Dir, b.Home, b.Runtime} {
		Must(t, os.Mkdir(dir, 0o700))
	}
	b.Env = []string{"PATH=" + b.Dir, "HOME=" + b.Home, "XDG_RUNTIME_DIR=" + b.Runtime, "LANG=C.UTF-8"}
	return b
}

// T returns the test that the Bin belongs to.
func (b *Bin) T() testing.TB { return b.t }

// Runner returns a spawner for the Bin's environment.
func (b *Bin) Runner() *proc.Runner {
	return proc.NewRunner(func() []string { return b.Env })
}

// Dirs creates and returns Otomo's folders in the Bin's home.
func (b *Bin) Dirs() xdg.Dirs {
	b.t.Helper()
	dirs, err := xdg.Find(b.Runner().Getenv)
	Must(b.t, err)
	Must(b.t, dirs.Create())
	return dirs
}

// Script puts a /bin/sh script on the path.
func (b *Bin) Script(name, body string) {
	b.t.Helper()
	// A fork by another test while the file is open would make it "busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	Must(b.t, os.WriteFile(filepath.Join(b.Dir, name), []byte("#!/bin/sh\n"+body+"\n"), 0o755))
}

// Link puts real programs on the path, under the rule of [Need].
func (b *Bin) Link(programs ...string) {
	b.t.Helper()
	for _, name := range programs {
		if err := os.Symlink(Need(b.t, name), filepath.Join(b.Dir, name)); !os.IsExist(err) {
			Must(b.t, err)
		}
	}
}

// Sandbox puts bash and a working bubblewrap on the path, under the rule of [Need].
func (b *Bin) Sandbox() {
	b.t.Helper()
	b.Link("bash", "bwrap")
	if err := b.Runner().CheckSandbox(b.t.Context()); err != nil {
		Skip(b.t, "bubblewrap does not work here: "+err.Error())
	}
}

// Write creates a file and its folders under the home, and returns its path.
func (b *Bin) Write(name, content string) string {
	b.t.Helper()
	return Write(b.t, filepath.Join(b.Home, name), content)
}

// Bus starts a real session bus that activates no services, adds it to the
// environment and returns its address.
func (b *Bin) Bus() string {
	b.t.Helper()
	config := filepath.Join(b.Runtime, "bus.conf")
	Must(b.t, os.WriteFile(config, []byte(`<busconfig><type>session</type><listen>unix:path=`+b.Runtime+`/bus</listen>
<policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>`), 0o600))
	cmd := exec.Command(Need(b.t, "dbus-daemon"), "--nofork", "--print-address", "--config-file", config)
	out, err := cmd.StdoutPipe()
	Must(b.t, err)
	Must(b.t, cmd.Start())
	b.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	address, err := bufio.NewReader(out).ReadString('\n')
	Must(b.t, err)
	address = strings.TrimSpace(address)
	b.Env = append(b.Env, "DBUS_SESSION_BUS_ADDRESS="+address)
	return address
}
