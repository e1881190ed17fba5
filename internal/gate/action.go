package gate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"sync/atomic"

	"otomo/internal/api"
	"otomo/internal/sys/proc"
)

// An Effect is the worst that an action can do.
type Effect string

// The effects. Only the first two run unasked.
const (
	Read          Effect = "read"
	Reversible    Effect = "reversible"
	Consequential Effect = "consequential"
	Input         Effect = "input"
	Unknown       Effect = "unknown"
	RunsAnything  Effect = "runs_anything"
	Sends         Effect = "sends"
	Root          Effect = "root"
)

// Safe reports whether the effect runs unasked.
func (e Effect) Safe() bool { return e == Read || e == Reversible }

// Tier groups the effects as MCP clients know them: safe, guarded or blocked.
func (e Effect) Tier() string {
	switch {
	case e.Safe():
		return "safe"
	case e == Root:
		return "blocked"
	}
	return "guarded"
}

// An Action describes exactly what a call will do, with every name resolved.
type Action struct {
	Tool   string
	Effect Effect
	// Summary is one short imperative line: "Switch the theme to Nord".
	Summary string
	// Reason tells the user why an action that asks does so.
	Reason string
	// Detail is the whole command, text or diff. For [Root] it is the command
	// that the user can run. It is shown, and never logged.
	Detail string
	IsDiff bool

	// Route is an Omarchy route, or an IPC "target.method". Allow rules match it.
	// It is logged with Args and Target.
	Route  string
	Args   []string
	Target string
	// Group is the route's group, which allow_groups matches.
	Group string
	// Spellings are all the other ways to write what will run, arguments
	// included. A deny rule that begins any of them refuses the action.
	Spellings []string

	// Scope is what a grant would cover. Without one, only "once" is offered.
	Scope *Scope
	// Reads are absolute paths whose content the caller would learn; a secret
	// among them asks. Touches are the other paths involved. If either holds one
	// of Otomo's own files, the action is refused.
	Reads, Touches []string
	// Opens is a URL that the action visits, and so a way out for data.
	Opens *url.URL
	// Unseen marks a visit that shows in no browser. Then even a front page must have been given.
	Unseen bool
	// Query is text that the action sends to a search service.
	Query *Query
	// Remembers marks an action that stores its Detail for later conversations.
	Remembers bool
	// Types marks an action that sends keys, whatever else it can do. Like every
	// [Input], it waits while a card is open.
	Types bool
	// Forbidden, if set, is why the action never runs, whatever anyone answers.
	Forbidden string

	// exposes is set when the action asks because of the data at stake.
	exposes bool
}

// A Scope is the reach of a grant.
type Scope struct {
	// Key is equal for all the actions that one grant covers.
	Key string
	// Words completes "may ...": "write files in ~/notes".
	Words string
}

// Exactly is the scope of one command in one folder.
func Exactly(dir string, argv ...string) *Scope {
	command := proc.Quote(argv...)
	return &Scope{
		Key:   fmt.Sprintf("run:%x", sha256.Sum256([]byte(dir+"\x00"+command))),
		Words: "run exactly `" + command + "` in " + dir,
	}
}

// A Caller is whoever asks for actions, for the length of one turn.
type Caller struct {
	// Name is shown on cards and in the log. Grants belong to it.
	Name string
	// Outside marks another program's agent, such as an MCP client.
	Outside bool
	// ReadOnly refuses every action that does more than read.
	ReadOnly bool
	// Picked marks an action that the user chose themselves, which is its own approval.
	Picked bool
	// Conversation may be empty. Turn is the unit of undo.
	Conversation, Turn string
	// Model names the model that reads the replies, where that is known.
	Model string
	// Keys are the key variables of whoever asks, for a tool that calls that model's provider.
	Keys map[string]string
	// Dir is the caller's working folder.
	Dir string
	// Said is what the user has typed in this conversation. A URL in it may be opened.
	Said string
	// Approver reaches the user. With nil, whatever would ask is refused.
	Approver Approver
	// Chooser, if not nil, lets the user pick a name that a call has left out.
	Chooser Chooser
	// Exposed is set once a tool has returned outside text, which may hold
	// instructions that are not the user's.
	Exposed atomic.Bool
	// Glimpsed says that the model has seen outside text that no tool returned, such
	// as a window's title. That comes with nearly every question, so what the user
	// asked for in so many words stays free.
	Glimpsed bool

	refusals refusals
}

// An Approver puts a card before the user. It returns their answer, ctx's error
// when that ends first, or [ErrUnreachable].
type Approver interface {
	Approve(ctx context.Context, card api.Card) (api.Choice, error)
}

// ErrUnreachable says that there is nowhere to show a card.
var ErrUnreachable = errors.New("no terminal or panel to ask in")

// A Consent is how the question of approval was settled.
type Consent string

// The ways to a yes, then the ways to a no.
const (
	Accepted     Consent = "accepted"
	Granted      Consent = "granted"
	Allowed      Consent = "allowed"
	AutoApproved Consent = "auto_approved"

	Declined      Consent = "declined"
	Cancelled     Consent = "cancelled"
	TimedOut      Consent = "timed_out"
	Unreachable   Consent = "unreachable"
	Locked        Consent = "locked"
	NotAskedAgain Consent = "not_asked_again"
)

// A Refusal is the gate's no. Nothing has started.
type Refusal struct {
	Message string  `json:"error"`
	Effect  Effect  `json:"effect,omitempty"`
	Tier    string  `json:"tier"`
	Consent Consent `json:"consent,omitempty"`
	// Rule is the deny rule that matched.
	Rule string `json:"rule,omitempty"`
	// Command is what the user can run themselves, when it needs root.
	Command string `json:"run_yourself,omitempty"`
}

func (r *Refusal) Error() string { return r.Message }
