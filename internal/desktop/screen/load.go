package screen

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/draw"
	_ "image/gif" // the formats that Load reads
	_ "image/jpeg"
	_ "image/png"
	"io"

	_ "golang.org/x/image/webp" // and this one
)

const (
	maxMegapixels = 64
	maxImageFile  = 256 << 20
	// ModelSide is about where models shrink a picture themselves.
	ModelSide = 1568
)

// IsImage reports whether a file that starts with these twelve or more bytes is one that [Load] reads.
func IsImage(start []byte) bool {
	head := string(start[:min(len(start), 12)])
	return len(head) == 12 && (head[:4] == "\x89PNG" || head[:3] == "\xff\xd8\xff" ||
		head[:6] == "GIF87a" || head[:6] == "GIF89a" || head[:4] == "RIFF" && head[8:] == "WEBP")
}

// Load reads a PNG, JPEG, GIF or WebP file as a model should see it: upright,
// shrunk and without its metadata. It also returns the size that the file has.
func Load(file io.ReaderAt) (*Picture, image.Point, error) {
	header, _, err := image.DecodeConfig(io.NewSectionReader(file, 0, maxImageFile))
	size := image.Pt(header.Width, header.Height)
	if err != nil {
		return nil, size, fmt.Errorf("the image is damaged: %w", err)
	}
	if pixels := size.X * size.Y; pixels < 1 || pixels > maxMegapixels<<20 {
		return nil, size, fmt.Errorf("the image is %dx%d, and the limit is %d megapixels", size.X, size.Y, maxMegapixels)
	}
	decoded, _, err := image.Decode(io.NewSectionReader(file, 0, maxImageFile))
	if err != nil {
		return nil, size, fmt.Errorf("the image is damaged: %w", err)
	}
	head := make([]byte, 64<<10)
	n, _ := file.ReadAt(head, 0) // as much as there is
	return upright(flatten(decoded, size.X, size.Y).Fit(ModelSide), orientation(head[:n])), size, nil
}

// flatten lays an image on grey, against which both black and white drawings show.
func flatten(img image.Image, width, height int) *Picture {
	p := &Picture{Width: width, Height: height, Pix: make([]byte, 0, 3*width*height)}
	row := image.NewRGBA(image.Rect(0, 0, width, 1))
	grey := bytes.Repeat([]byte{0xc0, 0xc0, 0xc0, 0xff}, width)
	for y := range height {
		copy(row.Pix, grey)
		draw.Draw(row, row.Rect, img, image.Pt(0, y), draw.Over)
		for x := 0; x < len(row.Pix); x += 4 {
			p.Pix = append(p.Pix, row.Pix[x], row.Pix[x+1], row.Pix[x+2])
		}
	}
	return p
}

// orientation returns how the camera was held, from 1 to 8 as Exif counts.
func orientation(head []byte) int {
	const tag, entrySize = 0x0112, 12
	_, tiff, _ := bytes.Cut(head, []byte("Exif\x00\x00"))
	if len(tiff) < 8 {
		return 1
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	start := int(order.Uint32(tiff[4:]))
	if start+2 > len(tiff) {
		return 1
	}
	entries := tiff[start+2:]
	for i := range min(int(order.Uint16(tiff[start:])), len(entries)/entrySize) {
		if entry := entries[i*entrySize:]; order.Uint16(entry) == tag {
			return int(order.Uint16(entry[8:]))
		}
	}
	return 1
}

// upright turns and mirrors a picture as its orientation says.
func upright(p *Picture, orientation int) *Picture {
	if orientation < 2 || orientation > 8 {
		return p
	}
	out := &Picture{Width: p.Width, Height: p.Height, Pix: make([]byte, len(p.Pix))}
	transposed := orientation >= 5
	if transposed {
		out.Width, out.Height = p.Height, p.Width
	}
	for i := range p.Width * p.Height {
		x, y := i%p.Width, i/p.Width
		if transposed {
			x, y = y, x
		}
		if orientation%4 >= 2 { // 2, 3, 6, 7
			x = out.Width - 1 - x
		}
		if (orientation-1)%4 >= 2 { // 3, 4, 7, 8
			y = out.Height - 1 - y
		}
		copy(out.Pix[3*(y*out.Width+x):], p.Pix[3*i:3*i+3])
	}
	return out
}
