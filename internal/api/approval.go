package api

import "time"

// The methods of cards, grants and undo.
const (
	AnswerCard  Method[CardAnswer, None]  = "card.answer"
	ListGrants  Method[None, []Grant]     = "grant.list"
	RevokeGrant Method[Numbers, None]     = "grant.revoke"
	ListUndo    Method[Query, []UndoTurn] = "undo.list"
)

// A Choice is an answer to a [Card].
type Choice string

// The answers. A card lists the ways to say yes that it offers.
const (
	Once             Choice = "once"
	ThisTurn         Choice = "turn"
	ThisConversation Choice = "conversation"
	Always           Choice = "always"
	Decline          Choice = "decline"
	// Dismiss closes the card unanswered, which refuses too.
	Dismiss Choice = "dismiss"
)

// A Card asks the user about one action. Its text is safe to show as it is.
type Card struct {
	ID      string `json:"id"`
	Caller  string `json:"caller"`
	Effect  string `json:"effect"`
	Summary string `json:"summary"`
	// Reason says why this needs the user.
	Reason string `json:"reason"`
	Target string `json:"target,omitempty"`
	// Detail is the whole command, text or diff.
	Detail string `json:"detail,omitempty"`
	IsDiff bool   `json:"is_diff,omitempty"`
	// Covers says what any yes but [Once] would allow from then on.
	Covers  string    `json:"covers,omitempty"`
	Choices []Choice  `json:"choices"`
	Expires time.Time `json:"expires"`
}

// A CardAnswer answers a [Card].
type CardAnswer struct {
	ID     string `json:"id"`
	Choice Choice `json:"choice"`
}

// A Grant is a standing approval.
type Grant struct {
	ID     int64  `json:"id"`
	Caller string `json:"caller"`
	Words  string `json:"words"`
	// Within is the conversation or turn that it lasts for, or empty for always.
	Within  string    `json:"within,omitempty"`
	Created time.Time `json:"created"`
}

// An UndoTurn is a turn that can be undone.
type UndoTurn struct {
	ID     string    `json:"id"`
	Caller string    `json:"caller"`
	Time   time.Time `json:"time"`
	Steps  []string  `json:"steps"`
}

// An UndoReport says how undoing a turn went.
type UndoReport struct {
	Turn  string     `json:"turn"`
	Steps []UndoStep `json:"steps"`
	// Saved names the turn that brings back what this undo replaced.
	Saved string `json:"saved,omitempty"`
}

// An UndoStep is one action that was, or was not, taken back.
type UndoStep struct {
	Summary string `json:"summary"`
	Error   string `json:"error,omitempty"`
}
