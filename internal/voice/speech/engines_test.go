package speech

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/testenv"
	"otomo/internal/voice/host"
	"otomo/internal/voice/pcm"
)

// machine returns an Env in whose home the sound of "one" is 1, and that of "two" is 2.
func machine(t *testing.T, voice string) (Env, *testenv.Bin) {
	bin := testenv.NewBin(t)
	bin.Link("cat")
	bin.Write("one", string(pcm.EncodeWAV([]int16{1}, pcm.Rate)))
	bin.Write("two", string(pcm.EncodeWAV([]int16{2}, pcm.Rate)))
	return Env{Settings: config.VoiceSpeech{Voice: voice}, Host: host.Host{Runner: bin.Runner(), Scratch: t.TempDir()}}, bin
}

func says(t *testing.T, say Say, sentence string, want ...int16) {
	t.Helper()
	if got, err := say(t.Context(), sentence); !slices.Equal(got.Samples, want) {
		t.Errorf("%s: %v, %v", sentence, got, err)
	}
}

func TestEspeakSpeaksTextThatLooksLikeAnOption(t *testing.T) {
	env, bin := machine(t, "")
	bin.Link("espeak-ng")
	if sound, err := (espeak{env}).Open(t.Context())(t.Context(), "--help is an option"); pcm.RMS(sound.Samples) < 500 {
		t.Errorf("%d samples, %v", len(sound.Samples), err)
	}
	if voices, err := (espeak{env}).Voices(t.Context()); !slices.Contains(voices, api.SpeakingVoice{ID: "de", Title: "German"}) {
		t.Errorf("%v, %v", voices, err)
	}
}

func TestOmaspeakWritesToAFileThatIsRemoved(t *testing.T) {
	env, bin := machine(t, "F3")
	bin.Script("omaspeak", `[ "$1 $2 $3 $5" = "say --no-play --out --voice=F3" ] && cat "$HOME/$(cat)" >"$4"`)
	says(t, omaspeak{env}.Open(t.Context()), "two", 2)
	if left, _ := os.ReadDir(env.Scratch); len(left) > 0 {
		t.Error(left)
	}
}

func TestOmaspeakIsReadyOnceSetUpAndLocalOnlyIfItsOwnSettingsAre(t *testing.T) {
	env, bin := machine(t, "")
	bin.Script("omaspeak", "")
	if got := (omaspeak{env}).Describe(t.Context()); !strings.Contains(got.Problem, "omaspeak setup") {
		t.Errorf("%+v", got)
	}
	for kind, local := range map[string]bool{"audiocpp": true, "elevenlabs": false} {
		bin.Write(".config/omaspeak/config.toml", "[backend]\nkind = '"+kind+"'\n")
		if got := (omaspeak{env}).Describe(t.Context()); got.Local != local || got.Problem != "" {
			t.Errorf("%s: %+v", kind, got)
		}
	}
}

func TestAResidentEngineLoadsOnceAndAgainAfterAFailure(t *testing.T) {
	env, bin := machine(t, "")
	bin.Script("engine", `echo loaded >>"$HOME/log"
		while read -r line; do [ -f "$HOME/$line" ] || { echo "cannot say $line" >&2; exit 1; }; cat "$HOME/$line" >"$1/$line.wav"; done`)
	say := env.resident(t.Context(), "engine")
	says(t, say, "one", 1)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := say(cancelled, "one"); err != nil && !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	says(t, say, "two", 2)
	if _, err := say(t.Context(), "three"); err == nil || !strings.Contains(err.Error(), "cannot say three") {
		t.Error(err)
	}
	says(t, say, "two", 2)
	if log, _ := os.ReadFile(bin.Home + "/log"); string(log) != "loaded\nloaded\n" {
		t.Errorf("%q", log)
	}
}

func TestElevenLabsSpeaksListsItsVoicesAndKeepsTheKeyOutOfErrors(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch key, request := r.Header.Get("Xi-Api-Key"), r.URL.RequestURI()+" "+string(body); {
		case key == "new-account":
			fmt.Fprint(w, `{"voices":[],"has_more":false,"total_count":0,"next_page_token":null}`)
		case key != "good-key":
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"detail":{"status":"invalid_api_key","message":"Invalid API key %s"}}`, key)
		case request == `/v1/text-to-speech/a%2Fb?output_format=pcm_24000 {"model_id":"eleven_flash_v2_5","text":"Hi."}`:
			fmt.Fprint(w, "\x07\x00")
		case request == "/v2/voices?page_size=100&sort=name ":
			fmt.Fprint(w, `{"voices":[{"voice_id":"a/b","name":"Ann"}],"has_more":true,"next_page_token":"p2"}`)
		case request == "/v2/voices?next_page_token=p2&page_size=100&sort=name ":
			fmt.Fprint(w, `{"voices":[{"voice_id":"b","name":"Bo"}],"has_more":false}`)
		default:
			t.Error(request)
		}
	}))
	defer server.Close()
	env, _ := machine(t, "")
	key := "good-key"
	env.Key = func(context.Context, string) (string, error) { return key, nil }
	engine := elevenLabs{env, server.URL}
	says(t, engine.Open(t.Context()), "Hi.", 7)
	if voices, err := engine.Voices(t.Context()); len(voices) != 2 || voices[1].Title != "Bo" {
		t.Errorf("%v, %v", voices, err)
	}
	key = "new-account"
	if _, err := engine.Open(t.Context())(t.Context(), "Hi."); err == nil || !strings.Contains(err.Error(), "has no voice") {
		t.Error(err)
	}
	engine.Settings.Voice, key = "a/b", "wrong-key"
	if _, err := engine.Open(t.Context())(t.Context(), "Hi."); err == nil || !strings.Contains(err.Error(), "Invalid API key") || strings.Contains(err.Error(), key) {
		t.Error(err)
	}
}
