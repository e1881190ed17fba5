package packs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

const (
	callTimeout = 30 * time.Second
	// maxOutput bounds what a program prints. Far less of it reaches the model.
	maxOutput = 8 << 20
	// unsure follows a write that got no clear answer.
	unsure = "it may or may not have gone out, so do not repeat it; have the user look"
)

// A program is hey or basecamp, which answer in the same envelope.
type program struct {
	name   string
	runner *proc.Runner
	found  presence
}

// A presence remembers for a moment whether a program is installed, because every
// tool of every pack asks that before each request to the model.
type presence struct {
	mu  sync.Mutex
	at  time.Time
	err error
}

func (l *presence) find(find func(string) (string, error), name string) error {
	const fresh = time.Second
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.at) > fresh {
		_, l.err = find(name)
		l.at = time.Now()
	}
	return l.err
}

// An envelope is a program's answer to --json.
type envelope struct {
	OK      bool            `json:"ok"`
	Data    json.RawMessage `json:"data"`
	Summary string          `json:"summary"`
	Notice  string          `json:"notice"`
	Error   string          `json:"error"`
	Code    string          `json:"code"`
	Hint    string          `json:"hint"`
}

// A rejection is a program's or a server's own no, after which nothing has happened.
type rejection string

func (r rejection) Error() string { return string(r) }

func (p *program) present(config.Packs) error { return p.found.find(p.runner.Find, p.name) }

func (p *program) signedIn(ctx context.Context) (string, error) {
	var status struct{ Authenticated bool }
	if err := p.ask(ctx, &status, "auth", "status"); err != nil {
		return "", err
	} else if !status.Authenticated {
		return "", fmt.Errorf("%s is not signed in", p.name)
	}
	return p.name + " is signed in", nil
}

// run runs the program in the home folder, where no project's settings can redirect it.
func (p *program) run(ctx context.Context, stdin string, args ...string) (*envelope, error) {
	cmd := proc.Cmd{Argv: append([]string{p.name, "--json"}, args...), Timeout: callTimeout, MaxOutput: maxOutput}
	if stdin != "" {
		cmd.Stdin = []byte(stdin)
	}
	res, err := p.runner.Run(ctx, cmd)
	switch {
	case err != nil:
		return nil, err
	case res.TimedOut:
		return nil, fmt.Errorf("%s did not answer within %v", p.name, callTimeout)
	case res.Truncated:
		return nil, fmt.Errorf("%s printed more than %d MiB", p.name, maxOutput>>20)
	}
	// hey's errors go to stderr, after any warnings.
	for _, stream := range [][]byte{res.Stdout, res.Stderr[max(bytes.Index(res.Stderr, []byte("{\n")), 0):]} {
		var e envelope
		switch err := json.Unmarshal(stream, &e); {
		case err == nil && e.OK && res.ExitCode == 0:
			return &e, nil
		case err == nil && e.Error != "":
			return nil, p.explain(e)
		}
	}
	said := text.Line(string(res.Stderr)+" "+string(res.Stdout), 300)
	return nil, fmt.Errorf("%s gave no answer that Otomo can read, and may need an update (status %d): %s", p.name, res.ExitCode, said)
}

func (p *program) explain(e envelope) error {
	said := text.Line(p.name+": "+strings.TrimSuffix(e.Error+"; "+e.Hint, "; "), 500)
	if strings.Contains(e.Error, "unknown command") || strings.Contains(e.Error, "unknown flag") {
		return rejection(p.name + " is older than Otomo needs; update it (" + text.Line(e.Error, 100) + ")")
	}
	if slices.Contains([]string{"network", "api", "api_error", ""}, e.Code) {
		return errors.New(said)
	}
	return rejection(said)
}

// ask decodes the data of an answer.
func (p *program) ask(ctx context.Context, into any, args ...string) error {
	e, err := p.run(ctx, "", args...)
	if err != nil || len(e.Data) == 0 {
		return err
	}
	if err := json.Unmarshal(e.Data, into); err != nil {
		return fmt.Errorf("%s answered in a shape that Otomo does not know: %w", p.name, err)
	}
	return nil
}

// reading is a step that passes on what the shape keeps of an answer.
func (p *program) reading(summary string, s shape, args ...string) *tools.Step {
	return &tools.Step{Action: gate.Action{Effect: gate.Read, Summary: summary}, Run: func(ctx context.Context) (*tools.Result, error) {
		e, err := p.run(ctx, "", args...)
		if err != nil {
			return failure(ctx, err)
		}
		return &tools.Result{Data: s.reply(e.Data, e.Notice), Outside: true}, nil
	}}
}

// writing is a step that sends, with its text on stdin, where other users cannot read it.
func (p *program) writing(action gate.Action, stdin string, args ...string) *tools.Step {
	return &tools.Step{Action: action, Run: func(ctx context.Context) (*tools.Result, error) {
		e, err := p.run(ctx, stdin, args...)
		if err != nil {
			return failedWrite(ctx, err)
		}
		made := shape{keys: "id topic_id app_url", longest: maxLine}.reply(e.Data, e.Notice)
		made.Done = text.Line(cmp.Or(e.Summary, "done"), maxLine)
		return &tools.Result{Data: made, Outside: true}, nil
	}}
}

// failure labels an error as outside text, since it is in another program's words.
func failure(ctx context.Context, err error) (*tools.Result, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return &tools.Result{Data: map[string]string{"error": err.Error()}, Outside: true, Ending: gate.Ending{Failed: true}}, nil
}

func failedWrite(ctx context.Context, err error) (*tools.Result, error) {
	if _, refused := errors.AsType[rejection](err); !refused {
		err = fmt.Errorf("%s: %w", unsure, err)
	}
	return failure(ctx, err)
}
