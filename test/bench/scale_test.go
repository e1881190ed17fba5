package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/testenv"
	"otomo/internal/voice/pcm"
)

// tenfold times a job at its usual size and at ten times that, which should take no more than ten times as long.
func tenfold(what string, usual int, prepare func(size int) func(int)) {
	for _, size := range []int{usual, 10 * usual} {
		median(fmt.Sprintf(what, size), 0, 9, timed(prepare(size)))
	}
}

// numbered returns n lines, each the format filled with its number.
func numbered(format string, n int) string {
	var s strings.Builder
	for i := range n {
		fmt.Fprintf(&s, format+"\n", i)
	}
	return s.String()
}

func BenchmarkBudgetsScale(b *testing.B) {
	o := newOtomo(b)
	write := func(name, content string) string {
		path := filepath.Join(o.Dirs.Home, name)
		testenv.Must(b, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	encode := func(v any) string {
		encoded, err := json.Marshal(v)
		testenv.Must(b, err)
		return string(encoded)
	}
	piped := func(stdin, want string, args ...string) func(int) {
		return func(int) {
			if r := o.Pipe(stdin, args...); r.Status != 0 || !strings.Contains(r.Stdout, want) {
				b.Fatalf("%.60q: %.300s %s", args, r.Stdout, r.Stderr)
			}
		}
	}
	const prose = "Line %d of the minutes says that the release moves to Thursday."

	tenfold("`otomo ask`, with %d lines piped in", 200, func(n int) func(int) {
		return piped(numbered(prose, n), "", "ask", "what was decided?")
	})
	tenfold("`otomo tool call read_file`, %d lines", 200, func(n int) func(int) {
		return piped("", "Thursday", "tool", "call", "read_file", encode(map[string]string{"path": write("minutes.txt", numbered(prose, n))}))
	})
	client, stored := o.Connect(api.Script, nil), 0
	tenfold("`otomo memory search`, %d facts", 500, func(n int) func(int) {
		for ; stored < n; stored++ {
			mustCall(b, client, api.AddFact, api.NewFact{Text: fmt.Sprintf(prose, stored)})
		}
		return piped("", "Thursday", "memory", "search", "release thursday")
	})
	calls := 0
	tenfold("`otomo activity`, after %d calls", 300, func(n int) func(int) {
		for ; calls < n; calls++ {
			callTool(b, client, mcpTool, `{"target":"nightlight"}`)
		}
		return piped("", mcpTool, "activity")
	})

	notifications := func(n int) string {
		var file strings.Builder
		for _, sent := range flood(n) {
			file.WriteString(encode(map[string]string{"app_name": sent.App, "summary": sent.Summary, "body": sent.Body}) + "\n")
		}
		return write("day.jsonl", file.String())
	}
	tenfold("`otomo digest --from`, %d notifications", 500, func(n int) func(int) { return piped("", "need you", "digest", "--from", notifications(n)) })
	tenfold("`otomo digest inspect`, %d notifications", 500, func(n int) func(int) {
		return piped("", "source", "digest", "inspect", notifications(n))
	})

	tenfold("`otomo voice effect`, %d seconds", 10, func(seconds int) func(int) {
		in := write("in.wav", string(pcm.EncodeWAV(hiss(seconds*pcm.Rate), pcm.Rate)))
		return piped("", "", "voice", "effect", in, filepath.Join(o.Dirs.Home, "out.wav"))
	})

	const step = "grep -n 'step %d' notes.txt | sort"
	tenfold("`otomo check`, a script of %d lines", 20, func(n int) func(int) { return piped("", "read", "check", numbered(step, n)) })
	hook := func(event, command, output, want string) func(int) {
		return piped(encode(map[string]any{
			"hook_event_name": event, "session_id": "s", "cwd": o.Dirs.Home, "tool_name": "Bash",
			"tool_input": map[string]string{"command": command}, "tool_response": map[string]string{"stdout": output},
		}), want, "hook", "claude")
	}
	tenfold("Hook before a script of %d lines", 20, func(n int) func(int) { return hook("PreToolUse", numbered(step, n), "", "") })
	tenfold("Hook that folds the output of %d passing tests", 500, func(n int) func(int) {
		return hook("PostToolUse", "go test -v ./...", numbered("=== RUN   TestCase%[1]d\n--- PASS: TestCase%[1]d (0.00s)", n)+"PASS\n", "folded")
	})
}
