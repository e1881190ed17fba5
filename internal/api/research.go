package api

import "time"

// ResearchTopic is the topic of the [Changed] events of recurring research.
const ResearchTopic = "research"

// The methods of recurring research. A [Named] holds a topic's id or name.
const (
	ListResearch Method[None, Research] = "research.list"
	ShowResearch Method[Named, Topic]   = "research.show"
	// SaveResearch adds a topic, or with an id changes one. A new one runs at once.
	SaveResearch Method[TopicSpec, Topic] = "research.save"
	// RunResearch returns when the run has ended.
	RunResearch    Method[RunRequest, ResearchRun] = "research.run"
	StopResearch   Method[None, None]              = "research.stop"
	DeleteResearch Method[Named, Message]          = "research.delete"
	// OpenResearch opens a cited page in the browser.
	OpenResearch Method[Link, None] = "research.open"
)

// Research is every topic, without claims and runs, and how they are researched.
type Research struct {
	Topics []Topic `json:"topics"`
	// Means says who searches and who reads, and Budget what is left of the day's.
	Means  string `json:"means"`
	Budget string `json:"budget"`
	// Defaults is a new topic, and the lists are the values of its fields.
	Defaults TopicSpec `json:"defaults"`
	Cadences []string  `json:"cadences"`
	Depths   []string  `json:"depths"`
	Windows  []string  `json:"windows"`
}

// A TopicSpec is a question to keep current. Empty fields take their defaults.
type TopicSpec struct {
	ID       int64    `json:"id"`
	Name     string   `json:"name"`
	Question string   `json:"question"`
	Cadence  string   `json:"cadence"`
	Depth    string   `json:"depth"`
	Window   string   `json:"window"`
	Sources  []string `json:"sources"`
	Paused   bool     `json:"paused"`
}

// A Topic is a question and what is known of it.
type Topic struct {
	TopicSpec
	// Status is one line for a person. Problem is why the last run stopped, if it did.
	Status  string    `json:"status"`
	Problem string    `json:"problem,omitempty"`
	Running bool      `json:"running"`
	Next    time.Time `json:"next,omitzero"`
	// Picture holds the current claims, newest first, grouped by the pages that they cite.
	Picture []ClaimGroup `json:"picture,omitempty"`
	// Runs are newest first.
	Runs []ResearchRun `json:"runs,omitempty"`
}

// A ClaimGroup is the claims that cite the same pages.
type ClaimGroup struct {
	Sources []Hit   `json:"sources"`
	Claims  []Claim `json:"claims"`
}

// A Claim is one fact, with the words that bear it out.
type Claim struct {
	Key          string      `json:"key"`
	Statement    string      `json:"statement"`
	Significance string      `json:"significance,omitempty"`
	Evidence     []Quotation `json:"evidence"`
	Since        time.Time   `json:"since"`
}

// A Quotation is words that were found in a page.
type Quotation struct {
	URL   string    `json:"url"`
	Title string    `json:"title"`
	Quote string    `json:"quote"`
	Read  time.Time `json:"read"`
	Dated time.Time `json:"date,omitzero"`
}

// A RunRequest runs a topic now. Rebuild replaces its claims with a new
// baseline, if the run completes; a client asks the user first.
type RunRequest struct {
	Keys
	Named
	Rebuild bool `json:"rebuild"`
}

// The ways that a run ends.
const (
	BaselineRun = "baseline"
	CompleteRun = "complete"
	PartialRun  = "partial"
)

// A ResearchRun is how one run went.
type ResearchRun struct {
	Time   time.Time `json:"time"`
	Status string    `json:"status"`
	// Summary is one line for a person. After a partial run it says why.
	Summary  string   `json:"summary"`
	Searches int      `json:"searches"`
	Pages    int      `json:"pages"`
	Changes  []Change `json:"changes"`
	// Notes name what was passed over.
	Notes []string `json:"notes,omitempty"`
}

// The kinds of change.
const (
	NewClaim     = "new"
	ChangedClaim = "changed"
	RetiredClaim = "retired"
)

// A Change is one difference that a run found. For a retired claim, Significance
// and Evidence are the grounds.
type Change struct {
	Kind string `json:"kind"`
	Claim
	Before string `json:"before,omitempty"`
}
