package screen

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"otomo/internal/testenv"
)

func blank(w, h int, value byte) *Picture {
	return &Picture{Area: image.Rect(0, 0, w, h), Width: w, Height: h, Pix: bytes.Repeat([]byte{value}, 3*w*h)}
}

// photo is gradients under grain, which leaves deflate no repeats.
func photo(w, h int) *Picture {
	p, random := blank(w, h, 0), rand.New(rand.NewPCG(1, 2))
	for i := range p.Pix {
		p.Pix[i] = byte(i%(3*w)/30 + i/(3*w)/8 + random.IntN(12))
	}
	return p
}

// page is lines of 14-pixel text.
func page(t testing.TB, w, h int) *Picture {
	t.Helper()
	regular, err := opentype.Parse(goregular.TTF)
	testenv.Must(t, err)
	face, err := opentype.NewFace(regular, &opentype.FaceOptions{Size: 14, DPI: 72})
	testenv.Must(t, err)
	grey, p := image.NewGray(image.Rect(0, 0, w, h)), blank(w, h, 0)
	for y := 20; y < h; y += 22 {
		d := font.Drawer{Dst: grey, Src: image.White, Face: face, Dot: fixed.P(10, y)}
		d.DrawString(fmt.Sprint("The quick brown fox jumps over line ", y))
	}
	for i := range p.Pix {
		p.Pix[i] = grey.Pix[i/3]
	}
	return p
}

func TestPNGKeepsEveryPixel(t *testing.T) {
	mixed := photo(97, 200)
	mixed.BlackOut(image.Rect(0, 60, 97, 135))
	for _, p := range []*Picture{blank(1, 1, 9), photo(3, 64), photo(301, 65), page(t, 300, 129), mixed} {
		decoded, err := png.Decode(bytes.NewReader(p.PNG()))
		testenv.Must(t, err)
		for i := range p.Width * p.Height {
			if want := (color.RGBA{p.Pix[3*i], p.Pix[3*i+1], p.Pix[3*i+2], 255}); decoded.At(i%p.Width, i/p.Width) != want {
				t.Fatalf("pixel %d of %v differs", i, p.Area)
			}
		}
	}
}

func TestFitAverages(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		side := 1 + random.IntN(60)
		p := blank(1+random.IntN(90), 1+random.IntN(90), 255).Fit(side)
		if max(p.Width, p.Height) > side || !bytes.Equal(p.Pix, blank(p.Width, p.Height, 255).Pix) {
			t.Fatalf("white %v in %d became %dx%d: %v", p.Area, side, p.Width, p.Height, p.Pix)
		}
	}
	p := blank(3, 1, 0)
	copy(p.Pix, []byte{90, 0, 0, 0, 90, 0, 0, 0, 90})
	if got := p.Fit(2).Pix; !bytes.Equal(got, []byte{60, 30, 0, 0, 30, 60}) {
		t.Errorf("got %v", got)
	}
}

func TestBlackOutRoundsOutwards(t *testing.T) {
	p := blank(6, 1, 1)
	p.Area = image.Rect(-4, 7, 0, 8)
	p.BlackOut(image.Rect(-3, 0, -1, 100))
	if want := "\x01\x01\x01" + strings.Repeat("\x00", 12) + "\x01\x01\x01"; string(p.Pix) != want {
		t.Errorf("got %v", p.Pix)
	}
}

func TestOnlyAWholePPMIsTaken(t *testing.T) {
	for ppm, valid := range map[string]bool{
		"P6\n1 1\n255\nabc": true, "P6\n1 1\n255\n\n \t": true, "P6\n1 1\n255\n\r\n\n": true,
		"P6\n1 1\n255\nab": false, "P6\n0 0\n255\n": false, "P6\n-1 -1\n255\nabc": false, "\x89PNG": false, "": false,
	} {
		if p, err := decodePPM([]byte(ppm), image.Rect(0, 0, 1, 1)); (err == nil) != valid || valid && !strings.HasSuffix(ppm, string(p.Pix)) {
			t.Errorf("%q: %v", ppm, err)
		}
	}
}

func TestSecretWindows(t *testing.T) {
	for class, want := range map[string]bool{
		"1Password": true, "Bitwarden": true, "org.keepassxc.KeePassXC": true, "Proton Pass": true, "org.gnome.World.Secrets": true,
		"chrome-nngceckbapebfimnlniiiahkandclblb-Default": true, "chrome-pass.proton.me__-Default": true, "gcr-prompter": true, "omarchy-polkit": true,
		"chromium": false, "foot": false, "mongodb-compass": false, "omarchy-bar": false, "omarchy-keyboard-panel": false, "": false,
	} {
		if SecretApp(class) != want {
			t.Errorf("class %q: want %t", class, want)
		}
	}
	for title, want := range map[string]bool{
		"Password Manager - Chromium": true, "Passwörter — Firefox": true, "Enter passphrase": true, "Пароли": true,
		"All tests pass": false, "Passport renewal": false,
	} {
		if SecretTitle(title) != want {
			t.Errorf("title %q: want %t", title, want)
		}
	}
}

func TestTesseractReadsSmallLightText(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Link("tesseract")
	got, err := New(bin.Runner()).Read(t.Context(), page(t, 320, 30), "eng")
	if err != nil || got != "The quick brown fox jumps over line 20" {
		t.Errorf("got %q, %v", got, err)
	}
}

func BenchmarkEncode(b *testing.B) {
	for _, bench := range []struct {
		name string
		p    *Picture
	}{{"text", page(b, 1280, 800)}, {"photo", photo(1280, 800)}, {"photo in 4K", photo(3840, 2160)}} {
		b.Run(bench.name, func(b *testing.B) {
			var size int
			for b.Loop() {
				size = len(bench.p.Fit(1568).PNG())
			}
			b.ReportMetric(float64(size)/1024, "KiB")
		})
	}
}

func TestDoublingIsBilinear(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {1, 5}, {37, 20}} {
		grey := &image.Gray{Pix: photo(size.X, size.Y).Pix[:size.X*size.Y], Stride: size.X, Rect: image.Rectangle{Max: size}}
		want := image.NewGray(image.Rectangle{Max: size.Mul(2)})
		draw.BiLinear.Scale(want, want.Rect, grey, grey.Rect, draw.Src, nil)
		for i, got := range doubled(grey).Pix {
			if off := int(got) - int(want.Pix[i]); off < -1 || off > 1 {
				t.Fatalf("%v: pixel %d is %d, not %d", size, i, got, want.Pix[i])
			}
		}
	}
}
