package api

// VoiceTopic is raised when the [VoiceState] has changed, at most some twenty times a second.
const VoiceTopic = "voice"

// VoiceLevels is pushed to panels up to 25 times a second, only while the
// microphone is open for a conversation, dictation or test, or Otomo speaks. Its
// Text is four whole numbers from 0 to 100, such as "12 80 40 5": the microphone's
// level, then how open, how round and how wide the lips are. Equal ones are not
// repeated, the last is "0 0 0 0", and a panel that lags gets only the newest.
const VoiceLevels EventType = "voice_levels"

// The methods of Voice. While it is off, those that would listen or speak fail
// with a message that says how to switch it on. Its other settings are keys of
// [voice], which [SetSetting] changes and [ListSettings] lists.
const (
	GetVoice Method[VoiceCursor, VoiceState] = "voice.state"
	// EnableVoice sets voice.enabled. Either answer ends the first run's offer.
	EnableVoice Method[Switch, None] = "voice.enable"

	// ToggleVoice starts a conversation. During one it ends what the user is saying,
	// or else silences the answer and listens for a follow-up. It closes a GPT-Live one.
	// It returns at once: what goes wrong, even that Voice is off, shows as [VoiceFailed].
	ToggleVoice Method[Keys, None] = "voice.toggle"
	// NewVoiceChat is [ToggleVoice] that always starts afresh.
	NewVoiceChat Method[Keys, None] = "voice.new"
	// CancelVoice closes the conversation and cancels its task. It also ends
	// dictation, reading aloud and a test, and dismisses an error. History stays.
	CancelVoice Method[None, None] = "voice.cancel"
	// Talk holds a conversation for a terminal, which gets its captions as text events.
	// It returns when that has ended, with its id if anything was saved.
	Talk Method[Keys, Named] = "voice.talk"
	// ForgetVoice ends the conversation and erases it, or with none running the last one.
	ForgetVoice  Method[None, None]       = "voice.forget"
	SetVoiceView Method[ViewChoice, None] = "voice.view"

	// Dictate listens, and returns the words once [FinishDictation] was called or the
	// speaker has fallen silent. They are empty if nothing was said, or after [CancelDictation].
	// The caller appends them to its text box, and never submits it.
	Dictate         Method[Keys, Words] = "voice.dictate"
	FinishDictation Method[None, None]  = "voice.dictate.stop"
	CancelDictation Method[None, None]  = "voice.dictate.cancel"

	// ReadAloud returns when the last word was played, or was cut short by
	// [StopReading] or another ReadAloud, which is no error.
	ReadAloud   Method[Reading, None] = "voice.read"
	StopReading Method[None, None]    = "voice.read.stop"

	ListMicrophones Method[None, []Microphone]  = "voice.microphones"
	ListEngines     Method[Keys, []VoiceEngine] = "voice.engines"
	// ListVoices lists the values of voice.speech.voice for the speech engine in use.
	ListVoices Method[Keys, []SpeakingVoice] = "voice.voices"
	// SetVoiceKey stores the key of a [VoiceEngine], whose KeyName is the Provider.
	// An empty Key deletes it.
	SetVoiceKey Method[Credential, Message] = "voice.key"

	// DownloadVoiceModel fetches the [VoiceModel] with this id, and returns when it is
	// in place. VoiceState.Download shows how far it is.
	DownloadVoiceModel  Method[Named, Message] = "voice.download"
	CancelVoiceDownload Method[None, None]     = "voice.download.cancel"
	// TestVoice returns what it found, when the test is over.
	TestVoice Method[VoiceTest, Message] = "voice.test"
)

// A Switch turns something on or off.
type Switch struct {
	On bool `json:"on"`
}

// Words are what was said.
type Words struct {
	Text string `json:"text"`
	// Notice says why they stop short, if they do.
	Notice string `json:"notice,omitempty"`
}

// A VoiceCursor makes [GetVoice] wait for a Revision past After. Panels send none.
type VoiceCursor struct {
	After int `json:"after,omitempty"`
}

// A VoicePhase is what a conversation is doing.
type VoicePhase string

// The phases. The voice surface shows in all but the first.
const (
	VoiceIdle         VoicePhase = "idle"
	VoiceConnecting   VoicePhase = "connecting"
	VoiceListening    VoicePhase = "listening"
	VoiceTranscribing VoicePhase = "transcribing"
	VoiceThinking     VoicePhase = "thinking"
	// VoiceApproval waits for a [Card], which only a click or a key answers.
	VoiceApproval VoicePhase = "approval"
	VoiceSpeaking VoicePhase = "speaking"
	// VoiceAnswered shows the answer and listens for a follow-up, until ClosesAt.
	VoiceAnswered VoicePhase = "answered"
	// VoiceFailed shows the Error of a conversation that has ended, until ClosesAt.
	VoiceFailed VoicePhase = "error"
)

// A VoiceView is how much of the voice surface shows.
type VoiceView string

// MiniView is the face alone.
const (
	NormalView VoiceView = "normal"
	MiniView   VoiceView = "mini"
)

// A ViewChoice chooses a [VoiceView].
type ViewChoice struct {
	View VoiceView `json:"view"`
}

// VoiceState is all that a panel draws of Voice. All of its text is plain.
type VoiceState struct {
	Revision int  `json:"revision"`
	Enabled  bool `json:"enabled"`
	// Offer says that the first run should offer to switch Voice on.
	Offer bool `json:"offer"`
	// Engine is "local" or "live".
	Engine string     `json:"engine"`
	Phase  VoicePhase `json:"phase"`
	// View is normal during an approval and an error, whatever was chosen.
	View VoiceView `json:"view"`
	// Docked says that the surface is a window, tiled beside an app.
	Docked bool `json:"docked"`
	// Conversation is its id in history, once something was said. [OpenChat] shows it.
	Conversation string `json:"conversation"`
	// Captions are the last few lines, oldest first.
	Captions []Caption `json:"captions"`
	// Hearing says that the user is speaking right now.
	Hearing bool `json:"hearing"`
	// Activity is the step that the agent is at, or why it is taking a while.
	Activity string `json:"activity"`
	// Notice is a trouble that the conversation outlived.
	Notice string `json:"notice"`
	Error  string `json:"error"`
	// ClosesAt is when the surface closes by itself, in Unix milliseconds, or zero.
	ClosesAt int64 `json:"closes_at"`
	// PaidSeconds is how long the last paid connection was open, and CapSeconds its limit.
	PaidSeconds int `json:"paid_seconds"`
	CapSeconds  int `json:"cap_seconds"`
	// Camera says that a tool is using the camera. It shows in every phase.
	Camera bool `json:"camera"`

	// Dictation is idle, listening or transcribing.
	Dictation VoicePhase `json:"dictation"`
	// Reading is the ID of the [Reading] that is being read aloud, or empty.
	Reading string `json:"reading"`
	// Wake is "off", "listening" or "paused".
	Wake string `json:"wake"`
	// WakeProblem says why it is paused, unless that is because Voice is busy.
	WakeProblem string `json:"wake_problem"`
	// Missing is a model to offer, because Voice cannot work without it. It may be null.
	Missing *VoiceModel `json:"missing"`
	// Download is null unless one is under way.
	Download *Download `json:"download"`
}

// The speakers of a [Caption].
const (
	UserSpeaks      = "user"
	AssistantSpeaks = "assistant"
)

// A Caption is one speaker's line. The last may still grow.
type Caption struct {
	Speaker string `json:"speaker"`
	Text    string `json:"text"`
}

// A VoiceModel is a local model that can be downloaded.
type VoiceModel struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Megabytes is its rough size, and From the site that has it.
	Megabytes int    `json:"megabytes"`
	From      string `json:"from"`
}

// A Download is a [VoiceModel] on its way.
type Download struct {
	Title   string `json:"title"`
	Percent int    `json:"percent"`
}

// A Reading is something to read aloud: Markdown, or a turn's answer, or a digest.
type Reading struct {
	Keys
	Text   string `json:"text,omitempty"`
	Turn   string `json:"turn,omitempty"`
	Digest int64  `json:"digest,omitempty"`
	// ID is any name by which the caller will know it in VoiceState.Reading.
	ID string `json:"id,omitempty"`
}

// A Microphone is a source of sound. Name is the value for voice.microphone.
type Microphone struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Default bool   `json:"default"`
	Chosen  bool   `json:"chosen"`
}

// The jobs of a [VoiceEngine]. Its Name is the value for voice.JOB.engine.
const (
	DictationJob = "dictation"
	SpeechJob    = "speech"
)

// A VoiceEngine turns speech into text, or text into speech.
type VoiceEngine struct {
	Job   string `json:"job"`
	Name  string `json:"name"`
	Title string `json:"title"`
	// Local says that nothing leaves this machine.
	Local bool `json:"local"`
	InUse bool `json:"in_use"`
	// Problem is empty if it is ready, and else says what it lacks and how to get that.
	Problem string `json:"problem,omitempty"`
	// KeyName is set if it takes a key, and Model if a download would make it ready.
	KeyName string      `json:"key_name,omitempty"`
	Model   *VoiceModel `json:"model,omitempty"`
}

// A SpeakingVoice is one of an engine's voices.
type SpeakingVoice struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Chosen bool   `json:"chosen"`
}

// What a [VoiceTest] tries.
const (
	// MicrophoneTest listens to one sentence, with levels, and says what it understood.
	MicrophoneTest = "microphone"
	// SpeechTest speaks one sentence. With GPT-Live as the engine it opens a paid connection.
	SpeechTest = "speech"
)

// A VoiceTest tries one half of Voice.
type VoiceTest struct {
	Keys
	What string `json:"what"`
}

// ListVoiceSettings returns the rows of the panel's Voice page, which holds the keys
// of [voice], so that Settings needs only a [Row] that leads there. While Voice is off there are none.
const ListVoiceSettings Method[None, []SettingsSection] = "settings.voice"

// The methods behind the voice window's own buttons.
const (
	// DockVoice tiles the voice window beside the app that had the focus last.
	DockVoice Method[None, None] = "voice.dock"
	// FloatVoice floats it again, where it was.
	FloatVoice Method[None, None] = "voice.float"
)

// VoiceWindowTitle is the title by which the voice window is found among Hyprland's.
const VoiceWindowTitle = "Otomo voice"
