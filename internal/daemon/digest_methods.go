package daemon

import (
	"context"

	"otomo/internal/api"
	"otomo/internal/digest"
)

func (d *daemon) digestMethods(t methodTable, s *digest.Service) {
	handleGet(t, api.DigestHome, s.Home)
	handleSlow(t, &d.clients, api.DigestNow, s.Now)
	handlePlain(t, api.DigestRead, func(ctx context.Context, p api.DigestID) (api.Digest, error) { return s.Read(ctx, p.ID) })
	handlePlain(t, api.DigestRest, func(ctx context.Context, p api.DigestID) ([]api.Citation, error) { return s.Rest(ctx, p.ID) })
	handleIntent(t, api.DigestRemove, func(ctx context.Context, p api.DigestID) error { return s.Remove(ctx, p.ID) })
	handleIntent(t, api.DigestSeen, func(ctx context.Context, _ api.None) error { return s.MarkSeen(ctx) })

	handlePlain(t, api.DigestMark, s.Mark)
	handlePlain(t, api.DigestExplain, func(ctx context.Context, p api.DigestID) (api.EntryDetail, error) { return s.Explain(ctx, p.ID) })
	handlePlain(t, api.DigestOpen, func(ctx context.Context, p api.EntrySource) (api.Message, error) {
		return message(s.Open(ctx, p))
	})
	handlePlain(t, api.DigestOffer, func(ctx context.Context, p api.DigestID) (api.Handoff, error) { return s.Offer(ctx, p.ID) })
	handlePlain(t, api.DigestSend, func(ctx context.Context, p api.HandoffToken) (api.Message, error) {
		return message(s.Send(ctx, p.Token))
	})
	handlePlain(t, api.DigestClaim, func(_ context.Context, p api.HandoffToken) (api.Message, error) {
		return message(s.Claim(p.Token))
	})

	handleGet(t, api.DigestSources, s.Privacy)
	handlePlain(t, api.DigestSetPrivacy, s.SetPrivacy)
	handlePlain(t, api.DigestEvidence, s.Evidence)
	handleIntent(t, api.DigestErase, func(ctx context.Context, p api.DigestData) error { return s.Erase(ctx, p.Kind) })

	handleGet(t, api.DigestRules, s.Rules)
	handleGet(t, api.DigestRuleChoices, s.RuleChoices)
	handleSlow(t, &d.clients, api.DigestDraftRule, s.DraftRule)
	handlePlain(t, api.DigestPreviewRule, s.PreviewRule)
	handlePlain(t, api.DigestSaveRule, s.SaveRule)
	handleIntent(t, api.DigestRemoveRule, func(ctx context.Context, p api.DigestID) error { return s.RemoveRule(ctx, p.ID) })

	handleGet(t, api.DigestReviews, s.Reviews)
	handleIntent(t, api.DigestChangeReview, s.ChangeReview)
	handleGet(t, api.DigestCalibration, s.Calibration)
	handlePlain(t, api.DigestTimeline, s.Timeline)
	handlePlain(t, api.DigestMemory, func(ctx context.Context, p api.SpanID) ([]api.MemorySpan, error) { return s.Memory(ctx, p.ID) })

	handleGet(t, api.DigestTemplates, func(context.Context) ([]api.Template, error) { return s.Templates(), nil })
	handleSlow(t, &d.clients, api.DigestDraftTemplate, s.DraftTemplate)
	handlePlain(t, api.DigestCheckTemplate, func(_ context.Context, p api.TemplateText) (api.Template, error) { return s.CheckTemplate(p.Text) })
	handlePlain(t, api.DigestInstallTemplate, func(_ context.Context, p api.TemplateText) (api.Template, error) { return s.InstallTemplate(p.Text) })
	handleIntent(t, api.DigestRemoveTemplate, func(_ context.Context, p api.TemplateID) error { return s.RemoveTemplate(p.ID) })
	handleIntent(t, api.DigestRestoreTemplate, func(_ context.Context, p api.TemplateID) error { return s.RestoreTemplate(p.ID) })
}
