package voice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/model"
	"otomo/internal/voice/dictation"
	"otomo/internal/voice/host"
	"otomo/internal/voice/models"
	"otomo/internal/voice/speech"
)

// errNoSpeech is what voice.speech.engine = "none" comes to.
var errNoSpeech = errors.New(`voice.speech.engine is "none"`)

// A describer is an engine of either job.
type describer interface {
	Describe(context.Context) api.VoiceEngine
}

// A choice is the engines of one job, and the setting that picks among them.
type choice[E describer] struct {
	job, setting string
	// auto lists the names that the automatic setting tries, in order.
	auto    []string
	engines map[string]E
}

// A lack is why no engine is ready, with the download that would mend it.
type lack struct {
	error
	offer *api.VoiceModel
}

func (c choice[E]) pick(ctx context.Context) (engine E, name string, err error) {
	names := []string{c.setting}
	if c.setting == config.AutoEngine {
		names = c.auto
	}
	var problems []string
	var passedOver string
	for _, name := range names {
		engine, known := c.engines[name]
		if !known {
			return engine, "", errNoSpeech
		}
		about := engine.Describe(ctx)
		if c.setting == config.AutoEngine && about.Problem == "" && !about.Local {
			passedOver = " (" + about.Title + " is passed over, because it is set to use a cloud service)"
			continue
		}
		if about.Problem == "" {
			return engine, name, nil
		}
		if problems = append(problems, about.Problem); about.Model != nil && err == nil {
			err = lack{errors.New(about.Problem), about.Model}
		}
	}
	if err == nil && len(names) > 1 {
		err = fmt.Errorf("no %s engine is ready%s: %s", c.job, passedOver, problems[len(problems)-1])
	}
	return engine, "", cmp.Or(err, errors.New(problems[0]))
}

func (c choice[E]) list(ctx context.Context, names []string) (all []api.VoiceEngine) {
	_, inUse, _ := c.pick(ctx) // then none is in use
	for _, name := range names {
		if engine, ok := c.engines[name]; ok {
			about := engine.Describe(ctx)
			about.Job, about.Name, about.InUse = c.job, name, name == inUse
			all = append(all, about)
		}
	}
	return all
}

func (s *Service) shelf() models.Shelf {
	return models.Shelf{Dir: filepath.Join(s.deps.Dirs.Data, "models"), Hub: s.deps.Runner.Getenv("HF_ENDPOINT")}
}

func (s *Service) host(keys map[string]string) host.Host {
	return host.Host{
		Runner: s.deps.Runner, Shelf: s.shelf(), Scratch: s.scratch(),
		Client: func(ctx context.Context, provider string) (*model.Client, error) {
			return s.deps.Providers.Audio(ctx, provider, keys)
		},
	}
}

func (s *Service) ears(settings config.VoiceDictation, keys map[string]string, hints dictation.Hints) choice[dictation.Engine] {
	engines := dictation.Engines(dictation.Env{Host: s.host(keys), Settings: settings, Hints: hints})
	return choice[dictation.Engine]{api.DictationJob, settings.Engine, []string{"voxtype", "whisper"}, engines}
}

func (s *Service) mouths(settings config.VoiceSpeech, keys map[string]string) choice[speech.Engine] {
	engines := speech.Engines(speech.Env{Host: s.host(keys), Settings: settings, Key: s.deps.Providers.Store().Get})
	return choice[speech.Engine]{api.SpeechJob, settings.Engine, []string{"omaspeak", "piper", "kokoro", "espeak"}, engines}
}

// ear returns the dictation engine in use. If a download would give one, the panel is offered it.
func (s *Service) ear(ctx context.Context, settings config.Voice, keys map[string]string, hints dictation.Hints) (dictation.Engine, error) {
	engine, _, err := s.ears(settings.Dictation, keys, hints).pick(ctx)
	s.offer(err)
	return engine, err
}

// mouth is ear for the speech engine, which stays loaded until ctx ends.
func (s *Service) mouth(ctx context.Context, settings config.Voice, keys map[string]string) (speech.Say, error) {
	engine, _, err := s.mouths(settings.Speech, keys).pick(ctx)
	if s.offer(err); err != nil {
		return nil, err
	}
	return engine.Open(ctx), nil
}

func (s *Service) offer(err error) {
	if missing, ok := errors.AsType[lack](err); ok {
		s.board.update(func(v *api.VoiceState) { v.Missing = missing.offer })
	}
}

// findMissing works out which model to offer. It leaves the cloud engines, and so the keyring, alone.
func (s *Service) findMissing(ctx context.Context) {
	var problems []error
	if settings := s.deps.Config.Current().Voice; settings.Enabled {
		if ears := s.ears(settings.Dictation, nil, dictation.Hints{}); ears.setting == config.AutoEngine || slices.Contains(ears.auto, ears.setting) {
			_, _, err := ears.pick(ctx)
			problems = append(problems, err)
		}
		if mouths := s.mouths(settings.Speech, nil); mouths.setting == config.AutoEngine || slices.Contains(mouths.auto, mouths.setting) {
			_, _, err := mouths.pick(ctx)
			problems = append(problems, err)
		}
	}
	missing, _ := errors.AsType[lack](errors.Join(problems...))
	s.board.update(func(v *api.VoiceState) { v.Missing = missing.offer })
}

// Engines describes every engine.
func (s *Service) Engines(ctx context.Context, keys map[string]string) []api.VoiceEngine {
	settings := s.deps.Config.Current().Voice
	return slices.Concat(s.ears(settings.Dictation, keys, dictation.Hints{}).list(ctx, config.DictationEngines()), s.mouths(settings.Speech, keys).list(ctx, config.SpeechEngines()))
}

// InUse names the engine that does a job, or says why none does.
func (s *Service) InUse(ctx context.Context, job string, keys map[string]string) (name string, err error) {
	if settings := s.deps.Config.Current().Voice; job == api.DictationJob {
		_, name, err = s.ears(settings.Dictation, keys, dictation.Hints{}).pick(ctx)
	} else if _, name, err = s.mouths(settings.Speech, keys).pick(ctx); errors.Is(err, errNoSpeech) {
		return "none", nil
	}
	return name, err
}

// Voices lists the voices of the speech engine in use, or of one that only lacks a download.
func (s *Service) Voices(ctx context.Context, keys map[string]string) ([]api.SpeakingVoice, error) {
	settings := s.deps.Config.Current().Voice.Speech
	mouths := s.mouths(settings, keys)
	engine, _, err := mouths.pick(ctx)
	if missing, ok := errors.AsType[lack](err); ok {
		name, _, _ := strings.Cut(missing.offer.ID, "/")
		engine = mouths.engines[name]
	} else if err != nil {
		return nil, err
	}
	voices, err := engine.Voices(ctx)
	for i := range voices {
		voices[i].Chosen = voices[i].ID == settings.Voice || i == 0 && settings.Voice == ""
	}
	return voices, err
}

// Microphones lists the sources of sound.
func (s *Service) Microphones(ctx context.Context) ([]api.Microphone, error) {
	chosen := s.deps.Config.Current().Voice.Microphone
	found, err := s.sound.Microphones(ctx)
	list := []api.Microphone{}
	for _, m := range found {
		list = append(list, api.Microphone{Name: m.Name, Title: m.Title, Default: m.Default, Chosen: m.Name == chosen})
	}
	return list, err
}

// Microphone names the one that would be listened to, or says why none can be.
func (s *Service) Microphone(ctx context.Context) (string, error) {
	mic, err := s.sound.Microphone(ctx, s.deps.Config.Current().Voice.Microphone)
	return mic.Title, err
}

// SetKey stores the key of a speech service, or with none deletes it, and says how that went.
func (s *Service) SetKey(ctx context.Context, name, key string) (string, error) {
	if err := CheckKeyName(s.deps.Config.Current(), name); err != nil {
		return "", err
	}
	if strings.TrimSpace(key) == "" {
		return "The key is erased.", s.deps.Providers.Store().Delete(ctx, name)
	}
	where, err := s.deps.Providers.Store().Set(ctx, name, key)
	return "The key is in " + where + ".", err
}

// CheckKeyName says why no key can be stored under a name.
func CheckKeyName(cfg *config.Config, name string) error {
	if _, known := cfg.Providers[name]; !known && name != speech.ElevenLabsKey {
		return fmt.Errorf("%.40q is neither %s nor one of the providers", name, speech.ElevenLabsKey)
	}
	return nil
}
