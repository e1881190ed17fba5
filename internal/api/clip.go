package api

// The topics of clips.
const (
	PointingTopic    = "pointing"
	AttachmentsTopic = "attachments"
)

// The methods of clips, and of what is attached to the panel's next question.
const (
	// TakeClip lets the user point at something, and attaches it.
	TakeClip Method[None, Outcome] = "clip.take"
	// GrabClip is [TakeClip] for a terminal: it returns the clip, and keeps nothing.
	GrabClip    Method[FormChoice, Attached] = "clip.grab"
	GetPointing Method[None, Pointing]       = "clip.pointing"
	Point       Method[Gesture, None]        = "clip.point"

	ListAttachments Method[None, []Attachment] = "attachment.list"
	ChooseForm      Method[FormChoice, None]   = "attachment.choose"
	Detach          Method[Named, None]        = "attachment.remove"
	// AttachPasted attaches the clipboard's files or picture, and leaves its text to be typed.
	AttachPasted Method[None, Outcome] = "attachment.paste"
	AttachFile   Method[Query, None]   = "attachment.file"
	// CompleteFile lists the files whose path starts with the query.
	CompleteFile Method[Query, []FileOffer] = "attachment.complete"
)

// An Outcome says whether anything was attached.
type Outcome struct {
	Attached bool `json:"attached"`
}

// A Form is one way to send an attachment.
type Form string

// The forms. BothForms is the text and the screenshot.
const (
	ElementForm    Form = "element"
	TextForm       Form = "text"
	ScreenshotForm Form = "screenshot"
	BothForms      Form = "both"
)

// A FormChoice picks the form of an attachment. With no Form, a clip has its first.
type FormChoice struct {
	ID   string `json:"id,omitempty"`
	Form Form   `json:"form"`
}

// An Attachment is something that waits to go with a question.
type Attachment struct {
	ID string `json:"id"`
	// Name and Preview are outside text. Preview shows some of the chosen form.
	Name    string `json:"name"`
	Preview string `json:"preview"`
	// Thumbnail is a data URL, if there is a picture.
	Thumbnail string `json:"thumbnail"`
	Forms     []Form `json:"forms"`
	Form      Form   `json:"form"`
	// Reading says that a text form may follow.
	Reading bool `json:"reading"`
}

// Attached is attachments in their chosen forms, for a [Question].
type Attached struct {
	Names  []string `json:"names,omitempty"`
	Text   string   `json:"text,omitempty"`
	Images [][]byte `json:"images,omitempty"`
}

// Bare is the question of someone who attached something and typed nothing.
const Bare = "What is this?"

// A FileOffer completes a path. A folder's Path ends in a slash.
type FileOffer struct {
	Path string `json:"path"`
	Name string `json:"name"`
}

// Pointing describes the clip under way. With none it has no ID.
type Pointing struct {
	ID string `json:"id"`
	// Overlay holds the monitors that the overlay should cover, by name, each with
	// its windows from front to back.
	Overlay map[string][]Target `json:"overlay"`
}

// A Box is an area of a monitor, in fractions of its width and height.
// That means the same to everyone, whatever scale they draw at.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// A Target is a window that the overlay can outline.
type Target struct {
	Box
	App     string `json:"app"`
	Blocked bool   `json:"blocked"`
}

// A GestureKind is what the user did in the overlay.
type GestureKind string

// The gestures.
const (
	Clicked   GestureKind = "click"  // at the Box's corner
	Dragged   GestureKind = "drag"   // over the Box
	Chose     GestureKind = "choose" // the window that has the Box, by keyboard
	Cancelled GestureKind = "cancel"
)

// A Gesture ends the overlay of the [Pointing] with the same ID.
type Gesture struct {
	Box
	ID      string      `json:"id"`
	Kind    GestureKind `json:"kind"`
	Monitor string      `json:"monitor"`
}
