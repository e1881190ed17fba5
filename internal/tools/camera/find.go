package camera

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

type camera struct {
	Device string `json:"device"`
	Name   string `json:"name"`
	// Infrared marks one that sees only grey, as for unlocking by face.
	Infrared bool `json:"infrared,omitempty"`
}

// find lists the devices that give pictures, colour ones first. It starts none of them.
func find(ctx context.Context, runner *proc.Runner) ([]camera, error) {
	// With no device at all it fails, and prints no list.
	listed, err := runner.Run(ctx, proc.Cmd{Argv: []string{"v4l2-ctl", "--list-devices"}, Timeout: timeout})
	if err != nil {
		return nil, err
	}
	colour, grey := []camera{}, []camera{}
	for _, c := range devices(string(listed.Stdout)) {
		described, err := runner.Run(ctx, proc.Cmd{Argv: []string{"v4l2-ctl", "--device", c.Device, "--list-formats"}, Timeout: timeout})
		if err != nil {
			return nil, err
		}
		// A camera's second device carries only metadata, and has no formats.
		switch codes := formats(string(described.Stdout)); {
		case slices.ContainsFunc(codes, isColour):
			colour = append(colour, c)
		case len(codes) > 0:
			c.Infrared = true
			grey = append(grey, c)
		}
	}
	return append(colour, grey...), nil
}

// devices reads lines such as "Webcam C270 (usb-0000:00:14.0-2):", each followed by its indented devices.
func devices(list string) (found []camera) {
	var name string
	for line := range strings.Lines(list) {
		device := strings.TrimSpace(line)
		number, isVideo := strings.CutPrefix(device, "/dev/video")
		if !strings.HasPrefix(line, "\t") {
			name = device
			if i := strings.LastIndex(name, " ("); i > 0 {
				name = name[:i]
			}
		} else if _, err := strconv.ParseUint(number, 10, 16); isVideo && err == nil {
			found = append(found, camera{Device: device, Name: text.Line(name, 64)})
		}
	}
	return found
}

// formats reads the codes from lines such as "[0]: 'MJPG' (Motion-JPEG, compressed)".
func formats(list string) (codes []string) {
	for line := range strings.Lines(list) {
		if _, rest, found := strings.Cut(line, "]: '"); found {
			code, _, _ := strings.Cut(rest, "'")
			codes = append(codes, strings.TrimSpace(code))
		}
	}
	return codes
}

func isColour(code string) bool {
	return !slices.Contains([]string{"GREY", "Y8I", "Y10", "Y12", "Y12I", "Y14", "Y16", "Z16"}, code)
}
