package screen

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"math"
	"runtime"
	"sync"
)

// A Picture is the pixels of an area of the screen.
type Picture struct {
	// Area is in screen coordinates.
	Area          image.Rectangle
	Width, Height int
	// Pix holds red, green and blue for each pixel, row after row.
	Pix []byte
}

func decodePPM(ppm []byte, area image.Rectangle) (*Picture, error) {
	const largest = 1 << 16
	p, r := &Picture{Area: area}, bytes.NewReader(ppm)
	_, err := fmt.Fscanf(r, "P6\n%d %d\n255\n", &p.Width, &p.Height)
	if err != nil || min(p.Width, p.Height) < 1 || max(p.Width, p.Height) > largest || r.Len() != 3*p.Width*p.Height {
		return nil, errors.New("grim did not return a whole picture")
	}
	p.Pix = ppm[len(ppm)-r.Len():]
	return p, nil
}

// Scale is the number of the picture's pixels in one unit of screen coordinates.
func (p *Picture) Scale() float64 {
	// The longer side was rounded least.
	return float64(max(p.Width, p.Height)) / float64(max(p.Area.Dx(), p.Area.Dy()))
}

func (p *Picture) row(y int) []byte { return p.Pix[3*p.Width*y : 3*p.Width*(y+1)] }

// Crop returns the part of the picture in an area in screen coordinates, or nil if there is none.
func (p *Picture) Crop(area image.Rectangle) *Picture {
	area = area.Intersect(p.Area)
	r := p.touching(area)
	if r.Empty() {
		return nil
	}
	part := &Picture{Area: area, Width: r.Dx(), Height: r.Dy(), Pix: make([]byte, 0, 3*r.Dx()*r.Dy())}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		part.Pix = append(part.Pix, p.row(y)[3*r.Min.X:3*r.Max.X]...)
	}
	return part
}

// touching returns the pixels that touch an area in screen coordinates.
func (p *Picture) touching(area image.Rectangle) image.Rectangle {
	r := area.Intersect(p.Area)
	if r.Empty() {
		return image.Rectangle{}
	}
	r = r.Sub(p.Area.Min)
	w, h := p.Area.Dx(), p.Area.Dy()
	return image.Rect(r.Min.X*p.Width/w, r.Min.Y*p.Height/h, (r.Max.X*p.Width+w-1)/w, (r.Max.Y*p.Height+h-1)/h)
}

// BlackOut erases every pixel that touches an area in screen coordinates.
func (p *Picture) BlackOut(area image.Rectangle) {
	r := p.touching(area)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		clear(p.row(y)[3*r.Min.X : 3*r.Max.X])
	}
}

// Fit returns the picture, shrunk if need be so that no side is longer than
// side. Each new pixel is the average of the area that it stands for.
func (p *Picture) Fit(side int) *Picture {
	factor := float64(side) / float64(max(p.Width, p.Height))
	if factor >= 1 {
		return p
	}
	shrink := func(n int) int { return max(1, int(math.Round(float64(n)*factor))) }
	small := &Picture{Area: p.Area, Width: shrink(p.Width), Height: shrink(p.Height)}
	small.Pix = make([]byte, 3*small.Width*small.Height)
	columns, rows := shares(p.Width, small.Width), shares(p.Height, small.Height)
	inParallel(small.Height, func(from, to int) {
		sums := make([]uint32, 3*p.Width)
		for y := from; y < to; y++ {
			clear(sums)
			for i, weight := range rows[y].weights {
				row := p.row(rows[y].first + i)
				sums := sums[:len(row)]
				for x, value := range row {
					sums[x] += weight * uint32(value)
				}
			}
			out := small.row(y)
			for x, column := range columns {
				const half = whole * whole / 2
				r, g, b := uint32(half), uint32(half), uint32(half)
				for i, weight := range column.weights {
					sum := (*[3]uint32)(sums[3*(column.first+i):])
					r, g, b = r+weight*sum[0], g+weight*sum[1], b+weight*sum[2]
				}
				*(*[3]byte)(out[3*x:]) = [3]byte{byte(r / (whole * whole)), byte(g / (whole * whole)), byte(b / (whole * whole))}
			}
		}
	})
	return small
}

// whole is what the weights of a share add up to.
const whole = 1 << 12

// A share is the run of old pixels that make up a new one.
type share struct {
	first   int
	weights []uint32
}

func shares(old, fewer int) []share {
	all := make([]share, fewer)
	for i := range all {
		// In units of which an old pixel has fewer, and a new one old.
		start, end := i*old, (i+1)*old
		all[i].first = start / fewer
		given := 0
		for j := all[i].first; j*fewer < end; j++ {
			upTo := (min((j+1)*fewer, end) - start) * whole / old
			all[i].weights, given = append(all[i].weights, uint32(upTo-given)), upTo
		}
	}
	return all
}

// inParallel divides 0 to n among the processors.
func inParallel(n int, work func(from, to int)) {
	workers := min(runtime.GOMAXPROCS(0), 8, n)
	var all sync.WaitGroup
	for i := range workers {
		all.Go(func() { work(i*n/workers, (i+1)*n/workers) })
	}
	all.Wait()
}
