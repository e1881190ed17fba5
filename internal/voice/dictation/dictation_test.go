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
	"testing"

	"otomo/internal/config"
	"otomo/internal/model"
	"otomo/internal/testenv"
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
		bin.Script("voxtype", `[ "$1" = transcribe ] && [ -s "$2" ] && printf '`+output+`'`)
		env := Env{Runner: bin.Runner(), Scratch: t.TempDir()}
		if got, err := (voxtype{env}).Transcribe(t.Context(), make([]int16, pcm.Rate)); got != want || err != nil {
			t.Errorf("%q, %v", got, err)
		}
		if left, _ := os.ReadDir(env.Scratch); len(left) > 0 {
			t.Error(left)
		}
	}
}

func TestACompatibleEndpointGetsAFormWithTheSound(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, _, err := r.FormFile("file")
		if err != nil {
			t.Error(err)
			return
		}
		content, _ := io.ReadAll(file)
		samples, rate, _ := pcm.DecodeWAV(content)
		fmt.Fprintf(w, `{"text":"%s %s %s %s %d %d"}`, r.URL.Path, r.Header.Get("Authorization"), r.FormValue("model"), r.FormValue("language"), len(samples), rate)
	}))
	defer server.Close()
	engine := openAI{Env{Settings: config.VoiceDictation{Model: "small", Language: "de"}, Provider: func(context.Context) (*model.Client, error) {
		return model.New("local", config.Provider{BaseURL: server.URL + "/v1/"}, "key", 0), nil
	}}}
	if got, err := engine.Transcribe(t.Context(), make([]int16, pcm.Rate)); got != "/v1/audio/transcriptions Bearer key small de 16000 16000" {
		t.Errorf("%q, %v", got, err)
	}
}

func TestWhisperGetsABoundedGlossaryAndNeverRecitesIt(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Script("whisper-cli", `while [ "$1" != --prompt ]; do shift; done; printf %s "$2" >"$HOME/prompt"; echo " $2"`)
	engine := whisper{Env{
		Settings: config.VoiceDictation{Model: bin.Write("model.bin", "")}, Runner: bin.Runner(), Scratch: t.TempDir(),
		Hints: Hints{Glossary: slices.Repeat([]string{"Gruvbox", "Tokyo\nNight"}, 200)},
	}}
	if got, err := engine.Transcribe(t.Context(), nil); got != "" || err != nil {
		t.Errorf("%q, %v", got, err)
	}
	if prompt, _ := os.ReadFile(bin.Home + "/prompt"); !strings.HasPrefix(string(prompt), "Glossary: Gruvbox, Tokyo Night, ") || len(prompt) > maxGlossary+20 {
		t.Errorf("%q", prompt)
	}
}
