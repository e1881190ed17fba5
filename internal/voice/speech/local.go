package speech

import (
	"cmp"
	"context"
	_ "embed" // for Kokoro's script
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"otomo/internal/api"
	"otomo/internal/sys/proc"
	"otomo/internal/voice/models"
	"otomo/internal/voice/pcm"
)

const (
	// timeout allows for loading a model.
	timeout  = 2 * time.Minute
	maxSound = 32 << 20

	defaultPiper  = "en_US-ljspeech-medium"
	defaultKokoro = "af_heart"
	defaultEspeak = "en-us"
)

type omaspeak struct{ Env }

func (o omaspeak) Describe(context.Context) api.VoiceEngine {
	engine := o.Program("Omaspeak", "omaspeak", "omarchy pkg add omaspeak-bin && omaspeak setup")
	switch settings, err := o.SettingsOf("omaspeak"); {
	case engine.Problem != "":
	case os.IsNotExist(err):
		engine.Problem = "Omaspeak has no model yet; `omaspeak setup` gets one"
	case err != nil:
		engine.Problem = err.Error()
	default:
		engine.Local = !settings.CloudBackend()
	}
	return engine
}

func (o omaspeak) Voices(ctx context.Context) ([]api.SpeakingVoice, error) {
	out, err := o.Runner.Output(ctx, proc.Cmd{Argv: []string{"omaspeak", "voices", "--json"}})
	voices := []api.SpeakingVoice{{Title: "As set in Omaspeak"}}
	for _, name := range gjson.GetBytes(out, "@dig:name").Array() {
		voices = append(voices, named(name.Str)...)
	}
	return voices, err
}

func (o omaspeak) Open(context.Context) Say {
	return func(ctx context.Context, sentence string) (Sound, error) {
		return pcm.Lend(o.Scratch, nil, func(path string) (Sound, error) {
			argv := []string{"omaspeak", "say", "--no-play", "--out", path}
			if o.Settings.Voice != "" {
				argv = append(argv, "--voice="+o.Settings.Voice)
			}
			if _, err := o.Runner.Output(ctx, proc.Cmd{Argv: argv, Stdin: []byte(sentence), Timeout: timeout}); err != nil {
				return Sound{}, err
			}
			return load(path)
		})
	}
}

func load(path string) (Sound, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return Sound{}, err
	}
	return decode(file)
}

type piper struct{ Env }

// program allows for Arch, where "piper" is a tool for mice.
func (p piper) program() string {
	if _, err := p.Runner.Find("piper-tts"); err == nil {
		return "piper-tts"
	}
	if _, err := p.Runner.Find("ratbagctl"); err == nil {
		if file, _ := p.Runner.Find("piper"); filepath.Dir(file) == "/usr/bin" {
			return "piper-tts"
		}
	}
	return "piper"
}

func (p piper) model() (string, *api.VoiceModel, error) {
	return p.Shelf.Locate(cmp.Or(p.Settings.Voice, defaultPiper), models.Piper)
}

func (p piper) Describe(context.Context) api.VoiceEngine {
	engine := p.Program("Piper", p.program(), "uv tool install piper-tts")
	if _, offer, err := p.model(); engine.Problem == "" && err != nil {
		engine.Problem, engine.Model = err.Error(), offer
	}
	return engine
}

// Voices lists those that are downloaded, after a few whose recordings are in the public domain.
func (p piper) Voices(context.Context) ([]api.SpeakingVoice, error) {
	names := []string{defaultPiper, "en_US-john-medium", "en_GB-cori-high"}
	files, _ := os.ReadDir(p.Shelf.Dir) // there is no folder before the first download
	for _, file := range files {
		if name, is := strings.CutSuffix(file.Name(), ".onnx"); is && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return named(names...), nil
}

func (p piper) Open(ctx context.Context) Say {
	file, _, _ := p.model() // if it has gone since Describe, Piper says so
	return p.resident(ctx, p.program(), "--model", file, "--output_dir")
}

//go:embed kokoro.py
var kokoroScript string

type kokoro struct{ Env }

func (k kokoro) Describe(ctx context.Context) api.VoiceEngine {
	engine := api.VoiceEngine{Title: "Kokoro", Local: true}
	const probe = `import importlib.util, sys; sys.exit(not importlib.util.find_spec("kokoro"))`
	if _, err := k.Runner.Output(ctx, proc.Cmd{Argv: []string{"python3", "-c", probe}, Dir: "/"}); err != nil {
		engine.Problem = "Kokoro is not installed; `pip install kokoro` installs it, on Python 3.10 to 3.12"
	}
	return engine
}

func (kokoro) Voices(context.Context) ([]api.SpeakingVoice, error) {
	return named(defaultKokoro, "af_bella", "af_nicole", "am_fenrir", "am_michael", "am_puck", "bf_emma", "bm_fable", "bm_george",
		"ef_dora", "ff_siwis", "hf_alpha", "if_sara", "jf_alpha", "pf_dora", "zf_xiaoxiao"), nil
}

func (k kokoro) Open(ctx context.Context) Say {
	return k.resident(ctx, "python3", "-c", kokoroScript, cmp.Or(k.Settings.Voice, defaultKokoro))
}

type espeak struct{ Env }

func (e espeak) Describe(context.Context) api.VoiceEngine {
	return e.Program("eSpeak NG", "espeak-ng", "sudo pacman -S espeak-ng")
}

func (e espeak) Voices(ctx context.Context) ([]api.SpeakingVoice, error) {
	out, err := e.Runner.Output(ctx, proc.Cmd{Argv: []string{"espeak-ng", "--voices"}})
	voices := []api.SpeakingVoice{{ID: defaultEspeak, Title: "English (America)"}}
	_, table, _ := strings.Cut(string(out), "\n")
	for row := range strings.Lines(table) {
		if cells := strings.Fields(row); len(cells) > 3 && cells[1] != defaultEspeak {
			voices = append(voices, api.SpeakingVoice{ID: cells[1], Title: strings.ReplaceAll(cells[3], "_", " ")})
		}
	}
	return voices, err
}

func (e espeak) Open(context.Context) Say {
	return func(ctx context.Context, sentence string) (Sound, error) {
		file, err := e.Runner.Output(ctx, proc.Cmd{
			Argv:  []string{"espeak-ng", "--stdin", "--stdout", "-v", cmp.Or(e.Settings.Voice, defaultEspeak)},
			Stdin: []byte(sentence), MaxOutput: maxSound,
		})
		if err != nil {
			return Sound{}, err
		}
		return decode(file)
	}
}
