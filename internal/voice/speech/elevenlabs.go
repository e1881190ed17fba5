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

// Voices lists the account's own. There is no voice that every account has.
func (e elevenLabs) Voices(ctx context.Context) (voices []api.SpeakingVoice, _ error) {
	const maxPages = 10
	query := url.Values{"page_size": {"100"}, "sort": {"name"}}
	for range maxPages {
		page, err := e.call(ctx, http.MethodGet, "/v2/voices?"+query.Encode(), nil)
		if err != nil {
			return nil, err
		}
		for _, voice := range gjson.GetBytes(page, "voices").Array() {
			voices = append(voices, api.SpeakingVoice{ID: voice.Get("voice_id").Str, Title: text.Line(voice.Get("name").Str, 80)})
		}
		if query.Set("next_page_token", gjson.GetBytes(page, "next_page_token").Str); !gjson.GetBytes(page, "has_more").Bool() {
			break
		}
	}
	if len(voices) == 0 {
		return nil, errors.New("your ElevenLabs account has no voice; add one to My Voices on its site")
	}
	return voices, nil
}

func (e elevenLabs) Open(context.Context) Say {
	voice := e.Settings.Voice
	return func(ctx context.Context, sentence string) (Sound, error) {
		if voice == "" {
			voices, err := e.Voices(ctx)
			if err != nil {
				return Sound{}, err
			}
			voice = voices[0].ID
		}
		body, _ := json.Marshal(map[string]string{"text": sentence, "model_id": cmp.Or(e.Settings.Model, "eleven_flash_v2_5")}) // of strings only
		sound, err := e.call(ctx, http.MethodPost, "/v1/text-to-speech/"+url.PathEscape(voice)+"?output_format=pcm_"+strconv.Itoa(pcm.Rate), body)
		return Sound{pcm.Decode(sound), pcm.Rate}, err
	}
}
