package windows

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"otomo/internal/desktop/apps"
	"otomo/internal/gate"
	"otomo/internal/sys/proc"
	"otomo/internal/tools"
)

// RegisterDocument adds the tool that opens a new text document. It saves text
// through write_file, which asks and can be undone.
func RegisterDocument(box *tools.Box, d *Desk) {
	tools.Add(box, tools.Tool{
		Name:        "new_document",
		Description: "Open a new text document: blank, or with text, saved in Documents.",
		Family:      tools.Desktop,
		Private:     true,
	}, d.planDocument)
}

type documentParams struct {
	Text  string `json:"text,omitempty" desc:"The final content"`
	Title string `json:"title,omitempty" desc:"A few words, for the file's name"`
}

func (d *Desk) planDocument(ctx context.Context, c *gate.Caller, p documentParams) (*tools.Step, error) {
	index := d.apps.Now()
	editor := cmp.Or(index.Lookup("omawrite"), index.Default(apps.Editor))
	if editor == nil {
		return nil, errors.New("no text editor is installed; Omarchy's own is omawrite")
	}
	step, err := d.planLaunch(ctx, c, launchParams{App: editor.ID})
	if err != nil {
		return nil, err
	}
	if step.Summary = "Open a new document in " + editor.Name; strings.TrimSpace(p.Text) == "" {
		return step, nil
	}
	step.Run = func(ctx context.Context) (*tools.Result, error) {
		path := freeName(d.documents(ctx), p.Title)
		args, _ := json.Marshal(map[string]string{"path": path, "content": p.Text}) // of strings only
		switch saved := d.box.Call(ctx, c, "write_file", args, nil); {
		case saved.Refusal != nil:
			return nil, saved.Refusal
		case saved.Problem != "":
			return nil, errors.New(saved.Problem)
		}
		var result *tools.Result
		open, err := d.planLaunch(ctx, c, launchParams{App: editor.ID, Args: []string{path}})
		if err == nil {
			result, err = open.Run(ctx)
		}
		if err != nil {
			return result, fmt.Errorf("it is saved as %s, but did not open: %w", d.box.Guard.Short(path), err)
		}
		result.Data = map[string]any{"saved": d.box.Guard.Short(path), "opened": result.Data}
		return result, nil
	}
	return step, nil
}

// documents returns the user's folder for documents, whose name may be in their language.
func (d *Desk) documents(ctx context.Context) string {
	home := d.box.Runner.Getenv("HOME")
	out, _ := d.box.Runner.Output(ctx, proc.Cmd{Argv: []string{"xdg-user-dir", "DOCUMENTS"}}) // without it, the usual name
	if dir := filepath.Clean(strings.TrimSpace(string(out))); filepath.IsAbs(dir) && dir != home {
		return dir
	}
	return filepath.Join(home, "Documents")
}

// freeName returns a path that does not exist. With the date in front, it is no
// name that another program takes for its settings or instructions.
func freeName(dir, title string) string {
	const maxTitle = 50
	words := []rune(strings.Join(strings.FieldsFunc(title, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number)
	}), " "))
	name := time.Now().Format(time.DateOnly) + " " + cmp.Or(strings.TrimSpace(string(words[:min(len(words), maxTitle)])), "Untitled")
	path := filepath.Join(dir, name+".md")
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
		path = filepath.Join(dir, fmt.Sprintf("%s %d.md", name, n))
	}
}
