package speech

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"otomo/internal/api"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
	"otomo/internal/voice/pcm"
)

// ElevenLabsKey is the name under which ElevenLabs' key is stored.
const ElevenLabsKey = "elevenlabs"

const (
	defaultOpenAI = "alloy"
	// defaultElevenLabs is George, one of the voices that every account has.
	defaultElevenLabs = "JBFqnCBsd6RMkjVDRZzb"
)

type openAI struct{ Env }

func (o openAI) Describe(ctx context.Context) api.VoiceEngine {
	engine := api.VoiceEngine{Title: "OpenAI or compatible", KeyName: o.Settings.Provider}
	if client, err := o.Provider(ctx); err != nil {
		engine.Problem = err.Error()
	} else {
		engine.Local = client.Local()
	}
	return engine
}

func (openAI) Voices(context.Context) ([]api.SpeakingVoice, error) {
	return named(defaultOpenAI, "ash", "ballad", "cedar", "coral", "echo", "fable", "marin", "nova", "onyx", "sage", "shimmer", "verse"), nil
}

func (o openAI) Open(context.Context) Say {
	return func(ctx context.Context, sentence string) (Sound, error) {
		client, err := o.Provider(ctx)
		if err != nil {
			return Sound{}, err
		}
		// WAV, unlike bare samples, says at what rate a compatible server speaks.
		body, _ := json.Marshal(map[string]string{ // of strings only
			"model": cmp.Or(o.Settings.Model, "gpt-4o-mini-tts"), "voice": cmp.Or(o.Settings.Voice, defaultOpenAI),
			"input": sentence, "response_format": "wav",
		})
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

type elevenLabs struct {
	Env
	url string
}

func (e elevenLabs) key(ctx context.Context) (string, error) {
	key, err := e.Key(ctx, ElevenLabsKey)
	if err == nil && key == "" {
		err = errors.New("there is no key for ElevenLabs; `otomo voice key elevenlabs` stores one")
	}
	return key, err
}

func (e elevenLabs) Describe(ctx context.Context) api.VoiceEngine {
	engine := api.VoiceEngine{Title: "ElevenLabs", KeyName: ElevenLabsKey}
	if _, err := e.key(ctx); err != nil {
		engine.Problem = err.Error()
	}
	return engine
}

func (e elevenLabs) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	key, err := e.key(ctx)
	if err != nil {
		return nil, err
	}
	res, err := web.Do(ctx, web.Request{
		Method: method, URL: e.url + path, Body: body, Limit: maxSound,
		Header: http.Header{"Xi-Api-Key": {key}, "Content-Type": {"application/json"}},
	})
	if err != nil {
		return nil, fmt.Errorf("cannot reach ElevenLabs: %w", err)
	} else if res.Err() == nil {
		return res.Body, nil
	}
	detail := gjson.GetBytes(res.Body, "detail")
	said := cmp.Or(detail.Get("message").Str, detail.Get("0.msg").Str, detail.Str, http.StatusText(res.Status))
	return nil, errors.New("ElevenLabs refused: " + text.Line(strings.ReplaceAll(said, key, redact.Mark), 300))
}

func (e elevenLabs) Voices(ctx context.Context) ([]api.SpeakingVoice, error) {
	const maxPages = 10
	voices := []api.SpeakingVoice{{ID: defaultElevenLabs, Title: "George"}}
	query := url.Values{"page_size": {"100"}}
	for range maxPages {
		page, err := e.call(ctx, http.MethodGet, "/v2/voices?"+query.Encode(), nil)
		if err != nil {
			return nil, err
		}
		for _, voice := range gjson.GetBytes(page, "voices").Array() {
			if id := voice.Get("voice_id").Str; id != defaultElevenLabs {
				voices = append(voices, api.SpeakingVoice{ID: id, Title: text.Line(voice.Get("name").Str, 80)})
			}
		}
		if query.Set("next_page_token", gjson.GetBytes(page, "next_page_token").Str); !gjson.GetBytes(page, "has_more").Bool() {
			break
		}
	}
	return voices, nil
}

func (e elevenLabs) Open(context.Context) Say {
	path := "/v1/text-to-speech/" + url.PathEscape(cmp.Or(e.Settings.Voice, defaultElevenLabs)) + "?output_format=pcm_" + strconv.Itoa(pcm.Rate)
	return func(ctx context.Context, sentence string) (Sound, error) {
		body, _ := json.Marshal(map[string]string{"text": sentence, "model_id": cmp.Or(e.Settings.Model, "eleven_flash_v2_5")}) // of strings only
		sound, err := e.call(ctx, http.MethodPost, path, body)
		return Sound{pcm.Decode(sound), pcm.Rate}, err
	}
}
