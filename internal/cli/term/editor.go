package term

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"otomo/internal/sys/text"
)

const (
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	// maxInline is the longest paste that is edited as if it had been typed.
	maxInline = 1000
)

// An Editor reads lines with the usual editing keys and a history. A paste of
// several lines shows as a label, and stays part of the line that is being written.
type Editor struct {
	keys     *editorKeys
	terminal *term.Terminal
}

// NewEditor returns an Editor that reads until ctx ends.
func (k *Keyboard) NewEditor(ctx context.Context, prompt string) *Editor {
	keys := &editorKeys{Writer: os.Stderr, keyboard: k, ctx: ctx}
	return &Editor{keys, term.NewTerminal(keys, prompt)}
}

// Line reads one line. Ctrl-D and Ctrl-C give [io.EOF].
func (e *Editor) Line() (string, error) {
	fd := int(e.keys.keyboard.in.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, before) }()
	_ = e.terminal.SetSize(Width(os.Stderr), 0) // reading reports a terminal that has gone
	e.terminal.SetBracketedPasteMode(true)
	defer e.terminal.SetBracketedPasteMode(false)
	line, err := e.terminal.ReadLine()
	if err != nil {
		fmt.Fprint(os.Stderr, "\r\n")
	}
	return strings.TrimSpace(strings.NewReplacer(e.keys.labelsAndPastes...).Replace(line)), err
}

// editorKeys is the terminal, with a label in place of each long paste.
type editorKeys struct {
	io.Writer
	keyboard *Keyboard
	ctx      context.Context

	unread          []byte
	labelsAndPastes []string
}

func (k *editorKeys) Read(p []byte) (int, error) {
	for buf := make([]byte, 4096); len(k.unread) == 0 || bytes.Contains(k.unread, []byte(pasteStart)); {
		before, rest, _ := bytes.Cut(k.unread, []byte(pasteStart))
		if paste, after, whole := bytes.Cut(rest, []byte(pasteEnd)); whole {
			k.unread = fmt.Append(nil, string(before), k.shown(string(paste)), string(after))
			continue
		}
		n, err := k.keyboard.read(k.ctx, buf)
		if err != nil {
			return 0, err
		}
		k.unread = append(k.unread, buf[:n]...)
	}
	n := copy(p, k.unread)
	k.unread = k.unread[n:]
	return n, nil
}

func (k *editorKeys) shown(paste string) string {
	paste = strings.TrimRight(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(paste), "\n")
	if len(paste) <= maxInline && !strings.ContainsFunc(paste, unicode.IsControl) {
		return paste
	}
	label := fmt.Sprintf("[paste %d, %s]", len(k.labelsAndPastes)/2+1, text.Count(strings.Count(paste, "\n")+1, "line"))
	k.labelsAndPastes = append(k.labelsAndPastes, label, paste)
	return label
}
