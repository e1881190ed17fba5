package audio_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"otomo/internal/testenv"
	"otomo/internal/voice/audio"
	"otomo/internal/voice/audio/audiotest"
	"otomo/internal/voice/pcm"
)

func sound(seconds float64, sample func(t float64) float64) []int16 {
	samples := make([]int16, int(seconds*pcm.Rate))
	for i := range samples {
		samples[i] = pcm.Clip(sample(float64(i) / pcm.Rate))
	}
	return samples
}

func silence(seconds float64) []int16 { return make([]int16, int(seconds*pcm.Rate)) }

// detect returns the utterances in some sounds, played at a gain in a room with some hiss.
func detect(gain, hiss float64, sounds ...[]int16) (found []*audio.Utterance) {
	random := rand.New(rand.NewPCG(1, 2))
	all := slices.Concat(silence(1), slices.Concat(sounds...), silence(2))
	for i, s := range all {
		all[i] = pcm.Clip(gain*float64(s) + hiss*random.NormFloat64())
	}
	detector := audio.Detector{Pause: 800 * time.Millisecond, Longest: 20 * time.Second}
	for frame := range slices.Chunk(all, pcm.Frame) {
		if u := detector.Add(frame); u != nil {
			found = append(found, u)
		}
	}
	return found
}

func TestEachSentenceIsFoundWholeInAnyVoiceAndRoom(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Link("espeak-ng")
	for _, voice := range []string{"en-us", "en-gb+f3", "de+m1"} {
		long := audiotest.Voice(t, bin.Runner(), "Switch to the Nord theme, and then turn it down.", "-v", voice)
		short := audiotest.Voice(t, bin.Runner(), "Stop", "-v", voice)
		for _, room := range []struct{ gain, hiss float64 }{{1, 0}, {1, 300}, {0.15, 20}, {3, 50}} {
			found := detect(room.gain, room.hiss, long, silence(1.5), short)
			if len(found) != 2 {
				t.Errorf("%s in %v: %d utterances", voice, room, len(found))
			} else if got := len(found[0].Samples); got < len(long)*9/10 || got > len(long)+pcm.Rate {
				t.Errorf("%s in %v: %v of %v", voice, room, pcm.Duration(got), pcm.Duration(len(long)))
			}
		}
	}
}

func TestShortFirstWordsBelongToTheUtterance(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	unvoiced := slices.Concat(sound(0.2, func(float64) float64 { return 3000 * random.NormFloat64() }), silence(0.1))
	vowel := sound(0.5, func(t float64) float64 { return 5000 * math.Sin(2*math.Pi*180*t) })
	// The click is too long before them to belong.
	found := detect(1, 10, unvoiced, silence(1), slices.Repeat(unvoiced, 4), vowel)
	if len(found) != 1 {
		t.Fatalf("%d utterances", len(found))
	}
	if got := pcm.Duration(len(found[0].Samples)); got < 2200*time.Millisecond || got > 2500*time.Millisecond {
		t.Errorf("it lasts %v, not 1.7 s and its margins", got)
	}
}

func TestWhatIsNoVoiceIsNoUtterance(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var low float64
	for name, noise := range map[string][]int16{
		"silence":         silence(5),
		"a burst of hiss": sound(2, func(float64) float64 { return 4000 * random.NormFloat64() }),
		"typing":          sound(5, func(t float64) float64 { return 12000 * math.Exp(-300*math.Mod(t, 0.13)) * random.NormFloat64() }),
		"a passing lorry": sound(4, func(float64) float64 { low = 0.98*low + 600*random.NormFloat64(); return low }),
		"our own cues":    slices.Concat(audio.Rising().Samples(), audio.Falling().Samples()),
	} {
		for _, hiss := range []float64{0, 30} {
			if found := detect(1, hiss, noise); found != nil {
				t.Errorf("%s over a hiss of %v is taken for speech", name, hiss)
			}
		}
	}
	hum := sound(10, func(t float64) float64 { return 2000*math.Sin(2*math.Pi*100*t) + 900*math.Sin(2*math.Pi*200*t) })
	if detect(1, 0, hum) != nil {
		t.Error("a hum that was there from the start is taken for speech")
	}
}

func TestEndlessSpeechIsCutAtTheLimit(t *testing.T) {
	syllables := sound(50, func(t float64) float64 {
		return 5000 * max(0.001, math.Sin(2*math.Pi*2*t)) * math.Sin(2*math.Pi*180*t)
	})
	found := detect(1, 5, syllables)
	if len(found) != 3 || pcm.Duration(len(found[0].Samples)) > 20*time.Second {
		t.Errorf("%d utterances", len(found))
	}
}
