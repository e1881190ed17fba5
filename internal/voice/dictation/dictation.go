// Package dictation turns speech into text.
package dictation

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime/multipart"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
	"otomo/internal/voice/host"
	"otomo/internal/voice/models"
	"otomo/internal/voice/pcm"
)

const (
	// timeout allows a large model a long dictation.
	timeout = 10 * time.Minute
	// maxGlossary bytes stay within the 224 tokens that Whisper takes as a prompt.
	maxGlossary   = 500
	glossaryStart = "Glossary:"
)

// An Engine is one way to transcribe.
type Engine interface {
	// Describe says what it is, and what it lacks.
	Describe(context.Context) api.VoiceEngine
	// Transcribe returns the words in some speech, which may be none.
	Transcribe(ctx context.Context, speech []int16) (string, error)
}

// Env is what the engines work with.
type Env struct {
	host.Host
	Settings config.VoiceDictation
	Hints    Hints
}

// Hints tell whisper.cpp what to expect. No other engine gets them.
type Hints struct {
	// Glossary holds names that it would otherwise spell by ear. Those past maxGlossary are left out.
	Glossary []string
	// Brief says that the speech lasts a few seconds, and that only its first words matter.
	Brief bool
}

func (h Hints) args() (args []string) {
	var list string
	for _, name := range h.Glossary {
		if name = text.Line(name, 60); len(list)+len(name) <= maxGlossary {
			list += ", " + name
		}
	}
	if list != "" {
		args = []string{"--prompt", glossaryStart + list[1:] + "."}
	}
	if h.Brief {
		// Ten seconds of context, not thirty, take a third of the time. With less, Whisper stutters.
		args = append(args, "--audio-ctx", "512", "--no-fallback")
	}
	return args
}

// Engines returns every engine by name.
func Engines(env Env) map[string]Engine {
	return map[string]Engine{"voxtype": voxtype{env}, "whisper": whisper{env}, "openai": openAI{env}}
}

var annotation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[[^\]]*\]|<\|[^|]*\|>|♪[^♪]*♪?`) })

// words removes what a recogniser says about sounds, such as "[BLANK_AUDIO]" and "(typing)".
func words(transcript string) string {
	s := strings.Join(strings.Fields(annotation().ReplaceAllString(text.Clean(transcript), " ")), " ")
	bare := strings.TrimRight(s, ". ")
	aside := strings.HasPrefix(bare, "(") && strings.HasSuffix(bare, ")") || strings.HasPrefix(bare, "*") && strings.HasSuffix(bare, "*")
	if aside || !strings.ContainsFunc(s, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return ""
	}
	return strings.TrimPrefix(s, "- ")
}

// run gives speech to a program as its last argument, and returns what it printed.
func (e Env) run(ctx context.Context, speech []int16, argv ...string) (string, error) {
	res, err := pcm.Lend(e.Scratch, pcm.ForRecognition(speech), func(path string) (*proc.Result, error) {
		return e.Runner.Run(ctx, proc.Cmd{Argv: append(argv, path), Timeout: timeout})
	})
	if err != nil {
		return "", err
	}
	// The reason follows much that is none, and whisper-cli exits with 0 after some, such as an unknown language.
	switch reason := complaint().FindSubmatch(res.Stderr); {
	case res.TimedOut:
		return "", fmt.Errorf("%s did not finish within %v; choose a smaller model", argv[0], timeout)
	case reason != nil && (res.ExitCode != 0 || len(res.Stdout) == 0):
		return "", fmt.Errorf("%s failed: %s", argv[0], text.Line(string(reason[1]), 300))
	case res.ExitCode != 0:
		return "", fmt.Errorf("%s failed with status %d: %s", argv[0], res.ExitCode, text.Line(string(res.Stderr[max(0, len(res.Stderr)-300):]), 300))
	}
	return string(res.Stdout), nil
}

var complaint = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[Ee]rror: (.+)`) })

// voxtype transcribes with whatever model the user gave Voxtype. Its daemon is not needed.
type voxtype struct{ Env }

func (v voxtype) Describe(context.Context) api.VoiceEngine {
	engine := v.Program("Voxtype", "voxtype", "omarchy voxtype install")
	if engine.Problem != "" {
		return engine
	}
	settings, err := v.SettingsOf("voxtype", "/etc/voxtype/config.toml")
	if err != nil && !os.IsNotExist(err) {
		engine.Problem = err.Error()
	}
	engine.Local = v.local(settings)
	return engine
}

// local reports whether Voxtype keeps speech on this machine. An engine of its that is new may not.
func (v voxtype) local(settings host.Settings) bool {
	name, _ := settings["engine"].(string)
	switch strings.ToLower(cmp.Or(v.Runner.Getenv("VOXTYPE_ENGINE"), name)) {
	case "", "whisper":
		return cmp.Or(settings.Text("whisper", "mode"), settings.Text("whisper", "backend")) != "remote" ||
			web.IsLocal(cmp.Or(v.Runner.Getenv("VOXTYPE_REMOTE_ENDPOINT"), settings.Text("whisper", "remote_endpoint")))
	case "cohere", "dolphin", "moonshine", "omnilingual", "openvino", "paraformer", "parakeet", "sensevoice":
		return true
	}
	return false
}

func (v voxtype) Transcribe(ctx context.Context, speech []int16) (string, error) {
	out, err := v.run(ctx, speech, "voxtype", "--quiet", "transcribe") // or its log goes to stdout too
	// Progress comes first, and then an empty line and the text, unless it heard no speech.
	_, transcript, _ := strings.Cut(out, "\n\n")
	return words(transcript), err
}

type whisper struct{ Env }

func (w whisper) model() (string, *api.VoiceModel, error) {
	return w.Shelf.Locate(cmp.Or(w.Settings.Model, "base"), models.Whisper)
}

func (w whisper) Describe(context.Context) api.VoiceEngine {
	engine := w.Program("whisper.cpp", "whisper-cli", "sudo pacman -S whisper-cpp")
	if _, offer, err := w.model(); engine.Problem == "" && err != nil {
		engine.Problem, engine.Model = err.Error(), offer
	}
	return engine
}

func (w whisper) Transcribe(ctx context.Context, speech []int16) (string, error) {
	file, _, err := w.model()
	if err != nil {
		return "", err
	}
	// Whisper skips a sound of under a second.
	speech = append(speech[:len(speech):len(speech)], make([]int16, max(0, pcm.Rate*5/4-len(speech)))...)
	// Its threads spin while they wait for one another, so they must not want every core.
	threads := min(max(runtime.NumCPU()/2, 1), 8)
	out, err := w.run(ctx, speech, slices.Concat([]string{
		"whisper-cli", "--model", file, "--language", cmp.Or(w.Settings.Language, "auto"),
		"--threads", strconv.Itoa(threads), "--beam-size", "1", "--no-timestamps", "--no-prints",
	}, w.Hints.args(), []string{"--file"})...)
	// At a sound that it cannot make out, it may recite its prompt.
	if strings.HasPrefix(words(out), glossaryStart) {
		return "", err
	}
	return words(out), err
}

type openAI struct{ Env }

func (o openAI) Describe(ctx context.Context) api.VoiceEngine {
	return o.Endpoint(ctx, o.Settings.Provider)
}

// model is one that OpenAI has not retired, or else the name that compatible servers answer to.
func (o openAI) model() string {
	if o.Settings.Provider == host.OpenAI {
		return cmp.Or(o.Settings.Model, "gpt-transcribe")
	}
	return cmp.Or(o.Settings.Model, "whisper-1")
}

func (o openAI) Transcribe(ctx context.Context, speech []int16) (string, error) {
	client, err := o.Client(ctx, o.Settings.Provider)
	if err != nil {
		return "", err
	}
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	err = form.WriteField("model", o.model())
	if field := "language"; o.Settings.Language != "" {
		if strings.HasPrefix(o.model(), "gpt-transcribe") {
			field = "languages[]"
		}
		err = errors.Join(err, form.WriteField(field, o.Settings.Language))
	}
	file, fileErr := form.CreateFormFile("file", "speech.wav")
	if err := errors.Join(err, fileErr); err != nil {
		return "", err
	}
	if _, err := file.Write(pcm.ForRecognition(speech)); err != nil {
		return "", err
	}
	if err := form.Close(); err != nil {
		return "", err
	}
	answer, err := client.PostAudio(ctx, "transcriptions", form.FormDataContentType(), body.Bytes())
	if err != nil {
		return "", err
	}
	var transcript struct{ Text *string }
	if json.Unmarshal(answer, &transcript) != nil || transcript.Text == nil {
		return "", fmt.Errorf("%s answered with no transcript; check voice.dictation.provider", o.Settings.Provider)
	}
	return words(*transcript.Text), nil
}
