package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/assistant/acp"
	"otomo/internal/config"
	"otomo/internal/desktop/herdr"
	"otomo/internal/digest/handoff"
	"otomo/internal/panel"
	"otomo/internal/store"
	"otomo/internal/sys/atomicfile"
)

// briefLife is how long an agent has to read what it was handed.
const briefLife = 10 * time.Minute

// A herdrHost hands work over to agents in Herdr.
type herdrHost struct {
	*daemon
	herdr *herdr.Client
	pool  *acp.Pool
	// mu keeps a second press of the hotkey from opening a second tab.
	mu sync.Mutex
}

func (h *herdrHost) methods(t methodTable) {
	handleGet(t, api.HerdrAvailable, func(context.Context) (api.Availability, error) {
		return api.Availability{Available: h.herdr.Installed()}, nil
	})
	handle(t, api.ContinueInHerdr, handing(h, h.carryOn))
	handle(t, api.DraftInHerdr, handing(h, h.draft))
}

func handing[P any](h *herdrHost, do func(context.Context, *client, P) (api.Handover, error)) func(context.Context, *client, P) (api.Handover, error) {
	return func(ctx context.Context, c *client, params P) (api.Handover, error) {
		if _, err := h.box.Runner.Find("herdr"); err != nil {
			return api.Handover{}, err
		}
		ctx, end := h.clients.begin(ctx, c)
		defer end()
		h.mu.Lock()
		defer h.mu.Unlock()
		return do(ctx, c, params)
	}
}

func (h *herdrHost) conversation(ctx context.Context, c *client, prefix string) (string, error) {
	if prefix == "" && c.role() != api.Panel {
		return h.history.Latest(ctx)
	}
	if prefix = cmp.Or(prefix, panel.NewState(h.db).Conversation(ctx)); prefix == "" {
		return "", errors.New("there is no conversation to continue; ask something first")
	}
	return h.history.Find(ctx, prefix)
}

func (h *herdrHost) carryOn(ctx context.Context, c *client, request api.HerdrRequest) (done api.Handover, err error) {
	id, err := h.conversation(ctx, c, request.Conversation)
	if err != nil {
		return done, err
	}
	session, err := h.assistant.Session(ctx, id)
	if err != nil {
		return done, err
	}
	transcript, err := h.history.Show(ctx, id)
	if err != nil {
		return done, err
	}
	if harness, _, _ := strings.Cut(transcript.Model, "/"); config.IsHarness(harness) {
		request.Agent = cmp.Or(request.Agent, harness)
	}
	if done.Agent, err = h.agent(ctx, request.Agent); err != nil {
		return done, err
	}
	// The label is on a command line, so it tells the time and not the title.
	task := herdr.Task{Name: fmt.Sprintf("otomo-%.8s-%d-%.8s", id, transcript.Questions, done.Agent), Kind: done.Agent, Label: transcript.Used.Local().Format("Mon 15:04"), Dir: c.dir()}
	if done.Resumed = session.Harness == done.Agent; done.Resumed {
		done.Message = "The session goes on in Herdr, with " + done.Agent + "."
		task.Dir = h.pool.Dir()
		task.Args, err = h.pool.Release(ctx, session.Harness, session.ID)
	} else {
		done.Message = "In Herdr, " + done.Agent + " has a transcript of the conversation."
		task.Label += " (transcript)"
		var brief string
		if brief, err = h.assistant.Retell(ctx, id, done.Agent+"/"+acp.DefaultModel); err == nil {
			task.Prompt, err = h.leave(task.Name, brief)
		}
	}
	if err == nil {
		err = h.herdr.Open(ctx, task)
	}
	if err == nil && done.Resumed {
		err = h.history.HandOver(ctx, session)
	}
	return done, err
}

func (h *herdrHost) draft(ctx context.Context, c *client, request api.HerdrDraft) (done api.Handover, err error) {
	brief, err := h.digest.TemplateBrief(request.Text, request.Revise)
	if err != nil {
		return done, err
	}
	if done.Agent, err = h.agent(ctx, request.Agent); err != nil {
		return done, err
	}
	task := herdr.Task{Name: "otomo-template-" + store.NewID(), Kind: done.Agent, Label: "Digest template", Dir: c.dir()}
	if task.Prompt, err = h.leave(task.Name, brief); err != nil {
		return done, err
	}
	done.Message = "In Herdr, " + done.Agent + " is drafting the template."
	return done, h.herdr.Open(ctx, task)
}

// agent returns the agent that was asked for, or else the user's standing choice.
func (h *herdrHost) agent(ctx context.Context, asked string) (name string, err error) {
	if name = cmp.Or(asked, h.config.Current().Harness.HerdrAgent); name == "" {
		if name, err = handoff.New(h.box.Runner, time.Now).Agent(ctx); err != nil {
			return "", errors.New("no agent is chosen for Herdr; name one, such as `otomo config set harness.herdr_agent codex`")
		}
	}
	name = strings.ToLower(name)
	if strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") != "" {
		return "", fmt.Errorf("%.40q is no agent's name; one is like codex, claude or pi", name)
	}
	return name, nil
}

// briefs lies beside Otomo's own runtime folder, which an agent may be kept out of.
func (h *herdrHost) briefs() string { return h.dirs.Runtime + "-handover" }

func (h *herdrHost) dropBriefs() { os.RemoveAll(h.briefs()) }

// leave puts a brief where only the user can read it, and returns the prompt that points
// there. A prompt goes on a command line, which every user of the machine can read.
func (h *herdrHost) leave(name, brief string) (prompt string, err error) {
	file := filepath.Join(h.briefs(), name+".md")
	if err := os.MkdirAll(h.briefs(), 0o700); err != nil {
		return "", err
	}
	time.AfterFunc(briefLife, func() { os.Remove(file) })
	return "Read " + file + ", which I am handing you from Otomo, and go on as it says.", atomicfile.Write(file, []byte(brief), 0o600)
}
