package screen

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"time"

	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

// CheckLanguages refuses what is not a list of Tesseract's languages, such as "eng+deu".
func CheckLanguages(languages string) error {
	for name := range strings.SplitSeq(languages, "+") {
		name = strings.TrimPrefix(name, "script/")
		if name == "" || len(name) > 32 || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz_") != "" {
			return errors.New(`lang must be Tesseract's codes joined by "+", such as "eng+deu"`)
		}
	}
	return nil
}

// Read returns the text in a picture.
func (s *Screen) Read(ctx context.Context, p *Picture, languages string) (string, error) {
	out, err := s.tesseract(ctx, legible(p), "-l", languages, "--psm", "6")
	return strings.TrimSpace(out), err
}

// A Word is a word on the screen.
type Word struct {
	Text string
	// Box is in screen coordinates.
	Box image.Rectangle
}

// Words returns the words in a picture, wherever they stand and in no set order.
func (s *Screen) Words(ctx context.Context, p *Picture, languages string) ([]Word, error) {
	grey := legible(p)
	lighten(grey)
	table, err := s.tesseract(ctx, grey, "-l", languages, "--psm", "11", "-c", "tessedit_create_tsv=1")
	onScreen := func(x, y int) image.Point {
		return p.Area.Min.Add(image.Pt(x*p.Area.Dx()/grey.Rect.Dx(), y*p.Area.Dy()/grey.Rect.Dy()))
	}
	var words []Word
	for row := range strings.Lines(table) {
		var place, x, y, width, height int
		var confidence float64
		var word string
		// Only the rows of words have all twelve columns.
		_, err := fmt.Sscan(row, &place, &place, &place, &place, &place, &place, &x, &y, &width, &height, &confidence, &word)
		if err == nil {
			words = append(words, Word{word, image.Rectangle{Min: onScreen(x, y), Max: onScreen(x+width, y+height)}})
		}
	}
	return words, err
}

func legible(p *Picture) *image.Gray {
	grey := image.NewGray(image.Rect(0, 0, p.Width, p.Height))
	for i := range grey.Pix {
		grey.Pix[i] = byte((77*int(p.Pix[3*i]) + 150*int(p.Pix[3*i+1]) + 29*int(p.Pix[3*i+2])) >> 8)
	}
	if p.Scale() >= 1.5 {
		return grey
	}
	// Tesseract misreads letters as small as an unscaled monitor draws them.
	return doubled(grey)
}

// doubled scales bilinearly. x/image/draw does the same with 64 bytes of scratch
// for each pixel, which is half a gigabyte for a 4K monitor.
func doubled(grey *image.Gray) *image.Gray {
	w, h := grey.Rect.Dx(), grey.Rect.Dy()
	large := image.NewGray(image.Rect(0, 0, 2*w, 2*h))
	// A new pixel is three parts the old one that it lies in, and one part its nearer neighbour.
	neighbour := func(i, n int) int { return min(max(i/2+2*(i%2)-1, 0), n-1) }
	mixed := make([]int, w)
	for y := range 2 * h {
		near, far := grey.Pix[y/2*w:], grey.Pix[neighbour(y, h)*w:]
		for x := range mixed {
			mixed[x] = 3*int(near[x]) + int(far[x])
		}
		for x := range 2 * w {
			large.Pix[y*2*w+x] = byte((3*mixed[x/2] + mixed[neighbour(x, w)] + 8) / 16)
		}
	}
	return large
}

// lighten inverts a dark picture: in its search for words, Tesseract misses light ones inside a frame.
func lighten(grey *image.Gray) {
	sum := 0
	for _, shade := range grey.Pix {
		sum += int(shade)
	}
	if sum < 128*len(grey.Pix) {
		for i, shade := range grey.Pix {
			grey.Pix[i] = ^shade
		}
	}
}

func (s *Screen) tesseract(ctx context.Context, grey *image.Gray, args ...string) (string, error) {
	out, err := s.runner.Output(ctx, proc.Cmd{
		Argv:      append([]string{"tesseract", "stdin", "stdout", "--dpi", "192"}, args...),
		Env:       []string{"OMP_THREAD_LIMIT=1"}, // its threads cost more than they save
		Stdin:     append(fmt.Appendf(nil, "P5\n%d %d\n255\n", grey.Rect.Dx(), grey.Rect.Dy()), grey.Pix...),
		Timeout:   90 * time.Second,
		MaxOutput: 4 << 20,
	})
	return text.Clean(string(out)), err
}
