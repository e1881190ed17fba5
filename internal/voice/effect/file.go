package effect

import (
	"fmt"
	"io"
	"os"

	"otomo/internal/sys/atomicfile"
	"otomo/internal/voice/pcm"
)

const (
	// maxFile is some 45 minutes of a CD's sound.
	maxFile   = 512 << 20
	leastRate = 8000
)

// File gives the sound of one WAV file the character's voice, and writes it to another or the same.
func File(in, out string) error {
	file, err := read(in)
	if err != nil {
		return err
	}
	samples, rate, err := pcm.DecodeWAV(file)
	if err != nil {
		return fmt.Errorf("%s: %w", in, err)
	} else if len(samples) == 0 {
		return fmt.Errorf("%s holds no sound", in)
	}
	samples, rate = pcm.Resample(samples, rate, max(rate, leastRate)), max(rate, leastRate)
	New(rate, 1, true).Process(samples)
	// A pipe or a device, such as /dev/stdout, must be written to and not replaced.
	if info, err := os.Stat(out); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(out, pcm.EncodeWAV(samples, rate), 0o644)
	}
	return atomicfile.Write(out, pcm.EncodeWAV(samples, rate), 0o644)
}

func read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	tooLarge := fmt.Errorf("%s is larger than %d MiB", path, maxFile>>20)
	if info, err := f.Stat(); err == nil && info.Size() > maxFile {
		return nil, tooLarge
	}
	file, err := io.ReadAll(io.LimitReader(f, maxFile+1)) // a pipe has no size
	if len(file) > maxFile {
		return nil, tooLarge
	}
	return file, err
}
