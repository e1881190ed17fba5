package bench

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"otomo/internal/testenv"
	"otomo/test/clients"
	"otomo/test/product"
)

func BenchmarkBudgetsHook(b *testing.B) {
	bin := testenv.NewBin(b)
	bin.Link("git")
	o := product.New(b, binary(b), bin.Env)
	o.OK("grants") // writes the config, as on a machine in use
	o.OK("stop")
	dir := filepath.Dir(bin.Write("project/work.txt", "work"))
	run := func(stdin string, argv ...string) (time.Duration, string) {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdin = dir, bin.Env, strings.NewReader(stdin)
		start := time.Now()
		out, err := cmd.Output()
		testenv.Must(b, err)
		return time.Since(start), string(out)
	}
	run("", bin.Dir+"/git", "init", "-q")
	run("", bin.Dir+"/git", "add", ".")
	event := func(name, line string) string {
		e, err := json.Marshal(map[string]any{
			"hook_event_name": name, "session_id": "s", "cwd": dir, "tool_name": "Bash", "tool_input": map[string]string{"command": line},
		})
		testenv.Must(b, err)
		return string(e)
	}
	ours := func(e string) func(int) time.Duration {
		return func(int) time.Duration { took, _ := run(e, o.Binary, "hook", "claude"); return took }
	}
	ordinary := event("PreToolUse", "git status && go test ./...")
	median("Hook before an ordinary command, whole process", 7, 101, ours(ordinary))
	median("Hook after an ordinary command", 7, 101, ours(event("PostToolUse", "git status && go test ./...")))
	median("Hook that takes a snapshot for git reset --hard", 0, 21, ours(event("PreToolUse", "git reset --hard")))

	peer := []string{clients.Program(b, "node"), clients.Program(b, "cc-safety-net"), "hook", "--claude-code"}
	if _, reply := run(event("PreToolUse", "git reset --hard"), peer...); !strings.Contains(reply, "deny") {
		b.Fatalf("cc-safety-net is not checking commands: %q", reply)
	}
	// In turns, so that both meet the same load.
	var own, theirs []time.Duration
	median("cc-safety-net before the same command", 0, 31, func(i int) time.Duration {
		took, _ := run(ordinary, peer...)
		own, theirs = append(own, ours(ordinary)(i)), append(theirs, took)
		return took
	})
	slices.Sort(own)
	slices.Sort(theirs)
	report("Hook's time as a share of cc-safety-net's", 100*float64(own[len(own)/2])/float64(theirs[len(theirs)/2]), 14.2, "%")
}
