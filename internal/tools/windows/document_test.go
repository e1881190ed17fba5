package windows_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/testenv"
	"otomo/internal/tools/files"
	"otomo/internal/tools/windows"
)

func newWritingDesk(t *testing.T) desktop {
	d := newDesktop(t)
	files.Register(d.Box)
	windows.RegisterDocument(d.Box, windows.NewDesk(d.Box, hypr.New(d.Box.Runner.Getenv), apps.New(d.Box.Runner)))
	return d
}

func (d desktop) documents() []string {
	found, _ := filepath.Glob(d.Home + "/*/*.md")
	return found
}

func TestABlankDocumentOpensUnaskedAndSavesNothing(t *testing.T) {
	d := newWritingDesk(t)
	testenv.Contains(t, d.Call("new_document", `{}`).JSON, "no text editor")
	d.Install("gedit", "Gedit", "Categories=TextEditor;")
	testenv.Contains(t, d.OK("new_document", `{}`).JSON, `"class":"gedit"`)
	d.Install("omawrite", "Omawrite")
	testenv.Contains(t, d.OK("new_document", `{"title":"Plans"}`).JSON, `"class":"omawrite"`)
	if len(d.User.Cards())+len(d.documents()) > 0 {
		t.Error("it asked, or saved")
	}
}

func TestADocumentWithTextAsksNeverOverwritesAndIsUndone(t *testing.T) {
	d := newWritingDesk(t)
	d.Install("omawrite", "Omawrite")
	d.Script("xdg-user-dir", `echo "$HOME/書類"`)
	const args = `{"title":"../$HOME/Shopping: 牛乳","text":"milk\n"}`
	d.User.Answer = api.Decline
	if r := d.Call("new_document", args); r.Refusal == nil || len(d.documents()) > 0 {
		t.Fatalf("%s", r.JSON)
	}
	d.User.Answer = api.Once
	for range 2 {
		d.NextTurn()
		testenv.Contains(t, d.OK("new_document", args).JSON, `"saved":"~/書類/2`, " HOME Shopping 牛乳")
	}
	saved := d.documents()
	if len(saved) != 2 || len(d.User.Cards()) != 3 {
		t.Fatal(saved)
	}
	d.Edit(func(s *hyprtest.State) {
		path := s.Window(s.Focus).Title
		if content, err := os.ReadFile(path); err != nil || string(content) != "milk\n" || !strings.HasSuffix(path, ".md") {
			t.Errorf("the editor has %s: %q, %v", path, content, err)
		}
	})
	if d.Undo(); len(d.documents()) != 1 {
		t.Errorf("undo left %q", d.documents())
	}
}
