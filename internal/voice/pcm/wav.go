package pcm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// The encodings of a WAV file.
const (
	integers   = 1
	floats     = 3
	extensible = 0xfffe
)

// A format is the start of a WAV file's "fmt " chunk.
type format struct {
	Encoding, Channels uint16
	Rate, BytesASecond uint32
	BlockSize, Bits    uint16
}

// EncodeWAV returns a WAV file of mono 16-bit samples.
func EncodeWAV(samples []int16, rate int) []byte {
	size := 2 * len(samples)
	le := binary.LittleEndian
	file := le.AppendUint32(append(make([]byte, 0, 44+size), "RIFF"...), uint32(36+size))
	file = le.AppendUint32(append(file, "WAVEfmt "...), 16)
	file, _ = binary.Append(file, le, format{integers, 1, uint32(rate), uint32(2 * rate), 2, 16}) // of fixed size
	return Encode(le.AppendUint32(append(file, "data"...), uint32(size)), samples)
}

// DecodeWAV reads a WAV file of 8- to 32-bit integers or of floats, at 4 to 384 kHz,
// and mixes its channels into one. A file that was streamed, and so overstates its
// length or states none, is read to its end.
func DecodeWAV(file []byte) (samples []int16, rate int, err error) {
	if len(file) < 12 || string(file[:4]) != "RIFF" && string(file[:4]) != "RF64" || string(file[8:12]) != "WAVE" {
		return nil, 0, errors.New("not a WAV file")
	}
	var f format
	// RF64 states the length of its sound in a chunk of its own.
	longest := uint64(math.MaxUint64)
	for rest := file[12:]; len(rest) >= 8; {
		name, size := string(rest[:4]), min(int(binary.LittleEndian.Uint32(rest[4:])), len(rest)-8)
		body := rest[8 : 8+size]
		switch name {
		case "fmt ":
			if err := binary.Read(bytes.NewReader(body), binary.LittleEndian, &f); err != nil {
				return nil, 0, errors.New("the WAV file's header is cut short")
			}
			if f.Encoding == extensible && size >= 26 {
				f.Encoding = binary.LittleEndian.Uint16(body[24:])
			}
		case "ds64":
			if size >= 16 {
				longest = binary.LittleEndian.Uint64(body[8:])
			}
		case "data":
			if finished := int(binary.LittleEndian.Uint32(file[4:])) == len(file)-8; size == 0 && !finished {
				body = rest[8:]
			}
			samples, err = f.mix(body[:min(uint64(len(body)), longest)])
			return samples, int(f.Rate), err
		}
		rest = rest[min(8+size+size%2, len(rest)):]
	}
	return nil, 0, errors.New("the WAV file holds no sound")
}

func (f format) mix(data []byte) ([]int16, error) {
	read := f.reader()
	switch {
	case f.Channels == 0:
		return nil, errors.New("the WAV file does not say how its sound is stored")
	case read == nil:
		return nil, fmt.Errorf("the WAV file has encoding %d with %d bits; convert it to plain PCM", f.Encoding, f.Bits)
	case f.Rate < 4000 || f.Rate > 384_000:
		return nil, fmt.Errorf("the WAV file's rate of %d Hz is not from 4,000 to 384,000", f.Rate)
	}
	if f.Channels == 1 && f.Bits == 16 {
		return Decode(data), nil
	}
	width, channels := int(f.Bits)/8, int(f.Channels)
	samples := make([]int16, len(data)/(width*channels))
	for i := range samples {
		var sum float64
		for c := range channels {
			sum += read(data[(i*channels+c)*width:])
		}
		samples[i] = Clip(sum / float64(channels))
	}
	return samples, nil
}

// reader returns what reads one sample on the 16-bit scale, or nil.
func (f format) reader() func([]byte) float64 {
	le := binary.LittleEndian
	switch [2]uint16{f.Encoding, f.Bits} {
	case [2]uint16{integers, 8}:
		return func(b []byte) float64 { return (float64(b[0]) - 128) * 256 }
	case [2]uint16{integers, 16}:
		return func(b []byte) float64 { return float64(int16(le.Uint16(b))) }
	case [2]uint16{integers, 24}:
		return func(b []byte) float64 { return float64(int16(le.Uint16(b[1:]))) + float64(b[0])/256 }
	case [2]uint16{integers, 32}:
		return func(b []byte) float64 { return float64(int32(le.Uint32(b))) / 65536 }
	case [2]uint16{floats, 32}:
		return func(b []byte) float64 { return float64(math.Float32frombits(le.Uint32(b))) * 32768 }
	case [2]uint16{floats, 64}:
		return func(b []byte) float64 { return math.Float64frombits(le.Uint64(b)) * 32768 }
	}
	return nil
}
