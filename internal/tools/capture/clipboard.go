package capture

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"otomo/internal/desktop/screen"
	"otomo/internal/gate"
	"otomo/internal/gate/undo"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

const undoCopy = "clipboard"

type pasteParams struct {
	MIME string `json:"mime,omitempty" desc:"Such as text/html. Default: plain text"`
}

func (c *camera) planPaste(_ context.Context, _ *gate.Caller, p pasteParams) (*tools.Step, error) {
	wanted := screen.TextTypes()
	if p.MIME != "" {
		wanted = []string{p.MIME}
	}
	run := func(ctx context.Context) (*tools.Result, error) {
		// Without Hyprland there is no telling, and the clipboard still works.
		if locked, _ := c.hypr.Locked(ctx); locked {
			return nil, errLocked
		}
		clip, err := c.screen.Paste(ctx, wanted...)
		if err != nil {
			return nil, err
		}
		reply := map[string]any{"text": "", "truncated": false}
		if len(clip.Types) > 0 && (clip.Type == "" || bytes.IndexByte(clip.Data, 0) >= 0) {
			var types []string
			for _, t := range clip.Types[:min(len(clip.Types), 20)] {
				types = append(types, text.Line(t, 80))
			}
			reply["note"], reply["types"] = "the clipboard holds no text of that type", types
		} else {
			kept, cut := c.bound(text.Clean(string(clip.Data)))
			reply["text"], reply["truncated"] = kept, cut || clip.Partial
		}
		return &tools.Result{Data: reply, Outside: len(clip.Types) > 0}, nil
	}
	return &tools.Step{Action: gate.Action{Effect: gate.Read, Summary: "Read the clipboard"}, Run: run}, nil
}

type copyParams struct {
	Text string `json:"text"`
}

func (c *camera) planCopy(_ context.Context, _ *gate.Caller, p copyParams) (*tools.Step, error) {
	step := &tools.Step{
		Action: gate.Action{Effect: gate.Reversible, Summary: "Copy " + text.Count(utf8.RuneCountInString(p.Text), "character"), Detail: p.Text},
		Run:    func(ctx context.Context) (*tools.Result, error) { return c.copy(ctx, []byte(p.Text)) },
	}
	if strings.ContainsFunc(p.Text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		step.Effect, step.Reason = gate.Consequential, "it holds control characters, which can run commands when pasted into a terminal"
	}
	return step, nil
}

// A replaced clipboard is what a copy overwrote. Without Data, undo clears it.
type replaced struct {
	Type string
	Data []byte
	// By is the checksum of the text that replaced it.
	By string
}

func checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (c *camera) copy(ctx context.Context, data []byte) (*tools.Result, error) {
	reply := map[string]any{"ok": true, "bytes": len(data)}
	step := &undo.Step{Kind: undoCopy, Summary: "Put back what was on the clipboard"}
	// What cannot be read, or must not be stored, is no reason not to copy.
	old, err := c.screen.Paste(ctx, append(screen.TextTypes(), "image/png", "")...)
	if held := string(old.Data); err != nil || old.Partial || old.Type != "image/png" && c.box.Concealed(held) != held {
		old, step.Summary = screen.Clip{}, "Clear the clipboard"
		reply["note"] = "what it held was secret, too large or unreadable, so undo will only clear it"
	}
	step.Data = replaced{Type: old.Type, Data: old.Data, By: checksum(data)}
	if err := c.put(ctx, screen.PlainText, data); err != nil {
		return nil, err
	}
	return &tools.Result{Data: reply, Undo: step}, nil
}

// put copies, and reads the clipboard back.
func (c *camera) put(ctx context.Context, mime string, data []byte) error {
	if err := c.screen.Copy(ctx, mime, data); err != nil {
		return err
	}
	now, err := c.screen.Paste(ctx, mime)
	if err == nil && !bytes.Equal(now.Data, data) {
		return errors.New("the clipboard did not take it")
	}
	return err
}

func (c *camera) revertCopy(ctx context.Context, _ undo.Request, old replaced) error {
	now, err := c.screen.Paste(ctx, append(screen.TextTypes(), "")...)
	switch {
	case err != nil && !errors.Is(err, screen.ErrSecret):
		return err
	case err != nil || checksum(now.Data) != old.By:
		return fmt.Errorf("%w: something else has been copied since", undo.ErrObsolete)
	}
	return c.put(ctx, old.Type, old.Data)
}
