package omarchy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"otomo/internal/sys/await"
	"otomo/internal/sys/fspath"
)

// The values of a setting that has only two.
const (
	On  = "on"
	Off = "off"
)

// settleTime is how long a change may take to show. The night light is the
// slowest: it may have to start its daemon first.
const settleTime = 3 * time.Second

// A Setting is one piece of the desktop's state, as a short string.
type Setting struct {
	// Read returns the value now, or "" if there is none.
	Read reader
	// write is called only with a value that is not the present one. It is nil
	// for a setting that only the user can put back.
	write writer
}

type (
	reader = func(context.Context) (string, error)
	writer = func(ctx context.Context, value string) error
)

// Setting returns the setting of that name, or nil. Undo steps store the names.
func (o *Omarchy) Setting(name string) *Setting {
	switch name {
	case "theme":
		return &Setting{func(context.Context) (string, error) { return o.currentTheme(), nil }, o.set("omarchy-theme-set")}
	case "wallpaper":
		return &Setting{o.wallpaper, o.setWallpaper}
	case "font":
		return &Setting{o.printed("omarchy-font-current"), o.set("omarchy-font-set")}
	case "text_size":
		return &Setting{o.textSize, o.set("omarchy-display-text-size")}
	case "editor":
		return &Setting{o.printed("omarchy-default-editor"), o.set("omarchy-default-editor")}
	case "power_profile":
		return &Setting{o.printed("powerprofilesctl", "get"), o.set("omarchy-powerprofiles-set", "autodetect")}

	case "volume":
		return o.ofSpeakers(Setting{o.volume, o.set("wpctl", "set-volume", defaultSink)}, o.sinkVolume)
	case "mute":
		return o.ofSpeakers(Setting{o.muted(defaultSink), o.flip("wpctl", "set-mute", defaultSink, "toggle")}, o.sinkMute)
	case "mic_mute":
		return &Setting{o.muted(defaultSource), o.flip("omarchy-audio-input-mute")}
	case "output":
		return &Setting{o.printed("pactl", "get-default-sink"), o.setDevice("omarchy-audio-output-set-default")}
	case "input":
		return &Setting{o.printed("pactl", "get-default-source"), o.setDevice("omarchy-audio-input-set-default")}
	case "playing":
		return &Setting{o.playing, o.either("media", "play", "pause")}

	case "brightness":
		return &Setting{o.brightness, o.set("omarchy-brightness-display", "--no-osd")}
	case "keyboard_light":
		return &Setting{o.keyboardLight, o.set("brightnessctl", "-d", keyboardLED, "set")}
	case "screens":
		return &Setting{o.screens, o.set("omarchy-brightness-display")}
	case "nightlight":
		return &Setting{o.nightlight, o.either("nightlight", "enable", "disable")}
	case "night_temperature":
		return &Setting{o.nightTemperature, o.set("hyprctl", "hyprsunset", "temperature")}
	case "do_not_disturb":
		return &Setting{o.doNotDisturb, o.flip("omarchy-toggle-notification-silencing")}
	case "lock":
		return &Setting{Read: func(ctx context.Context) (string, error) { return onIf(o.Locked(ctx)), nil }}

	case "stay_awake":
		return o.flag("indicators/stay-awake", On, "omarchy-toggle-idle")
	case "bar":
		return o.flag("toggles/bar-off", Off, "omarchy-toggle-bar")
	case "screensaver":
		return o.flag("toggles/screensaver-off", Off, "omarchy-toggle-screensaver")
	case "suspend_in_menu":
		return o.flag("toggles/suspend-off", Off, "omarchy-toggle-suspend")
	case "touchpad", "touchscreen":
		file := "toggles/hypr/" + name + "-disabled"
		return &Setting{o.flagged(Off, file+".lua", file+"-name"), o.flip("omarchy-toggle-" + name)} // the second in newer Omarchy
	case "gaps":
		return o.flag("toggles/hypr/window-no-gaps.lua", Off, "omarchy-hyprland-window-gaps-toggle")
	case "square_single_window":
		return o.flag("toggles/hypr/single-window-aspect-ratio.lua", On, "omarchy-hyprland-window-single-square-aspect-toggle")
	case "laptop_display":
		return o.flag("toggles/hypr/internal-monitor-disable.lua", Off, "omarchy-hyprland-monitor-internal", "toggle")
	case "mirroring":
		return o.flag("toggles/hypr/internal-monitor-mirror.lua", On, "omarchy-hyprland-monitor-internal-mirror", "toggle")
	}
	return nil
}

// Restorable reports whether [Setting.Restore] can work.
func (s *Setting) Restorable() bool { return s.write != nil }

// Restore brings back an earlier value, and reads it back.
func (s *Setting) Restore(ctx context.Context, value string) error {
	if now, err := s.Read(ctx); err != nil || now == value {
		return err
	}
	// A script can fail after it has done its work, so the reading decides.
	failure := s.write(ctx, value)
	now, err := s.Await(ctx, func(now string) bool { return now == value || failure != nil })
	if err == nil && now == value {
		return nil
	}
	return cmp.Or(failure, err, fmt.Errorf("it is %q, not %q", now, value))
}

// Await reads the setting until reached accepts it, or it has had time to
// settle. It returns the last value read.
func (s *Setting) Await(ctx context.Context, reached func(string) bool) (string, error) {
	deadline := time.Now().Add(settleTime)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		now, err := s.Read(ctx)
		if err != nil || reached(now) || time.Now().After(deadline) {
			return now, err
		}
		if err := await.Sleep(ctx, pause); err != nil {
			return now, err
		}
	}
}

// flag is a setting that has the value ifPresent while a file exists.
func (o *Omarchy) flag(file, ifPresent string, toggle ...string) *Setting {
	return &Setting{o.flagged(ifPresent, file), o.flip(toggle...)}
}

func (o *Omarchy) flagged(ifPresent string, files ...string) reader {
	return func(context.Context) (string, error) {
		_, err := o.router()
		present := slices.ContainsFunc(files, func(file string) bool { return fspath.Exists(o.state(file)) })
		return onIf(present == (ifPresent == On)), err
	}
}

func onIf(on bool) string {
	if on {
		return On
	}
	return Off
}

func (o *Omarchy) printed(argv ...string) reader {
	return func(ctx context.Context) (string, error) { return o.probe(ctx, argv...) }
}

func (o *Omarchy) set(argv ...string) writer {
	return func(ctx context.Context, value string) error { return o.run(ctx, append(argv, value)...) }
}

func (o *Omarchy) flip(argv ...string) writer {
	return func(ctx context.Context, _ string) error { return o.run(ctx, argv...) }
}

func (o *Omarchy) either(target, on, off string) writer {
	return func(ctx context.Context, value string) error {
		_, err := o.Call(ctx, target, map[string]string{On: on, Off: off}[value])
		return err
	}
}

// setDevice gives the name for the node's id too: ids do not last, and the
// script needs only one of the two to work.
func (o *Omarchy) setDevice(binary string) writer {
	return func(ctx context.Context, name string) error { return o.run(ctx, binary, name, name) }
}

func (o *Omarchy) wallpaper(context.Context) (string, error) {
	file, err := filepath.EvalSymlinks(o.state("current/background"))
	if errors.Is(err, os.ErrNotExist) {
		return "", nil
	}
	return file, err
}

func (o *Omarchy) setWallpaper(ctx context.Context, file string) error {
	if file != "" {
		return o.run(ctx, "omarchy-theme-bg-set", file)
	}
	if err := os.Remove(o.state("current/background")); err != nil {
		return err
	}
	_, err := o.Call(ctx, "background", "refresh")
	return err
}

// textSize reads "text size: 14 px", or "text size: 12 (default) px".
func (o *Omarchy) textSize(ctx context.Context) (string, error) {
	out, err := o.probe(ctx, "omarchy-display-text-size")
	if err != nil {
		return "", err
	}
	if strings.Contains(out, "(default)") {
		return "default", nil
	}
	var size int
	if _, err := fmt.Sscanf(out, "text size: %d", &size); err != nil {
		return "", unexpected("omarchy-display-text-size", out)
	}
	return fmt.Sprint(size), nil
}
