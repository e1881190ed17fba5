package panel

import (
	"strings"
	"testing"

	"otomo/internal/config"
)

func TestTheVoicePageShowsWhatTheChosenEnginesUse(t *testing.T) {
	for _, c := range []struct {
		name       string
		voice      config.Voice
		has, lacks string
	}{
		{"a local conversation", config.Voice{Enabled: true, FollowUpS: 8}, "voice.follow_up_s=8", "voice.live"},
		{"GPT-Live", config.Voice{Enabled: true, Engine: config.LiveVoice, Live: config.VoiceLive{Voice: "marin"}}, "voice.live.voice=marin", "voice.follow_up_s"},
		{"an endpoint that speaks", config.Voice{Enabled: true, Speech: config.VoiceSpeech{Engine: "openai", Provider: "mine"}}, "voice.speech.provider=mine", "voice.dictation.provider"},
		{"voice that is off", config.Voice{}, "", "voice."},
	} {
		var shown strings.Builder
		for _, section := range VoiceSettings(&config.Config{Voice: c.voice}) {
			for _, row := range section.Rows {
				shown.WriteString(row.Key + "=" + row.Value + " ")
				if row.Key != "" && row.Control != "field" && row.Control != "switch" {
					t.Errorf("%s: %s has the control %q", c.name, row.Key, row.Control)
				}
			}
		}
		if got := shown.String(); !strings.Contains(got, c.has) || strings.Contains(got, c.lacks) {
			t.Errorf("%s: got %s", c.name, got)
		}
	}
}
