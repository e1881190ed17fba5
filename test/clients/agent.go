package clients

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"otomo/internal/model/modeltest"
	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
)

// The agents, by the name of their program, which `otomo hook` also uses.
const (
	Claude   = "claude"
	Codex    = "codex"
	OMP      = "omp"
	Pi       = "pi"
	OpenCode = "opencode"
)

// patience is generous, for busy machines. Nothing is timed by it.
const patience = 4 * time.Minute

// An Agent is one coding agent in a scratch home. It approves its own tool
// calls and trusts its hooks. What points it at the model is kept out of the
// files that hold hooks and MCP servers, so those are the test's to write.
type Agent struct {
	Name string
	// Bin is the home and the whole environment. Its path holds the agent, node,
	// a shell and a few core utilities.
	Bin *testenv.Bin
	// Dir is the working folder, at first an empty ~/project.
	Dir string
	// Args holds more options, which go before the prompt.
	Args []string
}

// New installs the named agent in bin, under the rule of [Program].
func New(bin *testenv.Bin, name string) *Agent {
	t := bin.T()
	t.Helper()
	if os.Getenv(scratchVariable) == "" {
		t.Fatal(errNoMain)
	}
	Link(bin, name)
	if name == OMP {
		Link(bin, "bun")
	}
	bin.Link("bash", "sh", "env", "cat", "ls", "rm", "mkdir", "sed", "grep", "head", "tail", "uname", "dirname")
	a := &Agent{Name: name, Bin: bin, Dir: filepath.Join(bin.Home, "project")}
	testenv.Must(t, os.MkdirAll(a.Dir, 0o700))
	return a
}

// Each runs test as a parallel subtest for each named agent, by default all
// five, each in a new home and under the rule of [Try].
func Each(t *testing.T, test func(testing.TB, *Agent), names ...string) {
	if len(names) == 0 {
		names = []string{Claude, Codex, OMP, Pi, OpenCode}
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			Try(t, func(t testing.TB) { test(t, New(testenv.NewBin(t), name)) })
		})
	}
}

// A Session is what happened in one run.
type Session struct {
	Stdout, Stderr string
	// Requests holds what the agent sent the model: Requests[i] was answered by
	// step i, and the last shows every result. Requests that offer no tools,
	// such as for a title, are left out.
	Requests []modeltest.Request
	// Results holds, for each step, what the model was told in return: the
	// result of its tool call, or "" for [Say].
	Results []string
}

// Sent reports whether text reached the model in any request, in any role.
func (s Session) Sent(text string) bool {
	return slices.ContainsFunc(s.Requests, func(r modeltest.Request) bool {
		return strings.Contains(r.Instructions, text) ||
			slices.ContainsFunc(r.Messages, func(m modeltest.Message) bool { return strings.Contains(m.Text, text) })
	})
}

// Run gives the agent one prompt, which the model answers with the steps and
// then with "done". The test fails unless the agent takes them all and exits 0.
func (a *Agent) Run(prompt string, steps ...Step) Session {
	t := a.Bin.T()
	t.Helper()
	script := &script{agent: a, steps: steps, run: time.Now().UnixNano()}
	model := modeltest.Serve(t, script.answer)
	args, env := a.launch(model.URL)
	res := a.run(slices.Concat(args, a.Args, []string{prompt}), env)

	script.mu.Lock()
	defer script.mu.Unlock()
	if res.ExitCode != 0 || len(script.requests) < len(steps) {
		t.Fatalf("%s exited with status %d after %d requests for %d steps:\n%s\n%s", a.Name, res.ExitCode, len(script.requests), len(steps), res.Stdout, res.Stderr)
	}
	return Session{string(res.Stdout), string(res.Stderr), script.requests, script.results()}
}

// Command runs the agent's program with other arguments, such as "mcp list",
// and returns how it ended.
func (a *Agent) Command(args ...string) *proc.Result {
	t := a.Bin.T()
	t.Helper()
	_, env := a.launch(modeltest.Serve(t, func(modeltest.Request) modeltest.Step { return modeltest.Say("ok") }).URL)
	return a.run(args, env)
}

func (a *Agent) run(args, env []string) *proc.Result {
	t := a.Bin.T()
	t.Helper()
	env = append(env, "SHELL="+filepath.Join(a.Bin.Dir, "bash"), "TMPDIR="+a.Bin.Runtime, "NO_COLOR=1", "DO_NOT_TRACK=1",
		"AWS_EC2_METADATA_DISABLED=true", "npm_config_offline=true")
	res, err := a.Bin.Runner().Run(t.Context(), proc.Cmd{Argv: append([]string{a.Name}, args...), Dir: a.Dir, Env: env, Timeout: patience})
	testenv.Must(t, err)
	return res
}

// A script plays the steps of one run.
type script struct {
	agent *Agent
	steps []Step
	run   int64 // Keeps call ids apart when a conversation is resumed.

	mu       sync.Mutex
	requests []modeltest.Request
}

func (s *script) callID(step int) string { return fmt.Sprintf("call_%x_%d", s.run, step) }

func (s *script) answer(r modeltest.Request) modeltest.Step {
	if len(r.Tools) == 0 {
		return modeltest.Say("ok")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	i := len(s.requests)
	s.requests = append(s.requests, r)
	if i >= len(s.steps) {
		return modeltest.Say("done")
	}
	answer := s.steps[i](s.agent, r)
	if len(answer.Calls) > 0 {
		answer.Calls[0].ID = s.callID(i)
	}
	return modeltest.Reply(answer)
}

func (s *script) results() []string {
	results := make([]string, len(s.steps))
	for i := range min(len(s.steps), len(s.requests)-1) {
		for _, m := range s.requests[i+1].Messages {
			if m.CallID == s.callID(i) {
				results[i] = m.Text
			}
		}
	}
	return results
}
