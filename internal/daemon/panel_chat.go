package daemon

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/assistant"
	"otomo/internal/desktop/screen"
	"otomo/internal/gate"
	"otomo/internal/panel"
	"otomo/internal/sys/await"
	"otomo/internal/sys/web"
)

const (
	maxImageBytes = 10 << 20
	maxImageSide  = 1024
	maxBrowsed    = 200
	// asideTime is how long a tool waits, at most, for a stalled panel to get out of its way.
	asideTime = 20 * time.Second
)

func (p *panelHost) chatMethods(t methodTable) {
	handle(t, api.ReadChat, func(ctx context.Context, _ *client, cursor api.ChatCursor) (api.ChatUpdate, error) {
		return p.chat.Read(ctx, cursor.Revision), nil
	})
	handleIntent(t, api.AskChat, func(ctx context.Context, q api.ChatQuestion) error { return p.chat.Ask(ctx, q, p.tray.Take) })
	handleIntent(t, api.RetryChat, p.chat.Retry)
	handleIntent(t, api.PickOffer, p.chat.Pick)
	handleIntent(t, api.OpenChat, func(ctx context.Context, n api.Named) error { return p.chat.Open(ctx, n.ID) })
	handleIntent(t, api.UndoChat, func(ctx context.Context, n api.Named) error { return p.chat.Undo(ctx, n.ID) })
	handleIntent(t, api.StopChat, func(context.Context, api.None) error {
		p.chat.Stop()
		return nil
	})
	handleIntent(t, api.UseModel, func(ctx context.Context, n api.Named) error {
		if err := p.setSetting(ctx, api.Setting{Key: "model", Value: n.ID}); err != nil {
			return err
		}
		return p.chat.UseModel(ctx, n.ID)
	})
	handleIntent(t, api.CopyRow, func(ctx context.Context, row api.RowNumber) error {
		whole, err := p.chat.Text(row.Index)
		if err != nil {
			return err
		}
		return screen.New(p.box.Runner).Copy(ctx, screen.PlainText, []byte(whole))
	})
	handle(t, api.ListOffers, func(ctx context.Context, _ *client, q api.Query) ([]api.Offer, error) {
		if q.Text == "" {
			_, _ = p.omarchy.Registry(ctx) // the panel has opened: be ready for its first word
		}
		return panel.Offers(p.suggester.AsTyped(ctx, q.Text)), nil
	})
	handle(t, api.BrowseHistory, p.browseHistory)
	handle(t, api.LoadImage, loadImage)
}

func (p *panelHost) runTurn(work func(context.Context)) {
	ctx, end := p.clients.beginOwn(p.life)
	p.turns.Go(func() {
		defer end()
		work(ctx)
	})
}

func (d *daemon) makeScratchDir() error {
	if err := os.MkdirAll(d.dirs.Scratch(), 0o700); err != nil {
		return fmt.Errorf("making the scratch folder: %w", err)
	}
	return nil
}

func (p *panelHost) askForChat(ctx context.Context, q api.Question, began func(conversation, turn string), emit func(api.Event)) (api.Answer, error) {
	if err := p.makeScratchDir(); err != nil {
		return api.Answer{}, err
	}
	return p.assistant.Ask(ctx, assistant.Asker{
		Dir: p.dirs.Scratch(), Approver: approver{cards: &p.cards, patient: true}, Began: began, Emit: p.steppingAside(ctx, emit),
	}, q)
}

func (p *panelHost) callForChat(ctx context.Context, turn string, call api.ToolCall, emit func(api.Event)) api.ToolReply {
	emit = p.steppingAside(ctx, emit)
	caller := &gate.Caller{Name: userCaller, Picked: call.Picked, Turn: turn, Dir: p.dirs.Home, Approver: approver{cards: &p.cards, patient: true}}
	reply := p.box.Call(ctx, caller, call.Name, call.Args, func(summary string) {
		emit(api.Event{Type: api.StepStarted, Step: &api.Step{ID: turn, Tool: call.Name, Summary: summary}})
	})
	step := reply.Step(turn, call.Name)
	emit(api.Event{Type: api.StepEnded, Step: &step})
	return api.ToolReply{Step: step, Result: reply.JSON}
}

// An aside holds the running steps that need the panel out of their way.
type aside struct {
	// moved is signalled when a panel reports its presence.
	moved await.Signal
	// handsOn keeps the panel away between two steps, when it would close an app's open menu.
	handsOn func() bool

	mu    sync.Mutex
	steps map[string]api.Aside
}

func (a *aside) set(step string, how api.Aside) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.steps == nil {
		a.steps = map[string]api.Aside{}
	}
	if delete(a.steps, step); how != "" {
		a.steps[step] = how
	}
}

func (a *aside) wanted() api.Aside {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.handsOn() || slices.Contains(slices.Collect(maps.Values(a.steps)), api.Hide) {
		return api.Hide
	} else if len(a.steps) > 0 {
		return api.ReleaseKeyboard
	}
	return ""
}

// steppingAside holds each step back until the open panels have made way for it.
func (p *panelHost) steppingAside(ctx context.Context, emit func(api.Event)) func(api.Event) {
	return func(e api.Event) {
		emit(e)
		if e.Step == nil || panel.AsideFor(e.Step.Tool) == "" {
			return
		}
		if e.Type == api.StepEnded {
			p.aside.set(e.Step.ID, "")
			p.changed(api.StatusTopic)
			return
		}
		p.aside.set(e.Step.ID, panel.AsideFor(e.Step.Tool))
		p.changed(api.StatusTopic)
		inTheWay := func(c *client) bool {
			is, wanted := c.presence(), p.aside.wanted()
			return is.Open && is.Aside != wanted || is.Voice && wanted == api.Hide
		}
		for deadline := time.After(asideTime); slices.ContainsFunc(p.cards.allPanels(), inTheWay); {
			select {
			case <-p.aside.moved:
			case <-ctx.Done():
				return
			case <-deadline:
				return
			}
		}
		p.aside.moved.Raise() // for a step that runs beside this one
	}
}

func (p *panelHost) browseHistory(ctx context.Context, _ *client, q api.Query) ([]api.Match, error) {
	found := []api.Match{}
	if q.Text == "" {
		all, err := p.history.List(ctx, maxBrowsed)
		for _, c := range all {
			found = append(found, api.Match{Conversation: c.ID, Title: c.Title, Time: c.Used})
		}
		return found, err
	}
	matches, err := p.history.Search(ctx, q.Text, maxBrowsed)
	for _, m := range matches {
		if !slices.ContainsFunc(found, func(seen api.Match) bool { return seen.Conversation == m.Conversation }) {
			found = append(found, m)
		}
	}
	return found, err
}

// loadImage draws the picture anew, so that the shell decodes no stranger's file.
func loadImage(ctx context.Context, _ *client, link api.Link) (api.Link, error) {
	file, err := web.NewPublic().Get(ctx, link.URL, maxImageBytes)
	if err != nil {
		return api.Link{}, err
	}
	picture, _, err := screen.Load(bytes.NewReader(file))
	if err != nil {
		return api.Link{}, err
	}
	return api.Link{URL: "data:image/png;base64," + base64.StdEncoding.EncodeToString(picture.Fit(maxImageSide).PNG())}, nil
}
