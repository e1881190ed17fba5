//go:build desktop

package panel

import (
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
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

// panel returns a picture of the panel, cut out by its border. With none open it is of that corner.
func (d *desktop) panel() image.Image {
	path := d.t.TempDir() + "/shot.png"
	d.control("shot", path, fmt.Sprintf("%d,%d 500x700", panelX, panelY))
	file, err := os.Open(path)
	testenv.Must(d.t, err)
	defer file.Close()
	shot, err := png.Decode(file)
	testenv.Must(d.t, err)
	height := shot.Bounds().Dy()
	for height > 200 && shot.At(250, height-1) == shot.At(250, shot.Bounds().Dy()-1) {
		height--
	}
	return shot.(*image.RGBA).SubImage(image.Rect(0, 0, 500, height))
}

// inked returns a picture as large black letters on white, whatever the theme, in PGM.
func inked(shot image.Image) string {
	large := image.NewGray(image.Rectangle{Max: shot.Bounds().Max.Mul(zoom)})
	draw.CatmullRom.Scale(large, large.Rect, shot, shot.Bounds(), draw.Src, nil)
	paper := int(color.GrayModel.Convert(shot.At(6, 6)).(color.Gray).Y)
	for i, shade := range large.Pix {
		ink := max(int(shade)-paper, paper-int(shade))
		large.Pix[i] = byte(255 - min(max(5*(ink-28), 0), 255))
	}
	return fmt.Sprintf("P5 %d %d 255\n%s", large.Rect.Dx(), large.Rect.Dy(), large.Pix)
}

// find returns where the first showing of some words in the panel starts.
func (d *desktop) find(phrase string) (x, y int, found bool) {
	d.t.Helper()
	const left, top, text = 6, 7, 11 // the columns of Tesseract's table
	want := strings.Fields(strings.ToLower(phrase))
	ocr := d.command("test/desktop/test-desktop", "ocr", "--psm", "11", "tsv")
	ocr.Stdin = strings.NewReader(inked(d.panel()))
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
			return panelX + x/zoom + 6, panelY + y/zoom + 4, true
		}
	}
	return 0, 0, false
}

// see is find, for words that may take a while to show.
func (d *desktop) see(phrase string) (x, y int) {
	d.t.Helper()
	d.eventually("the screen shows "+phrase, func() (found bool) {
		x, y, found = d.find(phrase)
		return found
	})
	return x, y
}

func (d *desktop) click(phrase string) {
	d.t.Helper()
	d.clickAt(d.see(phrase))
}
