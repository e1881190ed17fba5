// Package intake turns desktop notifications into items that are safe to keep.
//
// Notifications come from the session bus ([Monitor]), from Omarchy's history
// ([History]) or from a file ([Read]). [Classify] makes an [Item] of each.
// Nothing here stores anything or applies the user's privacy rules.
package intake

import "time"

// The most characters that an Item keeps.
const (
	MaxName  = 120
	MaxTitle = 300
	MaxBody  = 2000
)

// Unknown is the source of a notification that names no sender.
const Unknown = "unknown"

// A Notification is one call of Notify, as it was sent. It may hold secrets.
type Notification struct {
	// ID names this call. Replaces is the ID of the first of the calls that it updates, if any.
	ID, Replaces string
	Time         time.Time

	App, Icon, Summary, Body string
	// Hints holds the string, number and boolean hints, as text.
	Hints map[string]string
}

// An Item is a notification, or other evidence, with its text cleaned and its
// secrets erased. Evidence that is no notification needs ID, Time, Source and
// Title, and gets the rest from [Describe].
type Item struct {
	// ID is what a digest cites. An item that updates another has the same ID,
	// and takes its place. Messages never do, because each says something new.
	ID   string    `json:"id"`
	Time time.Time `json:"time,omitzero"`

	// Source is the real service ("whatsapp"), else a host or an app id.
	// Privacy rules are keyed on it. Name is what to call it ("WhatsApp").
	Source string `json:"source"`
	Name   string `json:"name"`
	// Untold is set when the real source cannot be told, as with Firefox. Such
	// an item might be from a protected service, so no model may read it.
	Untold bool `json:"untold,omitempty"`
	// Remote is set when a web page or an app on a phone wrote it.
	Remote bool `json:"remote,omitempty"`
	// Protected is set for private messengers, password managers and authenticators.
	Protected bool `json:"protected,omitempty"`
	Kind      Kind `json:"kind,omitempty"`

	// Conversation is the chat's name, and Sender who wrote, where they are known.
	Conversation string `json:"conversation,omitempty"`
	Sender       string `json:"sender,omitempty"`
	Title        string `json:"title,omitempty"`
	Body         string `json:"body,omitempty"`
	// Others is how many more mails arrived with this one, and were not shown.
	Others int `json:"others,omitempty"`

	Entities []Entity `json:"entities,omitempty"`
	Intent   Intent   `json:"intent,omitempty"`
	// Urgency is the sender's flag. It is never Critical for a message or a web page.
	Urgency Urgency `json:"urgency"`
	Open    Target  `json:"open,omitzero"`

	// Secret is set when a code, password, token or sign-in link was erased.
	Secret bool `json:"secret,omitempty"`
	// Noise is set for what is never worth a line: tracks, progress, likes, adverts.
	Noise bool `json:"noise,omitempty"`
	// Suspect is set for text that reads like phishing, or gives orders to a model.
	Suspect bool `json:"suspect,omitempty"`
}

// A Kind is what sort of program a source is. Most are of no known kind.
type Kind string

// The kinds.
const (
	Chat     Kind = "chat"
	Mail     Kind = "mail"
	Calendar Kind = "calendar"
	Agent    Kind = "agent"  // a coding agent
	Work     Kind = "work"   // a forge, a tracker or a pager
	System   Kind = "system" // a program on this machine that speaks for itself
	Social   Kind = "social"
	Media    Kind = "media"
	Vault    Kind = "vault" // a password manager or an authenticator
)

// An Intent is what an item's words are about.
type Intent string

// The intents.
const (
	Failure    Intent = "failure"
	Review     Intent = "review"
	Deadline   Intent = "deadline"
	Meeting    Intent = "meeting"
	Assignment Intent = "assignment"
	Mention    Intent = "mention"
	Request    Intent = "request"
	Completion Intent = "completion"
	Update     Intent = "update"
)

// Intents lists every intent.
func Intents() []Intent {
	return []Intent{Failure, Review, Deadline, Meeting, Assignment, Mention, Request, Completion, Update}
}

// An Urgency is one of the three levels of the notification protocol.
type Urgency string

// The urgencies.
const (
	Low      Urgency = "low"
	Normal   Urgency = "normal"
	Critical Urgency = "critical"
)

// An Entity is something that several items may be about.
type Entity struct {
	// Key is the same however the thing was written: "ref:tarn/ledger#318",
	// "ref:#318", "ticket:INC-204", "cve:CVE-2027-1234", "meeting:roof survey call".
	Key   string `json:"key"`
	Label string `json:"label"`
}

// A Target is the way back to where an item came from. It is never a command.
type Target struct {
	// URL is a page of the source's own site: HTTPS, or HTTP on this machine.
	// A web app's window has its host in its class.
	URL string `json:"url,omitempty"`
	// App is a desktop entry's id or an app's name, for finding its window.
	App string `json:"app,omitempty"`
}
