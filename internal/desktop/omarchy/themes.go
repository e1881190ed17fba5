package omarchy

import (
	"cmp"
	"context"
	"encoding/hex"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/sys/fspath"
)

// A Theme is an installed theme.
type Theme struct {
	// Name is its folder, "tokyo-night", and Title how Omarchy shows it.
	Name, Title    string
	Light, Current bool
}

// ThemeName spells a title as Omarchy does before it looks for the folder.
func ThemeName(title string) string {
	return strings.ToLower(strings.Join(strings.Fields(title), "-"))
}

// Themes lists the shipped themes and the user's, by name.
func (o *Omarchy) Themes() ([]Theme, error) {
	root, err := o.root()
	if err != nil {
		return nil, err
	}
	// A user's theme overlays the shipped one of that name, file by file.
	folders := map[string][]string{}
	for _, dir := range []string{filepath.Join(o.runner.Getenv("HOME"), ".config/omarchy/themes"), filepath.Join(root, "themes")} {
		entries, err := os.ReadDir(dir)
		if err != nil && !os.IsNotExist(err) {
			return nil, err
		}
		for _, entry := range entries {
			folder := filepath.Join(dir, entry.Name())
			if info, err := os.Stat(folder); err == nil && info.IsDir() && entry.Name()[0] != '.' {
				folders[entry.Name()] = append(folders[entry.Name()], folder)
			}
		}
	}
	current := o.currentTheme()
	var themes []Theme
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		themes = append(themes, Theme{Name: name, Title: title(name), Light: isLight(folders[name]), Current: name == current})
	}
	return themes, nil
}

func (o *Omarchy) currentTheme() string {
	name, _ := os.ReadFile(o.state("current/theme.name")) // absent until a theme is set
	return strings.TrimSpace(string(name))
}

func title(name string) string {
	words := strings.Split(name, "-")
	for i, word := range words {
		if word != "" && word[0] >= 'a' && word[0] <= 'z' {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, " ")
}

// isLight decides as Omarchy does: by the declared mode, then by a light.mode
// file, then by the background colour.
func isLight(folders []string) bool {
	var colors map[string]string
	marked := false
	for _, folder := range folders {
		if content, err := os.ReadFile(filepath.Join(folder, "colors.toml")); err == nil && colors == nil {
			colors = parseColors(string(content))
		}
		marked = marked || fspath.Exists(folder, "light.mode")
	}
	if mode := cmp.Or(colors["mode"], colors["theme_type"]); mode != "" {
		return strings.EqualFold(mode, "light")
	}
	rgb, _ := hex.DecodeString(strings.TrimPrefix(cmp.Or(colors["background"], colors["color0"]), "#"))
	return marked || len(rgb) == 3 && int(rgb[0])+int(rgb[1])+int(rgb[2]) > 382
}

// parseColors is as forgiving as Omarchy, which takes files that are not TOML.
func parseColors(content string) map[string]string {
	colors := map[string]string{}
	for line := range strings.Lines(strings.TrimPrefix(content, "\uFEFF")) {
		key, value, _ := strings.Cut(line, "=")
		if words := Words(value); len(words) > 0 {
			colors[strings.Trim(key, "\"' \t")] = words[0]
		}
	}
	return colors
}

// Fonts lists the installed monospace families.
func (o *Omarchy) Fonts(ctx context.Context) ([]string, error) {
	out, err := o.probe(ctx, "omarchy-font-list")
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' }), err
}
