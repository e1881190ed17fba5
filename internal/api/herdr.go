package api

// The methods that hand work over to Herdr.
const (
	HerdrAvailable  Method[None, Availability]     = "herdr.available"
	ContinueInHerdr Method[HerdrRequest, Handover] = "herdr.continue"
	DraftInHerdr    Method[HerdrDraft, Handover]   = "herdr.template"
)

// Availability says whether something is installed.
type Availability struct {
	Available bool `json:"available"`
}

// A HerdrRequest hands a conversation over.
type HerdrRequest struct {
	// Conversation is by default the panel's own, or for any other client the latest.
	Conversation string `json:"conversation,omitempty"`
	// Agent is by default the harness that answered, or else the user's standing choice.
	Agent string `json:"agent,omitempty"`
}

// A HerdrDraft has an agent draft a digest's template, or revise the one with an id.
type HerdrDraft struct {
	Text   string `json:"text"`
	Revise string `json:"revise,omitempty"`
	Agent  string `json:"agent,omitempty"`
}

// A Handover says how work reached Herdr.
type Handover struct {
	Agent string `json:"agent"`
	// Resumed reports that the agent has its own session, and no transcript.
	Resumed bool   `json:"resumed"`
	Message string `json:"message"`
}
