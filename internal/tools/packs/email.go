package packs

import (
	"context"
	"errors"
	"fmt"
	"net/mail"
	"slices"
	"strings"

	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

const (
	heyHint       = "install it with `yay -S hey-cli`, then run `hey auth login`"
	maxRecipients = 50
	// threadKeys leaves out "id", which is not a thread's and would open another.
	threadKeys = "topic_id name subject summary seen created_at updated_at creator email_address postings messages"
)

type email struct{ hey *program }

func addEmail(box *tools.Box, hey *program) *Pack {
	p := &Pack{
		ID: "email", Title: "Email", About: "Read, search and send mail in HEY", Family: "email", Hint: heyHint,
		on: func(c config.Packs) bool { return c.Email }, present: hey.present, probe: hey.signedIn,
	}
	e := email{hey}
	tools.Add(box, p.tool("inbox", tools.ReadOnly, "List the newest mail threads. One without seen is unread."), e.planInbox)
	tools.Add(box, p.tool("search", tools.ReadOnly, "Search all mail by words or a sender's name."), e.planSearch)
	tools.Add(box, p.tool("read", tools.ReadOnly, "Read a mail thread."), e.planRead)
	tools.Add(box, p.tool("send", tools.OpenWorld, "Send a new mail, or save it as a draft."), e.planSend)
	tools.Add(box, p.tool("reply", tools.OpenWorld, "Reply to everyone on a thread, or save that as a draft."), e.planReply)
	return p
}

type inboxParams struct {
	Box string `json:"box,omitempty" enum:"imbox,feed,paper_trail,set_aside,reply_later" default:"imbox"`
}

func (e email) planInbox(_ context.Context, _ *gate.Caller, p inboxParams) (*tools.Step, error) {
	kind := map[string]string{"imbox": "imbox", "feed": "feedbox", "paper_trail": "trailbox", "set_aside": "asidebox", "reply_later": "laterbox"}[p.Box]
	summary := "List the mail in " + strings.ReplaceAll(p.Box, "_", " ")
	return e.hey.reading(summary, shape{keys: threadKeys, longest: 300}, "box", "view", kind, "--limit=30"), nil
}

type mailSearchParams struct {
	Query string `json:"query"`
	Page  int    `json:"page,omitempty" default:"1"`
}

func (e email) planSearch(_ context.Context, _ *gate.Caller, p mailSearchParams) (*tools.Step, error) {
	query, err := line("query", p.Query)
	if err != nil {
		return nil, err
	}
	return e.hey.reading("Search the mail for "+query, shape{keys: threadKeys, longest: 300}, "search", fmt.Sprint("--page=", max(p.Page, 1)), "--", query), nil
}

type threadParams struct {
	TopicID int64 `json:"topic_id"`
}

func (e email) planRead(_ context.Context, _ *gate.Caller, p threadParams) (*tools.Step, error) {
	thread, err := id("topic_id", p.TopicID)
	if err != nil {
		return nil, err
	}
	messages := shape{keys: "created_at creator name email_address summary body body_state", longest: maxMessage, latest: true}
	return e.hey.reading("Read the mail thread "+thread, messages, "thread", "read", thread, "--allow-partial"), nil
}

type letter struct {
	Body  string `json:"body" desc:"Markdown"`
	Draft bool   `json:"draft,omitempty"`
}

type sendParams struct {
	To      string `json:"to" desc:"Addresses, with commas between"`
	CC      string `json:"cc,omitempty"`
	BCC     string `json:"bcc,omitempty"`
	Subject string `json:"subject"`
	letter
}

// A heading is all of a mail but its body, as `hey reply --dry-run` gives it.
type heading struct {
	From struct {
		Address string `json:"email_address"`
	}
	To, CC, BCC []string
	Subject     string
}

func (e email) planSend(_ context.Context, _ *gate.Caller, p sendParams) (*tools.Step, error) {
	var h heading
	var faults [4]error
	h.To, faults[0] = addresses("to", p.To)
	h.CC, faults[1] = addresses("cc", p.CC)
	h.BCC, faults[2] = addresses("bcc", p.BCC)
	h.Subject, faults[3] = line("subject", p.Subject)
	if err := errors.Join(faults[:]...); err != nil {
		return nil, err
	}
	return e.plan("mail", h, p.letter, "compose", "--subject="+h.Subject)
}

type replyParams struct {
	threadParams
	letter
}

// planReply asks HEY who would get the reply, and then names exactly those, so
// that a mail which arrives while the card is open adds nobody.
func (e email) planReply(ctx context.Context, c *gate.Caller, p replyParams) (*tools.Step, error) {
	thread, err := id("topic_id", p.TopicID)
	if err != nil {
		return nil, err
	}
	c.Exposed.Store(true) // whoever wrote the mail chose those addresses
	var h heading
	if err := e.hey.ask(ctx, &h, "reply", thread, "--dry-run"); err != nil {
		return nil, err
	}
	return e.plan("reply", h, p.letter, "reply", thread, "--replace-recipients")
}

func (e email) plan(what string, h heading, l letter, args ...string) (*tools.Step, error) {
	body, err := message("body", l.Body)
	everyone := slices.Concat(h.To, h.CC, h.BCC)
	if err != nil {
		return nil, err
	} else if len(everyone) == 0 || len(everyone) > maxRecipients {
		return nil, fmt.Errorf("a mail needs from 1 to %d recipients, not %d", maxRecipients, len(everyone))
	}
	args = append(args, flags("to", strings.Join(h.To, ","), "cc", strings.Join(h.CC, ","), "bcc", strings.Join(h.BCC, ","))...)
	whom := text.Cut(everyone[0], 80)
	if len(everyone) > 1 {
		whom += " and " + text.Count(len(everyone)-1, "other")
	}
	summary := "Send a " + what + " to " + whom
	if l.Draft {
		summary, args = "Save in HEY the draft of a "+what+" to "+whom, append(args, "--draft")
	}
	list := func(addresses []string) string { return strings.Join(addresses, ", ") }
	action := review(summary, whom, body,
		field{"From", h.From.Address}, field{"To", list(h.To)}, field{"Cc", list(h.CC)}, field{"Bcc", list(h.BCC)}, field{"Subject", h.Subject})
	return e.hey.writing(action, body, args...), nil
}

// addresses drops the names from a list of addresses, since a name can pose as an address.
func addresses(name, given string) (bare []string, _ error) {
	if given = strings.Trim(strings.ReplaceAll(given, ";", ","), ", "); given == "" {
		return nil, nil
	}
	list, err := mail.ParseAddressList(given)
	for _, a := range list {
		if bare = append(bare, a.Address); strings.ContainsAny(a.Address, `, "`) || strings.Count(a.Address, "@") != 1 {
			err = errors.New("it would need quotes")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s must hold addresses such as ann@example.org, not %.100q; email_search finds a person's", name, given)
	}
	return bare, nil
}
