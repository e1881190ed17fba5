package api

// EventMethod is the notification that carries an [Event].
const EventMethod = "event"

// An EventType says which field of an [Event] is set.
type EventType string

// The events.
const (
	TextEvent   EventType = "text"   // Text is more of the answer
	NoticeEvent EventType = "notice" // Text says why the turn is taking a while
	StepStarted EventType = "step"
	StepEnded   EventType = "step_end"
	CardOpened  EventType = "card"
	CardClosed  EventType = "card_end"
	Changed     EventType = "changed" // Text is a topic that panels should read again
)

// An Event is pushed by the daemon.
type Event struct {
	Type EventType `json:"type"`
	Text string    `json:"text,omitempty"`
	Step *Step     `json:"step,omitempty"`
	Card *Card     `json:"card,omitempty"`
}
