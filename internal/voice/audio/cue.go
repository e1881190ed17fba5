package audio

import (
	"math"
	"time"

	"otomo/internal/voice/pcm"
)

// A Cue is a chime of two notes, in hertz. They lie above what a [Detector] takes for
// a voice, so the microphone can stay open during one.
type Cue [2]float64

// Rising says that listening has begun.
func Rising() Cue { return Cue{1976, 2637} }

// Falling says that it has ended.
func Falling() Cue { return Cue{2637, 1976} }

// Samples returns the chime's sound.
func (c Cue) Samples() (samples []int16) {
	const loudness = 1800
	length := pcm.Count(80 * time.Millisecond)
	for _, hertz := range c {
		for i := range length {
			part := float64(i) / float64(length)
			struck := min(1, part*12) * (1 - part) * (1 - part)
			samples = append(samples, pcm.Clip(loudness*struck*math.Sin(2*math.Pi*hertz*float64(i)/pcm.Rate)))
		}
	}
	return samples
}

// Chime queues a cue. It moves no lips, and does not count as speech.
func (p *Player) Chime(c Cue) { p.add(c.Samples(), true) }
