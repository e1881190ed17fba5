package capture_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/testenv"
	"otomo/internal/tools/toolstest"
)

const (
	plain  = "text/plain;charset=utf-8\n"
	marked = plain + "x-kde-passwordManagerHint\n"
)

// newClipboard has a wl-clipboard that keeps its types and data in two files.
func newClipboard(t *testing.T, types, data string) *toolstest.Bench {
	t.Helper()
	b := newBench(t)
	b.Write("types", types)
	b.Write("data", data)
	b.Script("wl-paste", `[ -s types ] || { echo Nothing is copied >&2; exit 1; }
if [ "$1" = --list-types ]; then cat types; else cat data; fi`)
	b.Script("wl-copy", `if [ "$1" = --clear ]; then : >types; : >data; else echo "${1#--type=}" >types; cat >data; fi`)
	return b
}

func held(b *toolstest.Bench) string {
	types, _ := os.ReadFile(b.Home + "/types")
	data, _ := os.ReadFile(b.Home + "/data")
	return string(types) + string(data)
}

func TestReadingTheClipboard(t *testing.T) {
	for name, tc := range map[string][3]string{
		"text":            {plain, "café\x1b\n", `"text":"café\n"`},
		"nothing":         {"", "", `{"text":"","truncated":false}`},
		"a picture":       {"image/png\n", "\x89PNG\x00", `"types":["image/png"]`},
		"too much":        {plain, strings.Repeat("é", 200_000), `é","truncated":true`},
		"a marked secret": {marked, "hunter2", `{"error":"the clipboard holds a secret`},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Contains(t, newClipboard(t, tc[0], tc[1]).Call("omarchy_clipboard_read", `{}`).JSON, tc[2])
		})
	}
}

func TestTheClipboardIsClosedWhileLockedOrOnceASecretArrives(t *testing.T) {
	b := newClipboard(t, plain, "hunter2")
	b.Script("wl-paste", `if [ "$1" = --list-types ]; then cat types; else echo x-kde-passwordManagerHint >>types; cat data; fi`)
	testenv.Contains(t, b.Call("omarchy_clipboard_read", `{}`).JSON, "holds a secret")
	hyprtest.Start(b.Bin).Edit(func(s *hyprtest.State) { s.Locked = true })
	testenv.Contains(t, b.Call("omarchy_clipboard_read", `{}`).JSON, "locked")
}

func TestUndoBringsBackAllButSecrets(t *testing.T) {
	for name, tc := range map[string][3]string{
		"text":            {plain, "old\n", plain + "old\n"},
		"a picture":       {"image/png\n", "\x89PNG\x00", "image/png\n\x89PNG\x00"},
		"nothing":         {"", "", ""},
		"a marked secret": {marked, "hunter2", ""},
		"our own key":     {plain, toolstest.Key, ""},
	} {
		t.Run(name, func(t *testing.T) {
			b := newClipboard(t, tc[0], tc[1])
			testenv.Contains(t, b.OK("omarchy_clipboard_write", `{"text":"--new"}`).JSON, `"bytes":5`)
			if held(b) != plain+"--new" || len(b.User.Cards()) > 0 {
				t.Fatalf("it holds %q, or asked", held(b))
			}
			if r := b.Undo(); r.Problem != "" || held(b) != tc[2] {
				t.Errorf("undo said %s and left %q", r.JSON, held(b))
			}
		})
	}
}

func TestUndoLeavesWhatWasCopiedSince(t *testing.T) {
	b := newClipboard(t, plain, "old")
	b.OK("omarchy_clipboard_write", `{"text":"ours"}`)
	b.Write("data", "theirs")
	if r := b.Undo(); held(b) != plain+"theirs" || !bytes.Contains(r.JSON, []byte("copied since")) {
		t.Errorf("undo said %s and left %q", r.JSON, held(b))
	}
}

func TestWritesThatFailOrAsk(t *testing.T) {
	b := newClipboard(t, plain, "old")
	testenv.Contains(t, b.Call("omarchy_clipboard_write", `{"text":"\u001b[201~ls\n"}`).JSON, `"effect":"consequential"`)
	b.Script("wl-copy", "")
	testenv.Contains(t, b.Call("omarchy_clipboard_write", `{"text":"new"}`).JSON, "did not take it")
}
