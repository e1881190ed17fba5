package daemon

import (
	"context"
	"errors"

	"otomo/internal/api"
	"otomo/internal/desktop/apps"
	"otomo/internal/digest/alarm"
	"otomo/internal/digest/research"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

func (d *daemon) researchFeature() feature {
	s := research.New(research.Deps{
		Config: d.config, DB: d.db, Search: d.search, Digest: d.digest, Now: alarm.Clock(),
		Begin: d.clients.beginOwn, Changed: func() { d.changed(api.ResearchTopic) },
	})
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
	handle(t, api.ListResearch, func(ctx context.Context, _ *client, _ api.None) (api.Research, error) { return s.List(ctx) })
	handle(t, api.ShowResearch, func(ctx context.Context, _ *client, n api.Named) (api.Topic, error) { return s.Show(ctx, n.ID) })
	handle(t, api.SaveResearch, func(ctx context.Context, _ *client, spec api.TopicSpec) (api.Topic, error) { return s.Save(ctx, spec) })
	handle(t, api.RunResearch, func(ctx context.Context, c *client, r api.RunRequest) (api.ResearchRun, error) {
		ctx, end := d.clients.begin(ctx, c)
		defer end()
		return s.RunNow(ctx, r)
	})
	handleIntent(t, api.StopResearch, func(context.Context, api.None) error {
		s.Stop()
		return nil
	})
	handle(t, api.DeleteResearch, func(ctx context.Context, _ *client, n api.Named) (api.Message, error) {
		name, err := s.Delete(ctx, n.ID)
		return api.Message{Message: "Deleted " + name + " and its claims."}, err
	})
	handle(t, api.EraseResearch, func(ctx context.Context, _ *client, _ api.None) (api.Message, error) {
		return api.Message{Message: "Deleted all research."}, s.DeleteAll(ctx)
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
	return []api.Section{
		{Title: "Recurring research", Rows: []api.Row{
			{Label: "Topics", Page: "research"},
			{Label: "Let a model read the pages", Key: "research.use_model", Help: "It is told the question and public pages. Without one, claims are quotations."},
			{Label: "Model for research", Key: "research.model", Help: "As provider/model. Empty means the digest's."},
			{Label: "Runs a day", Key: "research.runs_per_day"},
			{Label: "Weight a day", Key: "research.weight_per_day", Help: "Focused weighs 1, broad 2 and deep 4."},
		}},
		{Title: "Digest data", Rows: []api.Row{{
			Label: "Research and its claims", Button: "Delete", Method: string(api.EraseResearch),
			Confirm: "Delete every research topic, with its claims and pages? Its digests stay.",
		}}},
	}
}
