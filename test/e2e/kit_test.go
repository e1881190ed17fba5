package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"otomo/internal/api"
	"otomo/internal/gate/activity"
	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
	"otomo/test/product"
)

// newKitWorld returns a machine whose working folder is a repository with one new file.
func newKitWorld(t *testing.T) *world {
	w := newWorld(t, func(bin *testenv.Bin) { bin.Link("git") })
	w.Dir = w.newRepository(t, "project")
	return w
}

func (w *world) newRepository(t *testing.T, name string) string {
	dir := filepath.Dir(w.bin.Write(name+"/work.txt", "work in "+name))
	_, err := w.bin.Runner().Output(t.Context(), proc.Cmd{Argv: []string{"git", "init", "-q"}, Dir: dir})
	testenv.Must(t, err)
	return dir
}

func (w *world) hook(client, event, line string) product.Result {
	input, _ := json.Marshal(map[string]any{
		"hook_event_name": event, "session_id": "s", "cwd": w.Dir, "tool_name": "Bash", "tool_input": map[string]string{"command": line},
	})
	return w.Pipe(string(input), "hook", client)
}

// agentRemoves removes a file between the two events that an agent would send, and returns the turn.
func (w *world) agentRemoves(t *testing.T, name string) string {
	turn := regexp.MustCompile(`otomo undo (\w+)`).FindStringSubmatch(w.hook("claude", "PreToolUse", "rm "+name).Stdout)
	testenv.Must(t, os.Remove(filepath.Join(w.Dir, name)))
	w.hook("claude", "PostToolUse", "rm "+name)
	return turn[1]
}

func TestUndoHasOneLatestAndStaysInItsRepository(t *testing.T) {
	w := newKitWorld(t)
	project, other := w.Dir, w.newRepository(t, "other")
	w.OK("tool", "call", "remember", `{"text":"An older turn."}`)
	turn := w.agentRemoves(t, "work.txt")
	w.Dir = other
	w.agentRemoves(t, "work.txt")

	w.Dir = w.Dirs.Home
	w.Fails("the latest is a snapshot of "+other, "undo")
	w.Dir = other
	contains(t, w.Fails("not all of turn", "undo", turn).Stdout, "outside this repository")

	w.Dir = project
	w.bin.Write("project/work.txt", "written since")
	w.hook("claude", "PreToolUse", "git clean -f") // which the client then refuses
	w.hook("claude", "Stop", "")
	w.OK("tool", "call", "remember", `{"text":"A newer turn."}`)
	contains(t, w.OK("undo"), "out of memory")
	report := product.JSON[api.UndoReport](w.Otomo, "undo")
	if report.Turn != turn || read(t, project+"/work.txt") != "work in project" || exists(other+"/work.txt") {
		t.Fatalf("the wrong thing was undone: %+v", report)
	}
	w.OK("undo", report.Saved)
	contains(t, read(t, project+"/work.txt"), "written since")
}

func TestAnAgentWithNoPromptAsksOnTheDesktop(t *testing.T) {
	w := newKitWorld(t)
	contains(t, w.hook("codex", "PreToolUse", "git push -f").Stdout, `"deny"`, "no prompt or desktop")
	if exists(w.Dirs.Socket()) {
		t.Fatal("the hook started a daemon")
	}

	w.Configure("policy.ask_timeout_s = 1")
	cards := make(chan api.Card, 1)
	panel := w.Connect(api.Panel, func(e api.Event) {
		if e.Type == api.CardOpened && e.Card.Caller == "hook:codex" {
			cards <- *e.Card
		}
	})
	contains(t, w.hook("opencode", "PreToolUse", "rm -r ~/Music").Stdout, `"block"`, "Not approved")

	w.Configure("")
	replies := make(chan product.Result)
	go func() { replies <- w.hook("codex", "PreToolUse", "git push -f") }()
	card := <-cards
	if card.Detail != "git push -f" || len(card.Choices) != 1 {
		t.Errorf("the card is %+v", card)
	}
	_, err := api.AnswerCard.Call(t.Context(), panel, api.CardAnswer{ID: card.ID, Choice: api.Once})
	testenv.Must(t, err)
	if reply := <-replies; reply != (product.Result{}) {
		t.Errorf("a yes should leave the command to the agent's own rules: %+v", reply)
	}
	contains(t, w.OK("activity"), "refused (unreachable)", "hook:opencode", "ok (accepted)", "git push -f")
}

func TestManyHooksAtOnceLoseNothing(t *testing.T) {
	w := newKitWorld(t)
	const hooks = 12
	var wg sync.WaitGroup
	for i := range hooks {
		wg.Go(func() {
			if r := w.hook("pi", "PreToolUse", fmt.Sprint("rm work.txt # ", i)); r.Stderr != "" || !strings.Contains(r.Stdout, "otomo undo") {
				t.Errorf("%+v", r)
			}
		})
	}
	wg.Wait()
	if logged, turns := product.JSON[[]activity.Entry](w.Otomo, "activity"), product.JSON[[]api.UndoTurn](w.Otomo, "undo", "--list"); len(logged) != hooks || len(turns) != hooks {
		t.Errorf("%d entries and %d turns, want %d", len(logged), len(turns), hooks)
	}
}

func TestAFaultOfOursNeverFailsTheHook(t *testing.T) {
	w := newKitWorld(t)
	for _, input := range []string{"", "{", "[]", "null", `{"hook_event_name":"New"}`, `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":7}`} {
		if r := w.Pipe(input, "hook", "claude"); r.Status != 0 || r.Stdout != "" {
			t.Errorf("%q: %+v", input, r)
		}
	}
	w.Fails("use one of claude", "hook", "cursor")

	w.Configure("not toml")
	testenv.Must(t, os.WriteFile(w.Dirs.Database(), []byte(strings.Repeat("not a database", 100)), 0o600))
	if r := w.hook("claude", "PreToolUse", "ls"); r != (product.Result{}) {
		t.Errorf("an ordinary command: %+v", r)
	}
	contains(t, w.hook("claude", "PreToolUse", "rm work.txt").Stdout, `"ask"`)

	w.Env = append(w.Env, "OTOMO_KIT=off")
	if r := w.hook("claude", "PreToolUse", "rm -rf .git"); r != (product.Result{}) {
		t.Errorf("with the kit off: %+v", r)
	}
}

func TestDoctorBelievesOnlyARealCall(t *testing.T) {
	w := newKitWorld(t)
	w.bin.Script("codex", "")
	doctor := func() string { return w.Pipe("", "doctor").Stdout }
	contains(t, doctor(), "never fired", "/hooks")
	w.hook("codex", "SessionStart", "")
	contains(t, doctor(), "never yet before a tool call")
	w.hook("codex", "PreToolUse", "ls")
	contains(t, doctor(), "last checked a tool call")
	w.OK("install", "kit", "pi", "--yes") // whose program is not on the daemon's path
	contains(t, doctor(), "pi hook", "never fired")
}
