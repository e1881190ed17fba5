// Package speech turns text into sound.
package speech

import (
	"context"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/voice/host"
	"otomo/internal/voice/pcm"
)

// An Engine is one way to speak.
type Engine interface {
	// Describe says what it is, and what it lacks.
	Describe(context.Context) api.VoiceEngine
	// Voices lists its voices. The first is its default.
	Voices(context.Context) ([]api.SpeakingVoice, error)
	// Open starts to load whatever it needs, which it keeps until ctx ends.
	Open(ctx context.Context) Say
}

// A Say returns the sound of one plain sentence. Calls must not overlap.
type Say func(ctx context.Context, sentence string) (Sound, error)

// A Sound is mono samples, at the rate that their engine chose.
type Sound struct {
	Samples []int16
	Rate    int
}

func decode(wav []byte) (s Sound, err error) {
	s.Samples, s.Rate, err = pcm.DecodeWAV(wav)
	return s, err
}

// Env is what the engines work with.
type Env struct {
	host.Host
	Settings config.VoiceSpeech
	// Key returns a stored key, or "".
	Key func(ctx context.Context, name string) (string, error)
}

// Engines returns every engine by name.
func Engines(env Env) map[string]Engine {
	return map[string]Engine{
		"omaspeak": omaspeak{env}, "piper": piper{env}, "kokoro": kokoro{env}, "espeak": espeak{env},
		"elevenlabs": elevenLabs{env, "https://api.elevenlabs.io"}, "openai": openAI{env},
	}
}

func named(ids ...string) (voices []api.SpeakingVoice) {
	for _, id := range ids {
		voices = append(voices, api.SpeakingVoice{ID: id, Title: id})
	}
	return voices
}
