// Package pcm holds sound as Voice passes it around: mono, signed 16-bit samples,
// at [Rate] unless a function says otherwise.
package pcm

import (
	"encoding/binary"
	"math"
	"time"
)

const (
	// Rate is in samples a second.
	Rate = 24000
	// FrameTime is the unit in which sound is recorded and played.
	FrameTime = 20 * time.Millisecond
	// Frame is the samples in that time.
	Frame = Rate / 50
)

// Duration is how long n samples last.
func Duration(n int) time.Duration { return time.Duration(n) * time.Second / Rate }

// Count is how many samples last d.
func Count(d time.Duration) int { return int(d * Rate / time.Second) }

// Encode appends samples to dst, low byte first.
func Encode(dst []byte, samples []int16) []byte {
	for _, s := range samples {
		dst = binary.LittleEndian.AppendUint16(dst, uint16(s))
	}
	return dst
}

// Decode undoes [Encode]. It ignores an odd last byte.
func Decode(data []byte) []int16 {
	samples := make([]int16, len(data)/2)
	for i := range samples {
		samples[i] = int16(binary.LittleEndian.Uint16(data[2*i:]))
	}
	return samples
}

// RMS is the loudness of samples, on their own scale.
func RMS(samples []int16) float64 {
	var sum float64
	for _, s := range samples {
		sum += float64(s) * float64(s)
	}
	return math.Sqrt(sum / float64(max(len(samples), 1)))
}

// Clip rounds x to the nearest sample. What is not a number is silence.
func Clip(x float64) int16 {
	if math.IsNaN(x) {
		return 0
	}
	return int16(math.Round(min(max(x, math.MinInt16), math.MaxInt16)))
}
