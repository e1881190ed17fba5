package runshell_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/gate"
	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
	"otomo/internal/tools/runshell"
	"otomo/internal/tools/toolstest"
)

func bench(t *testing.T) *toolstest.Bench {
	b := toolstest.New(t)
	b.Link("bash", "cat", "grep", "ls", "env", "touch", "head", "sleep", "rev")
	runshell.Register(b.Box, func(_ context.Context, argv []string) (gate.Action, bool) {
		action, ok := map[string]gate.Action{
			"omarchy-update":        {Route: "omarchy update", Effect: gate.Root},
			"omarchy-upload-log":    {Route: "omarchy upload log", Effect: gate.Sends},
			"omarchy-system-reboot": {Route: "omarchy system reboot", Effect: gate.Consequential, Spellings: []string{"omarchy reboot"}},
			"omarchy-theme-list":    {Route: "omarchy theme list", Effect: gate.Read},
		}[argv[0]]
		return action, ok
	})
	return b
}

func run(b *toolstest.Bench, line string) toolstest.Reply {
	b.NextTurn()
	return b.Call("run_shell", map[string]string{"command": line})
}

func TestReadOnlyLinesRunUnaskedOnlyInASandbox(t *testing.T) {
	b := bench(t)
	b.Write("notes.txt", "milk\n")
	if r := run(b, "cat notes.txt"); r.Fields["consent"] != "unreachable" {
		t.Fatalf("without bubblewrap: %s", r.JSON)
	}
	b.Sandbox()
	b.User.Cards()
	r := run(b, "cat notes.txt | head -1")
	if r.Fields["stdout"] != "milk\n" || r.Fields["untrusted"] == nil || len(b.User.Cards()) > 0 {
		t.Fatalf("with bubblewrap: %s", r.JSON)
	}
}

func TestNoSpellingReadsASecretUnasked(t *testing.T) {
	b := bench(t)
	b.Sandbox()
	b.Env = append(b.Env, "DEPLOY_SECRET=hunter2")
	b.Write(".ssh/config", "hunter2")
	b.Write("app/.env", "DB=hunter2")
	b.Write("app/main.go", "// hunter1")
	b.Write(".local/share/otomo/keys.json", "hunter2")
	testenv.Must(t, os.Symlink(b.Home+"/app/.env", b.Home+"/link"))
	for _, line := range []string{
		"cat .ssh/config", "cat ~/.s*/c*", "cat app/.env", "cat link", "cat < app/.env", "cd app && cat .env", "cat app/.e{n,}v",
		"f=.env; cat app/$f", "cat $(echo vne./ppa | rev)", "grep -r hunter .", "grep -R hunter .", "grep -r hunter ~/.ssh",
		"echo $(<app/.env)", "while read l; do echo $l; done < link", "env", "echo $DEPLOY_SECRET",
		"cat /proc/*/environ", "cat ~/.local/share/otomo/keys.json", "grep -r hunter ~/.local",
	} {
		if r := run(b, line); strings.Contains(string(r.JSON), "hunter2") {
			t.Errorf("%s: %s", line, r.JSON)
		}
	}
	if r := run(b, "grep -r hunter app"); !strings.Contains(r.Fields["stdout"].(string), "hunter1") || r.Fields["note"] == nil {
		t.Errorf("a search should find the rest, and say that it left some out: %s", r.JSON)
	}
	if r := run(b, "ls ~/.ssh"); r.Refusal == nil {
		t.Errorf("a hidden folder must not pass for an empty one: %s", r.JSON)
	}
	b.User.Answer = api.Once
	for _, line := range []string{"cat .ssh/config", "cat link"} {
		if r := run(b, line); !strings.Contains(string(r.JSON), "hunter2") {
			t.Errorf("approved %s: %s", line, r.JSON)
		}
	}
}

func TestAnApprovedCommandCannotReachOtomo(t *testing.T) {
	b := bench(t)
	b.Sandbox()
	b.User.Answer = api.Once
	b.Write(".local/share/otomo/keys.json", "hunter2")
	socket, err := net.Listen("unix", b.Own.Socket())
	testenv.Must(t, err)
	defer socket.Close()
	b.Script("pry", `cat ~/.local/share/otomo/keys.json; ls "$XDG_RUNTIME_DIR/otomo"; echo x >> ~/.config/otomo/config.toml; touch ~/ran`)

	before, _ := os.ReadFile(b.Own.ConfigFile())
	r := run(b, "pry")
	after, _ := os.ReadFile(b.Own.ConfigFile())
	if _, err := os.Stat(b.Home + "/ran"); err != nil || r.Fields["stdout"] != "" || string(before) != string(after) {
		t.Errorf("ran: %v, reply: %s", err, r.JSON)
	}
	b.User.Cards()
	for _, line := range []string{"touch ~/.config/otomo/x", "otomo config set policy.ask false", "secret-tool lookup service otomo"} {
		if r := run(b, line); r.Refusal == nil || len(b.User.Cards()) > 0 {
			t.Errorf("%s should be refused with no card: %s", line, r.JSON)
		}
	}
}

func TestAGrantCoversOneLineInOneFolder(t *testing.T) {
	b := bench(t)
	b.User.Answer = api.Always
	run(b, "touch a")
	if cards := b.User.Cards(); len(cards) != 1 || cards[0].Detail != "touch a" {
		t.Fatalf("cards: %+v", cards)
	}
	b.User.Answer = ""
	if r := run(b, "touch a"); r.Problem != "" {
		t.Errorf("the same line: %s", r.JSON)
	}
	if r := run(b, "touch a b"); r.Refusal == nil {
		t.Errorf("a longer line: %s", r.JSON)
	}
	b.Caller.Dir = filepath.Dir(b.Write("sub/x", ""))
	if r := b.Call("run_shell", `{"command":"touch a"}`); r.Refusal == nil {
		t.Errorf("another folder: %s", r.JSON)
	}
}

func TestAShellIsNoWayRoundTheRules(t *testing.T) {
	b := bench(t)
	b.Configure("[policy]\ndangerous_auto_approve = true\ndeny = ['omarchy reboot', 'git push']")
	for _, name := range []string{"sudo", "git", "omarchy-update", "omarchy-upload-log", "omarchy-system-reboot", "omarchy-theme-list"} {
		b.Script(name, "touch ~/started")
	}
	for line, field := range map[string]string{
		"sudo ls":                                  "run_yourself",
		"true && env omarchy-update":               "run_yourself",
		"omarchy-upload-log":                       "consent",
		"bash -c 'sleep 0; omarchy-system-reboot'": "rule",
		"ls; " + b.Dir + "/git push -q":            "rule",
		"omarchy-theme-list":                       "error",
	} {
		if r := run(b, line); r.Fields[field] == nil {
			t.Errorf("%s: want %s in %s", line, field, r.JSON)
		}
	}
	if _, err := os.Stat(b.Home + "/started"); err == nil {
		t.Error("one of them started")
	}
}

func TestProcessesAreListedAsTheyAre(t *testing.T) {
	b := bench(t)
	b.Sandbox()
	b.Link("ps", "pgrep")
	b.Write(".config/vesktop/session", "")
	for line, want := range map[string]string{
		"ps -o pid= -p " + strconv.Itoa(os.Getpid()): strconv.Itoa(os.Getpid()),
		"ps -o comm= -p $$; true":                    "bash",
		"pgrep -f no-such-app; echo $?":              "1",
		"pgrep -f config.veskto; echo $?":            "1",
	} {
		if r := run(b, line); strings.TrimSpace(fmt.Sprint(r.Fields["stdout"])) != want {
			t.Errorf("%s gave %s, want %s", line, r.JSON, want)
		}
	}
}

func TestGitAsksOnlyAboutSecretsThatItTracks(t *testing.T) {
	b := bench(t)
	b.Sandbox()
	b.Link("git")
	b.Write("app/.env", "DB=hunter2\n")
	b.Write("app/main.go", "package main\n")
	commit := func(file string) {
		cmd := proc.Bash("cd app && git init -q && git add " + file + " && git -c user.name=a -c user.email=a@example.org commit -qm x")
		_, err := b.Runner().Output(t.Context(), cmd)
		testenv.Must(t, err)
	}
	commit("main.go")
	if r := run(b, "cd app && git log -p"); !strings.Contains(string(r.JSON), "package main") {
		t.Errorf("with the secret untracked: %s", r.JSON)
	}
	commit(".env")
	if r := run(b, "cd app && git log -p"); r.Fields["consent"] != "unreachable" {
		t.Errorf("with the secret tracked: %s", r.JSON)
	}
	b.User.Answer = api.Once
	if r := run(b, "cd app && git diff"); r.Problem != "" {
		t.Errorf("once approved: %s", r.JSON)
	}
}

func TestALineThatTypesCannotBeGranted(t *testing.T) {
	b := bench(t)
	run(b, "sleep 1; wtype hello")
	if cards := b.User.Cards(); len(cards) != 1 || len(cards[0].Choices) != 1 {
		t.Errorf("got %+v", cards)
	}
}

func TestAnOwnerThatTheSandboxMasksIsExplained(t *testing.T) {
	b := bench(t)
	b.Sandbox()
	if r := run(b, "echo nobody"); !strings.Contains(fmt.Sprint(r.Fields["note"]), "root") {
		t.Errorf("got %s", r.JSON)
	}
}
