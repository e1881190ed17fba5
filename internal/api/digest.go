package api

import "time"

// DigestTopic is the [Changed] topic of everything in the digest.
const DigestTopic = "digest"

// The methods for digests and their entries. The first call of DigestHome,
// DigestNow or DigestSources starts the listening.
const (
	// DigestHome is the main page.
	DigestHome Method[None, DigestOverview] = "digest.home"
	// DigestNow checks every source and makes a digest. [Cancel] ends it.
	DigestNow Method[DigestRequest, DigestResult] = "digest.now"
	// DigestRead returns a digest and marks it read. The id 0 means the newest.
	DigestRead   Method[DigestID, Digest] = "digest.read"
	DigestRemove Method[DigestID, None]   = "digest.remove"
	// DigestRest lists up to 200 of the items that found no room in a digest.
	DigestRest Method[DigestID, []Citation] = "digest.rest"
	// DigestSeen marks the backlog seen and every digest read. It deletes nothing.
	DigestSeen Method[None, None] = "digest.seen"

	// DigestMark applies Done, Snooze or feedback, and returns the entry as it then is.
	DigestMark Method[EntryMark, DigestEntry] = "digest.entry.mark"
	// DigestExplain returns what is behind Sources and Why this?, for an entry's id.
	DigestExplain Method[DigestID, EntryDetail] = "digest.entry.explain"
	// DigestOpen opens a source's page or focuses its app. One that has expired is an error.
	DigestOpen Method[EntrySource, Message] = "digest.entry.open"
	// DigestOffer prepares Send to agent for an entry's id. Nothing leaves before DigestSend.
	DigestOffer Method[DigestID, Handoff]     = "digest.handoff.offer"
	DigestSend  Method[HandoffToken, Message] = "digest.handoff.send"
	// DigestClaim is how the launched agent gets its prompt, once.
	DigestClaim Method[HandoffToken, Message] = "digest.handoff.claim"

	DigestSources Method[None, []SourcePrivacy] = "digest.privacy.list"
	// DigestSetPrivacy erases at once whatever the new mode does not allow.
	DigestSetPrivacy Method[PrivacyChange, SourcePrivacy] = "digest.privacy.set"
	// DigestEvidence lists the kept notifications, newest first. Text names a source.
	DigestEvidence Method[Query, []Citation] = "digest.evidence"
	DigestErase    Method[DigestData, None]  = "digest.erase"
)

// A DigestID names a digest, an entry, a rule or a next review.
type DigestID struct {
	ID int64 `json:"id"`
}

// A DigestOverview is the main page. Here and below, all text is plain and may
// come from outside, and each [Row] is a button.
type DigestOverview struct {
	Activity DigestActivity `json:"activity"`
	// Unread counts digests, and Backlog the items that are in none yet.
	Unread  int             `json:"unread"`
	Backlog int             `json:"backlog"`
	Digests []DigestSummary `json:"digests"`
	// Empty is what to say when there are no digests.
	Empty string `json:"empty,omitempty"`
	// Welcome lists the sources seen, until the user has set a mode for one.
	Welcome []SourcePrivacy `json:"welcome,omitempty"`
	// Reviews are the next reviews that are not hidden.
	Reviews  []NextReview `json:"reviews"`
	Problems []string     `json:"problems,omitempty"`
}

// DigestActivity is the activity strip.
type DigestActivity struct {
	// State is off, idle, waiting, paused, holding, checking, weighing, writing or alerting.
	State string `json:"state"`
	Text  string `json:"text"`
	Busy  bool   `json:"busy"`
}

// A DigestSummary is a row of the list.
type DigestSummary struct {
	ID    int64     `json:"id"`
	Title string    `json:"title"`
	Time  time.Time `json:"time"`
	// Lead is the first open headline, and Byline says when and why it was made, and by which writer.
	Lead   string `json:"lead"`
	Byline string `json:"byline"`
	Unread bool   `json:"unread"`
}

// A Digest is what the reader shows.
type Digest struct {
	DigestSummary
	Trigger  string `json:"trigger"`
	Template string `json:"template"`
	// Writer is a model's name, or "built-in". Notes say what went wrong on the way.
	Writer   string          `json:"writer"`
	Notes    []string        `json:"notes,omitempty"`
	Sections []DigestSection `json:"sections"`
	// More counts the items that found no room, and Counts those from sources that
	// are only counted. Footer says both in words.
	More   []SourceCount `json:"more,omitempty"`
	Counts []SourceCount `json:"counts,omitempty"`
	Footer []string      `json:"footer,omitempty"`
}

// A SourceCount is how many items one source sent.
type SourceCount struct {
	Source string `json:"source"`
	Name   string `json:"name"`
	N      int    `json:"count"`
}

// A DigestSection is a titled list of entries.
type DigestSection struct {
	Title   string        `json:"title"`
	Entries []DigestEntry `json:"entries"`
}

// A DigestEntry is one thing to know.
type DigestEntry struct {
	ID          int64    `json:"id"`
	Headline    string   `json:"headline"`
	Explanation string   `json:"explanation,omitempty"`
	Why         string   `json:"why,omitempty"`
	Sources     []string `json:"sources"`
	Evidence    []string `json:"evidence"`
	// Subject is the key of its thread in the timeline.
	Subject string `json:"subject"`
	// Status is empty, "Done" or "Snoozed until 14:30". An entry with one is drawn dimmed.
	Status string `json:"status,omitempty"`
	// Feedback is empty, [MarkUseful] or [MarkNotUseful].
	Feedback Mark `json:"feedback,omitempty"`
	// Actions are the buttons that apply now. Each calls DigestMark or DigestOffer.
	Actions []Row `json:"actions,omitempty"`
}

// A DigestRequest asks for a digest now.
type DigestRequest struct {
	Keys
	// Template overrides the choice of one.
	Template string `json:"template,omitempty"`
}

// A DigestResult names the digest to show: a new one, else the newest unread one.
// With neither, ID is 0 and Text says why.
type DigestResult struct {
	ID   int64  `json:"id"`
	Text string `json:"text,omitempty"`
}

// A Mark is what the user says of an entry.
type Mark string

// The marks. MarkOpen takes back Done and Snooze, and MarkUnrated feedback.
const (
	MarkDone      Mark = "done"
	MarkSnoozed   Mark = "snooze"
	MarkOpen      Mark = "reopen"
	MarkUseful    Mark = "useful"
	MarkNotUseful Mark = "not-useful"
	MarkUnrated   Mark = "unrated"
)

// An EntryMark marks one entry.
type EntryMark struct {
	ID   int64 `json:"id"`
	Mark Mark  `json:"mark"`
	// Until ends a snooze: a span ("90m", "2h", "3d"), a time ("14:30") or "tomorrow". The default is an hour.
	Until string `json:"until,omitempty"`
}

// An EntryDetail is what an entry rests on.
type EntryDetail struct {
	Why     string     `json:"why"`
	Sources []Citation `json:"sources"`
	// Thread is the history of its subject, newest first.
	Thread []Episode `json:"thread"`
}

// A Citation is one notification, or other evidence.
type Citation struct {
	ID     string    `json:"id"`
	Source string    `json:"source"`
	Name   string    `json:"name"`
	Time   time.Time `json:"time"`
	When   string    `json:"when"`
	// Title says so when the text is no longer kept.
	Title string `json:"title"`
	Body  string `json:"body,omitempty"`
	URL   string `json:"url,omitempty"`
	// Open calls DigestOpen. DigestEvidence leaves it out.
	Open *Row `json:"open,omitempty"`
}

// An EntrySource names one of an entry's citations. With no Evidence it is the newest,
// and with no ID any that is kept.
type EntrySource struct {
	ID       int64  `json:"id"`
	Evidence string `json:"evidence,omitempty"`
}

// A Handoff is an offer to start the default agent. Show Confirm and the whole
// Prompt, and on a yes call DigestSend. It lasts five minutes.
type Handoff struct {
	Token   string `json:"token"`
	Agent   string `json:"agent"`
	Prompt  string `json:"prompt"`
	Confirm string `json:"confirm"`
}

// A HandoffToken names a [Handoff].
type HandoffToken struct {
	Token string `json:"token"`
}

// A PrivacyMode says what is kept of a source, and who may read it.
type PrivacyMode string

// The modes, the tightest first. DefaultMode removes the user's choice.
const (
	IgnoreMode  PrivacyMode = "ignore"
	CountMode   PrivacyMode = "count"
	DigestMode  PrivacyMode = "digest"
	AgentMode   PrivacyMode = "agent"
	DefaultMode PrivacyMode = "default"
)

// SourcePrivacy is a source that was seen or has a mode of the user's.
type SourcePrivacy struct {
	Source string      `json:"source"`
	Name   string      `json:"name"`
	Mode   PrivacyMode `json:"mode"`
	// Label is the mode in words, and Detail says what else there is to know.
	Label  string `json:"label"`
	Detail string `json:"detail"`
	// Chosen is set when the mode is the user's, and not the default.
	Chosen bool `json:"chosen"`
	Count  int  `json:"count"`
	// Modes has a button for each mode; the current one has no Method. Allow is the one click to Digest.
	Modes []Row `json:"modes"`
	Allow *Row  `json:"allow,omitempty"`
}

// A PrivacyChange sets the mode of a source, which may be named as the user knows it.
type PrivacyChange struct {
	Source string      `json:"source"`
	Mode   PrivacyMode `json:"mode"`
}

// DigestData is a kind of data to delete: digests, notifications, memory, rules, templates or all.
type DigestData struct {
	Kind string `json:"kind"`
}
