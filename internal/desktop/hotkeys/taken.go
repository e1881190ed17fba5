package hotkeys

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"otomo"
	"otomo/internal/desktop/hypr"
	"otomo/internal/sys/text"
)

var (
	luaComment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|--\[=*\[(?s:.*?)\]=*\]|--[^\r\n]*`)
	})
	luaBind = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:o|hl)\.(unbind|rebind|bind\w*)\s*\(\s*["']([\w +:]+)["'](?:\s*,\s*["']([^"']*)["'])?`)
	})
)

func withoutComments(lua string) string {
	return luaComment().ReplaceAllStringFunc(lua, func(match string) string {
		if strings.HasPrefix(match, "--") {
			return ""
		}
		return match
	})
}

func (h hotkey) calledIn(lua string) bool {
	words := strings.FieldsFunc(lua, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"',()[]", r) })
	for i := 1; i < len(words); i++ {
		if words[i-1] == otomo.PluginID && words[i] == h.method {
			return true
		}
	}
	return false
}

func (h hotkey) hasChordOf(b hypr.Bind) bool {
	ours := parseChord(h.chord)
	return b.Submap == "" && b.Mods == ours.Mods && (b.Key == ours.Key || b.Code == h.code)
}

// takenBy describes the bind that has h's chord, or returns "".
func (h hotkey) takenBy(binds []hypr.Bind) string {
	if i := slices.IndexFunc(binds, h.hasChordOf); i >= 0 {
		return cmp.Or(text.Line(binds[i].Description, 60), "another binding")
	}
	return ""
}

func parseChord(chord string) (b hypr.Bind) {
	for word := range strings.FieldsFuncSeq(strings.ToUpper(chord), func(r rune) bool { return r == '+' || r == ' ' }) {
		switch word {
		case "SHIFT":
			b.Mods |= 1
		case "CTRL", "CONTROL":
			b.Mods |= 4
		case "ALT", "MOD1":
			b.Mods |= 8
		case "SUPER", "WIN", "LOGO", "META", "MOD4":
			b.Mods |= 64
		default:
			if code, ok := strings.CutPrefix(word, "CODE:"); ok {
				b.Code, _ = strconv.Atoi(code) // a bad one is no key of ours
			} else {
				b.Key = word
			}
		}
	}
	return b
}

// otherBinds lists the binds that are not ours: the live ones, or else those in the config files.
func (h *Hotkeys) otherBinds(ctx context.Context, lua string) []hypr.Bind {
	binds := parseBinds(lua)
	if live, err := h.hypr.Binds(ctx); err == nil {
		// Hyprland lists a key that was given by its code without that code.
		binds = slices.DeleteFunc(binds, func(b hypr.Bind) bool { return b.Code == 0 })
		for _, b := range live {
			b.Key = strings.ToUpper(b.Key)
			binds = append(binds, b)
		}
	}
	return slices.DeleteFunc(binds, func(b hypr.Bind) bool {
		return slices.ContainsFunc(defaults, func(hot hotkey) bool { return hot.hasChordOf(b) && b.Description == hot.description() })
	})
}

// otherFiles returns the Lua that is loaded beside bindings.lua: Omarchy's, then the user's.
func (h *Hotkeys) otherFiles() string {
	var all strings.Builder
	for _, dir := range []string{filepath.Join(cmp.Or(h.omarchyPath, "/usr/share/omarchy"), "default/hypr/bindings"), h.Dir} {
		entries, _ := os.ReadDir(dir) // what cannot be read binds nothing
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".lua" && (dir != h.Dir || entry.Name() != file) {
				lua, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
				all.WriteString(withoutComments(string(lua)) + "\n")
			}
		}
	}
	return all.String()
}

func parseBinds(lua string) (binds []hypr.Bind) {
	bySpelling := map[string][]hypr.Bind{}
	for _, call := range luaBind().FindAllStringSubmatch(lua, -1) {
		verb, spelling, bind := call[1], strings.ToUpper(strings.ReplaceAll(call[2], " ", "")), parseChord(call[2])
		if verb == "unbind" || verb == "rebind" {
			delete(bySpelling, spelling)
		}
		if bind.Description = call[3]; verb != "unbind" {
			bySpelling[spelling] = append(bySpelling[spelling], bind)
		}
	}
	for _, spelling := range slices.Sorted(maps.Keys(bySpelling)) {
		binds = append(binds, bySpelling[spelling]...)
	}
	return binds
}
