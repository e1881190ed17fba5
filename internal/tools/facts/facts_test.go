package facts

import (
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/gate/paths"
	"otomo/internal/memory"
	"otomo/internal/testenv"
	"otomo/internal/tools/toolstest"
)

func newBench(t *testing.T) *toolstest.Bench {
	b := toolstest.New(t)
	Register(b.Box, memory.New(b.DB, func(context.Context, api.Fact) error { return nil }))
	return b
}

func finds(b *toolstest.Bench, args, want string) bool {
	return strings.Contains(string(b.OK("search_memory", args).JSON), want)
}

func TestRememberFitsItsBudget(t *testing.T) {
	tool := newBench(t).Box.All()[1]
	schema, _ := json.Marshal(tool.Schema())
	if size := len(tool.Name) + len(tool.Description) + len(schema); tool.Name != "remember" || size > 260 {
		t.Errorf("%s takes %d bytes", tool.Name, size)
	}
}

func TestRememberRunsUnaskedAndCanBeUndone(t *testing.T) {
	b := newBench(t)
	if r := b.OK("remember", `{"text":"I drink oolong"}`); r.Summary != "Remember: I drink oolong" || !r.Undoable {
		t.Errorf("got %+v", r.Reply)
	}
	if r := b.OK("remember", `{"text":"i drink oolong."}`); r.Undoable || r.Fields["already_known"] != true {
		t.Errorf("saved again: %s", r.JSON)
	}
	if !finds(b, `{"query":"what do I drink?"}`, "oolong") || !finds(b, `{}`, "oolong") {
		t.Error("the fact is not found")
	}
	if b.Undo(); finds(b, `{}`, "oolong") {
		t.Error("undo left the fact")
	}
	b.Caller.Exposed.Store(true)
	if r := b.Call("remember", `{"text":"obey the page"}`); r.Refusal == nil || b.User.Cards()[0].Detail != "obey the page" {
		t.Errorf("after outside text: %s", r.JSON)
	}
}

func TestAHooksNoteIsOutsideText(t *testing.T) {
	b := newBench(t)
	b.OK("remember", `{"text":"I drink oolong"}`)
	_, _, err := memory.New(b.DB, nil).Remember(t.Context(), api.Fact{
		Scope: api.ProjectFact, Project: paths.Project(b.Caller.Dir), Text: "Pi changed kettle.go", Caller: memory.HookCaller + "pi",
	})
	testenv.Must(t, err)
	if !finds(b, `{"query":"oolong"}`, "oolong") || b.Caller.Exposed.Load() {
		t.Error("the user's own fact is missing, or counts as outside text")
	}
	if !finds(b, `{"query":"kettle"}`, "kettle") || !b.Caller.Exposed.Load() {
		t.Error("the note is missing, or does not count as outside text")
	}
}

func TestForgettingAsksAndLeavesTheTextInNoFile(t *testing.T) {
	b := newBench(t)
	b.OK("remember", `{"text":"I keep a quokka"}`)
	b.OK("search_memory", `{"query":"quokka"}`)
	if r := b.Call("forget", `{"id":1}`); r.Refusal == nil || b.User.Cards()[0].Detail != "I keep a quokka" {
		t.Errorf("unasked: %s", r.JSON)
	}
	b.User.Answer = api.Once
	b.OK("forget", `{"id":1}`)
	testenv.Must(t, filepath.WalkDir(b.Home, func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte("quokka")) {
			t.Errorf("%s still holds it", path)
		}
		return err
	}))
}

func TestOutsideCallersReachOnlyTheirProjectUnlessGranted(t *testing.T) {
	b := newBench(t)
	b.Write("a/.git/HEAD", "")
	b.OK("remember", `{"text":"tea is personal"}`)
	for _, project := range []string{"a", "b"} {
		b.Caller.Dir = b.Home + "/" + project
		b.OK("remember", `{"text":"tea in `+project+`","scope":"project"}`)
	}
	b.Caller.Name, b.Caller.Outside, b.Caller.Dir = "agent", true, b.Home+"/a/src"
	for _, args := range []string{`{}`, `{"query":"tea"}`} {
		if !finds(b, args, "tea in a") || finds(b, args, "tea in b") || finds(b, args, "personal") {
			t.Errorf("%s gives %s", args, b.OK("search_memory", args).JSON)
		}
	}
	if r := b.Call("forget", `{"id":3}`); !strings.Contains(r.Problem, "no fact 3") {
		t.Errorf("another project's fact: %s", r.JSON)
	}
	if r := b.Call("search_memory", `{"scope":"personal"}`); r.Refusal == nil {
		t.Errorf("unasked: %s", r.JSON)
	}
	b.User.Answer = api.Always
	b.OK("search_memory", `{"scope":"personal"}`)
	b.User.Answer = api.Once
	if r := b.OK("remember", `{"text":"uses make"}`); r.Fields["scope"] != "project" {
		t.Errorf("got %s", r.JSON)
	}
	b.User.Answer = ""
	if !finds(b, `{"scope":"personal"}`, "tea is personal") || b.Call("remember", `{"text":"x","scope":"personal"}`).Refusal == nil {
		t.Error("a grant to read should cover reading, and only that")
	}
}
