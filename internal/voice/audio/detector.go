package audio

import (
	"math"
	"math/bits"
	"slices"
	"time"

	"otomo/internal/voice/pcm"
)

const (
	// Speech has begun when onsetFrames of the last eight were voiced.
	onsetFrames = 3
	// Short words may pass unnoticed, so an utterance reaches back over the sounds that
	// led up to it with no gap of gapFrames, though by at most leadFrames.
	gapFrames, leadFrames = 20, 100
	// tailFrames are kept from after its last sound.
	tailFrames = 15
	// The noise floor is the quietest of floorFrames; a sound is overFloor times that, and leastSound at least.
	floorFrames = 150
	overFloor   = 3
	leastSound  = 90

	// Pitch is sought at a third of the rate, from 70 to 400 Hz, in the last two frames.
	coarseRate              = pcm.Rate / 3
	coarseFrame             = pcm.Frame / 3
	shortestLag, longestLag = coarseRate / 400, coarseRate / 70
	// The stretch that is compared is short, because a word's pitch falls fast.
	stretch, leastLikeness = 100, 0.6
	// A voice's strongest part lies below highestCentre hertz. Chimes and hisses lie above.
	highestCentre = 1600
)

// A Detector cuts a recording into utterances. Speech is sound above the room's
// noise that has a voice's pitch, which clicks, fans and chimes lack.
type Detector struct {
	// Pause is the silence that ends an utterance, and Longest ends one regardless.
	Pause, Longest time.Duration

	levels   []float64
	coarse   [2 * coarseFrame]float64
	in, out  float64 // the high-pass filter's last values
	voiced   uint8   // a bit for each of the last frames
	frames   [][]int16
	speaking bool
	// quiet counts the frames since the last sound, between utterances.
	quiet int
	// onset and lastSound count the frames up to those two.
	onset, lastSound int
}

// An Utterance is one stretch of speech, with a margin at both ends.
type Utterance struct {
	Samples []int16
	// Lasted is how long it went on after it was noticed.
	Lasted time.Duration
}

// Speaking reports whether an utterance is under way.
func (d *Detector) Speaking() bool { return d.speaking }

// Add takes the next [pcm.Frame], and returns the utterance that it ends, or nil.
func (d *Detector) Add(frame []int16) *Utterance {
	sound := d.measure(frame)
	d.frames = append(d.frames, frame)
	if !d.speaking {
		if d.voiced <<= 1; sound && d.pitched() {
			d.voiced |= 1
		}
		keep := leadFrames
		if d.quiet++; sound {
			d.quiet = 0
		} else if d.quiet >= gapFrames {
			keep = gapFrames
		}
		d.frames = d.frames[max(0, len(d.frames)-keep):]
		if d.speaking = bits.OnesCount8(d.voiced) >= onsetFrames; d.speaking {
			d.onset, d.lastSound = len(d.frames), len(d.frames)
		}
		return nil
	}
	if sound {
		d.lastSound = len(d.frames)
	}
	if span(len(d.frames)-d.lastSound) >= d.Pause || span(len(d.frames)) >= d.Longest {
		return d.End()
	}
	return nil
}

// End ends the utterance under way and returns it, or nil if there is none.
func (d *Detector) End() *Utterance {
	if !d.speaking {
		return nil
	}
	u := &Utterance{slices.Concat(d.frames[:min(len(d.frames), d.lastSound+tailFrames)]...), span(d.lastSound - d.onset)}
	d.frames, d.speaking, d.voiced = nil, false, 0
	return u
}

func span(frames int) time.Duration { return time.Duration(frames) * pcm.FrameTime }

// measure reports whether a frame stands out from the room's noise.
func (d *Detector) measure(frame []int16) bool {
	const highPass = 0.9 // takes out rumble and offset, below some 130 Hz
	copy(d.coarse[:], d.coarse[coarseFrame:])
	var power float64
	for i := range min(coarseFrame, len(frame)/3) {
		x := (float64(frame[3*i]) + float64(frame[3*i+1]) + float64(frame[3*i+2])) / 3
		d.in, d.out = x, highPass*(d.out+x-d.in)
		d.coarse[coarseFrame+i] = d.out
		power += d.out * d.out
	}
	// Digital silence comes from a gate, ours or the microphone's, and says nothing of the room.
	if pcm.RMS(frame) == 0 {
		d.out = 0
		return false
	}
	level := math.Sqrt(power / coarseFrame)
	d.levels = append(d.levels[max(0, len(d.levels)+1-floorFrames):], level)
	return level > max(leastSound, overFloor*slices.Min(d.levels))
}

// pitched reports whether the sound repeats itself as a voice does.
func (d *Detector) pitched() bool {
	if likeness(d.coarse[:], 1) < math.Cos(2*math.Pi*highestCentre/coarseRate) {
		return false
	}
	// Rumble resembles itself at any lag, until the low notes are turned down.
	var bright [stretch + longestLag]float64
	for i, start := 0, len(d.coarse)-len(bright); i < len(bright); i++ {
		bright[i] = d.coarse[start+i] - 0.7*d.coarse[start+i-1]
	}
	for lag := shortestLag; lag <= longestLag; lag++ {
		if likeness(bright[:], lag) > leastLikeness {
			return true
		}
	}
	return false
}

// likeness is the correlation of a sound's last stretch with the one lag samples earlier.
func likeness(sound []float64, lag int) float64 {
	now := sound[len(sound)-stretch:]
	var both, here, there float64
	for i, earlier := range sound[len(sound)-stretch-lag:][:stretch] {
		both, here, there = both+now[i]*earlier, here+now[i]*now[i], there+earlier*earlier
	}
	return both / math.Sqrt(here*there+1)
}
