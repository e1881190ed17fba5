package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/assistant"
	"otomo/internal/config"
	"otomo/internal/gate/activity"
	"otomo/internal/voice"
)

func (d *daemon) voiceFeature() feature {
	d.voice = voice.New(voice.Deps{
		Config: d.config, Dirs: d.dirs, Runner: d.box.Runner, Providers: d.providers, Agent: voiceAgent{d},
		Panel: d.panelSpeaker(api.Keys{}), Bus: d.session.Bus, Locked: d.locked, Begin: d.clients.beginOwn,
		Names:   d.spokenNames,
		Changed: func() { d.changed(api.VoiceTopic) },
		Levels:  func(levels string) { tell(d.cards.allPanels(), api.Event{Type: api.VoiceLevels, Text: levels}) },
	})
	return feature{
		methods: func(t methodTable) {
			d.talkMethods(t)
			d.voiceSetupMethods(t)
		},
		run: d.voice.Run, saved: d.voice.Saved, needed: d.voice.Busy, settings: d.voiceSettings, probes: d.voiceProbes,
	}
}

// spokenNames lists the themes and the apps.
func (d *daemon) spokenNames() (names []string) {
	themes, _ := d.omarchy.Themes() // without Omarchy there are none
	for _, theme := range themes {
		names = append(names, theme.Title)
	}
	return append(names, d.suggester.Apps.Now().Names()...)
}

// panelSpeaker is the caller of a conversation that no terminal holds.
func (d *daemon) panelSpeaker(keys api.Keys) voice.Caller {
	return voice.Caller{Keys: keys.Keys, Dir: d.dirs.Scratch(), Approver: approver{cards: &d.cards}}
}

func (d *daemon) talkMethods(t methodTable) {
	s := d.voice
	for method, do := range map[api.Method[api.None, api.None]]func(){
		api.CancelVoice: s.Cancel, api.FinishDictation: s.FinishDictation, api.CancelDictation: s.CancelDictation,
		api.StopReading: s.StopReading, api.CancelVoiceDownload: s.CancelDownload,
	} {
		handleIntent(t, method, func(context.Context, api.None) error { do(); return nil })
	}
	for method, do := range map[api.Method[api.Keys, api.None]]func(voice.Caller){api.ToggleVoice: s.Toggle, api.NewVoiceChat: s.Start} {
		handleIntent(t, method, func(_ context.Context, keys api.Keys) error { do(d.panelSpeaker(keys)); return nil })
	}
	handlePlain(t, api.GetVoice, func(ctx context.Context, c api.VoiceCursor) (api.VoiceState, error) {
		s.Show()
		return s.State(ctx, c.After)
	})
	handle(t, api.Talk, func(ctx context.Context, c *client, keys api.Keys) (api.Named, error) {
		id, err := s.Talk(ctx, voice.Caller{Keys: keys.Keys, Dir: c.dir(), Approver: d.cards.approverFor(c), Emit: c.emit})
		return api.Named{ID: id}, err
	})
	handleIntent(t, api.ForgetVoice, func(ctx context.Context, _ api.None) error { return s.Forget(ctx) })
	handleIntent(t, api.SetVoiceView, func(_ context.Context, c api.ViewChoice) error { return s.SetView(c.View) })
	handlePlain(t, api.Dictate, func(ctx context.Context, keys api.Keys) (api.Words, error) {
		return s.Dictate(ctx, keys.Keys)
	})
	handleIntent(t, api.ReadAloud, func(ctx context.Context, r api.Reading) (err error) {
		if r.Turn != "" {
			r.Text, err = d.history.Answer(ctx, r.Turn)
		} else if r.Digest != 0 {
			r.Text, err = d.digestAloud(ctx, r.Digest)
		}
		if err != nil {
			return err
		}
		return s.Read(ctx, r.Keys.Keys, r.ID, r.Text)
	})
}

// digestAloud returns a digest's finished text, without what the user has dealt with.
func (d *daemon) digestAloud(ctx context.Context, id int64) (string, error) {
	digest, err := d.digest.Read(ctx, id)
	lines := []string{digest.Title}
	for _, section := range digest.Sections {
		if open := slices.DeleteFunc(section.Entries, func(e api.DigestEntry) bool { return e.Status != "" }); len(open) > 0 {
			lines = append(lines, section.Title)
			for _, e := range open {
				lines = append(lines, e.Headline, e.Explanation)
			}
		}
	}
	// It is plain text, which must not open a block of code or a table.
	return strings.NewReplacer("`", "", "~~~", "", "|", ",").Replace(strings.Join(append(lines, digest.Footer...), "\n")), err
}

func (d *daemon) voiceSetupMethods(t methodTable) {
	s := d.voice
	handleIntent(t, api.EnableVoice, func(_ context.Context, to api.Switch) error {
		defer d.changed(api.SettingsTopic)
		return s.Enable(to.On)
	})
	handleGet(t, api.ListMicrophones, s.Microphones)
	handlePlain(t, api.ListEngines, func(ctx context.Context, keys api.Keys) ([]api.VoiceEngine, error) {
		return s.Engines(ctx, keys.Keys), nil
	})
	handlePlain(t, api.ListVoices, func(ctx context.Context, keys api.Keys) ([]api.SpeakingVoice, error) {
		return s.Voices(ctx, keys.Keys)
	})
	handlePlain(t, api.SetVoiceKey, func(ctx context.Context, c api.Credential) (api.Message, error) {
		defer d.changed(api.SettingsTopic)
		return message(s.SetKey(ctx, c.Provider, c.Key))
	})
	handlePlain(t, api.DownloadVoiceModel, func(ctx context.Context, m api.Named) (api.Message, error) {
		defer d.changed(api.SettingsTopic)
		return message(s.Download(ctx, m.ID))
	})
	handlePlain(t, api.TestVoice, func(ctx context.Context, test api.VoiceTest) (api.Message, error) {
		return message(s.Test(ctx, test.What, test.Keys.Keys))
	})
}

// A voiceAgent is the assistant and its history, as Voice sees them.
type voiceAgent struct{ *daemon }

func (a voiceAgent) Ask(ctx context.Context, t voice.Turn) (api.Answer, error) {
	if err := a.makeScratchDir(); err != nil {
		return api.Answer{}, err
	}
	return a.assistant.Ask(ctx, assistant.Asker{
		Dir: t.Dir, Approver: t.Approver, Emit: a.panel.steppingAside(ctx, t.Emit), Manner: t.Manner, Began: t.Began,
	}, t.Question)
}

func (a voiceAgent) Record(ctx context.Context, conversation, speaker, line string) (string, error) {
	cfg := a.config.Current()
	return a.history.Record(ctx, conversation, cmp.Or(cfg.Voice.Model, cfg.Model), speaker, line, cfg.History.Keep)
}

// Forget also erases the facts that the conversation saved, its undo steps and its lines in the log.
func (a voiceAgent) Forget(ctx context.Context, conversation string) error {
	defer a.changed(api.ActivityTopic)
	turns, err := a.history.Turns(ctx, conversation)
	if err != nil || len(turns) == 0 {
		return err
	}
	facts, err := a.memory.List(ctx, 0)
	for _, fact := range facts {
		if slices.Contains(turns, fact.Turn) {
			_, forgetErr := a.memory.Forget(ctx, fact.ID)
			err = errors.Join(err, forgetErr)
		}
	}
	for _, turn := range turns {
		err = errors.Join(err, a.box.Journal.Purge(ctx, turn, ""))
	}
	return errors.Join(err, a.activity.Purge(func(e activity.Entry) bool { return slices.Contains(turns, e.Turn) }), a.history.Delete(ctx, conversation))
}

func (d *daemon) voiceSettings(context.Context) []api.Section {
	rows := []api.Row{{Label: "Voice", Key: "voice.enabled", Help: "Talk, dictate and have answers read aloud."}}
	if d.config.Current().Voice.Enabled {
		rows = append(rows, api.Row{Label: "Microphone, engines and voice", Page: "voice"})
	}
	return []api.Section{{Title: "Voice", Rows: rows}}
}

func (d *daemon) voiceProbes(keys api.Keys) []probe {
	settings := d.config.Current().Voice
	if !settings.Enabled {
		return []probe{{"voice", api.Missing, "", func(context.Context) (string, error) { return "off; `otomo voice enable` switches it on", nil }}}
	}
	probes := []probe{{"microphone", api.Missing, "`otomo voice test microphone` tries it", d.voice.Microphone}}
	for _, job := range []string{api.DictationJob, api.SpeechJob} {
		probes = append(probes, probe{job, api.Missing, "`otomo voice engines` lists the others", func(ctx context.Context) (string, error) {
			return d.voice.InUse(ctx, job, keys.Keys)
		}})
	}
	if settings.Engine == config.LiveVoice {
		probes = append(probes, probe{"GPT-Live", api.Missing, "it takes an API key", func(ctx context.Context) (string, error) {
			_, err := d.providers.Audio(ctx, settings.Live.Provider, keys.Keys)
			return settings.Live.Model + "; `otomo voice test speech` tries it, for a few paid seconds", err
		}})
	}
	if settings.Wake.Enabled {
		probes = append(probes, probe{"wake phrase", api.Missing, "it resumes by itself once that is mended", func(ctx context.Context) (string, error) {
			state, err := d.voice.State(ctx, 0)
			if state.WakeProblem != "" {
				err = errors.New(state.WakeProblem)
			}
			return fmt.Sprintf("%q", settings.Wake.Phrase), err
		}})
	}
	return probes
}
