package daemon

import (
	"context"
	"log/slog"
	"time"

	"otomo/internal/api"
	"otomo/internal/desktop/notify"
	"otomo/internal/panel"
	"otomo/internal/sys/text"
)

const cardNotice = "Otomo needs your approval"

// An announcement is a card, as told through the shell that holds a panel.
type announcement struct {
	card  string
	shell *client
}

// announceCards keeps one notification up for as long as a card waits behind a
// closed panel. The shell is the notification server too, so a new one is told anew.
func (p *panelHost) announceCards(ctx context.Context) {
	var (
		shown announcement
		id    notify.ID
	)
	for ctx.Err() == nil {
		select {
		case <-p.cards.stirred:
		case <-ctx.Done():
		}
		var wanted announcement
		card, waits := p.cards.first()
		if panels := p.cards.allPanels(); waits && len(panels) > 0 && !p.cards.showing() {
			wanted = announcement{card.ID, panels[0]}
		}
		if wanted == shown {
			continue
		}
		if shown.card != "" {
			p.withdraw(ctx, id, shown.shell)
		}
		if shown, id = wanted, 0; wanted.card != "" {
			id = p.tellUser(ctx, notify.Notification{Summary: cardNotice, Body: card.Caller + ": " + card.Summary, Urgent: true, Transient: true, Opens: "ask"})
		}
	}
}

func (p *panelHost) withdraw(ctx context.Context, id notify.ID, shell *client) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	// Omarchy's first shells leave a closed notification on screen, so it is dismissed by name too.
	_, _ = p.omarchy.Call(ctx, "notifications", "dismiss", cardNotice)
	if shell.life.Err() == nil { // to the next shell, the id means another's notification
		p.notifier.Withdraw(ctx, id)
	}
}

func (p *panelHost) tellUser(ctx context.Context, note notify.Notification) notify.ID {
	id, err := p.notifier.Send(ctx, note)
	if err != nil {
		slog.Debug("a notification was not shown", "error", err)
	}
	return id
}

// answered calls back a user who has closed the panel meanwhile.
func (p *panelHost) answered(ctx context.Context, answer api.Answer) {
	note := notify.Notification{Summary: "Otomo could not answer", Body: text.Line(answer.Error, 140), Transient: true, Opens: "ask"}
	if answer.Error == "" {
		note.Summary, note.Body = "Otomo has answered", text.Line(text.Cut(answer.Text, 1000), 140)
		if err := p.state.Advance(ctx, panel.Answered); err != nil {
			slog.Warn("saving the first run's progress", "error", err)
		}
	}
	if !p.cards.showing() {
		p.tellUser(ctx, note)
	}
}

// configSaved raises one notification when the file breaks, and none again until it was mended.
func (p *panelHost) configSaved() {
	p.changed(api.StatusTopic)
	p.changed(api.SettingsTopic)
	problem := p.configProblem()
	if was := p.configBroken.Swap(problem != ""); problem != "" && !was {
		p.tellUser(p.life, notify.Notification{Summary: "Otomo's config has a mistake", Body: problem, Opens: "settings"})
	}
}
