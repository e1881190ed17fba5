package screen

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"hash/adler32"
	"hash/crc32"
	"slices"
)

// bandRows is how many rows are compressed as one piece.
const bandRows = 64

// PNG encodes the picture. image/png tries five filters on each row, on one
// core, and takes several times as long for a file that is little smaller.
func (p *Picture) PNG() []byte {
	stride := 1 + 3*p.Width
	filtered := make([]byte, stride*p.Height)
	bands := make([][]byte, (p.Height+bandRows-1)/bandRows)
	inParallel(len(bands), func(from, to int) {
		writers := compressors{}
		for i := from; i < to; i++ {
			top, bottom := i*bandRows, min((i+1)*bandRows, p.Height)
			for y := top; y < bottom; y++ {
				p.filter(y, filtered[y*stride:(y+1)*stride])
			}
			bands[i] = writers.compress(filtered[top*stride : bottom*stride])
		}
	})
	const rgb = 2
	header := binary.BigEndian.AppendUint32(nil, uint32(p.Width))
	header = append(binary.BigEndian.AppendUint32(header, uint32(p.Height)), 8, rgb, 0, 0, 0)
	zlibHeader, lastBlock := []byte{0x78, 0x01}, []byte{1, 0, 0, 0xff, 0xff}
	data := slices.Concat([][]byte{zlibHeader}, bands, [][]byte{binary.BigEndian.AppendUint32(lastBlock, adler32.Checksum(filtered))})

	file := appendChunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", header)
	return appendChunk(appendChunk(file, "IDAT", data...), "IEND")
}

// filter writes a row as its difference from the one above.
func (p *Picture) filter(y int, out []byte) {
	row := p.row(y)
	if y == 0 {
		copy(out[1:], row)
		return
	}
	const up = 2
	out[0] = up
	above, out := p.row(y - 1)[:len(row)], out[1:][:len(row)]
	for i, value := range row {
		out[i] = value - above[i]
	}
}

// compressors holds a writer for each level, because they are costly to make.
type compressors map[int]*flate.Writer

// compress returns deflate blocks that others may follow.
func (c compressors) compress(band []byte) []byte {
	// In a photograph, the search for repeats takes long and finds none.
	level := flate.HuffmanOnly
	if bytes.Count(band, []byte{0}) > len(band)/2 {
		level = flate.BestSpeed
	}
	if c[level] == nil {
		c[level], _ = flate.NewWriter(nil, level) // the level is valid
	}
	var out bytes.Buffer
	c[level].Reset(&out)
	_, _ = c[level].Write(band) // a Buffer takes everything
	_ = c[level].Flush()
	return out.Bytes()
}

func appendChunk(file []byte, kind string, parts ...[]byte) []byte {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	file = binary.BigEndian.AppendUint32(slices.Grow(file, size+32), uint32(size))
	start := len(file)
	file = append(file, kind...)
	for _, part := range parts {
		file = append(file, part...)
	}
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
