// Package effect shapes speech on its way to the speaker: the character's
// voice, a limiter, and the lips that go with a sound.
//
// Everything works in place on mono 16-bit samples, and looks at no sample
// ahead. So nothing is held back or has to be flushed, and the result does not
// depend on how a stream is cut into blocks.
package effect

import "math"

const (
	fullScale = 32768
	// radioLow and radioHigh are the edges of the radio's band, in hertz.
	radioLow, radioHigh = 300, 3400
	// blend is the weight of each half. The two are unrelated, so their powers add.
	blend = math.Sqrt2 / 2
	// makeUp gives back the level that speech loses below the radio's band.
	makeUp = 1.5
)

// A Chain processes one stream.
type Chain struct {
	volume  float64
	limiter limiter
	// vocoder is nil for the plain voice.
	vocoder *vocoder
	radio   [4]biquad
	// silent counts zero samples in a row, up to restAfter.
	silent, restAfter int
}

// New returns a chain for a stream of rate samples a second, 8,000 or more. It
// multiplies the stream by volume and keeps it from clipping. With character,
// half of the voice is vocoded, and all of it passes the radio filter.
func New(rate int, volume float64, character bool) *Chain {
	c := &Chain{volume: volume, limiter: newLimiter(rate), restAfter: rate / 10}
	if character {
		high, low := highPass(rate, radioLow), lowPass(rate, radioHigh)
		c.vocoder, c.radio = newVocoder(rate), [...]biquad{high, high, low, low}
	}
	return c
}

// Process replaces the stream's next samples with their processed form.
func (c *Chain) Process(samples []int16) {
	for i, sample := range samples {
		x := float64(sample)
		if c.vocoder != nil {
			x = c.character(x)
		}
		samples[i] = int16(math.Round(c.limiter.next(x * c.volume)))
	}
}

func (c *Chain) character(x float64) float64 {
	switch {
	case x != 0:
		c.silent = 0
	case c.silent < c.restAfter:
		c.silent++
	default:
		// The filters have rung out. Left to decay further they would reach
		// denormal numbers, on which a processor is many times slower.
		return 0
	}
	x = blend * (x + c.vocoder.next(x))
	for i := range c.radio {
		x = c.radio[i].next(x)
	}
	return makeUp * x
}

// ceiling is the largest sample that leaves a chain: 0.5 dB under full scale.
const ceiling = 0.944 * fullScale

// A limiter turns the level down at once for a peak, and back up slowly.
type limiter struct {
	peak, decay float64
}

func newLimiter(rate int) limiter {
	const release = 0.2 // seconds
	return limiter{decay: math.Exp(-1 / (release * float64(rate)))}
}

func (l *limiter) next(x float64) float64 {
	l.peak = max(l.peak*l.decay, math.Abs(x), ceiling)
	return x * ceiling / l.peak
}
