package omarchy

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"otomo/internal/sys/proc"
)

const (
	defaultSink   = "@DEFAULT_AUDIO_SINK@"
	defaultSource = "@DEFAULT_AUDIO_SOURCE@"
	// sinkFinder names the device behind an equalizer or a speaker tuning. An
	// Omarchy that has it changes that device, and leaves the default sink alone.
	sinkFinder = "omarchy-audio-output-sink"
)

// ofSpeakers is a setting of whichever sink Omarchy's volume keys act on.
func (o *Omarchy) ofSpeakers(ofDefault Setting, of func(sink string) Setting) *Setting {
	if _, err := o.runner.Find(sinkFinder); err != nil {
		return &ofDefault
	}
	read := func(ctx context.Context) (string, error) {
		sink, err := o.probe(ctx, sinkFinder)
		if err != nil {
			return "", err
		}
		return of(sink).Read(ctx)
	}
	return &Setting{read, func(ctx context.Context, value string) error {
		sink, err := o.probe(ctx, sinkFinder)
		if err != nil {
			return err
		}
		return of(sink).write(ctx, value)
	}}
}

// sinkVolume reads "Volume: front-left: 26214 /  40% / -23.88 dB, ...".
func (o *Omarchy) sinkVolume(sink string) Setting {
	return Setting{func(ctx context.Context) (string, error) {
		out, err := o.untranslated(ctx, "pactl", "get-sink-volume", sink)
		if err != nil {
			return "", err
		}
		for field := range strings.FieldsSeq(out) {
			if strings.HasSuffix(field, "%") {
				return field, nil
			}
		}
		return "", unexpected("pactl", out)
	}, o.set("pactl", "set-sink-volume", sink)}
}

func (o *Omarchy) sinkMute(sink string) Setting {
	return Setting{func(ctx context.Context) (string, error) {
		out, err := o.untranslated(ctx, "pactl", "get-sink-mute", sink)
		return onIf(strings.Contains(out, "yes")), err
	}, o.flip("pactl", "set-sink-mute", sink, "toggle")}
}

// level reads "Volume: 0.40 [MUTED]".
func (o *Omarchy) level(ctx context.Context, node string) (level float64, muted bool, err error) {
	out, err := o.untranslated(ctx, "wpctl", "get-volume", node)
	if err != nil {
		return 0, false, err
	}
	if _, err := fmt.Sscanf(out, "Volume: %f", &level); err != nil {
		return 0, false, errors.New("there is no such audio device")
	}
	return level, strings.Contains(out, "MUTED"), nil
}

func (o *Omarchy) volume(ctx context.Context) (string, error) {
	level, _, err := o.level(ctx, defaultSink)
	return fmt.Sprintf("%.0f%%", level*100), err
}

func (o *Omarchy) muted(node string) reader {
	return func(ctx context.Context) (string, error) {
		_, muted, err := o.level(ctx, node)
		return onIf(muted), err
	}
}

func (o *Omarchy) untranslated(ctx context.Context, argv ...string) (string, error) {
	out, err := o.runner.Output(ctx, proc.Cmd{Argv: argv, Env: []string{"LC_ALL=C"}, Timeout: probeTimeout})
	return string(out), err
}
