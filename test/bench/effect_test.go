package bench

import (
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"otomo/internal/testenv"
	"otomo/internal/voice/effect"
)

func ownCPU(b *testing.B) time.Duration {
	var usage syscall.Rusage
	testenv.Must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func hiss(n int) []int16 {
	random, samples := rand.New(rand.NewPCG(1, 2)), make([]int16, n)
	for i := range samples {
		samples[i] = int16(random.NormFloat64() * 3000)
	}
	return samples
}

func BenchmarkBudgetsVoiceEffect(b *testing.B) {
	const rate, block, seconds = 24000, 480, 120
	stream, chain := hiss(seconds*rate), effect.New(rate, 1, true)
	before := ownCPU(b)
	for samples := range slices.Chunk(stream, block) {
		chain.Process(samples)
		effect.Lips(samples, rate)
	}
	report("voice effect and lips, CPU for a second of speech", (ownCPU(b)-before).Seconds()*1000/seconds, 10, "ms")

	// The delay is how much later the middle of a burst's energy comes out.
	burst := slices.Concat(hiss(rate/10), make([]int16, rate/2))
	middle := func() float64 {
		var moment, energy float64
		for i, s := range burst {
			energy += float64(s) * float64(s)
			moment += float64(s) * float64(s) * float64(i)
		}
		return moment / energy * 1000 / rate
	}
	dry := middle()
	effect.New(rate, 1, true).Process(burst)
	report("voice effect, delay", middle()-dry, 50, "ms")
}
