package panel

import (
	"otomo/internal/api"
	"otomo/internal/config"
)

// VoiceSettings returns the rows of the Voice page: those that matter with the engines that are chosen.
func VoiceSettings(cfg *config.Config) []api.SettingsSection {
	sections := []api.SettingsSection{}
	for _, section := range voiceSections(cfg.Voice) {
		drawn := api.SettingsSection{Title: section.Title}
		for _, row := range section.Rows {
			drawn.Rows = append(drawn.Rows, withValue(cfg, row))
		}
		sections = append(sections, drawn)
	}
	return sections
}

func voiceSections(v config.Voice) []api.Section {
	if !v.Enabled {
		return nil
	}
	test := func(label, help, what string) api.Row {
		return api.Row{Label: label, Help: help, Button: "Test", Method: string(api.TestVoice), Params: api.VoiceTest{What: what}}
	}
	hearing := []api.Row{
		{Label: "Microphone", Key: "voice.microphone"},
		{Label: "Dictation", Key: "voice.dictation.engine"},
	}
	if v.Dictation.Engine == "openai" {
		hearing = append(hearing, endpointRow("voice.dictation.provider"))
	}
	hearing = append(hearing,
		api.Row{Label: "Your language", Key: "voice.dictation.language", Help: "A code such as en; empty detects it"},
		test("Test the microphone", "Say a sentence, and see what was understood", api.MicrophoneTest))

	speaking := []api.Row{{Label: "Speech", Key: "voice.speech.engine"}}
	if v.Speech.Engine == "openai" {
		speaking = append(speaking, endpointRow("voice.speech.provider"))
	}
	speaking = append(speaking,
		api.Row{Label: "Voice", Key: "voice.speech.voice"},
		api.Row{Label: "Character", Key: "voice.effect", Help: "Speak through a vocoder and a radio filter"})

	talking := []api.Row{{Label: "Held by", Key: "voice.engine"}}
	if v.Engine == config.LiveVoice {
		talking = append(talking,
			api.Row{Label: "GPT-Live key", Method: string(api.SetVoiceKey), Params: api.Credential{Provider: v.Live.Provider}},
			api.Row{Label: "GPT-Live voice", Key: "voice.live.voice", Help: "Such as cedar or marin"},
			api.Row{Label: "Time limit", Key: "voice.live.max_minutes", Help: "Minutes, after which a conversation is closed"},
			test("Test GPT-Live", "Opens a paid connection for one sentence", api.SpeechTest))
	} else {
		speaking = append(speaking, test("Test the voice", "", api.SpeechTest))
		talking = append(talking, api.Row{Label: "Wait for a follow-up", Key: "voice.follow_up_s", Help: "Seconds that an answer stays"})
	}
	talking = append(talking,
		api.Row{Label: "Quicker model", Key: "voice.model", Help: "provider/model; empty is the usual one"},
		api.Row{Label: "Answer in", Key: "voice.language", Help: "Empty is the language that you speak"},
		api.Row{Label: "Interrupt by speaking", Key: "voice.echo_cancel", Help: "Takes Otomo's own voice out of the microphone"},
		api.Row{Label: "Pause media", Key: "voice.pause_media", Help: "It plays on afterwards"},
		api.Row{Label: "Chimes", Key: "voice.cues", Help: "As listening starts and ends"})

	return []api.Section{
		{Title: "Hearing", Rows: hearing},
		{Title: "Speaking", Rows: speaking},
		{Title: "Conversation", Rows: talking},
		{Title: "Wake phrase", Rows: []api.Row{
			{Label: "Listen for it", Key: "voice.wake.enabled", Help: "Keeps the microphone open; nothing leaves this machine"},
			{Label: "Phrase", Key: "voice.wake.phrase"},
		}},
	}
}

func endpointRow(key string) api.Row {
	return api.Row{Label: "Provider", Key: key, Help: "openai, or a server that you connected"}
}
