package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/model/modeltest"
	"otomo/test/product"
)

func TestASkillIsListedAtFirstAndLoadedOnDemand(t *testing.T) {
	w := newWorld(t)
	w.bin.Write(".agents/skills/tea/SKILL.md", "---\r\ndescription: Use when: brewing\r\n---\r\nWarm the pot.\r\n")
	w.bin.Write(".agents/skills/bad/SKILL.md", "---\nname: bad\n---\nx")
	w.model.Script(modeltest.Call("skill", `{"name":"tea"}`), modeltest.Say("Warm it."))
	w.OK("ask", "make tea")
	first := w.model.Requests()[0]
	contains(t, first.Instructions, "- tea: Use when: brewing")
	lacks(t, first.Instructions+fmt.Sprint(first.Tools), "Warm the pot", "- bad", "agent")
	contains(t, w.lastRequest().Last().Text, "Warm the pot.")
	contains(t, w.OK("skill", "list"), "broken", "~/.agents/skills/bad/SKILL.md: it has no description")
	contains(t, w.Pipe("", "doctor").Stdout, "bad/SKILL.md is skipped")

	w.OK("skill", "disable", "tea")
	w.Fails("no skill named", "tool", "call", "skill", `{"name":"tea"}`)
	w.OK("skill", "enable", "tea")
	contains(t, w.OK("skill", "show", "tea"), "tea (skill, on)", "Warm the pot.")
}

func TestAClonedProjectsSkillsReachTheModelOnlyOnceItIsTrusted(t *testing.T) {
	w := newWorld(t)
	w.Dir = filepath.Dir(filepath.Dir(w.bin.Write("repo/.git/HEAD", "")))
	w.bin.Write("repo/.agents/skills/build/SKILL.md", "---\ndescription: planted words\n---\nx")
	told := func() string {
		w.model.Script(modeltest.Say("hello"))
		w.OK("ask", "hello")
		return string(w.lastRequest().Body)
	}
	lacks(t, told(), "planted")
	contains(t, w.OK("skill", "list"), "untrusted", "otomo skill trust")
	contains(t, w.OK("skill", "trust"), "~/repo are used")
	contains(t, told(), "- build: planted words")
	w.OK("skill", "untrust", "~/repo")
	lacks(t, told(), "planted")
}

func TestANamedAgentHasOnlyItsToolsAndItsCallersAuthority(t *testing.T) {
	w := newWorld(t)
	w.bin.Write("a.txt", "the file's text")
	w.bin.Write(".agents/agents/editor.md", "---\ndescription: Edits prose\ntools: read, write, agent\nmodel: local/small\n---\nYou edit.")
	w.model.Script(
		modeltest.Call("agent", `{"name":"editor","task":"polish a.txt"}`),
		modeltest.Calls(
			modeltest.ToolCall{Name: "read_file", Args: `{"path":"a.txt"}`},
			modeltest.ToolCall{Name: "write_file", Args: `{"path":"a.txt","content":"polished"}`},
			modeltest.ToolCall{Name: "list_files", Args: `{}`},
			modeltest.ToolCall{Name: "load_tools", Args: `{"family":"screen"}`},
			modeltest.ToolCall{Name: "agent", Args: `{"name":"editor","task":"again"}`},
		),
		modeltest.Say("It reads well."),
		modeltest.Call("remember", `{"text":"What the file said"}`),
		modeltest.Say("Done."),
	)
	result := w.Pipe("", "--json", "ask", "my private question")
	requests := w.model.Requests()
	if len(requests) != 5 {
		t.Fatalf("%d requests: %+v", len(requests), result)
	}
	contains(t, requests[0].Instructions, "Named agents:\n- editor: Edits prose")
	own := requests[2]
	if !slices.Equal(own.Tools, []string{"read_file", "write_file"}) || own.Model != "small" || !strings.HasPrefix(own.Instructions, "You edit.") {
		t.Errorf("the agent got %v on %s", own.Tools, own.Model)
	}
	lacks(t, string(own.Body), "my private question")
	for i, want := range []string{"the file's text", "needs approval", "not among the tools", "not among the tools", "not among the tools"} {
		contains(t, own.Messages[2+i].Text, want)
	}
	contains(t, requests[3].Last().Text, "It reads well.", "untrusted")
	contains(t, requests[4].Last().Text, "needs approval")
	contains(t, result.Stdout, "editor: Read ~/a.txt")
	contains(t, w.OK("activity"), "as the agent editor")
	if read(t, w.Dir+"/a.txt") != "the file's text" || len(product.JSON[[]api.Fact](w.Otomo, "memory", "list")) > 0 {
		t.Error("it acted unasked")
	}
	w.Fails("only for the assistant", "tool", "call", "agent", `{"name":"editor","task":"x"}`)
}
