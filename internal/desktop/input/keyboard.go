package input

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

const (
	// keymapDelay is how long an app gets, in milliseconds, to take in a new keyboard's layout.
	keymapDelay = "100"
	// wtype gives each different character the next key code, and Hyprland reads
	// those by the real layout. Later codes are the function keys, which may be bound.
	maxDistinct = 48
	maxBurst    = 200
)

// Bursts cuts text into the pieces that [Devices.Type] takes.
func Bursts(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, length, distinct := 0, 0, map[rune]bool{}
		for i, r := range s {
			if length == maxBurst || len(distinct) == maxDistinct && !distinct[r] {
				if !yield(s[start:i]) {
					return
				}
				start, length = i, 0
				clear(distinct)
			}
			length, distinct[r] = length+1, true
		}
		if start < len(s) {
			yield(s[start:])
		}
	}
}

// Type types one of [Bursts] into whatever has the keyboard.
func (d *Devices) Type(ctx context.Context, burst string) error {
	// In another locale, wtype drops whatever is not ASCII.
	_, err := d.runner.Output(ctx, proc.Cmd{Argv: []string{"wtype", "-s", keymapDelay, "-d", "2", "-"}, Stdin: []byte(burst), Env: []string{"LC_ALL=C.UTF-8"}})
	return err
}

// A Chord is one key, and the modifiers that are held for it.
type Chord struct {
	modifiers []string
	keysym    string
}

func (c Chord) String() string { return strings.Join(append(slices.Clone(c.modifiers), c.keysym), "+") }

// errDesktopChord refuses the chords that the desktop takes, since those can run anything.
var errDesktopChord = errors.New("chords with Super, or with both Ctrl and Alt, are the desktop's; use its own tools")

// ParseChord reads a chord as people write it: "Enter", "ctrl+shift+t", "Ctrl + +".
func ParseChord(s string) (c Chord, err error) {
	rest := strings.TrimSpace(s)
	for {
		held, after, more := strings.Cut(rest, "+")
		if !more || held == "" {
			break
		}
		switch held = strings.ToLower(strings.TrimSpace(held)); held {
		case "control":
			held = "ctrl"
		case "ctrl", "alt", "shift":
		case "super", "win", "logo", "meta", "cmd":
			return c, errDesktopChord
		default:
			return c, fmt.Errorf("%.20q is no modifier; they are ctrl, alt and shift", held)
		}
		if rest = strings.TrimSpace(after); !slices.Contains(c.modifiers, held) {
			c.modifiers = append(c.modifiers, held)
		}
	}
	if slices.Contains(c.modifiers, "ctrl") && slices.Contains(c.modifiers, "alt") {
		return c, errDesktopChord
	}
	if c.keysym = keysym(rest, c.modifiers); c.keysym == "" {
		return c, fmt.Errorf("there is no key %q; give one character, F1 to F12, or one of %s", text.Cut(rest, 30), strings.Join(namedKeys, ", "))
	}
	return c, nil
}

var namedKeys = []string{
	"Return", "Tab", "Escape", "space", "BackSpace", "Delete", "Insert", "Home", "End", "Page_Up", "Page_Down",
	"Up", "Down", "Left", "Right", "Menu", "plus", "minus",
}

// keysym returns XKB's name for a key, or "".
func keysym(key string, modifiers []string) string {
	if runes := []rune(key); len(runes) == 1 && unicode.IsGraphic(runes[0]) {
		// Ctrl+S is how people spell ctrl+s.
		r := runes[0]
		if slices.Contains(modifiers, "shift") {
			r = unicode.ToUpper(r)
		} else if len(modifiers) > 0 {
			r = unicode.ToLower(r)
		}
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return string(r)
		}
		return fmt.Sprintf("U%04X", r)
	}
	squeeze := strings.NewReplacer("_", "", " ", "", "arrow", "")
	name := squeeze.Replace(strings.ToLower(key))
	if digits, ok := strings.CutPrefix(name, "f"); ok {
		if n, _ := strconv.Atoi(digits); n >= 1 && n <= 12 {
			return "F" + strconv.Itoa(n)
		}
	}
	if usual, ok := map[string]string{"enter": "return", "esc": "escape", "del": "delete", "pgup": "pageup", "pgdn": "pagedown"}[name]; ok {
		name = usual
	}
	for _, known := range namedKeys {
		if squeeze.Replace(strings.ToLower(known)) == name {
			return known
		}
	}
	return ""
}

// Press presses a chord in whatever has the keyboard.
func (d *Devices) Press(ctx context.Context, c Chord) error {
	argv := []string{"wtype", "-s", keymapDelay}
	for _, held := range c.modifiers {
		argv = append(argv, "-M", held)
	}
	argv = append(argv, "-k", c.keysym)
	for _, held := range c.modifiers {
		argv = append(argv, "-m", held)
	}
	_, err := d.runner.Output(ctx, proc.Cmd{Argv: argv})
	return err
}
