package api

// The methods behind the voice window's own buttons.
const (
	// DockVoice tiles the voice window beside the app that had the focus last.
	DockVoice Method[None, None] = "voice.dock"
	// FloatVoice floats it again, where it was.
	FloatVoice Method[None, None] = "voice.float"
)

// VoiceWindowTitle is the title by which the voice window is found among Hyprland's.
const VoiceWindowTitle = "Otomo voice"
