package effect

import "math"

// A Mouth is the shape of lips that make a sound. Each part runs from 0 to 1,
// and all are 0 for silence.
type Mouth struct {
	// Open follows loudness.
	Open float64
	// Round is for dark sounds, such as "oo", and Wide for bright ones, such as "ee" and "s".
	Round, Wide float64
}

// Lips returns the shape for a block of about 20 ms.
func Lips(samples []int16, rate int) Mouth {
	const (
		closedAt, openAt = -44, -12  // dB of full scale
		dark, bright     = 400, 2400 // hertz
	)
	var power, change float64
	for i := 1; i < len(samples); i++ {
		x, step := float64(samples[i]), float64(samples[i])-float64(samples[i-1])
		power += x * x
		change += step * step
	}
	if power == 0 {
		return Mouth{}
	}
	open := between(10*math.Log10(power/float64(len(samples))/(fullScale*fullScale)), closedAt, openAt)
	// How fast a wave changes, for its size, gives the centre of its spectrum.
	hertz := math.Asin(min(1, math.Sqrt(change/power)/2)) * float64(rate) / math.Pi
	brightness := between(math.Log(hertz), math.Log(dark), math.Log(bright))
	return Mouth{Open: open, Round: open * (1 - brightness), Wide: open * brightness}
}

// between says how far x lies from low to high, from 0 to 1.
func between(x, low, high float64) float64 {
	return min(1, max(0, (x-low)/(high-low)))
}
