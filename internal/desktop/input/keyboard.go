package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/sys/unix"

	"otomo/internal/sys/text"
)

const maxBurst = 200

// keyCodes are those of the keys that print. Hyprland reads a code by the real
// layout, and some apps do, so any other might set off a hotkey or delete text.
const keyCodes = "\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b" +
	"\x1e\x1f\x20\x21\x22\x23\x24\x25\x26\x27\x28\x29\x2b\x2c\x2d\x2e\x2f\x30\x31\x32\x33\x34\x35"

// Bursts cuts text into the pieces that [Devices.Type] takes.
func Bursts(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, length, distinct := 0, 0, map[rune]bool{}
		for i, r := range s {
			if length == maxBurst || len(distinct) == len(keyCodes) && !distinct[r] {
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
	var keysyms []string
	for _, r := range burst {
		keysyms = append(keysyms, cmp.Or(map[rune]string{'\n': "Return", '\t': "Tab"}[r], fmt.Sprintf("U%04X", r)))
	}
	return d.strike(ctx, 0, keysyms...)
}

// strike presses and releases keys, on a keyboard whose layout has just those.
func (d *Devices) strike(ctx context.Context, modifiers uint32, keysyms ...string) error {
	layout := slices.Compact(slices.Sorted(slices.Values(keysyms)))
	var codes, symbols strings.Builder
	for i, keysym := range layout {
		fmt.Fprintf(&codes, "<K%d> = %d; ", i, keyCodes[i]+8)
		fmt.Fprintf(&symbols, "key <K%d> {[ %s ]}; ", i, keysym)
	}
	keymap := fmt.Sprintf(`xkb_keymap { xkb_keycodes "otomo" { minimum = 8; maximum = 255; %s};
xkb_types "otomo" { include "complete" }; xkb_compatibility "otomo" { include "complete" };
xkb_symbols "otomo" { %s}; };`+"\n\x00", &codes, &symbols)
	file, err := unix.MemfdCreate("keymap", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	defer unix.Close(file)
	if _, err := unix.Pwrite(file, []byte(keymap), 0); err != nil {
		return err
	}
	return d.send(ctx, func(w *wire) error {
		const setKeymap, key, setModifiers, xkbText = 0, 1, 2, 1
		keyboard, err := w.device("zwp_virtual_keyboard_manager_v1")
		w.request(keyboard, setKeymap, xkbText, uint32(len(keymap)))
		w.files = unix.UnixRights(file)
		w.request(keyboard, setModifiers, modifiers, 0, 0, 0)
		for _, keysym := range keysyms {
			code := uint32(keyCodes[slices.Index(layout, keysym)])
			w.event(keyboard, key, code, 1)
			w.event(keyboard, key, code, 0)
		}
		w.request(keyboard, setModifiers, 0, 0, 0, 0)
		return err
	})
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
	var modifiers uint32
	for _, held := range c.modifiers {
		modifiers |= map[string]uint32{"shift": 1, "ctrl": 4, "alt": 8}[held]
	}
	return d.strike(ctx, modifiers, c.keysym)
}
