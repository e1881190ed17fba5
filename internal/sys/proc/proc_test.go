package proc_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
)

func TestOnlyProgramsOnThePathStart(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Script("hello", "echo hi")
	bin.Env = append(bin.Env, "PATH=.:"+bin.Dir)
	for _, program := range []string{"sh", "/bin/sh", bin.Dir + "/../../../bin/sh", "./hello"} {
		_, err := bin.Runner().Run(t.Context(), proc.Cmd{Argv: []string{program}})
		if _, ok := errors.AsType[*proc.MissingError](err); !ok {
			t.Errorf("%s: %v", program, err)
		}
	}
	for _, program := range []string{"hello", bin.Dir + "/hello"} {
		if out, err := bin.Runner().Output(t.Context(), proc.Cmd{Argv: []string{program}}); string(out) != "hi\n" {
			t.Errorf("%s: %q, %v", program, out, err)
		}
	}
}

func TestLongOutputKeepsItsHeadAndTail(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Link("seq")
	res, err := bin.Runner().Run(t.Context(), proc.Cmd{Argv: []string{"seq", "100000"}, MaxOutput: 16})
	testenv.Must(t, err)
	if want := "1\n2\n3\n4\n\n[588879 bytes left out]\n\n100000\n"; string(res.Stdout) != want || !res.Truncated {
		t.Errorf("got %q", res.Stdout)
	}
}

func TestABackgroundChildIsNeitherAwaitedNorKilled(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Link("sleep")
	bin.Script("fork", "sleep 600 & echo $!; echo oops >&2; exit 3")
	res, err := bin.Runner().Run(t.Context(), proc.Cmd{Argv: []string{"fork"}})
	testenv.Must(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(res.Stdout)))
	testenv.Must(t, err)
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil || res.TimedOut || res.ExitCode != 3 || string(res.Stderr) != "oops\n" {
		t.Errorf("kill: %v, result: %+v", err, res)
	}
}

func TestTheDeadlineEndsTheWholeGroup(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Link("sleep")
	fifo := bin.Home + "/fifo"
	testenv.Must(t, syscall.Mkfifo(fifo, 0o600))
	bin.Script("stubborn", "(trap '' TERM; sleep 600 >fifo) & wait")
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		pipe, err := os.Open(fifo) // returns when the grandchild runs
		if cancel(); err == nil {
			_, err = io.ReadAll(pipe) // and this when it is dead
			pipe.Close()
		}
		ended <- err
	}()
	if _, err := bin.Runner().Run(ctx, proc.Cmd{Argv: []string{"stubborn"}, Timeout: time.Hour}); !errors.Is(err, context.Canceled) {
		t.Fatalf("an ended context gave %v", err)
	}
	testenv.Must(t, <-ended)

	res, err := bin.Runner().Run(t.Context(), proc.Cmd{Argv: []string{"sleep", "600"}, Timeout: time.Millisecond})
	if err != nil || !res.TimedOut || res.ExitCode < 128 {
		t.Errorf("a time-out gave %+v, %v", res, err)
	}
}

func TestTheReadOnlySandboxHolds(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Sandbox()
	bin.Link("cat", "socat")
	bin.Env = append(bin.Env, "TOKEN=leak")
	bin.Write("open", "leak")
	hide := []string{bin.Write("vault/key", "leak"), bin.Home + "/vault", bin.Write(".env", "leak"), bin.Home + "/absent"}
	listen := func(network, address string) string {
		l, err := net.Listen(network, address)
		testenv.Must(t, err)
		t.Cleanup(func() { l.Close() })
		go func() {
			for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
				_, _ = conn.Write([]byte("leak"))
				conn.Close()
			}
		}()
		return l.Addr().String()
	}
	leaks := func(script string, sandbox *proc.Sandbox) bool {
		res, err := bin.Runner().Run(t.Context(), proc.Cmd{Argv: []string{"bash", "-c", script}, Sandbox: sandbox})
		testenv.Must(t, err)
		return string(res.Stdout) == "leak"
	}
	sandbox, listing := &proc.Sandbox{ReadOnly: true, Hide: hide}, &proc.Sandbox{ReadOnly: true, Hide: hide, ListsProcesses: true}
	for _, script := range []string{
		"cat vault/key", "cat .env", "printf %s $TOKEN", ": >new && printf leak",
		"cat /proc/" + strconv.Itoa(os.Getpid()) + "/root$HOME/.env",
		"kill -0 " + strconv.Itoa(os.Getpid()) + " && printf leak",
		"socat -u unix:" + listen("unix", bin.Home+"/socket") + " -",
		"socat -u tcp:" + listen("tcp", "127.0.0.1:0") + " -",
	} {
		if outside, inside := leaks(script, nil), leaks(script, sandbox) || leaks(script, listing); !outside || inside {
			t.Errorf("%s: works outside %v, inside %v", script, outside, inside)
		}
	}
	if !leaks("cat open", sandbox) {
		t.Error("an ordinary file cannot be read")
	}
}

func TestQuoteSurvivesTheShell(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Link("bash")
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("ab '\"\\$`\n;*~#é{},!")
	argv := make([]string, 500)
	for i := range argv {
		for range random.IntN(6) {
			argv[i] += string(alphabet[random.IntN(len(alphabet))])
		}
	}
	out, err := bin.Runner().Output(t.Context(), proc.Cmd{Argv: []string{"bash", "-c", `printf '%s\0' ` + proc.Quote(argv...)}})
	if err != nil || string(out) != strings.Join(argv, "\x00")+"\x00" {
		t.Errorf("the shell read back %q, %v", out, err)
	}
}
