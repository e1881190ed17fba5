package proc

import (
	"context"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A Sandbox confines a process with bubblewrap. In any sandbox, setuid programs
// such as sudo gain nothing.
type Sandbox struct {
	// ReadOnly makes every file read-only, takes away the network and all
	// sockets, and leaves only harmless variables in the environment.
	ReadOnly bool
	// ListsProcesses keeps a read-only process among the machine's others, where
	// ps and pgrep can find themselves. It can then signal none at all.
	ListsProcesses bool
	// Hide lists folders that appear empty and files that cannot be opened.
	Hide []string
	// Only, if set, is the one folder of the user's that the process sees: read-only, as its
	// working folder. Besides it there are the system's programs and a small /tmp, and no
	// network, socket, other process or variable of ours. The other fields do not apply.
	Only string
}

const lineVariable = "OTOMO_LINE"

// Bash returns the command that runs a line of bash. The line stays out of the
// arguments, where `pgrep -f name` would find itself and take name for running.
func Bash(line string) Cmd {
	return Cmd{Argv: []string{"bash", "-c", `eval "unset ` + lineVariable + `; $` + lineVariable + `"`}, Env: []string{lineVariable + "=" + line}}
}

// CheckSandbox returns why no sandbox can be made here, or nil.
func (r *Runner) CheckSandbox(ctx context.Context) error {
	_, err := r.Output(ctx, Cmd{Argv: []string{"bash", "-c", ":"}, Dir: "/", Sandbox: &Sandbox{ReadOnly: true}})
	return err
}

// wrap rewrites cmd to run under bwrap.
func (s *Sandbox) wrap(cmd *exec.Cmd, bwrap string) (release func(), err error) {
	empty, err := os.MkdirTemp("", "otomo-empty-")
	if err != nil {
		return nil, err
	}
	release = func() {
		os.Remove(empty)
		for _, f := range cmd.ExtraFiles {
			f.Close()
		}
	}
	var confine []string
	switch {
	case s.Only != "":
		confine, err = isolated(cmd, s.Only)
	case s.ReadOnly:
		confine, err = readOnly(cmd, s.ListsProcesses)
	default:
		confine, err = writable(cmd)
	}
	var options string
	if err == nil {
		// On the command line, the hidden paths would look to pgrep like running apps.
		all := slices.Concat([]string{"--unshare-user", "--cap-drop", "ALL"}, confine, hide(s.Hide, empty))
		options, err = pass(cmd, []byte(strings.Join(all, "\x00")+"\x00"))
	}
	if err != nil {
		release()
		return nil, err
	}
	cmd.Path, cmd.Args = bwrap, append([]string{bwrap, "--args", options, "--"}, cmd.Args...)
	return release, nil
}

func readOnly(cmd *exec.Cmd, listsProcesses bool) ([]string, error) {
	// The host's /proc stays, so that ps works; the user namespace keeps other
	// processes' memory, environment and root folder closed.
	args := []string{"--ro-bind", "/", "/", "--dev", "/dev", "--unshare-net", "--unshare-ipc", "--die-with-parent"}
	// A read-only mount does not stop a connection to a socket file, and those
	// lie anywhere, so no socket may be made.
	denied := []uint32{unix.SYS_SOCKET, unix.SYS_IO_URING_SETUP}
	if listsProcesses {
		denied = append(denied, unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO,
			unix.SYS_RT_TGSIGQUEUEINFO, unix.SYS_PIDFD_SEND_SIGNAL, unix.SYS_SETPRIORITY)
	} else {
		args = append(args, "--unshare-pid")
	}
	filter, err := pass(cmd, deny(denied))
	if err != nil {
		return nil, err
	}
	cmd.Env = append(slices.DeleteFunc(cmd.Env, func(pair string) bool { return !harmless(pair) }),
		"TMPDIR=/dev/shm", "GIT_OPTIONAL_LOCKS=0")
	return append(args, "--seccomp", filter), nil
}

func isolated(cmd *exec.Cmd, dir string) ([]string, error) {
	const inside, scratch = "/package", 64 << 20
	// The folders of PATH are not there, and may hold only a link.
	program, err := filepath.EvalSymlinks(cmd.Path)
	if err != nil {
		return nil, err
	}
	cmd.Args[0], cmd.Env = program, []string{"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=/tmp", "LANG=C.UTF-8"}
	args := []string{"--unshare-all", "--disable-userns", "--die-with-parent", "--hostname", "sandbox"}
	for _, path := range []string{"/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime"} {
		args = append(args, "--ro-bind-try", path, path)
	}
	// The kernel's keyring is in no namespace.
	filter, err := pass(cmd, deny([]uint32{unix.SYS_SOCKET, unix.SYS_IO_URING_SETUP, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY}))
	return append(args, "--ro-bind", dir, inside, "--chdir", inside, "--proc", "/proc", "--dev", "/dev", "--size", strconv.Itoa(scratch), "--tmpfs", "/tmp",
		"--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/", "--seccomp", filter), err
}

func writable(cmd *exec.Cmd) ([]string, error) {
	args := []string{"--dev-bind", "/", "/"}
	// In a user namespace root's files belong to nobody, and ssh refuses to
	// start with such an include. It gets copies that the user owns.
	includes, _ := filepath.Glob("/etc/ssh/ssh_config.d/*.conf")
	for _, file := range resolved(includes) {
		content, err := os.ReadFile(file)
		if err != nil {
			continue
		}
		fd, err := pass(cmd, content)
		if err != nil {
			return nil, err
		}
		args = append(args, "--ro-bind-data", fd, file)
	}
	return args, nil
}

func hide(paths []string, empty string) (args []string) {
	var dirs []string
	for _, path := range resolved(paths) {
		if slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(path, dir) }) {
			continue // bwrap cannot mount inside a folder that is already hidden
		}
		cover := os.DevNull
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			cover, dirs = empty, append(dirs, path+"/")
		}
		args = append(args, "--ro-bind", cover, path)
	}
	return args
}

// resolved returns the real names of those paths that exist, parents first.
func resolved(paths []string) (existing []string) {
	for _, path := range paths {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			existing = append(existing, target)
		}
	}
	slices.Sort(existing)
	return slices.Compact(existing)
}

func harmless(pair string) bool {
	name, _, _ := strings.Cut(pair, "=")
	switch name {
	case "PATH", "HOME", "PWD", "USER", "LOGNAME", "SHELL", "EDITOR", "BROWSER", "TERMINAL", "LANG", "LANGUAGE", "TZ", "OMARCHY_PATH", lineVariable:
		return true
	}
	return strings.HasPrefix(name, "LC_") || strings.HasPrefix(name, "XDG_")
}

// pass gives cmd a descriptor that holds content, and returns its number.
func pass(cmd *exec.Cmd, content []byte) (string, error) {
	fd, err := unix.MemfdCreate("otomo", unix.MFD_CLOEXEC)
	if err != nil {
		return "", err
	}
	f := os.NewFile(uintptr(fd), "memfd")
	cmd.ExtraFiles = append(cmd.ExtraFiles, f)
	_, err = f.WriteAt(content, 0)
	return strconv.Itoa(2 + len(cmd.ExtraFiles)), err
}

// deny returns a seccomp filter that fails the given system calls.
func deny(calls []uint32) []byte {
	const (
		load    = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		ifEqual = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		ifAbove = unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K
		ret     = unix.BPF_RET | unix.BPF_K

		numberOffset, archOffset = 0, 4
		x32Calls                 = 1 << 30
	)
	arch := uint32(unix.AUDIT_ARCH_X86_64)
	if runtime.GOARCH == "arm64" {
		arch = unix.AUDIT_ARCH_AARCH64
	}
	// Every refusal jumps to the last instruction.
	n := uint8(len(calls))
	program := []unix.SockFilter{
		{Code: load, K: archOffset},
		{Code: ifEqual, K: arch, Jf: n + 3},
		{Code: load, K: numberOffset},
		{Code: ifAbove, K: x32Calls, Jt: n + 1},
	}
	for i, call := range calls {
		program = append(program, unix.SockFilter{Code: ifEqual, K: call, Jt: n - uint8(i)})
	}
	program = append(program,
		unix.SockFilter{Code: ret, K: unix.SECCOMP_RET_ALLOW},
		unix.SockFilter{Code: ret, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)})
	filter, _ := binary.Append(nil, binary.NativeEndian, program) // of fixed size, so it cannot fail
	return filter
}
