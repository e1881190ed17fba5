package clients

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
)

func runOtomo(t testing.TB, agent *Agent, args ...string) string {
	t.Helper()
	Link(agent.Bin, "otomo")
	out, err := agent.Bin.Runner().Output(t.Context(), proc.Cmd{Argv: append([]string{"otomo"}, args...), Timeout: patience})
	testenv.Must(t, err)
	return string(out)
}

// agentFiles describes the home without Otomo's ledger.
func agentFiles(t testing.TB, agent *Agent) map[string]string {
	data := agent.Bin.Dirs().Data
	files := testenv.Tree(t, agent.Bin.Home)
	maps.DeleteFunc(files, func(path, _ string) bool { return strings.HasPrefix(path, data) })
	return files
}

const (
	stashRule   = "Do not stash the user's work"
	stashAdvice = "A stash takes away changes"
)

func TestAnUninstallLeavesEachRealProfileAsItWas(t *testing.T) {
	Each(t, func(t testing.TB, agent *Agent) {
		agent.Bin.Dirs()
		runOtomo(t, agent, "install", "kit", "--yes")
		if session := agent.Run("hello", Say("hi")); session.Sent(stashRule) != (agent.Name != OMP) {
			t.Errorf("the model was sent the list of rules: %v", session.Sent(stashRule))
		}
		runOtomo(t, agent, "uninstall", "kit", "--yes")

		// By now the agent has filled its profile.
		before := agentFiles(t, agent)
		for path, content := range before {
			if strings.HasSuffix(path, "otomo.js") || strings.Contains(content, `otomo hook `+agent.Name+`",`) && filepath.Ext(path) == ".json" {
				t.Errorf("%s is left", path)
			}
		}
		runOtomo(t, agent, "install", "kit", "--yes")
		if maps.Equal(before, agentFiles(t, agent)) {
			t.Error("the install changed nothing")
		}
		runOtomo(t, agent, "uninstall", "kit", "--yes")
		if !maps.Equal(before, agentFiles(t, agent)) {
			t.Error("the profile is not as it was")
		}
	})
}

func TestOMPFollowsTheRules(t *testing.T) {
	Each(t, func(t testing.TB, agent *Agent) {
		runOtomo(t, agent, "install", "kit", "--yes")
		session := agent.Run("tidy up",
			Shell("echo 'git stash'"),
			Write("notes.md", "cfg := tls.Config{InsecureSkipVerify: true}\n"),
			Write("client.ts", "const options = { rejectUnauthorized: false };\n"),
			Shell("git stash"),
			Say("I will use a worktree."))
		const advice = "anyone on the path can read"
		if strings.Contains(session.Results[1], advice) || !strings.Contains(session.Results[2], advice) {
			t.Errorf("the advice should come with the code file's result alone: %q", session.Results)
		}
		early := Session{Requests: session.Requests[:4]}
		if early.Sent(stashAdvice) || !session.Sent(stashAdvice) {
			t.Errorf("the stash rule fired early (%v), or at all (%v)", early.Sent(stashAdvice), session.Sent(stashAdvice))
		}
	}, OMP)
}

func TestOMPLoadsEveryRuleInANewProfile(t *testing.T) {
	Each(t, func(t testing.TB, agent *Agent) {
		runOtomo(t, agent, "install", "kit", "--profile", "work", "--yes")
		agent.Bin.Env = append(agent.Bin.Env, "OMP_PROFILE=work")
		listed := agent.Command("ttsr", "list")
		files, _ := filepath.Glob("../../internal/kit/rules/omp/rules/*.md")
		for _, file := range append(files, "otomo-no-stash") {
			if name := strings.TrimSuffix(filepath.Base(file), ".md"); !strings.Contains(string(listed.Stdout), name) {
				t.Fatalf("%s is not in:\n%s%s", name, listed.Stdout, listed.Stderr)
			}
		}
	}, OMP)
}

func TestOMPInstallsThePluginFromTheMarketplace(t *testing.T) {
	Each(t, func(t testing.TB, agent *Agent) {
		repository, err := filepath.Abs("../..")
		testenv.Must(t, err)
		for _, args := range [][]string{{"plugin", "marketplace", "add", repository}, {"plugin", "install", "otomo@otomo"}} {
			if result := agent.Command(args...); result.ExitCode != 0 {
				t.Fatalf("omp %s: %s%s", args, result.Stdout, result.Stderr)
			}
		}
		if out := runOtomo(t, agent, "install", "kit", "--yes"); !strings.Contains(out, "Nothing to change") {
			t.Errorf("the kit would run twice:\n%s", out)
		}

		testenv.Must(t, os.Remove(filepath.Join(agent.Bin.Dir, "otomo")))
		agent.Bin.Script("otomo", `cat >/dev/null; echo "{\"context\": \"reached $*\"}"`)
		session := agent.Run("tidy up", Shell("git stash"), Say("I will use a worktree."))
		if !session.Sent(stashAdvice) || !session.Sent("reached hook omp") {
			t.Errorf("the rule fired: %v; the extension ran: %v", session.Sent(stashAdvice), session.Sent("reached hook omp"))
		}
	}, OMP)
}
