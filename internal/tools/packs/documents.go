package packs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/sys/fspath"
	"otomo/internal/tools"
)

// documents are the file tools that only read, held to one folder.
type documents struct{ box *tools.Box }

func addDocuments(box *tools.Box) *Pack {
	d := documents{box}
	p := &Pack{
		ID: "files", Title: "Files", About: "Search and read one folder of your documents", Family: "documents",
		Hint:     "set packs.files_root to the folder",
		Settings: []api.Row{{Key: "packs.files_root", Label: "Folder", Help: "Such as ~/Documents"}},
		on:       func(c config.Packs) bool { return c.Files }, probe: d.probe,
		// Whether it is there shows later: a synced folder may be a mount that hangs.
		present: func(c config.Packs) error {
			if c.FilesRoot == "" {
				return errors.New("no folder is chosen")
			}
			return nil
		},
	}
	tools.Add(box, p.tool("list", tools.ReadOnly, "List the user's documents, or one folder of them."), d.planList)
	tools.Add(box, p.tool("search", tools.ReadOnly, "Search the user's documents by name, or by the text in them."), d.planSearch)
	tools.Add(box, p.tool("read", tools.ReadOnly, "Read a text document, or look at an image."), d.planRead)
	return p
}

func (d documents) root() (string, error) {
	given := d.box.Config.Current().Packs.FilesRoot
	root, err := d.box.Guard.Absolute("", given)
	if info, statErr := os.Stat(root); err != nil || statErr != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", given)
	}
	return root, nil
}

func (d documents) probe(context.Context) (string, error) {
	root, err := d.root()
	return d.box.Guard.Short(root), err
}

// within plans a call of a file tool, on a path that stays in the root wherever its links lead.
func (d documents) within(ctx context.Context, c *gate.Caller, tool, path string, params map[string]any) (*tools.Step, error) {
	root, err := d.root()
	if err != nil {
		return nil, err
	}
	path = cmp.Or(path, ".")
	outside := fmt.Errorf("%.200s leads out of the documents in %s", path, d.box.Guard.Short(root))
	if followed, err := d.box.Guard.Absolute(root, path); err != nil {
		return nil, err
	} else if !fspath.Within(root, followed) {
		return nil, outside
	}
	params["path"] = d.box.Guard.Spelled(root, path)
	step, err := d.box.Borrow(ctx, c, tool, params)
	// The step keeps to the path that it followed itself, and a search follows no links.
	if err == nil && !fspath.Within(root, step.Reads[0]) {
		return nil, outside
	}
	return step, err
}

type folderParams struct {
	Path string `json:"path,omitempty" desc:"A folder. Default: the top"`
}

func (d documents) planList(ctx context.Context, c *gate.Caller, p folderParams) (*tools.Step, error) {
	return d.within(ctx, c, "list_files", p.Path, map[string]any{})
}

type documentSearchParams struct {
	Query string `json:"query" desc:"A word or phrase; for names, also a glob"`
	In    string `json:"in,omitempty" enum:"names,text" default:"names"`
	folderParams
}

func (d documents) planSearch(ctx context.Context, c *gate.Caller, p documentSearchParams) (*tools.Step, error) {
	query, err := line("query", p.Query)
	switch {
	case err != nil:
		return nil, err
	case p.In == "text":
		return d.within(ctx, c, "grep_files", p.Path, map[string]any{"pattern": regexp.QuoteMeta(strings.ToLower(query))})
	case strings.Contains(query, "/"):
		return nil, errors.New("a name holds no slash; give the folder as path")
	}
	return d.within(ctx, c, "find_files", p.Path, map[string]any{"pattern": query})
}

type documentParams struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" desc:"First line, from 1"`
}

func (d documents) planRead(ctx context.Context, c *gate.Caller, p documentParams) (*tools.Step, error) {
	return d.within(ctx, c, "read_file", p.Path, map[string]any{"offset": p.Offset})
}
