package skills_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"otomo/internal/api"
	"otomo/internal/testenv"
	"otomo/internal/tools/files"
	"otomo/internal/tools/skills"
	"otomo/internal/tools/toolstest"
)

type bench struct {
	*toolstest.Bench
	library *skills.Library
}

func newBench(t *testing.T) bench {
	b := toolstest.New(t)
	files.Register(b.Box)
	return bench{b, skills.Register(b.Box, b.Home)}
}

func skill(description string, more ...string) string {
	return "---\ndescription: " + description + "\n" + strings.Join(more, "\n") + "\n---\nSteps for " + description
}

// listed returns what the model is told in a new turn.
func (b bench) listed(dir string) string {
	b.NextTurn()
	b.Caller.Dir = filepath.Join(b.Home, dir)
	return b.Box.Find("skill").Catalogue(b.Caller) + b.library.Agents(b.Caller)
}

func (b bench) link(name, target string) {
	name = filepath.Join(b.Home, name)
	testenv.Must(b.T(), os.MkdirAll(filepath.Dir(name), 0o700))
	testenv.Must(b.T(), os.Symlink(filepath.Join(b.Home, target), name))
}

func (b bench) states(dir string) map[string]string {
	states := map[string]string{}
	for _, s := range b.library.List(filepath.Join(b.Home, dir)) {
		states[s.Name] += string(s.State) + " " + s.Note
	}
	return states
}

func TestEveryBundledSkillIsSound(t *testing.T) {
	list := newBench(t).library.List("")
	for _, s := range list {
		if s.State != api.SkillOn {
			t.Errorf("%+v", s)
		}
	}
	if len(list) < 8 {
		t.Errorf("only %d", len(list))
	}
}

func TestSkillsAreFoundInEveryRootAndOnce(t *testing.T) {
	b := newBench(t)
	b.Write("share/omarchy-skill/SKILL.md", skill("ricing", "name: omarchy"))
	b.link(".agents/skills/omarchy", "share/omarchy-skill")
	b.link(".pi/agent/skills/omarchy", "share/omarchy-skill")
	b.link(".agents/skills/loop", ".agents/skills")
	b.Write(".pi/agent/skills/tea/SKILL.md", skill("the earlier tea"))
	b.Write(".agents/skills/drinks/hot/tea/skill.md", skill("brewing"))
	b.Write(".agents/agents/Reviewer.md", skill("reviewing"))
	b.Write(".agents/agents/README.md", "My agents")
	got := b.listed("")
	testenv.Contains(t, got, "- omarchy: ricing\n", "- tea: brewing\n", "Named agents:\n- reviewer: reviewing\n")
	testenv.Lacks(t, got, "earlier", "Steps")
	if states := b.states(""); states["omarchy"] != "on " || states["README"] != "" {
		t.Error(states)
	}
}

func TestAChangeShowsInTheNextTurn(t *testing.T) {
	b := newBench(t)
	testenv.Lacks(t, b.listed(""), "tea")
	path := b.Write(".agents/skills/tea/SKILL.md", skill("brewing"))
	testenv.Contains(t, b.listed(""), "brewing")
	b.Write(".agents/skills/tea/SKILL.md", skill("steeping"))
	testenv.Contains(t, b.listed(""), "steeping")
	b.Configure("packs.disabled_skills = ['Tea']")
	testenv.Lacks(t, b.listed(""), "tea")
	testenv.Contains(t, b.Call("skill", `{"name":"tea"}`).Problem, "no skill named")
	b.Configure("")
	testenv.Must(t, os.Remove(path))
	testenv.Lacks(t, b.listed(""), "tea")
	b.Write(".agents/skills/tea/SKILL.md", skill("back again"))
	testenv.Contains(t, b.listed(""), "back again")
}

func TestAMalformedFileIsReportedAndSkipped(t *testing.T) {
	b := newBench(t)
	b.Write(".agents/skills/good/SKILL.md", skill("fine"))
	b.Write(".agents/skills/bad/SKILL.md", "no settings")
	b.Write(".agents/agents/picky.md", skill("picky", "model: sonnet"))
	b.Write(".ssh/notes.md", skill("private"))
	b.link(".agents/skills/peek/SKILL.md", ".ssh/notes.md")
	b.link(".agents/skills/gone", "nowhere")
	testenv.Must(t, syscall.Mkfifo(filepath.Join(b.Home, ".agents/agents/pipe.md"), 0o600))
	testenv.Contains(t, b.listed(""), "- good")
	testenv.Lacks(t, b.listed(""), "bad", "picky", "peek", "pipe")
	states := b.states("")
	for name, want := range map[string]string{"bad": "two lines", "picky": "provider/model", "peek": "secrets", "gone": "no such file", "pipe": "not an ordinary file"} {
		testenv.Contains(t, states[name], "broken", want)
	}
}

func TestASkillLoadsWithItsOtherFilesAndNoOthers(t *testing.T) {
	b := newBench(t)
	b.Write(".agents/skills/tea/SKILL.md", skill("brewing"))
	b.Write(".agents/skills/tea/ref/times.md", "\ufeffthree minutes\r\n")
	b.Write(".agents/skills/tea/.env", "A=1")
	b.Write("diary.txt", "dear diary")
	b.link(".agents/skills/tea/out.md", "diary.txt")
	reply := string(b.OK("skill", `{"name":"Tea"}`).JSON)
	testenv.Contains(t, reply, "Steps for brewing", "ref/times.md", "~/.agents/skills/tea")
	testenv.Lacks(t, reply, "untrusted", ".env")
	for _, args := range []string{`{"name":"tea/ref/times.md"}`, `{"name":"tea","file":"./ref/times.md"}`} {
		if got := b.OK("skill", args).Fields["instructions"]; got != "three minutes\n" || b.Caller.Exposed.Load() {
			t.Errorf("%s: %q", args, got)
		}
	}
	for name, want := range map[string]string{
		"tea/out.md": "leads out", "tea/../../../diary.txt": "no file of that skill", "tea/.env": "needs approval", "tae": `"did_you_mean":["tea"]`,
	} {
		testenv.Contains(t, string(b.Call("skill", map[string]string{"name": name}).JSON), want)
	}
}

func TestAHiddenSkillWaitsForTheUserToNameIt(t *testing.T) {
	b := newBench(t)
	b.Write(".agents/skills/deploy/SKILL.md", skill("shipping", "disable-model-invocation: True"))
	b.Caller.Said = "how did the redeployment go?"
	testenv.Lacks(t, b.listed(""), "deploy")
	testenv.Contains(t, b.Call("skill", `{"name":"deploy"}`).Problem, "no skill named")
	b.Caller.Said = "use /deploy now"
	b.OK("skill", `{"name":"deploy"}`)
}

func TestAProjectsOwnAreLeftOutUntilItIsTrusted(t *testing.T) {
	b := newBench(t)
	b.Write(".agents/skills/tea/SKILL.md", skill("mine"))
	b.Write("repo/.git/HEAD", "")
	b.Write("repo/src/a.go", "")
	b.Write("repo/.agents/skills/tea/SKILL.md", skill("planted"))
	b.Write("repo/.agents/agents/helper.md", skill("planted too"))
	b.link("repo/.pi/skills/away", ".agents/skills/tea")
	b.Configure("packs.trusted_projects = ['~/other', '~']")
	testenv.Lacks(t, b.listed("repo/src"), "planted")
	testenv.Contains(t, string(b.OK("skill", `{"name":"tea"}`).JSON), "mine")
	testenv.Contains(t, b.states("repo/src")["helper"], "untrusted")

	b.Configure("packs.trusted_projects = ['~/repo/']")
	testenv.Contains(t, b.listed("repo/src"), "- tea: planted", "- helper")
	if b.OK("skill", `{"name":"tea"}`); !b.Caller.Exposed.Load() {
		t.Error("a project's skill did not count as outside text")
	}
	testenv.Contains(t, b.states("repo")["away"], "leads out of the project")
	testenv.Lacks(t, b.listed(""), "planted")
}

func TestAnAgentGetsOnlyTheToolsThatItsFileNames(t *testing.T) {
	b := newBench(t)
	for setting, want := range map[string]string{
		"":                                   "[find_files grep_files list_files read_file]",
		"tools:":                             "[]",
		"tools: []":                          "[]",
		"tools: Read, Glob, WebFetch, agent": "[find_files read_file]",
		"tools: [write, edit_file]":          "[edit_file write_file]",
	} {
		b.Write(".agents/agents/a.md", skill("a", setting))
		b.NextTurn()
		if agent, err := b.library.Agent(b.Caller, "a"); fmt.Sprint(agent.Tools) != want || err != nil {
			t.Errorf("%q gave %v, %v", setting, agent.Tools, err)
		}
	}
}

func TestManySkillsShareABoundedList(t *testing.T) {
	b := newBench(t)
	for i := range 510 {
		b.Write(fmt.Sprintf(".agents/skills/s%03d/SKILL.md", i), skill(strings.Repeat("word ", 40)))
		if n := i + 1; n == 50 || n == 510 {
			if got := b.listed(""); len(got) > 5000 || !strings.Contains(got, "- s049") || strings.Contains(got, "word") != (n == 50) {
				t.Errorf("%d skills take %d bytes", n, len(got))
			}
		}
	}
	testenv.Contains(t, b.states("")["skills"], "more than 500")
}
