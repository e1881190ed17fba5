package capture

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"otomo/internal/desktop/screen"
	"otomo/internal/sys/await"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
	"otomo/internal/tools/windows"
)

const (
	// animation is how long a window may still be drawn where it no longer is.
	animation = 500 * time.Millisecond
	// margin takes in a secret window's border, and the tabs of its group.
	margin = 4
)

var (
	errSecret = errors.New("that may show passwords, and is never captured")
	errLocked = errors.New("the screen is locked")
)

type subjectParams struct {
	Target  string `json:"target,omitempty" enum:"screen,window,monitor,region" default:"screen"`
	Window  string `json:"window,omitempty" desc:"App name, role or address. Default: active"`
	Monitor string `json:"monitor,omitempty"`
	Region  string `json:"region,omitempty" desc:"Screen coordinates: 0,0 800x600"`
}

// A subject is what a picture is to be of.
type subject struct {
	target, words string
	// locate finds it in a scene, and adds to the reply what there is to say.
	locate func(s *scene, reply map[string]any) (image.Rectangle, error)
}

func (c *camera) resolve(ctx context.Context, p subjectParams) (subject, error) {
	// A parameter implies its target, lest a wider picture be taken than was meant.
	for _, given := range [][2]string{{"window", p.Window}, {"region", p.Region}, {"monitor", p.Monitor}} {
		switch kind, value := given[0], given[1]; {
		case value != "" && p.Target == "screen":
			p.Target = kind
		case value != "" && p.Target != kind:
			return subject{}, fmt.Errorf("%s does not go with the target %s; give only one of window, monitor and region", kind, p.Target)
		}
	}
	switch p.Target {
	case "window":
		w, err := windows.Find(ctx, c.hypr, c.apps, p.Window)
		return subject{p.Target, "the window of " + text.Line(w.Class, 64), func(s *scene, reply map[string]any) (image.Rectangle, error) {
			reply["window"] = w.Address
			return s.window(w.Address, w.PID, reply)
		}}, err
	case "region":
		region, err := screen.ParseGeometry(p.Region)
		return subject{p.Target, "the region " + screen.Geometry(region), func(s *scene, _ map[string]any) (image.Rectangle, error) {
			if area := s.onScreen(region); !area.Empty() {
				return area, nil
			}
			return image.Rectangle{}, errors.New("that region is on no monitor")
		}}, err
	}
	return wholeMonitor(p.Target, p.Monitor), nil
}

// wholeMonitor is the monitor of a name, or without one the focused monitor.
func wholeMonitor(target, name string) subject {
	return subject{target, "the screen", func(s *scene, reply map[string]any) (image.Rectangle, error) {
		var names []string
		for _, m := range s.monitors {
			if name == "" && m.focused || strings.EqualFold(m.name, name) {
				reply["monitor"] = m.name
				return m.area, nil
			}
			names = append(names, m.name)
		}
		refusal := tools.NotFound("monitor", name, names)
		refusal.Fields["known"] = names
		return image.Rectangle{}, refusal
	}}
}

// A shot is a picture, what there is to say of it, and the scene that it shows.
type shot struct {
	picture *screen.Picture
	reply   map[string]any
	scene   *scene
}

// shoot takes a picture that shows no secret. The picture counts only if the
// secrets and the subject were in the same places before and after it.
func (c *camera) shoot(ctx context.Context, what subject) (*shot, error) {
	return c.shootWatched(ctx, new(calm), what)
}

// shootWatched is shoot for a caller who has been watching the secrets.
func (c *camera) shootWatched(ctx context.Context, still *calm, what subject) (*shot, error) {
	for range 3 {
		before, err := c.survey(ctx)
		if err != nil {
			return nil, err
		}
		reply := map[string]any{"target": what.target}
		area, err := what.locate(before, reply)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(before.secrets, area.In) {
			return nil, errSecret
		}
		if err := await.Sleep(ctx, still.see(before)); err != nil {
			return nil, err
		}
		picture, err := c.screen.Grab(ctx, area)
		if err != nil {
			return nil, err
		}
		after, err := c.survey(ctx)
		if err != nil {
			return nil, err
		}
		if now, err := what.locate(after, reply); err != nil || now != area || !after.sameSecrets(before) {
			still.see(after)
			continue
		}
		var hidden []string
		for _, secret := range before.secrets {
			if secret = secret.Inset(-margin).Intersect(area); !secret.Empty() {
				picture.BlackOut(secret)
				hidden = append(hidden, screen.Geometry(secret))
			}
		}
		if hidden != nil {
			reply["blacked_out"] = hidden
		}
		return &shot{picture, reply, after}, nil
	}
	return nil, errors.New("windows kept moving while the picture was taken; try again")
}
