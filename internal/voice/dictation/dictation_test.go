package dictation

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"otomo/internal/config"
	"otomo/internal/model"
	"otomo/internal/testenv"
	"otomo/internal/voice/host"
	"otomo/internal/voice/pcm"
)

func TestWhatARecogniserSaysOfSoundsIsNoSpeech(t *testing.T) {
	for transcript, want := range map[string]string{
		" [BLANK_AUDIO]\n": "", " (keyboard clicking)": "", "*sighs*.": "", "♪ la la ♪": "", " ...": "",
		"\n [Music] Call Ann (my sister)\n today.": "Call Ann (my sister) today.", "- Yes.": "Yes.",
	} {
		if got := words(transcript); got != want {
			t.Errorf("%q became %q", transcript, got)
		}
	}
}

func TestVoxtypesProgressIsNoTranscriptAndNoSoundIsLeft(t *testing.T) {
	const progress = `Loading audio file\nProcessing 16000 samples (1.00s)...\n`
	for output, want := range map[string]string{progress + `\nHello there.\n`: "Hello there.", progress + `No speech detected, skipping transcription.\n`: ""} {
		bin := testenv.NewBin(t)
		bin.Script("voxtype", `[ "$1 $2" = "--quiet transcribe" ] && [ -s "$3" ] && printf '`+output+`'`)
		env := Env{Host: host.Host{Runner: bin.Runner(), Scratch: t.TempDir()}}
		if got, err := (voxtype{env}).Transcribe(t.Context(), make([]int16, pcm.Rate)); got != want || err != nil {
			t.Errorf("%q, %v", got, err)
		}
		if left, _ := os.ReadDir(env.Scratch); len(left) > 0 {
			t.Error(left)
		}
	}
}

func TestVoxtypeIsLocalOnlyIfItsOwnSettingsAre(t *testing.T) {
	for settings, local := range map[string]bool{
		"": true, "[whisper]\nmodel = 'base.en'": true, "\ufeffengine = 'parakeet'\r\n[whisper]\r\nmode = 'remote'\r\n": true,
		"[whisper]\nmode = 'remote'\nremote_endpoint = 'http://127.0.0.1:8080'": true,
		"[whisper]\nmode = 'remote'\nremote_endpoint = 'https://stt.example'":   false,
		"whisper.backend = 'remote'":                                            false, "engine = 'soniox'": false, "engine = 'next-year'": false,
	} {
		bin := testenv.NewBin(t)
		bin.Script("voxtype", "")
		bin.Write(".config/voxtype/config.toml", settings)
		if got := (voxtype{Env{Host: host.Host{Runner: bin.Runner()}}}).Describe(t.Context()); got.Local != local || got.Problem != "" {
			t.Errorf("%q: %+v", settings, got)
		}
	}
}

func TestAnEndpointGetsTheFormThatItsModelTakesAndASecondTry(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, _, err := r.FormFile("file")
		if err != nil {
			t.Error(err)
			return
		}
		if requests.Add(1) == 1 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		content, _ := io.ReadAll(file)
		samples, rate, _ := pcm.DecodeWAV(content)
		fmt.Fprintf(w, `{"text":"%s %s %s %d %d"}`, r.URL.Path, r.Header.Get("Authorization"), r.PostForm.Encode(), len(samples), rate)
	}))
	defer server.Close()
	h := host.Host{Client: func(_ context.Context, provider string) (*model.Client, error) {
		return model.New(provider, config.Provider{BaseURL: server.URL + "/v1/"}, "key", 0), nil
	}}
	for settings, form := range map[config.VoiceDictation]string{
		{Provider: "openai", Language: "de"}: "languages%5B%5D=de&model=gpt-transcribe",
		{Provider: "local", Language: "de"}:  "language=de&model=whisper-1",
		{Provider: "local", Model: "small"}:  "model=small",
	} {
		got, err := openAI{Env{Host: h, Settings: settings}}.Transcribe(t.Context(), make([]int16, pcm.Rate))
		if got != "/v1/audio/transcriptions Bearer key "+form+" 16000 16000" {
			t.Errorf("%q, %v", got, err)
		}
	}
}

func TestWhispersReasonIsToldWhateverItsStatus(t *testing.T) {
	for script, want := range map[string]string{
		`echo "error: unknown language 'jp'"; echo "usage: whisper-cli"`:                       "whisper-cli failed: unknown language 'jp'",
		`printf '%600s\n' loading; echo "error: failed to initialize whisper context"; exit 3`: "whisper-cli failed: failed to initialize whisper context",
		`echo "out of memory"; exit 134`:                                                       "whisper-cli failed with status 134: out of memory",
	} {
		bin := testenv.NewBin(t)
		bin.Script("whisper-cli", "exec >&2; "+script)
		env := Env{Host: host.Host{Runner: bin.Runner(), Scratch: t.TempDir()}, Settings: config.VoiceDictation{Model: bin.Write("model.bin", "")}}
		if _, err := (whisper{env}).Transcribe(t.Context(), nil); err == nil || err.Error() != want {
			t.Errorf("%s: %v", script, err)
		}
	}
}

func FuzzWords(f *testing.F) {
	f.Add(" [Music] Call <|en|> Ann ♪ la\x1b[0m (typing)")
	f.Fuzz(func(t *testing.T, transcript string) {
		if got := words(transcript); strings.ContainsAny(got, "\n\x1b♪") || got != strings.TrimSpace(got) {
			t.Errorf("%q became %q", transcript, got)
		}
	})
}

func TestWhisperGetsABoundedGlossaryAndNeverRecitesIt(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Script("whisper-cli", `while [ "$1" != --prompt ]; do shift; done; printf %s "$2" >"$HOME/prompt"; echo " $2"`)
	engine := whisper{Env{
		Settings: config.VoiceDictation{Model: bin.Write("model.bin", "")}, Host: host.Host{Runner: bin.Runner(), Scratch: t.TempDir()},
		Hints: Hints{Glossary: slices.Repeat([]string{"Gruvbox", "Tokyo\nNight"}, 200)},
	}}
	if got, err := engine.Transcribe(t.Context(), nil); got != "" || err != nil {
		t.Errorf("%q, %v", got, err)
	}
	if prompt, _ := os.ReadFile(bin.Home + "/prompt"); !strings.HasPrefix(string(prompt), "Glossary: Gruvbox, Tokyo Night, ") || len(prompt) > maxGlossary+20 {
		t.Errorf("%q", prompt)
	}
}
