package config

import (
	"fmt"
	"strings"
)

// The values of voice.engine.
const (
	LocalVoice = "local"
	LiveVoice  = "live"
)

// AutoEngine picks the first local engine that is ready.
const AutoEngine = "auto"

// DictationEngines lists the values of voice.dictation.engine.
func DictationEngines() []string { return []string{AutoEngine, "voxtype", "whisper", "openai"} }

// SpeechEngines lists the values of voice.speech.engine.
func SpeechEngines() []string {
	return []string{AutoEngine, "omaspeak", "piper", "kokoro", "espeak", "elevenlabs", "openai", "none"}
}

// Voice holds the [voice] keys.
type Voice struct {
	Enabled    bool           `toml:"enabled"`
	Engine     string         `toml:"engine"`
	Model      string         `toml:"model"`
	Language   string         `toml:"language"`
	Microphone string         `toml:"microphone"`
	EchoCancel bool           `toml:"echo_cancel"`
	Cues       bool           `toml:"cues"`
	PauseMedia bool           `toml:"pause_media"`
	Effect     bool           `toml:"effect"`
	PauseMS    int            `toml:"pause_ms"`
	FollowUpS  int            `toml:"follow_up_s"`
	Dictation  VoiceDictation `toml:"dictation"`
	Speech     VoiceSpeech    `toml:"speech"`
	Wake       VoiceWake      `toml:"wake"`
	Live       VoiceLive      `toml:"live"`
}

// VoiceDictation holds the [voice.dictation] keys.
type VoiceDictation struct {
	Engine   string `toml:"engine"`
	Model    string `toml:"model"`
	Language string `toml:"language"`
	Provider string `toml:"provider"`
}

// VoiceSpeech holds the [voice.speech] keys.
type VoiceSpeech struct {
	Engine   string `toml:"engine"`
	Voice    string `toml:"voice"`
	Model    string `toml:"model"`
	Provider string `toml:"provider"`
}

// VoiceWake holds the [voice.wake] keys.
type VoiceWake struct {
	Enabled bool   `toml:"enabled"`
	Phrase  string `toml:"phrase"`
}

// VoiceLive holds the [voice.live] keys.
type VoiceLive struct {
	Provider   string `toml:"provider"`
	Model      string `toml:"model"`
	Voice      string `toml:"voice"`
	MaxMinutes int    `toml:"max_minutes"`
}

func defaultVoice() Voice {
	return Voice{
		Engine: LocalVoice, EchoCancel: true, Cues: true, PauseMedia: true, PauseMS: 800, FollowUpS: 8,
		Dictation: VoiceDictation{Engine: AutoEngine, Provider: "openai"},
		Speech:    VoiceSpeech{Engine: AutoEngine, Provider: "openai"},
		Wake:      VoiceWake{Phrase: "hey Otomo"},
		Live:      VoiceLive{Provider: "openai", Model: "gpt-live-1.1", Voice: "cedar", MaxMinutes: 15},
	}
}

func (v Voice) validate() (key, problem string) {
	if code := v.Dictation.Language; len(code) == 1 || len(code) > 3 || strings.Trim(code, "abcdefghijklmnopqrstuvwxyz") != "" {
		return "voice.dictation.language", fmt.Sprintf(`must be a code such as "en" or "ja", or empty, not %q`, code)
	}
	if n := len([]rune(strings.TrimSpace(v.Wake.Phrase))); n < 5 || n > 60 {
		return "voice.wake.phrase", "must have from 5 to 60 characters"
	}
	return outOfBounds(
		bound{"voice.pause_ms", v.PauseMS, 300, 5000},
		bound{"voice.follow_up_s", v.FollowUpS, 1, 120},
		bound{"voice.live.max_minutes", v.Live.MaxMinutes, 1, 120},
	)
}
