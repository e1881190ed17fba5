package daemon

import (
	"context"

	"otomo/internal/api"
	"otomo/internal/digest"
)

// offer serves a method that need not know its client.
func offer[P, R any](t methodTable, method api.Method[P, R], serve func(context.Context, P) (R, error)) {
	handle(t, method, func(ctx context.Context, _ *client, params P) (R, error) { return serve(ctx, params) })
}

func offerList[R any](t methodTable, method api.Method[api.None, R], serve func(context.Context) (R, error)) {
	offer(t, method, func(ctx context.Context, _ api.None) (R, error) { return serve(ctx) })
}

// offerSlow serves a method that may wait for a model, and that [api.Cancel] ends.
func offerSlow[P, R any](t methodTable, cs *clients, method api.Method[P, R], serve func(context.Context, P) (R, error)) {
	handle(t, method, func(ctx context.Context, c *client, params P) (R, error) {
		ctx, end := cs.begin(ctx, c)
		defer end()
		return serve(ctx, params)
	})
}

func digestNotice(words string, err error) (api.DigestNotice, error) {
	return api.DigestNotice{Text: words}, err
}

func (d *daemon) digestMethods(t methodTable, s *digest.Service) {
	offerList(t, api.DigestHome, s.Home)
	offerSlow(t, &d.clients, api.DigestNow, s.Now)
	offer(t, api.DigestRead, func(ctx context.Context, p api.DigestID) (api.Digest, error) { return s.Read(ctx, p.ID) })
	offer(t, api.DigestRest, func(ctx context.Context, p api.DigestID) ([]api.Citation, error) { return s.Rest(ctx, p.ID) })
	handleIntent(t, api.DigestRemove, func(ctx context.Context, p api.DigestID) error { return s.Remove(ctx, p.ID) })
	handleIntent(t, api.DigestSeen, func(ctx context.Context, _ api.None) error { return s.MarkSeen(ctx) })

	offer(t, api.DigestMark, s.Mark)
	offer(t, api.DigestExplain, func(ctx context.Context, p api.DigestID) (api.EntryDetail, error) { return s.Explain(ctx, p.ID) })
	offer(t, api.DigestOpen, func(ctx context.Context, p api.EntrySource) (api.DigestNotice, error) {
		return digestNotice(s.Open(ctx, p))
	})
	offer(t, api.DigestOffer, func(ctx context.Context, p api.DigestID) (api.Handoff, error) { return s.Offer(ctx, p.ID) })
	offer(t, api.DigestSend, func(ctx context.Context, p api.HandoffToken) (api.DigestNotice, error) {
		return digestNotice(s.Send(ctx, p.Token))
	})
	offer(t, api.DigestClaim, func(_ context.Context, p api.HandoffToken) (api.DigestNotice, error) {
		return digestNotice(s.Claim(p.Token))
	})

	offerList(t, api.DigestSources, s.Privacy)
	offer(t, api.DigestSetPrivacy, s.SetPrivacy)
	offer(t, api.DigestEvidence, s.Evidence)
	handleIntent(t, api.DigestErase, func(ctx context.Context, p api.DigestData) error { return s.Erase(ctx, p.Kind) })

	offerList(t, api.DigestRules, s.Rules)
	offerList(t, api.DigestRuleChoices, s.RuleChoices)
	offerSlow(t, &d.clients, api.DigestDraftRule, s.DraftRule)
	offer(t, api.DigestPreviewRule, s.PreviewRule)
	offer(t, api.DigestSaveRule, s.SaveRule)
	handleIntent(t, api.DigestRemoveRule, func(ctx context.Context, p api.DigestID) error { return s.RemoveRule(ctx, p.ID) })

	offerList(t, api.DigestReviews, s.Reviews)
	handleIntent(t, api.DigestChangeReview, s.ChangeReview)
	offerList(t, api.DigestCalibration, s.Calibration)
	offer(t, api.DigestTimeline, s.Timeline)
	offer(t, api.DigestMemory, func(ctx context.Context, p api.SpanID) ([]api.MemorySpan, error) { return s.Memory(ctx, p.ID) })

	offerList(t, api.DigestTemplates, func(context.Context) ([]api.Template, error) { return s.Templates(), nil })
	offerSlow(t, &d.clients, api.DigestDraftTemplate, s.DraftTemplate)
	offer(t, api.DigestCheckTemplate, func(_ context.Context, p api.TemplateText) (api.Template, error) { return s.CheckTemplate(p.Text) })
	offer(t, api.DigestInstallTemplate, func(_ context.Context, p api.TemplateText) (api.Template, error) { return s.InstallTemplate(p.Text) })
	handleIntent(t, api.DigestRemoveTemplate, func(_ context.Context, p api.TemplateID) error { return s.RemoveTemplate(p.ID) })
	handleIntent(t, api.DigestRestoreTemplate, func(_ context.Context, p api.TemplateID) error { return s.RestoreTemplate(p.ID) })
}
