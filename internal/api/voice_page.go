package api

// ListVoiceSettings returns the rows of the panel's Voice page, which holds the keys
// of [voice], so that Settings needs only a [Row] that leads there. While Voice is off there are none.
const ListVoiceSettings Method[None, []SettingsSection] = "settings.voice"
