// Package audiotest is a room for tests, on a real PipeWire: a microphone to speak
// into, and a speaker to listen to. It needs no hardware.
package audiotest

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
	"otomo/internal/voice/pcm"
)

// The room's nodes. What is played into Mouth comes out of Microphone.
const (
	Microphone = "room-microphone"
	Mouth      = "room-mouth"
	Speaker    = "room-speaker"
)

// A Room is a microphone and a speaker, which are PipeWire's defaults.
type Room struct {
	t      testing.TB
	runner *proc.Runner
	// raw holds the arguments for bare samples.
	raw []string
	// started holds the programs that run, oldest first, and microphone the one that makes that node.
	started    []*proc.Child
	microphone *proc.Child
}

// Start starts a PipeWire of the Bin's own, and puts its programs on the path.
func Start(bin *testenv.Bin) *Room {
	bin.Link("pipewire", "wireplumber", "pw-cli", "pw-dump", "pw-play", "pw-record", "pw-link", "pw-loopback", "espeak-ng")
	if !slices.ContainsFunc(bin.Env, func(pair string) bool { return strings.HasPrefix(pair, "DBUS_SESSION_BUS_ADDRESS=") }) {
		bin.Bus()
	}
	// WirePlumber is kept from the machine's sound cards, cameras and Bluetooth.
	for _, script := range []string{"main.lua.d/30-alsa-monitor", "main.lua.d/30-v4l2-monitor", "main.lua.d/30-libcamera-monitor", "bluetooth.lua.d/30-bluez-monitor"} {
		monitor := strings.TrimSuffix(script[strings.Index(script, "-")+1:], "-monitor") + "_monitor"
		bin.Write(".config/wireplumber/"+script+".lua", monitor+" = { properties = {}, rules = {}, enable = function() end }\n")
	}
	bin.Write(".config/wireplumber/wireplumber.conf.d/no-hardware.conf",
		"wireplumber.profiles = { main = { hardware.audio = disabled, hardware.bluetooth = disabled, hardware.video-capture = disabled } }\n")
	bin.Env = append(bin.Env, "DISABLE_RTKIT=1", "DBUS_SYSTEM_BUS_ADDRESS=unix:path="+bin.Runtime+"/no-system-bus")
	r := &Room{t: bin.T(), runner: bin.Runner()}
	r.Resume()
	return r
}

// Stop ends PipeWire, and everything in the room with it.
func (r *Room) Stop() {
	for _, child := range r.started {
		child.Stop()
	}
	r.started = nil
}

// Resume starts PipeWire, as after [Room.Stop].
func (r *Room) Resume() {
	r.start("pipewire")
	r.await("PipeWire answers", func() bool { return r.dump().Exists() })
	r.start("wireplumber")
	r.furnish()
}

// Unplug takes the microphone away.
func (r *Room) Unplug() { r.microphone.Stop() }

// Join puts a Room into the PipeWire that runner's children reach, which must be a test's own.
func Join(t testing.TB, runner *proc.Runner) *Room {
	r := &Room{t: t, runner: runner}
	r.furnish()
	return r
}

func (r *Room) furnish() {
	r.raw = []string{"--format=s16", "--channels=1", "--rate=" + strconv.Itoa(pcm.Rate)}
	if bytes.Contains(r.run(nil, "pw-play", "--help"), []byte("--raw")) {
		r.raw = append(r.raw, "--raw")
	}
	r.start("pw-cli", "-m", "create-node", "adapter",
		"{ factory.name=support.null-audio-sink node.name="+Speaker+" media.class=Audio/Sink audio.position=[MONO] priority.session=3000 }")
	r.microphone = r.start("pw-loopback", "-c1", "-m[MONO]",
		"--capture-props={ node.name="+Mouth+" media.class=Audio/Sink priority.session=1 }",
		"--playback-props={ node.name="+Microphone+` node.description="Room microphone" media.class=Audio/Source priority.session=3000 }`)
	r.await("the room's nodes are the defaults", func() bool {
		defaults := r.dump().Get(`#.metadata|@flatten|#.value.name`).Raw
		return strings.Contains(defaults, Microphone) && strings.Contains(defaults, Speaker)
	})
}

func (r *Room) start(argv ...string) *proc.Child {
	child, err := r.runner.Start(r.t.Context(), proc.Cmd{Argv: argv})
	testenv.Must(r.t, err)
	r.t.Cleanup(child.Stop)
	r.started = append(r.started, child)
	if argv[0] != "pw-record" {
		go func() { _, _ = io.Copy(io.Discard, child.Stdout) }()
	}
	return child
}

func (r *Room) run(stdin []byte, argv ...string) []byte {
	r.t.Helper()
	out, err := r.runner.Output(r.t.Context(), proc.Cmd{Argv: argv, Stdin: stdin, Timeout: time.Hour, MaxOutput: 64 << 20})
	testenv.Must(r.t, err)
	return out
}

func (r *Room) dump() gjson.Result {
	out, _ := r.runner.Output(r.t.Context(), proc.Cmd{Argv: []string{"pw-dump", "--no-colors"}, MaxOutput: 64 << 20}) // then it is empty
	return gjson.ParseBytes(out)
}

func (r *Room) await(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatal("never happened: " + what)
		}
	}
}

// Nodes lists the names of all that PipeWire has.
func (r *Room) Nodes() (names []string) {
	for _, name := range r.dump().Get(`#.info.props.node\.name`).Array() {
		names = append(names, name.Str)
	}
	return names
}

// Serial is the number of the node with a name, or zero. A later node has a higher one.
func (r *Room) Serial(name string) int64 {
	return r.dump().Get(`#(info.props.node\.name=="` + name + `").info.props.object\.serial`).Int()
}

// Mute mutes the microphone, or unmutes it.
func (r *Room) Mute(muted bool) {
	node := `#(info.props.node\.name=="` + Microphone + `")`
	r.run(nil, "pw-cli", "set-param", r.dump().Get(node+".id").Raw, "Props", fmt.Sprintf("{ mute: %t }", muted))
	r.await("the microphone follows", func() bool { return r.dump().Get(node+".info.params.Props.0.mute").Bool() == muted })
}

// Echo makes the microphone hear the speaker from now on, at full volume.
func (r *Room) Echo() {
	r.start("pw-loopback", "-c1", "-m[MONO]",
		"--capture-props={ node.name=room-air target.object="+Speaker+" stream.capture.sink=true }",
		"--playback-props={ node.name=room-wall target.object="+Mouth+" }")
	r.await("the echo is linked", func() bool {
		links := string(r.run(nil, "pw-link", "--links"))
		return strings.Contains(links, "room-air") && strings.Contains(links, "room-wall")
	})
}

// Voice returns a sentence as eSpeak says it.
func Voice(t testing.TB, runner *proc.Runner, sentence string, args ...string) []int16 {
	t.Helper()
	file, err := runner.Output(t.Context(), proc.Cmd{Argv: append([]string{"espeak-ng", "--stdin", "--stdout"}, args...), Stdin: []byte(sentence), MaxOutput: 64 << 20})
	testenv.Must(t, err)
	return Recording(t, file)
}

// Recording returns a WAV file's sound at [pcm.Rate].
func Recording(t testing.TB, file []byte) []int16 {
	t.Helper()
	samples, rate, err := pcm.DecodeWAV(file)
	testenv.Must(t, err)
	return pcm.Resample(samples, rate, pcm.Rate)
}

// Say speaks a sentence into the microphone, and returns when it is over.
func (r *Room) Say(sentence string) { r.Play(Voice(r.t, r.runner, sentence)) }

// Play is [Room.Say] for any sound.
func (r *Room) Play(samples []int16) {
	margin := make([]int16, pcm.Rate/5)
	r.run(pcm.Encode(nil, slices.Concat(margin, samples, margin)), slices.Concat([]string{"pw-play", "--target=" + Mouth}, r.raw, []string{"-"})...)
}

// Listen starts to record the speaker. heard returns all that it has played since.
func (r *Room) Listen() (heard func() []int16) {
	child := r.start(slices.Concat([]string{"pw-record", "--target=" + Speaker, "-P", "{ stream.capture.sink=true }"}, r.raw, []string{"-"})...)
	var mu sync.Mutex
	var sound []byte
	go func() {
		for buf := make([]byte, 4096); ; {
			n, err := child.Stdout.Read(buf)
			if err != nil {
				return
			}
			mu.Lock()
			sound = append(sound, buf[:n]...)
			mu.Unlock()
		}
	}()
	heard = func() []int16 {
		mu.Lock()
		defer mu.Unlock()
		return pcm.Decode(sound)
	}
	r.await("the speaker is recorded", func() bool { return len(heard()) > 0 })
	return heard
}
