// Package files gives the assistant the tools to read, search and change files.
package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"otomo/internal/gate"
	"otomo/internal/gate/paths"
	"otomo/internal/gate/undo"
	"otomo/internal/tools"
)

const (
	// maxReply bounds the text of one reply, in bytes.
	maxReply = 48 << 10
	// patience is how long one read or search may take.
	patience = 10 * time.Second
)

type family struct{ *tools.Box }

// Register adds the file tools.
func Register(box *tools.Box) {
	f := family{box}
	tool := func(name string, hints tools.Hint, description string) tools.Tool {
		return tools.Tool{Name: name, Description: description, Family: tools.Core, Hints: hints, Private: true}
	}
	tools.Add(box, tool("read_file", tools.ReadOnly, "Read a text file, or look at an image."), f.planRead)
	tools.Add(box, tool("list_files", tools.ReadOnly, "List a folder."), f.planList)
	tools.Add(box, tool("find_files", tools.ReadOnly, "Find files by name under a folder."), f.planFind)
	tools.Add(box, tool("grep_files", tools.ReadOnly, "Find lines of text in files."), f.planGrep)
	tools.Add(box, tool("edit_file", tools.Destructive, "Replace text that occurs exactly once in a file you have read."), f.planEdit)
	tools.Add(box, tool("write_file", tools.Destructive|tools.Idempotent, "Create a file, or replace all of it."), f.planWrite)
	undo.Handle(box.Journal, undoKind, f.restore)
}

// A target is the file or folder that a call names.
type target struct {
	// path has its links followed; spelled has not.
	path, spelled string
	// short is path for a person.
	short  string
	secret bool
}

func (t target) names() []string { return []string{t.path, t.spelled} }

// locate resolves a path that need not exist.
func (f family) locate(c *gate.Caller, name string) (target, error) {
	path, err := f.Guard.Absolute(c.Dir, name)
	if err != nil {
		return target{}, err
	}
	t := target{path: path, spelled: f.Guard.Spelled(c.Dir, name), short: f.Guard.Short(path)}
	view := f.Guard.Now()
	class := max(view.Classify(t.path), view.Classify(t.spelled))
	if class == paths.Own {
		return target{}, gate.Closed(path)
	}
	t.secret = class == paths.Secret
	return t, nil
}

// existing resolves a path that must exist. An empty one is the caller's folder.
func (f family) existing(c *gate.Caller, name string) (target, fs.FileInfo, error) {
	if name == "" {
		name = "."
	}
	_, info, err := f.Existing(c, "path", name)
	if err != nil {
		return target{}, nil, err
	}
	t, err := f.locate(c, name)
	return t, info, err
}

func (t target) reading(summary string) gate.Action {
	return gate.Action{Effect: gate.Read, Summary: summary, Target: t.short, Reads: t.names()}
}

// unmoved fails if a link has come into a followed path since it was judged.
func unmoved(path string) error {
	if paths.Follow(path) != path {
		return fmt.Errorf("%s now leads somewhere else, so it was left alone", path)
	}
	return nil
}

// regular says why something is no ordinary file. Opening a device can set it
// off, so this comes first.
func regular(path string, info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return fmt.Errorf("%s is a folder: use list_files", path)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is a pipe, socket or device, not a file", path)
	}
	return nil
}

// open opens an ordinary file for reading, and never waits long.
func open(path string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil {
		err = regular(path, info)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	_ = file.SetReadDeadline(time.Now().Add(patience)) // only the kernel's files that can wait take one
	return file, info, nil
}
