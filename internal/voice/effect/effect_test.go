package effect

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"
)

const rate = 24000

func tone(rate int, hertz, amplitude, seconds float64) []int16 {
	samples := make([]int16, int(seconds*float64(rate)))
	for i := range samples {
		samples[i] = int16(amplitude * math.Sin(2*math.Pi*hertz*float64(i)/float64(rate)))
	}
	return samples
}

// vowel is a second of a voice at 173 Hz, which shares no low harmonic with the vocoder.
func vowel(rate int) []int16 {
	samples := make([]int16, rate)
	for k := 3.0; k*173 < 3000; k++ {
		for i, s := range tone(rate, k*173, 3000/k, 1) {
			samples[i] += s
		}
	}
	return samples
}

func processed(rate int, volume float64, character bool, samples []int16) []int16 {
	samples = slices.Clone(samples)
	New(rate, volume, character).Process(samples)
	return samples
}

func power(samples []int16) (sum float64) {
	for _, s := range samples {
		sum += float64(s) * float64(s)
	}
	return sum / float64(len(samples))
}

// powerAt measures one line of the spectrum.
func powerAt(rate int, samples []int16, hertz float64) float64 {
	var sum complex128
	for i, s := range samples {
		sum += cmplx.Rect(float64(s), 2*math.Pi*hertz*float64(i)/float64(rate))
	}
	return 2 * math.Pow(cmplx.Abs(sum)/float64(len(samples)), 2)
}

func decibels(ratio float64) float64 { return 10 * math.Log10(ratio) }

func TestHalfOfTheCharacterIsTheVoiceAndHalfTheVocoder(t *testing.T) {
	for _, rate := range []int{8000, 16000, 22050, 24000, 44100, 48000, 96000} {
		t.Run(fmt.Sprint(rate), func(t *testing.T) {
			in := vowel(rate)
			out := processed(rate, 1, true, in)
			note := float64(rate) / math.Round(float64(rate)/pitch)
			var dry, wet float64
			for k := 1.0; k*173 < 3000; k++ {
				dry += powerAt(rate, out, k*173)
			}
			for k := 1.0; k*note < 3900; k++ {
				wet += powerAt(rate, out, k*note)
			}
			if share := wet / (wet + dry); share < 0.4 || share > 0.6 {
				t.Errorf("the vocoder has %.2f of the power", share)
			}
			if gain := decibels(power(out) / power(in)); math.Abs(gain) > 3.5 {
				t.Errorf("the level changed by %.1f dB", gain)
			}
		})
	}
}

func TestTheRadioPassesOnlyItsBand(t *testing.T) {
	gain := func(hertz float64) float64 {
		in := tone(rate, hertz, 3000, 0.5)
		return decibels(power(processed(rate, 1, true, in)) / power(in))
	}
	middle := gain(1000)
	for _, c := range []struct{ hertz, least, most float64 }{
		{60, -90, -30}, {300, -9, -3}, {600, -2, 2}, {2000, -2, 2}, {3400, -9, -3}, {9000, -90, -30},
	} {
		if got := gain(c.hertz) - middle; got < c.least || got > c.most {
			t.Errorf("%g Hz is at %.1f dB, want %g to %g", c.hertz, got, c.least, c.most)
		}
	}
}

func TestASoundStartsAndEndsWithin50Milliseconds(t *testing.T) {
	const window = rate / 20
	in := slices.Concat(make([]int16, rate), vowel(rate), make([]int16, rate))
	out := processed(rate, 1, true, in)
	steady := power(out[rate+4*window : 2*rate])
	if power(out[:rate]) != 0 || power(out[2*rate+3*window:]) != 0 {
		t.Error("silence did not stay silent")
	}
	if got := decibels(power(out[rate:][:window]) / steady); got < -1.5 {
		t.Errorf("the first 50 ms are at %.1f dB", got)
	}
	if got := decibels(power(out[2*rate+window:][:window]) / steady); got > -40 {
		t.Errorf("50 ms after the end it is at %.1f dB", got)
	}
}

func TestBlocksOfAnySizeGiveTheSameSound(t *testing.T) {
	in := slices.Concat(vowel(rate), make([]int16, rate/4), vowel(rate))
	want := processed(rate, 8, true, in)
	random, chain := rand.New(rand.NewPCG(1, 2)), New(rate, 8, true)
	for rest := in; len(rest) > 0; {
		n := min(random.IntN(700), len(rest))
		chain.Process(rest[:n])
		rest = rest[n:]
	}
	if !slices.Equal(in, want) {
		t.Error("the blocks differ from the whole")
	}
}

func TestTheLimiter(t *testing.T) {
	t.Run("leaves a quiet voice as it is", func(t *testing.T) {
		if in := vowel(rate); !slices.Equal(processed(rate, 1, false, in), in) {
			t.Error("it changed")
		}
	})
	t.Run("turns a loud tone down without distorting it, and recovers", func(t *testing.T) {
		out := processed(rate, 3, false, slices.Concat(tone(rate, 500, 30000, 1), tone(rate, 500, 1000, 1)))
		loud := out[rate/2 : rate]
		if peak := max(int(slices.Max(out)), -int(slices.Min(out))); peak > 31000 || peak < 30000 {
			t.Errorf("the peak is %d", peak)
		}
		if pure := powerAt(rate, loud, 500) / power(loud); pure < 0.999 {
			t.Errorf("only %.4f of the power is the tone's", pure)
		}
		if peak := slices.Max(out[rate*3/2:]); peak != 3000 {
			t.Errorf("the quiet tone peaks at %d, want 3000", peak)
		}
	})
}

func TestLips(t *testing.T) {
	shape := func(hertz, amplitude float64) Mouth { return Lips(tone(rate, hertz, amplitude, 0.02), rate) }
	for name, got := range map[string]Mouth{"nothing": Lips(nil, rate), "silence": shape(300, 0), "a hum": shape(300, 100)} {
		if got != (Mouth{}) {
			t.Errorf("%s gives %+v", name, got)
		}
	}
	if got := shape(300, 20000); got != (Mouth{Open: 1, Round: 1}) {
		t.Errorf("a loud dark sound gives %+v", got)
	}
	if got := shape(5000, 2000); got.Open < 0.3 || got.Open > 0.7 || got.Wide != got.Open || got.Round != 0 {
		t.Errorf("a soft bright sound gives %+v", got)
	}
}
