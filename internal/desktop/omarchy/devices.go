package omarchy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"otomo/internal/sys/text"
)

const keyboardLED = "*kbd_backlight*"

func unexpected(program, out string) error {
	return fmt.Errorf("%s gave an answer that Otomo cannot read: %q", program, text.Line(out, 80))
}

func (o *Omarchy) probeJSON(ctx context.Context, into any, argv ...string) error {
	out, err := o.probe(ctx, argv...)
	if err == nil && json.Unmarshal([]byte(out), into) != nil {
		err = unexpected(argv[0], out)
	}
	return err
}

func (o *Omarchy) playing(ctx context.Context) (string, error) {
	var status struct{ HasPlayer, Playing bool }
	answer, err := o.Call(ctx, "media", "status")
	switch {
	case err != nil:
		return "", err
	case json.Unmarshal([]byte(answer), &status) != nil:
		return "", unexpected(ShellBinary, answer)
	case !status.HasPlayer:
		return "", errors.New("no media player is running")
	}
	return onIf(status.Playing), nil
}

func (o *Omarchy) doNotDisturb(ctx context.Context) (string, error) {
	return o.Call(ctx, "notifications", "isDnd")
}

func (o *Omarchy) brightness(ctx context.Context) (string, error) {
	out, err := o.probe(ctx, "omarchy-brightness-display")
	if err != nil {
		return "", fmt.Errorf("found no display with a backlight: %w", err)
	}
	if _, err := strconv.Atoi(out); err != nil {
		return "", unexpected("omarchy-brightness-display", out)
	}
	return out + "%", nil
}

// keyboardLight reads "device,class,1,50%,2".
func (o *Omarchy) keyboardLight(ctx context.Context) (string, error) {
	out, err := o.probe(ctx, "brightnessctl", "-d", keyboardLED, "-m")
	if err != nil {
		return "", err
	}
	if fields := strings.Split(out, ","); len(fields) > 3 {
		return fields[3], nil
	}
	return "", unexpected("brightnessctl", out)
}

func (o *Omarchy) screens(ctx context.Context) (string, error) {
	type monitor struct{ DPMSStatus bool }
	var monitors []monitor
	err := o.probeJSON(ctx, &monitors, "hyprctl", "monitors", "-j")
	return onIf(slices.Contains(monitors, monitor{true})), err
}

type nightStatus struct {
	Enabled     bool
	Temperature json.Number
}

func (o *Omarchy) nightlight(ctx context.Context) (string, error) {
	var status nightStatus
	err := o.probeJSON(ctx, &status, "omarchy-toggle-nightlight", "--status")
	return onIf(status.Enabled), err
}

// nightTemperature has a value only while the night light is on.
func (o *Omarchy) nightTemperature(ctx context.Context) (string, error) {
	var status nightStatus
	if err := o.probeJSON(ctx, &status, "omarchy-toggle-nightlight", "--status"); err != nil || !status.Enabled {
		return "", err
	}
	return status.Temperature.String(), nil
}

// FocusedMonitor returns the monitor that Omarchy's commands act on.
func (o *Omarchy) FocusedMonitor(ctx context.Context) (string, error) {
	return o.probe(ctx, "omarchy-hyprland-monitor-focused")
}
