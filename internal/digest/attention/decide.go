package attention

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/brief"
	"otomo/internal/digest/consult"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/say"
	"otomo/internal/digest/template"
	"otomo/internal/model"
	"otomo/internal/sys/text"
)

const (
	maxRecalls = 4
	// maxHolds and maxHeld bound how often and how long a model can put something off.
	maxHolds = 3
	maxHeld  = 48 * time.Hour
)

// A Case is what an [Agent] decides on.
type Case struct {
	Trigger   string
	Records   []evidence.Record
	Templates []*template.Template
	MayHold   bool
	// Direction is the calibration's hint.
	Direction string
}

// A Proposal is what a model would do, once it has passed every check.
type Proposal struct {
	Action   api.RuleAction `json:"action"`
	Reason   string         `json:"reason"`
	Evidence []string       `json:"evidence"`

	Template string `json:"template"`

	Subject string   `json:"subject"`
	WakeOn  []string `json:"wake_on"`
	Minutes int      `json:"minutes"`

	Headline string `json:"headline"`
	Body     string `json:"body"`

	// Records are the whole groups that it cites.
	Records []evidence.Record `json:"-"`
}

// What can end a hold before its time.
const (
	NewEvidence  = "new-evidence"
	SourceChange = "source-change"
)

func toolSpecs() []model.ToolSpec {
	return []model.ToolSpec{{
		Name: "recall", Description: "Read memory. Give one of: words to search for, a subject, or a span to zoom into.",
		Schema: json.RawMessage(`{"type":"object","properties":{"search":{"type":"string"},"subject":{"type":"string"},"span":{"type":"string"}}}`),
	}, {
		Name: "propose", Description: "Give your decision. digest takes template; hold takes subject, minutes and wake_on; notify takes headline and body.",
		Schema: json.RawMessage(`{"type":"object","properties":{"action":{"type":"string","enum":["digest","hold","notify"]},"reason":{"type":"string"},` +
			`"evidence":{"type":"array","items":{"type":"string"}},"template":{"type":"string"},"subject":{"type":"string"},"minutes":{"type":"integer"},` +
			`"wake_on":{"type":"array","items":{"type":"string","enum":["new-evidence","source-change"]}},"headline":{"type":"string"},"body":{"type":"string"}},` +
			`"required":["action","reason","evidence"]}`),
	}}
}

// A deliberation is one call of [Agent.Decide].
type deliberation struct {
	*Agent
	Case
	exhibit
	allowed       []api.RuleAction
	recalls, left int
	refusals      int
}

// Decide lets the model recall and then propose. A proposal that is refused gets one more try.
func (a *Agent) Decide(ctx context.Context, c Case) (Proposal, error) {
	ctx, cancel := limited(ctx)
	defer cancel()
	d := &deliberation{Agent: a, Case: c, exhibit: a.exhibit(c.Records, c.Templates[0].MaxItems), left: a.room()}
	question, err := d.question(ctx)
	if err != nil {
		return Proposal{}, err
	}
	req := model.Request{Instructions: decidePrompt, Tools: toolSpecs(), Messages: []model.Message{{Role: model.User, Text: question}}}
	for {
		reply, err := consult.Send(ctx, a.model, req)
		if err != nil {
			return Proposal{}, err
		}
		req.Messages = append(req.Messages, reply.Message)
		if len(reply.Calls) == 0 { // a small model writes its call as text
			p, err := d.propose(reply.Text)
			if err == nil || d.refusals > 1 || reply.Text == "" {
				return p, err
			}
			req.Messages = append(req.Messages, consult.Refusal(err))
		}
		for _, call := range reply.Calls {
			var result string
			if call.Name == "propose" {
				var p Proposal
				if p, err = d.propose(call.Args); err == nil {
					return p, nil
				}
			} else {
				result, err = d.recall(ctx, call)
			}
			if d.refusals > 1 {
				return Proposal{}, err
			} else if err != nil {
				result = consult.Encode(map[string]string{"error": err.Error()})
			}
			req.Messages = append(req.Messages, model.Message{Role: model.Tool, CallID: call.ID, Text: result})
		}
	}
}

func (d *deliberation) question(ctx context.Context) (string, error) {
	d.allowed = []api.RuleAction{api.RuleDigest}
	if d.MayHold {
		d.allowed = append(d.allowed, api.RuleHold)
	}
	if d.Trigger != template.Manual && slices.ContainsFunc(d.Records, func(r evidence.Record) bool { return ForModel(r) && MayInterrupt(r, d.now) }) {
		d.allowed = append(d.allowed, api.RuleNotify)
	}
	templates := map[string]string{}
	for _, t := range d.Templates {
		templates[t.ID] = t.Description
	}
	memory, err := d.spans(ctx, "")
	return consult.Encode(map[string]any{
		"now": d.now.Format("Mon 2 Jan 15:04"), "trigger": d.Trigger, "allowed": d.allowed, "templates": templates,
		"user_prefers_digests": d.Direction, "memory": memory, "evidence": d.shown,
	}), err
}

// fits takes room for a piece of memory, and notes its sources.
func (d *deliberation) fits(piece string, sources []string) bool {
	if len(piece) > d.left {
		return false
	}
	d.left -= len(piece)
	d.note(sources...)
	return true
}

func (d *deliberation) spans(ctx context.Context, id string) (lines []string, err error) {
	spans, err := d.memory.Cover(ctx, d.now, id)
	for _, s := range spans {
		if line := fmt.Sprintf("span %s, %s: %s", s.ID, s.When, s.Summary); len(line) < d.left/2 && d.fits(line, s.Sources) {
			lines = append(lines, line)
		}
	}
	return lines, err
}

func (d *deliberation) recall(ctx context.Context, call model.Call) (string, error) {
	const most = 10
	if d.recalls++; d.recalls > maxRecalls {
		d.refusals++
		return "", errors.New("the four recalls are used up; call propose")
	}
	var wanted struct{ Search, Subject, Span string }
	if consult.Decode(call.Args, &wanted) != nil || call.Name != "recall" || wanted.Search+wanted.Subject+wanted.Span == "" {
		return "", errors.New("call recall with search, subject or span; or call propose")
	}
	if wanted.Span != "" {
		lines, err := d.spans(ctx, wanted.Span)
		return consult.Encode(map[string]any{"memory": lines}), err
	}
	found, err := d.memory.Find(ctx, d.now, api.TimelineQuery{Text: wanted.Search, Subject: wanted.Subject, Limit: most})
	lines := []string{}
	for _, e := range found {
		if line := fmt.Sprintf("%s, %s, %s: %s", e.When, e.Kind, e.Label, e.Summary); d.fits(line, e.Sources) {
			lines = append(lines, line)
		}
	}
	return consult.Encode(map[string]any{"memory": lines}), err
}

func (d *deliberation) propose(args string) (p Proposal, err error) {
	if err = consult.Decode(args, &p); err == nil {
		err = d.check(&p)
	}
	if err != nil {
		d.refusals++
	}
	return p, err
}

func (d *deliberation) check(p *Proposal) (err error) {
	const maxReason, maxSubject, maxBody, day = 300, 200, 500, 1440
	if err := say.OneOf("allowed action", []string{string(p.Action)}, d.allowed); err != nil {
		return err
	}
	if p.Records, err = d.cited(p.Evidence, map[string]bool{}); err != nil {
		return err
	} else if len(p.Records) == 0 {
		return errors.New("cite at least one piece of the evidence")
	}
	p.Reason, p.Subject = text.Line(p.Reason, maxReason), text.Line(p.Subject, maxSubject)
	p.Headline, p.Body = text.Line(p.Headline, brief.MaxHeadline), text.Line(p.Body, maxBody)
	items := evidence.Items(p.Records)
	// The user reads these two as well, but a slip in them is not worth a second request.
	if brief.Supported(p.Reason, items) != nil {
		p.Reason = ""
	}
	if p.Subject == "" || brief.Supported(p.Subject, items) != nil {
		_, p.Subject = brief.Subject(items[0])
	}
	interrupts := slices.ContainsFunc(p.Records, func(r evidence.Record) bool { return MayInterrupt(r, d.now) })
	switch p.Action {
	case api.RuleHold:
		until := d.now.Add(time.Duration(min(p.Minutes, day)) * time.Minute)
		if p.Minutes < 1 || p.Minutes > day {
			return fmt.Errorf("minutes must be from 1 to %d", day)
		} else if interrupts || slices.ContainsFunc(p.Records, func(r evidence.Record) bool {
			return r.Holds < 0 || r.Holds >= maxHolds || !r.Starts.IsZero() || until.Sub(r.Time) > maxHeld
		}) {
			return errors.New("that evidence cannot wait any longer; propose a digest")
		}
		return say.OneOf("wake_on", p.WakeOn, []string{NewEvidence, SourceChange, "deadline"})
	case api.RuleNotify:
		if !interrupts || p.Headline == "" {
			return errors.New("an alert needs a headline, and must cite evidence that is marked may_interrupt")
		}
		return brief.Supported(p.Headline+"\n"+p.Body, items)
	}
	var eligible []string
	for _, t := range d.Templates {
		eligible = append(eligible, t.ID)
	}
	p.Template = cmp.Or(p.Template, eligible[0])
	return say.OneOf("eligible template", []string{p.Template}, eligible)
}
