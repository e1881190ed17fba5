package pcm

import (
	"errors"
	"os"
)

// RecognitionRate is the rate that speech recognisers take.
const RecognitionRate = 16000

// ForRecognition returns samples as the WAV file that recognisers take.
func ForRecognition(samples []int16) []byte {
	return EncodeWAV(Resample(samples, Rate, RecognitionRate), RecognitionRate)
}

// Lend keeps content as a private .wav file in dir while use runs, for a program
// that takes sound, or gives it, in no other way.
func Lend[T any](dir string, content []byte, use func(path string) (T, error)) (result T, err error) {
	f, err := os.CreateTemp(dir, "*.wav")
	if err != nil {
		return result, err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(content)
	if err := errors.Join(err, f.Close()); err != nil {
		return result, err
	}
	return use(f.Name())
}
