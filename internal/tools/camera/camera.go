// Package camera holds the tools that list the cameras and take a picture.
package camera

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"otomo/internal/config"
	"otomo/internal/desktop/screen"
	"otomo/internal/gate"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

// Family holds the camera's tools.
const Family tools.Family = "camera"

const (
	maxSide = 1280
	timeout = 10 * time.Second
	// linger keeps the indicator on after a use, which may be too short to notice.
	linger = 2 * time.Second
)

type family struct {
	runner   *proc.Runner
	indicate func(on bool)

	mu    sync.Mutex
	users int
}

// Register adds the tools to a box. indicate shows or hides the camera's indicator.
func Register(box *tools.Box, indicate func(on bool)) {
	f := &family{runner: box.Runner, indicate: indicate}
	tools.Add(box, tools.Tool{
		Name:        "camera_list",
		Description: "List the webcams. Needed only to pick one.",
		Family:      Family,
		Private:     true,
		Ready:       f.ready,
	}, f.planList)
	tools.Add(box, tools.Tool{
		Name:        "camera_snapshot",
		Description: "See one picture from the webcam, when the user asks you to look at them or at something they hold.",
		Family:      Family,
		Private:     true,
		Ready:       f.ready,
	}, f.planSnapshot)
}

func (f *family) ready(*config.Config) error {
	for _, program := range []string{"v4l2-ctl", "ffmpeg"} {
		if _, err := f.runner.Find(program); err != nil {
			return fmt.Errorf("%w; the camera needs the packages v4l-utils and ffmpeg", err)
		}
	}
	return nil
}

// use switches the indicator on until a while after done is called.
func (f *family) use() (done func()) {
	count := func(change int) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.users += change
		f.indicate(f.users > 0)
	}
	count(1)
	return func() { time.AfterFunc(linger, func() { count(-1) }) }
}

func (f *family) planList(context.Context, *gate.Caller, struct{}) (*tools.Step, error) {
	run := func(ctx context.Context) (*tools.Result, error) {
		defer f.use()()
		cameras, err := find(ctx, f.runner)
		if err != nil {
			return nil, err
		}
		return &tools.Result{Data: map[string]any{"cameras": cameras}, Outside: true}, nil
	}
	return &tools.Step{Run: run, Action: gate.Action{
		Effect: gate.Consequential, Summary: "List the cameras", Reason: "the model would learn their names; no picture is taken",
		Scope: &gate.Scope{Key: "camera:list", Words: "list the cameras"},
	}}, nil
}

type snapshotParams struct {
	Camera string `json:"camera,omitempty" desc:"Device or name. Default: the first colour one"`
}

func (f *family) planSnapshot(ctx context.Context, _ *gate.Caller, p snapshotParams) (*tools.Step, error) {
	cameras, err := find(ctx, f.runner)
	if err != nil {
		return nil, tools.Unavailable("camera", err)
	}
	if len(cameras) == 0 {
		return nil, errors.New("no camera is connected")
	}
	wanted := strings.ToLower(strings.TrimSpace(p.Camera))
	i := slices.IndexFunc(cameras, func(c camera) bool { return c.Device == wanted || strings.Contains(strings.ToLower(c.Name), wanted) })
	if i < 0 {
		return nil, fmt.Errorf("there is no camera %q; leave it out for the usual one, or see camera_list", text.Line(p.Camera, 80))
	}
	c := cameras[i]
	// It has no scope, so no grant covers it: every picture is asked for.
	return &tools.Step{
		Action: gate.Action{
			Effect: gate.Consequential, Summary: "Take a picture with " + c.Name, Target: c.Device,
			Reason: "the model would see whatever is in front of the camera",
		},
		Run: func(ctx context.Context) (*tools.Result, error) { return f.snapshot(ctx, c) },
	}, nil
}

func (f *family) snapshot(ctx context.Context, c camera) (*tools.Result, error) {
	defer f.use()()
	// The driver takes the nearest size that it has. The first half second is
	// skipped, in which a camera still looks for its exposure.
	frame, err := f.runner.Output(ctx, proc.Cmd{Timeout: timeout, MaxOutput: 32 << 20, Argv: []string{
		"ffmpeg", "-nostdin", "-loglevel", "error", "-f", "v4l2", "-video_size", "1280x720", "-i", c.Device,
		"-ss", "0.5", "-frames:v", "1", "-c:v", "mjpeg", "-pix_fmt", "yuvj420p", "-q:v", "2", "-f", "image2pipe", "-",
	}})
	if err != nil {
		return nil, fmt.Errorf("%s gave no picture, perhaps because another app is using it: %w", c.Device, err)
	}
	picture, _, err := screen.Load(bytes.NewReader(frame))
	if err != nil {
		return nil, fmt.Errorf("the picture from %s: %w", c.Device, err)
	}
	picture = picture.Fit(maxSide)
	return &tools.Result{Data: map[string]any{"camera": c, "width": picture.Width, "height": picture.Height}, PNG: picture.PNG(), Outside: true}, nil
}
