// Package audio records and plays through PipeWire's own programs, and finds speech in a recording.
package audio

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
	"otomo/internal/voice/pcm"
)

// ownPrefix starts the name of every node of ours.
const ownPrefix = "otomo-"

// PipeWire is the user's sound server.
type PipeWire struct {
	runner *proc.Runner

	mu sync.Mutex
	// format holds the arguments for bare samples, once they are known.
	format []string
}

// New returns the sound server that runner's children reach. It does no I/O.
func New(runner *proc.Runner) *PipeWire { return &PipeWire{runner: runner} }

// A Microphone is a source of sound.
type Microphone struct {
	Name, Title    string
	Default, Muted bool
}

// A graph is what PipeWire has now.
type graph struct {
	microphones []Microphone
	speakers    int
	own         []string
}

func (p *PipeWire) graph(ctx context.Context) (g graph, _ error) {
	dump, err := p.runner.Output(ctx, proc.Cmd{Argv: []string{"pw-dump", "--no-colors"}, MaxOutput: 64 << 20})
	if _, missing := errors.AsType[*proc.MissingError](err); missing {
		return g, fmt.Errorf("%w; `sudo pacman -S pipewire pipewire-audio` installs it", err)
	} else if err != nil {
		return g, fmt.Errorf("cannot reach PipeWire (%w); `systemctl --user restart pipewire wireplumber` starts it", err)
	}
	var preferred string
	// A change during the dump adds a further list, which is left unread.
	for _, object := range gjson.ParseBytes(dump).Array() {
		preferred = cmp.Or(object.Get(`metadata.#(key=="default.audio.source").value.name`).Str, preferred)
		props := object.Get("info.props")
		switch name, class := props.Get(`node\.name`).Str, props.Get(`media\.class`).Str; {
		case object.Get("type").Str != "PipeWire:Interface:Node":
		case strings.HasPrefix(name, ownPrefix):
			g.own = append(g.own, name)
		case strings.HasPrefix(class, "Audio/Sink"):
			g.speakers++
		case strings.HasPrefix(class, "Audio/Source") && !strings.HasSuffix(class, "/Internal"):
			g.microphones = append(g.microphones, Microphone{
				Name: name, Title: text.Line(cmp.Or(props.Get(`node\.description`).Str, name), 100),
				Muted: object.Get("info.params.Props.#(mute==true)").Exists(),
			})
		}
	}
	for i := range g.microphones {
		g.microphones[i].Default = g.microphones[i].Name == preferred
	}
	return g, nil
}

// Microphones lists the sources of sound.
func (p *PipeWire) Microphones(ctx context.Context) ([]Microphone, error) {
	g, err := p.graph(ctx)
	return g.microphones, err
}

// ErrMuted is wrapped by the error for a microphone that is muted.
var ErrMuted = errors.New("is muted")

// Microphone returns the source with a name, or with none the default, if it can be
// listened to. PipeWire itself would answer an unknown name with another microphone.
func (p *PipeWire) Microphone(ctx context.Context, name string) (Microphone, error) {
	all, err := p.Microphones(ctx)
	if err != nil {
		return Microphone{}, err
	}
	i := slices.IndexFunc(all, func(m Microphone) bool { return m.Name == name || name == "" && m.Default })
	switch {
	case i < 0 && name != "":
		return Microphone{}, fmt.Errorf("the microphone %q is not connected; plug it in, or choose another (`otomo voice microphones`)", name)
	case len(all) == 0:
		return Microphone{}, errors.New("there is no microphone; plug one in")
	}
	mic := all[max(i, 0)]
	if mic.Muted {
		return mic, fmt.Errorf("the microphone %q %w; unmute it first", mic.Title, ErrMuted)
	}
	return mic, nil
}

// props are properties, as PipeWire's programs take them.
type props map[string]any

func (p props) String() string {
	encoded, _ := json.Marshal(p) // of plain values only
	return string(encoded)
}

// pinned makes a stream end with its target. It would else be moved to another
// microphone, or with none left to whatever the speakers play.
func (p props) pinned() props {
	p["node.dont-reconnect"], p["node.dont-fallback"] = true, true
	return p
}

// gone is the error for a device whose program has ended. The program's
// own words, such as "remote error: id=0 seq:8 res:-32", are for the log.
func gone(device string, child *proc.Child) error {
	if err := child.Wait(); err != nil {
		slog.Info("a sound stream ended", "device", device, "error", err)
	}
	return fmt.Errorf("%s is gone: it was unplugged, or PipeWire has restarted", device)
}

// stream starts pw-record or pw-play on bare samples. An empty target is the default.
func (p *PipeWire) stream(ctx context.Context, program, target string) (*proc.Child, error) {
	format, err := p.formatArgs(ctx, program)
	if err != nil {
		return nil, err
	}
	own := props{"application.name": "Otomo", "node.name": ownPrefix + program, "node.description": "Otomo", "media.name": "Voice"}
	if program == "pw-record" {
		own = own.pinned()
	}
	argv := slices.Concat([]string{program, "--target=" + cmp.Or(target, "auto"), "-P", own.String()}, format, []string{"-"})
	return p.runner.Start(ctx, proc.Cmd{Argv: argv})
}

// formatArgs asks the program once, because older ones refuse --raw and newer ones need it.
func (p *PipeWire) formatArgs(ctx context.Context, program string) ([]string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.format == nil {
		help, err := p.runner.Run(ctx, proc.Cmd{Argv: []string{program, "--help"}})
		if err != nil {
			return nil, err
		}
		// The role of a call would switch a Bluetooth headset's profile, so ours is not that.
		p.format = []string{"--format=s16", "--channels=1", "--rate=" + strconv.Itoa(pcm.Rate), "--latency=20ms", "--media-role=Assistant"}
		if bytes.Contains(slices.Concat(help.Stdout, help.Stderr), []byte("--raw")) {
			p.format = append(p.format, "--raw")
		}
	}
	return p.format, nil
}
