package api

// The methods of the browser companion.
const (
	// JoinRelay makes the connection a browser's relay, which gets the events below.
	JoinRelay Method[Browser, None] = "browser.join"
	// AnswerPage passes on a message from the extension, as it came.
	AnswerPage   Method[Query, None]        = "browser.answer"
	GetCompanion Method[None, []BrowserTip] = "browser.status"
)

// All that a browser is ever told. Text is the id of a clip.
const (
	ProbeEvent  EventType = "probe"  // is the page in front on an enabled site?
	ArmEvent    EventType = "arm"    // let the user pick an element of that page
	DisarmEvent EventType = "disarm" // stop
)

// A Browser is the process that started a relay.
type Browser struct {
	PID int `json:"pid"`
}

// A BrowserTip says how to finish setting up one browser.
type BrowserTip struct {
	Name  string `json:"name"`
	Steps string `json:"steps"`
	// Address is the browser's page of extensions, and Path what to load there.
	Address string `json:"address"`
	Path    string `json:"path"`
}
