package e2e

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"otomo/internal/api"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
	"otomo/test/product"
)

func (w *world) pid() int { return product.JSON[api.Status](w.Otomo, "status").PID }

func (w *world) killDaemon(t *testing.T) {
	testenv.Must(t, syscall.Kill(w.pid(), syscall.SIGKILL))
	product.Eventually(t, "the daemon died", func() bool { return w.Pipe("", "status").Status == 1 })
}

func TestTheDaemonStartsOnDemandAndStaysSingle(t *testing.T) {
	w := newWorld(t)
	testenv.Must(t, os.Remove(w.Dirs.ConfigFile()))
	if r := w.Pipe("", "status", "--json"); r.Status != 1 || !strings.Contains(r.Stdout, `"serving": false`) || exists(w.Dirs.Socket()) {
		t.Fatalf("status before a start: %+v", r)
	}
	var wg sync.WaitGroup
	for range 6 {
		wg.Go(func() {
			if r := w.Pipe("", "tool", "list"); r.Status != 0 {
				t.Errorf("a racing client: %+v", r)
			}
		})
	}
	wg.Wait()
	if n := strings.Count(read(t, w.Dirs.DaemonLog()), "msg=serving"); n != 1 {
		t.Errorf("%d daemons served", n)
	}
	w.Fails("already serving", "daemon")
	contains(t, read(t, w.Dirs.ConfigFile()), "# deny = []")
	for _, path := range append(w.Dirs.Own(), w.Dirs.Socket(), w.Dirs.Database(), w.Dirs.Database()+"-wal", w.Dirs.ConfigFile()) {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}

	testenv.Must(t, syscall.Kill(w.pid(), syscall.SIGKILL))
	w.OK("tool", "list") // while it is still dying
	w.OK("stop")
	if r := w.Pipe("", "status"); r.Status != 1 {
		t.Errorf("status after stop: %+v", r)
	}
}

func TestTheDaemonExitsWithTheLogin(t *testing.T) {
	w := newWorld(t)
	w.OK("tool", "list")
	product.Eventually(t, "the daemon exited", func() bool {
		os.Remove(w.Dirs.Socket())
		return strings.Contains(read(t, w.Dirs.DaemonLog()), "the login has ended")
	})
}

func TestAPausedDaemonIsNamed(t *testing.T) {
	w := newWorld(t)
	w.OK("tool", "list")
	pid := w.pid()
	testenv.Must(t, syscall.Kill(pid, syscall.SIGSTOP))
	var wg sync.WaitGroup
	for _, command := range []string{"status", "history"} {
		wg.Go(func() {
			contains(t, w.Pipe("", command).Stderr, fmt.Sprintf("does not answer; if it was paused, `kill -CONT %d`", pid))
		})
	}
	wg.Wait()
	testenv.Must(t, syscall.Kill(pid, syscall.SIGCONT))
	w.OK("history")
}

func TestOutputThatIsLostFailsTheCommand(t *testing.T) {
	w := newWorld(t)
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	testenv.Must(t, err)
	defer full.Close()
	w.model.Script(modeltest.Say("hello"))
	for _, args := range [][]string{{"ask", "hi"}, {"history", "export"}, {"config"}, {"tool", "list"}, {"--help"}} {
		var said strings.Builder
		cmd := w.Command(args...)
		if cmd.Stdout, cmd.Stderr = full, &said; cmd.Run() == nil || !strings.Contains(said.String(), "no space left") {
			t.Errorf("%q succeeded, or said %q", args, &said)
		}
	}
}

func TestAFailedLoginLeavesTheConfigAlone(t *testing.T) {
	w := newWorld(t)
	nothing := httptest.NewServer(http.NotFoundHandler())
	defer nothing.Close()
	before := read(t, w.Dirs.ConfigFile())
	for _, provider := range []string{"local", "other"} {
		if w.Fails("404", "login", provider, "--url", nothing.URL); read(t, w.Dirs.ConfigFile()) != before {
			t.Errorf("%s left:\n%s", provider, read(t, w.Dirs.ConfigFile()))
		}
	}
}

func TestNothingIsPointedAtABinaryFromGoRun(t *testing.T) {
	w := newWorld(t)
	passing := w.bin.Write("go-build1/b001/exe/otomo", read(t, w.Binary))
	testenv.Must(t, os.Chmod(passing, 0o700))
	w.Binary = passing
	product.Eventually(t, "no fork held the copy open", func() bool { return w.Command("--version").Run() == nil })
	w.Fails("run `make build`", "mcp", "config", "claude")
	w.Fails("run `make build`", "install", "kit", "claude", "--yes")
	w.OK("uninstall", "path")
}

func TestADaemonThatCannotStartSaysWhy(t *testing.T) {
	w := newWorld(t)
	testenv.Must(t, os.Mkdir(w.Dirs.Database(), 0o700))
	w.Fails(w.Dirs.Database()+": is a directory", "history")
	if r := w.Pipe("", "doctor"); r.Status != 1 {
		t.Errorf("doctor: %+v", r)
	}
}

func TestTheSocketSpeaksJSONRPCAfterAHandshake(t *testing.T) {
	w := newWorld(t)
	w.OK("tool", "list")
	conn, err := net.Dial("unix", w.Dirs.Socket())
	testenv.Must(t, err)
	defer conn.Close()
	replies := bufio.NewReader(conn)
	for i, c := range []struct{ send, want string }{
		{`"method":"grant.list"`, "opens with hello"},
		{`"method":"hello","params":{"protocol":999}`, "speaks protocol 1, not 999"},
		{`"method":"hello","params":{"protocol":1}`, `"key_variables":["OPENAI_API_KEY","XAI_API_KEY"]`},
		{`"method":"grant.list"`, `"result":[]`},
		{`"method":"nothing"`, `"code":-32601`},
		{`"method":"ask","params":{"text":7}`, `"code":-32602`},
		{`nonsense`, `"code":-32700`},
	} {
		fmt.Fprintf(conn, `{"jsonrpc":"2.0","id":%d,%s}`+"\n", i, c.send)
		reply, err := replies.ReadString('\n')
		testenv.Must(t, err)
		contains(t, reply, c.want)
	}
}

func TestABrokenConfigNeverLoosensThePolicy(t *testing.T) {
	w := newWorld(t)
	w.bin.Write("a.txt", "text")
	readFile := []string{"tool", "call", "read_file", `{"path":"a.txt"}`}
	w.OK(readFile...)
	w.OK("config", "set", "policy.deny", `["read_file"]`)
	w.Fails("policy denies", readFile...)

	w.Configure("[policy]\ndney = []")
	r := w.Fails("policy denies", readFile...)
	contains(t, r.Stderr, `line 2: unknown key "policy.dney"; did you mean "policy.deny"?`, "last good settings")
	w.OK("stop")
	w.Fails("nothing runs until the config is mended", readFile...)
	w.Fails("line 2", "ask", "hello")
	w.Fails("line 2", "config", "check")

	w.Configure("")
	w.OK(readFile...)
}

func TestKeysComeFromTheClientAndReachNoChild(t *testing.T) {
	const key = "a-key-from-the-environment"
	w := newWorld(t, func(b *testenv.Bin) { b.Link("bash", "env") })
	w.UseModel(w.model.URL, "providers.local.api_key_env = 'LOCAL_KEY'", "policy.dangerous_auto_approve = true")
	without := w.Env
	w.Env = append(w.Env[:len(w.Env):len(w.Env)], "LOCAL_KEY="+key)
	w.bin.Write("notes", "it is "+key)
	w.model.Script(modeltest.Call("run_shell", `{"command":"env > seen"}`), modeltest.Call("read_file", `{"path":"notes"}`), modeltest.Say("ok"))
	w.OK("ask", "hello")
	contains(t, w.lastRequest().Header.Get("Authorization"), key)
	contains(t, read(t, w.Dir+"/seen"), "HOME=")
	lacks(t, read(t, w.Dir+"/seen")+string(w.lastRequest().Body)+read(t, fmt.Sprintf("/proc/%d/environ", w.pid())), key)

	w.Env = without
	w.Fails("run `otomo login local`, or set LOCAL_KEY", "ask", "hello")
}

func TestLoginStoresAKeyThatNoToolCanRead(t *testing.T) {
	const key = "a-key-that-was-typed-in"
	w := newWorld(t, func(b *testenv.Bin) { b.Link("bash", "cat") })
	w.Configure("policy.dangerous_auto_approve = true\n[log]")
	term := w.Terminal("login", "local", "--url", w.model.URL)
	term.Expect("API key for local")
	term.Type(key + "\n")
	term.Expect("now answers with local/mock")
	lacks(t, term.Screen(), key)
	contains(t, w.OK("models"), "local/mock")

	w.model.Script(modeltest.Calls(
		modeltest.ToolCall{Name: "read_file", Args: `{"path":"` + w.Dirs.KeyFile() + `"}`},
		modeltest.ToolCall{Name: "grep_files", Args: `{"pattern":"typed","path":"~/.local"}`},
		modeltest.ToolCall{Name: "run_shell", Args: `{"command":"cat ~/.local/share/otomo/k*"}`},
	), modeltest.Say("no"), modeltest.Say("hello"))
	w.Pipe("", "ask", "what is my key?")
	contains(t, w.lastRequest().Header.Get("Authorization"), key)
	lacks(t, string(w.lastRequest().Body), key)

	w.OK("logout", "local")
	w.OK("ask", "hello")
	if w.lastRequest().Header.Get("Authorization") != "" || w.onDisk(t, key) {
		t.Error("the key outlived logout")
	}
}

func TestWithoutADesktopEverythingDegradesAlone(t *testing.T) {
	w := newWorld(t)
	health := map[string]api.Health{}
	for _, check := range product.JSON[[]api.Check](w.Otomo, "doctor") {
		if health[check.Name] = check.Health; check.Health != api.Healthy && check.Fix == "" {
			t.Errorf("no fix: %+v", check)
		}
	}
	if health["model"] != api.Healthy || health["omarchy"] != api.Missing || health["sandbox"] != api.Missing {
		t.Errorf("health: %v", health)
	}
	w.Fails("Hyprland", "tool", "call", "omarchy_desktop_state")
	w.Fails("Omarchy", "tool", "call", "omarchy_theme")
}

func TestMisuseNamesTheCause(t *testing.T) {
	w := newWorld(t)
	for want, args := range map[string][]string{
		`did you mean "ask"?`:           {"aks", "hello"},
		"`otomo ask` takes a question":  {"what is playing?"},
		`did you mean "search"?`:        {"history", "serach"},
		"usage: otomo tool call NAME":   {"tool", "call"},
		"must be one JSON object":       {"tool", "call", "read_file", "{path}"},
		"there is no question":          {"ask"},
		"no earlier conversation":       {"ask", "-c", "more"},
		`there is no provider "nobody"`: {"ask", "-m", "nobody/x", "hello"},
		"there is nothing to undo":      {"undo"},
		`unexpected argument "foo"`:     {"web", "foo"},
		"is neither elevenlabs":         {"voice", "key", "zz"},
		"there is no grant 7":           {"grants", "revoke", "7"},
		`"seven" is not an id`:          {"memory", "forget", "seven"},
		"or pass --all":                 {"history", "delete"},
		"must be from 1024 to 65535":    {"config", "set", "server.port", "1"},
	} {
		w.Fails(want, args...)
	}
	contains(t, w.OK("completion", "bash"), "__start_otomo")
	contains(t, w.Pipe("", "__complete", "tool", "call", "").Stdout, "omarchy_theme\n")
}

func TestCheckNeedsNoDaemon(t *testing.T) {
	w := newWorld(t)
	contains(t, w.OK("check", "git", "reset", "--hard"), "destroy: ")
	contains(t, w.OK("check", "ls | wc -l", "--json"), `"effect": "read"`, `"reason": "`)
	contains(t, w.OK("check", "--json", "$CMD"), `"effect": "opaque"`)
	if exists(w.Dirs.Socket()) {
		t.Error("a daemon started")
	}
}
