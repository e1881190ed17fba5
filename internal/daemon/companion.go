package daemon

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"time"

	sdk "github.com/openai/openai-go/v3/live"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/tools/camera"
	"otomo/internal/tools/companion"
	"otomo/internal/tools/windows"
	"otomo/internal/voice/live"
)

// companionFeature gives Voice its GPT-Live engine, its docking and its tools.
func (d *daemon) companionFeature() feature {
	d.voice.Live = d.liveEngine()
	camera.Register(d.box, d.voice.SetCamera)
	windows.RegisterDocument(d.box, d.desk)
	surface := companion.Register(d.box, d.desk, d.voice)
	return feature{
		methods: func(t methodTable) {
			handleIntent(t, api.DockVoice, func(ctx context.Context, _ api.None) error { return surface.Dock(ctx, "") })
			handleIntent(t, api.FloatVoice, func(ctx context.Context, _ api.None) error { return surface.Float(ctx) })
		},
		run: func(ctx context.Context) {
			<-ctx.Done()
			if err := surface.Float(ctx); err != nil {
				slog.Warn("cannot undock the voice window", "error", err)
			}
		},
	}
}

func (d *daemon) liveEngine() *live.Engine {
	getenv := d.box.Runner.Getenv
	return &live.Engine{
		Dial: func(ctx context.Context, settings config.VoiceLive, keys map[string]string) (*sdk.LiveConnection, error) {
			m, err := d.providers.Open(ctx, settings.Provider+"/"+settings.Model, keys)
			if err != nil {
				return nil, err
			}
			return m.Live(ctx)
		},
		State: func() api.VoiceState {
			state, _ := d.voice.State(context.Background(), 0) // it fails only when its context ends
			return state
		},
		Desktop: d.assistant.Desktop,
		WatchDesktop: func(ctx context.Context, changed func()) {
			// Without Hyprland the desktop is still looked at whenever the user speaks.
			_, _ = d.hypr.Until(ctx, 24*time.Hour, func() (bool, error) {
				changed()
				return false, nil
			})
		},
		Locale: func() string { return cmp.Or(getenv("LC_ALL"), getenv("LC_MESSAGES"), getenv("LANG")) },
		Clips:  filepath.Join(d.dirs.Data, "phrases"),
	}
}
