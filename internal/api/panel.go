package api

// The topics of the [Changed] events that the panel itself raises.
const (
	StatusTopic   = "status"
	ChatTopic     = "chat"
	ActivityTopic = "activity"
	SettingsTopic = "settings"
	// ActedTopic follows a call by an agent that the user is not talking to.
	ActedTopic = "acted"
	// StoppedTopic is the last word of a daemon that was told to stop.
	StoppedTopic = "stopped"
)

// The panel's methods. Its chat belongs to the daemon, so every panel shows the same one.
const (
	GetPanelStatus Method[None, PanelStatus] = "panel.status"
	SetPresence    Method[Presence, None]    = "panel.presence"
	// EndWelcome puts away the offer of hotkeys that follows the first answer.
	EndWelcome Method[None, None] = "panel.welcomed"
	// CancelAll ends every call, turn and review under way, and the open cards.
	CancelAll Method[None, None] = "cancel.all"

	ReadChat Method[ChatCursor, ChatUpdate] = "chat.read"
	// AskChat returns once the turn has started.
	AskChat   Method[ChatQuestion, None] = "chat.ask"
	RetryChat Method[Keys, None]         = "chat.retry"
	StopChat  Method[None, None]         = "chat.stop"
	// OpenChat shows a saved conversation, or with no id a new one.
	OpenChat   Method[Named, None]      = "chat.open"
	CopyRow    Method[RowNumber, None]  = "chat.copy"
	UndoChat   Method[Named, None]      = "chat.undo"
	UseModel   Method[Named, None]      = "chat.model"
	ListOffers Method[Query, []Offer]   = "chat.offers"
	PickOffer  Method[Suggestion, None] = "chat.pick"
	// BrowseHistory lists the conversations, or those that match.
	BrowseHistory Method[Query, []Match] = "chat.history"
	LoadImage     Method[Link, Link]     = "image.load"

	SetQuickActions Method[QuickActions, None]       = "actions.set"
	ListSettings    Method[None, []SettingsSection]  = "settings.list"
	SetSetting      Method[Setting, None]            = "settings.set"
	ReloadConfig    Method[None, Message]            = "config.reload"
	ClearData       Method[Named, Message]           = "data.clear"
	ConnectProvider Method[ProviderLogin, ModelList] = "provider.connect"
)

// Named names one thing: a conversation, a turn, a model or a kind of data.
type Named struct {
	ID string `json:"id"`
}

// A Message tells the user how something went.
type Message struct {
	Message string `json:"message"`
}

// A Link is an https URL, or in reply the picture there as a data URL.
type Link struct {
	URL string `json:"url"`
}

// An Aside is how far the panel gets out of a tool's way.
type Aside string

// A compositor moves no focus while a panel holds the keyboard, and a
// screenshot should show what is under the panel.
const (
	ReleaseKeyboard Aside = "keyboard"
	Hide            Aside = "hide"
)

// PanelStatus is what a panel needs to know even while it is closed.
type PanelStatus struct {
	// Model answers the next question. It is empty until one is connected.
	Model   string `json:"model"`
	Working bool   `json:"working"`
	// Chatting says that the chat has rows, so that a panel need not guess while it reads them.
	Chatting bool  `json:"chatting"`
	Aside    Aside `json:"aside"`
	// Unread counts the digests that the user has not seen.
	Unread        int           `json:"unread"`
	ConfigProblem string        `json:"config_problem"`
	ReducedMotion bool          `json:"reduced_motion"`
	AutoApprove   bool          `json:"auto_approve"`
	OfferHotkeys  bool          `json:"offer_hotkeys"`
	QuickActions  []QuickAction `json:"quick_actions"`
	// Release is a newer version that the user has not dismissed, or empty.
	Release string `json:"release"`
	// KeyVariables are the variables that the panel should send as [Keys].
	KeyVariables []string `json:"key_variables"`
}

// Presence is what a panel says of itself.
type Presence struct {
	Open  bool  `json:"open"`
	Aside Aside `json:"aside"`
	// Voice says that the card of a spoken conversation is on the screen.
	Voice bool `json:"voice"`
}

// A RowKind says how to draw a [Block].
type RowKind string

// The kinds. Only the first three hold HTML, all of it of the daemon's making.
const (
	ProseRow RowKind = "prose"
	QuoteRow RowKind = "quote"
	TableRow RowKind = "table"
	CodeRow  RowKind = "code"  // Label is the language
	ImageRow RowKind = "image" // Text describes it, and Label is its origin
	RuleRow  RowKind = "rule"

	QuestionRow RowKind = "question" // Label names what was attached
	StepRow     RowKind = "step"     // Label is its problem
	ErrorRow    RowKind = "error"    // Text is the gist, and Label all of it
	EndRow      RowKind = "end"      // closes a turn; Text says if it was cut short
)

// A Block is a piece of an answer that is safe to draw.
type Block struct {
	Kind  RowKind `json:"kind"`
	Text  string  `json:"text"`
	Label string  `json:"label"`
	URL   string  `json:"url,omitempty"`
	// Continues marks a further part of a long block of code.
	Continues bool `json:"continues,omitempty"`
}

// A StepState is how far a step has come.
type StepState string

// The states of a step.
const (
	StepRunning StepState = "running"
	StepDone    StepState = "done"
	StepFailed  StepState = "failed"
	StepRefused StepState = "refused"
	StepUndone  StepState = "undone"
)

// A ChatRow is one row of the panel's chat.
type ChatRow struct {
	Block
	Index int       `json:"index"`
	Turn  string    `json:"turn,omitempty"`
	State StepState `json:"state,omitempty"`
	// Command needs root, so it is the user's to run.
	Command string `json:"command,omitempty"`
	// These say what an [EndRow] offers.
	CanUndo  bool `json:"can_undo,omitempty"`
	CanCopy  bool `json:"can_copy,omitempty"`
	CanRetry bool `json:"can_retry,omitempty"`
}

// A ChatCursor holds the Revision that a panel has drawn, or zero.
type ChatCursor struct {
	Revision int `json:"revision"`
}

// A ChatUpdate holds the rows that changed since a [ChatCursor], of Count in all.
type ChatUpdate struct {
	Revision     int       `json:"revision"`
	Conversation string    `json:"conversation"`
	Count        int       `json:"count"`
	Rows         []ChatRow `json:"rows"`
	// Waiting says why the turn shows nothing new.
	Waiting string `json:"waiting"`
}

// A ChatQuestion is what the user typed.
type ChatQuestion struct {
	Keys
	Text string `json:"text"`
}

// A RowNumber is the Index of a [ChatRow].
type RowNumber struct {
	Index int `json:"index"`
}

// An Offer is a [Suggestion] under the composer.
type Offer struct {
	Suggestion
	// Fill, if set, goes into the composer instead of anything being run: arguments are missing.
	Fill string `json:"fill,omitempty"`
	// Leaves says that it takes the user to a window, so the panel should close first.
	Leaves bool `json:"leaves,omitempty"`
}

// A QuickAction is a question that the user asks often.
type QuickAction struct {
	Label  string `json:"label"`
	Prompt string `json:"prompt"`
}

// QuickActions replaces the whole list.
type QuickActions struct {
	Actions []QuickAction `json:"actions"`
}

// A SettingsSection is a [Section] with the values in force.
type SettingsSection struct {
	Title string        `json:"title"`
	Rows  []SettingsRow `json:"rows"`
}

// A SettingsRow is a [Row], ready to draw.
type SettingsRow struct {
	Row
	// Control is "switch", "choice", "field", "button", "page" or "text".
	Control string `json:"control"`
	// Value is the key's value, as [Setting] takes it.
	Value string `json:"value"`
}

// A Setting is a key of config.toml, and its value as a person would type it.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// A ProviderLogin connects a known Provider, or a new one at URL.
type ProviderLogin struct {
	Credential
	URL string `json:"url,omitempty"`
}
