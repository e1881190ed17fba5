package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/testenv"
	"otomo/internal/tools/toolstest"
)

func wantFile(t *testing.T, b *toolstest.Bench, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(filepath.Join(b.Home, name)); err != nil || string(got) != want {
		t.Errorf("%s holds %.100q, %v, want %.100q", name, got, err, want)
	}
}

func TestAnEditKeepsHowTheFileWasSaved(t *testing.T) {
	b := newBench(t)
	b.User.Answer = api.Once
	for before, after := range map[string]string{
		"a\nb\nc":                       "x\ny\nc",
		"\ufeffa\r\nb\r\n":              "\ufeffx\r\ny\r\n",
		"0\r\na\r\nb\r\nmixed\n":        "0\r\nx\r\ny\r\nmixed\n",
		"caf\xe9 a\nb":                  "caf\xe9 x\ny",
		"\xff\xfea\x00\n\x00b\x00!\x00": "\xff\xfex\x00\n\x00y\x00!\x00",
	} {
		path := b.Write("file", before)
		testenv.Must(t, os.Chmod(path, 0o750))
		b.OK("edit_file", args{"path": "file", "old": "a\nb", "new": "x\ny"})
		wantFile(t, b, "file", after)
		if info, _ := os.Stat(path); info.Mode() != 0o750 {
			t.Errorf("the mode became %v", info.Mode())
		}
	}
	b.Write("file", "\ufeffa\r\n")
	b.OK("write_file", args{"path": "file", "content": "b\nc\n"})
	wantFile(t, b, "file", "\ufeffb\r\nc\r\n")
}

func TestAChangeThatCannotWorkRaisesNoCard(t *testing.T) {
	b := newBench(t)
	b.Write("file", "aaa b b\n")
	b.Write("keyed", "key: "+token+"\n")
	testenv.Must(t, os.Chmod(b.Write("locked", "a"), 0o444))
	for old, want := range map[string]string{"z": "not in it", "b": "2 times", "aa": "2 times", "": "empty"} {
		wantProblem(t, b.Call("edit_file", args{"path": "file", "old": old, "new": "x"}), want)
	}
	for path, want := range map[string]string{
		"locked": "read-only", "keyed": "real value", "~": "folder", "new/": "folder", "file/below": "not a directory", b.Own.KeyFile(): "closed",
	} {
		wantProblem(t, b.Call("write_file", args{"path": path, "content": "key: [redacted]\n"}), want)
	}
	wantProblem(t, b.Call("edit_file", args{"path": "keyed", "old": "key: [redacted]", "new": "k: [redacted]"}), "real value")
	b.OK("write_file", args{"path": "file", "content": "aaa b b\n"})
	if cards := b.User.Cards(); len(cards) > 0 {
		t.Errorf("cards: %v", cards)
	}
}

func TestAnEditTellsNothingOfASecretUnasked(t *testing.T) {
	b := newBench(t)
	for name, content := range map[string]string{".env": "ghp_a1B2", "notes": "key: " + token} {
		b.Write(name, content)
		replies := map[string]bool{}
		for _, guess := range []string{"ghp_a1", "ghp_zz", "a1B2"} {
			replies[string(b.Call("edit_file", args{"path": name, "old": guess, "new": guess}).JSON)] = true
		}
		if len(replies) != 1 || len(b.User.Cards()) != 3 {
			t.Errorf("guesses at %s can be told apart: %v", name, replies)
		}
	}
}

func TestTheCardShowsTheWholeDiff(t *testing.T) {
	b := newBench(t)
	b.Write("file", "old\n")
	wantProblem(t, b.Call("write_file", args{"path": "file", "content": "new\n"}), "approval")
	wantFile(t, b, "file", "old\n")
	if card := b.User.Cards()[0]; !card.IsDiff || card.Detail != "--- ~/file\n+++ ~/file\n@@ -1 +1 @@\n-old\n+new\n" {
		t.Errorf("the card shows %q", card.Detail)
	}
	b.User.Answer = api.Once
	content := strings.Repeat("0123456789\n", 20_000)
	b.OK("write_file", args{"path": "file", "content": content})
	wantFile(t, b, "file", content)
	if n := strings.Count(b.User.Cards()[0].Detail, "+0123456789\n"); n != 20_000 {
		t.Errorf("the card shows %d lines", n)
	}
}

func TestWhatChangesWhileTheCardIsOpenIsLeftAlone(t *testing.T) {
	b := newBench(t)
	b.User.Answer = api.Once
	b.User.Meanwhile = func() { b.Write("file", "the user's") }
	wantProblem(t, b.Call("write_file", args{"path": "file", "content": "ours"}), "meantime")
	wantFile(t, b, "file", "the user's")

	b.Write("other/keep", "")
	b.User.Meanwhile = func() { link(t, b, "dir", "other") }
	wantProblem(t, b.Call("write_file", args{"path": "dir/new", "content": "ours"}), "somewhere else")
	if _, err := os.Stat(b.Home + "/other/new"); err == nil {
		t.Error("the write followed the new link")
	}
}

func TestAGrantCoversOneFolderAndNothingThatGetsRun(t *testing.T) {
	b := newBench(t)
	b.Env[0] += ":" + b.Home + "/tools"
	testenv.Must(t, os.Chmod(b.Write("notes/program", "a"), 0o755))
	b.Write("notes/shell-setup", "a")
	link(t, b, ".profile", "notes/shell-setup")
	b.User.Answer = api.Always
	b.OK("write_file", args{"path": "notes/a.md", "content": "a"})
	b.User.Answer = ""
	b.OK("write_file", args{"path": "notes/b.txt", "content": "b"})
	wantProblem(t, b.Call("write_file", args{"path": "notes/below/c.md", "content": "c"}), "approval")
	b.User.Cards()

	contents := map[string]string{"notes/script": "#!/bin/sh\n", "tools/x": "x", ".config/a.txt": "x", ".profile": "x", "repo/.git/config": "x"}
	for name := range strings.FieldsSeq(`.hidden program run.SH a.desktop a.service a.py Makefile GNUmakefile package.json
		AGENTS.md CLAUDE.local.md Dockerfile.dev bashrc credentials.json`) {
		contents["notes/"+name] = "x"
	}
	for path, content := range contents {
		wantProblem(t, b.Call("write_file", args{"path": path, "content": content}), "approval")
		if cards := b.User.Cards(); len(cards) != 1 || len(cards[0].Choices) != 1 {
			t.Errorf("%s can be granted: %v", path, cards)
		}
	}
}

func TestUndoBringsFilesBackAndSavesWhatItReplaces(t *testing.T) {
	b := newBench(t)
	b.User.Answer = api.Once
	b.Write("file", "one\r\n")
	b.OK("edit_file", args{"path": "file", "old": "one", "new": "two"})
	b.OK("write_file", args{"path": "new/deep/file", "content": ""})
	b.Write("file", "the user's")
	saved := b.Undo().Fields["saved"]
	wantFile(t, b, "file", "one\r\n")
	if _, err := os.Stat(b.Home + "/new"); err == nil {
		t.Error("the new folder stayed")
	}
	b.OK("undo", args{"turn": saved})
	wantFile(t, b, "file", "the user's")
	wantFile(t, b, "new/deep/file", "")
}

func TestUndoStaysInItsProject(t *testing.T) {
	b := newBench(t)
	b.User.Answer = api.Once
	b.Write("a/.git/HEAD", "")
	b.Write("a/src/file", "one")
	b.OK("write_file", args{"path": "a/src/file", "content": "two"})
	b.Caller.Dir = b.Home + "/b"
	wantProblem(t, b.Undo(), `from ~/a"`)
	wantFile(t, b, "a/src/file", "two")
	b.Caller.Dir = b.Home + "/a/docs"
	b.OK("undo", args{"turn": b.Caller.Turn})
	wantFile(t, b, "a/src/file", "one")
}
