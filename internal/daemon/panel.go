package daemon

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"otomo/internal/api"
	"otomo/internal/assistant"
	"otomo/internal/panel"
	"otomo/internal/sys/await"
)

// A panelHost is the daemon's side of the shell's panel.
type panelHost struct {
	*daemon
	state *panel.State
	chat  *panel.Chat

	// life ends the chat's turn when the daemon stops, and turns waits for it.
	life  context.Context
	turns sync.WaitGroup
	aside aside
	// configBroken has been told to the user.
	configBroken atomic.Bool
}

func (d *daemon) panelFeature() feature {
	life, end := context.WithCancel(context.Background())
	p := &panelHost{daemon: d, state: panel.NewState(d.db), life: life, aside: aside{moved: await.NewSignal(), handsOn: d.hands.Active}}
	d.panel = p
	p.chat = panel.NewChat(panel.Deps{
		State: p.state, Ask: p.askForChat, Call: p.callForChat, Transcript: d.history.Show, UndoTurns: d.box.Journal.Turns,
		Recall: d.assistant.Recall, Go: p.runTurn, Changed: d.changed, Answered: p.answered,
	})
	d.cards.stirred = await.NewSignal()
	d.activity.Called = func(caller string) {
		if d.changed(api.ActivityTopic); caller != assistant.CallerName && caller != userCaller {
			d.changed(api.ActedTopic)
		}
	}
	return feature{
		methods: func(t methodTable) {
			p.statusMethods(t)
			p.chatMethods(t)
			p.settingsMethods(t)
		},
		run: func(ctx context.Context) {
			p.announceCards(ctx)
			end()
			p.turns.Wait()
		},
		saved: p.configSaved,
	}
}

// handleIntent adds a method that returns nothing but how it went.
func (p *panelHost) statusMethods(t methodTable) {
	handle(t, api.GetPanelStatus, p.panelStatus)
	handle(t, api.SetPresence, func(_ context.Context, c *client, presence api.Presence) (api.None, error) {
		c.present.Store(&presence)
		p.cards.stirred.Raise()
		p.aside.moved.Raise()
		return api.None{}, nil
	})
	handleIntent(t, api.EndWelcome, func(ctx context.Context, _ api.None) error {
		defer p.changed(api.StatusTopic)
		return p.state.Advance(ctx, panel.Welcomed)
	})
	handleIntent(t, api.SetQuickActions, func(ctx context.Context, q api.QuickActions) error {
		defer p.changed(api.StatusTopic)
		return p.state.SetQuickActions(ctx, q.Actions)
	})
	handleIntent(t, api.CancelAll, func(context.Context, api.None) error {
		p.clients.cancel(nil)
		p.cards.dismissAll()
		return nil
	})
}

func (p *panelHost) panelStatus(ctx context.Context, _ *client, _ api.None) (api.PanelStatus, error) {
	cfg := p.config.Current()
	chat := p.chat.Status(ctx)
	actions, actionsErr := p.state.QuickActions(ctx)
	welcome, welcomeErr := p.state.Welcome(ctx)
	status := api.PanelStatus{
		Model: cmp.Or(chat.Model, cfg.Model), Working: chat.Working, Chatting: chat.Chatting, Aside: p.aside.wanted(),
		ConfigProblem: p.configProblem(), ReducedMotion: cfg.Panel.ReducedMotion, AutoApprove: cfg.Policy.DangerousAutoApprove,
		OfferHotkeys: welcome == panel.Answered, QuickActions: actions, KeyVariables: cfg.KeyVariables(), Release: p.releases.Pending(),
	}
	for _, f := range p.features {
		if f.unread != nil {
			status.Unread += f.unread(ctx)
		}
	}
	return status, errors.Join(actionsErr, welcomeErr)
}
