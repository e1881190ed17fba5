package pcm

import (
	"iter"
	"math"
	"slices"
)

const (
	// crossings is how many lobes of the sinc each side of a kernel has.
	crossings = 16
	// maxPhases bounds the kernels of two rates that have little in common.
	maxPhases = 1024
	// passband leaves the filter room to fall off before half the lower rate.
	passband = 0.94
)

// Resample converts a whole sound between two rates, with a windowed sinc. At
// equal rates it returns samples itself.
func Resample(samples []int16, from, to int) []int16 {
	if from == to {
		return samples
	}
	out := make([]int16, 0, len(samples)*to/from+1)
	for piece := range Resampled(samples, from, to) {
		out = append(out, piece...)
	}
	return out
}

// Resampled is [Resample] a second at a time, so that a long sound can start at once.
func Resampled(samples []int16, from, to int) iter.Seq[[]int16] {
	if from == to {
		return slices.Chunk(samples, to)
	}
	return func(yield func([]int16) bool) {
		cutoff := passband * min(1, float64(to)/float64(from))
		reach := int(math.Ceil(crossings / cutoff))
		kernels := make([][]float32, min(to/gcd(from, to), maxPhases))
		for phase := range kernels {
			kernels[phase] = kernel(reach, cutoff, float64(phase)/float64(len(kernels)))
		}
		padded := make([]float32, from+2*reach)
		for start, left := -reach, (len(samples)*to+from/2)/from; left > 0; start, left = start+from, left-to {
			clear(padded)
			for i := max(start, 0); i < min(start+len(padded), len(samples)); i++ {
				padded[i-start] = float32(samples[i])
			}
			out := make([]int16, min(left, to))
			for i := range out {
				out[i] = weigh(padded[i*from/to+1:], kernels[i*from%to*len(kernels)/to])
			}
			if !yield(out) {
				return
			}
		}
	}
}

func weigh(window, taps []float32) int16 {
	window = window[:len(taps)]
	var even, odd float32 // two sums, which the processor adds side by side
	for j := 1; j < len(taps); j += 2 {
		even += window[j-1] * taps[j-1]
		odd += window[j] * taps[j]
	}
	return Clip(float64(even + odd))
}

// kernel returns the weights of the samples around a point that lies offset past one of them.
func kernel(reach int, cutoff, offset float64) []float32 {
	taps := make([]float32, 2*reach)
	for j := range taps {
		switch x := math.Pi * cutoff * (float64(j+1-reach) - offset); {
		case x == 0:
			taps[j] = float32(cutoff)
		case math.Abs(x) < math.Pi*crossings:
			blackman := 0.42 + 0.5*math.Cos(x/crossings) + 0.08*math.Cos(2*x/crossings)
			taps[j] = float32(cutoff * math.Sin(x) / x * blackman)
		}
	}
	return taps
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
