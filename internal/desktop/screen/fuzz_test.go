package screen

import (
	"image"
	"testing"
)

func FuzzPicture(f *testing.F) {
	f.Add([]byte("P6\n2 1\n255\nabcdef"), []byte("Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00"))
	f.Fuzz(func(t *testing.T, ppm, exif []byte) {
		turn := orientation(exif)
		if p, err := decodePPM(ppm, image.Rect(0, 0, 4, 4)); err == nil {
			if p = upright(p.Fit(3), turn); len(p.Pix) != 3*p.Width*p.Height || max(p.Width, p.Height) > 3 {
				t.Errorf("%dx%d in %d bytes", p.Width, p.Height, len(p.Pix))
			}
		}
	})
}

func FuzzGeometry(f *testing.F) {
	f.Add(" -1920,0 800x600")
	f.Fuzz(func(t *testing.T, s string) {
		if r, err := ParseGeometry(s); err == nil {
			if again, err := ParseGeometry(Geometry(r)); r.Empty() || again != r {
				t.Errorf("%v is read back as %v, %v", r, again, err)
			}
		}
	})
}
