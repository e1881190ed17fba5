package pcm

import "math"

const (
	// crossings is how many lobes of the sinc each side of the kernel has.
	crossings = 16
	// steps is how finely the kernel is tabulated between two crossings.
	steps = 256
	// passband leaves the filter room to fall off before half the lower rate.
	passband = 0.94
)

// Resample converts a whole sound between two rates, with a windowed sinc. At
// equal rates it returns samples itself.
func Resample(samples []int16, from, to int) []int16 {
	if from == to {
		return samples
	}
	kernel := make([]float64, crossings*steps+2)
	kernel[0] = 1
	for i := 1; i < crossings*steps; i++ {
		x := math.Pi * float64(i) / steps
		kernel[i] = math.Sin(x) / x * (0.42 + 0.5*math.Cos(x/crossings) + 0.08*math.Cos(2*x/crossings))
	}
	cutoff := passband * min(1, float64(to)/float64(from))
	reach, stride := crossings/cutoff, cutoff*steps

	out := make([]int16, (len(samples)*to+from/2)/from)
	for i := range out {
		centre := float64(i) * float64(from) / float64(to)
		first, last := max(0, int(math.Ceil(centre-reach))), min(len(samples)-1, int(centre+reach))
		var sum float64
		for j := first; j <= last; j++ {
			at := math.Abs(float64(j)-centre) * stride
			k := int(at)
			sum += float64(samples[j]) * (kernel[k] + (kernel[k+1]-kernel[k])*(at-float64(k)))
		}
		out[i] = Clip(sum * cutoff)
	}
	return out
}
