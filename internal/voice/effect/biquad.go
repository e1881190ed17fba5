package effect

import "math"

// A biquad is a second-order filter. The designs are those of Robert
// Bristow-Johnson's Audio EQ Cookbook.
type biquad struct {
	b0, b1, b2, a1, a2 float64
	s1, s2             float64
}

func (f *biquad) next(x float64) float64 {
	y := f.b0*x + f.s1
	f.s1 = f.b1*x - f.a1*y + f.s2
	f.s2 = f.b2*x - f.a2*y
	return y
}

// flattest is the Q of a Butterworth filter.
const flattest = math.Sqrt2 / 2

func lowPass(rate int, hertz float64) biquad {
	cos, alpha := poles(rate, hertz, flattest)
	return newBiquad((1-cos)/2, 1-cos, (1-cos)/2, cos, alpha)
}

func highPass(rate int, hertz float64) biquad {
	cos, alpha := poles(rate, hertz, flattest)
	return newBiquad((1+cos)/2, -1-cos, (1+cos)/2, cos, alpha)
}

func bandPass(rate int, hertz, width float64) biquad {
	// Sampling narrows a band as it nears half the rate; this widens it again.
	angle := 2 * math.Pi * hertz / float64(rate)
	cos, alpha := poles(rate, hertz, hertz/width*math.Sin(angle)/angle)
	return newBiquad(alpha, 0, -alpha, cos, alpha)
}

func poles(rate int, hertz, q float64) (cos, alpha float64) {
	sin, cos := math.Sincos(2 * math.Pi * hertz / float64(rate))
	return cos, sin / (2 * q)
}

func newBiquad(b0, b1, b2, cos, alpha float64) biquad {
	a0 := 1 + alpha
	return biquad{b0: b0 / a0, b1: b1 / a0, b2: b2 / a0, a1: -2 * cos / a0, a2: (1 - alpha) / a0}
}
