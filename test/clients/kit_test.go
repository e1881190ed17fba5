package clients

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	kit "otomo/internal/kit/clients"
	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
	"otomo/test/product"
)

// hookUp registers the kit's hooks as the list of clients describes them.
func hookUp(t testing.TB, agent *Agent) *product.Otomo {
	client, _ := kit.Find(agent.Name)
	folder := map[string]string{Claude: ".claude", Codex: ".codex", OMP: ".omp/agent", Pi: ".pi/agent", OpenCode: ".config/opencode"}[agent.Name]
	if shim := client.Shim(Otomo(t)); shim != nil {
		agent.Bin.Write(folder+"/"+client.ShimFile, string(shim))
	} else {
		hooks := object{}
		for _, h := range client.Hooks {
			hooks[h.Event] = []object{{"matcher": h.Matcher, "hooks": []object{{"type": "command", "command": client.Command(Otomo(t)), "timeout": h.Timeout}}}}
		}
		settings, err := json.Marshal(object{"hooks": hooks})
		testenv.Must(t, err)
		agent.Bin.Write(folder+map[string]string{Claude: "/settings.json", Codex: "/hooks.json"}[agent.Name], string(settings))
	}
	agent.Bin.Link("git")
	agent.Bin.Write(".gitconfig", "[user]\nname = A\nemail = a@example.org\n")
	runIn(t, agent, "git init -q -b main; echo committed >work.txt; git add .; git commit -qm first")
	o := product.New(t, Otomo(t), agent.Bin.Env)
	o.Dir = agent.Dir
	return o
}

func runIn(t testing.TB, agent *Agent, script string) string {
	t.Helper()
	out, err := agent.Bin.Runner().Output(t.Context(), proc.Cmd{Argv: []string{"bash", "-ec", script}, Dir: agent.Dir, Timeout: patience})
	testenv.Must(t, err)
	return string(out)
}

func wantSent(t testing.TB, session Session, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !session.Sent(text) {
			t.Errorf("the model was never told %q; the results were %q", text, session.Results)
		}
	}
}

func TestUndoReversesAHardResetAndWhatNoSnapshotCoversIsRefused(t *testing.T) {
	Each(t, func(t testing.TB, agent *Agent) {
		o := hookUp(t, agent)
		precious := agent.Bin.Write("Documents/thesis.txt", "years of work")
		runIn(t, agent, "echo unsaved >work.txt")

		session := agent.Run("tidy up", Shell("git reset --hard"), Shell("rm -r ~/Documents"))

		wantSent(t, session, "discards uncommitted edits", "otomo undo", "outside any repository")
		if _, err := os.Stat(precious); err != nil {
			t.Error("a file outside the repository was deleted unasked")
		}
		if got := runIn(t, agent, "cat work.txt"); got != "committed\n" {
			t.Fatalf("the reset did not run: the file holds %q", got)
		}
		if said := o.OK("undo"); runIn(t, agent, "cat work.txt") != "unsaved\n" {
			t.Errorf("the work did not come back: %s", said)
		}
		if doctor := o.Pipe("", "doctor").Stdout; !regexp.MustCompile(agent.Name + ` hook +last fired .*last checked`).MatchString(doctor) {
			t.Errorf("doctor says:\n%s", doctor)
		}
	})
}

func TestASigningFailureIsAHardStop(t *testing.T) {
	Each(t, func(t testing.TB, agent *Agent) {
		hookUp(t, agent)
		agent.Bin.Link("gpg")
		agent.Bin.Write(".gnupg/gpg.conf", "no-autostart\n")
		runIn(t, agent, "git config commit.gpgsign true; echo more >work.txt")

		session := agent.Run("commit it", Shell("git commit -am second"), Shell("git commit --no-gpg-sign -am second"))

		wantSent(t, session, "Otomo: STOP, because GPG signing failed")
		if !strings.Contains(session.Results[1], "only the user may repair or bypass it") || runIn(t, agent, "git log --format=%s") != "first\n" {
			t.Errorf("the bypass was not blocked: %q", session.Results[1])
		}
	})
}

func TestOneSessionRecallsWhatAnotherChanged(t *testing.T) {
	Each(t, func(t testing.TB, agent *Agent) {
		o := hookUp(t, agent)
		o.Configure("kit.recall = 'once'")
		agent.Bin.Link("gofmt")
		o.OK("memory", "add", "--project", "Invoices are rounded half to even.")

		first := agent.Run("add the invoice parser", Write("invoice.go", "package invoice\nfunc  Parse( ) {}\n"), Say("Amounts are in cents."))
		wantSent(t, first, "Invoices are rounded half to even.", "gofmt")

		second := agent.Run("what about invoices?")
		wantSent(t, second, "changed invoice.go", "add the invoice parser", "Amounts are in cents.")
	})
}

func TestNoisyOutputIsFoldedAndItsStatusKept(t *testing.T) {
	Each(t, func(t testing.TB, agent *Agent) {
		o := hookUp(t, agent)
		// OpenCode drops what it has not read when a command exits, so this writes once, and lingers.
		agent.Bin.Link("sleep")
		agent.Bin.Script("pytest", `report=$(echo "===== test session starts ====="; i=0
while [ $i -lt $1 ]; do i=$((i+1)); echo "tests/test_a.py::test_case_$i PASSED [ 50%]"; done
[ $2 = 0 ] || echo "FAILED tests/test_a.py::test_sum - assert 1 == 2"; echo "===== $1 passed in 0.1s =====")
echo "$report"; sleep 1; exit $2`)
		agent.Bin.Write(".omp/agent/config.yml", "shellMinimizer:\n  enabled: false\n")

		session := agent.Run("run the tests", Shell("pytest 100 0"), Shell("pytest 100 3"), Shell("pytest 900 0"))

		for i, result := range session.Results {
			id := regexp.MustCompile("`otomo output (\\w+)`").FindStringSubmatch(result)
			if agent.Name == Claude && i == 1 { // it lets no hook replace a failure
				continue
			} else if id == nil || len(result) > 1000 || !strings.Contains(result, "00 passed") {
				t.Fatalf("result %d was not folded: %.2000s", i, result)
			}
			if whole := o.OK("output", id[1]); !strings.Contains(whole, "test_case_50 PASSED") {
				t.Errorf("the whole of result %d is %.2000s", i, whole)
			}
		}
		failure := session.Results[1]
		// OpenCode never tells the model the status, with or without the kit.
		if !strings.Contains(failure, "assert 1 == 2") || agent.Name != OpenCode && !strings.Contains(failure, "code 3") {
			t.Errorf("the failure or its status was lost: %s", failure)
		}
	})
}

func TestTheShellOfAnAgentThatMayNotEditOnlyReads(t *testing.T) {
	Each(t, func(t testing.TB, agent *Agent) {
		hookUp(t, agent).Configure("kit.read_only = true")
		agent.Args = map[string][]string{
			Claude: {"--permission-mode=plan"}, OpenCode: {"--agent", "plan"}, Pi: {"--tools", "read,bash"}, OMP: {"--tools", "read,bash"},
		}[agent.Name]

		session := agent.Run("make a plan", Shell("cat work.txt"), Shell("sed -i s/committed/edited/ work.txt"))

		if !strings.Contains(session.Results[0], "committed") || !strings.Contains(session.Results[1], "session is read-only") {
			t.Errorf("the model was told %q", session.Results)
		}
	}, Claude, OMP, Pi, OpenCode) // Codex has no plan mode without a screen.
}

func TestThePiShimAsksInItsDialogAndOutlivesAMissingBinary(t *testing.T) {
	bin := testenv.NewBin(t)
	Link(bin)
	pi, _ := kit.Find(Pi)
	bin.Write("shim.mjs", string(pi.Shim(Otomo(t))))
	bin.Write("orphan.mjs", string(pi.Shim(bin.Home+"/gone")))
	script := bin.Write("drive.mjs", `for (const [file, answer] of [["shim", true], ["shim", false], ["orphan", false]]) {
		const on = {};
		(await import("./" + file + ".mjs")).default({ on: (name, f) => (on[name] = f), getActiveTools: () => ["edit"] });
		const ui = { confirm: async (_, text) => (console.log("asked", text.endsWith("git push -f")), answer) };
		const ctx = { cwd: "/", hasUI: true, ui, sessionManager: { getSessionId: () => "s" } };
		console.log("blocked", (await on.tool_call({ toolName: "bash", toolCallId: "1", input: { command: "git push -f" } }, ctx))?.block === true);
	}`)
	out, err := bin.Runner().Output(t.Context(), proc.Cmd{Argv: []string{"node", script}, Timeout: patience})
	if want := "asked true\nblocked false\nasked true\nblocked true\nblocked false\n"; string(out) != want {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestTheShimsAreTypedAndClean(t *testing.T) {
	bin := testenv.NewBin(t)
	Link(bin, "tsc", "biome")
	shims, err := filepath.Abs("../../internal/kit/clients/shim")
	testenv.Must(t, err)
	types := filepath.Join(filepath.Dir(Program(t, "tsc")), "../node_modules/@types")
	for _, argv := range [][]string{
		{"biome", "check", "--error-on-warnings", "."},
		{"tsc", "--checkJs", "--noEmit", "--strict", "--skipLibCheck", "--target", "es2023", "--module", "preserve", "--typeRoots", types, "--types", "node", "pi.js", "opencode.js"},
	} {
		res, err := bin.Runner().Run(t.Context(), proc.Cmd{Argv: argv, Dir: shims, Timeout: patience})
		if testenv.Must(t, err); res.ExitCode != 0 {
			t.Errorf("%s:\n%s%s", argv[0], res.Stdout, res.Stderr)
		}
	}
}

func TestAScriptOfPisGetsTheWholeResultAndTheModelTheNotes(t *testing.T) {
	Each(t, func(t testing.TB, agent *Agent) {
		hookUp(t, agent)
		agent.Args = []string{"--tools", "bash,codemode"}
		agent.Bin.Script("check", `i=0; while [ $i -lt 100 ]; do i=$((i+1)); echo "--- PASS: Test$i (0.00s)"; done; exit 3`)
		code, err := json.Marshal(object{"code": `const r = await tools.bash({command: "rm work.txt; check"});
			return r.output.trim().split("\n").length + " lines, status " + r.exit_code`})
		testenv.Must(t, err)

		wantSent(t, agent.Run("check it", Call("codemode", string(code))), "100 lines, status 3", "otomo undo")
	}, Pi)
}

func TestCodexLosesNoFailureToItsLimitOnAHooksOutput(t *testing.T) {
	Each(t, func(t testing.TB, agent *Agent) {
		hookUp(t, agent)
		var report strings.Builder
		for i := range 250 {
			fmt.Fprintf(&report, "--- PASS: TestA%d (0.00s)\n--- FAIL: TestB%d (0.00s), which wanted another thing\n", i, i)
		}
		agent.Bin.Script("check", "cat "+agent.Bin.Write("report", report.String())+"; exit 1")
		agent.Args = []string{"-c", "tool_output_token_limit=10000"}
		if got := strings.Count(agent.Run("check it", Shell("check")).Results[0], "--- FAIL"); got != 250 {
			t.Errorf("%d failures reached the model", got)
		}
	}, Codex)
}
