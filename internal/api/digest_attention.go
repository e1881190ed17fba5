package api

import "time"

// The methods for what steers the digest, and for what it remembers.
const (
	DigestRules Method[None, []RuleView] = "digest.rule.list"
	// DigestDraftRule turns plain words into a rule, and DigestPreviewRule checks
	// one made by hand. Neither saves it.
	DigestDraftRule   Method[DraftRequest, RulePreview] = "digest.rule.draft"
	DigestPreviewRule Method[Rule, RulePreview]         = "digest.rule.preview"
	// DigestSaveRule adds a rule, or replaces the one with its id.
	DigestSaveRule   Method[Rule, RuleView] = "digest.rule.save"
	DigestRemoveRule Method[DigestID, None] = "digest.rule.remove"
	// DigestRuleChoices gives the values for a form that makes a rule by hand.
	DigestRuleChoices Method[None, RuleChoices] = "digest.rule.choices"

	// DigestReviews lists the next reviews, hidden ones too.
	DigestReviews      Method[None, []NextReview] = "digest.review.list"
	DigestChangeReview Method[ReviewChange, None] = "digest.review.change"
	DigestCalibration  Method[None, Calibration]  = "digest.calibration"

	// DigestTimeline is the Events view, and searches memory.
	DigestTimeline Method[TimelineQuery, Timeline] = "digest.timeline"
	// DigestMemory is the Memory view: the whole cover, or with a span's id its two halves.
	DigestMemory Method[SpanID, []MemorySpan] = "digest.memory"

	DigestTemplates Method[None, []Template] = "digest.template.list"
	// DigestDraftTemplate drafts or revises with a model, and DigestCheckTemplate
	// reads one written by hand. Neither installs it.
	DigestDraftTemplate   Method[DraftRequest, TemplateDraft] = "digest.template.draft"
	DigestCheckTemplate   Method[TemplateText, Template]      = "digest.template.check"
	DigestInstallTemplate Method[TemplateText, Template]      = "digest.template.install"
	// DigestRemoveTemplate deletes the user's template or overlay, and hides a bundled one.
	DigestRemoveTemplate Method[TemplateID, None] = "digest.template.remove"
	// DigestRestoreTemplate brings a bundled template back as it came.
	DigestRestoreTemplate Method[TemplateID, None] = "digest.template.restore"
)

// A RuleAction is what a rule does with what it matches.
type RuleAction string

// The actions.
const (
	RuleIgnore RuleAction = "ignore"
	RuleHold   RuleAction = "hold"
	RuleDigest RuleAction = "digest"
	RuleNotify RuleAction = "notify"
)

// A Rule steers automatic reviews. Of those that match an item, the highest Priority wins.
type Rule struct {
	ID       int64      `json:"id,omitempty"`
	Name     string     `json:"name"`
	Priority int        `json:"priority"`
	Action   RuleAction `json:"action"`
	Match    RuleMatch  `json:"match"`
	Unless   RuleMatch  `json:"unless,omitzero"`
	// Hours, such as "18:00-09:00", and Days, such as "sat", are local and say when an item came.
	Hours string   `json:"hours,omitempty"`
	Days  []string `json:"days,omitempty"`
	// Template may go with digest, and HoldMinutes goes with hold.
	Template    string `json:"template,omitempty"`
	HoldMinutes int    `json:"hold_minutes,omitempty"`
	Paused      bool   `json:"paused,omitempty"`
}

// A RuleMatch holds when each field that is given has a value that fits.
type RuleMatch struct {
	Sources []string `json:"sources,omitempty"`
	// From holds senders and conversations.
	From      []string `json:"from,omitempty"`
	Intents   []string `json:"intents,omitempty"`
	Urgencies []string `json:"urgencies,omitempty"`
	Entities  []string `json:"entities,omitempty"`
	Contains  []string `json:"contains,omitempty"`
}

// RuleChoices are the values that a rule's fields can take.
type RuleChoices struct {
	Actions   []RuleAction `json:"actions"`
	Sources   []string     `json:"sources"`
	Intents   []string     `json:"intents"`
	Urgencies []string     `json:"urgencies"`
	Days      []string     `json:"days"`
	Templates []string     `json:"templates"`
}

// A RuleView is a rule with its meaning in words.
type RuleView struct {
	Rule    Rule   `json:"rule"`
	Words   string `json:"words"`
	Actions []Row  `json:"actions"`
}

// A RulePreview is what a rule would do. Its one action saves it.
type RulePreview struct {
	RuleView
	Matches  int        `json:"matches"`
	Summary  string     `json:"summary"`
	Examples []Citation `json:"examples"`
	// Overlaps and Notes are sentences: which other rule would win, and what keeps this one from working.
	Overlaps []string `json:"overlaps,omitempty"`
	Notes    []string `json:"notes,omitempty"`
}

// A DraftRequest describes a rule or a template in plain words.
type DraftRequest struct {
	Keys
	Text string `json:"text"`
	// Revise is the id of the template to change.
	Revise string `json:"revise,omitempty"`
}

// A NextReview is evidence that is held for later.
type NextReview struct {
	ID      int64     `json:"id"`
	Subject string    `json:"subject"`
	Reason  string    `json:"reason"`
	Due     time.Time `json:"due"`
	// Wakes says in words when it will be looked at again.
	Wakes   string `json:"wakes"`
	Hidden  bool   `json:"hidden"`
	Actions []Row  `json:"actions"`
}

// A ReviewChange does one of hide, restore and cancel.
type ReviewChange struct {
	ID int64  `json:"id"`
	Do string `json:"do"`
}

// Calibration sums up what the user did with the digests of the last 30 days.
type Calibration struct {
	Read      int `json:"read"`
	Sent      int `json:"sent"`
	Useful    int `json:"useful"`
	NotUseful int `json:"not_useful"`
	// Direction is sooner, steady or later. Text is the whole card.
	Direction string `json:"direction"`
	Text      string `json:"text"`
}

// A TimelineQuery selects episodes: those that Text finds, those of a Subject, or all.
type TimelineQuery struct {
	Text    string `json:"text,omitempty"`
	Subject string `json:"subject,omitempty"`
	// Before pages on, from a [Timeline.Next].
	Before int64 `json:"before,omitempty"`
	Limit  int   `json:"limit,omitempty"`
}

// A Timeline is a page of episodes, and the subjects to choose among.
type Timeline struct {
	Episodes []Episode `json:"episodes"`
	Threads  []Thread  `json:"threads"`
	Next     int64     `json:"next,omitempty"`
}

// An Episode is one thing that the digest remembers.
type Episode struct {
	ID int64 `json:"id"`
	// Kind is evidence, decision, digest or outcome.
	Kind    string    `json:"kind"`
	Time    time.Time `json:"time"`
	When    string    `json:"when"`
	Subject string    `json:"subject"`
	Label   string    `json:"label"`
	Summary string    `json:"summary"`
	Digest  int64     `json:"digest,omitempty"`
}

// A Thread is a subject with a history.
type Thread struct {
	Subject  string `json:"subject"`
	Label    string `json:"label"`
	Episodes int    `json:"episodes"`
}

// A SpanID names a [MemorySpan].
type SpanID struct {
	ID string `json:"id,omitempty"`
}

// A MemorySpan sums up neighbouring episodes. The older they are, the more of them it takes in.
type MemorySpan struct {
	ID       string `json:"id"`
	When     string `json:"when"`
	Episodes int    `json:"episodes"`
	Summary  string `json:"summary"`
	// Opens is set when it has halves.
	Opens bool `json:"opens"`
}

// A Template shapes a kind of digest.
type Template struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	// Origin is bundled, edited, yours, hidden, or broken with the fault as Description.
	Origin string `json:"origin"`
	// Applies says in words when it is used.
	Applies      string   `json:"applies"`
	Sections     []string `json:"sections"`
	Instructions string   `json:"instructions"`
	// Text is the whole file, to edit by hand.
	Text    string `json:"text"`
	Actions []Row  `json:"actions"`
}

// A TemplateID names a template.
type TemplateID struct {
	ID string `json:"id"`
}

// TemplateText is a template's file.
type TemplateText struct {
	Text string `json:"text"`
}

// A TemplateDraft is a template to review, whose one action installs it. For a
// request that is about something else it has Text, and an offer if there is a default agent.
type TemplateDraft struct {
	Template *Template `json:"template,omitempty"`
	Text     string    `json:"text,omitempty"`
	Handoff  *Handoff  `json:"handoff,omitempty"`
}
