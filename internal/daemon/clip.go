package daemon

import (
	"cmp"
	"context"
	"errors"

	"otomo/internal/api"
	"otomo/internal/clip"
	"otomo/internal/desktop/screen"
	"otomo/internal/tools/capture"
)

// A clipHost is the daemon's side of clips and attachments.
type clipHost struct {
	*daemon
	display *screen.Screen
	pointer *clip.Pointer
	relays  clip.Relays
	// life ends any OCR when the daemon stops.
	life context.Context
}

func (d *daemon) clipFeature() feature {
	life, end := context.WithCancel(context.Background())
	h := &clipHost{daemon: d, display: screen.New(d.box.Runner), life: life}
	d.tray = clip.NewTray(func() { d.changed(api.AttachmentsTopic) })
	h.pointer = clip.NewPointer(clip.Deps{
		Viewfinder: capture.NewViewfinder(d.hypr, h.display),
		Screen:     h.display,
		Relays:     &h.relays,
		Languages:  func() string { return cmp.Or(d.box.Runner.Getenv("OMARCHY_OCR_LANGS"), "eng") },
		Changed:    func() { d.changed(api.PointingTopic) },
	})
	return feature{
		methods: func(t methodTable) {
			h.pointingMethods(t)
			h.attachmentMethods(t)
			h.browserMethods(t)
		},
		run:      func(ctx context.Context) { context.AfterFunc(ctx, end) },
		settings: h.browserSettings,
		probes: func(api.Keys) []probe {
			return []probe{{"browser companion", api.Missing, "`otomo install browser`, or the button in the panel's Settings", h.probeBrowser}}
		},
	}
}

func (h *clipHost) pointingMethods(t methodTable) {
	handleGet(t, api.GetPointing, func(context.Context) (api.Pointing, error) { return h.pointer.State(), nil })
	handleIntent(t, api.Point, func(_ context.Context, g api.Gesture) error { return h.pointer.Point(g) })
	handle(t, api.TakeClip, func(ctx context.Context, c *client, _ api.None) (api.Outcome, error) {
		if err := h.tray.Room(); err != nil {
			return api.Outcome{}, err
		}
		item, err := h.take(ctx, c)
		if errors.Is(err, clip.ErrCancelled) {
			return api.Outcome{}, nil
		} else if err != nil {
			return api.Outcome{}, err
		}
		return api.Outcome{Attached: true}, h.tray.Add(item)
	})
	handle(t, api.GrabClip, func(ctx context.Context, c *client, choice api.FormChoice) (clipped api.Attached, _ error) {
		item, err := h.take(ctx, c)
		if err == nil {
			err = item.AddTo(&clipped, choice.Form)
		}
		return clipped, err
	})
}

func (h *clipHost) take(ctx context.Context, c *client) (*clip.Item, error) {
	if len(h.cards.allPanels()) == 0 {
		return nil, errors.New("a clip needs Otomo's plugin, running in Omarchy's shell; without it, pipe a picture in")
	}
	ctx, end := h.clients.begin(ctx, c)
	defer end()
	return h.pointer.Take(ctx, h.life)
}

func (h *clipHost) attachmentMethods(t methodTable) {
	handleGet(t, api.ListAttachments, func(context.Context) ([]api.Attachment, error) { return h.tray.List(), nil })
	handleIntent(t, api.ChooseForm, func(_ context.Context, choice api.FormChoice) error { return h.tray.Choose(choice) })
	handleIntent(t, api.Detach, func(_ context.Context, n api.Named) error { return h.tray.Remove(n.ID) })
	handleGet(t, api.AttachPasted, func(ctx context.Context) (api.Outcome, error) {
		items, err := clip.Paste(ctx, h.display)
		if len(items) == 0 {
			return api.Outcome{}, err
		}
		return api.Outcome{Attached: true}, h.tray.Add(items...)
	})
	handleIntent(t, api.AttachFile, func(_ context.Context, path api.Query) error {
		item, err := clip.ReadFile(clip.Expand(h.dirs.Home, path.Text))
		if err != nil {
			return err
		}
		return h.tray.Add(item)
	})
	handlePlain(t, api.CompleteFile, func(_ context.Context, typed api.Query) ([]api.FileOffer, error) {
		return clip.Complete(h.dirs.Home, typed.Text), nil
	})
}
