package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"otomo/internal/desktop/omarchy"
	"otomo/internal/gate"
	"otomo/internal/gate/routes"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

// resolveNames replaces the names in a call's arguments with what they stand
// for on this machine, or refuses them.
func (cs *Commands) resolveNames(ctx context.Context, k *call) error {
	if len(k.args) == 0 {
		return nil
	}
	k.args = slices.Clone(k.args)
	if i := slices.Index(k.args, "--monitor"); i >= 0 && i+1 < len(k.args) {
		name, err := cs.monitor(ctx, k.args[i+1])
		if err != nil {
			return err
		}
		k.args[i+1], k.target = name, name
	}
	switch k.command.Binary {
	case "omarchy-theme-set":
		return cs.resolveTheme(k)
	case "omarchy-font-set":
		return cs.resolveFont(ctx, k)
	case "omarchy-theme-bg-set":
		return cs.resolveImage(k)
	case "omarchy-launch-editor", "omarchy-launch-config-editor":
		return cs.resolveDocument(k)
	case "omarchy-launch-browser", "omarchy-launch-webapp":
		return resolveURL(k)
	case "omarchy-audio-output-volume":
		return cs.resolveVolume(ctx, k)
	case "omarchy-brightness-display":
		if level, ok := brightnessLevel(k.args[len(k.args)-1]); ok {
			k.args[len(k.args)-1] = level
		}
	case "omarchy-powerprofiles-set":
		// The script takes its first argument for the power source.
		if len(k.args) == 1 && slices.Contains([]string{"power-saver", "balanced", "performance"}, k.args[0]) {
			k.args = []string{"autodetect", k.args[0]}
		}
	case "omarchy-reminder":
		resolveReminder(k)
	case omarchy.ShellBinary:
		return cs.resolveMethod(ctx, k)
	}
	return nil
}

func (cs *Commands) resolveTheme(k *call) error {
	themes, err := cs.omarchy.Themes()
	if err != nil {
		return tools.Unavailable("theme", err)
	}
	given := strings.Join(k.args, " ")
	name := omarchy.ThemeName(given)
	var titles, ofThatMode []string
	for _, t := range themes {
		if t.Name == name {
			k.args, k.target, k.summary = []string{t.Name}, t.Title, "Switch the theme to "+t.Title
			return nil
		}
		titles = append(titles, t.Title)
		if name == "light" && t.Light || name == "dark" && !t.Light {
			ofThatMode = append(ofThatMode, t.Title)
		}
	}
	refusal := tools.NotFound("theme", given, titles)
	if ofThatMode != nil {
		refusal.Fields["did_you_mean"] = ofThatMode
	}
	return refusal
}

func (cs *Commands) resolveFont(ctx context.Context, k *call) error {
	fonts, err := cs.omarchy.Fonts(ctx)
	if err != nil {
		return tools.Unavailable("font", err)
	}
	k.target, err = among("font", strings.Join(k.args, " "), fonts)
	k.args, k.summary = []string{k.target}, "Switch the font to "+k.target
	return err
}

func (cs *Commands) monitor(ctx context.Context, name string) (string, error) {
	names, err := cs.desk.Monitors(ctx)
	if err != nil {
		return "", tools.Unavailable("monitor", err)
	}
	return among("monitor", name, names)
}

// among returns the known spelling of a name. Case does not count.
func among(kind, name string, known []string) (string, error) {
	if i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, strings.TrimSpace(name)) }); i >= 0 {
		return known[i], nil
	}
	return "", tools.NotFound(kind, name, known)
}

func (cs *Commands) resolveImage(k *call) error {
	path, info, err := cs.box.Existing(&gate.Caller{Dir: k.dir}, "image", k.args[0])
	if err != nil {
		return err
	}
	kinds := []string{".jpg", ".jpeg", ".png", ".gif", ".bmp", ".webp", ".avif", ".svg"}
	if !info.Mode().IsRegular() || !slices.Contains(kinds, strings.ToLower(filepath.Ext(path))) {
		return &tools.Error{
			Message: cs.box.Guard.Short(path) + " is not an image",
			Fields:  map[string]any{"unresolved": "image", "reason": "not_found", "accepts": kinds},
		}
	}
	k.args[0], k.target, k.summary = path, path, "Set the wallpaper to "+cs.box.Guard.Short(path)
	return nil
}

// resolveDocument accepts a new file too, if its folder exists and holds nothing like it.
func (cs *Commands) resolveDocument(k *call) error {
	if len(k.args) > 1 {
		return nil // options for the editor, which the review judges
	}
	path, _, err := cs.box.Existing(&gate.Caller{Dir: k.dir}, "path", k.args[0])
	if missing, ok := errors.AsType[*tools.Error](err); ok && missing.Fields["did_you_mean"] == nil {
		if path, err = cs.box.Guard.Absolute(k.dir, k.args[0]); err != nil {
			return err
		}
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return missing
		}
	}
	k.args[0], k.target, k.summary = path, path, "Open "+cs.box.Guard.Short(path)+" in the editor"
	return err
}

func resolveURL(k *call) error {
	i := slices.IndexFunc(k.args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if i < 0 {
		return nil
	}
	u, err := tools.Site(k.args[i])
	if err != nil {
		return err
	}
	k.args[i], k.target = u.String(), u.String()
	if len(k.args) == 1 {
		k.summary = "Open " + k.target
	}
	return nil
}

// resolveVolume turns a level into the step that reaches it, as Omarchy takes only steps.
func (cs *Commands) resolveVolume(ctx context.Context, k *call) error {
	given := strings.TrimSuffix(strings.TrimSpace(k.args[0]), "%")
	given = cmp.Or(map[string]string{"up": "raise", "down": "lower"}[given], given)
	if slices.Contains([]string{"raise", "lower", "mute-toggle"}, given) {
		k.args[0] = given
		return nil
	}
	n, err := strconv.Atoi(given)
	if err != nil || n < -100 || n > 100 {
		return refuseValue("the volume", k.args[0], "0 to 100", "+N", "-N", "raise", "lower")
	}
	if given[0] != '+' && given[0] != '-' {
		now, err := cs.omarchy.Setting("volume").Read(ctx)
		if err != nil {
			return tools.Unavailable("volume", err)
		}
		k.target, k.summary = fmt.Sprintf("%d%%", n), fmt.Sprintf("Set the volume to %d%%", n)
		n -= percent(now)
	}
	k.args[0] = fmt.Sprintf("%+d", n)
	return nil
}

// brightnessLevel writes "50", "+10" or "-10%" as Omarchy takes it.
func brightnessLevel(given string) (string, bool) {
	switch n, err := strconv.Atoi(strings.Trim(given, "+-%")); {
	case err != nil || n > 100:
		return "", false
	case strings.Contains(given, "-"):
		return fmt.Sprintf("%d%%-", n), true
	case strings.Contains(given, "+"):
		return fmt.Sprintf("+%d%%", n), true
	default:
		return fmt.Sprintf("%d%%", n), true
	}
}

func resolveReminder(k *call) {
	minutes, err := strconv.Atoi(k.args[0])
	if span, notSpan := time.ParseDuration(strings.TrimSuffix(k.args[0], "in")); notSpan == nil { // "1h30m", "10min"
		minutes, err = int(span.Round(time.Minute).Minutes()), nil
	}
	if err != nil || minutes < 1 {
		return
	}
	message := routes.Plain(strings.Join(k.args[1:], " "))
	k.args, k.summary = []string{strconv.Itoa(minutes)}, "Set a reminder in "+text.Count(minutes, "minute")
	if message != "" {
		k.args = append(k.args, message)
	}
}

func refuseValue(what, given string, accepts ...string) error {
	return &tools.Error{Message: fmt.Sprintf("%s cannot be %q", what, text.Cut(given, 80)), Fields: map[string]any{"accepts": accepts}}
}
