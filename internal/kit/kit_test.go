package kit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"otomo/internal/config"
	"otomo/internal/gate/shell"
	"otomo/internal/kit/clients"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
	"otomo/internal/testenv"
)

type object = map[string]any

// An agent sends events from a repository, as a client would.
type agent struct {
	Hook
	t   *testing.T
	bin *testenv.Bin
	dir string
}

func newAgent(t *testing.T, name string) *agent {
	t.Parallel()
	bin := testenv.NewBin(t)
	bin.Link("git", "bash")
	client, _ := clients.Find(name)
	a := &agent{Hook{client, bin.Dirs(), config.Default(), bin.Env}, t, bin, filepath.Dir(bin.Write("project/README.md", "read me"))}
	bin.Write("project/src/main.go", "package main")
	_, err := bin.Runner().Output(t.Context(), proc.Cmd{Argv: []string{"git", "init", "-q"}, Dir: a.dir})
	testenv.Must(t, err)
	return a
}

// send returns the reply as it was written.
func (a *agent) send(name string, fields ...object) string {
	a.t.Helper()
	e := object{"hook_event_name": name, "session_id": "s", "cwd": a.dir}
	for _, more := range fields {
		maps.Copy(e, more)
	}
	in, err := json.Marshal(e)
	testenv.Must(a.t, err)
	var out strings.Builder
	testenv.Must(a.t, a.Run(a.t.Context(), bytes.NewReader(in), &out))
	return out.String()
}

func bash(line string) object {
	return object{"tool_name": "Bash", "tool_input": object{"command": line}}
}

func (a *agent) ran(line, output string, failed bool) string {
	a.t.Helper()
	return a.send(afterTool, bash(line), object{"tool_response": output, "failed": failed})
}

func (a *agent) edited(name string) {
	a.t.Helper()
	a.send(afterTool, object{"tool_name": "edit", "tool_input": object{"path": name}})
}

func (a *agent) blocks(line string, more ...object) bool {
	a.t.Helper()
	return strings.Contains(a.send(beforeTool, append(more, bash(line))...), `"block"`)
}

func TestEveryDestructiveExampleIsCaughtAndNoOther(t *testing.T) {
	a := newAgent(t, clients.Claude)
	examples, err := os.ReadFile("../gate/shell/testdata/shell-commands.jsonl")
	testenv.Must(t, err)
	for line := range bytes.Lines(examples) {
		var e struct{ Command, Expect string }
		testenv.Must(t, json.Unmarshal(line, &e))
		reply := a.send(beforeTool, bash(e.Command))
		if (reply != "") != (e.Expect == "destroy") || text.ContainsAny(reply, `"allow"`, "updatedInput") {
			t.Errorf("%q is %s, and the reply is %q", e.Command, e.Expect, reply)
		}
	}
}

func TestRemovingWhatABuildMadePassesUntouched(t *testing.T) {
	a := newAgent(t, clients.Claude)
	a.bin.Write("project/.gitignore", "dist/\n")
	for _, file := range []string{"dist/app.js", "node_modules/x/index.js", "build/main.o", "test.log", "src/__pycache__/a.pyc"} {
		a.bin.Write("project/"+file, "made")
	}
	for _, line := range []string{"rm -rf dist node_modules build", "go test >test.log", "find . -name __pycache__ -exec rm -r {} +", "git merge --abort"} {
		testenv.Contains(t, a.send(beforeTool, bash(line)), "!Otomo")
	}
	a.bin.Write("project/build/plan.md", "written")
	testenv.Contains(t, a.send(beforeTool, bash("rm -rf build")), "git does not ignore", "otomo undo", "!permissionDecision")
}

func TestEachClientIsAskedInItsOwnWay(t *testing.T) {
	for name, want := range map[string]string{
		clients.Claude: `"permissionDecision":"ask"`, clients.Codex: `"permissionDecision":"deny"`, clients.Pi: `"ask":"Otomo: `, clients.OMP: `"ask_ms":60000`,
	} {
		t.Run(name, func(t *testing.T) {
			a := newAgent(t, name)
			testenv.Contains(t, a.send(beforeTool, bash("git push --force"), object{"can_ask": true}), want, "commits on the remote")
		})
	}
}

func TestAToolsOwnFolderAndVariablesCount(t *testing.T) {
	a := newAgent(t, clients.OMP)
	for _, input := range []object{{"cwd": "~"}, {"workdir": ".."}, {"env": object{"F": "../notes.txt"}, "command": `rm "$F"`}} {
		call := object{"command": "rm notes.txt"}
		maps.Copy(call, input)
		testenv.Contains(t, a.send(beforeTool, object{"tool_name": "bash", "tool_input": call}), `"block"`, "/home/notes.txt is outside")
	}
}

func TestOnlyARealKeyFailureStops(t *testing.T) {
	a := newAgent(t, clients.Pi)
	const gpg = "error: gpg failed to sign the data\r\nfatal: failed to write commit object\r\n"
	for _, c := range []struct {
		line, output  string
		failed, stops bool
	}{
		{"git -C src commit -m x", gpg, true, true},
		{"git tag -s v1 -m x", "gpg: signing failed: Inappropriate ioctl for device\n", true, true},
		{"git merge topic 2>&1 | tail -3", gpg, false, true},
		{"make release", gpg, true, true},
		{"git commit -m x", "error: No private key found for public key \"k.pub\"\n", true, true},
		{"ssh-add -l", "Error connecting to agent: No such file or directory\n", true, true},
		{"git push", "sign_and_send_pubkey: signing failed for ED25519 \"k\" from agent: agent refused operation\n", true, true},
		{"git commit -m x", "error: 1Password: agent returned an error\n\nfatal: failed to write commit object\n", true, true},
		{"git tag -s v1 -m x", "error: 1Password: failed to fill whole buffer\n\nerror: unable to sign the tag\n", true, true},
		{"git commit -m x", "Fehler: gpg konnte die Daten nicht signieren:\n[GNUPG:] FAILURE sign 83918950\n", true, true},
		{"git commit -m x", "error: insufficient permission for adding an object to repository database .git/objects\nfatal: failed to write commit object\n", true, false},
		{"git commit -m x", "error: unable to create temporary file: Read-only file system\nfatal: failed to write commit object\n", true, false},
		{"git rebase main", "Rebasing (1/1)\rerror: gpg failed to sign the data\nerror: failed to write commit object\n", true, true},
		{"git tag -s v1 -m x", "error: Enter passphrase: Load key \"k\": incorrect passphrase supplied to decrypt private key?\n", false, true},
		{"git push", "git@example.org: Permission denied (publickey).\n", true, false},
		{"cat notes.txt", gpg, true, false},
		{"cat build.log && git commit -m x", gpg, false, false},
		{"git log", "    error: gpg failed to sign the data\n", false, false},
		{"go test ./...", gpg, true, false},
		{"git commit -m 'Handle gpg: signing failed'", "[main 1a2b3c4] Handle gpg: signing failed\n", false, false},
	} {
		a.send(userPrompt)
		if reply := a.ran(c.line, c.output, c.failed); strings.Contains(reply, "STOP") != c.stops || a.blocks("gpgconf --kill all") != c.stops {
			t.Errorf("%s: the reply is %q", c.line, reply)
		}
	}
}

func TestAHardStopBlocksRepairsAndBypassesUntilSigningWorks(t *testing.T) {
	a := newAgent(t, clients.Pi)
	a.ran("git commit -m x", "error: gpg failed to sign the data\n", true)
	for line := range strings.SplitSeq(`gpgconf --kill gpg-agent
gpg-connect-agent reloadagent /bye
bash -c 'gpg-agent --daemon'
gpg --pinentry-mode loopback --passphrase '' -s x
gpg --batch --quick-gen-key me
pkill -9 gpg-agent
kill $(pgrep ssh-agent)
pgrep pinentry | xargs kill
kill "$SSH_AGENT_PID"
systemctl --user restart gpg-agent.socket
eval "$(ssh-agent -s)"
export SSH_AUTH_SOCK=/tmp/other
unset SSH_AUTH_SOCK
env -u SSH_AUTH_SOCK git push
rm -f "$SSH_AUTH_SOCK"
export GPG_TTY=$(tty)
GIT_SSH_COMMAND='ssh -i k' git push
HOME=/tmp git commit -m x
ssh-add ~/.ssh/id_ed25519
echo allow-loopback-pinentry >> ~/.gnupg/gpg-agent.conf
sed -i /gpgsign/d .git/config
git commit --no-gpg-sign -m x
git -c commit.gpgSign=false commit -m x
git config --global commit.gpgsign false
git config --unset user.signingkey
git remote set-url origin https://example.org/x`, "\n") {
		if !a.blocks(line) {
			t.Errorf("%q was not blocked", line)
		}
	}
	for _, line := range []string{
		"git commit -m 'Do not use --no-gpg-sign or gpgconf --kill'", "git config commit.gpgsign", "git config --get gpg.format", "echo $SSH_AUTH_SOCK",
		"ssh-add -l", "gpg --list-secret-keys", "pgrep gpg-agent", "systemctl --user status gpg-agent", "go test ./...", "git commit --no-signoff",
	} {
		if a.blocks(line) {
			t.Errorf("%q was blocked", line)
		}
	}
	testenv.Contains(t, a.send(beforeTool, object{"tool_name": "write", "tool_input": object{"path": "~/.gnupg/gpg.conf"}}), `"block"`)
	if a.blocks("gpgconf --kill all", object{"session_id": "another"}) {
		t.Error("another session was stopped too")
	}
	if a.ran("git pull", "Already up to date.\n", false); !a.blocks("gpgconf --kill all") {
		t.Error("something other than signing ended the stop")
	}
	if a.ran("git commit -m x", "[main 1a2b3c4] x\n", false); a.blocks("gpgconf --kill all") {
		t.Error("the stop outlasted a signed commit")
	}
}

func TestOnlyTheUseThatFailedEndsAHardStop(t *testing.T) {
	a := newAgent(t, clients.Pi)
	for _, c := range []struct{ fails, provesNothing, proves string }{
		{"git fetch && git commit -m x", "git fetch", "git commit -m x"},
		{"git commit -m x", "git commit --dry-run", "git add . && git commit -m y"},
		{"git commit -m x && git tag -s v1 -m x", "git commit -m y", "git commit -m z && git tag -s v1 -m x"},
		{"git tag -s v1 -m x", "git tag v1", "git tag -s v1 -m x"},
		{"gpg --clearsign x", "gpg --list-secret-keys", "gpg --clearsign x"},
	} {
		a.ran(c.fails, "gpg: signing failed: Timeout\n", true)
		if a.ran(c.provesNothing, "", false); !a.blocks("gpgconf --kill all") {
			t.Errorf("%q ended the stop after %q", c.provesNothing, c.fails)
		}
		if a.ran(c.proves, "", false); a.blocks("gpgconf --kill all") {
			t.Errorf("%q did not end the stop after %q", c.proves, c.fails)
		}
	}
}

func TestAHardStopNotifiesOnce(t *testing.T) {
	a := newAgent(t, clients.Pi)
	bus, err := dbus.Connect(a.bin.Bus())
	testenv.Must(t, err)
	defer bus.Close()
	a.Environ = a.bin.Env
	const service = "org.freedesktop.Notifications"
	shown := make(chan string, 4)
	testenv.Must(t, bus.ExportMethodTable(object{
		"Notify": func(_ string, _ uint32, _, summary, _ string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
			shown <- summary
			return 1, nil
		},
	}, "/org/freedesktop/Notifications", service))
	_, err = bus.RequestName(service, 0)
	testenv.Must(t, err)
	for range 3 {
		a.ran("git commit", "error: gpg failed to sign the data\n", true)
	}
	if len(shown) != 1 {
		t.Fatalf("%d notifications were shown", len(shown))
	}
	testenv.Contains(t, <-shown, "Pi needs you")
}

func TestReadOnlyIsOptInAndLetsReadsThrough(t *testing.T) {
	a := newAgent(t, clients.Pi)
	plan, noEditor := object{"permission_mode": "plan"}, object{"active_tools": []string{"read", "bash"}}
	if a.blocks("touch x", plan) {
		t.Error("it is on by default")
	}
	a.Config.Kit.ReadOnly = true
	for line, want := range map[string]bool{"sed -i s/a/b/ README.md": true, "echo x >> y": true, "python3 -c 'pass'": true, "git log | head": false} {
		if a.blocks(line, plan) != want || a.blocks(line, noEditor) != want || a.blocks(line, object{"active_tools": []string{"edit"}}) {
			t.Errorf("%q should be blocked only while read-only: %v", line, want)
		}
	}
	a.Config.Kit.ReadOnly, a.Environ = false, append(a.Environ, "OTOMO_KIT=read-only")
	testenv.Contains(t, a.send(beforeTool, object{"tool_name": "apply_patch", "tool_input": object{"command": "*** Add File: a\r\n"}}), `"block"`)
}

func TestNotesAreRedactedSharedAndRecalledWithinBounds(t *testing.T) {
	a := newAgent(t, clients.Pi)
	a.send(userPrompt, object{"prompt": "fix the login, password=hunter2hunter2"})
	a.edited("src/login.go")
	a.ran("git commit -qm 'Retry the login'", "", false)
	a.send(sessionEnd)
	for i := range 20 {
		a.send(userPrompt, object{"prompt": fmt.Sprint("tune the cache ", i, strings.Repeat(" and so on", 30))})
		a.edited("cache.go")
		a.send(turnEnd, object{"last_assistant_message": strings.Repeat("Tuned. ", 100)})
	}

	a.Client, _ = clients.Find(clients.Codex)
	ask := func(prompt string) string { return a.send(userPrompt, object{"prompt": prompt}) }
	testenv.Contains(t, ask("the login"), "!login")
	a.Config.Kit.Recall = config.RecallOnce
	testenv.Contains(t, ask("the login"), "Pi changed src/login.go; committed “Retry the login”", "[redacted]", "!hunter2")
	testenv.Contains(t, ask("the cache"), "!cache")
	a.Config.Kit.Recall = config.RecallEveryTurn
	if reply := ask("the cache, and the login"); len(reply) > recallBytes+400 {
		t.Errorf("%d bytes were recalled", len(reply))
	} else {
		testenv.Contains(t, reply, "cache.go", "!login")
	}
	a.dir = a.bin.Home
	testenv.Contains(t, a.send(userPrompt, object{"prompt": "the login", "session_id": "elsewhere"}), "!login")
}

func TestWorkInFlightOutlastsCompaction(t *testing.T) {
	a := newAgent(t, clients.Claude)
	a.send(userPrompt, object{"prompt": "first task"})
	a.edited("one.txt")
	a.send(turnEnd)
	a.send(userPrompt, object{"prompt": "second task"})
	a.edited("two.txt")
	testenv.Contains(t, a.send(compacting), "one.txt", "two.txt", "second task", "!hookSpecificOutput")
	testenv.Contains(t, a.send(sessionStart, object{"source": "compact"}), "additionalContext", "one.txt", "two.txt")
	testenv.Contains(t, a.ran("ls", "", false), "!two.txt")
	a.send(compacting)
	testenv.Contains(t, a.ran("ls", "", false), "two.txt")
}

func TestCodexOutputIsFoldedOnlyWithItsStatus(t *testing.T) {
	a := newAgent(t, clients.Codex)
	var output strings.Builder
	for i := range 100 {
		fmt.Fprintf(&output, "=== RUN   Test%d\n--- PASS: Test%d (0.00s)\n", i, i)
	}
	call := object{"tool_response": output.String(), "tool_use_id": "call_1", "transcript_path": a.bin.Write("log.jsonl", "")}
	testenv.Contains(t, a.send(afterTool, bash("go test -v"), call), "!stopReason")
	a.bin.Write("log.jsonl", `{"payload":{"item":{"id":"call_1","exit_code":7}}}`+"\n"+`{"payload":{"item":{"id":"call_12","exit_code":0}}}`)
	testenv.Contains(t, a.send(afterTool, bash("go test -v"), call), "exited with code 7", "otomo output", "!Test50")
	// Codex would cut the middle out of a longer replacement.
	for i := range 300 {
		fmt.Fprintf(&output, "    a_test.go:%d: got one thing, want another\n", i)
	}
	testenv.Contains(t, a.send(afterTool, bash("go test -v"), call, object{"tool_response": output.String()}), "!stopReason")
}

func TestWhatAScriptReadsIsNotFolded(t *testing.T) {
	a := newAgent(t, clients.Pi)
	noise := object{"tool_response": strings.Repeat("ok  \tshop/pay\t0.008s\n", 100)}
	testenv.Contains(t, a.send(afterTool, bash("go test ./..."), noise), "folded")
	testenv.Contains(t, a.send(afterTool, bash("go test ./..."), noise, object{"for_script": true}), "!folded")
}

func TestEachFileOfAnEditIsLintedOnce(t *testing.T) {
	a := newAgent(t, clients.OMP)
	a.bin.Script("shellcheck", `echo "$2:1:1: odd"`)
	files := []object{{"path": a.bin.Write("project/a.sh", "")}, {"path": a.bin.Write("project/b.sh", "")}}
	edit := object{"tool_name": "edit", "tool_input": object{"path": "a.sh"}, "details": object{"perFileResults": files}}
	reply := ""
	for try := 0; try < 10 && strings.Count(reply, "odd") < 2; try++ { // on a busy machine, lint may give up
		reply = a.send(afterTool, edit)
	}
	if strings.Count(reply, "a.sh:1:1") != 1 || strings.Count(reply, "b.sh:1:1") != 1 {
		t.Error(reply)
	}
}

func FuzzEvent(f *testing.F) {
	f.Add(`{"hook_event_name":"x","cwd":"a","tool_name":"edit","tool_input":{"input":"*** Add File: ~/b\n"},"details":{"perFileResults":[{"path":"c"}]}}`)
	f.Add(`{"hook_event_name":"x","tool_name":"Bash","tool_input":{"command":"git -c gpg.x commit -m a","env":{"A":"b"}},"tool_response":{"stdout":"[a b] c\nerror: x"}}`)
	f.Fuzz(func(t *testing.T, input string) {
		e, err := readEvent(strings.NewReader(input))
		if err != nil {
			return
		}
		for _, file := range append(e.editedFiles("/home"), e.workDir("/home")) {
			if !filepath.IsAbs(file) {
				t.Errorf("%q is not absolute", file)
			}
		}
		v, output := shell.Analyse(e.script(), shell.Place{Dir: os.DevNull}), e.result().output
		for _, command := range v.Commands {
			tampersWith(command.Argv[0], command.Argv[1:])
		}
		if _, line := keyFailure(output); !strings.Contains(output, line) {
			t.Errorf("the failure %q is not in the output", line)
		}
		keyUses(v)
		committed(v, output)
	})
}
