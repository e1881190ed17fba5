package effect

import "math"

const (
	// pitch is the note, in hertz, on which the vocoder speaks.
	pitch = 110
	// The bands are spaced evenly in mels, as hearing is, and cover what the radio lets through.
	bandCount           = 16
	lowest, highest     = 220, 3800
	envelopeSeconds     = 0.004
	levelUpdatesASecond = 2000
)

// A vocoder measures the voice's level in each band, and plays that band of a
// sawtooth at the same level. The sawtooth repeats, so its bands are tables of
// one period and only the voice has to be filtered.
type vocoder struct {
	bands  [bandCount]band
	levels [bandCount]float64
	// carrier holds each band's sample, at an RMS of 1, for every phase of the period.
	carrier   [][bandCount]float64
	smoothing float64
	// The levels move slowly, so their square roots are taken once in a stride.
	phase, step, stride int
}

type band struct {
	first, second biquad
	rough, power  float64
}

func newVocoder(rate int) *vocoder {
	v := &vocoder{
		carrier:   make([][bandCount]float64, (rate+pitch/2)/pitch),
		smoothing: 1 - math.Exp(-1/(envelopeSeconds*float64(rate))),
		stride:    rate / levelUpdatesASecond,
	}
	for i := range v.bands {
		below, centre, above := bandCentre(i-1), bandCentre(i), bandCentre(i+1)
		// Two such filters in a row pass π/4 of their width's power, so at
		// this width the bands together pass all of it, once.
		filter := bandPass(rate, centre, (above-below)/2*4/math.Pi)
		v.bands[i] = band{first: filter, second: filter}
		v.fillCarrier(i, below, centre, above)
	}
	return v
}

func bandCentre(i int) float64 {
	const knee = 700 // of the mel scale
	return (lowest+knee)*math.Pow((highest+knee)/float64(lowest+knee), float64(i)/(bandCount-1)) - knee
}

// fillCarrier gives band i the sawtooth's harmonics between its neighbours'
// centres. Each harmonic goes to the nearest band only, so that powers add.
func (v *vocoder) fillCarrier(i int, below, centre, above float64) {
	first, last := math.Ceil((below+centre)/2/pitch), math.Ceil((centre+above)/2/pitch)-1
	period := float64(len(v.carrier))
	var power float64
	for k := first; k <= last; k++ {
		power += 1 / (2 * k * k)
	}
	for k := first; k <= last; k++ {
		for phase := range v.carrier {
			v.carrier[phase][i] += math.Sin(2*math.Pi*k*float64(phase)/period) / k / math.Sqrt(power)
		}
	}
}

func (v *vocoder) next(x float64) (out float64) {
	carrier := &v.carrier[v.phase]
	for i := range v.bands {
		b := &v.bands[i]
		y := b.second.next(b.first.next(x))
		b.rough += v.smoothing * (y*y - b.rough)
		b.power += v.smoothing * (b.rough - b.power)
		out += v.levels[i] * carrier[i]
	}
	if v.phase++; v.phase == len(v.carrier) {
		v.phase = 0
	}
	if v.step++; v.step == v.stride {
		v.step = 0
		for i := range v.bands {
			v.levels[i] = math.Sqrt(v.bands[i].power)
		}
	}
	return out
}
