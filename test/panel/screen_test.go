//go:build desktop

package panel

import (
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/image/draw"

	"otomo/internal/testenv"
)

// Where the panel's corner is, and how much small text is enlarged to be read.
const (
	panelX, panelY = 775, 31
	zoom           = 3
)

// shoot returns a picture of an area, whose bounds are its place on the screen.
func (d *desktop) shoot(area image.Rectangle) *image.RGBA {
	path := d.t.TempDir() + "/shot.png"
	d.control("shot", path, fmt.Sprintf("%d,%d %dx%d", area.Min.X, area.Min.Y, area.Dx(), area.Dy()))
	file, err := os.Open(path)
	testenv.Must(d.t, err)
	defer file.Close()
	shot, err := png.Decode(file)
	testenv.Must(d.t, err)
	placed := shot.(*image.RGBA)
	placed.Rect = area
	return placed
}

// panel returns a picture of the panel, cut out by its border. With none open it is of that corner.
func (d *desktop) panel() image.Image {
	area := image.Rect(panelX, panelY, panelX+500, panelY+700)
	shot := d.shoot(area)
	for area.Dy() > 200 && shot.At(panelX+250, area.Max.Y-1) == shot.At(panelX+250, shot.Rect.Max.Y-1) {
		area.Max.Y--
	}
	return shot.SubImage(area)
}

// inked returns a picture as large black letters on white, whatever the theme, in PGM.
func inked(shot image.Image) string {
	large := image.NewGray(image.Rectangle{Max: shot.Bounds().Size().Mul(zoom)})
	draw.CatmullRom.Scale(large, large.Rect, shot, shot.Bounds(), draw.Src, nil)
	paper := int(color.GrayModel.Convert(shot.At(shot.Bounds().Min.X+6, shot.Bounds().Min.Y+6)).(color.Gray).Y)
	for i, shade := range large.Pix {
		ink := max(int(shade)-paper, paper-int(shade))
		large.Pix[i] = byte(255 - min(max(5*(ink-28), 0), 255))
	}
	eraseRules(large)
	return fmt.Sprintf("P5 %d %d 255\n%s", large.Rect.Dx(), large.Rect.Dy(), large.Pix)
}

// eraseRules whitens every stroke that is longer than a letter: Tesseract takes boxed words for a picture.
func eraseRules(page *image.Gray) {
	const widest, tallest = 40 * zoom, 18 * zoom // bold letters run together
	before, width, height := slices.Clone(page.Pix), page.Rect.Dx(), page.Rect.Dy()
	scan := func(start, step, length, longest int) {
		for i, run := 0, 0; i <= length; i++ {
			if i < length && before[start+i*step] < 200 {
				run++
				continue
			}
			for back := 1; run > longest && back <= run; back++ {
				page.Pix[start+(i-back)*step] = 255
			}
			run = 0
		}
	}
	for y := range height {
		scan(y*width, 1, width, widest)
	}
	for x := range width {
		scan(x, width, height, tallest)
	}
}

// see waits for words to show in the panel, and returns where their first showing starts.
func (d *desktop) see(phrase string) (x, y int) {
	d.t.Helper()
	return d.seeIn(d.panel, phrase)
}

func (d *desktop) seeIn(picture func() image.Image, phrase string) (x, y int) {
	d.t.Helper()
	d.eventually("the screen shows "+phrase, func() (found bool) {
		x, y, found = d.findIn(picture, phrase)
		return found
	})
	return x, y
}

// find looks for words in the panel, once.
func (d *desktop) find(phrase string) (x, y int, found bool) { return d.findIn(d.panel, phrase) }

func (d *desktop) findIn(picture func() image.Image, phrase string) (x, y int, found bool) {
	d.t.Helper()
	const left, top, text = 6, 7, 11 // the columns of Tesseract's table
	want, shot := strings.Fields(strings.ToLower(phrase)), picture()
	ocr := d.command("test/desktop/test-desktop", "ocr", "--psm", "11", "tsv")
	ocr.Stdin = strings.NewReader(inked(shot))
	table, err := ocr.Output()
	testenv.Must(d.t, err)
	var words [][]string
	for line := range strings.Lines(strings.ToLower(string(table))) {
		if columns := strings.Fields(line); len(columns) > text {
			words = append(words, columns)
		}
	}
	for i := range len(words) - len(want) + 1 {
		n := 0
		for n < len(want) && strings.Contains(words[i+n][text], want[n]) {
			n++
		}
		if n == len(want) {
			x, _ = strconv.Atoi(words[i][left])
			y, _ = strconv.Atoi(words[i][top])
			return shot.Bounds().Min.X + x/zoom + 6, shot.Bounds().Min.Y + y/zoom + 4, true
		}
	}
	return 0, 0, false
}

func (d *desktop) click(phrase string) {
	d.t.Helper()
	d.clickAt(d.see(phrase))
}

// approve clicks one of a card's yeses until it has woken, and taken the click.
func (d *desktop) approve(yes string) {
	d.t.Helper()
	d.eventually("the card takes "+yes, func() bool {
		if x, y, found := d.find(yes); found {
			d.clickAt(x, y)
		}
		return d.status().Waiting == 0
	})
}
