package daemon

import (
	"context"

	"otomo/internal/api"
	"otomo/internal/voice"
)

func (d *daemon) voiceFeature() feature {
	d.voice = voice.New(voice.Deps{Changed: func() { d.changed(api.VoiceTopic) }})
	return feature{methods: func(t methodTable) {
		handle(t, api.GetVoice, func(ctx context.Context, _ *client, c api.VoiceCursor) (api.VoiceState, error) {
			return d.voice.State(ctx, c.After)
		})
		handleIntent(t, api.SetVoiceView, func(_ context.Context, c api.ViewChoice) error { return d.voice.SetView(c.View) })
	}}
}
