package capture

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
	"time"

	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/screen"
	"otomo/internal/sys/text"
)

const (
	// frameLife is how long a model has to act on a screenshot.
	frameLife = time.Minute

	// glowLayer shows that the hands are at work, and lets clicks through.
	glowLayer = "otomo-hands"
	// osdLayer shows the volume and the like. It fills the screen, and lets clicks through too.
	osdLayer = "omarchy-osd"
	// panelLayer is any of the shell's panels, ours among them.
	panelLayer = "omarchy-keyboard-panel"
)

// A frame is a screenshot that a model has seen, without its pixels.
type frame struct {
	id     int
	caller string
	taken  time.Time

	subject subject
	scene   *scene
	area    image.Rectangle
	size    image.Point
	side    int // the longest that was asked for
}

// frames holds the screenshots that nothing has been done on since.
type frames struct {
	mu     sync.Mutex
	lastID int
	fresh  []*frame
}

func (fs *frames) add(f *frame) (id int) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.lastID++
	f.id, f.taken = fs.lastID, time.Now()
	fs.fresh = append(fs.fresh[max(len(fs.fresh)-7, 0):], f)
	return f.id
}

var errStale = errors.New("that frame is not current: each allows one action, within a minute; take a new screenshot")

func (fs *frames) find(caller string, id int) (*frame, error) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for _, f := range fs.fresh {
		if f.id == id && f.caller == caller && time.Since(f.taken) < frameLife {
			return f, nil
		}
	}
	return nil, errStale
}

// spend outdates every frame, since an action may change what any of them shows.
func (fs *frames) spend(f *frame) error {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if !slices.Contains(fs.fresh, f) {
		return errStale
	}
	fs.fresh = nil
	return nil
}

// locate returns the screen coordinates of a pixel's centre.
func (f *frame) locate(x, y int) (image.Point, error) {
	if !image.Pt(x, y).In(image.Rectangle{Max: f.size}) {
		return image.Point{}, fmt.Errorf("%d,%d is outside the screenshot, which is %dx%d pixels", x, y, f.size.X, f.size.Y)
	}
	return f.area.Min.Add(image.Pt((2*x+1)*f.area.Dx()/(2*f.size.X), (2*y+1)*f.area.Dy()/(2*f.size.Y))), nil
}

// shown lists the windows on display, front first.
func (s *scene) shown() []hypr.Window {
	windows := slices.DeleteFunc(slices.Clone(s.windows), func(w hypr.Window) bool { return s.whyUnseen(w) != "" })
	slices.SortStableFunc(windows, func(a, b hypr.Window) int {
		switch {
		case above(a, b):
			return -1
		case above(b, a):
			return 1
		}
		return 0
	})
	return windows
}

// changedSince says how the windows differ from an earlier scene's, or returns nil.
func (s *scene) changedSince(then *scene) error {
	layout := func(s *scene) (parts []string) {
		for _, m := range s.outputs {
			parts = append(parts, fmt.Sprint(m.Name, m.Rect(), m.Active, m.Special))
		}
		for _, w := range s.shown() {
			parts = append(parts, fmt.Sprint(w.Address, w.PID, w.Rect()))
		}
		slices.Sort(parts)
		return parts
	}
	switch {
	case s.focus != then.focus:
		return errors.New("the focus has moved since that screenshot; take a new one")
	case !slices.Equal(layout(s), layout(then)):
		return errors.New("the windows have changed since that screenshot; take a new one")
	}
	return nil
}

// recipient returns the window that input would reach: the one at a point, or
// with nil the focused one. It refuses all that the hands must keep off.
func (s *scene) recipient(at *image.Point) (hypr.Window, error) {
	shown := s.shown()
	i := slices.IndexFunc(shown, func(w hypr.Window) bool { return at == nil && w.Address == s.focus || at != nil && at.In(w.Rect()) })
	for _, layer := range s.layers {
		switch {
		case screen.SecretApp(layer.Namespace):
			return hypr.Window{}, errors.New("a prompt for a password is open, which only the user may answer")
		case !layer.Above() || layer.Namespace == glowLayer || layer.Namespace == osdLayer:
		case at != nil && at.In(layer.Rect()), at == nil && mayHoldKeyboard(layer, shown):
			return hypr.Window{}, fmt.Errorf("the desktop's own %s is in the way, and input goes only to apps", text.Line(layer.Namespace, 64))
		}
	}
	switch {
	case i < 0 && at == nil:
		return hypr.Window{}, errors.New("no window has the focus")
	case i < 0:
		return hypr.Window{}, errors.New("there is no window at that point")
	case isSecret(shown[i]):
		return hypr.Window{}, errors.New("that window may hold or ask for passwords, and only the user may touch it")
	case strings.Contains(shown[i].Class, "quickshell"):
		return hypr.Window{}, errors.New("that window is Otomo's or the shell's own, and input goes only to apps")
	}
	return shown[i], nil
}

// mayHoldKeyboard guesses at what Hyprland does not tell. A menu or a panel lies
// over the windows, where a bar or a dock has room of its own.
func mayHoldKeyboard(layer hypr.Layer, shown []hypr.Window) bool {
	passive := []string{"omarchy-bar", "omarchy-notifications", "notifications", "swayosd", "waybar", glowLayer + "-stop", "otomo-voice"}
	return !slices.Contains(passive, layer.Namespace) && layer.Width*layer.Height > 1 &&
		slices.ContainsFunc(shown, func(w hypr.Window) bool { return w.Rect().Overlaps(layer.Rect()) })
}
