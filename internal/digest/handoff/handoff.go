// Package handoff passes a prompt to the user's default coding agent.
//
// Omarchy starts that agent with its approvals off, and with its prompt on the
// command line, which every user of the machine can read. So the user first sees
// the whole prompt, and the agent is only told how to fetch it from the daemon.
package handoff

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

const lifetime = 5 * time.Minute

type offer struct {
	api.Handoff
	entry   int64
	expires time.Time
	sent    bool
}

// A Desk holds the offers that are open. They are never written to disk.
type Desk struct {
	runner *proc.Runner
	now    func() time.Time

	mu     sync.Mutex
	offers map[string]*offer
}

// New returns a Desk with no offers.
func New(runner *proc.Runner, now func() time.Time) *Desk {
	return &Desk{runner: runner, now: now, offers: map[string]*offer{}}
}

// Agent returns the name of the default agent.
func (d *Desk) Agent(ctx context.Context) (string, error) {
	// With an argument this command installs an agent; without, it only prints.
	name, err := d.runner.Output(ctx, proc.Cmd{Argv: []string{"omarchy-default-agent"}})
	if err != nil {
		return "", fmt.Errorf("this needs an Omarchy that has a default agent: %w", err)
	}
	if strings.TrimSpace(string(name)) == "" {
		return "", errors.New("no default agent is set; choose one with `omarchy-default-agent NAME`")
	}
	return text.Line(string(name), 40), nil
}

// Offer prepares a handoff. entry is the digest entry that it is about, or 0.
func (d *Desk) Offer(agent, prompt string, entry int64) api.Handoff {
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.offers, func(_ string, o *offer) bool { return d.now().After(o.expires) })
	o := &offer{entry: entry, expires: d.now().Add(lifetime), Handoff: api.Handoff{
		Token: rand.Text(), Agent: agent, Prompt: text.Visible(prompt),
		Confirm: "Start " + agent + " with this prompt? Omarchy runs it without asking before it acts.",
	}}
	d.offers[o.Token] = o
	return o.Handoff
}

func (d *Desk) find(token string, sent bool) (*offer, error) {
	o := d.offers[token]
	if o == nil || o.sent != sent || d.now().After(o.expires) {
		return nil, errors.New("this handoff was used, withdrawn or older than five minutes; send it again")
	}
	return o, nil
}

// Send starts the agent for an offer that the user confirmed. If that fails, the offer stays open.
func (d *Desk) Send(token string) (agent string, entry int64, err error) {
	const grace = 3 * time.Second
	self, err := os.Executable()
	if err != nil {
		return "", 0, err
	}
	// The agent may claim its prompt while its launcher is still being watched.
	o, err := d.setSent(token, true)
	if err != nil {
		return "", 0, err
	}
	fetch := "I have a task for you. Run this once to read it: " + proc.Quote(self, "digest", "claim", token)
	if err := d.runner.Launch(proc.Cmd{Argv: []string{"omarchy", "agent", "prompt", fetch}}, grace); err != nil {
		_, _ = d.setSent(token, false) // it may have been withdrawn meanwhile
		return "", 0, fmt.Errorf("%s did not start: %w; run `omarchy agent` in a terminal to see why", o.Agent, err)
	}
	return o.Agent, o.entry, nil
}

func (d *Desk) setSent(token string, sent bool) (*offer, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	o, err := d.find(token, !sent)
	if err == nil {
		o.sent, o.expires = sent, d.now().Add(lifetime)
	}
	return o, err
}

// Claim returns the prompt of a handoff that was sent, once.
func (d *Desk) Claim(token string) (string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	o, err := d.find(token, true)
	if err != nil {
		return "", err
	}
	delete(d.offers, token)
	return o.Prompt, nil
}

// Withdraw ends every offer.
func (d *Desk) Withdraw() {
	d.mu.Lock()
	defer d.mu.Unlock()
	clear(d.offers)
}
