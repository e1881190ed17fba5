package screen

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

const (
	// PlainText is the type of ordinary text on the clipboard.
	PlainText = "text/plain;charset=utf-8"
	// MaxClip is the most that is read from the clipboard.
	MaxClip = 4 << 20

	secretMark  = "x-kde-passwordManagerHint"
	clipTimeout = 5 * time.Second
)

// ErrSecret refuses a clipboard that a password manager has marked.
var ErrSecret = errors.New("the clipboard holds a secret from a password manager, which is never read")

// A Clip is the clipboard's content in one type. An empty clipboard has no types.
type Clip struct {
	// Types are all that are on offer. They are outside text.
	Types []string
	// Type is the one that Data is in, or empty if none was read.
	Type string
	Data []byte
	// Partial says that Data lacks its middle, being longer than the limit.
	Partial bool
}

// Paste reads the clipboard in the first of the wanted types that is on offer.
// A wanted type also stands for all that begin with it, such as "image/".
func (s *Screen) Paste(ctx context.Context, wanted ...string) (Clip, error) {
	return s.PasteUpTo(ctx, MaxClip, wanted...)
}

// PasteUpTo is [Screen.Paste] with a limit other than [MaxClip].
func (s *Screen) PasteUpTo(ctx context.Context, limit int, wanted ...string) (Clip, error) {
	types, err := s.clipTypes(ctx)
	if err != nil {
		return Clip{}, err
	}
	for _, want := range wanted {
		i := slices.IndexFunc(types, func(t string) bool { return strings.HasPrefix(strings.ToLower(t), strings.ToLower(want)) })
		if i < 0 {
			continue
		}
		res, err := s.wlPaste(ctx, limit, "--no-newline", "--type="+types[i])
		if err != nil {
			return Clip{}, err
		}
		// A secret may have been copied in between.
		if _, err := s.clipTypes(ctx); err != nil {
			return Clip{}, err
		}
		return Clip{Types: types, Type: types[i], Data: res.Stdout, Partial: res.Truncated}, nil
	}
	return Clip{Types: types}, nil
}

// TextTypes lists the types that text comes in, the best first.
func TextTypes() []string { return []string{PlainText, "UTF8_STRING", "text/plain", "text/", "STRING"} }

func (s *Screen) clipTypes(ctx context.Context) ([]string, error) {
	res, err := s.wlPaste(ctx, MaxClip, "--list-types")
	if err != nil {
		return nil, err
	}
	types := strings.FieldsFunc(string(res.Stdout), func(r rune) bool { return r == '\n' })
	if slices.ContainsFunc(types, func(t string) bool { return strings.HasSuffix(t, secretMark) }) {
		return nil, ErrSecret
	}
	return types, nil
}

func (s *Screen) wlPaste(ctx context.Context, limit int, args ...string) (*proc.Result, error) {
	res, err := s.runner.Run(ctx, proc.Cmd{Argv: append([]string{"wl-paste"}, args...), Timeout: clipTimeout, MaxOutput: limit})
	if err != nil {
		return nil, err
	}
	said := text.Line(string(res.Stderr), 200)
	switch {
	case res.TimedOut:
		return nil, errors.New("the app that holds the clipboard does not answer")
	case res.ExitCode != 0 && said != "Nothing is copied" && said != "No selection":
		return nil, fmt.Errorf("cannot read the clipboard: %s", said)
	}
	return res, nil
}

// Copy puts data of a type on the clipboard, or with no data clears it.
func (s *Screen) Copy(ctx context.Context, mime string, data []byte) error {
	cmd := proc.Cmd{Argv: []string{"wl-copy", "--type=" + mime}, Stdin: data, Timeout: clipTimeout}
	if len(data) == 0 {
		cmd.Argv = []string{"wl-copy", "--clear"}
	}
	_, err := s.runner.Output(ctx, cmd)
	return err
}

// CopySecret puts text on the clipboard with a password manager's mark, which
// keeps it out of clipboard histories and from [Screen.Paste].
func (s *Screen) CopySecret(ctx context.Context, secret string) error {
	_, err := s.runner.Output(ctx, proc.Cmd{Argv: []string{"wl-copy", "--type=" + PlainText, "--sensitive"}, Stdin: []byte(secret), Timeout: clipTimeout})
	if err != nil {
		return fmt.Errorf("cannot copy a secret, which takes wl-clipboard 2.3 or newer: %w", err)
	}
	return nil
}
