// Package hotkeys keeps Otomo's key bindings in Hyprland's bindings.lua.
package hotkeys

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"otomo"
	"otomo/internal/desktop/hypr"
	"otomo/internal/sys/ledger"
	"otomo/internal/sys/text"
)

const (
	// Name is the hotkeys' set in the ledger.
	Name = "hotkeys"

	file = "bindings.lua"
)

var comment = ledger.Comment{Open: "--"}

// A hotkey calls one of the plugin's IPC methods.
type hotkey struct {
	chord, method, label string
	// code is the key's number, by which a user may have bound it.
	code int
}

var defaults = []hotkey{
	{"SUPER + ALT + N", "newChat", "New chat", 57},
	{"SUPER + ALT + X", "stop", "Stop", 53},
	{"SUPER + ALT + D", "digest", "Digest", 40},
	{"SUPER + ALT + A", "voiceToggle", "Talk", 38},
	{"SUPER + CTRL + ALT + A", "newVoiceChat", "New voice chat", 38},
	{"SUPER + ALT + C", "clip", "Clip", 54},
	{"SUPER + ALT + H", "continueInHerdr", "Continue in Herdr", 43},
}

func (h hotkey) description() string { return "Otomo: " + h.label }

func (h hotkey) line() string {
	return fmt.Sprintf(`o.bind("%s", "%s", "omarchy-shell -q %s %s")`, h.chord, h.description(), otomo.PluginID, h.method)
}

// forcedLine takes the chord over, since two binds on one chord both fire.
// Hyprland unbinds a chord only as it was spelt, so each spelling in lua is undone.
func (h hotkey) forcedLine(lua string) string {
	spellings := []string{h.chord}
	for _, call := range luaBind().FindAllStringSubmatch(lua, -1) {
		if h.hasChordOf(parseChord(call[2])) && !slices.Contains(spellings, call[2]) {
			spellings = append(spellings, call[2])
		}
	}
	return `hl.unbind("` + strings.Join(spellings, `"); hl.unbind("`) + `"); ` + h.line()
}

// ships reports whether a line is h's, forced or not.
func (h hotkey) ships(line string) bool {
	return line == h.line() || strings.HasPrefix(line, "hl.unbind(") && strings.HasSuffix(line, "); "+h.line())
}

// A State says how a hotkey stands.
type State string

// The states.
const (
	// Bound is in bindings.lua as it ships.
	Bound State = "bound"
	// Custom was moved to another chord, or commented out, by the user.
	Custom State = "custom"
	// Free would be added by an install.
	Free State = "free"
	// Taken is on a chord that does something else.
	Taken State = "taken"
)

// A Key is one hotkey on this machine.
type Key struct {
	Chord string `json:"chord"`
	Label string `json:"label"`
	State State  `json:"state"`
	// TakenBy describes another binding of the chord. On a bound key, both fire.
	TakenBy string `json:"taken_by,omitempty"`
}

// String describes the key to its user.
func (k Key) String() string {
	switch {
	case k.State == Custom:
		return k.Label + ": as you set it"
	case k.State == Taken:
		return fmt.Sprintf("%s: %s is taken by %s", k.Label, k.Chord, k.TakenBy)
	case k.TakenBy != "":
		return fmt.Sprintf("%s: %s, shared with %s", k.Label, k.Chord, k.TakenBy)
	}
	return k.Label + ": " + k.Chord
}

// Hotkeys are one user's.
type Hotkeys struct {
	// Dir is the folder of bindings.lua.
	Dir string

	hypr        *hypr.Client
	ledger      *ledger.Ledger
	omarchyPath string
}

// New returns the hotkeys of the session that getenv describes. It does no I/O.
func New(l *ledger.Ledger, home string, getenv func(string) string) *Hotkeys {
	// Omarchy loads this folder whatever the XDG variables say.
	return &Hotkeys{Dir: filepath.Join(home, ".config/hypr"), hypr: hypr.New(getenv), ledger: l, omarchyPath: getenv("OMARCHY_PATH")}
}

// Keys reports how each hotkey stands.
func (h *Hotkeys) Keys(ctx context.Context) ([]Key, error) {
	keys, _, err := h.survey(ctx, false)
	return keys, err
}

// survey returns the keys as they are, and the lines that should be in the block.
func (h *Hotkeys) survey(ctx context.Context, force bool) (keys []Key, lines []string, err error) {
	path := filepath.Join(h.Dir, file)
	source, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("hotkeys need Omarchy 4, and %s does not exist", path)
	} else if err != nil {
		return nil, nil, err
	}
	block, rest, err := ledger.Split(string(source), comment)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	lua := h.otherFiles() + withoutComments(string(source))
	others := h.otherBinds(ctx, lua)
	for _, hot := range defaults {
		key := Key{Chord: hot.chord, Label: hot.label, State: Free, TakenBy: hot.takenBy(others)}
		line := hot.line()
		switch i := slices.IndexFunc(block, hot.ships); {
		case i >= 0:
			key.State, line = Bound, block[i]
		case hot.calledIn(strings.Join(block, "\n")) || hot.calledIn(withoutComments(rest)):
			key.State, key.TakenBy = Custom, ""
		case key.TakenBy != "":
			key.State = Taken
		}
		if force && key.TakenBy != "" {
			line = hot.forcedLine(lua)
		}
		if force || key.State == Bound || key.State == Free {
			lines = append(lines, line)
		}
		keys = append(keys, key)
	}
	return keys, lines, nil
}

// Plan works out an install or an uninstall. The keys are as an install should leave them.
func (h *Hotkeys) Plan(ctx context.Context, opts ledger.Options) (*ledger.Plan, []Key, error) {
	if opts.Remove {
		plan, err := h.planRemoval(opts)
		return plan, nil, err
	}
	keys, lines, err := h.survey(ctx, opts.Force)
	if err != nil {
		return nil, nil, err
	}
	plan, err := h.ledger.Plan(opts, h.set(lines))
	if err != nil || plan.Skipped() != nil {
		return plan, nil, err
	}
	for i, key := range keys {
		if opts.Force || key.State == Free {
			keys[i].State, keys[i].TakenBy = Bound, ""
		}
	}
	return plan, keys, nil
}

func (h *Hotkeys) set(lines []string) ledger.Set {
	block := ledger.Block{Comment: comment, Lines: lines, Linewise: true}
	return ledger.Set{Name: Name, Root: h.Dir, Items: []ledger.Item{{Path: file, Part: block}}}
}

// planRemoval covers every recorded folder, since a linked bindings.lua is installed at its real one.
func (h *Hotkeys) planRemoval(opts ledger.Options) (*ledger.Plan, error) {
	sets, err := h.ledger.Installed(Name)
	if err != nil {
		return nil, err
	}
	if len(sets) == 0 {
		var lines []string
		for _, hot := range defaults {
			lines = append(lines, hot.line())
		}
		sets = append(sets, h.set(lines))
	}
	return h.ledger.Plan(opts, sets...)
}

// Apply carries out a plan, and takes it back if Hyprland then finds a new error.
// It reads the keys that Plan returned again, since a chord can resist being taken over.
func (h *Hotkeys) Apply(ctx context.Context, plan *ledger.Plan, keys []Key) error {
	if err := h.write(ctx, plan); err != nil || len(keys) == 0 {
		return err
	}
	now, err := h.Keys(ctx)
	copy(keys, now)
	return err
}

func (h *Hotkeys) write(ctx context.Context, plan *ledger.Plan) error {
	if plan.Writes() == 0 {
		return plan.Apply()
	}
	before, err := h.hypr.Reload(ctx)
	if errors.Is(err, hypr.ErrAbsent) {
		return plan.Apply()
	} else if err != nil {
		return err
	}
	if err := plan.Apply(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	after, err := h.hypr.Reload(ctx)
	// An old error may have moved to another line, so they are counted, not compared.
	if err != nil || len(after) <= len(before) {
		return err
	}
	if err := plan.Revert(); err != nil {
		return err
	}
	_, err = h.hypr.Reload(ctx)
	return errors.Join(fmt.Errorf("%s is back as it was, because Hyprland refused the change: %s", file, text.Line(strings.Join(after, "; "), 400)), err)
}
