package speech

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"otomo/internal/api"
	"otomo/internal/voice/host"
	"otomo/internal/voice/pcm"
)

const defaultOpenAI = "alloy"

type openAI struct{ Env }

func (o openAI) Describe(ctx context.Context) api.VoiceEngine {
	return o.Endpoint(ctx, o.Settings.Provider)
}

func (openAI) Voices(context.Context) ([]api.SpeakingVoice, error) {
	return named(defaultOpenAI, "ash", "ballad", "cedar", "coral", "echo", "marin", "sage", "shimmer", "verse"), nil
}

// model allows for OpenAI's having retired audio/speech, which lives on in compatible servers.
func (o openAI) model() string {
	if o.Settings.Provider == host.OpenAI {
		return cmp.Or(o.Settings.Model, "gpt-realtime-2.1-mini")
	}
	return cmp.Or(o.Settings.Model, "tts-1")
}

func (o openAI) Open(context.Context) Say {
	model, voice := o.model(), cmp.Or(o.Settings.Voice, defaultOpenAI)
	return func(ctx context.Context, sentence string) (Sound, error) {
		client, err := o.Client(ctx, o.Settings.Provider)
		if err != nil {
			return Sound{}, err
		}
		if strings.Contains(model, "realtime") {
			sound, err := client.Recite(ctx, model, voice, sentence)
			return Sound{pcm.Decode(sound), pcm.Rate}, err
		}
		// WAV, unlike bare samples, says at what rate a compatible server speaks.
		body, _ := json.Marshal(map[string]string{"model": model, "voice": voice, "input": sentence, "response_format": "wav"}) // of strings only
		file, err := client.PostAudio(ctx, "speech", "application/json", body)
		if err != nil {
			return Sound{}, err
		}
		sound, err := decode(file)
		if err != nil {
			return Sound{}, fmt.Errorf("the speech from %s: %w", o.Settings.Provider, err)
		}
		return sound, nil
	}
}
