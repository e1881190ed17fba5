package clip

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"log/slog"
	"math"
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/desktop/screen"
	"otomo/internal/sys/text"
	"otomo/internal/tools/capture"
)

const (
	// maxText is in characters, for a clip's text and for its element.
	maxText = 12_000
	// reach is how far above and below a click its paragraph is looked for.
	reach = 400
)

var errBlocked = errors.New("that window may show passwords, and is never captured")

// A subject is the part of the desktop that a gesture meant.
type subject struct {
	area image.Rectangle
	// name is for the user, and source for the model.
	name, source string
	// click is nil if all of the text is wanted.
	click *image.Point
}

// place returns where a box of a frame is on the screen, kept within the frame.
func place(b api.Box, frame image.Rectangle) image.Rectangle {
	along := func(fraction float64, length int) int {
		return int(math.Round(min(max(fraction, 0), 1) * float64(length)))
	}
	w, h := frame.Dx(), frame.Dy()
	return image.Rect(along(b.X, w), along(b.Y, h), along(b.X+b.Width, w), along(b.Y+b.Height, h)).Add(frame.Min)
}

// boxIn is the inverse of [place].
func boxIn(area, frame image.Rectangle) api.Box {
	r, w, h := area.Intersect(frame).Sub(frame.Min), float64(frame.Dx()), float64(frame.Dy())
	return api.Box{X: float64(r.Min.X) / w, Y: float64(r.Min.Y) / h, Width: float64(r.Dx()) / w, Height: float64(r.Dy()) / h}
}

func appName(w capture.Pane) string {
	name := w.App
	// An id such as org.gnome.Nautilus ends in the name; a web app's holds its site.
	if strings.Count(name, ".") > 1 && !strings.Contains(name, "_") {
		name = name[strings.LastIndex(name, ".")+1:]
	}
	return text.Line(cmp.Or(name, "Window"), 40)
}

func targets(view capture.View) map[string][]api.Target {
	all := map[string][]api.Target{}
	for name, monitor := range view.Monitors {
		all[name] = []api.Target{}
		for _, w := range view.Windows {
			if w.Area.Overlaps(monitor) {
				all[name] = append(all[name], api.Target{Box: boxIn(w.Area, monitor), App: appName(w), Blocked: w.Secret})
			}
		}
	}
	return all
}

func resolve(view capture.View, g api.Gesture) (subject, error) {
	monitor, ok := view.Monitors[g.Monitor]
	if !ok {
		return subject{}, fmt.Errorf("the monitor %q is gone", text.Line(g.Monitor, 40))
	}
	area := place(g.Box, monitor)
	var meant func(capture.Pane) bool
	var click *image.Point
	switch g.Kind {
	case api.Dragged:
		if area.Empty() {
			return subject{}, errors.New("that region is empty")
		}
		return subject{area: area, name: "Region", source: "a region of the screen"}, nil
	case api.Clicked:
		click = &image.Point{min(area.Min.X, monitor.Max.X-1), min(area.Min.Y, monitor.Max.Y-1)}
		meant = func(w capture.Pane) bool { return click.In(w.Area) }
	case api.Chose:
		meant = func(w capture.Pane) bool { return w.Area.Intersect(monitor) == area }
	default:
		return subject{}, fmt.Errorf("%q is no gesture", g.Kind)
	}
	i := slices.IndexFunc(view.Windows, meant)
	switch {
	case i < 0 && (click != nil || area == monitor):
		return subject{area: monitor, name: "Screen", source: "the screen", click: click}, nil
	case i < 0:
		return subject{}, errors.New("that window has moved or closed")
	case view.Windows[i].Secret:
		return subject{}, errBlocked
	}
	w := view.Windows[i]
	s := subject{area: w.Area, name: appName(w), source: "a window of " + appName(w), click: click}
	if w.Title != "" && !strings.EqualFold(w.Title, s.name) {
		s.name += ": " + text.Line(w.Title, 60)
	}
	return s, nil
}

// read returns the subject's text. Where OCR fails there is none, and the picture remains.
func (s subject) read(ctx context.Context, display *screen.Screen, picture *screen.Picture, languages string) (found string) {
	var err error
	if s.click == nil {
		found, err = display.Read(ctx, picture, languages)
	} else {
		var words []screen.Word
		band := image.Rect(s.area.Min.X, s.click.Y-reach, s.area.Max.X, s.click.Y+reach)
		words, err = display.Words(ctx, picture.Crop(band), languages)
		found = paragraphAt(words, *s.click)
	}
	if err != nil {
		slog.Debug("a clip has no text", "error", err)
		return ""
	}
	return text.Cut(found, maxText)
}
