package files

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/sys/unix"

	"otomo/internal/gate"
	"otomo/internal/sys/fspath"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

// A change is a planned write.
type change struct {
	before, after snapshot
	// from and to are the texts that the diff compares.
	from, to string
}

type writeParams struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (f family) planWrite(_ context.Context, c *gate.Caller, p writeParams) (*tools.Step, error) {
	t, err := f.locate(c, p.Path)
	if err != nil {
		return nil, err
	} else if strings.HasSuffix(p.Path, "/") {
		return nil, fmt.Errorf("%s names a folder: add the file's name", t.short)
	}
	ch, err := f.prepare(t, func(d document) (string, error) {
		return d.ending(p.Content), nil
	})
	return f.step(t, "Write", ch, err, t.secret)
}

type editParams struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

func (f family) planEdit(_ context.Context, c *gate.Caller, p editParams) (*tools.Step, error) {
	if p.Old == "" {
		return nil, errors.New("old is empty: give the text to replace, or use write_file")
	}
	t, _, err := f.existing(c, p.Path)
	if err != nil {
		return nil, err
	}
	old, telling := toLF(p.Old), t.secret
	ch, err := f.prepare(t, func(d document) (string, error) {
		// Text that the caller was not shown could be a guess at a credential.
		if shown := f.Concealed(d.text); shown != d.text && !strings.Contains(toLF(shown), old) {
			telling = true
		}
		return d.replace(old, toLF(p.New))
	})
	return f.step(t, "Edit", ch, err, telling)
}

// replace matches whatever the line ends are, and leaves those outside the match alone.
func (d document) replace(old, replacement string) (string, error) {
	plain := toLF(d.text)
	at := strings.Index(plain, old)
	switch {
	case at < 0 && strings.Contains(old, redact.Mark):
		return "", errHidden
	case at < 0:
		return "", errors.New("old is not in it: read the file, and copy the text exactly, spaces included")
	case strings.Contains(plain[at+1:], old):
		return "", fmt.Errorf("old is in it %d times: add the lines around the one you mean", max(2, strings.Count(plain, old)))
	}
	return d.text[:d.offset(at)] + d.ending(replacement) + d.text[d.offset(at+len(old)):], nil
}

var errHidden = errors.New(redact.Mark + " stands for a real value that you were not shown: use edit_file on the text around it")

// prepare works out what rewriting a file would leave in it.
func (f family) prepare(t target, rewrite func(document) (string, error)) (change, error) {
	before, err := take(t.path)
	if err != nil {
		return change{}, err
	}
	// A rename would get past the file's own permissions.
	if before.Exists && (before.Mode&0o200 == 0 || unix.Access(t.path, unix.W_OK) != nil) {
		return change{}, errors.New("it is read-only")
	}
	if dir := filepath.Dir(firstMissing(t.path)); unix.Access(dir, unix.W_OK) != nil {
		return change{}, fmt.Errorf("the user may not write in %s", dir)
	}
	d, err := decode(before.Content)
	if err != nil {
		return change{}, err
	}
	ch := change{before: before, after: before, from: d.text}
	if ch.to, err = rewrite(d); err != nil {
		return change{}, err
	}
	if strings.Count(ch.to, redact.Mark) > strings.Count(d.text, redact.Mark) && f.Concealed(d.text) != d.text {
		return change{}, errHidden
	}
	if !before.Exists {
		ch.after.Exists, ch.after.Mode = true, 0o644
		if t.secret {
			ch.after.Mode = 0o600
		}
	}
	if ch.after.Content, err = d.encode(ch.to); len(ch.after.Content) > maxFile {
		return change{}, errTooLarge
	}
	if d.crlf {
		ch.from, ch.to = toLF(ch.from), toLF(ch.to)
	}
	return ch, err
}

// step plans a change, or the failure to prepare one. When the outcome is
// telling of a secret, a failure too waits for approval, and looks the same to
// the caller until then.
func (f family) step(t target, verb string, ch change, failure error, telling bool) (*tools.Step, error) {
	if failure != nil {
		if failure = fmt.Errorf("cannot change %s: %w", t.short, fspath.Cause(failure)); !telling {
			return nil, failure
		}
	}
	step := &tools.Step{Action: gate.Action{
		Effect: gate.Consequential, Summary: verb + " " + t.short, Reason: "it changes a file", Target: t.short, Touches: t.names(),
	}}
	if t.secret {
		step.Reads = t.names()
	}
	if failure != nil {
		step.Detail = "Nothing will change. The model will be told: " + failure.Error()
		step.Run = func(context.Context) (*tools.Result, error) { return nil, failure }
		return step, nil
	}
	unchanged := ch.before.equal(ch.after)
	if unchanged && !telling {
		step.Effect = gate.Read
	}
	if step.Detail, step.IsDiff = ch.diff(t), true; !telling {
		step.Scope = f.scope(t, ch)
	}
	step.Run = func(context.Context) (*tools.Result, error) {
		if unchanged {
			return &tools.Result{Data: map[string]any{"path": t.short, "unchanged": true}}, nil
		}
		return ch.apply(t)
	}
	return step, nil
}

func (ch change) diff(t target) string {
	name := text.VisibleLine(t.short)
	from := name
	if !ch.before.Exists {
		from = "/dev/null"
	}
	if ch.from == ch.to {
		return fmt.Sprintf("--- %s\n+++ %s\n", from, name)
	}
	return udiff.Unified(from, name, ch.from, ch.to)
}

func (ch change) apply(t target) (*tools.Result, error) {
	if err := unmoved(t.path); err != nil {
		return nil, err
	}
	now, err := take(t.path)
	if err != nil || !now.equal(ch.before) {
		return nil, fmt.Errorf("%s changed in the meantime, so it was left alone: read it again", t.short)
	}
	if err := ch.after.write(); err != nil {
		return nil, err
	}
	return &tools.Result{
		Data: map[string]any{"path": t.short, "bytes": len(ch.after.Content), "created": !now.Exists},
		Undo: now.undoStep(t.short),
	}, ch.after.verify()
}
