// Package screen takes pictures of the screen, reads the text in them, and
// holds the clipboard.
package screen

import (
	"context"
	"fmt"
	"image"
	"strings"
	"time"

	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

// maxCapture bounds grim's output. Three 8K monitors side by side fit.
const maxCapture = 320 << 20

// A Screen is the user's display, through grim, Tesseract and wl-clipboard.
type Screen struct {
	runner *proc.Runner
}

// New returns the screen of a runner's environment.
func New(runner *proc.Runner) *Screen { return &Screen{runner: runner} }

// Grab takes a picture of an area in screen coordinates, at the full resolution
// of its monitor. It hides nothing.
func (s *Screen) Grab(ctx context.Context, area image.Rectangle) (*Picture, error) {
	// grim's own PNG encoder takes twenty times as long.
	ppm, err := s.runner.Output(ctx, proc.Cmd{
		Argv:      []string{"grim", "-t", "ppm", "-g", Geometry(area), "-"},
		Timeout:   15 * time.Second,
		MaxOutput: maxCapture,
	})
	if err != nil {
		return nil, err
	}
	return decodePPM(ppm, area)
}

// Geometry writes an area as grim and slurp do: "0,0 800x600".
func Geometry(r image.Rectangle) string {
	return fmt.Sprintf("%d,%d %dx%d", r.Min.X, r.Min.Y, r.Dx(), r.Dy())
}

// ParseGeometry is the inverse of [Geometry].
func ParseGeometry(s string) (image.Rectangle, error) {
	const far = 1 << 20
	var x, y, w, h int
	_, err := fmt.Sscanf(strings.TrimSpace(s)+"$", "%d,%d %dx%d$", &x, &y, &w, &h)
	if err != nil || w <= 0 || h <= 0 || max(x, y, w, h) > far || min(x, y) < -far {
		return image.Rectangle{}, fmt.Errorf(`a region is written "X,Y WIDTHxHEIGHT", such as "0,0 800x600", not %q`, text.Cut(s, 60))
	}
	return image.Rect(x, y, x+w, y+h), nil
}
