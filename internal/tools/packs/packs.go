// Package packs connects the assistant to personal apps: mail, a calendar, a
// folder of documents, Basecamp, Signal and Zoom. Each pack is one family of tools.
//
// What a pack reads is outside text. Whatever it writes has the effect
// [gate.Sends], so the user sees all of it, every time.
package packs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

const (
	probeTimeout = 8 * time.Second
	// maxMessage and maxLine bound what is sent, in characters.
	maxMessage = 20_000
	maxLine    = 500
)

// A Pack is one personal app.
type Pack struct {
	// ID is its key under [packs].
	ID, Title, About string
	Family           tools.Family
	// Hint says how to set it up.
	Hint string
	// Settings are the further keys that it needs.
	Settings []api.Row

	on func(config.Packs) bool
	// present says what it lacks, as far as that shows without waiting.
	present func(config.Packs) error
	// probe says how it stands once it is present. It may ask a program or a server.
	probe func(context.Context) (string, error)
}

// Register adds every pack's tools, and returns the packs.
func Register(box *tools.Box) []*Pack {
	hey := &program{name: "hey", runner: box.Runner}
	return []*Pack{
		addEmail(box, hey),
		addCalendar(box, hey),
		addDocuments(box),
		addBasecamp(box, &program{name: "basecamp", runner: box.Runner}),
		addSignal(box),
		addZoom(box),
	}
}

// On reports whether the pack is switched on.
func (p *Pack) On(cfg *config.Config) bool { return p.on(cfg.Packs) }

// Check says how the pack stands, or what it lacks.
func (p *Pack) Check(ctx context.Context, cfg *config.Config) (string, error) {
	if err := p.present(cfg.Packs); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, probeTimeout, fmt.Errorf("it did not answer within %v", probeTimeout))
	defer cancel()
	status, err := p.probe(ctx)
	if err != nil && ctx.Err() != nil {
		return "", context.Cause(ctx)
	} else if err != nil {
		return "", errors.New(text.Line(redact.Credentials(err.Error()), 300))
	}
	return status, nil
}

// Ready is the [tools.Tool.Ready] of the pack's tools.
func (p *Pack) Ready(cfg *config.Config) error {
	if !p.On(cfg) {
		return fmt.Errorf("the %s pack is switched off; `otomo pack enable %s` switches it on", p.Title, p.ID)
	}
	if err := p.present(cfg.Packs); err != nil {
		return fmt.Errorf("the %s pack is not set up: %w; %s", p.Title, err, p.Hint)
	}
	return nil
}

func (p *Pack) tool(verb string, hints tools.Hint, description string) tools.Tool {
	return tools.Tool{Name: string(p.Family) + "_" + verb, Description: description, Family: p.Family, Hints: hints, Private: true, Ready: p.Ready}
}

// A field is one line of a review, left out where its value is empty.
type field struct{ label, value string }

// review is the action of every write. Its card shows the fields, and then the whole body.
func review(summary, target, body string, fields ...field) gate.Action {
	var lines []string
	for _, f := range fields {
		if f.value != "" {
			lines = append(lines, f.label+": "+text.VisibleLine(f.value))
		}
	}
	if body != "" {
		lines = append(lines, "", body)
	}
	return gate.Action{
		Effect: gate.Sends, Summary: summary, Target: target, Detail: strings.Join(lines, "\n"),
		Reason: "this leaves your computer in your name",
	}
}

// message checks a text to send, and returns it exactly as it is shown and sent.
func message(name, given string) (string, error) {
	body := strings.TrimSpace(strings.ReplaceAll(given, "\r\n", "\n"))
	switch {
	case body == "":
		return "", fmt.Errorf("%s is empty", name)
	case utf8.RuneCountInString(body) > maxMessage:
		return "", fmt.Errorf("%s is longer than %d characters", name, maxMessage)
	}
	return body, nil
}

// line is [message] for a subject, a title or a query.
func line(name, given string) (string, error) {
	if utf8.RuneCountInString(given) > maxLine {
		return "", fmt.Errorf("%s is longer than %d characters", name, maxLine)
	}
	return message(name, text.Line(given, maxLine))
}

// checkDates refuses a date that is given, but not as YYYY-MM-DD.
func checkDates(dates ...string) error {
	for _, date := range slices.DeleteFunc(dates, func(date string) bool { return date == "" }) {
		if _, err := time.Parse(time.DateOnly, date); err != nil {
			return fmt.Errorf("%.40q is not a date such as %s", date, time.Now().Format(time.DateOnly))
		}
	}
	return nil
}

// id writes the number of a thread or an item as an argument.
func id(name string, n int64) (string, error) {
	if n <= 0 {
		return "", fmt.Errorf("%s must be a number from an earlier result", name)
	}
	return fmt.Sprint(n), nil
}

// flags writes each name and value as one argument, so that no value can pass for a flag.
func flags(pairs ...string) (args []string) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			args = append(args, "--"+pair[0]+"="+pair[1])
		}
	}
	return args
}
