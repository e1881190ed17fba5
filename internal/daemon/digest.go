package daemon

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/digest"
	"otomo/internal/digest/template"
	"otomo/internal/gate/activity"
	"otomo/internal/sys/alarm"
)

func (d *daemon) digestFeature() feature {
	s := digest.New(digest.Deps{
		Config: d.config, DB: d.db, Providers: d.providers, Runner: d.box.Runner, Hypr: d.hypr,
		Templates: template.Library(filepath.Join(d.dirs.Config, "templates")),
		Home:      d.dirs.Home, Environ: d.session.Environ, Now: alarm.Clock(),
		Notify: d.notifier.Send, Withdraw: d.notifier.Withdraw, Locked: d.locked,
		Changed: func() {
			d.changed(api.DigestTopic)
			d.changed(api.StatusTopic)
		},
		Unsay: d.unsay, Begin: d.clients.beginOwn,
	})
	d.digest = s
	s.Register(d.box)
	d.assistant.Vet = s.Vet
	return feature{
		methods:  func(t methodTable) { d.digestMethods(t, s) },
		run:      s.Run,
		saved:    s.Saved,
		unread:   s.Unread,
		needed:   s.Listening,
		settings: func(context.Context) []api.Section { return digestSettings(s) },
		probes: func(api.Keys) []probe {
			return []probe{{"digest", api.Missing, "`otomo digest status` says more", func(context.Context) (string, error) {
				if problems := s.Problems(); len(problems) > 0 {
					return "", errors.New(strings.Join(problems, "; "))
				} else if !s.Listening() {
					return "not listening; `otomo digest` starts it, if digest.enabled is true", nil
				}
				return "listening; " + s.Writer(), nil
			}}}
		},
	}
}

// unsay erases what the assistant said and did from some turns on.
func (d *daemon) unsay(ctx context.Context, turns []string) error {
	later, err := d.history.Unsay(ctx, turns)
	return errors.Join(err, d.activity.Purge(func(e activity.Entry) bool {
		return slices.Contains(turns, e.Turn) || slices.Contains(later, e.Turn)
	}))
}

func digestSettings(s *digest.Service) []api.Section {
	data := api.Section{Title: "Digest data"}
	for _, kind := range digest.Kinds() {
		data.Rows = append(data.Rows, api.Row{
			Label: kind.Label, Button: "Delete", Method: string(api.DigestErase), Params: api.DigestData{Kind: kind.Name}, Confirm: kind.Question,
		})
	}
	return []api.Section{{Title: "Digest", Rows: []api.Row{
		{Label: "Listen to notifications", Key: "digest.enabled", Help: "No text is kept from a source until you allow it."},
		{Label: "Privacy of each source", Page: "privacy"},
		{Label: "Attention", Help: "Rules and next reviews", Page: "attention"},
		{Label: "Templates", Page: "templates"},
		{Label: "Models that may read them", Key: "digest.use_model", Options: []string{config.NoModel, config.LocalModel, config.AnyModel}, Help: "Now " + s.Writer() + "."},
		{Label: "Model for digests", Key: "digest.model", Help: "As provider/model. Empty means the assistant's."},
		{Label: "Review by itself", Key: "digest.automatic", Help: "After a quiet spell, after Do Not Disturb, and daily."},
		{Label: "Say when a digest is ready", Key: "digest.announce"},
		{Label: "Daily review", Key: "digest.daily_at", Help: "A time such as 08:30. Empty means none."},
		{Label: "Items that make a digest", Key: "digest.minimum_items", Help: "Fewer do when one of them needs you."},
		{Label: "Seconds of quiet", Key: "digest.quiet_s"},
		{Label: "Seconds of quiet in a chat", Key: "digest.chat_quiet_s"},
		{Label: "Automatic reviews a day", Key: "digest.reviews_per_day"},
		{Label: "Days to keep notifications", Key: "digest.keep_evidence_days"},
	}}, data}
}
