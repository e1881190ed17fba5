package pcm

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func tone(hertz float64, rate int) []int16 {
	samples := make([]int16, rate*5/2)
	for i := range samples {
		samples[i] = Clip(10000 * math.Sin(2*math.Pi*hertz*float64(i)/float64(rate)))
	}
	return samples
}

func TestResamplingKeepsAToneAndDropsWhatTheNewRateCannotHold(t *testing.T) {
	for _, rates := range [][2]int{{22050, 24000}, {24000, 16000}, {44100, 24000}, {8000, 24000}, {23_993, 24000}} {
		from, to := rates[0], rates[1]
		got, want := Resample(tone(1000, from), from, to), tone(1000, to)
		for i := 200; i < len(want)-200; i++ {
			if math.Abs(float64(got[i]-want[i])) > 10 {
				t.Fatalf("%v: sample %d is %d, not %d", rates, i, got[i], want[i])
			}
		}
	}
	if alias := RMS(Resample(tone(10000, 24000), 24000, 16000)[200:7800]); alias > 10 {
		t.Errorf("10 kHz comes through at %v", alias)
	}
}

func wav(f format, extra, data string) []byte {
	file, _ := binary.Append([]byte("RIFF\xff\xff\xff\xffWAVEfmt \x10\x00\x00\x00"), binary.LittleEndian, f)
	return append(file, extra+"data\xff\xff\xff\xff"+data...)
}

func TestEveryUsualWAVGivesTheSameSound(t *testing.T) {
	for name, file := range map[string][]byte{
		"a length of zero": append(EncodeWAV(nil, 8000), "\x00\x40\x00\xc0"...),
		"RF64":             append([]byte("RF64"), wav(format{integers, 1, 8000, 0, 0, 16}, "ds64\x10\x00\x00\x00riffsize\x04\x00\x00\x00\x00\x00\x00\x00", "\x00\x40\x00\xc0LIST")[4:]...),
		"extensible": []byte("RIFF\x00\x00\x00\x00WAVEfmt \x28\x00\x00\x00\xfe\xff\x01\x00\x40\x1f\x00\x00\x00\x7d\x00\x00\x04\x00\x20\x00" +
			"\x16\x00\x20\x00\x04\x00\x00\x00\x03\x00rest of a GUIDdata\x08\x00\x00\x00\x00\x00\x00\x3f\x00\x00\x00\xbf"),
		"8 bits":             wav(format{integers, 1, 8000, 0, 0, 8}, "", "\xc0\x40"),
		"stereo":             wav(format{integers, 2, 8000, 0, 0, 16}, "", "\x00\x20\x00\x60\x00\xc0\x00\xc0"),
		"24 bits":            wav(format{integers, 1, 8000, 0, 0, 24}, "", "\x00\x00\x40\x00\x00\xc0"),
		"32 bits":            wav(format{integers, 1, 8000, 0, 0, 32}, "", "\x00\x00\x00\x40\x00\x00\x00\xc0"),
		"floats":             wav(format{floats, 1, 8000, 0, 0, 32}, "", "\x00\x00\x00\x3f\x00\x00\x00\xbf"),
		"an odd-sized chunk": wav(format{integers, 1, 8000, 0, 0, 16}, "LIST\x01\x00\x00\x00x\x00", "\x00\x40\x00\xc0\x01"),
	} {
		if samples, rate, err := DecodeWAV(file); !slices.Equal(samples, []int16{16384, -16384}) || rate != 8000 {
			t.Errorf("%s: %v at %d, %v", name, samples, rate, err)
		}
	}
}

func TestWhatIsNoUsableWAVIsRefused(t *testing.T) {
	for want, file := range map[string][]byte{
		"not a WAV":      []byte("ID3 an MP3 file"),
		"no sound":       EncodeWAV(nil, Rate)[:36],
		"cut short":      EncodeWAV(nil, Rate)[:24],
		"encoding 7":     wav(format{7, 1, 8000, 0, 0, 8}, "", "ab"),
		"rate of 0":      wav(format{integers, 1, 0, 0, 0, 16}, "", "ab"),
		"how its sound ": wav(format{integers, 0, 8000, 0, 0, 16}, "", "ab"),
	} {
		if _, _, err := DecodeWAV(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestAnySoundSurvivesBeingWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		want, rate := make([]int16, random.IntN(100)), 4000+random.IntN(100_000)
		for i := range want {
			want[i] = int16(random.Uint32())
		}
		if got, gotRate, err := DecodeWAV(EncodeWAV(want, rate)); !slices.Equal(got, want) || gotRate != rate {
			t.Fatalf("%v at %d became %v at %d, %v", want, rate, got, gotRate, err)
		}
	}
}

func FuzzDecodeWAV(f *testing.F) {
	f.Add(EncodeWAV([]int16{1, 2, 3}, 22050))
	f.Add(wav(format{floats, 2, 48000, 0, 0, 64}, "", strings.Repeat("\xff", 32)))
	f.Fuzz(func(t *testing.T, file []byte) {
		if samples, rate, err := DecodeWAV(file); err == nil && len(Resample(samples, rate, Rate)) > 6*len(file) {
			t.Errorf("%d bytes became %d samples", len(file), len(samples))
		}
	})
}
