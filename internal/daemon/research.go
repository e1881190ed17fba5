package daemon

import (
	"context"
	"errors"

	"otomo/internal/api"
	"otomo/internal/desktop/apps"
	"otomo/internal/digest"
	"otomo/internal/digest/research"
	"otomo/internal/sys/alarm"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

func (d *daemon) researchFeature() feature {
	s := research.New(research.Deps{
		Config: d.config, DB: d.db, Search: d.search, Digest: d.digest, Now: alarm.Clock(),
		Begin: d.clients.beginOwn, Changed: func() { d.changed(api.ResearchTopic) },
	})
	d.digest.OnErase(digest.ResearchKind, s.DeleteAll)
	return feature{
		methods:  func(t methodTable) { d.researchMethods(t, s) },
		run:      s.Run,
		saved:    s.Poke,
		needed:   s.Scheduled,
		settings: func(context.Context) []api.Section { return researchSettings() },
		probes: func(api.Keys) []probe {
			return []probe{{"research", api.Missing, "it is tried again within the hour; `otomo research show TOPIC` says more", func(ctx context.Context) (string, error) {
				list, err := s.List(ctx)
				for _, t := range list.Topics {
					if t.Problem != "" && !t.Paused {
						return "", errors.New(t.Name + ": " + t.Problem)
					}
				}
				return text.Count(len(list.Topics), "topic"), err
			}}}
		},
	}
}

func (d *daemon) researchMethods(t methodTable, s *research.Service) {
	handleGet(t, api.ListResearch, s.List)
	handlePlain(t, api.ShowResearch, func(ctx context.Context, n api.Named) (api.Topic, error) { return s.Show(ctx, n.ID) })
	handlePlain(t, api.SaveResearch, s.Save)
	handleSlow(t, &d.clients, api.RunResearch, s.RunNow)
	handleIntent(t, api.StopResearch, func(context.Context, api.None) error {
		s.Stop()
		return nil
	})
	handlePlain(t, api.DeleteResearch, func(ctx context.Context, n api.Named) (api.Message, error) {
		name, err := s.Delete(ctx, n.ID)
		return api.Message{Message: "Deleted " + name + " and its claims."}, err
	})
	handleIntent(t, api.OpenResearch, func(_ context.Context, link api.Link) error {
		u, err := web.ParseHTTPS(link.URL)
		if err != nil {
			return err
		}
		return apps.Browse(d.box.Runner, u.String())
	})
}

func researchSettings() []api.Section {
	return []api.Section{{Title: "Recurring research", Rows: []api.Row{
		{Label: "Topics", Page: "research"},
		{Label: "Let a model read the pages", Key: "research.use_model", Help: "It is told the question and public pages. Without one, claims are quotations."},
		{Label: "Model for research", Key: "research.model", Help: "As provider/model. Empty means the digest's."},
		{Label: "Runs a day", Key: "research.runs_per_day"},
		{Label: "Weight a day", Key: "research.weight_per_day", Help: "Focused weighs 1, broad 2 and deep 4."},
	}}}
}
